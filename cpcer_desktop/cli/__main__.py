"""Run the command line as `python -m cpcer_desktop.cli`."""

from cpcer_desktop.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
