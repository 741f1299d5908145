"""Take a snapshot of a pair that another process can score, and read and hash its transcripts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.formats import Document, ReadOptions, Source, read_source
from cpcer_desktop.formats.document import DEFAULT_OPTIONS
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.pair_side import PairSide, WatchedFile, file_stamps
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.review.proofreading import NOT_PROOFREAD, Proofreading
from cpcer_desktop.review.recording_times import AnalyzedRecording
from cpcer_desktop.review.verdicts import Decision, Verdict
from cpcer_desktop.scoring.problems import InputError, Side
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.transcript import Transcript

if TYPE_CHECKING:
    from cpcer_desktop.project.pairing import FileMatch, MatchBasis


@dataclass(frozen=True)
class ScoringJob:
    """An immutable snapshot of a pair, with all that another process needs to score it.

    `earlier` has the hypotheses of earlier rounds, oldest first. Only a delivery's pair has a `match`. A
    hypothesis that `expects_reference` and has none is unpaired, and any other is checked on its own.
    """

    name: str
    reference: PairSide
    hypothesis: PairSide
    rules: Rules
    match: "FileMatch | None" = None
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    earlier: tuple[PairSide, ...] = ()
    expects_reference: bool = False
    proofreading: Proofreading = NOT_PROOFREAD
    recording_path: Path | None = None
    """The recording that the transcript is to be checked against. A job with a reference has none."""
    recording: AnalyzedRecording | None = None
    recording_problem: Message | None = None

    @property
    def basis(self) -> "MatchBasis":
        return self.match.basis if self.match else "manual"

    @property
    def is_doubtful(self) -> bool:
        """Return whether the files were paired by a guess that the user should be told about."""
        return self.match is not None and self.match.basis == "guess" and not self.match.is_expected

    @property
    def has_drawn_sample(self) -> bool:
        return self.match is not None and self.reference.is_typed

    @property
    def names(self) -> list[str]:
        """Return every name that a user's table may use for this pair, the most specific first."""
        listed = self.match.hypothesis if self.match else None
        names = listed.name if listed else "", self.hypothesis.name, self.name, self.reference.name
        return list(dict.fromkeys(filter(None, names)))

    def side(self, side: Side) -> PairSide:
        return self.reference if side == "ref" else self.hypothesis

    @property
    def sides(self) -> tuple[PairSide, PairSide]:
        return self.reference, self.hypothesis

    @property
    def non_blank_sides(self) -> list[PairSide]:
        return [side for side in self.sides if not side.is_blank]

    @property
    def can_score(self) -> bool:
        counts_as_empty = self.rules.missing == "empty" and self.basis not in ("conflict", "manual")
        return not self.reference.is_blank and (counts_as_empty or not self.hypothesis.is_blank)

    @property
    def can_inspect(self) -> bool:
        """Return whether the job gives a result, with or without a score."""
        if self.reference.is_blank:
            return not (self.hypothesis.is_blank or self.expects_reference)
        return self.can_score

    @property
    def can_proofread(self) -> bool:
        return self.reference.is_blank and self.can_inspect

    def read_options(self, side: Side, pair_side: PairSide | None = None) -> ReadOptions:
        """Return a side's reading options, combined with those that come from the rules."""
        options = (pair_side or self.side(side)).options
        return replace(options, speakers=side not in self.rules.no_speakers, known_layouts=self.rules.layouts)

    def has_same_scoring_inputs(self, other: "ScoringJob") -> bool:
        """Return whether both jobs give the same score and findings before any verdicts."""
        return (
            (self.rules is other.rules or self.rules.scoring_key == other.rules.scoring_key)
            and (self.expects_reference == other.expects_reference or not self.reference.is_blank)
            and self.reference.has_same_content(other.reference)
            and self.hypothesis.has_same_content(other.hypothesis)
            and self.proofreading.edits == other.proofreading.edits
            and len(self.earlier) == len(other.earlier)
            and all(map(PairSide.has_same_content, self.earlier, other.earlier))
        )

    def has_same_verdicts(self, other: "ScoringJob") -> bool:
        """Return whether both jobs have the same verdicts, and know the same of the recording and of what was heard."""
        return (
            _verdicts(self.decisions) == _verdicts(other.decisions)
            and self.proofreading == other.proofreading
            and (self.recording_path, self.recording_problem) == (other.recording_path, other.recording_problem)
            and self.recording == other.recording
        )

    def has_same_result(self, other: "ScoringJob") -> bool:
        """Return whether both jobs have the same scoring inputs and the same verdicts."""
        return self.has_same_scoring_inputs(other) and self.has_same_verdicts(other)


def _verdicts(decisions: Mapping[str, Decision]) -> dict[str, Verdict | None]:
    return {error_id: decision.verdict for error_id, decision in decisions.items()}


_CACHE_SIZE = 4


class ParsedSide(NamedTuple):
    """One side as it was read and parsed. `watch` is set for a file that was read from disk."""

    source: Source
    document: Document
    transcript: Transcript
    watch: WatchedFile | None


class _CachedDocument(NamedTuple):
    key: object
    source: Source
    document: Document
    recordings: dict[str, Transcript]
    watch: WatchedFile | None


class SideReader:
    """Reads and hashes the sides of jobs.

    It caches its last few documents, so an unchanged side or a file with many recordings is read only once.
    """

    def __init__(self) -> None:
        self._last: list[_CachedDocument] = []

    def read(self, job: ScoringJob, side: Side, pair_side: PairSide | None = None) -> ParsedSide:
        """Read a side of the job, or an earlier round given as `pair_side`. A blank side is an empty transcript."""
        pair_side = pair_side or job.side(side)
        try:
            cached = self._cached_document(pair_side, job.read_options(side, pair_side), job.rules.settings)
            if side == "ref" and job.has_drawn_sample and pair_side.source and pair_side.is_edited:
                drawn = read_source(pair_side.source, DEFAULT_OPTIONS).transcript.utterances
                return ParsedSide(
                    cached.source, cached.document, replace(cached.document.transcript, drawn=drawn), cached.watch
                )
            if pair_side.recording is None:
                return ParsedSide(cached.source, cached.document, cached.document.transcript, cached.watch)
            if pair_side.recording not in cached.recordings:
                raise InputError(
                    "no_such_recording", Message("The file has no recording “{id}”.", id=pair_side.recording)
                )
            return ParsedSide(cached.source, cached.document, cached.recordings[pair_side.recording], cached.watch)
        except InputError as error:
            raise error.with_side(side) from None

    def _cached_document(self, pair_side: PairSide, options: ReadOptions, settings: Settings) -> _CachedDocument:
        key = pair_side.path, options, pair_side.source, pair_side.edited
        cached = next((entry for entry in self._last if entry.key == key and _is_unchanged(entry.watch)), None)
        if cached is None:
            origin = pair_side.origin if pair_side.needs_loading and not pair_side.is_withheld else None
            stamps = file_stamps([origin.path]) if origin else ()  # first, so that a change meanwhile is noticed
            # By default every character is a token, so a file with too many is refused before it is read.
            source = pair_side.current_source(counts_characters=(options, settings) == (DEFAULT_OPTIONS, Settings()))
            document = read_source(source, options)
            watch = origin and WatchedFile(origin, source.sha256, stamps + file_stamps(source.side_files))
            cached = _CachedDocument(
                key, source, document, {recording.id or "": recording for recording in document.recordings}, watch
            )
        self._last = [cached, *(entry for entry in self._last if entry is not cached)][:_CACHE_SIZE]
        return cached


def _is_unchanged(watch: WatchedFile | None) -> bool:
    return watch is None or watch.stamps == file_stamps(path for path, _ in watch.stamps)
