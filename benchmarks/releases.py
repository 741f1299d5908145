"""This release beside the earlier ones, which are unpacked from the repository's history."""

import compileall
import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

from benchmarks.inputs import Language, write_pair
from benchmarks.measuring import best_of, whole_cpcer
from benchmarks.tables import header, line, seconds

_COMMITS = {"1.0.0": "d6066f3", "1.1.0": "dff9c69"}
_LANGUAGE = Language()
_SHORT_PAIRS = 10_000


def _unpack(version: str, folder: Path) -> Path:
    command = ["git", "archive", _COMMITS[version], "cpcer_desktop"]
    with tarfile.open(fileobj=BytesIO(subprocess.check_output(command, cwd=Path(__file__).parents[1]))) as archive:
        archive.extractall(folder / version, filter="data")
    compileall.compile_dir(folder / version, quiet=1)
    return folder / version


def short_pairs(folder: Path) -> None:
    header(f"`cpcer batch --json` on {_SHORT_PAIRS:,} pairs of 300", "CPU time", "Largest process", "Ours is")
    (pairs := folder / "pairs").mkdir()
    for number in range(_SHORT_PAIRS):
        write_pair(pairs, str(number), _LANGUAGE.meeting(300, 2, number))
    releases = {"Ours": None} | {version: _unpack(version, folder) for version in _COMMITS}
    runs = best_of(2, *(whole_cpcer("batch", pairs, pairs, release=release) for release in releases.values()))
    for name, run in zip(releases, runs, strict=True):
        if run.errors != runs[0].errors:
            raise SystemExit(f"{name}: the totals differ: {runs[0].errors} and {run.errors}")
        line(name, seconds(run.cpu), f"{run.megabytes:.0f} MB", f"{runs[0].cpu / run.cpu:.2f}×")


def nothing_slower(folder: Path) -> None:
    header("A whole `cpcer score --json`", "Ours", "1.1.0", "Ours is")
    earlier = _unpack("1.1.0", folder)
    meeting = reference, heard = _LANGUAGE.meeting(40_000, 4)
    third = len(heard) // 3
    cases = {
        "4,000": (_LANGUAGE.meeting(4_000, 4), []),
        "40,000": (meeting, []),
        "40,000, listing the errors": (meeting, ["--list-errors"]),
        "The same with a third missing": ((reference, heard[:third] + heard[2 * third :]), ["--list-errors"]),
        "The same with unrelated texts": (_LANGUAGE.hard_cases(40_000)["unrelated texts"], ["--list-errors"]),
    }
    for name, (pair, flags) in cases.items():
        arguments = "score", *write_pair(folder, "pair", pair), *flags
        ours, theirs = best_of(5, whole_cpcer(*arguments), whole_cpcer(*arguments, release=earlier))
        if ours.errors != theirs.errors:
            raise SystemExit(f"{name}: the totals differ: {ours.errors} and {theirs.errors}")
        line(name, seconds(ours.cpu), seconds(theirs.cpu), f"{ours.cpu / theirs.cpu:.2f}×")
