"""Background tasks that score the displayed pair and prepare what the window shows of it.

They run in one long-lived child process, which caches whatever an edit or a verdict did not change.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from cpcer_desktop.formats import Document, RoleSpans, Source, clean_text
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.source_positions import source_offset, split_escaped_places
from cpcer_desktop.project.batch_scoring import failed_result
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.inspection import Inspection, Inspector
from cpcer_desktop.project.pair_side import FileOrigin
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.swapped_sides import swapped_files_notices
from cpcer_desktop.review.aligned_text import AlignedText, joined_aligned_text, speaker_aligned_text
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.differences import WordChange
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.review.timeline import SyncPoint, TokenClock, sync_point_at
from cpcer_desktop.review.written_text import TokenTextMap, text_maps
from cpcer_desktop.review.wrong_speakers import Misattribution, merge_by_turn
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice, Side
from cpcer_desktop.scoring.result import Score, SpeakerPair
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.transcript import each_place
from cpcer_desktop.tasks.processes import send_progress


class SourceMap:
    """Map between one side's tokens and offsets in its editor's text.

    It is built in the scoring process, so the window never has to go through a long utterance.
    """

    def __init__(self, token_map: TokenTextMap, text: str) -> None:
        self._starts, self._ends = array("i"), array("i")
        self._offsets, slots = token_map.stream.offsets, range(len(token_map.stream.indexes))
        for slot in slots:
            self._add_utterance(token_map, slot, text)
        # Utterances are scored in time order, which need not be the order of the text.
        self._slots = sorted(slots, key=self._start_of_slot)

    def span(self, first: int, last: int, prefers_previous: bool = False) -> tuple[int, int]:
        """Return the start and end offsets of the tokens `first:last`.

        An empty range maps to the start of the next token, or with `prefers_previous` to the end of the previous one.
        """
        if first < last <= len(self._starts) and self._starts[first] < self._ends[last - 1]:
            return self._starts[first], self._ends[last - 1]
        if not self._starts:
            return 0, 0
        is_after = first >= len(self._starts) or (prefers_previous and first > 0)
        offset = self._ends[min(first, len(self._starts)) - 1] if is_after else self._starts[first]
        return offset, offset

    def token_at(self, offset: int) -> int:
        """Return the index of the token at an offset, or of the next token if there is none."""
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

    def _add_utterance(self, token_map: TokenTextMap, slot: int, text: str) -> None:
        index, tokens = token_map.stream.indexes[slot], slice(*token_map.stream.offsets[slot : slot + 2])
        utterance, base = token_map.utterances[index], token_map.utterance_offsets[index]
        starts: list[int] = []
        ends: list[int] = []
        for place in each_place(split_escaped_places(text, utterance.places)):
            # Text that the parser inserted between two places, such as a space for a line break, maps to the end of the
            # first.
            gap = (ends[-1:] or [place.start]) * (place.offset - len(ends))
            starts += [*gap, *(range(place.start, place.end) if place.is_verbatim else [place.start] * place.length)]
            ends += [
                *gap,
                *(range(place.start + 1, place.end + 1) if place.is_verbatim else [place.end] * place.length),
            ]
        rest = (ends[-1:] or [source_offset(text, utterance, 0)]) * (len(utterance.text) + 1 - len(ends))
        starts, ends = starts + rest, ends + rest
        self._starts.extend([starts[position - base] for position in token_map.starts[tokens]])
        self._ends.extend([ends[position - base - 1] for position in token_map.ends[tokens]])


_LAST_WORD_SECONDS = 1.0


class WordTimes:
    """The time in the recording of each error and each word, precomputed so that the window only looks them up."""

    def __init__(self, clock: TokenClock, errors: Sequence[Finding]) -> None:
        self.spans = {error.id: clock.span_of(error) for error in errors}
        self.last_time = clock.last_time
        times, points = clock.timeline
        self.whole_span = times[0], times[-1] + _LAST_WORD_SECONDS, not clock.has_times
        """The start of the first word, the end of the last, and whether those times are estimates."""
        self._times = array("d", times)
        self._refs, self._hyps = (array("i", [point[axis] for point in points]) for axis in (0, 1))
        self._in_text_order = array("i", sorted(range(len(points)), key=points.__getitem__))

    def point_at(self, seconds: float) -> Point:
        """Return the alignment point where the word spoken at this time starts."""
        return self._point(max(bisect_right(self._times, seconds) - 1, 0))

    def time_at(self, point: Point) -> float:
        """Return the start time of the word that contains an alignment point."""
        return self._times[self._in_text_order[max(bisect_right(self._in_text_order, point, key=self._point) - 1, 0)]]

    def _point(self, word: int) -> Point:
        return self._refs[word], self._hyps[word]


_LONG_UTTERANCE = 3_000
_inspector = Inspector()
_source_maps: WeakKeyDictionary[TokenTextMap, SourceMap] = WeakKeyDictionary()


@dataclass(frozen=True)
class SideStatus:
    """How one side was parsed, for its pane's status line. `document` is stripped of its recordings."""

    document: Document
    highlights: RoleSpans
    utterances: int
    speakers: tuple[str, ...]
    length: int
    is_timed: bool
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class ScorePreview:
    """The first reply about a pair: how each side was parsed and, if possible, its rates and notices.

    A blank side has no entry in `sides`. `error` is set when both sides are readable but cannot be scored together.
    `loaded` holds the files that had to be read from disk, and `failed` is the result to store on the pair after any
    error.
    """

    sides: dict[Side, SideStatus | InputError]
    loaded: dict[FileOrigin, Source]
    quick_score: ScoreSummary | None = None
    settings: Settings = field(default_factory=Settings)
    notices: tuple[Notice, ...] = ()
    error: InputError | None = None
    failed: FileResult | None = None


@dataclass(frozen=True)
class PairDetails:
    """Everything that the alignment, the lists and the review show about a scored pair.

    `row_times` has one time for each row of `in_time_order`. `labels` and `clips` come from a test set and are keyed by
    sentence. `fixed` lists the previous round's errors that are gone, and `earlier_speakers` is that round's speaker
    mapping.
    """

    score: Score
    breakdown: ErrorBreakdown
    wrong_turns: list[Misattribution]
    errors: list[Finding]
    terms: TermCounts | None
    in_time_order: AlignedText
    by_speaker: AlignedText
    row_times: Sequence[float]
    source_maps: dict[Side, SourceMap]
    introduced: frozenset[str] | None
    fixed: list[Finding]
    earlier_speakers: tuple[SpeakerPair, ...]
    labels: Mapping[str, Mapping[str, str]]
    clips: Mapping[str, str]

    def point_of(self, side: Side, token: int) -> Point:
        """Return the point of the time-ordered alignment at one side's token."""
        return _point_of(self.score, side, token)

    def errors_in_same_turn(self, error: Finding) -> list[Finding]:
        """Return all the speaker errors in the same wrongly attributed turn as `error`.

        Each wrong word splits such a turn into one more speaker error. Any other error is returned alone.
        """
        turns = self.wrong_turns
        index = bisect_left(turns, error.span[1], key=lambda turn: (turn.run.ref_end, turn.run.hyp_end))
        if error.kind != "speaker" or index == len(turns):
            return [error]
        run = turns[index].run
        first, last = (
            bisect_left(self.errors, point, key=lambda candidate: candidate.span[0])
            for point in ((run.ref_start, run.hyp_start), (run.ref_end, run.hyp_end))
        )
        parts = [candidate for candidate in self.errors[first:last] if candidate.kind == "speaker"]
        return parts if error in parts else [error]


def inspect_cached(job: ScoringJob) -> Inspection:
    """Score and analyse a job, reusing what this process has cached."""
    return _inspector.inspect(job, send_progress)


def compute_preview(job: ScoringJob) -> ScorePreview:
    """Parse both sides and, if they can be scored, compute the rates."""
    sides: dict[Side, SideStatus | InputError] = {}
    loaded: dict[FileOrigin, Source] = {}
    for side in SIDES:
        try:
            if (origin := job.side(side).origin) and job.side(side).needs_loading:
                loaded[origin] = job.side(side).current_source()
                job = _with_source(job, side, loaded[origin])
            if not job.side(side).is_blank:
                sides[side] = _side_status(job, side)
        except InputError as error:
            sides[side] = error.with_side(side)
    if read_error := next((read for read in sides.values() if isinstance(read, InputError)), None):
        return ScorePreview(sides, loaded, failed=failed_result(job, read_error))
    if not job.can_score:
        return ScorePreview(sides, loaded)
    try:
        score = inspect_cached(job).score
    except InputError as error:
        return ScorePreview(sides, loaded, error=error, failed=failed_result(job, error))
    return ScorePreview(
        sides, loaded, ScoreSummary.of(score), score.settings, (*swapped_files_notices(job), *score.notices)
    )


def compute_details(job: ScoringJob, extra_change: WordChange | None) -> tuple[PairDetails, FileResult]:
    """Compute the details and the reviewed result. The window asks for these only after typing has paused.

    `extra_change` is a frequent error to list even if it ranks too low.
    """
    inspection = inspect_cached(job)
    score, (reference, *_) = inspection.score, inspection.reads
    breakdown = inspection.analysis.breakdown(also=extra_change)._replace(error_counts={})
    aligned, clock = joined_aligned_text(score.alignments, breakdown.misattributed), TokenClock(score)
    test_set = find_test_set(reference.source, job.read_options("ref")) if job.reference.column else None
    maps = zip(SIDES, text_maps(score), inspection.reads, strict=False)
    _prepare_long_utterances(score)
    earlier = inspection.rounds[-2] if inspection.changes else None
    fixed = frozenset(inspection.changes[-1].fixed if earlier else ())
    pair_details = PairDetails(
        score=score,
        breakdown=breakdown,
        wrong_turns=merge_by_turn(breakdown.misattributed),
        errors=inspection.findings,
        terms=inspection.analysis.term_counts,
        in_time_order=aligned,
        by_speaker=speaker_aligned_text(score.alignments),
        row_times=[clock.time_at(row.start) for row in aligned.rows] if clock.has_times else (),
        source_maps={side: _cached_source_map(token_map, read.source) for side, token_map, read in maps},
        introduced=frozenset(inspection.changes[-1].introduced) if inspection.changes else None,
        fixed=[error for error in earlier.findings if error.id in fixed] if earlier else [],
        earlier_speakers=earlier.analysis.score.speakers if earlier else (),
        labels=test_set.labels if test_set else {},
        clips=test_set.audio if test_set else {},
    )
    return pair_details, compute_reviewed_result(job)


def compute_reviewed_result(job: ScoringJob) -> FileResult:
    """Compute the pair's result with its current verdicts applied."""
    return inspect_cached(job).to_result()


def compute_word_times(
    sync_points: Sequence[SyncPoint], offset: float, duration: float | None, job: ScoringJob
) -> WordTimes | None:
    """Compute when each error and word occurs in the recording, or return `None` if the pair cannot be scored."""
    try:
        inspection = inspect_cached(job)
    except InputError:
        return None  # The text has become unreadable since the request, and its pane shows why.
    aligned = inspection.review_list.context.score_times
    return WordTimes(TokenClock(inspection.score, sync_points, offset, duration, aligned), inspection.findings)


def make_sync_point(point: Point, seconds: float, job: ScoringJob) -> tuple[SyncPoint, float | None]:
    """Return a sync point for an alignment point, and the time that the transcripts give that point, if any."""
    score = inspect_cached(job).score
    return sync_point_at(score, point, seconds), TokenClock(score).transcript_time(point)


def mark_text(side: Side, text_offset: int, seconds: float, job: ScoringJob) -> tuple[SyncPoint, float | None]:
    """Do as `make_sync_point` does, for a place in one side's text."""
    inspection, axis = inspect_cached(job), SIDES.index(side)
    score = inspection.score
    token = _cached_source_map(text_maps(score)[axis], inspection.reads[axis].source).token_at(text_offset)
    return make_sync_point(_point_of(score, side, token), seconds, job)


def _point_of(score: Score, side: Side, token: int) -> Point:
    path = score.alignments.joined.alignment
    if side == "ref":
        return token, path.hyp_position(token, after_insertions=True)
    return path.ref_position(token), token


def _with_source(job: ScoringJob, side: Side, source: Source) -> ScoringJob:
    held = replace(job.side(side), source=source)
    return replace(job, reference=held) if side == "ref" else replace(job, hypothesis=held)


def _side_status(job: ScoringJob, side: Side) -> SideStatus:
    _, document, transcript, _ = _inspector.reader.read(job, side)
    prepared = _inspector.scorer.prepare(side, transcript, job.rules.settings)
    return SideStatus(
        document=replace(document, recordings=(), omitted=(), label_spans=(), time_spans=()),
        highlights=RoleSpans(replace(document, recordings=(transcript,))),
        utterances=len(transcript.utterances),
        speakers=transcript.speakers,
        length=len(prepared.tokenized.joined),
        is_timed=transcript.is_timed,
        notices=prepared.notices,
    )


def _prepare_long_utterances(score: Score) -> None:
    """Fill the caches of long utterances here, so that the window need not do it to show one row."""
    for side in (score.alignments.reference, score.alignments.hypothesis):
        for index, utterance in enumerate(side.utterances):
            if len(utterance.text) > _LONG_UTTERANCE:
                side.inner_signs(index)
                side.quotes(index)
                side.respelled_tokens(index)


def _cached_source_map(token_map: TokenTextMap, source: Source) -> SourceMap:
    if token_map not in _source_maps:
        _source_maps[token_map] = SourceMap(token_map, clean_text(source.text))
    return _source_maps[token_map]
