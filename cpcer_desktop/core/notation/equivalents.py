"""Finding the members of the user's groups of equivalent spellings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from cpcer_desktop.core.notation.spans import GAP, OneOf, Span, Spellings, jointed

_OTHER_LETTER = r"[^\W가-힣]"
# A word also begins where the script changes, as in 삼성SDS.
_WORD_START = re.compile(rf"(?<![가-힣])[가-힣]|(?<!{_OTHER_LETTER}){_OTHER_LETTER}|[^\w\s]")
_PARTICLES = (
    "이|가|은|는|을|를|의|에|에서|에게|께|께서|한테|로|으로|와|과|랑|하고|도|만|나|부터|까지|보다|처럼|마다|밖에|조차"
    "|든지|라도|라고|라는|라서|라면|란|요|예요|에요|죠|고|고요|구요|며|면|다|야|네요|거든요|잖아요|들|님|씨|인|일|임"
)
_ENDINGS = "입니|인데|인가|인지|이[에어었시세신라]|였|하[고는다면세시셨여죠지]|[해했합]|되[고는면었죠]|[돼됐됩]"
_AFTER_HANGUL = rf"(?=(?:{_PARTICLES}){{0,3}}(?![가-힣])|들?(?:{_ENDINGS}))"


class EquivalentFinder:
    """Finds whole words, to which particles and endings may be attached. The longest member wins."""

    def __init__(self, groups: Sequence[Sequence[str]], *, ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._spellings: dict[str, list[Spellings]] = {}
        by_initial: dict[str, set[str]] = {}
        for group in groups:
            members = [unicodedata.normalize("NFC", member.strip()) for member in group if member.strip()]
            spellings = [jointed(*member.split(), between=GAP) for member in members]
            for member in members:
                self._spellings.setdefault(self._key(member), []).extend(spellings)
                by_initial.setdefault(self._key(member)[0], set()).add(member)
        self._by_initial = {initial: self._compile(members) for initial, members in by_initial.items()}

    def _key(self, text: str) -> str:
        return "".join((text.casefold() if self._ignore_case else text).split())

    def _compile(self, members: set[str]) -> re.Pattern[str]:
        longest_first = sorted(members, key=lambda member: (-len(self._key(member)), member))
        return re.compile("|".join(map(_pattern, longest_first)), re.IGNORECASE if self._ignore_case else 0)

    def __call__(self, text: str) -> Iterator[Span]:
        end = 0
        for start in _WORD_START.finditer(text):
            members = self._by_initial.get(self._key(start[0])[0])
            if start.start() < end or not members or not (match := members.match(text, start.start())):
                continue
            if spellings := self._spellings.get(self._key(match[0])):
                end = match.end()
                yield Span("equivalent", match.start(), end, match[0], OneOf(*spellings))


def _pattern(member: str) -> str:
    words = r"\s*".join(map(re.escape, member.split()))
    if "가" <= member[-1] <= "힣":
        return words + _AFTER_HANGUL
    return words + (rf"(?!{_OTHER_LETTER})" if member[-1].isalnum() else "")
