"""Write a folder for each transcriber whose work is returned: the names of their files, their sheet and a comment."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from cpcer_desktop.formats import safe_write
from cpcer_desktop.i18n import tr
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.reports import export, wording
from cpcer_desktop.reports.masked_names import name_masker
from cpcer_desktop.scoring.problems import InputError

_MAX_NAME_LENGTH = 40


def failed_parts(totals: SampledTotals) -> dict[str | None, SampledTotals]:
    """Return the groups that fail. Where the delivery fails before any group has, all that have not passed do."""
    groups = totals.group_totals
    if failed := [name for name, part in groups.items() if part.result == "fail"]:
        return {name: groups[name] for name in failed}
    if totals.result != "fail":
        return {}
    return {name: part for name, part in groups.items() if part.result != "pass"} or {None: totals}


def write_returns(totals: SampledTotals, comments: Mapping[str | None, str], parent: Path) -> list[Path]:
    """Write a new folder for each group in `comments`, where `None` is the whole delivery, and return the folders.

    Nobody's folder says anything of another group, or holds the comment that was written for the manager.
    """
    folders = []
    for group, comment in comments.items():
        part = totals if group is None else totals.group_totals[group]
        part = replace(part, about=replace(part.about, comment=comment))
        mask = name_masker(part, group).mask
        folder = _new_folder(parent, tr("Returned") if group is None else mask(wording.group_name(group)))
        path = folder / f"{tr('Things to correct')}.xlsx"
        export.write_report(export.sheet_report(part, path, group=group), path)
        # The whole of each file must be corrected, so the list has them all and not only those that were sampled.
        texts = {
            tr("Files"): "\n".join(mask(_file_name(file_result.job)) for file_result in part.file_results),
            tr("Reviewer’s comment"): comment.strip(),
        }
        for name, text in texts.items():
            if text:
                safe_write.write_safely(folder / f"{name}.txt", partial(_write_text, text))
        folders.append(folder)
    return folders


def _file_name(job: ScoringJob) -> str:
    """Return a transcript's name as the transcriber sees it, with its folder and extension."""
    if (path := job.hypothesis.path) is None:
        return job.name
    folder, separator, stem = job.name.rpartition("/")
    return f"{folder}{separator}{path.name}" if path.name.startswith(stem) else f"{job.name} ({path.name})"


def _write_text(text: str, path: Path) -> None:
    path.write_text(f"{text}\n", encoding="utf-8-sig", errors="replace")


def _new_folder(parent: Path, name: str) -> Path:
    """Create a folder that did not exist, so that nothing of an earlier return is overwritten or sent again."""
    names = (safe_write.as_file_name(f"{name[:_MAX_NAME_LENGTH]}{f' ({n})' * (n > 1)}") for n in count(1))
    folder = next(path for path in map(parent.joinpath, names) if not path.exists())
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError("write_failed", safe_write.write_failure_message(folder, error)) from None
    return folder
