"""Work out, word by word, what corrections make of an utterance. Every writer starts from this."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.formats.document import Document, all_utterances
from cpcer_desktop.formats.source_positions import source_offset
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.formats.writers.splices import Span
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.tokens import WRITTEN_WORD
from cpcer_desktop.scoring.transcript import Correction, Utterance, each_place

_TIME_STEP_SECONDS, _MAX_LAST_TURN_SECONDS = 0.01, 120


class RevisedWord(NamedTuple):
    """A word of a revised utterance, with its speaker and its time in the other transcript, if known."""

    text: str
    speaker: str | None
    counterpart_start: float | None = None
    turn: Correction | None = None
    """The correction that opened this word's turn, if one did."""


class SpeakerPart(NamedTuple):
    """One speaker's segment of a revised utterance.

    `slots` maps the index of each old word to the new words that replace it.
    """

    speaker: str | None
    slots: dict[int, list[str]]
    start: float | None
    end: float | None

    @property
    def words(self) -> list[str]:
        return [word for words in self.slots.values() for word in words]


@dataclass(frozen=True)
class Revision:
    """An utterance with its corrections applied, word by word.

    `slots[k]` holds the words that replace the old word at `spans[k]`: none, one or several.
    """

    utterance: Utterance
    spans: list[Span]
    slots: list[list[RevisedWord]]
    next_start: float | None = None
    """The start of the next utterance. No part starts later, so that the order in time is kept."""

    @property
    def words(self) -> list[RevisedWord]:
        return [word for slot in self.slots for word in slot]

    def parts(self) -> list[SpeakerPart]:
        """Split the revised utterance where its speaker changes or a turn opens, returning at least one part.

        The parts' times come from word times where these exist, and otherwise from the lengths of the parts.
        """
        numbered = [(index, word) for index, slot in enumerate(self.slots) for word in slot]
        turns = [list(turn) for _, turn in groupby(numbered, key=lambda entry: (entry[1].speaker, id(entry[1].turn)))]
        starts = [self.utterance.start]
        total, done = sum(len(word.text) for _, word in numbered), 0
        for before, turn in pairwise(turns):
            done += sum(len(word.text) for _, word in before)
            starts.append(self._start_of(*turn[0], done / total, starts[-1]))
        ends = [*(None if self.utterance.end is None else start for start in starts[1:]), self.utterance.end]
        for number, turn in enumerate(turns):
            if opening := turn[0][1].turn:
                starts[number], ends[number] = opening.turn_start, opening.turn_end
        return [
            SpeakerPart(
                turn[0][1].speaker if turn else self.utterance.speaker,
                {index: [word.text for _, word in words] for index, words in groupby(turn, key=lambda entry: entry[0])},
                start,
                end,
            )
            for turn, start, end in zip(turns or [[]], starts, ends, strict=True)
        ]

    def _start_of(self, slot: int, opening: RevisedWord, share: float, earliest: float | None) -> float | None:
        start, end = self.utterance.start, self.utterance.end
        if start is None or earliest is None:
            return None
        known_start = next(
            (word.start for word in self.utterance.word_times if word.offset == self.spans[slot][0]), None
        )
        # The other transcript's time is used only if it falls inside this utterance, which shows that the clocks agree.
        limit = next(
            candidate for candidate in (end, self.next_start, start + _MAX_LAST_TURN_SECONDS) if candidate is not None
        )
        if (
            not self.utterance.word_times
            and opening.counterpart_start is not None
            and start <= opening.counterpart_start < limit
        ):
            known_start = opening.counterpart_start
        time = start + share * ((start if end is None else end) - start) if known_start is None else known_start
        if self.next_start is not None:
            time = min(time, self.next_start - _TIME_STEP_SECONDS)
        return max(round(time, 2), earliest)

    def words_by_piece(self, pieces: Sequence[Span]) -> list[list[RevisedWord]]:
        """Return the new words for each piece of the old text, such as the entries of a word list.

        Several pieces may lie within one word.
        """
        shares: list[list[RevisedWord]] = [[] for _ in pieces]
        starts, ends = [start for start, _ in pieces], [end for _, end in pieces]
        text = self.utterance.text
        for (start, end), slot in zip(self.spans, self.slots, strict=True):
            owners = range(bisect_right(ends, start), bisect_left(starts, end))
            old = [text[max(starts[owner], start) : min(ends[owner], end)] for owner in owners]
            if len(slot) == 1 and slot[0].text == text[start:end]:
                new = [[slot[0]._replace(text=piece)] for piece in old]
            else:
                new = _distribute_over_pieces(slot, old)
            for owner, words in zip(owners, new, strict=False):
                shares[owner] += words
        return shares


def _distribute_over_pieces(slot: list[RevisedWord], pieces: list[str]) -> list[list[RevisedWord]]:
    """Distribute new words over the pieces of one old word.

    Final pieces, such as a full stop, are kept if they still end the word. The first piece takes the rest.
    """
    shares: list[list[RevisedWord]] = [list(slot), *([] for _ in pieces[1:])]
    for index in range(len(pieces) - 1, 0, -1) if slot else ():
        last = shares[0][-1]
        if last.text.endswith(pieces[index]) and last.text != pieces[index]:
            shares[0][-1] = last._replace(text=last.text.removesuffix(pieces[index]))
            shares[index] = [last._replace(text=pieces[index])]
    return shares


def word_spans(text: str) -> list[Span]:
    """Return the span of each word. An empty text has one empty span, where new words go."""
    return [word.span() for word in WRITTEN_WORD.finditer(text)] or [(0, 0)]


def revise(utterance: Utterance, corrections: Sequence[Correction], next_start: float | None = None) -> Revision:
    """Apply corrections to an utterance. `next_start` is the start of the utterance after it."""
    spans = word_spans(utterance.text)
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    slots: list[list[RevisedWord]] = [[] for _ in spans]
    slot, is_inside_word = 0, False
    for start, end, (text, speaker, counterpart_start, turn) in _revised_segments(utterance, corrections):
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        for number, word in enumerate(WRITTEN_WORD.finditer(text)):
            if is_inside_word and word.start() == 0 and slots[slot][-1].speaker == speaker:
                slots[slot][-1] = slots[slot][-1]._replace(text=slots[slot][-1].text + word[0])
            else:
                slot = max(slot, min(first + number, last))
                slots[slot].append(RevisedWord(word[0], speaker, counterpart_start, turn))
        is_inside_word = not text[-1].isspace() if text else is_inside_word
    return Revision(utterance, spans, slots, next_start)


def _revised_segments(
    utterance: Utterance, corrections: Sequence[Correction]
) -> Iterator[tuple[int, int, RevisedWord]]:
    """Yield consecutive ranges that cover the old text, each with its new text and speaker."""
    position, turn = 0, None
    for correction in sorted(corrections, key=lambda correction: correction.start):
        start, end = correction.start, correction.end
        if not position <= start <= end <= len(utterance.text):
            raise ValueError(f"Corrections overlap, or lie outside the text, at {start}")
        yield position, start, RevisedWord(utterance.text[position:start], utterance.speaker, turn=turn)
        turn = correction if correction.opens_turn else turn
        text = utterance.text[start:end] if correction.text is None else clean_text(correction.text)
        speaker = utterance.speaker if correction.speaker is None else correction.speaker or None
        yield start, end, RevisedWord(text, speaker, correction.turn_start, turn)
        position = end
    yield position, len(utterance.text), RevisedWord(utterance.text[position:], utterance.speaker, turn=turn)


def corrections_by_utterance(
    text: str, document: Document, corrections: Sequence[Correction]
) -> dict[int, list[Correction]]:
    """Group corrections by the `id()` of the document's utterance that they belong to.

    A score may hold only a part of an utterance, as an excerpt does, so the offsets are shifted to refer to the whole
    utterance.
    """
    utterances = all_utterances(document)
    exact = {
        (utterance.text, utterance.places[:4], utterance.line, utterance.id): utterance for utterance in utterances
    }
    starts: list[tuple[int, int]] = []
    matched: dict[int, tuple[Utterance, int]] = {}
    grouped: dict[int, list[Correction]] = {}
    for correction in corrections:
        scored = correction.utterance
        if whole := exact.get((scored.text, scored.places[:4], scored.line, scored.id)):
            matched[id(scored)] = whole, 0
        elif id(scored) not in matched:
            starts = starts or sorted(
                (place.start, index)
                for index, utterance in enumerate(utterances)
                for place in each_place(utterance.places)
            )
            matched[id(scored)] = _find_whole_utterance(text, scored, utterances, starts)
        whole, shift = matched[id(scored)]
        moved = correction._replace(utterance=whole, start=correction.start + shift, end=correction.end + shift)
        grouped.setdefault(id(whole), []).append(moved)
    return grouped


def _find_whole_utterance(
    text: str, part: Utterance, utterances: list[Utterance], starts: list[tuple[int, int]]
) -> tuple[Utterance, int]:
    """Return the utterance that a part was cut from, and the part's offset in it."""
    if part.places and starts:
        position = source_offset(text, part, 0)
        whole = utterances[starts[bisect_right(starts, (position, len(utterances))) - 1][1]]
        offset = whole.text.find(part.text)
        while offset >= 0:
            if source_offset(text, whole, offset) == position:
                return whole, offset
            offset = whole.text.find(part.text, offset + 1)
    message = Message("The text has changed since it was scored. Wait for the new score, and correct it again.")
    raise InputError("stale_correction", message)
