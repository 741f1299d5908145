"""The part of a file's name that says which recording it is."""

import re
import unicodedata
from pathlib import PurePath

from cpcer_desktop.core.patterns import regex
from cpcer_desktop.core.problems import Side

_MARKERS: dict[Side, str] = {
    "ref": "reference|ref|gt|정답지|정답",
    "hyp": "hypothesis|hyp|pred|asr|stt|인식[ _]?결과|인식",
}
_MARKER = "|".join(f"(?P<{side}>{names})" for side, names in _MARKERS.items())
_TRAILING = regex(rf"(?:^|[._\-\s]+)(?:{_MARKER})\s*$", re.IGNORECASE)
_LEADING = regex(rf"^\s*(?:{_MARKER})[._\-\s]+", re.IGNORECASE)
_EXTENSION = regex(r"(?<=.)\.(?=\d*[a-z])[a-z\d]{1,8}$", re.IGNORECASE)
_RUNS = regex(r"(\d*)(\D*)")
_SEPARATOR = regex(r"[._\-\s]")
_COPY_NUMBER = regex(r"\((\d+)\)")
_REVISION = regex(
    r"(?:[._\-\s](?:v(?:er)?\.?\d{1,2}|final|(?:수정|최종|재납품)본?\d?)|\s?\((?:\d{1,2}|수정본?|최종본?)\))$",
    re.IGNORECASE,
)


def _role_of(match: re.Match[str] | None) -> Side | None:
    return None if match is None else "ref" if match["ref"] else "hyp"


def name_and_role(relative: PurePath, *, roles_in_folders: bool = False) -> tuple[str, Side | None]:
    """`day1/S01.ref.txt` is ("day1/S01", "ref")."""
    *folders, name = (unicodedata.normalize("NFC", part) for part in relative.parts)
    if not _TRAILING.search(name):
        name = _EXTENSION.sub("", name)
    role = _role_of(_TRAILING.search(name))
    name = _TRAILING.sub("", name)
    role = role or _role_of(_LEADING.search(name))
    name = _LEADING.sub("", name)
    if roles_in_folders:
        role = role or next(filter(None, (_role_of(_TRAILING.fullmatch(folder)) for folder in folders)), None)
        folders = [folder for folder in folders if not _TRAILING.fullmatch(folder)]
    return "/".join(filter(None, [*folders, name.strip()])), role


def name_of(file: PurePath) -> str:
    """For a file given on its own, whose folders are no part of its name."""
    return (file.name and name_and_role(PurePath(file.name))[0]) or file.stem


def key_of(name: str) -> str:
    return "".join(unicodedata.normalize("NFC", name).lower().split())


def shorter_keys(name: str) -> set[str]:
    """The keys that this name extends at a separator: `s01.whisper` extends `s01`."""
    return {key_of(name[: match.start()]) for match in _SEPARATOR.finditer(name, name.rfind("/") + 2)} - {key_of(name)}


def name_parts(file: PurePath) -> list[str]:
    """`갑_상담-01.hyp.txt` is 갑, 상담 and 01."""
    stem, dot, last = _EXTENSION.sub("", unicodedata.normalize("NFC", file.name)).rpartition(".")
    return re.findall(r"[^_\-\s]+", stem if dot and _TRAILING.fullmatch(last) else stem + dot + last)


def file_key(name: str) -> str:
    """The key without its folders."""
    return key_of(name.rpartition("/")[2])


def bare_key(name: str) -> str:
    """Without folders and the marks of a revision, as in `갑/a01.hyp_v2 (1)`."""
    bare = name.rpartition("/")[2]
    while (shorter := _TRAILING.sub("", _REVISION.sub("", bare))) not in ("", bare):
        bare = shorter
    return key_of(bare)


def copy_numbers(name: str) -> tuple[int, ...]:
    """Return the bracketed numbers that `bare_key` drops. `call (1)` and `call (2)` may well be two recordings."""
    bare, numbers = name.rpartition("/")[2], []
    while (shorter := _TRAILING.sub("", _REVISION.sub("", bare))) not in ("", bare):
        numbers += _COPY_NUMBER.findall(bare[len(shorter) :])
        bare = shorter
    return tuple(map(int, reversed(numbers)))


def folder_keys(name: str) -> tuple[str, ...]:
    """Return the keys of the name's folders, without marks of a revision or folders that only name a side."""
    folders = (folder for folder in name.split("/")[:-1] if folder.strip(".") and not _TRAILING.fullmatch(folder))
    return tuple(bare_key(folder) + "".join(f"({number})" for number in copy_numbers(folder)) for folder in folders)


def folders_agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether both could lead to one file, because one only leaves out the other's outer folders."""
    return all(a == b for a, b in zip(reversed(first), reversed(second), strict=False))


def natural_order(name: str) -> list[tuple[int, str]]:
    """Puts S2 before S10."""
    runs = _RUNS.findall(name.casefold())
    return [(len(value := digits.lstrip("0")) + bool(digits), value + rest) for digits, rest in runs]
