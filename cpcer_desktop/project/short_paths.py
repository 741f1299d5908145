"""What reports call a job's files. Whole paths would give away the user's name and the names of other clients."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from cpcer_desktop.project.pair_side import PairSide


def subfolders(side: PairSide) -> list[str]:
    """Return the folders in the side's name. A slash in a recording's id or a pairing list's name marks none."""
    folders = side.name.split("/")[:-1]
    if not folders or side.path is None or side.recording is not None:
        return []
    return folders if set(folders) <= {unicodedata.normalize("NFC", part) for part in side.path.parts} else []


def short_paths(pairs: Iterable[Sequence[PairSide]]) -> dict[Path, str]:
    """Return each file's path within the job, such as `hyp/day1/a.txt`.

    The folders that were given are named only if they lie side by side, or if that tells two files of a side apart.
    """
    sides = [(slot, side.path, subfolders(side)) for pair in pairs for slot, side in enumerate(pair) if side.path]
    parts = {path: Path(os.path.normpath(path.absolute())).parts for _, path, _ in sides}
    given = {parts[path][: -1 - len(folders)] for _, path, folders in sides}
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*given, strict=False))))
    if shared > 1 and all(len(folder) <= shared + 1 for folder in given):
        return {path: "/".join(parts[path][shared:]) for path in parts}
    namesakes: defaultdict[tuple[int, str], set[Path]] = defaultdict(set)
    for slot, path, folders in sides:
        namesakes[slot, "/".join([*folders, path.name])].add(path)
    short: dict[Path, str] = {}
    for (_, name), paths in namesakes.items():
        endings = _distinct_endings({parts[path] for path in paths}) if len(paths) > 1 else {}
        short |= {path: max(name, endings.get(parts[path], ""), key=len) for path in paths}
    return short


def _distinct_endings(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Return the shortest ending of each path that no other has."""
    endings: dict[tuple[str, ...], str] = {}
    for depth in range(max(map(len, paths)), 0, -1):
        counts = Counter(path[-depth:] for path in paths)
        endings |= {path: "/".join(path[-depth:]) for path in paths if counts[path[-depth:]] == 1}
    return endings
