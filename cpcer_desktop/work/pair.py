"""One recording's two transcripts, and all that the inspector has said of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpcer_desktop.core.problems import SIDES, InputError, Side
from cpcer_desktop.core.review.marks import Mark
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.formats import ReadOptions, Source
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work import error_index
from cpcer_desktop.work.base import Shared, Work
from cpcer_desktop.work.history import FieldChange
from cpcer_desktop.work.job import NO_JUDGEMENT, Job, Judgement
from cpcer_desktop.work.outcome import Outcome
from cpcer_desktop.work.pairing.keys import name_of
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.sides import BLANK, Origin, PairSide, is_another_text
from cpcer_desktop.work.totals import Totals
from cpcer_desktop.work.watching import FileState, Watch

if TYPE_CHECKING:
    from cpcer_desktop.core.review.errors import ListedError
    from cpcer_desktop.work.pairing.matching import Match

State = Literal["waiting", "stale", "current"]
_KEEPS_THE_JOB = ("outcome", "listening", "place", "files")


@dataclass(frozen=True)
class Listening:
    """`offset` is in seconds; see `TokenClock`."""

    recording: Path | None = None
    offset: float = 0.0
    marks: tuple[Mark, ...] = ()


class ReviewProgress(NamedTuple):
    """`aside` counts the verdicts whose errors an edit or a setting has removed."""

    judged: int
    errors: int
    aside: int


class Pair(Work):
    """On its own, or a delivery's row, which then has a `match`.

    A change names one of these fields: `ref` and `hyp` (the key is an attribute of `PairSide`, or `None` for another
    text altogether), `earlier`, `judgements` (the key is an error's id), `listening`, `place`, `outcome` and `files`.
    """

    earlier: tuple[PairSide, ...] = ()
    listening = Listening()
    place: str | None = None
    outcome: Outcome | None = None
    """The last result, which may be stale."""
    files: tuple[Watch, ...] = ()
    # Each cache holds what it was made from, since a table of thousands is worked out in another thread.
    _job_version = _version = 0
    _job: tuple[int, Rules, frozenset[Path], Job] | None = None
    _counted: tuple[int, Job, Outcome] | None = None

    def __init__(
        self, rules: Rules | None = None, *, shared: Shared | None = None, match: "Match | None" = None
    ) -> None:
        super().__init__(rules, shared)
        self.match = match
        self.judgements: dict[str, Judgement] = {}

    # Made on demand, so that a delivery of 10,000 files appears at once.
    @cached_property
    def ref(self) -> PairSide:
        return PairSide.of(self.match.reference if self.match else None)

    @cached_property
    def hyp(self) -> PairSide:
        return PairSide.of(self.match.hypothesis if self.match else None)

    def side(self, side: Side) -> PairSide:
        return self.ref if side == "ref" else self.hyp

    @property
    def all_sides(self) -> tuple[PairSide, ...]:
        return self.ref, self.hyp, *self.earlier

    @property
    def pairs(self) -> tuple["Pair"]:
        return (self,)

    @property
    def name(self) -> str:
        if self.match:
            return self.match.name
        return next((name_of(side.path) for side in (self.ref, self.hyp) if side.path), tr("Typed text"))

    @property
    def rules(self) -> Rules:
        """A test set's rows are always scored one by one."""
        rules = self.shared.rules
        if self.ref.column and self.hyp.column and not rules.settings.by_utterance:
            return replace(rules, settings=replace(rules.settings, by_utterance=True))
        return rules

    @property
    def has_own_work(self) -> bool:
        """Whether it holds anything, edits apart, that opening its files again would not bring back."""
        is_sample = self.match is not None and self.ref.is_typed
        return bool(self.judgements or self.earlier or self.listening.marks or self.listening.offset or is_sample)

    @property
    def is_edited(self) -> bool:
        return self.ref.is_edited or self.hyp.is_edited

    def open(self, side: Side, given: PairSide) -> None:
        """Another text. Verdicts stay, and apply wherever their errors do."""
        self._check_unlocked(side)
        self.shared.protect([given.path, *(given.source.side_files if given.source else ())])
        self._renew_anchors()
        self._set(side, given)

    def start_over(self, reference: PairSide = BLANK, hypothesis: PairSide = BLANK) -> None:
        with self.history.step():
            for side, given in zip(SIDES, (reference, hypothesis), strict=True):
                self.lock(side, False)
                self.open(side, given)
            self.forget(list(self.judgements))
            self._set("earlier", ())
            self._set("listening", Listening())

    def edit(self, side: Side, text: str, *, is_typing: bool = False) -> None:
        """Keystrokes in quick succession are one step."""
        own = self.side(side)
        assert not own.needs_loading
        if text != own.text:
            self._check_unlocked(side)
            self._renew_anchors()
            with self.history.step(typing=(self, side) if is_typing else None):
                # Undo then gives this very text, even if the file is saved in between.
                self._set(side, own.text, "edited", undoable=False)
                self._set(side, text, "edited")
                before = own.uncorrected or own.text_as_read
                if not (self.match and own.path is None) and is_another_text(before, text):
                    self._set(side, text if own.source else None, "uncorrected")

    def begin_correcting(self, side: Side) -> None:
        """Remember a pasted text as it is now, so that later edits are known to be the user's corrections."""
        given = self.side(side)
        if given.source is None and given.uncorrected is None:
            self._set(side, given.text, "uncorrected")

    def note_saved(self, side: Side, path: Path, source: Source) -> None:
        """The side's text is now this file."""
        self.shared.protect([path])
        with self.history.step():
            self._set(side, self.side(side).text, "edited", undoable=False)
            self._set(side, self.side(side).text_before_corrections, "uncorrected", undoable=False)
            options = replace(self.side(side).options, encoding=None)
            for key, value in (("path", path), ("source", source), ("options", options)):
                self._set(side, value, key, undoable=False)

    def set_options(self, side: Side, options: ReadOptions) -> None:
        """Another encoding has the file read again, unless its text has been edited."""
        own = self.side(side)
        with self.history.step():
            if own.path and options.encoding != own.options.encoding and not own.is_edited:
                self._set(side, replace(own, source=None, edited=None, uncorrected=None))
            self._set(side, replace(options, speakers=True, known_layouts=()), "options")

    def reload(self, side: Side) -> None:
        """Take the file as it is now, in place of the text that was read and any edits."""
        if self.side(side).path:
            self.open(side, replace(self.side(side), source=None, edited=None, uncorrected=None))

    def lock(self, side: Side, is_locked: bool) -> None:
        self._set(side, is_locked, "is_locked")

    def mark_checked(self, is_checked: bool = True) -> None:
        """A drawn sample counts once it has been checked against the recording."""
        self._set("ref", not is_checked, "is_unchecked")

    def begin_round(self, hypothesis: PairSide) -> None:
        """A corrected delivery of the same recording."""
        with self.history.step():
            if not self.hyp.is_blank:
                self._set("earlier", (*self.earlier, self.hyp))
            self.lock("hyp", False)
            self.open("hyp", hypothesis)

    def set_earlier(self, *hypotheses: PairSide) -> None:
        self.shared.protect(side.path for side in hypotheses)
        self._set("earlier", hypotheses)

    def judgement(self, error_id: str) -> Judgement:
        """Also if it was given before an edit changed the error's id, or in an earlier round."""
        return self.judgements.get(self._judged_as(error_id), NO_JUDGEMENT)

    def judge(self, error_ids: Iterable[str], verdict: Verdict | None) -> None:
        with self.history.step():
            for error_id in error_ids:
                self.put_judgement(error_id, self.judgement(error_id)._replace(verdict=verdict))

    def set_note(self, error_id: str, note: str) -> None:
        with self.history.step(typing=(self, "note", error_id)):
            self.put_judgement(error_id, self.judgement(error_id)._replace(note=note))

    def put_judgement(self, error_id: str, judgement: Judgement) -> None:
        with self.history.step():
            self._share_out(self._judged_as(error_id))
            kept = self._anchored(error_id, judgement) if judgement.verdict or judgement.note else None
            self._set("judgements", kept, self._judged_as(error_id))

    def errors_like(self, error: "ListedError") -> list[str]:
        """The ids of the errors that equal it, as of the last result."""
        summary = self.outcome and self.outcome.summary
        return error_index.ids_like(summary.index or "", error_index.likeness_of(error)) if summary else []

    def forget(self, error_ids: Iterable[str]) -> None:
        with self.history.step():
            for error_id in error_ids:
                self._set("judgements", None, error_id)

    def set_listening(self, listening: Listening, *, undoable: bool = True) -> None:
        self.shared.protect([listening.recording])
        with self.history.step():
            for key in ("recording", "offset", "marks"):
                self._set("listening", getattr(listening, key), key, undoable=undoable)

    def set_place(self, error_id: str | None) -> None:
        self._set("place", error_id, undoable=False)

    def job(self) -> Job:
        version, rules, withheld, known = self._job_version, self.shared.rules, self.shared.withheld, self._job
        if known and known[0] == version and known[1] is rules and known[2] is withheld:
            return known[3]
        sides = self.all_sides
        if withheld:
            sides = tuple(replace(side, is_withheld=side.path in withheld) for side in sides)
        job = Job(self.name, sides[0], sides[1], self.rules, self.match, dict(self.judgements), sides[2:])
        self._job = version, rules, withheld, job
        return job

    def take(self, outcome: Outcome) -> None:
        """A result of one of its jobs. A slow answer never replaces a current one."""
        if self.outcome is None or self.state != "current" or outcome.job.scores_like(self.job()):
            self.shared.protect(path for watch in outcome.files for path, _ in watch.stamps[1:])
            with self.history.step():
                self._set("outcome", outcome, undoable=False)
                self._set("files", outcome.files, undoable=False)

    @property
    def counted(self) -> Outcome:
        """What a total may use. While only verdicts have changed, that is still the last result."""
        version, job, known = self._version, self.job(), self._counted
        if known and known[0] == version and known[1] is job:
            return known[2]
        last = self.outcome
        if not job.can_score or job.reference.is_unchecked:
            counted = Outcome(job)
        elif last and job.counts_like(last.job) and not self._files_have_changed(last):
            counted = last if last.job is job else replace(last, job=job, is_pending=not job.judges_like(last.job))
        else:
            counted = Outcome(job, is_pending=True)
        self._counted = version, job, counted
        return counted

    @property
    def state(self) -> State:
        """A pair that cannot be scored, or whose sample is unchecked, is current."""
        return "current" if not self.counted.is_pending else "stale" if self.outcome else "waiting"

    @property
    def progress(self) -> ReviewProgress | None:
        summary = self.outcome and self.outcome.summary
        if not summary or summary.index is None:
            return None
        keys = {key for key, judgement in self.judgements.items() if judgement.verdict}
        used = [key for key in map(self._judged_as, error_index.ids_in(summary.index) if keys else ()) if key in keys]
        return ReviewProgress(len(used), summary.error_count or 0, len(keys.difference(used, summary.settled)))

    def totals(self) -> Totals:
        return Totals(self.rules, [self.counted], self.about, self.grouping, None, self.shared.remarks)

    def file_state(self, side: Side) -> FileState:
        """Whether the file still holds the text that was read."""
        own = self.side(side)
        return next((watch.state for watch in self.own_watches() if watch.origin == own.origin), "same")

    def own_watches(self) -> list[Watch]:
        held = [Watch(o, side.source.sha256) for side in (self.ref, self.hyp) if (o := side.origin) and side.source]
        known = {watch.key: watch for watch in self.files}
        unloaded = {side.origin for side in self.all_sides if side.needs_loading}
        read = [watch for watch in self.files if watch.origin in unloaded]
        return [*(known.get(watch.key, watch) for watch in held if watch.sha256), *read]

    def note_own_files(self, seen: Mapping[tuple[Origin, str | None], Watch]) -> None:
        watches = self.own_watches()
        if any(watch.key in seen for watch in watches):
            self._set("files", tuple(seen.get(watch.key, watch) for watch in watches), undoable=False)
            for side in SIDES:
                # A delivery's rows follow their files, unless there is something to lose.
                follows = self.match and not (self.shared.is_stored or self.side(side).is_edited)
                if follows and self.side(side).source and self.file_state(side) == "changed":
                    self._set(
                        side, replace(self.side(side), source=None, edited=None, uncorrected=None), undoable=False
                    )

    def hold_own(self, sources: Mapping[Origin, Source | InputError]) -> None:
        def held(side: PairSide) -> PairSide:
            source = sources.get(side.origin) if side.needs_loading and side.origin else None
            if not isinstance(source, Source):
                return side
            self.shared.protect(source.side_files)
            return replace(side, source=source)

        for side in SIDES:
            self._set(side, held(self.side(side)).source, "source", undoable=False)
        self._set("earlier", tuple(map(held, self.earlier)), undoable=False)

    def refresh(self, field: str) -> None:
        self._version += 1
        self._job_version += field not in _KEEPS_THE_JOB

    def _judged_as(self, error_id: str) -> str:
        outcome = self.outcome
        if not (outcome and outcome.summary and (key := outcome.summary.carried.get(error_id))):
            return error_id
        # The judgement under this id was given to another copy of a repeated line.
        is_displaced = error_id in outcome.job.judgements
        return key if is_displaced or (key in self.judgements and error_id not in self.judgements) else error_id

    def _renew_anchors(self) -> None:
        """Note where each judged error of a repeated line is before a text changes, since its id cannot tell."""
        summary = self.outcome and self.outcome.summary
        if self.judgements and summary and summary.index and not self.counted.is_pending:
            for error_id, anchors in error_index.anchors_of_repeated(summary.index).items():
                key = self._judged_as(error_id)
                if (judgement := self.judgements.get(key)) and error_index.is_key_of(key, error_id):
                    self._set("judgements", judgement._replace(anchors=anchors), key, undoable=False)

    def _anchored(self, error_id: str, judgement: Judgement) -> Judgement:
        summary = self.outcome and self.outcome.summary
        anchors = error_index.anchors_of(summary.index or "", error_id) if summary else ""
        return judgement._replace(anchors=anchors or judgement.anchors)

    def _share_out(self, key: str) -> None:
        """The parts of an error that a round has divided have one judgement, until one of them is judged anew."""
        summary = self.outcome and self.outcome.summary
        carried = summary.carried if summary and key in self.judgements else {}
        if len(heirs := [own for own in carried if self._judged_as(own) == key]) > 1:
            for own in heirs:
                self._set("judgements", self._anchored(own, self.judgements[key]), own)
            self._set("judgements", None, key)

    def _files_have_changed(self, last: Outcome) -> bool:
        """Since `last` read them. Text that is held is compared by its hash, and the rest is watched."""
        read = {watch.origin: watch.sha256 for watch in last.files}
        for side, then in zip(self.all_sides, (*last.job.sides, *last.job.earlier), strict=True):
            if side.source and side.origin and then.needs_loading and side.source.sha256 != read.get(side.origin):
                return True
            if side.needs_loading and then.source:
                return True
        unloaded = {side.origin for side in self.all_sides if side.needs_loading} if self.files else ()
        return any(watch.state != "same" and watch.origin in unloaded for watch in self.files)

    def _check_unlocked(self, side: Side) -> None:
        if self.side(side).is_locked:
            text = Message("“{side}” is locked. Unlock it to change it.", side=self.about.side_name(side))
            raise InputError("locked", text)

    def _concerns(self, change: FieldChange) -> bool:
        return change.target in (self, self.shared)
