"""The transcripts as the verdicts correct them. The inputs stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from cpcer_desktop.core.correction import Correction
from cpcer_desktop.core.problems import InputError, Side
from cpcer_desktop.core.review import correcting
from cpcer_desktop.core.review.typed_words import Revision
from cpcer_desktop.formats import editing, encode_like
from cpcer_desktop.i18n import Message
from cpcer_desktop.system.saving import (
    as_file_name,
    check_destination,
    is_untouched,
    mark_untouched,
    save,
    write_failure,
)
from cpcer_desktop.system.workers import run_all
from cpcer_desktop.work.inspecting import Inspection
from cpcer_desktop.work.job import Job
from cpcer_desktop.work.reading import Reader
from cpcer_desktop.work.scoring import inspect

Version = Literal["ref", "hyp", "final"]
"""A side with its own errors put right, or the one transcript that the verdicts settle on."""

_FOLDERS = {"ref": Message("Reference"), "hyp": Message("Hypothesis"), "final": Message("Final transcript")}


class CorrectedFile(NamedTuple):
    """In the format that it came in where that is text and can hold the corrections, and otherwise TXT."""

    suffix: str
    data: bytes


def corrected_file(inspections: Sequence[Inspection], version: Version) -> CorrectedFile:
    """Several inspections are those of one file's recordings."""
    side, job = _side_of(version), inspections[0].job
    given, source, options = job.side(side), inspections[0].reads[side == "hyp"].source, job.read_options(side)
    corrections = [correction for inspection in inspections for correction in _corrections(inspection, version)]
    suffix = given.path.suffix if given.path and not source.container else ".txt"
    try:
        text = editing.rewrite(source, options, corrections) if corrections else source.text
    except InputError as error:
        if error.code != "not_writable":
            raise
        return CorrectedFile(".txt", editing.corrected_txt(source, options, corrections).encode())
    try:
        # Against the file as it was read: an edited source still holds the old bytes, and would give those back.
        return CorrectedFile(suffix, encode_like(given.source or source, text))
    except InputError:  # The other side's words have a letter that this encoding lacks.
        return CorrectedFile(suffix, text.encode("utf-8-sig"))


def corrected_files(jobs: Sequence[Job], versions: Sequence[Version]) -> dict[PurePosixPath, bytes]:
    """By their paths within a folder, with a subfolder for each version if there are several."""
    groups: dict[tuple[Version, object], list[Job]] = {}
    for version in versions:
        for number, job in enumerate(jobs):
            given = job.side(_side_of(version))
            if job.can_score and not given.is_blank and not job.reference.is_unchecked:
                is_part = given.recording is not None and not given.is_edited and not _recurs(job, version, groups)
                groups.setdefault((version, given.path if is_part else number), []).append(job)
    tasks = [(version, own) for (version, _), own in groups.items()]
    files: dict[str, tuple[PurePosixPath, bytes]] = {}
    for index, file in sorted(run_all(_correct, tasks), key=lambda result: result[0]):
        version, (job, *others) = tasks[index]
        if isinstance(file, InputError):
            raise InputError(
                file.code, Message("{file}: {message}", file=job.name, message=file.text), file.line, file.side
            )
        given = job.side(_side_of(version))
        is_whole_file = given.recording is None or others
        folders = "" if others else job.name[: job.name.rfind("/") + 1]
        name = folders + given.path.stem if given.path and is_whole_file else job.name
        parts = [*([str(_FOLDERS[version])] if len(versions) > 1 else []), *name.split("/")]
        stem = "/".join(map(as_file_name, parts))
        names = (f"{stem}{f' ({n})' * (n > 1)}{file.suffix}" for n in range(1, len(files) + 2))
        free = next(own for own in names if own.casefold() not in files)
        files[free.casefold()] = PurePosixPath(free), file.data
    return dict(files.values())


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
            raise InputError("write_failed", write_failure(folder / name, error)) from None
        save_transcript(folder / name, data)


def save_transcript(path: Path, data: bytes) -> None:
    def write(draft: Path) -> None:
        draft.write_bytes(data)
        mark_untouched(draft)

    save(path, write)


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


def _side_of(version: Version) -> Side:
    return "hyp" if version == "hyp" else "ref"


def _recurs(job: Job, version: Version, groups: Mapping[tuple[Version, object], list[Job]]) -> bool:
    """A recording that serves two pairs is corrected twice, each time in a copy of its own."""
    side = _side_of(version)
    given = job.side(side)
    return any(other.side(side).recording == given.recording for other in groups.get((version, given.path), ()))


def _corrections(inspection: Inspection, version: Version) -> list[Correction]:
    revisions = _revision(inspection, "ref"), _revision(inspection, "hyp")
    if not (inspection.verdicts or any(revision.before for revision in revisions)):
        return []
    score, errors, verdicts = inspection.score, inspection.errors, inspection.verdicts
    if version == "final":
        return correcting.settled(score, errors, verdicts, revisions)
    if version == "hyp":
        return correcting.corrections(score, errors, verdicts, version, revisions)
    # Words typed into the hypothesis say nothing against the reference.
    return correcting.corrections(score, errors, verdicts, version)


def _revision(inspection: Inspection, side: Side) -> Revision:
    job = inspection.job
    given = job.side(side)
    if (text := given.text_before_corrections) is None:
        return Revision()
    try:
        before = Reader().read(job, side, replace(given, edited=text)).transcript
    except InputError:  # The edits were what made the text readable, so there is nothing to compare with.
        return Revision()
    return Revision(before.in_scoring_order(), inspection.reads[side == "hyp"].transcript.in_scoring_order())


def _correct(task: tuple[Version, list[Job]]) -> CorrectedFile:
    return corrected_file([inspect(job) for job in task[1]], task[0])
