"""Define input errors, which stop a score, notices, which qualify one, and the input size limits.

An input past a limit is refused. Below the limits nothing is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cpcer_desktop.i18n import Message, tr

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 128 * MEGABYTE
MAX_UNPACKED_BYTES = 256 * MEGABYTE
MAX_TOKENS = 1_000_000
MAX_TEST_SET_CHARACTERS = 10_000_000
MAX_SPEAKERS = 200


Side = Literal["ref", "hyp"]
SIDES: tuple[Side, Side] = ("ref", "hyp")
SIDE_NAMES = {"ref": Message("Reference"), "hyp": Message("Hypothesis")}


def side_name(side: Side) -> str:
    """Return the translated name of a side."""
    return str(SIDE_NAMES[side])


def first_few(names: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    """Join the first `most` names, with an ellipsis if there are more."""
    return separator.join([*names[:most], "…"] if len(names) > most else names)


def _with_line(text: Message, line: int | None) -> str:
    return str(text) if line is None else tr("Line {line}: {message}", line=line, message=text)


class InputError(Exception):
    """An input that cannot be scored. `str(error)` names the cause and says what to do."""

    def __init__(self, code: str, text: Message, line: int | None = None, side: Side | None = None) -> None:
        super().__init__(code, text, line, side)
        self.code = code
        self.text = text
        self.line = line
        self.side = side

    def __str__(self) -> str:
        return _with_line(self.text, self.line)

    def with_side(self, side: Side) -> "InputError":
        """Record which side the error belongs to, which readers do not know, and return the error."""
        self.side = side
        return self


@dataclass(frozen=True)
class Notice:
    """A warning that a score may mislead, with the side and source line that it concerns."""

    code: str
    text: Message
    line: int | None = None
    side: Side | None = None

    @property
    def message(self) -> str:
        return str(self.text)

    def __str__(self) -> str:
        return _with_line(self.text, self.line)


def too_many_tokens_error(limit: int) -> InputError:
    message = Message(
        "The transcript has more than {limit:,} tokens, the limit for one recording. "
        "Split it into parts and score them as a batch.",
        limit=limit,
    )
    return InputError("too_many_tokens", message)
