"""How a work file refers to other files, without telling whoever receives it the names of the user's folders.

The path of a file beside the work file, or one folder below it, is stored as it is. In any other path, each folder is
replaced by a digest of its name, by which it is found again on a computer that has it.
"""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

_DIGEST = re.compile(r"#[0-9a-f]{12}")


def is_digest(name: str) -> bool:
    return _DIGEST.fullmatch(name) is not None


def conceal(written: str, *, is_folder: bool = False) -> str:
    """Return the path as it is stored. `written` is relative to the work file, or else absolute, and has `/`."""
    parts = written.split("/")
    anchor = PureWindowsPath(written).anchor
    if not anchor and parts[0] != ".." and len(parts) <= 2 - is_folder:
        return written
    # A server cannot be found by a digest, so a network path loses its root and leads nowhere.
    root = "" if _is_on_network(written) else anchor.replace("\\", "/")
    parts = [part for part in written[len(root) :].split("/") if part]
    name = [] if is_folder else parts[-1:]
    return root + "/".join([*map(_digest, parts[: len(parts) - len(name)]), *name])


class FolderFinder:
    """Puts names back in place of digests. A folder that is not here keeps its digest, unless its name is `known`."""

    def __init__(self, folder: Path, known: Iterable[str] = ()) -> None:
        self._folder = folder
        self._known = {_digest(name): name for name in known if re.fullmatch(r"[^/\\]+", name)}
        self._listings: dict[str, dict[str, str]] = {}

    def reveal(self, stored: str) -> str:
        if "#" not in stored or _is_on_network(stored):
            return stored
        parts: list[str] = []
        for part in stored.split("/"):
            if is_digest(part):
                parent = "".join(f"{name}/" for name in parts)
                parts.append(self._listing(parent).get(part) or self._known.get(part, part))
            else:
                parts.append(part)
        return "/".join(parts)

    def _listing(self, parent: str) -> dict[str, str]:
        if parent not in self._listings:
            try:
                names = os.listdir(os.path.normpath(self._folder / parent))  # noqa: PTH208
            except (OSError, ValueError):
                names = []
            self._listings[parent] = {_digest(name): name for name in names}
        return self._listings[parent]


def _is_on_network(written: str) -> bool:
    return written.replace("\\", "/").startswith(("//", "/??/"))


def _digest(name: str) -> str:
    if name == ".." or is_digest(name):
        return name
    return "#" + hashlib.sha256(unicodedata.normalize("NFC", name).encode(errors="replace")).hexdigest()[:12]
