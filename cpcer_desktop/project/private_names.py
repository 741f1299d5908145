"""Mask personal data in the names of files, so that reports still tell the files apart.

A call recorder names its files after the caller's number. `010-2345-6789` becomes `***-****-**89[kq]`: the last digits
help a person to find the file, and the letters are a checksum that is far too short to give the number away.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import product

from cpcer_desktop.formats import AUDIO_SUFFIXES, SUFFIXES
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.personal_data import find_personal_data, mask_spans
from cpcer_desktop.scoring.lazy_regex import regex

_SHOWN_DIGITS, _TAG_LENGTH = 2, 4
"""The visible digits count towards the length of the tag that tells two masked names apart."""
_DIGIT = regex(r"\d")
_CHECKSUM = regex(r"\[([a-z]{2,})\]")
_MAY_BE_PRIVATE = regex(r"\d(?:\D{0,3}\d){8}|[@＠공영]|골뱅이|[일이삼사오육칠팔구]{6}")
_AS_LOOSE_LINKS = str.maketrans("-.", "__")
# A recorder may write the date or the time directly against the number.
_NUMBER_WITH_TIME = regex(
    r"(?<!\d)(?:(?:20)?\d\d[01]\d[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?(010[2-9]\d{7})"
    r"|(010[2-9]\d{7})(?:20)?\d\d[01]\d[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?)(?!\d)"
)


def names_of(jobs: Iterable[ScoringJob]) -> Iterator[str]:
    """Yield every name by which a report may speak of these jobs' files."""
    for job in jobs:
        yield job.name
        sides = (*job.sides, *job.earlier)
        yield from (name for side in sides for name in (side.recording, side.column) if name)
        for path in filter(None, [job.recording_path, *(side.path for side in sides)]):
            yield from path.absolute().parts


class NameMasker:
    """Masks the personal data of some names wherever it stands in a text, and finds it again behind a mask."""

    def __init__(self, names: Iterable[str]) -> None:
        parts = {part for name in set(names) for part in name.split("/")}
        self._by_short_mask: defaultdict[str, set[str]] = defaultdict(set)
        for piece in {piece for part in parts for piece in _private_pieces(part)}:
            self._by_short_mask[_masked(piece)].add(piece)

    def __bool__(self) -> bool:
        return bool(self._by_short_mask)

    @cached_property
    def _masks(self) -> dict[str, str]:
        masks = {}
        for pieces in self._by_short_mask.values():
            extra = 0
            while len(pieces) > 1 and len({_masked(piece, extra) for piece in pieces}) < len(pieces):
                extra += 1
            for piece in pieces:
                masks[piece] = masks[unicodedata.normalize("NFD", piece)] = _masked(piece, extra)
        return masks

    @cached_property
    def _shapes(self) -> set[str]:
        """Return a pattern for each way of writing a number, since one for each of thousands would be slow."""
        return {_DIGIT.sub(r"\\d", re.escape(piece)) for piece in self._masks}

    @cached_property
    def _patterns(self) -> list[re.Pattern[str]]:
        return [re.compile(f"(?=({shape}))") for shape in self._shapes]

    @cached_property
    def _any_shape(self) -> re.Pattern[str]:
        return re.compile("|".join(self._shapes))

    def mask(self, text: str) -> str:
        if not (self and self._any_shape.search(text)):
            return text
        matches = (match for pattern in self._patterns for match in pattern.finditer(text) if match[1] in self._masks)
        parts, reached = [], 0
        for start, end in sorted((match.span(1) for match in matches), key=lambda span: (span[0], -span[1])):
            if end > reached:
                parts += [text[reached:start], self._masks[text[start:end]]]
                reached = end
        return "".join([*parts, text[reached:]])

    def unmask(self, name: str) -> list[str]:
        """Return the names that a masked name may stand for. One that has no known mask stands for itself."""
        choices: list[list[str]] = []
        reached = 0
        for tag in _CHECKSUM.finditer(name):
            for start, size in product(range(reached, tag.start()), (_TAG_LENGTH - _SHOWN_DIGITS, _TAG_LENGTH)):
                pieces = self._by_short_mask.get(f"{name[start : tag.start()]}[{tag[1][:size]}]", ())
                if fitting := [piece for piece in pieces if _checksum(piece).startswith(tag[1])]:
                    choices += [[name[reached:start]], fitting]
                    reached = tag.end()
                    break
        return ["".join(parts) for parts in product(*choices, [name[reached:]])]


def _private_pieces(name: str) -> set[str]:
    name = unicodedata.normalize("NFC", name)
    if not _MAY_BE_PRIVATE.search(name):
        return set()
    return _pieces_of_stem(name.rpartition(".")[0] if name.lower().endswith((*SUFFIXES, *AUDIO_SUFFIXES)) else name)


@lru_cache(maxsize=2**15)  # Each file's name is asked about for its path, its code and every report.
def _pieces_of_stem(name: str) -> set[str]:
    # In a name, a hyphen or a dot also joins the number to a date or a serial number.
    spellings = {name, name.translate(_AS_LOOSE_LINKS)}
    pieces = {name[start:end] for spelling in spellings for _, start, end in find_personal_data(spelling)}
    return pieces | {match[1] or match[2] for match in _NUMBER_WITH_TIME.finditer(name)}


def _masked(piece: str, extra_letters: int = 0) -> str:
    shown = _SHOWN_DIGITS if piece[-_SHOWN_DIGITS:].isdecimal() else 0
    return f"{mask_spans(piece, [(0, len(piece) - shown)])}[{_checksum(piece)[: _TAG_LENGTH - shown + extra_letters]}]"


def _checksum(piece: str) -> str:
    return "".join([chr(ord("a") + byte % 26) for byte in hashlib.sha256(piece.encode(errors="replace")).digest()[:16]])
