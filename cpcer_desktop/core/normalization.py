"""Written text to the words that are scored."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from cpcer_desktop.core.settings import Normalization, Settings

Span = tuple[int, int]

_BASIC_WORD = re.compile(r"[가-힣a-z0-9]+")
WRITTEN_WORD = re.compile(r"\S+")


class _LettersTable(dict[int, int]):
    """A `str.translate` table that blanks all but letters, digits and marks, filled as it is used."""

    def __missing__(self, code: int) -> int:
        self[code] = code if unicodedata.category(chr(code))[0] in "LNM" else ord(" ")
        return self[code]


_LETTERS = _LettersTable()
# After blanking, only marks are neither word characters nor spaces. These have lost their base (an emoji's
# variation selector, for one).
_ORPHAN_MARKS = re.compile(r"(?<!\S)[^\w\s]+")


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _basic_words(text: str) -> list[str]:
    return _BASIC_WORD.findall(fold(text))


def _letter_words(text: str) -> list[str]:
    return _ORPHAN_MARKS.sub("", fold(text).translate(_LETTERS)).split()


def _written_words(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


SPLITTERS: dict[Normalization, Callable[[str], list[str]]] = {
    "basic": _basic_words,
    "letters": _letter_words,
    "none": _written_words,
}


class Normalizer:
    """Applies one `Settings` value's normalization, filler list and unit."""

    def __init__(self, settings: Settings) -> None:
        self._split = SPLITTERS[settings.normalization]
        self._folds = settings.normalization != "none"
        self._fillers = frozenset(self._split(" ".join(settings.fillers)) if settings.drop_fillers else ())
        self.by_word = settings.unit == "word"
        self.counts_spaces = not self.by_word and not self._folds

    def words(self, text: str) -> list[str]:
        words = self._split(text)
        if self._fillers.isdisjoint(words):
            return words
        pieces = map(self._split, text.split())
        return [word for piece in pieces if not self._fillers.issuperset(piece) for word in piece]

    def tokens(self, line: str) -> str | list[str]:
        """The tokens of normalized words that are joined by single spaces."""
        if self.by_word:
            return line.split()
        return line if self.counts_spaces else line.replace(" ", "")

    def token_spans(self, text: str) -> list[Span]:
        """Where in the written text each of its tokens stands."""
        spans: list[Span] = []
        for written in WRITTEN_WORD.finditer(text):
            for word in self._word_spans(written.group(), written.start()):
                if self.by_word:
                    spans.append((word[0][0], word[-1][1]))
                    continue
                if self.counts_spaces and spans:
                    spans.append((spans[-1][1], spans[-1][1] + 1))
                spans.extend(word)
        return spans

    def _word_spans(self, written: str, offset: int) -> Iterator[list[Span]]:
        """For each word that a written word normalizes to, the spans of its characters."""
        convert = fold if self._folds else lambda text: unicodedata.normalize("NFC", text)
        folded = convert(written)
        origins = [at for at, character in enumerate(written, offset) for _ in convert(character)]
        if len(origins) != len(folded):
            # Characters merged under composition, so only the word's place is known.
            origins = [min(at, len(written) - 1) + offset for at in range(len(folded))]
        cursor = 0
        for word in self.words(written):
            found = folded.index(word, cursor)
            cursor = found + len(word)
            yield [(at, at + 1) for at in origins[found:cursor]]
