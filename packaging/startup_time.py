"""Measures the time from starting the Linux bundle to its first painted window. Run it after `bootstrap.py build`."""

import mmap
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from project import DIST, NAME
from screen import virtual_screen

RUNS = 11
_WATCHED_ROW = 150
_PATIENCE_SECONDS = 30


def is_painted(screen: mmap.mmap) -> bool:
    """Whether a row of the screen, which Xvfb keeps as an XWD file, has anything but black in it."""
    header = struct.unpack_from(">25I", screen)
    header_bytes, row_bytes, colours = header[0], header[12], header[19]
    start = header_bytes + 12 * colours + _WATCHED_ROW * row_bytes
    return any(screen[start : start + row_bytes : 4])


def one_start(program: Path, home: Path) -> tuple[float, bool]:
    """The seconds to the first paint, and whether the window's process had loaded scipy by then."""
    with virtual_screen("-fbdir", str(home)) as display, (home / "Xvfb_screen0").open("rb") as file:
        screen = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        started = time.perf_counter()
        with subprocess.Popen([program], env={"DISPLAY": display, "HOME": str(home), "LANG": "C.UTF-8"}) as window:
            try:
                while not is_painted(screen):
                    if window.poll() is not None or time.perf_counter() - started > _PATIENCE_SECONDS:
                        sys.exit("No window appeared.")
                    time.sleep(0.005)
                return time.perf_counter() - started, b"/scipy/" in Path(f"/proc/{window.pid}/maps").read_bytes()
            finally:
                window.kill()


def main() -> None:
    program = DIST / NAME / NAME
    if not program.exists():
        sys.exit("There is no bundle. Run: python3 packaging/bootstrap.py build")
    with tempfile.TemporaryDirectory() as home:
        seconds, scipy_loaded = zip(*(one_start(program, Path(home)) for _ in range(RUNS)), strict=True)
    print(f"median {statistics.median(seconds):.2f} s, from {min(seconds):.2f} to {max(seconds):.2f} s in {RUNS} runs")
    print(f"scipy was loaded before the first window in {sum(scipy_loaded)} runs")


if __name__ == "__main__":
    main()
