"""Running a process, and reading its time and peak memory. Linux only."""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_CONTESTANTS = Path(__file__).with_name("contestants.py")
# A child's peak starts at its parent's size, so a small process in between does the measuring.
_METER = (
    "import os, resource, sys, time\n"
    "start = time.perf_counter()\n"
    "os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])\n"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)"
)


class Run(NamedTuple):
    """`errors` are the totals that the contestants must agree on. `megabytes` is the largest process's peak."""

    errors: list[int]
    seconds: float
    megabytes: float


def run_python(arguments: Sequence[object]) -> tuple[str, float, float]:
    command = [sys.executable, "-S", "-c", _METER, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    if not done.stdout:
        raise SystemExit(done.stderr)
    seconds, kilobytes = done.stderr.splitlines()[-1].split()
    return done.stdout, float(seconds), int(kilobytes) / 1024


def in_process(contestant: str, files: Sequence[Path], repeats: int = 3) -> Run:
    """The best of some runs in one process, so imports are not counted."""
    output, _, megabytes = run_python([_CONTESTANTS, contestant, *files, repeats])
    answer = json.loads(output)
    return Run(answer["errors"], answer["seconds"], megabytes)


def whole_script(contestant: str, files: Sequence[Path], repeats: int = 1) -> Run:
    runs = [run_python([_CONTESTANTS, contestant, *files]) for _ in range(repeats)]
    output, seconds, megabytes = min(runs, key=lambda run: run[1])
    return Run(json.loads(output)["errors"], seconds, megabytes)


def whole_cpcer(*arguments: object, repeats: int = 3) -> Run:
    runs = [run_python(["-m", "cpcer_desktop.cli", *arguments, "--json"]) for _ in range(repeats)]
    output, seconds, megabytes = min(runs, key=lambda run: run[1])
    answer = json.loads(output)
    return Run([answer.get("total", answer)[metric]["errors"] for metric in ("plain", "cp")], seconds, megabytes)
