"""Order all segments of a delivery by one seeded shuffle, and keep track of those that were drawn and checked.

Each segment has a random key, which is exponential with the segment's size as its rate, and the order is that of the
keys. A segment therefore comes next in proportion to its size, both in the delivery and in any group of its files.
The least key of a file follows from the file's size alone, so a file is cut only when the draw reaches it. Keys depend
on nothing but the seed, the file's name and its segments.
"""

import hashlib
import heapq
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import inf, log
from operator import attrgetter
from typing import Literal

from cpcer_desktop.project.sample.segments import Passage
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.draft import Draft, Line
from cpcer_desktop.scoring.transcript import Transcript, Utterance

HIGHEST_SEED = 999_999


def random_seed() -> int:
    """Return a seed that a transcriber cannot foresee, short enough to be typed again."""
    return random.SystemRandom().randint(1, HIGHEST_SEED)


def fingerprint_of(job: ScoringJob, sha256: str | None) -> str:
    """Return what identifies a delivered transcript: the hash of its text, and the way in which it is read."""
    if job.hypothesis.is_blank:
        return ""
    options = job.hypothesis.options
    chosen = options.format, options.layout, options.subtitle_language, *chain(*options.columns)
    return " ".join(filter(None, [(sha256 or "")[:16], *chosen, "no-speakers" * ("hyp" in job.rules.no_speakers)]))


@dataclass(frozen=True)
class SampledFile:
    """A file as the draw knew it. Its segments cover its recording if that has a `duration`, and else its text.

    `size` is in letters, of which a second of a recording counts as four. `seconds` is how long the file takes to
    hear, which is an estimate if it has neither a recording nor times. `fingerprint` changes when the file does.
    """

    name: str
    seed: int
    size: float
    seconds: float
    fingerprint: str
    duration: float | None = None

    @cached_property
    def first_key(self) -> float:
        return -log((int.from_bytes(self._digest("first")) + 1) / 2**64) / self.size

    def keys(self, sizes: Sequence[float]) -> list[float]:
        """Return the keys of segments with these sizes, given that the least of them is `first_key`."""
        # Of Python's generator, only `random()` is promised to give the same numbers in every version.
        generator = random.Random(int.from_bytes(self._digest("others")))
        waits = [-log(1 - generator.random()) / size for size in sizes]
        least = min(waits)
        return [self.first_key + (wait - least) for wait in waits]

    def segment_id(self, index: int) -> str:
        """Return an id that is new with each seed. It begins with a letter, so that Excel takes it for text."""
        return f"s{self._digest(str(index)).hex()[:11]}"

    def _digest(self, purpose: str) -> bytes:
        return hashlib.sha256(f"{self.seed}:{self.name}:{purpose}".encode(errors="replace")).digest()[:8]


@dataclass(frozen=True)
class Placement:
    """Which words a segment holds, and when. `before` and `after` are its neighbours, for context.

    `words` has the ranks of its first word and of the first one after it. If it `is_estimate`, the words may be said
    somewhat earlier or later.
    """

    words: tuple[int, int]
    passages: tuple[Passage, ...]
    before: tuple[Passage, ...] = ()
    after: tuple[Passage, ...] = ()
    start: float | None = None
    end: float | None = None
    is_estimate: bool = False


@dataclass(frozen=True)
class Segment:
    """The segment with the number `index` in the file `name`, and the inspector's corrections of it.

    `next_key` is the key of the file's segment that follows it in the shuffle, if there is one. A segment of a
    recording has no `placement` until its words have been found. Each of its `sync_points` is an utterance, an offset
    in it, and the time at which the inspector heard that word.
    """

    id: str
    name: str
    index: int
    size: float
    key: float
    next_key: float | None
    placement: Placement | None = None
    edits: tuple[Line, ...] = ()
    is_checked: bool = False
    sync_points: tuple[tuple[int, int, float], ...] = ()

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.placement.passages if self.placement else ()

    @property
    def text(self) -> str:
        """The delivered words, without the names of their speakers."""
        return " ".join(" ".join(passage.text.split()) for passage in self.passages)

    @property
    def line(self) -> int | None:
        return self.passages[0].line if self.passages else None

    @property
    def is_estimate(self) -> bool:
        return self.placement is not None and self.placement.is_estimate

    @property
    def times(self) -> tuple[float | None, float | None]:
        return (self.placement.start, self.placement.end) if self.placement else (None, None)

    def overlaps(self, other: "Segment") -> bool:
        """Tell whether two segments of one text share any words or sound."""
        (first, stop), (other_first, other_stop) = (
            segment.placement.words if segment.placement else (0, 0) for segment in (self, other)
        )
        is_same_window = (self.index, self.size) == (other.index, other.size)
        return is_same_window or max(first, other_first) < min(stop, other_stop)

    @property
    def draft(self) -> Draft:
        """The segment alone as a transcript, with its corrections."""
        utterances = (Utterance(passage.text, passage.speaker, line=passage.line) for passage in self.passages)
        # What followed a line in the editor may be a neighbour's words, which are not here to be matched.
        return Draft.of(Transcript(tuple(utterances)), [line._replace(following=None) for line in self.edits])


@dataclass(frozen=True)
class Revision:
    """What a corrected file did about the errors in its earlier `segments`, and how many other words it changed.

    A file that `is_unchanged` was drawn again only because another file of its group had changed.
    """

    name: str
    segments: tuple[Segment, ...]
    fixed: int
    remaining: int
    introduced: int
    words_changed_outside: int
    is_unchanged: bool = False


Cutter = Callable[[SampledFile], tuple[Sequence[float], Callable[[int], Placement | None]]]
"""Returns the sizes of a file's segments, and a function that places one of them if that needs no listening."""


@dataclass(frozen=True)
class Sample:
    """The segments that were drawn from a delivery, in the order of the shuffle.

    The files of a group that was delivered again have a seed of their own. Their earlier segments are in
    `revisions`, and decide nothing. `amount` is how many segments, minutes or percent were first asked for.

    A work file stores this value and all that it holds under their field names, so a new field needs a default.
    """

    seed: int
    files: tuple[SampledFile, ...]
    segments: tuple[Segment, ...] = ()
    revisions: tuple[Revision, ...] = ()
    amount: float = 0
    unit: Literal["segments", "minutes", "percent"] = "segments"

    @cached_property
    def file_by_name(self) -> dict[str, SampledFile]:
        return {file.name: file for file in self.files}

    @cached_property
    def segment_by_id(self) -> dict[str, Segment]:
        return {segment.id: segment for segment in self.segments}

    @property
    def has_work(self) -> bool:
        """Tell whether drawing again with the same seed would lose anything."""
        return bool(self.revisions) or any(segment.is_checked or segment.edits for segment in self.segments)

    @property
    def is_consistent(self) -> bool:
        """Tell whether a sample that was read from someone's work file can be worked with."""
        segments = [*self.segments, *(segment for revision in self.revisions for segment in revision.segments)]
        return (
            all(0 < size < inf for size in (*(f.size for f in self.files), *(s.size for s in segments)))
            and all(segment.name in self.file_by_name for segment in self.segments)
            and all(segment.placement or not segment.is_checked for segment in segments)
        )

    def segments_of(self, names: Collection[str] | None) -> list[Segment]:
        return [segment for segment in self.segments if names is None or segment.name in names]

    def corrected_segments(self, name: str) -> list[Segment]:
        """Return a file's segments that are checked or edited, with those of earlier draws from the same text.

        Where the same words were drawn twice, the later hearing holds.
        """
        current = [segment for segment in self.segments_of({name}) if segment.is_checked or segment.edits]
        earlier = self._earlier_segments.get(name, ())
        return [*current, *(old for old in earlier if not any(map(old.overlaps, current)))]

    @cached_property
    def _earlier_segments(self) -> dict[str, tuple[Segment, ...]]:
        return {revision.name: revision.segments for revision in self.revisions if revision.is_unchanged}

    def counted(self, names: Collection[str] | None = None) -> list[Segment]:
        """Return the sample of these files: the longest start of their order in which every segment is checked."""
        first_undrawn = min((key for key, _ in self._undrawn(names)), default=inf)
        counted = []
        for segment in self.segments_of(names):
            if not segment.is_checked or segment.key > first_undrawn:
                break
            counted.append(segment)
        return counted

    def ahead(self, names: Collection[str] | None = None) -> list[Segment]:
        """Return the unchecked segments of these files that come next, up to the first that is not drawn yet."""
        first_undrawn = min((key for key, _ in self._undrawn(names)), default=inf)
        return [s for s in self.segments_of(names) if not s.is_checked and s.key <= first_undrawn]

    def has_undrawn(self, names: Collection[str] | None = None) -> bool:
        return next(self._undrawn(names), None) is not None

    def narrowed(self, count: int, names: Collection[str] | None = None) -> "Sample":
        """Return the sample of only those files that the next `count` segments can come from."""
        needed = {name for _, name in heapq.nsmallest(count, self._undrawn(names))}
        return Sample(self.seed, tuple(map(self.file_by_name.__getitem__, needed)), tuple(self.segments_of(needed)))

    def next_segments(self, cut: Cutter, names: Collection[str] | None = None) -> Iterator[Segment]:
        """Yield the segments of these files that are not drawn yet, in the order of the shuffle."""
        waiting = list(self._undrawn(names))
        heapq.heapify(waiting)
        orders: dict[str, Iterator[Segment]] = {}
        while waiting:
            _, name = heapq.heappop(waiting)
            if name not in orders:
                orders[name] = self._order_of(self.file_by_name[name], cut)
            segment = next(orders[name])
            yield segment
            if segment.next_key is not None:
                heapq.heappush(waiting, (segment.next_key, name))

    def with_segments(self, segments: Iterable[Segment]) -> "Sample":
        """Add segments, or replace those that have their ids."""
        by_id = self.segment_by_id | {segment.id: segment for segment in segments}
        return replace(self, segments=tuple(sorted(by_id.values(), key=attrgetter("key", "name"))))

    def _undrawn(self, names: Collection[str] | None) -> Iterator[tuple[float, str]]:
        """Yield the key of each file's first segment that is not drawn, with the file's name."""
        next_keys = {segment.name: segment.next_key for segment in self.segments}
        files = self.files if names is None else filter(None, map(self.file_by_name.get, names))
        for file in files:
            key = next_keys.get(file.name, file.first_key)
            if key is not None:
                yield key, file.name

    def _order_of(self, file: SampledFile, cut: Cutter) -> Iterator[Segment]:
        sizes, place = cut(file)
        keys = file.keys(sizes)
        order = sorted(range(len(keys)), key=keys.__getitem__)
        for rank in range(len(self.segments_of({file.name})), len(order)):
            index = order[rank]
            next_key = keys[order[rank + 1]] if rank + 1 < len(order) else None
            yield Segment(file.segment_id(index), file.name, index, sizes[index], keys[index], next_key, place(index))
