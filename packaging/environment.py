"""Virtual environments with pinned versions, filled on demand."""

import hashlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import system_packages
from project import CONSTRAINTS, ROOT, run, say

APP = ("--editable", ".")
DEVELOPMENT = ("--editable", ".[dev]")
ORACLES = ("--editable", ".[oracles]")
SPEECH = ("--editable", ".[speech]", "huggingface_hub")
FREEZER = ("--editable", ".", "pyinstaller")


def fingerprint() -> str:
    """Changes when an install may give something else: other requirements, other pins, a moved checkout."""
    texts = [(ROOT / "pyproject.toml").read_bytes(), CONSTRAINTS.read_bytes(), ROOT]
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Environment:
    folder: Path

    def program(self, name: str) -> Path:
        return self.folder / "Scripts" / f"{name}.exe" if os.name == "nt" else self.folder / "bin" / name

    @property
    def python(self) -> Path:
        return self.program("python")

    def ensure(self, requirements: tuple[str, ...]) -> None:
        """Install once; later calls only look at a stamp."""
        self.create()
        stamp, current = self.folder / "installed.txt", fingerprint()
        lines = stamp.read_text("ascii").splitlines() if stamp.exists() else []
        done = lines if lines[:1] == [current] else [current]
        if " ".join(requirements) in done:
            return
        say(f"Installing {' '.join(requirements[1:])} into {self.folder}; this can take a few minutes")
        run(self.python, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS, *requirements)
        # Every set of requirements includes the app.
        stamp.write_text("\n".join([*done, " ".join(requirements), " ".join(APP)]), "ascii")

    def create(self) -> None:
        # An environment's scripts hold its absolute path, so a moved one is made again.
        origin = self.folder / "made-at"
        if self.python.exists() and origin.exists() and origin.read_bytes() == os.fsencode(self.folder):
            return
        if origin.exists():
            shutil.rmtree(self.folder)
        system_packages.ensure(system_packages.for_this_python("python{}-venv"), required=True)
        say(f"Making {self.folder}")
        run(sys.executable, "-m", "venv", self.folder)
        origin.write_bytes(os.fsencode(self.folder))
