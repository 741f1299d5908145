"""Join a PDF's printed lines into paragraphs, and report what was left out or may be wrong."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median

from cpcer_desktop.formats.document import Omission, Source
from cpcer_desktop.formats.office import blocks
from cpcer_desktop.formats.office.blocks import PAGE_FOOTER
from cpcer_desktop.formats.parse_context import PAGE_HEADER, WRAPPED_WORDS, Line
from cpcer_desktop.formats.pdf.page_layout import (
    PARAGRAPH_GAP,
    PageColumn,
    PrintedLine,
    count_margin_lines,
    group_into_lines,
    has_mixed_columns,
    reading_order,
    usual_line_distance,
)
from cpcer_desktop.formats.pdf.page_words import PdfPage, read_pages
from cpcer_desktop.formats.size_limit import SizeCheck
from cpcer_desktop.formats.speaker_labels import has_speaker_label
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError, Notice

_OPENS_A_PARAGRAPH = re.compile(r"[○◯●■□▶※【\[<*#-]|\d{1,3}\.\s|\(.*\)$|.{0,30}\d[:：]\d\d|.*\t")
_CLOSES_A_PARAGRAPH = re.compile(r"[.?!…][”’\"')]?$")
_ENDING = re.compile(r"(?:다|요|까|죠)[.?!]|(?:니다|니까|습니다|습니까|[을를는은에])(?!\w)")
_SYLLABLE = re.compile(r"[가-힣\u3400-\u9fff]")
_ROOM_FOR_A_SYLLABLE = 1.5
_MIN_RIGHT_EDGE = 0.72
"""The share of the page's width that the longest line must reach to count as a full line."""
_MIN_FULL_LINE_LENGTH = 0.25
"""A line at the right edge that is shorter than this share of the page is right-aligned, and not full."""
_MIN_SYSTEMATIC_SHARE = 0.15


class ParagraphJoiner:
    """Joins printed lines into the paragraphs that were typed. The result is in `text`."""

    def __init__(self, pages: list[tuple[PdfPage, list[PrintedLine]]]) -> None:
        self._lines = [line for _, lines in pages for line in lines]
        gaps = [gap for line in self._lines for gap in line.gaps if 0.1 < gap < 1]
        self._space = median(gaps) if gaps else 0.5
        self._texts = list(_texts_with_empty_cells(self._lines, self._space))
        # Spaces in another font than the letters may be drawn after them, wherever they stand.
        inner = [word.ends_in_space for line in self._lines for word in line.words[:-1] if word.text[-1] >= "가"]
        self._has_spaces_in_place = sum(inner) * 2 >= len(inner)
        self._pitch = usual_line_distance(self._lines)
        self._room = [room for page, lines in pages for room in _room_left(lines, page.width)]
        self.first_guessed_line: int | None = None
        """The first line of the text in which it had to be guessed whether a line break divided a word."""
        self.text = self._join_lines()

    def _join_lines(self) -> str:
        wraps = set(self._wrapped_lines())
        full = {index for index in wraps if self._room[index] < _ROOM_FOR_A_SYLLABLE}
        doubtful = set(filter(self._may_end_inside_a_word, full))
        # Some programs write the space at which they wrap a line, which leaves nothing to guess.
        spaced = sum(self._lines[index].words[-1].ends_in_space for index in full)
        keeps_spaces = self._has_spaces_in_place and spaced > len(full) * _MIN_SYSTEMATIC_SHARE
        divided = doubtful if keeps_spaces else self._divided_words(doubtful)
        parts: list[str] = []
        number = 1
        for index, text in enumerate(self._texts):
            after = (
                "" if index in divided else " " if index in wraps else "\n\n" if self._has_gap_below(index) else "\n"
            )
            if index in doubtful and self.first_guessed_line is None and not keeps_spaces:
                self.first_guessed_line = number
            number += after.count("\n")
            parts += text, after
        return "".join(parts)

    def _has_gap_below(self, index: int) -> bool:
        following = self._lines[index + 1 : index + 2]
        return bool(following) and following[0].y - self._lines[index].y > self._pitch * PARAGRAPH_GAP

    def _wrapped_lines(self) -> Iterator[int]:
        """Yield the indexes of the lines that continue on the next line.

        Doubtful lines are not joined, since readers add a line without a label to the turn above anyway.
        """
        cell: float | None = None
        first, depth, last_wrap = "", 0, -2
        for index, (line, following) in enumerate(pairwise(self._lines)):
            text, next_text = self._texts[index : index + 2]
            if last_wrap != index - 1:
                first, depth = text[0], 0
            depth += text.count("(") - text.count(")")
            ends_a_remark = first == "(" and depth <= 0 and text.endswith(")")
            if "\t" in text:
                separators = line.separators(self._space)
                cell = line.words[len(separators) - separators[::-1].index("\t")].left
            if cell is not None and "\t" not in next_text and abs(following.left - cell) < line.size / 2:
                self._room[index] = 0  # The cell's edge is not known.
                yield index
                continue
            cell = None
            word = following.words[0]
            if (
                self._room[index] < max(_ROOM_FOR_A_SYLLABLE, (word.right - word.left) / word.size + self._space)
                and not ends_a_remark
                and not self._has_gap_below(index)
                and abs(following.size - line.size) < line.size / 5
                and not _CLOSES_A_PARAGRAPH.search(text[-2:])
                and not _OPENS_A_PARAGRAPH.match(next_text)
                and not has_speaker_label(Line(1, 0, next_text))
            ):
                last_wrap = index
                yield index

    def _may_end_inside_a_word(self, index: int) -> bool:
        last = self._lines[index].words[-1]
        is_korean = _SYLLABLE.match(self._texts[index + 1]) is not None or self._texts[index + 1][0] in "·․ㆍ"
        return is_korean and last.text[-1] not in ",.?!" and not (last.ends_in_space and self._has_spaces_in_place)

    def _divided_words(self, doubtful: set[int]) -> set[int]:
        """Return the indexes of the doubtful lines that end inside a word.

        A document divides words either often or never, so a small number of such guesses is discarded.
        """
        spacing = _SpacingStatistics(self._texts)
        divided = {index for index in doubtful if spacing.is_one_word(self._texts[index][-1], self._texts[index + 1])}
        return divided if len(divided) > len(doubtful) * _MIN_SYSTEMATIC_SHARE else set()


def _texts_with_empty_cells(lines: list[PrintedLine], space: float) -> Iterator[str]:
    """Yield each line's text, adding empty cells so that a short table row keeps its cells in their columns."""
    columns: list[tuple[float, float]] = []
    for line in lines:
        text = line.text(space)
        if "\t" in text:
            breaks = [
                0,
                *(index for index, separator in enumerate(line.separators(space), 1) if separator == "\t"),
                len(line.words),
            ]
            cells = [(line.words[start].left, line.words[end - 1].right) for start, end in pairwise(breaks)]
            under = [
                next((index for index, (start, end) in enumerate(columns) if left < end and start < right), -1)
                for left, right in cells
            ]
            if len(cells) < len(columns) and all(earlier < later for earlier, later in pairwise([-1, *under])):
                placed = dict(zip(under, text.split("\t"), strict=True))
                text = "\t".join(placed.get(index, "") for index in range(under[-1] + 1))
            else:
                columns = cells
        yield text


def _room_left(lines: list[PrintedLine], width: float) -> Iterator[float]:
    """Yield the free space at the end of each line, in ems."""
    edges: dict[PageColumn, float] = {}
    for line in lines:
        is_last = line.column[0] == line.column[1]
        edges[line.column] = max(line.right, edges.get(line.column, width * _MIN_RIGHT_EDGE * is_last))
    for line in lines:
        is_long = line.right - line.left > width * _MIN_FULL_LINE_LENGTH / max(line.column[1] / 2, 1)
        yield (edges[line.column] - line.right) / line.size if is_long else float("inf")


class _SpacingStatistics:
    """Counts which characters the document writes together or apart inside its lines."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._together: Counter[tuple[str, str]] = Counter()
        self._apart: Counter[tuple[str, str]] = Counter()
        for words in map(str.split, texts):
            self._together.update(pair for word in words for pair in pairwise(word))
            self._apart.update((before[-1], after[0]) for before, after in pairwise(words))
        for counts in self._together, self._apart:
            for (first, second), count in list(counts.items()):
                counts.update({(first, ""): count, ("", second): count})

    def is_one_word(self, last: str, following: str) -> bool:
        if _ENDING.match(following):
            return True
        pair = last, following[0]
        if self._together[pair] != self._apart[pair]:
            return self._together[pair] > self._apart[pair]
        alone = (last, ""), ("", following[0])
        odds = [(self._together[key] + 1) / (self._apart[key] + 1) for key in alone]
        # Both factors include the prior odds of about 2 to 1 for any two neighbours, which must count only once.
        return odds[0] * odds[1] > 2


SLANTED = Message("Watermark or turned text")

_MAX_UNKNOWN_LETTER_SHARE = 0.2
_MAX_WATERMARK_WORDS = 8
_MAX_CAPTION_LINES = 3
_FOOTNOTE_NUMBER = re.compile(r"(\d{1,3}|[ivx]{1,4})(?![\d:a-z])")


def extract_pdf_text(data: bytes, size_check: SizeCheck) -> Source:
    """Return a PDF's text without its headers, footers and watermarks, and with notices of what may be wrong."""
    with closing(read_pages(data)) as unread:
        pages = size_check.collect(
            unread, lambda page: sum(len(word.text) + 1 for word in page.words), lambda read: _pages_source(read).text
        )
    source = _pages_source(pages)
    _refuse_unreadable(source.text, pages)
    return source


def _pages_source(pages: list[PdfPage]) -> Source:
    all_rows = [group_into_lines(page.words) for page in pages]
    omitted: list[Omission] = []
    trimmed: list[PdfPage] = []
    for page, lines, (top, bottom) in zip(pages, all_rows, count_margin_lines(all_rows), strict=True):
        end = len(lines) - bottom
        for reason, margin in (PAGE_HEADER, lines[:top]), (PAGE_FOOTER, lines[end:]):
            omitted += [Omission(None, reason, clean_text(line.text())) for line in margin]
        omitted += [Omission(None, SLANTED, clean_text(page.slanted))] if page.slanted else []
        body = {word for line in lines[top:end] for word in line.words}
        trimmed.append(page._replace(words=[word for word in page.words if word in body]))
    bodies = list(zip(trimmed, reading_order(trimmed), strict=True))
    paragraphs = ParagraphJoiner(bodies)
    notices = tuple(_notices(paragraphs, bodies))
    return Source(paragraphs.text, container="pdf", notices=notices, omitted=tuple(dict.fromkeys(omitted)))


def _refuse_unreadable(text: str, pages: list[PdfPage]) -> None:
    if not text and any(page.has_picture for page in pages):
        message = Message(
            "This PDF is a scan: its pages are pictures, with no text. Open the original document, or type the text."
        )
        raise InputError("scanned_pdf", message)
    if not text:
        raise blocks.no_text_error()
    if text.count("\ufffd") > len(text) * _MAX_UNKNOWN_LETTER_SHARE:
        message = Message("The fonts of this PDF do not say which letters they draw. Open the original document.")
        raise InputError("unreadable_pdf", message)


def _notices(paragraphs: ParagraphJoiner, bodies: list[tuple[PdfPage, list[PrintedLine]]]) -> Iterator[Notice]:
    pages = list(enumerate(bodies, 1))
    bare = [(number, page) for number, (page, lines) in pages if len(lines) <= _MAX_CAPTION_LINES]
    if pictures := [number for number, page in bare if page.has_picture and not (page.has_ocr_text and page.words)]:
        message = Message(
            "Some pages are pictures with no text and were not read ({count:,} of {total:,}). "
            "The first is page {page}.",
            count=len(pictures),
            total=len(bodies),
            page=pictures[0],
        )
        yield Notice("scanned_pages", message)
    if any(page.has_ocr_text and page.has_picture for page, _ in bodies):
        message = Message(
            "This PDF is a scan whose text was recognized by a program (OCR). Its mistakes count as errors."
        )
        yield Notice("recognized_text", message)
    if tangled := next((number for number, body in pages if has_mixed_columns(*body)), None):
        message = Message(
            "Page {page} has columns or table cells side by side whose lines got mixed. Open the original document.",
            page=tangled,
        )
        yield Notice("mixed_columns", message)
    turned = Counter(page.slanted for page, _ in bodies)
    for number, (page, _) in pages:
        if turned[page.slanted] == 1 and len(set(page.slanted.split())) > _MAX_WATERMARK_WORDS:
            message = Message("Some text on page {page} runs in another direction and is not scored.", page=number)
            yield Notice("turned_text", message)
            break
    if noted := _first_footnote_page(bodies):
        message = Message(
            "This PDF has footnotes, first on page {page}. They and their numbers are scored as speech. "
            "Delete them, or open the original document.",
            page=noted,
        )
        yield Notice("footnotes", message)
    if (unknown := paragraphs.text.find("\ufffd")) >= 0:
        message = Message("The fonts of this PDF do not name some of their letters. They were read as “\ufffd”.")
        yield Notice("unknown_letters", message, paragraphs.text.count("\n", 0, unknown) + 1)
    if paragraphs.first_guessed_line:
        yield Notice("wrapped_words", WRAPPED_WORDS, paragraphs.first_guessed_line)


def _first_footnote_page(bodies: list[tuple[PdfPage, list[PrintedLine]]]) -> int | None:
    """Return the first page with a line that starts with a number that was a superscript in the text.

    The superscript in m² starts no line, and so does not count.
    """
    raised: set[str] = set()
    for number, (page, lines) in enumerate(bodies, 1):
        raised |= page.superscripts
        if raised and any(
            (match := _FOOTNOTE_NUMBER.match(line.words[0].text)) and match[1] in raised for line in lines
        ):
            return number
    return None
