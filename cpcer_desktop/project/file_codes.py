"""Tell which delivered file a table's row was written for, without the table naming any of the user's folders.

Equal errors have equal ids in all files, and two transcribers' files often have one name. So each row carries short
checksums of its file's folder, name and content.
"""

import hashlib
import os
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from cpcer_desktop.project.file_names import folder_keys, name_and_role
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.private_names import NameMasker
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.user_tables import FileName
from cpcer_desktop.review.categories import CATEGORY_LABELS, Category
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

_CODE = regex(r"f([\da-f]{6})([\da-f]{6})([\da-f]{6})([0-7])")
_CATEGORIES: tuple[Category | None, ...] = (None, *CATEGORY_LABELS)
_NO_FILE = "0" * 6
_ROUND_WORDS = (
    r"납품본?|재납품|수정[본전후]?|최종본?|원본|이전|신규|\d차|[rv]\d|"
    r"delivery|delivered|hyp|round|final|fixed|corrected|revised|old|new|before|after|first|second|previous|next"
)
# A folder that is named only in such words, each perhaps with a number, tells when a file came and not from whom.
_ROUND_FOLDER = regex(rf"(?:(?:{_ROUND_WORDS})(?:[_-]?\d)?[_-]?)*")


class FileCode(NamedTuple):
    """The checksums of a file's folder and name, which ignore marks of a revision, and of its content as read."""

    folder: str
    name: str
    content: str

    def written(self, category: Category | None) -> str:
        """Return the code for a row, with any category that the program gave it, so that a person's is noticed."""
        return f"f{''.join(self)}{_CATEGORIES.index(category)}"  # A spreadsheet must not take it for a number.


def parse_code(cell: str) -> tuple[FileCode | None, Category | None]:
    """Return a row's file and the category that the program gave it. Any other text in the cell says nothing."""
    if match := _CODE.fullmatch(cell.lower()):
        return FileCode(match[1], match[2], match[3]), _CATEGORIES[int(match[4])]
    return None, None


def file_code(result: FileResult) -> FileCode:
    side = _delivered_sides(result.job)[0]
    as_read = side.source.sha256 if side.source else result.hashes[side is result.job.hypothesis]
    return FileCode(*_place(side), (as_read or _NO_FILE)[: len(_NO_FILE)])


def places_of(job: ScoringJob) -> set[tuple[str, str]]:
    """Return the checksums of the folder and the name of each round of a job's file."""
    return set(map(_place, _delivered_sides(job)))


class MovedFileFinder:
    """Recognizes a coded file in another place or under another name, listing each folder only once."""

    def __init__(self) -> None:
        self._subfolders, self._names = cache(_subfolders_by_checksum), cache(_name_checksums)

    def is_in(self, job: ScoringJob, code: FileCode) -> bool:
        """Return whether a round of the job has the coded file's content, and that file does not lie beside it."""
        for side in _delivered_sides(job):
            with suppress(InputError, OSError):
                sha256 = (side.source or side.current_source()).sha256 or ""
                if sha256.startswith(code.content) and not self._lies_beside(side, code):
                    return True
        return False

    def _lies_beside(self, side: PairSide, code: FileCode) -> bool:
        if side.path is None or side.is_withheld or not (folder := _folder_of(side.path)).is_dir():
            return False
        if _folder_checksum(folder) == code.folder:
            return side.column is not None or code.name in self._names(folder)
        return any(code.name in self._names(other) for other in self._subfolders(folder.parent).get(code.folder, ()))


def _subfolders_by_checksum(parent: Path) -> dict[str, list[Path]]:
    """Return a folder and its subfolders, apart from those that are named as holding references."""
    folders: dict[str, list[Path]] = {}
    for folder in (parent, *filter(Path.is_dir, parent.iterdir())):
        if name_and_role(PurePath(folder.name, "_"), roles_in_folders=True)[1] != "ref":
            folders.setdefault(_folder_checksum(folder), []).append(folder)
    return folders


def _name_checksums(folder: Path) -> set[str]:
    return {_name_checksum(path.name, None) for path in folder.iterdir()}


def _delivered_sides(job: ScoringJob) -> tuple[PairSide, ...]:
    return (job.reference if job.hypothesis.is_blank else job.hypothesis), *job.earlier


def _place(side: PairSide) -> tuple[str, str]:
    if side.path is None:
        return _NO_FILE, _NO_FILE
    return _folder_checksum(_folder_of(side.path)), _name_checksum(side.path.name, side.column)


def _folder_of(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute())).parent


@lru_cache(maxsize=1024)
def _folder_checksum(folder: Path) -> str:
    keys = folder_keys(f"{folder.as_posix()}/")
    return _checksum("/".join([key for key in keys if not _ROUND_FOLDER.fullmatch(key)]))


def _name_checksum(name: str, column: str | None) -> str:
    # Anyone could try all phone numbers against a checksum of the true name.
    return _checksum(f"{FileName.parse(NameMasker([name]).mask(name)).keys[-1]}\n{column or ''}")


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[: len(_NO_FILE)]
