"""Write copies of the transcripts with the verdicts applied. The inputs stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from cpcer_desktop.formats import encode_like_source
from cpcer_desktop.formats.safe_write import (
    as_file_name,
    check_destination,
    is_untouched,
    mark_untouched,
    write_failure_message,
    write_safely,
)
from cpcer_desktop.formats.writers import source_editor
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.inspection import Inspection
from cpcer_desktop.project.private_names import NameMasker, names_of
from cpcer_desktop.project.sample.corrected_job import with_sample_corrections
from cpcer_desktop.project.sample.draw import Sample
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.review import corrections as correcting
from cpcer_desktop.review.personal_data import find_personal_data
from cpcer_desktop.review.typed_words import Revision
from cpcer_desktop.scoring.problems import InputError, Side
from cpcer_desktop.scoring.transcript import Correction
from cpcer_desktop.tasks.workers import run_in_workers

CorrectedVersion = Literal["ref", "hyp", "final"]
"""A side with its own errors fixed, or the one final transcript that the verdicts settle on."""

_FOLDERS = {"ref": Message("Reference"), "hyp": Message("Hypothesis"), "final": Message("Final transcript")}


class CorrectedFile(NamedTuple):
    """A corrected transcript, in its original format if that is text and can hold it, and otherwise as TXT."""

    suffix: str
    data: bytes
    caveat: Message | None = None
    """What the user should know before saving it, where it is not simply the delivered file with its corrections."""
    has_masks: bool = False


def corrected_file(inspections: Sequence[Inspection], version: CorrectedVersion) -> CorrectedFile:
    """Return one file with its corrections applied. Several inspections are those of its recordings."""
    side, job = _side_of(version), inspections[0].job
    pair_side, source, options = job.side(side), inspections[0].reads[side == "hyp"].source, job.read_options(side)
    corrections = [correction for inspection in inspections for correction in _corrections(inspection, version)]
    suffix = pair_side.path.suffix if pair_side.path and not source.container else ".txt"
    try:
        text = source_editor.apply_corrections(source, options, corrections) if corrections else source.text
    except InputError as error:
        if error.code != "not_writable":
            raise
        reason = Message("The file’s format cannot hold these corrections, so the transcript is saved as plain text.")
        return CorrectedFile(".txt", source_editor.corrected_txt(source, options, corrections).encode(), reason)
    caveat = _caveat(inspections, side)
    try:
        # Against the file as it was read: an edited source still holds the old bytes, and would give those back.
        return CorrectedFile(suffix, encode_like_source(pair_side.source or source, text), caveat)
    except InputError:  # The other side's words have a letter that this encoding lacks.
        return CorrectedFile(suffix, text.encode("utf-8-sig"), caveat)


def _caveat(inspections: Sequence[Inspection], side: Side) -> Message | None:
    if inspections[0].reads[side == "hyp"].source.container:
        return Message(
            "Word, 한글, PDF and Excel files cannot be written, so the corrected transcript is saved as plain text, "
            "without the document’s layout."
        )
    if any(inspection.text and inspection.text.corrected.has_joined_entries for inspection in inspections):
        return Message("Turns that you joined stay separate entries in this format, so that each keeps its times.")
    return None


def corrected_files(
    jobs: Sequence[ScoringJob], versions: Sequence[CorrectedVersion], sample: Sample | None = None
) -> dict[PurePosixPath, bytes]:
    """Return the corrected files by relative path, with a subfolder for each version if there are several.

    Once the inspector has masked words in any of them, personal data in their names is masked too.
    """
    if sample:
        jobs = [with_sample_corrections(job, sample) for job in jobs]
    if all(job.reference.is_blank for job in jobs):
        versions = ["hyp"]  # A proofread transcript has one corrected version, which is also the final one.
    groups: dict[tuple[CorrectedVersion, object], list[ScoringJob]] = {}
    for version in versions:
        for number, job in enumerate(jobs):
            pair_side = job.side(_side_of(version))
            if (job.can_score or job.can_proofread) and not pair_side.is_blank and not job.reference.is_unchecked:
                is_part = (
                    pair_side.recording is not None and not pair_side.is_edited and not _recurs(job, version, groups)
                )
                groups.setdefault((version, pair_side.path if is_part else number), []).append(job)
    tasks = [(version, file_jobs) for (version, _), file_jobs in groups.items()]
    files: dict[str, tuple[PurePosixPath, bytes]] = {}
    results = sorted(run_in_workers(_correct, tasks), key=lambda result: result[0])
    has_masks = any(isinstance(file, CorrectedFile) and file.has_masks for _, file in results)
    masker = NameMasker(names_of(jobs) if has_masks else ())
    for index, file in results:
        version, (job, *others) = tasks[index]
        if isinstance(file, InputError):
            raise InputError(
                file.code, Message("{file}: {message}", file=job.name, message=file.text), file.line, file.side
            )
        pair_side = job.side(_side_of(version))
        is_whole_file = pair_side.recording is None or others
        folders = "" if others else job.name[: job.name.rfind("/") + 1]
        name = folders + pair_side.path.stem if pair_side.path and is_whole_file else job.name
        parts = [*([str(_FOLDERS[version])] if len(versions) > 1 else []), *masker.mask(name).split("/")]
        stem = "/".join(map(as_file_name, parts))
        names = (f"{stem}{f' ({n})' * (n > 1)}{file.suffix}" for n in range(1, len(files) + 2))
        free = next(candidate for candidate in names if candidate.casefold() not in files)
        files[free.casefold()] = PurePosixPath(free), file.data
    return dict(files.values())


def format_caveat(
    jobs: Sequence[ScoringJob], versions: Sequence[CorrectedVersion], files: Mapping[PurePosixPath, bytes]
) -> Message | None:
    """Return a warning if some of the corrected files are plain text, though they came in another format."""
    paths = (job.side("hyp" if job.can_proofread else _side_of(version)).path for job in jobs for version in versions)
    suffixes: dict[str, set[str]] = {}
    masker = NameMasker(names_of(jobs))
    for path in filter(None, paths):
        for stem in (path.stem, as_file_name(masker.mask(path.stem))):
            suffixes.setdefault(stem, set()).add(path.suffix.lower())
    count = sum(name.suffix == ".txt" and ".txt" not in suffixes.get(name.stem, {".txt"}) for name in files)
    text = Message("Files whose format cannot be written, and which are saved as plain text: {count:,}", count=count)
    return text if count else None


def save_files(folder: Path, files: Mapping[PurePosixPath, bytes], *, force: bool = False) -> None:
    """Write none if any would replace an input or, without `force`, a transcript that somebody may have edited."""
    for name in files:
        check_destination(folder / name)
    if not force and (loss := lost_edits({folder / name: data for name, data in files.items()})):
        raise InputError("holds_edits", loss)
    for name, data in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError("write_failed", write_failure_message(folder / name, error)) from None
        save_transcript(folder / name, data)


def save_transcript(path: Path, data: bytes) -> None:
    def write(draft: Path) -> None:
        draft.write_bytes(data)
        mark_untouched(draft)

    write_safely(path, write)


def lost_edits(files: Mapping[Path, bytes]) -> Message | None:
    """Return a warning if writing these contents would replace text that this program did not write."""
    if not (edited := [path for path, data in files.items() if _may_be_edited(path, data)]):
        return None
    return Message(
        "Transcripts that may have been edited by hand would be replaced, such as “{name}”: {count:,}.",
        name=edited[0].name,
        count=len(edited),
    )


def _may_be_edited(path: Path, new: bytes) -> bool:
    try:
        return path.is_file() and not is_untouched(path) and path.read_bytes() not in (new, b"")
    except OSError:
        return True


def _side_of(version: CorrectedVersion) -> Side:
    return "hyp" if version == "hyp" else "ref"


def _recurs(
    job: ScoringJob, version: CorrectedVersion, groups: Mapping[tuple[CorrectedVersion, object], list[ScoringJob]]
) -> bool:
    """Return whether a recording already serves another pair, so that it needs a corrected copy of its own."""
    side = _side_of(version)
    pair_side = job.side(side)
    return any(other.side(side).recording == pair_side.recording for other in groups.get((version, pair_side.path), ()))


def _corrections(inspection: Inspection, version: CorrectedVersion) -> list[Correction]:
    if inspection.text:
        return inspection.text.corrected.corrections()
    revisions = _revision(inspection, "ref"), _revision(inspection, "hyp")
    if not (inspection.verdicts or any(revision.before for revision in revisions)):
        return []
    score, errors, verdicts = inspection.score, inspection.errors, inspection.verdicts
    unscored = inspection.review_list.unscored if inspection.job.rules.list_unscored else None
    if version == "final":
        return correcting.final_transcript_corrections(score, errors, verdicts, revisions, unscored)
    if version == "hyp":
        return correcting.corrections_from_verdicts(score, errors, verdicts, version, revisions, unscored)
    # Words typed into the hypothesis say nothing against the reference.
    return correcting.corrections_from_verdicts(score, errors, verdicts, version, unscored=unscored)


def undecided_count(inspection: Inspection) -> int:
    """Return how many differences from the reference have neither a deciding verdict nor typed words."""
    if not inspection.has_score:
        return 0
    differences = [finding for finding in inspection.findings if finding.has_counterpart]
    revisions = _revision(inspection, "ref"), _revision(inspection, "hyp")
    return correcting.count_undecided(inspection.score, differences, inspection.verdicts, revisions)


def undecided_in_all(results: Sequence[FileResult]) -> int:
    """Return `undecided_count` over scored files. Only those whose text was corrected are inspected again."""
    return sum(
        undecided_count(inspect_job(result.job))
        if result.index is None or any(side.text_before_corrections is not None for side in result.job.sides)
        else (result.finding_count or 0) - sum(count for key, count in result.verdicts.items() if key != "hold")
        for result in results
        if result.summary
    )


def _revision(inspection: Inspection, side: Side) -> Revision:
    job = inspection.job
    pair_side = job.side(side)
    if (text := pair_side.text_before_corrections) is None:
        return Revision()
    try:
        before = SideReader().read(job, side, replace(pair_side, edited=text)).transcript
    except InputError:  # The edits were what made the text readable, so there is nothing to compare with.
        return Revision()
    return Revision(before.in_scoring_order(), inspection.reads[side == "hyp"].transcript.in_scoring_order())


def _correct(task: tuple[CorrectedVersion, list[ScoringJob]]) -> CorrectedFile:
    inspections = [inspect_job(job) for job in task[1]]
    return corrected_file(inspections, task[0])._replace(has_masks=any(map(_has_masks, inspections)))


def _has_masks(inspection: Inspection) -> bool:
    """Tell whether the inspector has masked words. Against a reference, that is done by editing the text itself."""
    if inspection.text:
        return inspection.text.masked_places > 0
    hypothesis = inspection.job.hypothesis
    before = hypothesis.text_before_corrections
    return before is not None and len(find_personal_data(before)) > len(find_personal_data(hypothesis.text))
