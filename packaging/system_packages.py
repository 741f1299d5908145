"""The Debian packages that pip cannot install."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from project import StepError, run, say

# Qt blames libxcb-cursor0 whichever of these is missing.
QT = (
    "fontconfig",
    "fonts-nanum",
    "libdbus-1-3",
    "libegl1",
    "libgl1",
    "libglib2.0-0",
    "libpulse0",
    "libva-drm2",
    "libva2",
    "libx11-xcb1",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-sync1",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
    "libxrandr2",
)
# Most Korean Linux desktops have this font, whose lines are taller than NanumGothic's. CI tests with both.
SECOND_KOREAN_FONT = ("fonts-noto-cjk",)
VIRTUAL_SCREEN = ("xvfb",)
# For the tests that record what is played, and watch for sockets.
LISTENING = ("ffmpeg", "pulseaudio", "pulseaudio-utils", "strace")


def is_debian() -> bool:
    return sys.platform == "linux" and bool(shutil.which("apt-get") and shutil.which("dpkg-query"))


def for_this_python(*templates: str) -> list[str]:
    """Debian splits its own Python into several packages; a Python from elsewhere is already whole."""
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return [template.format(version) for template in templates] if sys.base_prefix == "/usr" else []


def missing(packages: Sequence[str]) -> list[str]:
    # Provides counts too: newer releases rename libglib2.0-0 to libglib2.0-0t64.
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    rows = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    installed = {name for row in rows if row.startswith("installed ") for name in row.replace(",", " ").split()}
    return [package for package in packages if package not in installed]


def ensure(packages: Sequence[str], *, required: bool = False) -> None:
    """Install what is missing if no password is needed. Otherwise print the command, and stop only if `required`."""
    if not is_debian() or not (wanted := missing(packages)):
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *wanted]
    problem = "These system packages are missing"
    if (as_root := _root_prefix()) is not None:
        say(f"Installing system packages: {' '.join(wanted)}")
        subprocess.run([*as_root, "apt-get", "update"], check=False)  # One dead source must not stop the rest.
        try:
            run(*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *install)
            return
        except StepError:
            problem = "These system packages could not be installed"
    advice = f"{problem}. To install them, run:\n  sudo apt-get update && sudo {shlex.join(install)}"
    if required:
        raise StepError(advice)
    say(advice)


def unpack(packages: Sequence[str], folder: Path) -> None:
    """Put the packages' files under `folder` without installing them."""
    download = ["apt-get", "download", "--quiet=2", *packages]
    if subprocess.run(download, cwd=folder, capture_output=True, check=False).returncode:
        if (as_root := _root_prefix()) is None:
            raise StepError("apt's package lists are missing or old. Run this, then try again:\n  sudo apt-get update")
        subprocess.run([*as_root, "apt-get", "update"], check=False)
        run(*download, cwd=folder)
    for archive in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", archive, folder)


def _root_prefix() -> list[str] | None:
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0:
        return ["sudo", "-n"]
    return None
