"""Compiles windows/installer.nsi for a bundle."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from project import NAME, PACKAGING, StepError, four_numbers, run


def find_makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if found := shutil.which("makensis") or shutil.which("makensis", path=usual):
        return found
    raise StepError("The installer needs NSIS 3. Install it (on Windows: winget install NSIS.NSIS) and try again.")


def removal_script(bundle: Path) -> str:
    """Names every file and folder, so that uninstalling cannot delete what the user has put beside them."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):  # A folder's contents come before the folder.
        name = "\\".join(path.relative_to(bundle).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def write_installer(bundle: Path, artwork: Path, version: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        removal = Path(scratch, "removal.nsh")
        removal.write_text(removal_script(bundle), encoding="utf-8-sig")
        values = {
            "NAME": NAME,
            "VERSION": version,
            "FOUR_NUMBERS": ".".join(map(str, four_numbers(version))),
            "BUNDLE_FILES": bundle / "*",
            "SIZE_KB": sum(path.stat().st_size for path in bundle.rglob("*") if path.is_file()) // 1024,
            "ICON": artwork / "icon.ico",
            "PANEL": artwork / "installer.bmp",
            "REMOVAL": removal,
            "OUTPUT": output,
            # NSIS for Windows makes only 32-bit installers, and 64-bit Wine runs only 64-bit ones.
            "TARGET": "x86-unicode" if sys.platform == "win32" else "amd64-unicode",
        }
        defines = [f"-D{name}={value}" for name, value in values.items()]
        script = PACKAGING / "windows" / "installer.nsi"
        run(find_makensis(), "-V2", "-INPUTCHARSET", "UTF8", *defines, script, env=os.environ | {"LC_ALL": "C.UTF-8"})
