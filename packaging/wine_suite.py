"""The tests, run with the Windows Python under Wine."""

import building
import speech_model
import wine
from project import PACKAGING, ROOT, say

_TOOLS = ("colorama", "grimp", "hypothesis", "psutil", "pytest", "pytest-qt", "pytest-xdist", "python-docx")
_FONTS = "/usr/share/fonts/truetype/nanum"
CANNOT_RUN = PACKAGING / "windows" / "not-under-wine.txt"


def left_out() -> list[str]:
    lines = CANNOT_RUN.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def run_tests(arguments: list[str]) -> int:
    wine.require_host()
    building.FREEZER.create()
    speech_model.ensure_if_possible(building.FREEZER)
    with wine.session(building.FREEZER.python) as windows:
        # Apart from the app's libraries, or PyInstaller would follow optional imports into them.
        tools = wine.install_wheels(building.FREEZER.python, _TOOLS, wine.CACHE / "test-tools")
        say(f"Running the tests under Wine, less those in {CANNOT_RUN.relative_to(ROOT)}")
        return windows.show_python(
            *("-m", "pytest", "-p", "no:cacheprovider", "--numprocesses=logical", "--dist=worksteal"),
            *(f"--deselect={name}" for name in left_out()),
            *arguments,
            PYTHONPATH=";".join(map(wine.windows_path, (ROOT, tools))),
            WINEQT_QPA_FONTDIR=f"Z:{_FONTS}",  # Wine drops QT_ variables, and hands these on without the prefix.
            KMP_AFFINITY="disabled",  # See freeze/start/wine_hook.py.
            CI="",  # The other scorers need a compiler.
        )
