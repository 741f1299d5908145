"""Hold every setting that can change a count as one immutable value."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

Unit = Literal["char", "word"]
Normalization = Literal["basic", "letters", "none"]
Markup = Literal["keep", "written", "spoken", "either"]
DualOrder = Literal["any", "written_first", "spoken_first"]

UNITS: tuple[Unit, ...] = get_args(Unit)
NORMALIZATIONS: tuple[Normalization, ...] = get_args(Normalization)
MARKUPS: tuple[Markup, ...] = get_args(Markup)
DEFAULT_FILLERS = ("음", "어", "아", "에", "응")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that decide how two transcripts are tokenized, aligned and counted."""

    unit: Unit = "char"
    normalization: Normalization = "basic"
    drop_fillers: bool = False
    fillers: tuple[str, ...] = DEFAULT_FILLERS
    numbers: bool = False
    markup: Markup = "keep"
    equivalents: tuple[tuple[str, ...], ...] = ()
    timed: bool = False
    collar: float = 5.0
    foreign_words: bool = False
    ignore_spacing: bool = False
    speakers_by_name: bool = False
    excerpt: bool = False
    by_utterance: bool = False
    dual_order: DualOrder = "any"

    def __post_init__(self) -> None:
        # A typo that fell back on a default would give a wrong score that looks right.
        known = {"unit": UNITS, "normalization": NORMALIZATIONS, "markup": MARKUPS, "dual_order": get_args(DualOrder)}
        for name, choices in known.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        if not (math.isfinite(self.collar) and self.collar >= 0):
            raise ValueError(f"collar must be zero or more seconds, not {self.collar!r}")
        if isinstance(self.fillers, str) or any(isinstance(group, str) for group in self.equivalents):
            raise ValueError("fillers and each group of equivalents must be sequences of words, not strings")
        object.__setattr__(self, "fillers", tuple(self.fillers))
        object.__setattr__(self, "equivalents", tuple(map(tuple, self.equivalents)))

    @property
    def adjusts_notation(self) -> bool:
        """Return whether any option accepts alternative spellings."""
        return self.numbers or self.foreign_words or self.markup != "keep" or bool(self.equivalents)

    @property
    def has_strict(self) -> bool:
        """Return whether a lenient option is on, so that the strict score is reported beside the result."""
        return self.adjusts_notation or self.speakers_by_name or (self.ignore_spacing and self.unit == "word")


def parse_fillers(text: str) -> tuple[str, ...]:
    """Parse a list of words as people type it, separated by commas, semicolons or white space."""
    separators = str.maketrans(",;，、", "    ")
    return tuple(dict.fromkeys(text.translate(separators).split()))
