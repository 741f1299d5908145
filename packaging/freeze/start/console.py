"""Entry script of the frozen `cpcer`."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # A child process starts here too, and never returns.

    from cpcer_desktop.cli import main

    sys.exit(main())
