"""Map parsed speech, speaker labels and times back to their positions in the source text."""

import json
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from typing import Literal

from cpcer_desktop.formats.document import Document
from cpcer_desktop.formats.text_encoding import compose_unicode
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import (
    Place,
    Places,
    Utterance,
    each_place,
    each_span,
    place_at,
    shift_places,
    slice_places,
)

# A surrogate pair, or a letter with the jamo and accents that compose with it, is one character.
_ESCAPE = regex(
    r"(?:\\u[\da-f]{4}|\\.|[^\\](?=\\u(?:03[0-6]|11[6-9a-f])))(?:\\u(?:d[c-f]..|11[6-9a-f].|03[0-6].))*+", re.IGNORECASE
)


def locate(source_text: str, utterance: Utterance, offset: int) -> tuple[int, int]:
    """Return the line (from 1) and column (from 0) in the clean source of a character of an utterance."""
    if not utterance.places:
        return utterance.line, utterance.column
    position = source_offset(source_text, utterance, offset)
    return utterance.line_at(offset), position - source_text.rfind("\n", 0, position) - 1


def source_offset(source_text: str, utterance: Utterance, offset: int, is_end: bool = False) -> int:
    """Return the offset in the clean source at which character `offset` of an utterance begins.

    With `is_end`, return the offset at which the character before it ends.
    """
    if not utterance.places:
        rest = source_text.split("\n", utterance.line - 1)[-1]
        return min(len(source_text) - len(rest) + utterance.column, len(source_text))
    character = max(offset - is_end, 0)
    place = place_at(split_escaped_places(source_text, place_at(utterance.places, character)), character)
    inside = max(offset - place.offset, 0)
    return place.end if inside >= place.length else place.start + (inside if place.is_verbatim else 0)


def split_escaped_places(source_text: str, places: Places) -> Places:
    """Return the places, with each JSON string that contains escapes split into its characters."""
    numbers: list[int] = []
    for place in each_place(places):
        if place.is_verbatim or source_text.find("\\", place.start, place.end) < 0:
            numbers += place
        else:
            whole = tuple(chain.from_iterable(_places_around_escapes(source_text, place)))
            numbers += shift_places(slice_places(whole, place.skips, place.skips + place.length), place.offset) or place
    return tuple(numbers)


def _places_around_escapes(source_text: str, place: Place) -> Iterator[Place]:
    offset, position = 0, place.start
    for escape in _ESCAPE.finditer(source_text, place.start, place.end):
        if plain_length := escape.start() - position:
            yield Place(offset, plain_length, position, escape.start(), place.line)
        length = len(_unescape(escape[0]))
        yield Place(offset + plain_length, length, *escape.span(), place.line)
        offset, position = offset + plain_length + length, escape.end()
    if position < place.end:
        yield Place(offset, place.end - position, position, place.end, place.line)


def _unescape(escape: str) -> str:
    try:
        return compose_unicode(json.loads(f'"{escape}"'))
    except ValueError:
        return " "


SpanRole = Literal["speech", "speaker", "time"]

_ROLES: tuple[SpanRole, ...] = ("speech", "speaker", "time")


class RoleSpans:
    """The spans of a source that were read as speech, as a speaker or as a time.

    Offsets refer to the clean text that the document was read from. The spans are kept in three arrays, which pickle
    quickly.
    """

    def __init__(self, document: Document) -> None:
        spans = {(*span, 1) for span in each_span(document.label_spans)}
        spans.update((*span, 2) for span in each_span(document.time_spans))
        for recording in document.recordings:
            for utterance in recording.utterances:
                spans.update((place.start, place.end, 0) for place in each_place(utterance.places))
                spans.update((*span, 1) for span in each_span(utterance.label_spans))
                spans.update((*span, 2) for span in each_span(utterance.time_spans))
        ordered = sorted(span for span in spans if span[0] < span[1])
        self._starts, self._ends, self._roles = (array("i", [span[part] for span in ordered]) for part in range(3))

    def overlapping(self, start: int, end: int) -> list[tuple[int, int, SpanRole]]:
        """Return the spans that overlap `text[start:end]`, uncut and in order."""
        return [
            (self._starts[index], self._ends[index], _ROLES[self._roles[index]])
            for index in range(max(bisect_left(self._starts, start) - 1, 0), bisect_left(self._starts, end))
            if self._ends[index] > start
        ]
