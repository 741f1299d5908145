"""Between one side's tokens and the text in its editor."""

from array import array
from bisect import bisect_right

from cpcer_desktop.core.analysis.written import Written
from cpcer_desktop.core.places import each_place
from cpcer_desktop.formats.locating import divided, source_offset


class SourceMap:
    """Made in the scoring process, so that the window never goes through a long utterance."""

    def __init__(self, side: Written, text: str) -> None:
        self._starts, self._ends = array("i"), array("i")
        self._offsets, slots = side.stream.offsets, range(len(side.stream.indexes))
        for slot in slots:
            self._add(side, slot, text)
        # Utterances are scored in time order, which need not be the order of the text.
        self._slots = sorted(slots, key=self._start_of_slot)

    def span(self, first: int, last: int, leans_back: bool = False) -> tuple[int, int]:
        """The offsets of tokens `first:last`. Where there are none, the gap before them or after the token before."""
        if first < last <= len(self._starts) and self._starts[first] < self._ends[last - 1]:
            return self._starts[first], self._ends[last - 1]
        if not self._starts:
            return 0, 0
        is_after = first >= len(self._starts) or (leans_back and first > 0)
        offset = self._ends[min(first, len(self._starts)) - 1] if is_after else self._starts[first]
        return offset, offset

    def token_at(self, offset: int) -> int:
        """The token that is written at an offset, or the next one."""
        if not self._slots:
            return 0
        index = max(bisect_right(self._slots, offset, key=self._start_of_slot) - 1, 0)
        first, end = self._offsets[self._slots[index]], self._offsets[self._slots[index] + 1]
        token = bisect_right(self._ends, offset, first, end)
        if token == end and index + 1 < len(self._slots):
            return self._offsets[self._slots[index + 1]]
        return token

    def _start_of_slot(self, slot: int) -> int:
        return self._starts[self._offsets[slot]]

    def _add(self, side: Written, slot: int, text: str) -> None:
        index, tokens = side.stream.indexes[slot], slice(*side.stream.offsets[slot : slot + 2])
        utterance, base = side.utterances[index], side.bases[index]
        starts: list[int] = []
        ends: list[int] = []
        for place in each_place(divided(text, utterance.places)):
            # What a reader put between two places, such as a space for a line break, stands at the end of the first.
            gap = (ends[-1:] or [place.start]) * (place.offset - len(ends))
            starts += [*gap, *(range(place.start, place.end) if place.is_verbatim else [place.start] * place.length)]
            ends += [
                *gap,
                *(range(place.start + 1, place.end + 1) if place.is_verbatim else [place.end] * place.length),
            ]
        rest = (ends[-1:] or [source_offset(text, utterance, 0)]) * (len(utterance.text) + 1 - len(ends))
        starts, ends = starts + rest, ends + rest
        self._starts.extend([starts[at - base] for at in side.starts[tokens]])
        self._ends.extend([ends[at - base - 1] for at in side.ends[tokens]])
