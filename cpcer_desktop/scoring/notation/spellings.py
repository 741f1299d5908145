"""Describe the alternative spellings of a span of text, and find the one nearest to a target text.

Every notation option is built on this. The search walks the description once, so its work does not grow with the number
of spellings. It carries a set of states, each meaning "this many target characters used, with this many errors", as the
bits of one integer. A character moves all states with a few shifts, and a choice is the union of its options.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rapidfuzz.distance import Levenshtein


class OneOf:
    """A choice between alternative spellings, with the most usual first."""

    __slots__ = ("options",)

    def __init__(self, *options: "Spellings") -> None:
        self.options = tuple(dict.fromkeys(options))


Spellings = str | OneOf | tuple["Spellings", ...]
"""A text, a choice, or a sequence of these. Nesting keeps a long number's millions of readings small."""

OPTIONAL_SPACE = OneOf("", " ")
"""A place that usually has no space, but may have one."""
REMOVABLE_SPACE = OneOf(" ", "")
"""A place that usually has a space, but may have none."""


def spaced_sequence(*parts: Spellings, between: Spellings = OPTIONAL_SPACE) -> Spellings:
    """Return the parts as a sequence with `between` between them, which by default is an optional space."""
    return tuple([item for part in parts for item in (between, part)][1:])


def usual_spelling(spellings: Spellings) -> str:
    """Return the spelling that takes the first option of every choice."""
    if isinstance(spellings, str):
        return spellings
    if isinstance(spellings, OneOf):
        return usual_spelling(spellings.options[0])
    return "".join(map(usual_spelling, spellings))


@dataclass(frozen=True)
class SpellingSpan:
    """A part of a text that has alternative spellings.

    `text[start:end]` is scored as `default`, unless one of `spellings` has fewer errors. A mask, which hides a name or
    a number, may also become a word of the other side.
    """

    kind: Literal["mark", "mask", "equivalent", "number", "original", "letters"]
    start: int
    end: int
    default: str
    spellings: Spellings

    @property
    def has_choice(self) -> bool:
        return self.kind == "mask" or self.spellings != self.default


SpanFinder = Callable[[str], Iterable[SpellingSpan]]
"""A function that finds an utterance's spans, which are in order, not empty and without overlaps."""


TextView = Callable[[str], str]
"""A function that turns written text into the characters that are compared."""


def nearest_spellings(parts: Sequence[Spellings], target: str, view: TextView) -> list[str]:
    """Return a spelling for each part, so that together they are nearest to `target`.

    Earlier options win ties.
    """
    usual_texts = [usual_spelling(part) for part in parts]
    most_errors = Levenshtein.distance("".join(map(view, usual_texts)), target)
    states = _StateBits(target, most_errors)
    walk = _SpellingSearch(states, view)
    reached = walk.stages(parts, states.start)
    for errors in range(most_errors):
        if (end := states.single(len(target), errors)) & reached[-1]:
            return walk.spell_each(parts, reached, end)[0]
    return usual_texts


class _StateBits:
    """Encodes sets of search states as the bits of an integer.

    Bits lie in blocks of equal `errors - used`, ordered by `used`, with a spare bit above each block. So a substitution
    or an insertion moves a state up a bit, a deletion up a block, and a match up a bit and down a block.
    """

    def __init__(self, target: str, most_errors: int) -> None:
        self._length = len(target)
        self._block = len(target) + 2
        blocks = len(target) + most_errors + 1
        lowest_bits = ((1 << self._block * blocks) - 1) // ((1 << self._block) - 1)
        self._spare_bits = lowest_bits << self._block - 1
        self._valid = self._spare_bits - lowest_bits
        self._just_after: dict[str, int] = {}
        for used, character in enumerate(target, 1):
            self._just_after[character] = self._just_after.get(character, 0) | lowest_bits << used
        self.start = self._with_insertions(self.single(0, 0))

    def single(self, used: int, errors: int) -> int:
        return 1 << (errors - used + self._length) * self._block + used

    def _with_insertions(self, states: int) -> int:
        # The subtraction's borrow fills each block upwards from its lowest state.
        return (states | self._spare_bits - states) & self._valid

    def after(self, states: int, character: str) -> int:
        """Return the states that `character` leads to from `states`."""
        just_after = self._just_after.get(character, 0)
        moved = states << 1 | states << self._block | states >> self._block - 1 & just_after
        if character == " ":
            moved |= states & just_after  # spaces that meet become one
        return self._with_insertions(moved & self._valid)

    def before(self, state: int, character: str, earlier: int) -> int:
        """Return one of the `earlier` states from which `character` leads to `state`."""
        while True:
            matched = state & self._just_after.get(character, 0)
            merged = matched if character == " " else 0
            for origin in matched << self._block - 1, merged, state >> 1, state >> self._block:
                if origin & earlier:
                    return origin
            state >>= 1


class _SpellingSearch:
    """Walks forwards with all states at once, then backwards from the best to learn which options led there."""

    def __init__(self, states: _StateBits, view: TextView) -> None:
        self._states = states
        self._view = view
        self._ignored = () if view(" ") else (OPTIONAL_SPACE, REMOVABLE_SPACE)
        self._stages: dict[tuple[int, int], list[int]] = {}

    def stages(self, parts: Sequence[Spellings], states: int) -> list[int]:
        """Return the states before each part and after the last. They are cached for the backward walk."""
        key = id(parts), states
        if (stages := self._stages.get(key)) is None:
            stages = self._stages[key] = [states]
            for part in parts:
                if part not in self._ignored:
                    states = self._through(part, states)
                stages.append(states)
        return stages

    def _through(self, part: Spellings, states: int) -> int:
        if isinstance(part, str):
            for character in self._view(part):
                states = self._states.after(states, character)
            return states
        if isinstance(part, OneOf):
            union = 0
            for option in part.options:
                union |= self._through(option, states)
            return union
        return self.stages(part, states)[-1]

    def spell_each(self, parts: Sequence[Spellings], stages: list[int], end: int) -> tuple[list[str], int]:
        """Return the parts' spellings on a path to the state `end`, and the state in which that path begins."""
        texts = []
        for part, earlier in zip(reversed(parts), reversed(stages[:-1]), strict=True):
            text, end = self._spell(part, earlier, end)
            texts.append(text)
        return texts[::-1], end

    def _spell(self, part: Spellings, earlier: int, end: int) -> tuple[str, int]:
        if part in self._ignored:
            return usual_spelling(part), end
        if isinstance(part, OneOf):
            return self._spell(next(o for o in part.options if end & self._through(o, earlier)), earlier, end)
        if isinstance(part, tuple):
            texts, end = self.spell_each(part, self.stages(part, earlier), end)
            return "".join(texts), end
        characters = self._view(part)
        stages = list(accumulate(characters[:-1], self._states.after, initial=earlier))
        for character, states in zip(reversed(characters), reversed(stages), strict=False):
            end = self._states.before(end, character, states)
        return part, end
