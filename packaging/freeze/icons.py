"""Bitmap icons, drawn from the one SVG."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

ICO_SIZES = (16, 20, 24, 32, 40, 48, 64, 256)


def write_all(svg: Path, folder: Path) -> None:
    (folder / "icon.ico").write_bytes(ico(svg))
    (folder / "icon.png").write_bytes(png(svg, 256))
    _installer_panel(svg).save(str(folder / "installer.bmp"))


def _installer_panel(svg: Path) -> QImage:
    """The left side of the installer's first and last pages, which is 164 by 314."""
    image = QImage(164, 314, QImage.Format.Format_RGB888)
    image.fill("#e9eefb")
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter, QRectF(26, 48, 112, 112))
    return image


def png(svg: Path, size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter)
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


def ico(svg: Path) -> bytes:
    """A directory of images, each a whole PNG. Qt's own writer stores one size only."""
    images = [png(svg, size) for size in ICO_SIZES]
    directory = struct.pack("<3H", 0, 1, len(images))
    offset = len(directory) + 16 * len(images)
    for size, image in zip(ICO_SIZES, images, strict=True):
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(image), offset)
        offset += len(image)
    return directory + b"".join(images)
