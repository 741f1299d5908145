"""Put a segment between the words of its neighbours, with the corrections that the inspector has made in those."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from cpcer_desktop.project.sample.draw import Sample, Segment
from cpcer_desktop.project.sample.segments import Passage
from cpcer_desktop.review.draft import Draft, Line
from cpcer_desktop.review.proofreading import TimedWord, Timeline
from cpcer_desktop.scoring.transcript import Transcript, Utterance


class SegmentInContext:
    """A segment as the editor shows it. `editable` has the utterances of `draft` that are the segment's own.

    `passages` has the passage of each utterance, or `None` for the line of a segment without text.
    """

    def __init__(self, segment: Segment | None = None, sample: Sample | None = None) -> None:
        self.passages: list[Passage | None] = []
        self.editable = range(0)
        edits: list[Line] = []
        for part in _parts(segment, sample) if segment else ():
            first = len(self.passages)
            if isinstance(part, Segment):
                self.passages += part.passages or [None]
                edits += (line._replace(utterance=line.utterance + first, following=None) for line in part.edits)
            else:
                self.passages.append(part)
            if part is segment:
                self.editable = range(first, len(self.passages))
        segment_id = segment.id if segment else None
        utterances = (
            Utterance(passage.text, passage.speaker, line=passage.line, id=segment_id) if passage else Utterance("")
            for passage in self.passages
        )
        self.draft = Draft.of(Transcript(tuple(utterances)), edits)

    def own_edits(self, draft: Draft) -> tuple[Line, ...]:
        """Return the segment's own corrections in an edited draft, as the segment stores them."""
        own = (line for line in draft.edits if line.utterance in self.editable)
        return tuple(line._replace(utterance=line.utterance - self.editable.start) for line in own)

    def timeline(self) -> Timeline | None:
        delivered, words = Draft.of(self.draft.transcript), []
        for index, passage in enumerate(self.passages):
            for offset, end_offset, start, end in passage.times if passage else ():
                line, first = delivered.position_of(index, offset)
                words.append(TimedWord(line, first, first + end_offset - offset, start, end))
        return Timeline(delivered, words) if words else None


def _parts(segment: Segment, sample: Sample | None) -> Iterator[Passage | Segment]:
    """Yield a segment between its context, in which a corrected neighbour stands whole in place of its words."""
    if segment.placement is None:
        return
    corrected = [other for other in sample.segments_of({segment.name}) if other.edits] if sample else []
    corrected.sort(key=attrgetter("index"))
    without_text = {other.index - segment.index: [other] for other in corrected if not other.passages}
    yield from _corrected(segment.placement.before, [other for other in corrected if other.index < segment.index])
    yield from (*without_text.get(-1, ()), segment, *without_text.get(1, ()))
    yield from _corrected(segment.placement.after, [other for other in corrected if other.index > segment.index])


def _corrected(context: Iterable[Passage], neighbours: Sequence[Segment]) -> Iterator[Passage | Segment]:
    shown = set()
    for passage in context:
        position = 0
        for neighbour in neighbours:
            for other in neighbour.passages:
                start = other.offset - passage.offset
                end = start + len(other.text)
                if other.utterance == passage.utterance and start < len(passage.text) and end > position:
                    yield from _part_of(passage, position, max(start, position))
                    if neighbour.id not in shown:
                        shown.add(neighbour.id)
                        yield neighbour
                    position = end
        yield from _part_of(passage, position, len(passage.text))


def _part_of(passage: Passage, start: int, end: int) -> Iterator[Passage]:
    """Yield the words between two offsets of a passage, if there are any."""
    if text := passage.text[start:end].strip():
        start = passage.text.index(text, start)
        words = (word for word in passage.times if start <= word[0] < end)
        times = tuple((first - start, last - start, begins, ends) for first, last, begins, ends in words)
        yield passage._replace(offset=passage.offset + start, text=text, times=times)
