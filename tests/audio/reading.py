"""Runs one of the readers in a child process, which keeps Qt Multimedia out of the tests' own."""

import numpy as np


def read(kind, path, first):
    """The second that it began at, the left channel from there on, and the length that it found."""
    from PySide6.QtCore import QCoreApplication, QEventLoop, QFile, QIODevice, QTimer

    from cpcer_desktop.audio import decoders

    if not QCoreApplication.instance():
        QCoreApplication([])
    seconds, lengths, loop, file = {}, [], QEventLoop(), QFile(str(path))
    file.open(QIODevice.OpenModeFlag.ReadOnly)
    reader = getattr(decoders, kind)(file, first, seconds.__setitem__, lengths.append)
    reader.start()
    while file.isOpen():
        QTimer.singleShot(10, loop.quit)
        loop.exec()
    return min(seconds), np.concatenate([sound[0] for sound in seconds.values()]), lengths[0]
