"""What goes into the bundle beyond what PyInstaller finds, and what stays out."""

from fnmatch import fnmatch
from pathlib import Path, PurePath

# PyInstaller's form: the name in the bundle, the source file, the kind.
Entry = tuple[str, str, str]

EXCLUDED_MODULES = [
    "_hashlib",  # hashlib has its own code too; this one would bring OpenSSL.
    "_ssl",
    "ctranslate2.converters",
    "curses",
    "huggingface_hub",
    "lxml.isoschematron",
    "lxml.objectify",
    "pkg_resources",
    "readline",
    "scipy.integrate",
    "scipy.interpolate",
    "scipy.stats",
    "setuptools",
    "ssl",
    "tkinter",
    "torch",
    "yaml",
]
_UNWANTED_FILES = [
    "cudnn*.dll",  # The model runs on the processor.
    "opengl32sw.dll",
    # The system's copies are at least as new as ours, and its own libraries may need that.
    "libgcc_s.so*",
    "libstdc++.so*",
]


def package_modules(package: Path) -> list[str]:
    """Every module, so that one imported by name at run time is there too."""
    paths = (path.relative_to(package.parent).with_suffix("") for path in sorted(package.rglob("*.py")))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def package_data(package: Path) -> list[tuple[str, str]]:
    files = (path for path in sorted(package.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return [(str(path), str(path.parent.relative_to(package.parent))) for path in files if path.suffix != ".py"]


def is_wanted(entry: Entry) -> bool:
    path = PurePath(entry[0])
    if path.suffix == ".qm":
        return path.name == "qtbase_ko.qm"
    return not any(fnmatch(path.name, pattern) for pattern in _UNWANTED_FILES)


def bundled(kind: str, files: list[Path]) -> list[Entry]:
    """Files that the app looks for in cpcer_desktop/bundled/`kind`."""
    return [(str(PurePath("cpcer_desktop", "bundled", kind, file.name)), str(file), "DATA") for file in files]
