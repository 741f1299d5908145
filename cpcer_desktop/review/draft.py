"""A delivered transcript with the inspector's corrections beside it.

The transcript is divided into lines, and each line holds the span that it was delivered as together with its
corrected text and speaker. Tracked changes are derived by comparing the two, so typing a word back removes its change.
Only the lines that differ from the delivery are stored.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from cpcer_desktop.review.categories import Category, categorize
from cpcer_desktop.review.word_diff import moved_offset, replacements
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Transcript, Utterance, each_place

ChangeKind = Literal["text", "speaker", "split", "join"]

_LONG_LINE, _MIN_DISTINCTIVE_LENGTH, _FOLLOWING_LENGTH = 300, 10, 12
_SENTENCE_GAP = regex(r"(?<=[.?!。])\s+")
_WORD_GAP = regex(r"\s+")
_WHITE_SPACE = regex(r"[^\S ]")
_NO_SPEECH = (Utterance(""),)


class Remark(NamedTuple):
    """The category and note that the user gave the change at a span of the delivered utterance."""

    kind: ChangeKind
    start: int
    end: int
    category: Category | None = None
    note: str = ""


class Line(NamedTuple):
    """A turn, or one paragraph of a long turn.

    `delivered` begins at `start` in the text of the delivered utterance with the index `utterance`, and is empty in a
    turn that the inspector added. `time` is when an added or split turn begins, on the transcript's clock.

    A stored line also has the delivered text `following` it. Where that has changed, the transcriber may have added the
    same words as the inspector, so the line no longer applies.
    """

    utterance: int
    start: int
    delivered: str
    text: str
    speaker: str | None
    opens_turn: bool
    time: float | None = None
    remarks: tuple[Remark, ...] = ()
    following: str | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.delivered)


class Position(NamedTuple):
    """An offset in the corrected text of a draft's line."""

    line: int
    offset: int


class Change(NamedTuple):
    """One correction. For a change of speaker, `typed` and `right` are the two names.

    `span` is in the line's corrected text, and `delivered_span` in the text of the delivered utterance.
    """

    kind: ChangeKind
    line: int
    span: tuple[int, int]
    delivered_span: tuple[int, int]
    typed: str
    right: str
    speaker: str | None
    category: Category
    note: str = ""

    @property
    def position(self) -> Position:
        return Position(self.line, self.span[0])


class Draft:
    """An immutable corrected transcript. Each edit returns a new draft, whose `edits` are what to store.

    `misplaced` has the stored lines whose words the delivered transcript no longer has, because it was edited or is
    read differently. They stay in `edits`, and apply again once their words are back.
    """

    def __init__(self, transcript: Transcript, lines: Iterable[Line], misplaced: tuple[Line, ...] = ()) -> None:
        self.transcript = transcript
        self.lines = tuple(lines)
        self.misplaced = misplaced

    @classmethod
    def of(cls, transcript: Transcript, edits: Sequence[Line] = ()) -> "Draft":
        """Return the draft that the stored lines make of a transcript, with its lines in the order of time."""
        utterances = transcript.utterances or _NO_SPEECH
        placed, misplaced = _place_edits(utterances, edits)
        order = list(range(len(utterances)))
        if transcript.is_timed:
            order.sort(key=lambda index: utterances[index].start or 0.0)
        lines = [line for index in order for line in _lines_of(index, utterances[index], placed.get(index, []))]
        return cls(transcript, lines, misplaced)._spliced(0, 0, ())

    def source(self, line: Line) -> Utterance:
        """Return the delivered utterance that a line belongs to."""
        return (self.transcript.utterances or _NO_SPEECH)[line.utterance]

    def is_added(self, line: Line) -> bool:
        return not line.delivered and bool(self.source(line).text.strip())

    def is_edited(self, line: Line) -> bool:
        return (
            line.text != line.delivered
            or line.speaker != self.source(line).speaker
            or line.opens_turn != self.opened_turn(line)
            or self.is_added(line)
            or bool(line.remarks)
        )

    def opened_turn(self, line: Line) -> bool:
        """Tell whether a turn began at this line in the delivered transcript."""
        return line.start == 0 or self.source(line).text[: line.start].isspace()

    @cached_property
    def edits(self) -> tuple[Line, ...]:
        utterances = self.transcript.utterances or _NO_SPEECH
        edited = filter(self.is_edited, self.lines)
        stored = (line._replace(following=_text_after(line, utterances, line.utterance)) for line in edited)
        return (*stored, *self.misplaced)

    @cached_property
    def speakers(self) -> tuple[str, ...]:
        names = [*self.transcript.speakers, *(line.speaker for line in self.lines if line.speaker)]
        return tuple(dict.fromkeys(names))

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        edited = (index for index, line in enumerate(self.lines) if self.is_edited(line))
        return tuple(change for index in edited for change in self.changes_in(index))

    def changes_in(self, index: int) -> list[Change]:
        line, changes = self.lines[index], []

        def add(kind: ChangeKind, span: tuple[int, int], delivered: tuple[int, int], typed: str, right: str) -> None:
            shape = categorize(typed, right) if kind == "text" else "speaker"
            change = Change(kind, index, span, delivered, typed, right, line.speaker, shape)
            remark = next((remark for remark in line.remarks if _is_about(remark, change)), None)
            changes.append(change._replace(category=remark.category or shape, note=remark.note) if remark else change)

        delivered_speaker = self.source(line).speaker
        if line.delivered and line.text.strip():
            whole, delivered = (0, len(line.text)), (line.start, line.end)
            if line.speaker != delivered_speaker and not self._continues_speaker(index):
                add("speaker", whole, delivered, delivered_speaker or "", line.speaker or "")
            elif self.opened_turn(line) and not line.opens_turn:
                add("join", (0, 0), delivered, "", "")
            elif line.opens_turn and not self.opened_turn(line) and self._follows_same_speaker(index):
                add("split", (0, 0), delivered, "", "")
        for old_start, old_end, new_start, new_end in replacements(line.delivered, line.text):
            typed, right = line.delivered[old_start:old_end].strip(), line.text[new_start:new_end].strip()
            add("text", (new_start, new_end), (line.start + old_start, line.start + old_end), typed, right)
        return changes

    def _follows_same_speaker(self, index: int) -> bool:
        above = self.lines[index - 1]
        return above.speaker == self.lines[index].speaker and not self.is_added(above)

    def _continues_speaker(self, index: int) -> bool:
        """Tell whether a line goes on with the speech above it, so that one change of speaker covers both."""
        if not 0 < index < len(self.lines):
            return False
        above, line = self.lines[index - 1 : index + 1]
        is_same_speech = above.utterance == line.utterance and above.speaker == line.speaker
        return is_same_speech and bool(above.delivered and above.text.strip() and line.delivered)

    def change_at(self, position: Position) -> Change | None:
        """Return the change of words that touches a position, or else the change to its line's speaker or break."""
        changes = reversed(self.changes_in(position.line))
        return next((c for c in changes if c.kind != "text" or c.span[0] <= position.offset <= c.span[1]), None)

    def text_between(self, start: Position, end: Position) -> str:
        texts = [line.text for line in self.lines[start.line : end.line + 1]]
        texts[-1] = texts[-1][: end.offset]
        texts[0] = texts[0][start.offset :]
        return "\n".join(texts)

    def replace(self, start: Position, end: Position, text: str) -> "Draft":
        """Replace a range with text on one line. A range over several lines takes their words and leaves the turns."""
        lines = []
        for index in range(start.line, end.line + 1):
            line = self.lines[index]
            head = line.text[: start.offset] + _one_line(text) if index == start.line else ""
            lines.append(line._replace(text=head + (line.text[end.offset :] if index == end.line else "")))
        return self._spliced(start.line, end.line + 1, lines)

    def split(
        self, position: Position, time: float | None = None, *, is_first: bool = False
    ) -> tuple["Draft", Position]:
        """Begin a new turn at a position, and return where to go on typing. At a line's edge the new turn is empty.

        `is_first` says that the lines above may not be edited.
        """
        index, line = position.line, self.lines[position.line]
        head, tail = line.text[: position.offset].rstrip(), line.text[position.offset :].lstrip()
        if not (head or tail):
            return self, position
        if not head and not line.opens_turn:
            return self._spliced(index, index + 1, [line._replace(opens_turn=True, time=time)]), Position(index, 0)
        if not (head and tail):
            added = index + bool(head)
            return self.add_turn(added, line.speaker, time, is_first=is_first and not head), Position(added, 0)
        cut = self._delivered_offset(line, len(line.text) - len(tail))
        before, after = line.delivered[:cut].rstrip(), line.delivered[cut:].lstrip()
        first = line._replace(delivered=before, text=head)
        second = Line(line.utterance, line.end - len(after), after, tail, line.speaker, True, time, line.remarks)
        return self._spliced(index, index + 1, [first, second]), Position(index + 1, 0)

    @staticmethod
    def _delivered_offset(line: Line, offset: int) -> int:
        """Return where an offset of the corrected text lies in the delivered one. A corrected word is not divided."""
        for run in replacements(line.delivered, line.text):
            if offset == run.new_start:
                return run.old_start
            if offset == run.new_end:
                return run.old_end
        return moved_offset(line.text, line.delivered, offset)

    def add_turn(
        self, index: int, speaker: str | None, time: float | None = None, *, is_first: bool = False
    ) -> "Draft":
        """Insert an empty turn as the line at `index`. It is stored with the utterance above, unless it `is_first`."""
        is_first = is_first or not index
        beside = self.lines[index if is_first else index - 1]
        if not self.source(beside).text.strip():
            return self
        added = Line(beside.utterance, beside.start if is_first else beside.end, "", "", speaker, True, time)
        return self._spliced(index, index, [added])

    def join(self, index: int) -> tuple["Draft", Position]:
        """Join a line to the turn above, whose speaker it takes, and return where the two meet."""
        if index == 0:
            return self, Position(0, 0)
        above, line = self.lines[index - 1 : index + 1]
        if self.is_added(above) and not above.text.strip():
            return self._without(index - 1), Position(index - 1, 0)
        if self.is_added(line) and not line.text.strip():
            return self._without(index), Position(index - 1, len(above.text))
        draft = self.assign(index, above.speaker)
        line = draft.lines[index]
        if line.utterance != above.utterance and not self.is_added(line):
            return draft._spliced(index, index + 1, [line._replace(opens_turn=False)]), Position(index, 0)
        return draft._merged(index)

    def _merged(self, index: int) -> tuple["Draft", Position]:
        """Make one line of a line and the one above, which were delivered as one."""
        above, line = self.lines[index - 1 : index + 1]
        spoken = [part for part in (above, line) if part.delivered] or [above]
        start, end = spoken[0].start, spoken[-1].end
        delivered = _one_line(self.source(above).text[start:end])
        gap = self.source(above).text[above.end : line.start] if len(spoken) == 2 else " "
        if not (above.text and line.text) or above.text.endswith(" ") or line.text.startswith(" "):
            gap = ""
        head = above.text + _one_line(gap)
        remarks = tuple(dict.fromkeys(above.remarks + line.remarks))
        merged = above._replace(start=start, delivered=delivered, text=head + line.text, remarks=remarks)
        return self._spliced(index - 1, index + 1, [merged]), Position(index - 1, len(head))

    def _without(self, index: int) -> "Draft":
        """Remove an added turn. The paragraph after it continues its own turn again."""
        following = [
            line._replace(opens_turn=False) if line.time is None and self._begins_paragraph(line) else line
            for line in self.lines[index + 1 : index + 2]
        ]
        return self._spliced(index, index + 2, following)

    def _begins_paragraph(self, line: Line) -> bool:
        return bool(line.delivered) and line.start in _paragraph_starts(self.source(line))

    def assign(self, index: int, speaker: str | None) -> "Draft":
        """Give a line, and the rest of its turn, to another speaker."""
        end = next((i for i in range(index + 1, len(self.lines)) if self.lines[i].opens_turn), len(self.lines))
        return self._spliced(index, end, [line._replace(speaker=speaker) for line in self.lines[index:end]])

    def revert(self, change: Change) -> "Draft":
        """Undo one change, and leave all others."""
        index, line = change.line, self.lines[change.line]
        line = line._replace(remarks=tuple(remark for remark in line.remarks if not _is_about(remark, change)))
        if change.kind == "text":
            start, end = (offset - line.start for offset in change.delivered_span)
            text = line.text[: change.span[0]] + line.delivered[start:end] + line.text[change.span[1] :]
            if self.is_added(line):
                return self._without(index)
            line = line._replace(text=line.delivered if text.split() == line.delivered.split() else text)
            return self._spliced(index, index + 1, [line])
        lines, end = [line._replace(opens_turn=line.opens_turn or self.opened_turn(line))], index + 1
        if change.kind != "speaker":
            return self._spliced(index, end, lines)._without_split(index)
        while self._continues_speaker(end):
            lines.append(self.lines[end])
            end += 1
        draft = self._spliced(index, end, [each._replace(speaker=self.source(line).speaker) for each in lines])
        return draft._without_split(end)._without_split(index)

    def _without_split(self, index: int) -> "Draft":
        """Remove the turn break above a line, if the user made it and the same speaker goes on."""
        if not 0 < index < len(self.lines):
            return self
        line = self.lines[index]
        if not line.delivered or self.opened_turn(line) or not self._follows_same_speaker(index):
            return self
        if self._begins_paragraph(line):
            return self._spliced(index, index + 1, [line._replace(opens_turn=False, time=None)])
        return self._merged(index)[0]

    def annotate(self, change: Change, *, category: Category | None = None, note: str | None = None) -> "Draft":
        """Set a change's category or its note. They stay with the change while its words are typed again."""
        line = self.lines[change.line]
        old = next((remark for remark in line.remarks if _is_about(remark, change)), Remark(change.kind, 0, 0))
        new = Remark(change.kind, *change.delivered_span, category or old.category, old.note if note is None else note)
        remarks = [remark for remark in line.remarks if remark != old] + [new] * bool(new.category or new.note)
        return self._spliced(change.line, change.line + 1, [line._replace(remarks=tuple(remarks))])

    def _spliced(self, start: int, end: int, new_lines: Iterable[Line]) -> "Draft":
        """Replace some lines. A turn always opens where the speaker changes, and around an added turn."""
        lines = [*self.lines[:start], *new_lines, *self.lines[end:]]
        for index, line in enumerate(lines):
            if not line.opens_turn:
                above = lines[index - 1]
                if not index or above.speaker != line.speaker or (self.is_added(above) and not self.opened_turn(line)):
                    lines[index] = line._replace(opens_turn=True)
        return Draft(self.transcript, lines, self.misplaced)

    def position_from(self, earlier: "Draft", position: Position, *, is_end: bool = False) -> Position:
        """Return where a position of another draft of the same transcript lies in this one."""
        if earlier is self:
            return position
        old = earlier.lines[position.line]
        indexes = self._lines_by_utterance.get(old.utterance, [0])
        twins = [i for i in earlier._lines_by_utterance[old.utterance] if earlier.lines[i][:3] == old[:3]]
        if same := [index for index in indexes if self.lines[index][:3] == old[:3]]:
            index = same[min(twins.index(position.line), len(same) - 1)]
            return Position(index, moved_offset(old.text, self.lines[index].text, position.offset, is_end=is_end))
        offset = old.start + moved_offset(old.text, old.delivered, position.offset, is_end=is_end)
        return self.position_of(old.utterance, offset, is_end=is_end)

    def position_of(self, utterance: int, offset: int, *, is_end: bool = False) -> Position:
        """Return where an offset of a delivered utterance lies in the corrected text."""
        indexes = self._lines_by_utterance.get(utterance, [0])
        indexes = [index for index in indexes if self.lines[index].delivered] or indexes
        rank = (bisect_left if is_end else bisect_right)(indexes, offset, key=lambda index: self.lines[index].start)
        index = indexes[max(rank - 1, 0)]
        line = self.lines[index]
        offset = min(max(offset - line.start, 0), len(line.delivered))
        return Position(index, moved_offset(line.delivered, line.text, offset, is_end=is_end))

    @cached_property
    def _lines_by_utterance(self) -> dict[int, list[int]]:
        indexes: dict[int, list[int]] = {}
        for index, line in enumerate(self.lines):
            indexes.setdefault(line.utterance, []).append(index)
        return indexes


def _is_about(remark: Remark, change: Change) -> bool:
    start, end = change.delivered_span
    is_point = start == end or remark.start == remark.end
    return remark.kind == change.kind and max(start, remark.start) < min(end, remark.end) + is_point


def _one_line(text: str) -> str:
    return _WHITE_SPACE.sub(" ", text)


def _text_after(line: Line, utterances: Sequence[Utterance], index: int) -> str:
    """Return the first characters after a line in the utterance at `index`, or after an added turn in the next one."""
    text = utterances[index].text[line.end : line.end + _FOLLOWING_LENGTH]
    if not (text.strip() or line.delivered) and index + 1 < len(utterances):
        text = utterances[index + 1].text[:_FOLLOWING_LENGTH]
    return _one_line(text).strip()


def _place_edits(
    utterances: Sequence[Utterance], edits: Sequence[Line]
) -> tuple[dict[int, list[Line]], tuple[Line, ...]]:
    """Return the stored lines by utterance, and those that fit nowhere.

    If turns were added or removed above a line, it goes to the nearest utterance that has its words at its offset.
    A line as short as “네” could be any turn, and moves only with the line before it.
    """
    placed: dict[int, list[Line]] = {}
    misplaced, shift = [], 0

    def fits(line: Line, index: int) -> bool:
        if not 0 <= index < len(utterances) or (index in placed and placed[index][-1].end > line.start):
            return False
        text = utterances[index].text
        has_words = line.end <= len(text) and _one_line(text[line.start : line.end]) == line.delivered
        return has_words and line.following in (None, _text_after(line, utterances, index))

    for line in edits:
        index: int | None = line.utterance + shift
        if not fits(line, line.utterance + shift):
            is_distinctive = len(line.delivered) >= _MIN_DISTINCTIVE_LENGTH
            candidates = [candidate for candidate in range(len(utterances)) if is_distinctive and fits(line, candidate)]
            index = min(candidates, key=lambda candidate: abs(candidate - line.utterance - shift), default=None)
        if index is None:
            misplaced.append(line)
        else:
            shift = index - line.utterance
            placed.setdefault(index, []).append(line._replace(utterance=index, following=None))
    return placed, tuple(misplaced)


def _lines_of(index: int, utterance: Utterance, edited: Sequence[Line]) -> Iterator[Line]:
    """Yield an utterance's edited lines, and its other text in paragraphs."""
    text = _one_line(utterance.text)
    if not text.strip():
        yield from edited or [Line(index, 0, "", "", utterance.speaker, True)]
        return
    cuts, opening = _paragraph_starts(utterance), len(text) - len(text.lstrip())

    def unedited(start: int, end: int) -> Iterator[Line]:
        for first, last in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]):
            if words := text[first:last].strip():
                first = text.index(words, first)
                yield Line(index, first, words, words, utterance.speaker, first == opening)

    position = 0
    for line in edited:
        yield from unedited(position, line.start)
        yield line
        position = line.end
    yield from unedited(position, len(text))


def _paragraph_starts(utterance: Utterance) -> list[int]:
    """Return where a long utterance is divided: at a line of its file, else after a sentence, else after a word.

    A transcript without names is one utterance, which would be slow to edit and would show one time for all.
    """
    text, starts = utterance.text, [0]
    if len(text) <= _LONG_LINE:
        return []
    places = pairwise(each_place(utterance.places))
    breaks = [
        after.offset for before, after in places if before.line != after.line and text[after.offset - 1].isspace()
    ]
    for end in [*breaks, len(text)]:
        while end - starts[-1] > _LONG_LINE:
            window = starts[-1] + _LONG_LINE // 3, starts[-1] + _LONG_LINE
            gap = _SENTENCE_GAP.search(text, *window) or _WORD_GAP.search(text, starts[-1] + _LONG_LINE // 2, end)
            if gap is None:
                break
            starts.append(gap.end())
        if end - starts[-1] > _LONG_LINE // 10:
            starts.append(end)
    return starts[1:]
