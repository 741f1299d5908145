"""What a report is of, as its reader knows it: by the names of files and folders."""

from collections.abc import Iterable

from cpcer_desktop.core.problems import SIDES, Side, first_few
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import wording
from cpcer_desktop.work.short_paths import subfolders
from cpcer_desktop.work.sides import PairSide
from cpcer_desktop.work.storage.paths import is_digest
from cpcer_desktop.work.totals import Totals

_MOST_NAMED = 3


def folder_name(side: PairSide) -> str:
    """Of the folder that was given, above any subfolders in the side's name."""
    name = "".join(side.path.parts[1 : -1 - len(subfolders(side))][-1:]) if side.path else ""
    return "" if is_digest(name) else name


def origin_text(totals: Totals, sides: Iterable[Side] = SIDES) -> str:
    texts = []
    for side in sides:
        files = {own.path: own for outcome in totals.outcomes if (own := outcome.job.side(side)).path}
        if len(files) == 1:
            (file,) = files.values()
            names = [file.label if len(totals.outcomes) == 1 else file.label.partition(" · ")[0]]
        else:
            names = [tr("folder “{name}”", name=name) for name in _folder_names(files.values())]
        if names:
            listed = first_few(names, _MOST_NAMED)
            texts.append(f"{totals.about.side_name(side)}: {listed}")
    return wording.printable(" · ".join(texts))


def _folder_names(sides: Iterable[PairSide]) -> list[str]:
    return list(filter(None, dict.fromkeys(map(folder_name, sides))))
