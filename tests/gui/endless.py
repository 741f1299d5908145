"""Work that is still under way however fast the machine is. Run as a script, it is the window with such a scorer."""

import itertools


def endless(*_):
    """Like a long alignment, it never lets go of the interpreter."""
    return sum(itertools.repeat(0))


if __name__ == "__main__":
    from cpcer_desktop.gui import main
    from cpcer_desktop.gui.background import live_scoring

    live_scoring.compute_preview = endless
    raise SystemExit(main())
