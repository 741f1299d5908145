"""The window. Child processes import this package too, so Qt is loaded only by `main`."""

from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    from cpcer_desktop.gui.shell.start import start

    return start(argv)
