"""What changes on one side when it takes the other's words or speakers, or loses words."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from cpcer_desktop.core.analysis.written import WORD_EDGE, written_sides
from cpcer_desktop.core.problems import Side
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.placing import token_beside
from cpcer_desktop.core.review.rewording import NOWHERE, Edit, Phrase, Slot, reword, slots_for, tidied
from cpcer_desktop.core.review.turns import Decisions, Turns
from cpcer_desktop.core.transcript import UNNAMED


class Taker:
    """Plans the edits of one side. `errors` is the whole list, since neighbouring errors share words and turns."""

    def __init__(self, score: Score, errors: Sequence[ListedError], side: Side, decisions: Decisions) -> None:
        self._axis = axis = int(side == "hyp")
        self._score, self._errors, self._decisions, self._sides = score, errors, decisions, written_sides(score)
        self.own, self._other = self._sides[axis], self._sides[1 - axis]
        self._turns = Turns(score, errors, axis, decisions)

    def edits(self, mark: str = "", as_typed: Collection[str] = (), unscored: Sequence[Edit] = ()) -> list[Edit]:
        """A `mark` stands where words are dropped, and the errors in `as_typed` bring their punctuation along.

        The `unscored` edits lie outside every text error.
        """
        decisions = self._decisions
        edits: list[Edit] = []
        reached = NOWHERE
        for error in self._errors:
            if error.kind == "text" and decisions.changes(error):
                # Two errors may meet between two utterances, and their words must not pass each other there.
                slots = [slot for slot in slots_for(self.own, *error.tokens[self._axis]) if slot.utterance >= reached]
                phrases = list(self._phrases(error, slots)) if error.id in decisions.taken else []
                if mark and error.id in decisions.dropped:
                    phrases = [self._typed(error, slots, mark)]
                reached = slots[phrases[-1].slot].utterance if phrases else reached
                edits += reword(self.own, slots, phrases, error.id in as_typed)
        return tidied(self.own, [*edits, *_merged(list(self._turns.edits()), unscored)])

    def retyping(self, error: ListedError, text: str, speaker: str | None) -> list[Edit]:
        """The side's words of an error become `text`, exactly as it is typed."""
        slots = slots_for(self.own, *error.tokens[self._axis])
        phrase = self._typed(error, slots, text)
        if speaker is not None:
            phrase = phrase._replace(speaker=None if speaker == self._owner(slots[phrase.slot])[0] else speaker)
        return tidied(self.own, reword(self.own, slots, [phrase] if text else [], as_typed=error.kind == "text"))

    def _typed(self, error: ListedError, slots: Sequence[Slot], text: str) -> Phrase:
        filled = next((number for number, slot in enumerate(slots) if slot.first < slot.last), None)
        return next(self._phrases(error, slots))._replace(text=text) if filled is None else Phrase(filled, text)

    def _phrases(self, error: ListedError, slots: Sequence[Slot]) -> Iterator[Phrase]:
        """The other side's words, each in the slot that it stands opposite, or else in one of its own speaker."""
        other, number = self._other, 0
        for first, last in other.by_utterance(*error.tokens[1 - self._axis]):
            source = other.utterance_at(first)
            id_ = source.id if self._score.sentences is not None or slots[0].utterance == NOWHERE else None
            placed = []
            goes_together = len(slots) == 1 and not self._turns.is_disputed(first, last)
            for word in [(first, last)] if goes_together else other.words_in(first, last):
                speaker = self._turns.speaker_for(word[0])
                number = self._slot_for(error, slots, number, word[0], (speaker, id_))
                placed.append((number, speaker, word))
            for (at, speaker), group in groupby(placed, key=lambda item: item[:2]):
                words = [item[2] for item in group]
                start, end, (own_speaker, own_id) = words[0][0], words[-1][1], self._owner(slots[at])
                yield Phrase(
                    at,
                    other.quote(start, end),
                    None if speaker == own_speaker else speaker,
                    None if id_ == own_id else id_,
                    source if self._brings_times(slots[at], start, end) else None,
                    (source.start, source.end if self._is_whole_turn(start, end) else None)
                    if other.opens_utterance(start)
                    else (None, None),
                )

    def _brings_times(self, slot: Slot, first: int, last: int) -> bool:
        """A whole turn that this side lacks keeps its times, where they are scored."""
        return (
            self._score.timing is not None
            and slot.first == slot.last
            and self.own.opens_utterance(slot.first)
            and self._is_whole_turn(first, last)
        )

    def _is_whole_turn(self, first: int, last: int) -> bool:
        other = self._other
        return other.opens_utterance(first) and other.opens_utterance(other.without_spaces(last, last)[0])

    def _owner(self, slot: Slot) -> tuple[str, str | None]:
        if slot.utterance == NOWHERE:
            return UNNAMED, None
        utterance = self.own.utterances[slot.utterance]
        return utterance.speaker or UNNAMED, utterance.id

    def _slot_for(
        self, error: ListedError, slots: Sequence[Slot], floor: int, token: int, owner: tuple[str | None, str | None]
    ) -> int:
        if len(slots) == 1:
            return 0
        own, alignment, (first, last) = self.own, self._score.evidence.joined.alignment, error.tokens[self._axis]
        if own.normalizer.counts_spaces and not own.gaps[first] == own.gaps[last] == WORD_EDGE:
            return bisect_left(slots, own.index_at(first), key=lambda slot: slot.utterance)
        if first < last:
            opposite = alignment.hyp_position(token) if self._axis else alignment.ref_position(token)
            near = min(max(opposite, first), last - 1)
        else:
            near = token_beside(self._sides, error.tokens, self._axis) or 0
        nearest = max(bisect_left(slots, own.index_at(near), key=lambda slot: slot.utterance), floor)

        def misfit(number: int) -> tuple[bool, bool, int]:
            speaker, id_ = self._owner(slots[number])
            return owner[1] not in (None, id_), owner[0] not in (None, speaker), abs(number - nearest)

        return min(range(max(floor, nearest - 1), min(nearest + 2, len(slots))), key=misfit)


def _merged(moves: Sequence[Edit], rewordings: Sequence[Edit]) -> Iterator[Edit]:
    """Yield both kinds of edit without overlaps, dividing a change of speaker round the new words inside it."""
    pending = list(rewordings)
    for move in moves:
        start = move.start
        for edit in [edit for edit in pending if edit.start < move.end and move.start < edit.end]:
            pending.remove(edit)
            if move.text is None and move.start <= edit.start and edit.end <= move.end:
                if start < edit.start:
                    yield move._replace(start=start, end=edit.start)
                yield edit._replace(speaker=move.speaker)
                start = edit.end
        if start < move.end:
            yield move._replace(start=start)
    yield from pending
