"""Runs before either entry script on Linux."""

import os

# The bootloader put our libraries first on this path, and this process has already read it. A browser or file
# manager that we open must not inherit it. Our own child processes are told to set it up again.
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
else:
    os.environ.pop("LD_LIBRARY_PATH", None)
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
