"""Compile regular expressions on first use.

Compiling them all at import would take longer than scoring a pair, and one input needs few of them.
"""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)  # Later calls go straight to the compiled pattern.
        return method


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in for `re.compile(source, flags)` that compiles when it is first used."""
    return cast("re.Pattern[str]", _LazyPattern(source, flags))
