"""Running a process, and reading its time and peak memory. Linux only."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

_CONTESTANTS = Path(__file__).with_name("contestants.py")
# A child's peak starts at its parent's size, so a small process in between does the measuring. It adopts orphans
# (prctl 36), so that every worker's time is counted.
_METER = """
import contextlib, ctypes, os, resource, sys, time
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
start = time.perf_counter()
os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])
seconds = time.perf_counter() - start
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, seconds, used.ru_maxrss / 1024, file=sys.stderr)
"""
# numpy's idle threads would add CPU time to whoever imports it.
_ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
_TOTAL = re.compile(r"^(\w+) \S+ \(Wrong chars ([\d,]+)", re.MULTILINE)


class Run(NamedTuple):
    """`errors` are the totals that the contestants must agree on. `megabytes` is the largest process's peak."""

    errors: list[int]
    cpu: float
    wall: float
    megabytes: float


Measure = Callable[[], Run]


def best_of(repeats: int, *measures: Measure) -> list[Run]:
    """In turns, so that a slow moment of the machine falls on all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [min(runs, key=lambda run: run.cpu) for runs in zip(*rounds, strict=True)]


def run_python(
    arguments: Sequence[object], parse: Callable[[str], Any] = json.loads, folder: Path | None = None
) -> tuple[Any, Run]:
    """With `-m`, a package in `folder` comes before the installed one."""
    command = [sys.executable, "-S", "-c", _METER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, env=_ENVIRONMENT, cwd=folder)
    if not done.stdout:
        raise SystemExit(done.stderr)
    return parse(done.stdout), Run([], *map(float, done.stderr.splitlines()[-1].split()))


def in_process(contestant: str, files: Sequence[Path], repeats: int = 3) -> Measure:
    """The best of some runs in one process, so imports are not counted."""

    def measure() -> Run:
        answer, run = run_python([_CONTESTANTS, contestant, repeats, *files])
        return run._replace(**answer)

    return measure


def whole_script(contestant: str, files: Sequence[Path]) -> Measure:
    def measure() -> Run:
        answer, run = run_python([_CONTESTANTS, contestant, 1, *files])
        return run._replace(errors=answer["errors"])

    return measure


def whole_cpcer(*arguments: object, release: Path | None = None) -> Measure:
    """`release` is the folder of another release, which is run instead of this one."""

    def measure() -> Run:
        answer, run = run_python(["-m", "cpcer_desktop.cli", *arguments, "--json"], folder=release)
        total = answer["systems"][0]["total"] if "systems" in answer else answer.get("total", answer)
        return run._replace(errors=[total[metric]["errors"] for metric in ("plain", "cp") if metric in total])

    return measure


def whole_cpcer_as_text(*arguments: object) -> Measure:
    """Without `--json`, which in a batch is without each pair's findings."""

    def measure() -> Run:
        totals, run = run_python(["-m", "cpcer_desktop.cli", *arguments, "--lang", "en"], _TOTAL.findall)
        return run._replace(errors=[int(dict(totals)[name].replace(",", "")) for name in ("CER", "cpCER")])

    return measure
