"""Where things are, and how the build scripts run a command."""

import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

NAME = "cpcer-desktop"
PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
PACKAGE = ROOT / "cpcer_desktop"
CONSTRAINTS = PACKAGING / "constraints.txt"
BUILD = ROOT / "build"
DIST = ROOT / "dist"
VERSION: str = runpy.run_path(str(PACKAGE / "version.py"))["__version__"]


class StepError(Exception):
    """A step failed for a reason that the user can act on; shown without a traceback."""


def say(text: str) -> None:
    print(f"==> {text}", flush=True)


def run(*command: object, **options: Any) -> subprocess.CompletedProcess[Any]:
    """Run a command, by default in the project's folder, and stop the build if it fails."""
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, check=True, **{"cwd": ROOT, **options})
    except subprocess.CalledProcessError as error:
        problem = f"This command failed with status {error.returncode}:\n  {shlex.join(words)}"
        raise StepError(f"{error.output}\n{problem}" if error.output else problem) from None
    except subprocess.TimeoutExpired as error:
        raise StepError(f"This command did not end in {error.timeout:.0f} s:\n  {shlex.join(words)}") from None
    except FileNotFoundError:
        raise StepError(f"{words[0]} was not found. Install it and run this command again.") from None


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def four_numbers(version: str) -> tuple[int, ...]:
    """A version as Windows stores it: 1.2rc1 is (1, 2, 0, 0)."""
    release = re.split(r"[^\d.]", version)[0].strip(".").split(".")
    return (*map(int, release), 0, 0, 0)[:4]
