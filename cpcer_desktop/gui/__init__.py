"""The desktop window.

Child processes import this package too, so Qt is loaded only inside `main`.
"""

import gc
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Start the window and return the exit status when it closes."""
    # Start-up allocates a lot and frees little. The window's `GarbageCollector` takes over later.
    gc.disable()
    try:
        from cpcer_desktop.gui.shell.startup import start

        return start(argv)
    finally:
        gc.enable()
