"""Of all the spellings in a sequence of alternatives, the one nearest to a target text.

The search walks the description once, so its work does not grow with the number of spellings. It carries a set of
states, each "this many target characters used, at this many errors", as the bits of one integer: a character
moves all of them with a few shifts, and a choice is the union of its options.
"""

from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.notation.spans import GAP, JOINT, OneOf, Spellings, usual

View = Callable[[str], str]
"""Turns written text into the characters that are compared."""

Retrace = Callable[[int], tuple[str, int]]
"""From the state in which a part ends: how it was spelled, and the state in which it began."""


def nearest(parts: Sequence[Spellings], target: str, view: View) -> list[str]:
    """A spelling for each part; earlier options win ties."""
    most_errors = Levenshtein.distance("".join([view(usual(part)) for part in parts]), target)
    states = _States(target, most_errors)
    reached, retraces = _Walk(states, view).through_each(parts, states.start)
    ends = (states.single(len(target), errors) for errors in range(most_errors + 1))
    return _retrace_each(retraces, next(end for end in ends if end & reached))[0]


class _States:
    """Bits lie in blocks of equal `errors - used`, ordered by `used`, with a spare bit above each block.

    So a substitution or an insertion moves a state up a bit, a deletion up a block, and a match up a bit and down
    a block.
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
        just_after = self._just_after.get(character, 0)
        moved = states << 1 | states << self._block | states >> self._block - 1 & just_after
        if character == " ":
            moved |= states & just_after  # spaces that meet become one
        return self._with_insertions(moved & self._valid)

    def before(self, state: int, character: str, earlier: int) -> int:
        """One of the `earlier` states from which `character` leads to `state`."""
        while True:
            matched = state & self._just_after.get(character, 0)
            merged = matched if character == " " else 0
            for origin in matched << self._block - 1, merged, state >> 1, state >> self._block:
                if origin & earlier:
                    return origin
            state >>= 1


class _Walk:
    def __init__(self, states: _States, view: View) -> None:
        self._states = states
        self._view = view
        self._ignored = () if view(" ") else (JOINT, GAP)

    def through_each(self, parts: Sequence[Spellings], states: int) -> tuple[int, list[Retrace]]:
        retraces = []
        for part in parts:
            states, retrace = self._through(part, states)
            retraces.append(retrace)
        return states, retraces

    def _through(self, part: Spellings, states: int) -> tuple[int, Retrace]:
        if isinstance(part, str):
            return self._through_text(part, states)
        if part in self._ignored:
            return states, lambda state: (usual(part), state)
        if isinstance(part, OneOf):
            return self._through_choice(part, states)
        states, retraces = self.through_each(part, states)

        def retrace(state: int) -> tuple[str, int]:
            texts, state = _retrace_each(retraces, state)
            return "".join(texts), state

        return states, retrace

    def _through_choice(self, choice: OneOf, states: int) -> tuple[int, Retrace]:
        options = [self._through(option, states) for option in choice.options]
        union = 0
        for reached, _ in options:
            union |= reached
        return union, lambda state: next(retrace for reached, retrace in options if state & reached)(state)

    def _through_text(self, text: str, states: int) -> tuple[int, Retrace]:
        steps = []
        for character in self._view(text):
            steps.append((character, states))
            states = self._states.after(states, character)

        def retrace(state: int) -> tuple[str, int]:
            for character, earlier in reversed(steps):
                state = self._states.before(state, character, earlier)
            return text, state

        return states, retrace


def _retrace_each(retraces: Sequence[Retrace], state: int) -> tuple[list[str], int]:
    texts = []
    for retrace in reversed(retraces):
        text, state = retrace(state)
        texts.append(text)
    return texts[::-1], state
