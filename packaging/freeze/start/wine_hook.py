"""Runs before the window's entry script on Windows, and does nothing unless that Windows is Wine."""

import ctypes
import sys

if hasattr(ctypes.windll.ntdll, "wine_get_version") and "--multiprocessing-fork" not in sys.argv:
    from PySide6.QtGui import QGuiApplication

    QGuiApplication.setDesktopSettingsAware(False)  # Wine 8 lacks the WinRT settings that Qt would ask for.
