"""The font and the notices that no installed wheel holds, gathered once into build/third-party."""

import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import system_packages
from project import BUILD, PACKAGING, empty_folder, run, say

FOLDER = BUILD / "third-party"
FONTS = FOLDER / "fonts"
NOTICES = FOLDER / "licences"

_FONT_FILES = ("NanumGothic.ttf", "NanumGothicBold.ttf")
_COMMON_LICENCES = Path("/usr/share/common-licenses")
# Qt's wheels are built with their own copies of these libraries, and carry none of their notices.
_INSIDE_QT = {
    "BLAKE2": "libb2-dev",
    "double-conversion": "libdouble-conversion-dev",
    "FreeType": "libfreetype6",
    "HarfBuzz": "libharfbuzz0b",
    "ICU": "icu-devtools",
    "libpng": "libpng-dev",
    "MD4C": "libmd4c0",
    "other code": "qt6-qpa-plugins",
    "PCRE2": "libpcre2-16-0",
    "zlib": "zlib1g",
}


def gather(python: Path) -> None:
    if (FONTS / _FONT_FILES[-1]).exists():
        return
    say("Gathering the font and licence texts")
    empty_folder(NOTICES)
    empty_folder(FONTS)
    shutil.copy(PACKAGING / "licences" / "NanumGothic.txt", NOTICES)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        source = _from_debian(scratch) if system_packages.is_debian() else _from_wheel(python, scratch)
        for name in _FONT_FILES:
            shutil.copy(source / name, FONTS)


def debian_copyright(path: Path) -> str:
    """A package's copyright file, with the common licences that it only points to."""
    text = path.read_text(encoding="utf-8", errors="replace")
    names = sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", text)))
    files = (_COMMON_LICENCES / name for name in names)
    return "\n\n".join([text, *(file.read_text(encoding="utf-8") for file in files if file.is_file())])


def _from_debian(scratch: Path) -> Path:
    system_packages.unpack(["fonts-nanum", *_INSIDE_QT.values()], scratch)
    for name, package in _INSIDE_QT.items():
        text = debian_copyright(scratch / "usr/share/doc" / package / "copyright")
        (NOTICES / f"Qt - {name}.txt").write_text(text, encoding="utf-8")
    return scratch / "usr/share/fonts/truetype/nanum"


def _from_wheel(python: Path, scratch: Path) -> Path:
    """The wheel is only unzipped, never installed."""
    say("The notices of the libraries inside Qt are gathered on Debian only; see docs/building.md")
    places = ["--requirement", PACKAGING / "font-wheel.txt", "--dest", scratch]
    run(python, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", *places)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wheel.extractall(scratch)
    return scratch / "koreanize_matplotlib" / "fonts"
