"""The files in dist/ that are handed to users."""

import hashlib
import platform
import shutil
import sys
import tarfile
from pathlib import Path

from project import DIST, NAME, PACKAGING, VERSION

WINDOWS = f"{NAME}-{VERSION}-windows-x64"


def add_menu_entry(bundle: Path, icon: Path) -> None:
    shutil.copytree(PACKAGING / "linux", bundle, dirs_exist_ok=True)
    shutil.copy(icon, bundle / f"{NAME}.png")


def write_tar(bundle: Path) -> None:
    system = "macos" if sys.platform == "darwin" else sys.platform
    path = DIST / f"{NAME}-{VERSION}-{system}-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(bundle, NAME, filter=_without_owner)


def write_portable_zip(bundle: Path) -> None:
    shutil.make_archive(str(DIST / f"{WINDOWS}-portable"), "zip", bundle.parent, bundle.name)


def write_sums(folder: Path) -> list[Path]:
    """In the form that `sha256sum --check` reads. Returns the files that it lists."""
    files = [path for path in sorted(folder.glob(f"{NAME}-{VERSION}-*")) if path.is_file()]
    lines = (f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in files)
    (folder / "SHA256SUMS").write_text("".join(lines), encoding="utf-8", newline="\n")
    return files


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member
