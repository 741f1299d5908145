"""Plan the edits that make one transcript take the other's words or speakers, or lose words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import count, groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.text_edits import NO_UTTERANCE, EditSlot, Phrase, TextEdit, reword, slots_for, tidy_edits
from cpcer_desktop.review.written_text import IN_LONG_WORD, SOLID, WORD_EDGE, text_maps, token_beside
from cpcer_desktop.review.wrong_speakers import UtteranceOverlap, compares_speakers, find_speaker_crossings
from cpcer_desktop.scoring.alignment import CORRECT
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.transcript import UNNAMED

# What becomes of a token. One that is `_REWORDED` is handled by its text finding.
_AGREED, _MISHEARD, _JUDGED, _REWORDED, _MOVED, _DROPPED = range(6)
_CHANGED = re.compile(b"%c+|%c+" % (_MOVED, _DROPPED))


class EditActions(NamedTuple):
    """What to do on one side about each finding, as sets of ids.

    The side takes the other's version in `taken`, gives its own to the other in `ceded`, and loses its words in
    `dropped`. The words of any other `judged` text finding stay, but follow their turn to its new speaker.
    """

    taken: Collection[str] = ()
    ceded: Collection[str] = ()
    dropped: Collection[str] = ()
    judged: Collection[str] = ()

    def changes(self, finding: Finding) -> bool:
        """Return whether this side's words or speaker change at a finding."""
        return finding.id in self.taken or finding.id in self.dropped


class SpeakerEditPlanner:
    """Works out which speaker each word of one side gets once the speaker findings are settled."""

    def __init__(self, score: Score, findings: Sequence[Finding], axis: int, actions: EditActions) -> None:
        self._axis, self._errors, self._actions = axis, findings, actions
        self._sides, self._alignment = text_maps(score), score.alignments.joined.alignment
        self._side, self._other = self._sides[axis], self._sides[1 - axis]
        self._mapped_speakers = _mapped_speaker_names(score, axis) if compares_speakers(score) else {}
        self._crossings = find_speaker_crossings(score) if findings else []
        self._listed: dict[UtteranceOverlap, list[Finding]] = {}
        for finding in findings:
            if finding.kind == "speaker":
                index = bisect_right(self._crossings, finding.span[0], key=lambda crossing: crossing.start)
                self._listed.setdefault(self._crossings[index - 1], []).append(finding)
        self._disputed = list(self._listed)
        self._disputed_starts = [crossing.start[1 - axis] for crossing in self._disputed]

    def is_disputed(self, first: int, last: int) -> bool:
        """Return whether any of these tokens of the other side lies in the turn of a speaker finding."""
        index = bisect_left(self._disputed_starts, last) - 1
        return index >= 0 and first < self._disputed[index].end[1 - self._axis]

    def speaker_for(self, token: int) -> str | None:
        """Return who gets a word of the other side: its mapped speaker, unless that turn is still in dispute."""
        if not self._mapped_speakers:
            return None if self._side.stream else self._other.speaker_at(token)
        if self.is_disputed(token, token + 1):
            crossing = self._disputed[bisect_right(self._disputed_starts, token) - 1]
            if not self._actions.changes(_nearest(self._listed[crossing], token, 1 - self._axis)):
                return self._side.speaker_at(crossing.start[self._axis])
        return self._mapped_speakers[self._other.speaker_at(token)]

    def edits(self) -> Iterator[TextEdit]:
        """Yield the edits that move words to another speaker or drop them."""
        if not self._crossings:
            return
        axis, actions = self._axis, self._actions
        states = self._token_states(axis, {*actions.taken, *actions.dropped})
        opposite = self._token_states(1 - axis, {*actions.ceded, *actions.dropped})
        # New words may be put in at these places, so no edit reaches over one.
        openings = [finding.tokens[axis][0] for finding in self._text_errors if actions.changes(finding)]
        for crossing in self._crossings:
            for finding in self._listed.get(crossing, ()):
                if finding.id in actions.dropped:
                    self._drop(finding, states, opposite)
                elif finding.id in actions.taken:
                    first, last = finding.tokens[axis]
                    states[first:last] = [_MOVED if state < _REWORDED else state for state in states[first:last]]
            self._follow(crossing, states)
            speaker = self._mapped_speakers[self._other.speaker_at(crossing.start[1 - axis])]
            for changed in _CHANGED.finditer(states, crossing.start[axis], crossing.end[axis]):
                start, end = changed.span()
                inside = openings[bisect_right(openings, start) : bisect_left(openings, end)]
                for part in pairwise([start, *inside, end]):
                    yield from self._edit(*part, speaker if states[start] == _MOVED else None)

    def _edit(self, first: int, last: int, speaker: str | None) -> Iterator[TextEdit]:
        side = self._side
        first, last = side.without_spaces(first, last)
        # A respelling cannot be divided, so it goes with its first token.
        while first < last and side.gaps[first] == SOLID:
            first += 1
        if first < last:
            yield TextEdit(
                side.utterance_index_at(first), *side.text_span(first, last), "" if speaker is None else None, speaker
            )

    def _drop(self, finding: Finding, states: bytearray, opposite: bytearray) -> None:
        """Mark a speaker finding's tokens as dropped.

        Both sides must lose the same tokens, so none is dropped that is misheard or about to be reworded.
        """
        for run in self._alignment.runs(*finding.span):
            if run.kind == CORRECT:
                for column in zip(range(run.ref_start, run.ref_end), range(run.hyp_start, run.hyp_end), strict=True):
                    if _REWORDED not in (states[column[self._axis]], opposite[column[1 - self._axis]]):
                        states[column[self._axis]] = _DROPPED

    def _token_states(self, axis: int, settled: Collection[str]) -> bytearray:
        states = bytearray(len(self._sides[axis].stream) + 1)
        for finding in self._text_errors:
            start, end = finding.span[0][axis], finding.span[1][axis]
            # The words of its span that are not quoted have the right speaker, whatever a tie aligned them with.
            states[start:end] = bytes([_REWORDED]) * (end - start)
        # An error's words may reach into the span of the next turn's error, so they are marked last.
        for finding in self._text_errors:
            if finding.id not in settled:
                first, last = finding.tokens[axis]
                state = _JUDGED if finding.id in self._actions.judged else _MISHEARD
                states[first:last] = bytes([state]) * (last - first)
        return states

    @cached_property
    def _text_errors(self) -> list[Finding]:
        return [finding for finding in self._errors if finding.kind == "text"]

    def _follow(self, crossing: UtteranceOverlap, states: bytearray) -> None:
        """Move the tokens that no speaker finding lists along with the finding that they belong to."""
        axis, listed, taken = self._axis, self._listed.get(crossing), self._actions.taken
        tokens = range(crossing.start[axis], crossing.end[axis])
        if listed:
            if any(finding.id in taken for finding in listed):
                for index in tokens:
                    if states[index] == _JUDGED:
                        first, last = self._side.widened(index, index + 1)
                        if tokens.start <= first and last <= tokens.stop and _nearest(listed, first, axis).id in taken:
                            states[index] = _MOVED
        elif self._errors:
            # A tie has paired these with another speaker's equal words, and the error beside them is misplaced.
            cause = _nearest(self._text_errors or self._errors, tokens[0], axis).id
            if cause in taken or (axis and cause in self._actions.dropped):
                for index in tokens:
                    # Where spaces count, dividing a word that the other side keeps whole would add one.
                    divides = self._side.normalizer.counts_spaces and IN_LONG_WORD in self._side.gaps[index : index + 2]
                    if states[index] == _AGREED and (cause in taken or not divides):
                        states[index] = _MOVED


def _nearest(findings: Sequence[Finding], token: int, axis: int) -> Finding:
    index = bisect_right(findings, token, key=lambda finding: finding.span[0][axis])
    return min(
        findings[max(index - 1, 0) : index + 1], key=lambda e: max(e.span[0][axis] - token, token + 1 - e.span[1][axis])
    )


def _mapped_speaker_names(score: Score, axis: int) -> dict[str, str]:
    """Map each speaker of the other side to their name on this one. An unmapped speaker gets an unused name."""
    pairs = [
        (pair.hypothesis, pair.reference) if axis else (pair.reference, pair.hypothesis) for pair in score.speakers
    ]
    used = {name for name, _ in pairs}
    mapped = {}
    for name, other in pairs:
        if other is not None:
            names = (f"{other} {number}".strip() if number > 1 else other for number in count(1))
            mapped[other] = name if name is not None else next(name for name in names if name not in used)
            used.add(mapped[other])
    return mapped


class EditPlanner:
    """Plans the edits of one side.

    `findings` must be all the score's errors, since neighbouring ones share words and turns.
    """

    def __init__(self, score: Score, findings: Sequence[Finding], side: Side, actions: EditActions) -> None:
        self._axis = axis = int(side == "hyp")
        self._score, self._errors, self._actions, self._sides = score, findings, actions, text_maps(score)
        self.text_map, self._other = self._sides[axis], self._sides[1 - axis]
        self._speaker_planner = SpeakerEditPlanner(score, findings, axis, actions)

    def edits(
        self, placeholder: str = "", as_typed: Collection[str] = (), unscored: Sequence[TextEdit] = ()
    ) -> list[TextEdit]:
        """A `mark` stands where words are dropped, and the errors in `as_typed` bring their punctuation along.

        The `unscored` edits lie outside every text error.
        """
        actions = self._actions
        edits: list[TextEdit] = []
        reached = NO_UTTERANCE
        for finding in self._errors:
            if finding.kind == "text" and actions.changes(finding):
                # Two errors may meet between two utterances, and their words must not pass each other there.
                slots = [
                    slot for slot in slots_for(self.text_map, *finding.tokens[self._axis]) if slot.utterance >= reached
                ]
                phrases = list(self._phrases(finding, slots)) if finding.id in actions.taken else []
                if placeholder and finding.id in actions.dropped:
                    phrases = [self._typed(finding, slots, placeholder)]
                reached = slots[phrases[-1].slot].utterance if phrases else reached
                edits += reword(self.text_map, slots, phrases, finding.id in as_typed)
        return tidy_edits(self.text_map, [*edits, *_merged(list(self._speaker_planner.edits()), unscored)])

    def edits_for_typed_text(self, finding: Finding, text: str, speaker: str | None) -> list[TextEdit]:
        """Return the edits that replace the side's words of a finding with `text`, exactly as it is typed."""
        slots = slots_for(self.text_map, *finding.tokens[self._axis])
        phrase = self._typed(finding, slots, text)
        if speaker is not None:
            phrase = phrase._replace(speaker=None if speaker == self._owner(slots[phrase.slot])[0] else speaker)
        return tidy_edits(
            self.text_map, reword(self.text_map, slots, [phrase] if text else [], as_typed=finding.kind == "text")
        )

    def _typed(self, finding: Finding, slots: Sequence[EditSlot], text: str) -> Phrase:
        filled = next((number for number, slot in enumerate(slots) if slot.first < slot.last), None)
        return next(self._phrases(finding, slots))._replace(text=text) if filled is None else Phrase(filled, text)

    def _phrases(self, finding: Finding, slots: Sequence[EditSlot]) -> Iterator[Phrase]:
        """Yield the other side's words, each in the slot that it stands opposite or else in one of its speaker."""
        other, number = self._other, 0
        for first, last in other.split_by_utterance(*finding.tokens[1 - self._axis]):
            source = other.utterance_at(first)
            id_ = source.id if self._score.sentences is not None or slots[0].utterance == NO_UTTERANCE else None
            placed = []
            goes_together = len(slots) == 1 and not self._speaker_planner.is_disputed(first, last)
            for word in [(first, last)] if goes_together else other.words_in(first, last):
                speaker = self._speaker_planner.speaker_for(word[0])
                number = self._slot_for(finding, slots, number, word[0], (speaker, id_))
                placed.append((number, speaker, word))
            for (slot_number, speaker), group in groupby(placed, key=lambda item: item[:2]):
                words = [item[2] for item in group]
                start, end, (slot_speaker, slot_id) = words[0][0], words[-1][1], self._owner(slots[slot_number])
                yield Phrase(
                    slot_number,
                    other.quote(start, end),
                    None if speaker == slot_speaker else speaker,
                    None if id_ == slot_id else id_,
                    source if self._brings_times(slots[slot_number], start, end) else None,
                    (source.start, source.end if self._is_whole_turn(start, end) else None)
                    if other.opens_utterance(start)
                    else (None, None),
                )

    def _brings_times(self, slot: EditSlot, first: int, last: int) -> bool:
        """Return whether these words are a whole missing turn, which keeps its times where timing is scored."""
        return (
            self._score.timing is not None
            and slot.first == slot.last
            and self.text_map.opens_utterance(slot.first)
            and self._is_whole_turn(first, last)
        )

    def _is_whole_turn(self, first: int, last: int) -> bool:
        other = self._other
        return other.opens_utterance(first) and other.opens_utterance(other.without_spaces(last, last)[0])

    def _owner(self, slot: EditSlot) -> tuple[str, str | None]:
        if slot.utterance == NO_UTTERANCE:
            return UNNAMED, None
        utterance = self.text_map.utterances[slot.utterance]
        return utterance.speaker or UNNAMED, utterance.id

    def _slot_for(
        self, finding: Finding, slots: Sequence[EditSlot], floor: int, token: int, owner: tuple[str | None, str | None]
    ) -> int:
        if len(slots) == 1:
            return 0
        text_map, alignment, (first, last) = (
            self.text_map,
            self._score.alignments.joined.alignment,
            finding.tokens[self._axis],
        )
        if text_map.normalizer.counts_spaces and not text_map.gaps[first] == text_map.gaps[last] == WORD_EDGE:
            return bisect_left(slots, text_map.utterance_index_at(first), key=lambda slot: slot.utterance)
        if first < last:
            opposite = alignment.hyp_position(token) if self._axis else alignment.ref_position(token)
            near = min(max(opposite, first), last - 1)
        else:
            near = token_beside(self._sides, finding.tokens, self._axis) or 0
        nearest = max(bisect_left(slots, text_map.utterance_index_at(near), key=lambda slot: slot.utterance), floor)

        def misfit(number: int) -> tuple[bool, bool, int]:
            speaker, id_ = self._owner(slots[number])
            return owner[1] not in (None, id_), owner[0] not in (None, speaker), abs(number - nearest)

        return min(range(max(floor, nearest - 1), min(nearest + 2, len(slots))), key=misfit)


def _merged(moves: Sequence[TextEdit], rewordings: Sequence[TextEdit]) -> Iterator[TextEdit]:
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
