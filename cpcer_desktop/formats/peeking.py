"""What a batch needs to know of a file before it is scored. Reading thousands in full just to pair them is slow."""

import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from cpcer_desktop.core.limits import MAX_FILE_BYTES
from cpcer_desktop.formats.patterns import regex

_HEAD_BYTES, _HEADER_BYTES = 16_384, 2_048
_RECORDING_KEYS = (b"session", b"recording", b'"document"', b"=== sheet:")
_NIST_LINE = regex(r"\n *+\S++[ \t]++\S++[ \t]++(?:\S++[ \t]++)?\d[\d.,]*+[ \t]++\d[\d.,]*+\s", re.ASCII)
_RECORDING_HEADERS = ("session", "recording", "file", "audio", "wav", "path", "파일", "세션")


def _head(path: Path, size: int = _HEAD_BYTES) -> bytes:
    """Without NUL bytes, so that ASCII is found in UTF-16 too. An unreadable file is reported when it is scored."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(size).replace(b"\0", b"")
    return b""


def may_hold_recordings(path: Path) -> bool:
    """A file with several that slips through is refused when it is scored, never joined."""
    head, suffix = _head(path).lower(), path.suffix.lower()
    if suffix in (".xlsx", ".xlsm") or any(key in head for key in _RECORDING_KEYS):
        return True
    spellings = (word.encode(codec) for word in _RECORDING_HEADERS for codec in ("utf-8", "cp949", "utf-16-le"))
    if suffix in (".csv", ".tsv", ".txt") and any(word.lower() in head[:_HEADER_BYTES] for word in spellings):
        return True
    return _NIST_LINE.search("\n" + head.decode("latin-1").replace("\r", "\n")) is not None


def side_files_of(path: Path) -> set[Path]:
    """The text files that an AI Hub JSON takes its words from. They are no transcripts of their own."""
    if path.suffix.lower() != ".json" or b'"textPath"' not in _head(path):
        return set()
    names = re.findall(r'"textPath"\s*:\s*"([^"]+)"', _head(path, MAX_FILE_BYTES).decode(errors="replace"))
    return {path.parent / PureWindowsPath(name).name for name in names}
