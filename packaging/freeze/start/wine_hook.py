"""Runs before either entry script on Windows, and does nothing unless that Windows is Wine."""

import ctypes
import os
import sys

if hasattr(ctypes.windll.ntdll, "wine_get_version"):
    os.environ["KMP_AFFINITY"] = "disabled"  # Intel's OpenMP cannot read the processor's layout under Wine 8.
    if sys.executable.endswith("-desktop.exe") and "--multiprocessing-fork" not in sys.argv:
        from PySide6.QtGui import QGuiApplication

        QGuiApplication.setDesktopSettingsAware(False)  # Wine 8 lacks the WinRT settings that Qt would ask for.
