"""AI Hub conversations whose words are in text files beside the JSON."""

import json
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from cpcer_desktop.core.limits import MAX_FILE_BYTES, MEGABYTE
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats.json_files.parsing import MEMBER, ParsedJson
from cpcer_desktop.formats.json_files.syntax import is_json, listed, lookup
from cpcer_desktop.i18n import Message


def missing_text_file(path: str, line: int) -> InputError:
    text = Message(
        "The text of this turn is in “{name}”, which could not be read. "
        "Open the JSON from the folder that also holds its text files.",
        name=PureWindowsPath(path).name,
    )
    return InputError("missing_text_file", text, line)


def with_side_texts(text: str, folder: Path, read: Callable[[Path], str]) -> str:
    """The JSON with each turn's text written into it, so that it can be edited and saved as one file."""
    if '"textPath"' not in text or not is_json(text):
        return text
    try:
        parsed = ParsedJson(text)
    except InputError:
        return text  # It opens as it is, and reading it tells the fault.
    pieces: list[str] = []
    position = size = 0
    for turn in listed(parsed.values[0], "dataSet.dialogs"):
        if isinstance(path := lookup(turn, "textPath"), str) and path and not lookup(turn, "text"):
            member = turn[f"{MEMBER}textpath"]
            if (speech := _read_beside(folder, path, read)) is None:
                raise missing_text_file(path, text.count("\n", 0, parsed.starts[member]) + 1)
            if (size := size + len(speech)) > MAX_FILE_BYTES:
                limit = MAX_FILE_BYTES // MEGABYTE
                raise InputError(
                    "file_too_large",
                    Message("This file is larger than the limit of {limit} MB. Split it.", limit=limit),
                )
            written = json.dumps(speech.strip(), ensure_ascii=False)
            if (empty := turn.get(f"{MEMBER}text")) is None:
                start = end = parsed.ends[member]
                written = f', "text": {written}'
            else:
                start, end = parsed.starts[empty], parsed.ends[empty]
            pieces += text[position:start], written
            position = end
    return "".join([*pieces, text[position:]])


def _read_beside(folder: Path, path: str, read: Callable[[Path], str]) -> str | None:
    """Only the name is used, and no link may lead out of the folder."""
    file = folder / PureWindowsPath(path).name
    try:
        # Only links are resolved, because resolving fails on some virtual drives.
        leads_out = file.is_symlink() and file.resolve().parent != folder.resolve()
        return read(file) if file.is_file() and not leads_out else None
    except (InputError, OSError, ValueError):
        return None
