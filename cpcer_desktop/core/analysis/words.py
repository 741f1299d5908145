"""A stream of tokens seen as whole words."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from cpcer_desktop.core.tokens import Stream, Tokenized


class Words:
    def __init__(self, side: Tokenized, stream: Stream) -> None:
        self._words = " ".join([side.lines[index] for index in stream.indexes]).split()
        if side.normalizer.by_word:
            self._starts = list(range(len(self._words)))
        else:
            space = side.normalizer.counts_spaces
            self._starts = [0, *accumulate([len(word) + space for word in self._words[:-1]])]
        self._length = len(stream)

    def boundaries(self) -> bytes:
        """One flag for each token position, set where a word begins and at the end."""
        flags = bytearray(self._length + 1)
        for start in self._starts:
            flags[start] = 1
        flags[-1] = 1
        return bytes(flags)

    def touching(self, start: int, end: int) -> list[str]:
        """The words that own any of these tokens."""
        if start >= end:
            return []
        return self._words[bisect_right(self._starts, start) - 1 : bisect_left(self._starts, end)]

    def around(self, start: int, end: int, reach: int) -> tuple[str, str]:
        """Up to `reach` words before and after these tokens."""
        first = bisect_right(self._starts, start) - 1 if start < end else bisect_left(self._starts, start)
        last = bisect_left(self._starts, end)
        return " ".join(self._words[max(first - reach, 0) : first]), " ".join(self._words[last : last + reach])

    def size(self, start: int, end: int) -> int:
        """The tokens in the words that own any of these tokens."""
        last = bisect_left(self._starts, end)
        stop = self._starts[last] if last < len(self._starts) else self._length
        return stop - self._starts[bisect_right(self._starts, start) - 1]
