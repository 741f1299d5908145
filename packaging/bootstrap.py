"""Set up what a command needs, once, and run it. Needs only Python 3.11 or later.

Commands:
  run [REF [HYP]]           open the app
  test [ARGUMENTS]          run the tests on every core; the arguments go to pytest
  test-windows [ARGUMENTS]  the same with the Windows Python, on Linux, through Wine
  check                     run ruff, mypy and import-linter
  build                     build and try the bundle for this platform, in dist/
  build-windows             build and try the Windows installer on Linux, through Wine
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036  (this is what an older Python gets to see)
    sys.exit("cpcer-desktop needs Python 3.11 or later. Install it from python.org and run this command again.")

import json
import os
import subprocess

import building
import environment
import speech_model
import system_packages
import wine_suite
from project import ROOT, StepError, say

VENV = environment.Environment(ROOT / ".venv")
_TESTS_FAILED, _NO_TESTS_SELECTED = 1, 5
_MOST_RERUNS = 3


def open_app(arguments: list[str]) -> int:
    system_packages.ensure(system_packages.QT)
    VENV.ensure(environment.APP)
    speech_model.ensure_if_possible(VENV)
    return subprocess.call([VENV.python, "-m", "cpcer_desktop", *arguments])  # Paths stay relative to the caller.


def run_tests(arguments: list[str]) -> int:
    system_packages.ensure(system_packages.QT)
    VENV.ensure(environment.DEVELOPMENT)
    speech_model.ensure_if_possible(VENV)  # In CI, the tests that need the model fail without it.
    if os.environ.get("CI"):
        compiler = ["g++", *system_packages.for_this_python("python{}-dev")]
        system_packages.ensure([*compiler, *system_packages.LISTENING, *system_packages.SECOND_KOREAN_FONT])
        VENV.ensure(environment.ORACLES)
    else:
        say("Some tests skip without other scorers, PulseAudio, ffmpeg, strace or Noto. Set CI=true to install them.")
    # Sound drops out on a busy machine, so the tests that record it run alone, after the rest.
    in_parallel, alone = ["--numprocesses=logical", "--dist=worksteal", "-m", "not real_time"], ["-m", "real_time"]
    runs = [[*in_parallel, *arguments], [*alone, *(arguments or ["tests/audio"])]]
    statuses = set(map(_run_pytest, runs))
    return max(statuses - {_NO_TESTS_SELECTED}, default=_NO_TESTS_SELECTED)


def _run_pytest(arguments: list[str]) -> int:
    """Return pytest's exit status. If only a few window tests fail, they get one more run, alone."""
    pytest, record = [VENV.python, "-m", "pytest"], ROOT / ".pytest_cache" / "v" / "cache" / "lastfailed"
    record.unlink(missing_ok=True)
    status = subprocess.call([*pytest, *arguments], cwd=ROOT)
    failed = json.loads(record.read_bytes()) if status == _TESTS_FAILED and record.exists() else {}
    if not 0 < len(failed) <= _MOST_RERUNS or not all(
        name.startswith("tests/gui/") and "::" in name for name in failed
    ):
        return status
    say(f"Running these again alone. If they pass then, they race with the window and need mending: {list(failed)}")
    return subprocess.call([*pytest, "--last-failed", "tests/gui"], cwd=ROOT)


def check() -> None:
    VENV.ensure(environment.DEVELOPMENT)
    failed = []
    for line in ("ruff check .", "ruff format --check .", "mypy", "lint-imports"):
        say(line)
        program, *arguments = line.split()
        if subprocess.call([VENV.program(program), *arguments], cwd=ROOT):
            failed.append(line)
    if failed:
        raise StepError(f"Failed: {', '.join(failed)}")


def main(arguments: list[str]) -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of many child processes compiles everything anew.
    command, *rest = arguments or [""]
    with_arguments = {"run": open_app, "test": run_tests, "test-windows": wine_suite.run_tests}
    without_arguments = {"check": check, "build": building.build, "build-windows": building.build_windows}
    try:
        if command in with_arguments:
            return with_arguments[command](rest)
        if command in without_arguments and not rest:
            without_arguments[command]()
            return 0
    except StepError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    asked = bool({"-h", "--help"} & set(arguments))
    print(f"usage: python packaging/bootstrap.py COMMAND\n\n{__doc__}", file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
