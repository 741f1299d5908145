"""Parse and write the user's groups of equivalent spellings, one group a line, and find them in a text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.notation.spellings import REMOVABLE_SPACE, OneOf, Spellings, SpellingSpan, spaced_sequence
from cpcer_desktop.scoring.problems import InputError

EquivalentGroups = tuple[tuple[str, ...], ...]

_SEPARATORS = ",;=|"
_FULL_WIDTH = str.maketrans("，、；＝｜", ",,;=|")
_QUOTED = regex(r'("(?:[^"]|"")*")')
# Excel quotes a comment that contains a comma.
_COMMENT = regex(r'\s*(?:#|"#(?:[^"]|"")*"[,;\s]*$)')
_EXCEL_HINT = regex(r"(?i)sep=.")
_THOUSANDS = regex(r"(?<!\d)\d{1,3}(?:,\d{3})+(?!\d)")
_NEEDS_QUOTES = regex(r'[,;=|，、；＝｜\t"]|^#')


def parse_equivalents(text: str) -> EquivalentGroups:
    """Parse one group of spellings from each line, skipping blank lines, empty cells and # comments."""
    groups = []
    for number, line in enumerate(unicodedata.normalize("NFC", text).removeprefix("\ufeff").splitlines(), 1):
        if _COMMENT.match(line) or (number == 1 and _EXCEL_HINT.fullmatch(line)):
            continue
        cells = [cell for cell in map(str.strip, _cells(line, number)) if cell]
        members = tuple(dict.fromkeys(cells))
        if len(members) == 1:
            message = Message(
                "“{member}” has no other spelling beside it. Write each group on one line, with commas between "
                "its spellings, or begin the line with # to make it a comment.",
                member=members[0],
            )
            raise InputError("lone_equivalent", message, number)
        if members:
            groups.append(members)
    return tuple(groups)


def format_equivalents(groups: Iterable[Sequence[str]]) -> str:
    """Return the groups as text that `parse_equivalents` reads back."""
    return "".join(", ".join(map(_quote, group)) + "\n" for group in groups)


def _quote(member: str) -> str:
    return '"{}"'.format(member.replace('"', '""')) if _NEEDS_QUOTES.search(member) else member


def _cells(line: str, number: int) -> list[str]:
    pieces = _QUOTED.split(line.strip(" "))
    pieces[::2] = [piece.translate(_FULL_WIDTH) for piece in pieces[::2]]
    unquoted = '""'.join(pieces[::2])
    if '"' in "".join(pieces[::2]):
        message = Message("A quotation mark is not closed. Add the closing one, or remove it.")
        raise InputError("open_quote", message, number)
    separator = _separator(unquoted, number)
    return next(csv.reader(["".join(pieces)], delimiter=separator, skipinitialspace=True), [])


def _separator(unquoted: str, number: int) -> str:
    if "\t" in unquoted.strip():
        return "\t"
    without_thousands = _THOUSANDS.sub("", unquoted)
    present = [separator for separator in _SEPARATORS if separator in without_thousands]
    if len(present) > 1:
        message = Message(
            "Both “{first}” and “{second}” could separate the spellings. Use one separator, and put a spelling "
            "that contains the other in double quotes.",
            first=present[0],
            second=present[1],
        )
        raise InputError("mixed_separators", message, number)
    separator = present[0] if present else ","
    if separator == "," and (thousands := _THOUSANDS.search(unquoted)):
        message = Message(
            "“{number}” could be one number or two spellings. Put one number in double quotes, or a space after "
            "a separating comma.",
            number=thousands.group(),
        )
        raise InputError("ambiguous_comma", message, number)
    return separator


_OTHER_LETTER = r"[^\W가-힣]"
# A word also begins where the script changes, as in 삼성SDS.
_WORD_START = re.compile(rf"(?<![가-힣])[가-힣]|(?<!{_OTHER_LETTER}){_OTHER_LETTER}|[^\w\s]")
_PARTICLES = (
    "이|가|은|는|을|를|의|에|에서|에게|께|께서|한테|로|으로|와|과|랑|하고|도|만|나|부터|까지|보다|처럼|마다|밖에|조차"
    "|든지|라도|라고|라는|라서|라면|란|요|예요|에요|죠|고|고요|구요|며|면|다|야|네요|거든요|잖아요|들|님|씨|인|일|임"
)
_ENDINGS = "입니|인데|인가|인지|이[에어었시세신라]|였|하[고는다면세시셨여죠지]|[해했합]|되[고는면었죠]|[돼됐됩]"
WORD_END = rf"(?=(?:{_PARTICLES}){{0,3}}(?![가-힣])|들?(?:{_ENDINGS}))"


class EquivalentFinder:
    """Finds members of the groups as whole words, which may carry particles and endings.

    The longest member wins.
    """

    def __init__(self, groups: Sequence[Sequence[str]], *, ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._spellings: dict[str, list[Spellings]] = {}
        by_initial: dict[str, set[str]] = {}
        for group in groups:
            members = [unicodedata.normalize("NFC", member.strip()) for member in group if member.strip()]
            spellings = [spaced_sequence(*member.split(), between=REMOVABLE_SPACE) for member in members]
            for member in members:
                self._spellings.setdefault(self._key(member), []).extend(spellings)
                by_initial.setdefault(self._key(member)[0], set()).add(member)
        self._by_initial = {initial: self._compile(members) for initial, members in by_initial.items()}

    def _key(self, text: str) -> str:
        return "".join((text.casefold() if self._ignore_case else text).split())

    def _compile(self, members: set[str]) -> re.Pattern[str]:
        longest_first = sorted(members, key=lambda member: (-len(self._key(member)), member))
        return re.compile("|".join(map(_member_pattern, longest_first)), re.IGNORECASE if self._ignore_case else 0)

    def __call__(self, text: str) -> Iterator[SpellingSpan]:
        end = 0
        for start in _WORD_START.finditer(text):
            members = self._by_initial.get(self._key(start[0])[0])
            if start.start() < end or not members or not (match := members.match(text, start.start())):
                continue
            if spellings := self._spellings.get(self._key(match[0])):
                end = match.end()
                yield SpellingSpan("equivalent", match.start(), end, match[0], OneOf(*spellings))


def _member_pattern(member: str) -> str:
    words = r"\s*".join(map(re.escape, member.split()))
    if "가" <= member[-1] <= "힣":
        return words + WORD_END
    return words + (rf"(?!{_OTHER_LETTER})" if member[-1].isalnum() else "")
