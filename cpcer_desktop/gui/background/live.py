"""What the window asks about the pair on show. One warm process keeps what an edit or a verdict did not change."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from cpcer_desktop.core.alignment import Point
from cpcer_desktop.core.analysis.aligned_text import AlignedText, by_speaker, in_time_order
from cpcer_desktop.core.analysis.findings import Findings
from cpcer_desktop.core.analysis.frequent import Change
from cpcer_desktop.core.analysis.written import Written, written_sides
from cpcer_desktop.core.analysis.wrong_speakers import Misattribution, by_turn
from cpcer_desktop.core.problems import SIDES, InputError, Notice, Side
from cpcer_desktop.core.result import Score, SpeakerPair
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.terms import TermCounts
from cpcer_desktop.core.review.times import Mark, TokenClock, mark_at
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.formats import Document, Marks, Source, clean_text
from cpcer_desktop.formats.test_sets import find_test_set
from cpcer_desktop.gui.background.source_map import SourceMap
from cpcer_desktop.gui.background.timetable import Timetable
from cpcer_desktop.reports.metrics import Results, names_anyone
from cpcer_desktop.system.processes import send_progress
from cpcer_desktop.work.inspecting import Inspection, Inspector
from cpcer_desktop.work.job import Job
from cpcer_desktop.work.outcome import Outcome
from cpcer_desktop.work.scoring import failure
from cpcer_desktop.work.sides import Origin

_LONG_UTTERANCE = 3_000
_inspector = Inspector()
_maps: WeakKeyDictionary[Written, SourceMap] = WeakKeyDictionary()


@dataclass(frozen=True)
class SideStatus:
    """How a side was read. `document` has its facts without its recordings."""

    document: Document
    marks: Marks
    utterances: int
    speakers: tuple[str, ...]
    length: int
    is_timed: bool
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Numbers:
    """The part of a score that is quick to send."""

    settings: Settings
    results: Results
    speakers: tuple[SpeakerPair, ...]
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Answer:
    """A blank side has no entry in `sides`. `error` is one that two readable sides still have together.

    `loaded` has the files whose text the job did not hold, and `failed` is what the pair keeps of a fault.
    """

    sides: dict[Side, SideStatus | InputError]
    loaded: dict[Origin, Source]
    numbers: Numbers | None = None
    error: InputError | None = None
    failed: Outcome | None = None


@dataclass(frozen=True)
class Details:
    """`row_times` go with the rows in time order. `labels` and `clips` are a test set's, by sentence.

    `fixed` are errors of the last round, in which the speakers were matched as in `earlier_speakers`.
    """

    score: Score
    findings: Findings
    wrong_turns: list[Misattribution]
    errors: list[ListedError]
    terms: TermCounts | None
    in_time_order: AlignedText
    by_speaker: AlignedText
    row_times: Sequence[float]
    maps: dict[Side, SourceMap]
    introduced: frozenset[str] | None
    fixed: list[ListedError]
    earlier_speakers: tuple[SpeakerPair, ...]
    labels: Mapping[str, Mapping[str, str]]
    clips: Mapping[str, str]

    def point_of(self, side: Side, token: int) -> Point:
        return _point_of(self.score, side, token)

    def same_turn(self, error: ListedError) -> list[ListedError]:
        """Every misheard word parts a wrongly given turn into one more speaker error. These are all of its parts."""
        turns = self.wrong_turns
        at = bisect_left(turns, error.span[1], key=lambda turn: (turn.run.ref_end, turn.run.hyp_end))
        if error.kind != "speaker" or at == len(turns):
            return [error]
        run = turns[at].run
        first, last = (
            bisect_left(self.errors, point, key=lambda own: own.span[0])
            for point in ((run.ref_start, run.hyp_start), (run.ref_end, run.hyp_end))
        )
        parts = [own for own in self.errors[first:last] if own.kind == "speaker"]
        return parts if error in parts else [error]


def inspect(job: Job) -> Inspection:
    return _inspector.inspect(job, send_progress)


def answer(job: Job) -> Answer:
    sides: dict[Side, SideStatus | InputError] = {}
    loaded: dict[Origin, Source] = {}
    for side in SIDES:
        try:
            if (origin := job.side(side).origin) and job.side(side).needs_loading:
                loaded[origin] = job.side(side).current_source()
                job = _holding(job, side, loaded[origin])
            if not job.side(side).is_blank:
                sides[side] = _status(job, side)
        except InputError as error:
            sides[side] = error.on(side)
    if fault := next((read for read in sides.values() if isinstance(read, InputError)), None):
        return Answer(sides, loaded, failed=failure(job, fault))
    if not job.can_score:
        return Answer(sides, loaded)
    try:
        score = inspect(job).score
    except InputError as error:
        return Answer(sides, loaded, error=error, failed=failure(job, error))
    is_one_sided = any(notice.code == "one_sided_speakers" for notice in score.notices)
    results = Results(score.metrics, has_one_sided_speakers=is_one_sided, has_speakers=names_anyone(score.speakers))
    return Answer(sides, loaded, Numbers(score.settings, results, score.speakers, score.notices))


def details(job: Job, also: Change | None) -> tuple[Details, Outcome]:
    """Asked for apart from the numbers, and only once the typing has paused."""
    inspection = inspect(job)
    score, (reference, *_) = inspection.score, inspection.reads
    findings = replace(inspection.scored.analysis.findings(also=also), error_counts={})
    sheet, clock = in_time_order(score.evidence, findings.misattributed), TokenClock(score)
    test_set = find_test_set(reference.source, job.read_options("ref")) if job.reference.column else None
    maps = zip(SIDES, written_sides(score), inspection.reads, strict=False)
    _prepare_long_utterances(score)
    earlier = inspection.rounds[-2] if inspection.changes else None
    fixed = frozenset(inspection.changes[-1].fixed if earlier else ())
    found = Details(
        score=score,
        findings=findings,
        wrong_turns=by_turn(findings.misattributed),
        errors=inspection.errors,
        terms=inspection.scored.terms,
        in_time_order=sheet,
        by_speaker=by_speaker(score.evidence),
        row_times=[clock.time_at(row.start) for row in sheet.rows] if clock.has_times else (),
        maps={side: _map_of(written, read.source) for side, written, read in maps},
        introduced=frozenset(inspection.changes[-1].introduced) if inspection.changes else None,
        fixed=[error for error in earlier.errors if error.id in fixed] if earlier else [],
        earlier_speakers=earlier.score.speakers if earlier else (),
        labels=test_set.labels if test_set else {},
        clips=test_set.audio if test_set else {},
    )
    return found, reviewed(job)


def reviewed(job: Job) -> Outcome:
    return inspect(job).outcome()


def timetable(marks: Sequence[Mark], offset: float, duration: float | None, job: Job) -> Timetable | None:
    try:
        inspection = inspect(job)
    except InputError:
        return None  # The text has been broken since, and its pane says how.
    return Timetable(TokenClock(inspection.score, marks, offset, duration), inspection.errors)


def mark(point: Point, seconds: float, job: Job) -> Mark:
    return mark_at(inspect(job).score, point, seconds)


def mark_text(side: Side, text_offset: int, seconds: float, job: Job) -> tuple[Mark, float | None]:
    """Return a mark for a place in one side's text, and the time that the transcripts give that place, if any."""
    inspection, axis = inspect(job), SIDES.index(side)
    score = inspection.score
    token = _map_of(written_sides(score)[axis], inspection.reads[axis].source).token_at(text_offset)
    point = _point_of(score, side, token)
    return mark_at(score, point, seconds), TokenClock(score).transcript_time(point)


def _point_of(score: Score, side: Side, token: int) -> Point:
    path = score.evidence.joined.alignment
    if side == "ref":
        return token, path.hyp_position(token, after_insertions=True)
    return path.ref_position(token), token


def _holding(job: Job, side: Side, source: Source) -> Job:
    held = replace(job.side(side), source=source)
    return replace(job, reference=held) if side == "ref" else replace(job, hypothesis=held)


def _status(job: Job, side: Side) -> SideStatus:
    _, document, transcript, _ = _inspector.reader.read(job, side)
    prepared = _inspector.scorer.prepare(side, transcript, job.rules.settings)
    return SideStatus(
        document=replace(document, recordings=(), omitted=(), label_spans=(), time_spans=()),
        marks=Marks(replace(document, recordings=(transcript,))),
        utterances=len(transcript.utterances),
        speakers=transcript.speakers,
        length=len(prepared.tokenized.joined),
        is_timed=transcript.is_timed,
        notices=prepared.notices,
    )


def _prepare_long_utterances(score: Score) -> None:
    """Showing any row of one goes through all of it. That is done here, and travels with the tokens."""
    for side in (score.evidence.reference, score.evidence.hypothesis):
        for index, utterance in enumerate(side.utterances):
            if len(utterance.text) > _LONG_UTTERANCE:
                side.joints(index)
                side.quotes(index)
                side.respelled_tokens(index)


def _map_of(side: Written, source: Source) -> SourceMap:
    if side not in _maps:
        _maps[side] = SourceMap(side, clean_text(source.text))
    return _maps[side]
