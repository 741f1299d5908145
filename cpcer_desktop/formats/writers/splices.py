"""Replace ranges of a source text, escaping new words and formatting new times as the source does."""

import html
import json
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from cpcer_desktop.formats.source_positions import source_offset, split_escaped_places
from cpcer_desktop.formats.tables.cells import split_cells
from cpcer_desktop.formats.times import CLOCK
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance, each_place, slice_places

Span = tuple[int, int]


class Splice(NamedTuple):
    """The replacement of one range of a source by new text."""

    start: int
    end: int
    text: str = ""


def not_writable_error() -> InputError:
    """Return the error for a change that the file's format cannot hold."""
    message = Message("This change cannot be written in the file’s format. Convert the transcript to TXT to make it.")
    return InputError("not_writable", message)


def apply_splices(text: str, splices: Iterable[Splice], within: Span | None = None) -> str:
    """Return the text, or its part `within`, with the splices that lie there applied.

    Insertions at the same position keep their order. Overlapping splices raise `InputError`.
    """
    position, end = within or (0, len(text))
    inside = [splice for splice in splices if position <= splice.start and splice.end <= end]
    pieces: list[str] = []
    for splice in sorted(inside, key=lambda splice: splice[:2]):
        if splice.start < position:
            raise not_writable_error()
        pieces += text[position : splice.start], splice.text
        position = splice.end
    return "".join([*pieces, text[position:end]])


def line_span(text: str, start: int, end: int) -> Span:
    """Return the span of the whole lines that contain a range, without the last line break."""
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end


def also_remove_emptied_lines(text: str, splices: list[Splice]) -> list[Splice]:
    """Return splices that also remove each line that they leave blank, which in subtitles would end the cue."""
    groups: list[tuple[Span, list[Splice]]] = []
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        if groups and splice.start <= groups[-1][0][1]:
            (start, end), members = groups.pop()
            members.append(splice)
            groups.append(((start, end if splice.end <= end else line_span(text, splice.end, splice.end)[1]), members))
        else:
            groups.append((line_span(text, splice.start, splice.end), [splice]))
    return [
        splice
        for (start, end), members in groups
        for splice in (
            members if apply_splices(text, members, (start, end)).strip() else [Splice(start, min(end + 1, len(text)))]
        )
    ]


Escape = Callable[[str, int], str]
"""A function that returns new text as it must be written at a given position of the source."""

TIME_TOKEN = regex(rf"(?P<clock>{CLOCK})|\d+(?:\.\d+)?")
_MARKUP = regex(r"&(?=#?\w+;|nbsp)|<(?=[/\w!])|(?<=--)>")
_FRACTION = regex(r"(?<=[.,])\d+$")


def escape_for(escaping: str, text: str) -> Escape:
    """Return the escape function for a format's kind of escaping."""
    if escaping == "json":
        is_ascii = text.isascii() and "\\u" in text
        return lambda new, _: json.dumps(new, ensure_ascii=is_ascii)[1:-1]
    if escaping == "xml":
        return lambda new, _: html.escape(new, quote=False).replace('"', "&quot;")
    if escaping == "markup":  # Players show SRT's entities as they are, so only what would be misread gets one.
        return lambda new, _: _MARKUP.sub(lambda match: html.escape(match[0]), new)
    return lambda new, _: new.replace('"', '""') if escaping == "quoted" else new


class WordSplicer:
    """Changes an utterance's words in place, leaving the markup and line breaks between them alone."""

    def __init__(self, text: str, utterance: Utterance, escape: Escape) -> None:
        self.text = text
        self.utterance = utterance._replace(places=split_escaped_places(text, utterance.places))
        self.escape = escape

    def position(self, offset: int, *, is_end: bool = False) -> int:
        """Return the source offset of a character of the utterance."""
        return source_offset(self.text, self.utterance, offset, is_end)

    def splices(self, spans: list[Span], slots: Mapping[int, list[str]], among: range | None = None) -> list[Splice]:
        """Return the splices that replace each word in `among` by the words of its slot.

        A word whose slot is empty is removed together with one of its spaces.
        """
        among = among or range(len(spans))
        edits: list[Splice] = []
        follows_a_word = False
        for index in among:
            start, end = spans[index]
            if words := slots.get(index):
                edits += self._replacement(start, end, " ".join(words))
                follows_a_word = True
            elif follows_a_word and (before := self._removal(spans[index - 1][1], start)):
                edits += before + self._removal(start, end)
            else:
                edits += self._removal(start, spans[index + 1][0] if index < among[-1] else end)
                follows_a_word = False
        return edits

    def splices_keeping_only(self, spans: list[Span], slots: Mapping[int, list[str]]) -> list[Splice]:
        """Return the splices that write the slots and remove the rest, for a small part of a long utterance."""
        if not slots:
            return self._removal(0, len(self.utterance.text))
        among = range(min(slots), max(slots) + 1)
        before, after = (
            self._removal(0, spans[among[0]][0]),
            self._removal(spans[among[-1]][1], len(self.utterance.text)),
        )
        return [*before, *self.splices(spans, slots, among), *after]

    def _removal(self, start: int, end: int) -> list[Splice]:
        return [Splice(place.start, place.end) for place in each_place(slice_places(self.utterance.places, start, end))]

    def _replacement(self, start: int, end: int, new: str) -> list[Splice]:
        old = self.utterance.text[start:end]
        if old == new:
            return []
        front = Prefix.similarity(old, new)
        back = Postfix.similarity(old[front:], new[front:])
        if not (new[front : len(new) - back].replace(" ", "") or "a").isalnum():
            # Whether a symbol needs escaping depends on its neighbours, so the whole word is rewritten.
            front = back = 0
        removed = self._removal(start + front, end - back)
        position = removed[0].start if removed else self.position(start + front, is_end=front > 0)
        written = self.escape(new[front : len(new) - back], position)
        return [Splice(position, removed[0].end if removed else position, written), *removed[1:]]


def format_time_like(written: str, seconds: float, per_second: float) -> str:
    """Return a time in the notation of `written`. A notation with several numbers (1분 3초) is left unchanged."""
    tokens = list(TIME_TOKEN.finditer(written))
    if len(tokens) != 1:
        return written
    (token,) = tokens
    if token["clock"]:
        new = _format_clock_like(token[0], seconds)
    elif per_second > 1 and "." not in token[0]:
        new = str(round(seconds * per_second))
    else:
        new = str(round(seconds * per_second, 3))
    return written[: token.start()] + new + written[token.end() :]


def _format_clock_like(clock: str, seconds: float) -> str:
    fraction = _FRACTION.search(clock)
    digits = len(fraction[0]) if fraction else 0
    parts = clock[: fraction.start() - 1 if fraction else None].replace("：", ":").split(":")
    if len(parts) > 3:
        return clock
    whole, rest = divmod(math.floor(round(seconds * 10**digits, 3)), 10**digits)
    numbers = (whole // 3600, whole // 60 % 60, whole % 60) if len(parts) == 3 else divmod(whole, 60)
    written = ":".join(f"{number:0{len(part)}}" for number, part in zip(numbers, parts, strict=True))
    return f"{written}{clock[fraction.start() - 1]}{rest:0{digits}}" if fraction else written


def split_time_range(start: float | None, end: float | None, count: int) -> list[tuple[float | None, float | None]]:
    """Split one word's time range evenly among the `count` words that replace it."""
    if start is None or end is None or count < 2:
        return [(start, end)] * count
    edges = [start, *(round(start + (end - start) * number / count, 3) for number in range(1, count)), end]
    return list(pairwise(edges))


class CellQuoter:
    """Escapes and quotes the cells of a table, which need quotes once they contain the separator."""

    def __init__(self, text: str, separator: str) -> None:
        self._text = text
        self._cells = [cell for _, row in split_cells(text, separator) for cell in row]
        self._starts = [cell.offset for cell in self._cells]

    def _index(self, position: int) -> int:
        return max(bisect_right(self._starts, position) - 1, 0)

    def escape(self, new: str, position: int) -> str:
        """Return new text as it must be written in the cell at `position`."""
        return new.replace('"', '""') if self._cells[self._index(position)].is_quoted else new

    def quote_cells(self, spans: Iterable[Span]) -> str:
        """Return the text with the cells in these spans quoted. Cells that one span covers become one cell."""
        splices = set()
        for start, end in spans:
            first, last = self._cells[self._index(start)], self._cells[self._index(end)]
            if not first.is_quoted:
                content = self._text[first.offset : last.end].replace('"', '""')
                splices.add(Splice(first.offset, last.end, f'"{content}"'))
        return apply_splices(self._text, splices)
