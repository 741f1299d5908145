"""A virtual X screen, so that a build opens no window on the desktop and needs no desktop."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from project import StepError


@contextmanager
def virtual_screen(*options: str) -> Iterator[str]:
    """Yields the value for DISPLAY."""
    if not shutil.which("Xvfb"):
        raise StepError("Xvfb was not found. Install it and run this command again.")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "1440x960x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, *options], pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as pipe:
                number = pipe.readline().strip()
            if not number:
                raise StepError("Xvfb did not start.")
            yield f":{number}"
        finally:
            server.terminate()
