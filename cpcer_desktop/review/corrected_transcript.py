"""A draft as a transcript that can be scored and checked, and as a text in the delivered format."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from cpcer_desktop.review.draft import Draft, Line, Position
from cpcer_desktop.review.findings import TextRange
from cpcer_desktop.review.word_diff import moved_offset, replacements
from cpcer_desktop.scoring.transcript import Correction, Transcript, Utterance, WordTime

_TIME_STEP_SECONDS, _SECONDS_PER_CHARACTER = 0.01, 0.17


class CorrectedTranscript:
    """The transcript that a draft says, with the way from its utterances back to the draft's lines.

    Its utterances keep the file's order. One that was not corrected is the delivered utterance itself.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.turns: list[list[int]] = []
        """The lines of each utterance."""
        self._offsets: list[list[int]] = []
        utterances = []
        for turn, utterance in sorted(self._turns(), key=lambda entry: draft.lines[entry[0][0]].utterance):
            lines = [draft.lines[index] for index in turn]
            offsets = [line.start for line in lines] if utterance is draft.source(lines[0]) else _offsets(lines)
            self.turns.append(turn)
            self._offsets.append(offsets)
            utterances.append(utterance)
        self.transcript: Transcript = replace(draft.transcript, utterances=tuple(utterances))

    def position(self, utterance: int, offset: int, *, is_end: bool = False) -> Position:
        """Return the draft's position for an offset in one of the transcript's utterances."""
        if not self.turns:
            return Position(0, 0)
        offsets = self._offsets[utterance]
        rank = max((bisect_left if is_end else bisect_right)(offsets, offset) - 1, 0)
        index = self.turns[utterance][rank]
        return Position(index, min(max(offset - offsets[rank], 0), len(self.draft.lines[index].text)))

    def locate(self, position: Position) -> tuple[int, int] | None:
        """Return the utterance and the offset of a draft's position, or `None` if its turn has no words."""
        for utterance, turn in enumerate(self.turns):
            if position.line in turn:
                return utterance, self._offsets[utterance][turn.index(position.line)] + position.offset
        return None

    def delivered_range(self, place: TextRange) -> TextRange:
        """Return the range of the delivered transcript that a range of this one stands for."""

        def delivered(offset: int, *, is_end: bool) -> tuple[int, int]:
            index, offset = self.position(place.utterance, offset, is_end=is_end)
            line = self.draft.lines[index]
            return line.utterance, line.start + moved_offset(line.text, line.delivered, offset, is_end=is_end)

        start = delivered(place.start, is_end=False)
        end = delivered(place.end, is_end=True) if place.end > place.start else start
        return TextRange(*start, max(end[1], start[1]) if end[0] == start[0] else start[1])

    def _turns(self) -> Iterator[tuple[list[int], Utterance]]:
        draft = self.draft
        turns: list[list[int]] = []
        for index, line in enumerate(draft.lines):
            if line.opens_turn:
                turns.append([])
            turns[-1].append(index)
        starts = self._starts()
        for turn in turns:
            lines = [draft.lines[index] for index in turn]
            first, last = draft.source(lines[0]), draft.source(lines[-1])
            is_last_part = not last.text[lines[-1].end :].strip()
            if is_last_part and draft.opened_turn(lines[0]) and not any(map(draft.is_edited, lines)):
                if draft.transcript.utterances:
                    yield turn, first
            elif any(line.text.strip() for line in lines) or (first.id and not draft.is_added(lines[0])):
                start, next_start = starts[turn[0]], starts[turn[-1] + 1] if turn[-1] + 1 < len(starts) else None
                end = last.end if is_last_part or last.end is None else next_start
                if start is not None and end is not None and draft.is_added(lines[-1]):
                    end = round(start + max(len(lines[-1].text) * _SECONDS_PER_CHARACTER, 1.0), 2)
                    end = end if next_start is None else min(end, next_start)
                yield turn, self._utterance(lines, start, end)

    def _starts(self) -> list[float | None]:
        """Return when each line begins. A new turn begins between its neighbours, so that the order stays."""
        draft = self.draft
        given = [draft.source(line).start if self._keeps_start(line) else None for line in draft.lines]
        starts, earliest = list(given), 0.0
        for index, line in enumerate(draft.lines):
            if line.opens_turn and not self._keeps_start(line):
                latest = next((start for start in given[index + 1 :] if start is not None), None)
                if (time := self._estimated_start(line, latest)) is not None:
                    time = time if latest is None else min(time, latest - _TIME_STEP_SECONDS)
                    starts[index] = max(round(time, 2), earliest)
            earliest = starts[index] or earliest
        return starts

    def _estimated_start(self, line: Line, next_start: float | None) -> float | None:
        source = self.draft.source(line)
        if source.start is None:
            return None
        if line.delivered and (word := next((word for word in source.word_times if word.offset >= line.start), None)):
            return word.start
        length = (source.end or next_start or source.start) - source.start
        time = source.start + length * line.start / max(len(source.text), 1) if line.time is None else line.time
        if source.end is None or self.draft.opened_turn(line):
            return time
        return min(time, source.end) if source.text[line.start :].strip() else max(time, source.end)

    def _keeps_start(self, line: Line) -> bool:
        return self.draft.opened_turn(line) and not self.draft.is_added(line)

    def _utterance(self, lines: Sequence[Line], start: float | None, end: float | None) -> Utterance:
        source = self.draft.source(lines[0])
        word_times: dict[int, WordTime] = {}
        for line, base in zip(lines, _offsets(lines), strict=True):
            words = self.draft.source(line).word_times
            first, last = (bisect_left(words, offset, key=itemgetter(0)) for offset in (line.start, line.end))
            for word in words[first:last]:
                offset = moved_offset(line.delivered, line.text, word.offset - line.start)
                if offset < len(line.text):
                    word_times.setdefault(base + offset, word._replace(offset=base + offset))
        text = " ".join(line.text for line in lines)
        number = source.line_at(lines[0].start)
        return Utterance(text, lines[0].speaker, start, end, number, 0, source.id, tuple(word_times.values()))

    def corrections(self) -> list[Correction]:
        """Return what the format writers need to turn the delivered file into this transcript."""
        draft, corrections = self.draft, []
        turn_of = {index: number for number, turn in enumerate(self.turns) for index in turn}
        edited = {line.utterance for line in draft.lines if draft.is_edited(line)}
        host = draft.lines[0]
        for index, line in enumerate(draft.lines):
            source, speaker = draft.source(line), line.speaker or ""
            is_joined = not line.opens_turn and line.utterance != host.utterance
            if is_joined and not _is_entry(source) and not _is_entry(draft.source(host)):
                corrections.append(Correction(source, line.start, line.end, ""))
                corrections.append(Correction(draft.source(host), host.end, host.end, f" {line.text} ", speaker))
                continue
            host = line
            if line.utterance not in edited:
                continue
            turn = self.transcript.utterances[turn_of[index]] if index in turn_of else source
            times = source.start if is_joined else turn.start, turn.end
            if line.delivered and source.end is not None:
                times = times[0], min(turn.end or source.end, source.end)
            for number, (start, end, text) in enumerate(_pieces(line)):
                opens_turn = number == 0 and (line.opens_turn or is_joined)
                correction = Correction(source, start, end, text, speaker, opens_turn=opens_turn)
                corrections.append(
                    correction._replace(turn_start=times[0], turn_end=times[1]) if opens_turn else correction
                )
        return corrections

    @property
    def has_joined_entries(self) -> bool:
        """Tell whether turns were joined that the file keeps apart, because each has its own id or end time."""
        return any(
            change.kind == "join" and _is_entry(self.draft.source(self.draft.lines[change.line]))
            for change in self.draft.changes
        )


def _is_entry(utterance: Utterance) -> bool:
    return utterance.id is not None or utterance.end is not None or bool(utterance.word_times)


def _offsets(lines: Sequence[Line]) -> list[int]:
    """Return where each line begins once they are joined by spaces."""
    offsets = [0]
    for line in lines[:-1]:
        offsets.append(offsets[-1] + len(line.text) + 1)
    return offsets


def _pieces(line: Line) -> Iterator[tuple[int, int, str]]:
    """Yield a line's delivered spans with their corrected text, so that unchanged words keep their own times."""
    edges = [(0, 0)]
    for run in replacements(line.delivered, line.text):
        edges += (run.old_start, run.new_start), (run.old_end, run.new_end)
    edges.append((len(line.delivered), len(line.text)))
    edges = list(dict.fromkeys(edges))
    for number in range(1, len(edges)):
        (old_start, new_start), (old_end, new_end) = edges[number - 1 : number + 1]
        text = " " * (number == 1) + line.text[new_start:new_end] + " " * (number == len(edges) - 1)
        yield line.start + old_start, line.start + old_end, text
