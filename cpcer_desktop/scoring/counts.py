"""Hold integer error counts. Rates are derived from them and rounded only for display."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    """The reference length and the errors against it, in tokens. Counts add up with `+`."""

    length: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def rate(self) -> float | None:
        """Return errors divided by reference length, or `None` for an empty reference."""
        return self.errors / self.length if self.length else None

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            length=self.length + other.length,
            substitutions=self.substitutions + other.substitutions,
            deletions=self.deletions + other.deletions,
            insertions=self.insertions + other.insertions,
        )


def rate_difference(minuend: Counts, subtrahend: Counts) -> float | None:
    """Return the first rate minus the second, or `None` if either has no rate."""
    if minuend.rate is None or subtrahend.rate is None:
        return None
    return minuend.rate - subtrahend.rate
