"""Give access to an editor's document as plain text, and colour it to show how it was parsed.

Qt lays out a whole line at once, so a very long line is held as several blocks. The breaks between those blocks are
called soft breaks and are not part of the text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

from PySide6.QtGui import QColor, QFont, QTextBlock, QTextCharFormat, QTextCursor, QTextDocument, QTextLayout
from rapidfuzz.distance import Postfix, Prefix

from cpcer_desktop.formats.source_positions import RoleSpans
from cpcer_desktop.gui.widgets.theme import colours

_BLOCK_CHARS = 2_000
_LONG_LINE = re.compile(rf"^.{{{2 * _BLOCK_CHARS},}}", re.MULTILINE)
_BEYOND_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")


def utf16_length(text: str) -> int:
    """Return a text's length as Qt counts it, with two units for each character beyond the basic plane."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def changed_range(old: str, new: str) -> tuple[int, int, int]:
    """Return where two texts start to differ, and where the difference ends in the old and in the new text."""
    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    return start, len(old) - tail, len(new) - tail


def _split_long_lines(text: str) -> list[str]:
    """Split text inside its very long lines only, after a space where possible."""
    cuts = [0]
    for line in _LONG_LINE.finditer(text):
        index = line.start()
        while line.end() - index > 2 * _BLOCK_CHARS:
            index = text.rfind(" ", index + _BLOCK_CHARS // 2, index + _BLOCK_CHARS) + 1 or index + _BLOCK_CHARS
            cuts.append(index)
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


class _Snapshot:
    """The document's plain text at one moment, with the positions that Qt counts but the text does not."""

    def __init__(self, raw: str, soft_breaks: list[int]) -> None:
        beyond = _BEYOND_BASIC_PLANE.finditer(raw if utf16_length(raw) > len(raw) else "")
        wide = [match.start() + n + 1 for n, match in enumerate(beyond)]
        cuts = [-1, *(soft_break - bisect_left(wide, soft_break) for soft_break in soft_breaks), len(raw)]
        self.text = "".join(raw[start + 1 : end] for start, end in pairwise(cuts)).replace("\u2029", "\n")
        self.soft_breaks = soft_breaks
        self.uncounted = sorted(wide + soft_breaks)

    @cached_property
    def uncounted_offsets(self) -> list[int]:
        return [position - number for number, position in enumerate(self.uncounted)]


class EditorText:
    """An editor's document as plain text.

    An offset counts the characters of `text`. A position is Qt's, which counts UTF-16 units and soft breaks.
    """

    def __init__(self, document: QTextDocument) -> None:
        self._document = document
        # A cursor on each side of a soft break follows the edits. They stop being one apart when the break is deleted.
        self._soft_breaks: list[tuple[QTextCursor, QTextCursor]] = []
        self._snapshot: _Snapshot | None = None

    @property
    def text(self) -> str:
        return self._current().text

    def invalidate(self) -> None:
        """Drop the cached text after the document has changed."""
        self._snapshot = None

    def offset_of(self, position: int) -> int:
        return position - bisect_left(self._current().uncounted, position)

    def position_of(self, offset: int) -> int:
        offset = min(max(offset, 0), len(self.text))
        return offset + bisect_right(self._current().uncounted_offsets, offset)

    def is_soft_break(self, position: int) -> bool:
        soft_breaks = self._current().soft_breaks
        return position in soft_breaks[(index := bisect_left(soft_breaks, position)) : index + 1]

    def line_number(self, block: QTextBlock) -> int | None:
        """Return a block's line number, from 1, or `None` if the block continues a long line."""
        if self.is_soft_break(block.position() - 1):
            return None
        return block.blockNumber() + 1 - bisect_left(self._current().soft_breaks, block.position())

    def cursor(self, start: int, end: int) -> QTextCursor:
        """Return a cursor that selects the text between two offsets."""
        cursor = QTextCursor(self._document)
        cursor.setPosition(self.position_of(start))
        cursor.setPosition(self.position_of(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def insert(self, cursor: QTextCursor, text: str) -> None:
        """Replace the cursor's selection with text, splitting very long lines with soft breaks."""
        pieces, position = _split_long_lines(text), cursor.selectionStart()
        cursor.beginEditBlock()
        cursor.insertText("\n".join(pieces))
        for piece in pieces[:-1]:
            position += utf16_length(piece) + 1
            before, after = QTextCursor(self._document), QTextCursor(self._document)
            before.setPosition(position - 1)
            after.setPosition(position)
            after.setKeepPositionOnInsert(True)
            self._soft_breaks.append((before, after))
        self.invalidate()
        cursor.endEditBlock()

    def _current(self) -> _Snapshot:
        if self._snapshot is None:
            self._soft_breaks = [
                (before, after) for before, after in self._soft_breaks if after.position() == before.position() + 1
            ]
            soft_breaks = sorted(before.position() for before, _ in self._soft_breaks)
            self._snapshot = _Snapshot(self._document.toRawText(), soft_breaks)
        return self._snapshot


HighlightSpan = tuple[int, int, str]


class SyntaxHighlighter:
    """Colour an editor's text as it was parsed: speakers in colour, times muted, and unscored text dimmed.

    The text may have been edited since it was parsed. Newly typed text counts as speech until the next parse.
    """

    def __init__(self, content: EditorText) -> None:
        self._content = content
        self._parsed: tuple[str, RoleSpans] | None = None
        self._colour_indexes: Mapping[str, int] = {}
        self._compared, self._edit = "", (0, 0, 0)

    def set_highlights(self, text: str, highlights: RoleSpans | None, colour_indexes: Mapping[str, int]) -> None:
        """Set the text that was parsed, its highlights, and each speaker's colour index."""
        self._parsed, self._colour_indexes = (text, highlights) if highlights else None, colour_indexes
        self._compared, self._edit = text, (len(text),) * 3

    def non_speech_spans(self, start: int, end: int) -> list[HighlightSpan]:
        """Return the spans between two offsets that are not speech, with the role `speaker`, `time` or `unread`."""
        if self._parsed is None:
            return []
        parts, cursor = [], start
        for first, last, role in self._shifted_highlights(start, end):
            first, last = max(first, cursor), min(last, end)
            if first < last:
                parts += [(cursor, first, "unread"), (first, last, role)]
                cursor = last
        parts.append((cursor, end, "unread"))
        text = self._content.text
        return [(first, last, role) for first, last, role in parts if role != "speech" and text[first:last].strip()]

    def apply(self, block: QTextBlock) -> None:
        """Colour one block of the document."""
        start, text = self._content.offset_of(block.position()), block.text()
        ranges = []
        for first, last, role in self.non_speech_spans(start, start + len(text)):
            format_range = QTextLayout.FormatRange()
            written = text[first - start : last - start]
            format_range.start, format_range.length = utf16_length(text[: first - start]), utf16_length(written)
            format_range.format = self._format(role, written)
            ranges.append(format_range)
        layout = block.layout()
        if _comparable_formats(layout.formats()) != _comparable_formats(ranges):
            layout.setFormats(ranges)
            block.document().markContentsDirty(block.position(), block.length())

    def _shifted_highlights(self, start: int, end: int) -> Iterator[HighlightSpan]:
        """Yield the highlights between two offsets, moved to allow for edits since the text was parsed."""
        assert self._parsed
        (parsed_text, highlights), text = self._parsed, self._content.text
        if text is not self._compared:
            self._compared, self._edit = text, changed_range(parsed_text, text)
        edit_start, old_end, new_end = self._edit
        before, typed, after = pairwise(
            (start, *(min(max(offset, start), end) for offset in (edit_start, new_end)), end)
        )
        yield from ((first, min(last, edit_start), role) for first, last, role in highlights.overlapping(*before))
        yield *typed, "speech"
        shift = new_end - old_end
        for first, last, role in highlights.overlapping(after[0] - shift, after[1] - shift):
            yield max(first + shift, new_end), last + shift, role

    def _format(self, role: str, written: str) -> QTextCharFormat:
        look, theme = QTextCharFormat(), colours()
        if role == "speaker":
            number = self._colour_indexes.get(written.strip('"'), self._similar_speaker_index(written))
            look.setForeground(QColor(theme.text) if number is None else theme.speaker(number))
            look.setFontWeight(QFont.Weight.Bold)
        else:
            look.setForeground(QColor(theme.muted if role == "time" else theme.faint))
        return look

    def _similar_speaker_index(self, written: str) -> int | None:
        """Return the colour index of the speaker whose name contains the label or is contained in it.

        A parser may have assembled the name from parts, or dropped a title from it.
        """
        names = [name for name in self._colour_indexes if name and (name in written or written in name)]
        return self._colour_indexes[max(names, key=len)] if names else None


def _comparable_formats(ranges: list[QTextLayout.FormatRange]) -> list[tuple[int, int, int]]:
    return [
        (format_range.start, format_range.length, format_range.format.foreground().color().rgb())
        for format_range in ranges
    ]
