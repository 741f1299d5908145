"""Get the words of a PDF's pages, with their positions, from PDFium."""

import ctypes
import math
import re
import sys
import threading
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from cpcer_desktop.formats.office import blocks

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe.
_LINE_END_HYPHEN = "\x02"
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_NOTE_MARK = re.compile(r"[^\s\divx]\s{0,2}(\d{1,3}|[ivx]{1,4})(?![\da-z])")
_RAISED_SIZE = 0.8
_SCAN_SHARE = 0.2
_MAX_DECORATIVE_OBJECTS = 20
_DIRECTION_STEP_DEGREES = 15
_HALF_HEIGHT = 0.3
"""The height of the middle of a letter above the baseline, in ems."""


class PrintedWord(NamedTuple):
    """A word and its position in points. `y` is the baseline, and increases down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    ends_in_space: bool = False
    """Whether the file has a space character after the word. Many files have only a gap."""


class PdfPage(NamedTuple):
    """The words of one page, and what else is known about its content."""

    words: list[PrintedWord]
    """The upright words, in the order in which they are drawn."""
    width: float
    slanted: str
    """Text that runs in another direction than the rest, such as a watermark."""
    has_picture: bool
    """Whether the page has a picture as large as a scan or, if it has no text, anything that could show text."""
    has_ocr_text: bool
    """Whether the page's text is invisible, like the text that OCR lays over a scan."""
    superscripts: frozenset[str]
    """The numbers in smaller type than the text before them, such as footnote numbers."""


def read_pages(data: bytes) -> Generator[PdfPage, None, None]:
    """Yield a PDF's pages, holding a lock until the generator is closed. Raises `InputError` if it cannot be read."""
    with _PDFIUM_LOCK:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                yield from (_read_page(document, index) for index in range(len(document)))
        except pypdfium2.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise (blocks.protected_document_error() if is_locked else blocks.damaged_document_error()) from error


def _read_page(document: Any, index: int) -> PdfPage:
    with closing(document[index]) as page, closing(page.get_textpage()) as layer:
        codes = (raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars()))
        characters = "".join([chr(code) if code <= sys.maxunicode else "\0" for code in codes])
        directed_words = list(_read_words(layer.raw, characters, _Clipping(page)))
        directions = Counter(degrees for degrees, _ in directed_words)
        upright = max(directions, key=directions.__getitem__, default=0)
        left, bottom, right, top = page.get_cropbox()
        start, end = sorted(_rotate(x, y, upright)[0] for x, y in ((left, bottom), (right, top)))
        words = [
            word._replace(left=word.left - start, right=word.right - start)
            for degrees, word in directed_words
            if degrees == upright
        ]
        middle = raw.FPDFText_GetTextObject(layer.raw, layer.count_chars() // 2) or raw.FPDFText_GetTextObject(
            layer.raw, 0
        )
        return PdfPage(
            words,
            end - start,
            " ".join(word.text for degrees, word in directed_words if degrees != upright),
            _has_picture(page, (right - left) * (top - bottom), is_blank=not words),
            bool(middle) and raw.FPDFTextObj_GetTextRenderMode(middle) == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
            frozenset(
                match[1]
                for match in _NOTE_MARK.finditer(characters)
                if _font_size(layer.raw, match.start(1)) < _font_size(layer.raw, match.start()) * _RAISED_SIZE
            ),
        )


def _has_picture(page: Any, area: float, *, is_blank: bool) -> bool:
    """Return whether a page may show text as a picture.

    A scanner may cut its picture into strips, and a printer driver may draw letters as outlines.
    """
    pictures = [picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if is_blank:
        return bool(pictures) or raw.FPDFPage_CountObjects(page.raw) > _MAX_DECORATIVE_OBJECTS
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in pictures) > area * _SCAN_SHARE)


def _font_size(layer: Any, index: int) -> float:
    raw.FPDFText_GetMatrix(layer, index, matrix := raw.FS_MATRIX())
    return float(abs(raw.FPDFText_GetFontSize(layer, index)) * math.hypot(matrix.c, matrix.d))


class _Clipping:
    """Tells which text is clipped away.

    Some programs draw the lines around a page break on both pages, and hide those that belong to the other page.
    """

    def __init__(self, page: Any) -> None:
        # Within a form, a clipping path has other coordinates than the page.
        objects = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page.raw)))
        self._on_page = {ctypes.addressof(page_object.contents) for page_object in objects if page_object}

    def hides(self, text_object: Any, y: float) -> bool:
        if not text_object or ctypes.addressof(text_object.contents) not in self._on_page:
            return False
        clip = raw.FPDFPageObj_GetClipPath(text_object)
        x, height = ctypes.c_float(), ctypes.c_float()
        for path in range(raw.FPDFClipPath_CountPaths(clip)):
            heights = [
                height.value
                for index in range(raw.FPDFClipPath_CountPathSegments(clip, path))
                if raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, height)
            ]
            if heights and not min(heights) <= y <= max(heights):
                return True
        return False


def _read_words(layer: Any, characters: str, clipping: _Clipping) -> Iterator[tuple[int, PrintedWord]]:
    """Yield each word with its direction in degrees, positioned as if the page were rotated to make it upright."""
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for word in _WORD.finditer(characters):
        first, after = word.span()
        raw.FPDFText_GetMatrix(layer, first, matrix)
        raw.FPDFText_GetCharOrigin(layer, first, x, y)
        steps = math.degrees(math.atan2(matrix.b, matrix.a)) / _DIRECTION_STEP_DEGREES
        size = abs(raw.FPDFText_GetFontSize(layer, first)) * math.hypot(matrix.c, matrix.d)
        if not math.isfinite(steps + size + x.value + y.value):
            raise blocks.damaged_document_error()
        degrees = round(steps) * _DIRECTION_STEP_DEGREES % 360
        if not degrees and clipping.hides(raw.FPDFText_GetTextObject(layer, first), y.value + size * _HALF_HEIGHT):
            continue
        left, baseline = _rotate(x.value, y.value, degrees)
        right = _right_edge(layer, after - 1, degrees, by_ink=word[0][-1] in ".,?!:;)")
        text = "\ufffd" * len(word[0]) if raw.FPDFText_HasUnicodeMapError(layer, first) == 1 else _clean_word(word[0])
        has_space = characters[after : after + 1] == " " and not raw.FPDFText_IsGenerated(layer, after)
        yield degrees, PrintedWord(text, left, max(left, right), baseline, max(size, 1.0), has_space)


def _right_edge(layer: Any, index: int, degrees: int, *, by_ink: bool) -> float:
    """Return a character's right edge.

    한글 gives punctuation the width of a whole syllable, so `by_ink` measures the drawn glyph instead.
    """
    if by_ink:
        left, right, bottom, top = sides = [ctypes.c_double() for _ in range(4)]
        raw.FPDFText_GetCharBox(layer, index, *sides)
        corners = (left.value, bottom.value), (right.value, top.value)
    else:
        raw.FPDFText_GetLooseCharBox(layer, index, box := raw.FS_RECTF())
        corners = (box.left, box.bottom), (box.right, box.top)
    return max(_rotate(x, y, degrees)[0] for x, y in corners)


def _rotate(x: float, y: float, degrees: int) -> tuple[float, float]:
    if not degrees:
        return x, -y
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cosine + y * sine, x * sine - y * cosine


def _clean_word(word: str) -> str:
    text = _CONTROL.sub("\ufffd", word.replace(_LINE_END_HYPHEN, "-"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
