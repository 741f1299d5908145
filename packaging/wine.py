"""A Windows Python that runs under Wine, made once and shared by every checkout."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import system_packages
from project import CONSTRAINTS, ROOT, StepError, empty_folder, run, say
from screen import virtual_screen

# Outside the checkout, because a Wine prefix holds a link to the whole file system.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cpcer-desktop-build"
PREFIX = CACHE / "wine"
PYTHON_HOME = CACHE / "python"

_PYTHON = "3.11.16"  # 3.12 crashes under Wine 8 while importing scipy.
_PYSIDE = "6.9.3"  # Qt 6.10 and later link icuuc.dll, which Wine 8 lacks.
# pip reads environment markers as the host does, so what only Windows needs has to be named.
_TOOLS = ("pyinstaller", "pefile", "pywin32-ctypes")
_OVERRIDES = (
    "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winealsa.drv,winepulse.drv=;"
    "ucrtbase,msvcp140,msvcp140_1,msvcp140_2,vcruntime140,vcruntime140_1=n,b"
)


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _libraries() -> str:
    return ";".join(map(windows_path, (PYTHON_HOME, PYTHON_HOME / "Library" / "bin")))


@dataclass(frozen=True)
class Wine:
    environment: dict[str, str]

    def run(self, *command: object, timeout: float = 300, **more_environment: str) -> str:
        """Returns what the program printed. A pipe, because Python under Wine cannot start with a file as output."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        environment = self.environment | more_environment
        done = run("wine", *command, env=environment, encoding="utf-8", errors="replace", timeout=timeout, **streams)
        return str(done.stdout)

    def python(self, *arguments: object) -> str:
        return self.run(PYTHON_HOME / "python.exe", *arguments, timeout=1800, WINEPATH=_libraries(), PYTHONUTF8="1")

    def show_python(self, *arguments: str, **more_environment: str) -> int:
        """Prints as it goes, and returns the exit status. Files are in the system's code page, as users have it."""
        environment = self.environment | {"WINEPATH": _libraries(), "PYTHONUTF8": "0"} | more_environment
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = ["wine", str(PYTHON_HOME / "python.exe"), *arguments]
        with subprocess.Popen(command, env=environment, cwd=ROOT, bufsize=0, **streams) as python:
            while python.stdout and (output := python.stdout.read(4096)):
                print(output.decode(errors="replace"), end="", flush=True)
        return python.returncode

    def wait(self) -> None:
        """Until every program in the prefix has ended."""
        run("wineserver", "--wait", env=self.environment, timeout=300)


@contextmanager
def session(host_python: Path) -> Iterator[Wine]:
    _install_python()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    libraries = [*project["dependencies"], *project["optional-dependencies"]["speech"]]
    install_wheels(host_python, [*libraries, *_TOOLS], PYTHON_HOME / "Lib" / "site-packages")
    with virtual_screen() as display:
        settings = {"WINEPREFIX": str(PREFIX), "WINEARCH": "win64", "WINEDEBUG": "-all", "WINEDLLOVERRIDES": _OVERRIDES}
        wine = Wine({**os.environ, **settings, "DISPLAY": display, "LC_ALL": "C.UTF-8"})
        try:
            _make_prefix(wine)
            _add_random_number_library()
            yield wine
        finally:
            subprocess.run(["wineserver", "--kill"], env=wine.environment, check=False)


def require_host() -> None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise StepError("This command runs on x86-64 Linux. On Windows itself, use build or test.")
    tools = ["binutils-mingw-w64-x86-64", "fonts-nanum", "nsis", "wine", "wine64"]
    system_packages.ensure([*tools, *system_packages.VIRTUAL_SCREEN], required=True)


def _install_python() -> None:
    stamp = PYTHON_HOME / f"installed-{_PYTHON}"
    if stamp.exists():
        return
    if not shutil.which("micromamba"):
        raise StepError("The Windows Python comes through micromamba. Install it (see mamba.readthedocs.io) and retry.")
    say(f"Installing Python {_PYTHON} for Windows into {PYTHON_HOME}")
    empty_folder(CACHE)
    source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge"]
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--always-copy",
        "--prefix",
        PYTHON_HOME,
        *source,
        f"python={_PYTHON}",
    )
    for leftover in ("bin", "lib"):  # Laid out for Unix; to Windows, lib is the same folder as Lib.
        shutil.rmtree(PYTHON_HOME / leftover, ignore_errors=True)
    for record in PYTHON_HOME.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if (licences := Path(package["extracted_package_dir"], "info", "licenses")).is_dir():
            shutil.copytree(licences, PYTHON_HOME / "conda-licences" / package["name"])
    stamp.touch()


def install_wheels(host_python: Path, requirements: Sequence[str], folder: Path) -> Path:
    pins = re.sub(r"(?im)^(PySide6.\w+)==.*$", rf"\1=={_PYSIDE}", CONSTRAINTS.read_text("utf-8"))
    stamp, wanted = CACHE / f"installed-{folder.name}", "\n".join([*requirements, pins])
    if stamp.exists() and stamp.read_text("utf-8") == wanted:
        return folder
    say(f"Installing Windows wheels into {folder}")
    stamp.unlink(missing_ok=True)
    (CACHE / "constraints.txt").write_text(pins, "utf-8")
    target = ["--platform", "win_amd64", "--python-version", _PYTHON, "--only-binary=:all:", "--no-compile"]
    places = ["--constraint", CACHE / "constraints.txt", "--target", empty_folder(folder)]
    run(host_python, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", *target, *places, *requirements)
    stamp.write_text(wanted, "utf-8")
    return folder


def _make_prefix(wine: Wine) -> None:
    stamp = PREFIX / "ready"
    if stamp.exists():
        return
    say(f"Making the Wine prefix {PREFIX}")
    wine.run("wineboot", "--init")
    wine.run("winecfg", "-v", "win10")
    wine.wait()
    runtime = PREFIX / "drive_c/windows/system32/ucrtbase.dll"  # Wine's own lacks functions that numpy calls.
    runtime.unlink()
    shutil.copy(PYTHON_HOME / "ucrtbase.dll", runtime)
    stamp.touch()


def _add_random_number_library() -> None:
    """Give the prefix a function that tokenizers needs, which Windows 10 has and Wine 8 lacks."""
    library, exports = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll", CACHE / "bcryptprimitives.def"
    if not library.exists():
        exports.write_text("LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "ascii")
        run("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "--output", library, exports)
