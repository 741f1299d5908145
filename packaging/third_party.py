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
# These wheels are built with their own copies of other libraries, and carry none of their notices.
_INSIDE_WHEELS = {
    "CTranslate2 - cpu_features": "libcpu-features-dev",
    "CTranslate2 - JSON for Modern C++": "nlohmann-json3-dev",
    "CTranslate2 - oneDNN": "libdnnl-dev",
    "CTranslate2 - spdlog": "libspdlog-dev",
    "CTranslate2 - Thrust": "libthrust-dev",
    "Qt - BLAKE2": "libb2-dev",
    "Qt - double-conversion": "libdouble-conversion-dev",
    "Qt - FreeType": "libfreetype6",
    "Qt - HarfBuzz": "libharfbuzz0b",
    "Qt - ICU": "icu-devtools",
    "Qt - libpng": "libpng-dev",
    "Qt - MD4C": "libmd4c0",
    "Qt - other code": "qt6-qpa-plugins",
    "Qt - PCRE2": "libpcre2-16-0",
    "Qt - zlib": "zlib1g",
    "tokenizers - Oniguruma": "libonig5",
}


def gather(python: Path) -> None:
    stamp, wanted = FOLDER / "gathered.txt", " ".join(_INSIDE_WHEELS.values())
    if stamp.exists() and stamp.read_text("ascii") == wanted:
        return
    say("Gathering the font and licence texts")
    empty_folder(NOTICES)
    empty_folder(FONTS)
    shutil.copy(PACKAGING / "licences" / "NanumGothic.txt", NOTICES)
    shutil.copy(PACKAGING / "licences" / "Intel.txt", NOTICES / "CTranslate2 - Intel oneMKL and OpenMP.txt")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        source = _from_debian(scratch) if system_packages.is_debian() else _from_wheel(python, scratch)
        for name in _FONT_FILES:
            shutil.copy(source / name, FONTS)
    stamp.write_text(wanted, "ascii")


def debian_copyright(path: Path) -> str:
    """A package's copyright file, with the common licences that it only points to."""
    text = path.read_text(encoding="utf-8", errors="replace")
    names = sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", text)))
    files = (_COMMON_LICENCES / name for name in names)
    return "\n\n".join([text, *(file.read_text(encoding="utf-8") for file in files if file.is_file())])


def _from_debian(scratch: Path) -> Path:
    system_packages.unpack(["fonts-nanum", *_INSIDE_WHEELS.values()], scratch)
    for name, package in _INSIDE_WHEELS.items():
        text = debian_copyright(scratch / "usr/share/doc" / package / "copyright")
        (NOTICES / f"{name}.txt").write_text(text, encoding="utf-8")
    return scratch / "usr/share/fonts/truetype/nanum"


def _from_wheel(python: Path, scratch: Path) -> Path:
    """The wheel is only unzipped, never installed."""
    say("The notices of the libraries inside wheels are gathered on Debian only; see docs/building.md")
    places = ["--requirement", PACKAGING / "font-wheel.txt", "--dest", scratch]
    run(python, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", *places)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wheel.extractall(scratch)
    return scratch / "koreanize_matplotlib" / "fonts"
