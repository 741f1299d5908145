"""Work out from a file's name which recording it belongs to, and find that recording's audio file."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath, PureWindowsPath

from cpcer_desktop.formats import AUDIO_SUFFIXES
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import Side

WORK_FILE_SUFFIX = ".cpcer"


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
    """Split a path into the recording's name and its side: `day1/S01.ref.txt` gives ("day1/S01", "ref")."""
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


def look_swapped(reference: PurePath, hypothesis: PurePath) -> bool:
    """Return whether the files' names, or else the folders in which their paths differ, name the opposite sides."""
    ref_role, hyp_role = (name_and_role(PurePath(path.name))[1] for path in (reference, hypothesis))
    if ref_role != hyp_role:
        return ref_role == "hyp" or hyp_role == "ref"
    # One folder named `stt` says little about what lies in it, so here both sides must be contradicted.
    ref_roles, hyp_roles = (
        {
            _role_of(_TRAILING.search(unicodedata.normalize("NFC", name)))
            for name in set(path.parent.parts) - set(other.parent.parts)
        }
        - {None}
        for path, other in ((reference, hypothesis), (hypothesis, reference))
    )
    return (ref_roles, hyp_roles) == ({"hyp"}, {"ref"})


def file_display_name(file: PurePath) -> str:
    """Return the recording's name for a file given on its own, whose folders are no part of the name."""
    return (file.name and name_and_role(PurePath(file.name))[0]) or file.stem


def name_key(name: str) -> str:
    """Return a name in the form by which names are compared: composed, in lower case and without spaces."""
    return "".join(unicodedata.normalize("NFC", name).lower().split())


def prefix_keys(name: str) -> set[str]:
    """Return the keys of a name's prefixes that end at a separator: `s01.whisper` gives `s01`."""
    return {name_key(name[: match.start()]) for match in _SEPARATOR.finditer(name, name.rfind("/") + 2)} - {
        name_key(name)
    }


def name_parts(file: PurePath) -> list[str]:
    """Split a file's name at its separators: `갑_상담-01.hyp.txt` gives 갑, 상담 and 01."""
    stem, dot, last = _EXTENSION.sub("", unicodedata.normalize("NFC", file.name)).rpartition(".")
    return re.findall(r"[^_\-\s]+", stem if dot and _TRAILING.fullmatch(last) else stem + dot + last)


def key_without_folders(name: str) -> str:
    """Return the key of a name's last component."""
    return name_key(name.rpartition("/")[2])


def key_without_revision(name: str) -> str:
    """Return the key without folders, side markers and revision suffixes: `갑/a01.hyp_v2 (1)` gives `a01`."""
    bare = name.rpartition("/")[2]
    while (shorter := _TRAILING.sub("", _REVISION.sub("", bare))) not in ("", bare):
        bare = shorter
    return name_key(bare)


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
    return tuple(
        key_without_revision(folder) + "".join(f"({number})" for number in copy_numbers(folder)) for folder in folders
    )


def folders_agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Return whether both could lead to one file, because one only leaves out the other's outer folders."""
    return all(a == b for a, b in zip(reversed(first), reversed(second), strict=False))


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key that puts S2 before S10."""
    runs = _RUNS.findall(name.casefold())
    return [(len(value := digits.lstrip("0")) + bool(digits), value + rest) for digits, rest in runs]


def is_relative_path(written: str) -> bool:
    """Return whether a path from someone's file is relative, without touching the disk or the network."""
    return not PureWindowsPath(written).anchor


def without_outer_folders(written: str, depth: int = 0) -> str:
    """Cut a whole path from a user's table down to the file's name and so many folders. Any other name stays."""
    return written if is_relative_path(written) else "/".join(PureWindowsPath(written).parts[1:][-1 - depth :])


def find_recording(
    transcripts: Iterable[Path], recording_id: str | None = None, folder: Path | None = None
) -> Path | None:
    """Return the audio file named like a transcript, beside it or else anywhere in `folder`.

    Return `None` if there is none, or if several fit equally well.
    """
    return RecordingFinder().find(list(transcripts), recording_id, folder)


class RecordingFinder:
    """Finds the recordings of many transcripts as `find_recording` does, listing each folder only once."""

    def __init__(self) -> None:
        self._by_name: dict[tuple[Path, bool], dict[str, list[Path]]] = {}

    def find(self, transcripts: list[Path], recording_id: str | None, folder: Path | None) -> Path | None:
        names = [recording_id] if recording_id else [file_display_name(path) for path in transcripts]
        places = [self._listed(parent, is_deep=False) for parent in dict.fromkeys(path.parent for path in transcripts)]
        if folder:
            places.append(self._listed(folder, is_deep=True))
        exact = {name_key(name) for name in names}
        stems = [] if recording_id else map(_longest_stem, names)
        for keys in (exact, set(map(key_without_revision, names)), *stems):
            for files in places:
                if matching := [file for key in sorted(keys) for file in files.get(key, ())]:
                    return _unambiguous_file(matching, {path.parent.name for path in transcripts})
        return None

    def recordings_in(self, folder: Path) -> list[Path]:
        """Return the audio files in a folder and its subfolders. Of one name, the preferred format comes first."""
        return [file for files in self._listed(folder, is_deep=True).values() for file in files]

    def _listed(self, folder: Path, is_deep: bool) -> dict[str, list[Path]]:
        if (folder, is_deep) not in self._by_name:
            files = self._by_name[folder, is_deep] = {}
            listed = sorted(_recordings_in(folder, is_deep))
            for file in sorted(listed, key=lambda path: AUDIO_SUFFIXES.index(path.suffix.lower())):
                files.setdefault(name_key(file_display_name(file)), []).append(file)
        return self._by_name[folder, is_deep]


def _longest_stem(name: str) -> set[str]:
    """Return the key without a dotted suffix: `s01.whisper` belongs to `s01`, but `s01_2` is another part."""
    stem, dot, tail = name.rpartition(".")
    return {name_key(stem)} & prefix_keys(name) if dot and not tail.isdigit() else set()


def _unambiguous_file(files: list[Path], transcript_folders: set[str]) -> Path | None:
    for candidates in (files, [file for file in files if file.parent.name in transcript_folders]):
        if len({file.parent for file in candidates}) == 1:
            return candidates[0]
    return None


def _recordings_in(folder: Path, is_deep: bool) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        yield from (Path(parent, name) for name in names if name.lower().endswith(AUDIO_SUFFIXES) and name[0] != ".")
        if not is_deep:
            return
