"""Lay out a document's paragraphs and tables as plain text, and word the errors for unreadable documents."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cpcer_desktop.formats.document import UNSUPPORTED_DOCUMENT, Omission, Source
from cpcer_desktop.formats.parse_context import Line
from cpcer_desktop.formats.speaker_labels import has_speaker_label
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_UNPACKED_BYTES, MEGABYTE, InputError


def unpacked_too_large_error() -> InputError:
    message = Message(
        "Unpacked, this document is larger than the limit of {limit} MB. Split it, or remove its pictures.",
        limit=MAX_UNPACKED_BYTES // MEGABYTE,
    )
    return InputError("unpacked_too_large", message)


def protected_document_error() -> InputError:
    message = Message(
        "This document is protected by a password or DRM. Save a copy without the protection and open that."
    )
    return InputError("password_protected", message)


def damaged_document_error() -> InputError:
    message = Message(
        "This document is damaged or incomplete. Copy it again, or open it in its own program and save it anew."
    )
    return InputError("damaged_document", message)


def old_word_error() -> InputError:
    return InputError("old_word", Message("This is an old Word file (.doc). Open it in Word and save it as DOCX."))


def old_excel_error() -> InputError:
    return InputError("old_excel", Message("This is an old Excel file (.xls). Open it in Excel and save it as XLSX."))


def unsupported_document_error() -> InputError:
    return InputError("unsupported_document", UNSUPPORTED_DOCUMENT)


def zip_archive_error() -> InputError:
    return InputError("archive", Message("This is a ZIP archive. Unpack it and open the transcripts in it."))


def no_text_error() -> InputError:
    message = Message("This document holds no text. If its pages are pictures, type or paste the transcript instead.")
    return InputError("no_text", message)


CellsByColumn = dict[int, str]
"""The cells of a row by column. A merged cell appears only in its first row and column."""


class DocumentTable(NamedTuple):
    """A table in an office document."""

    rows: list[CellsByColumn]


Block = str | DocumentTable
OmittedPart = tuple[Message, list[Block]]
"""Text outside the body, such as a footnote, with the reason for leaving it out."""

PAGE_FOOTER = Message("Page footer")
FOOTNOTE = Message("Footnote or endnote")
RUBY = Message("Ruby text")
COMMENT = Message("Comment")
PLACEHOLDER = Message("Placeholder text")

_FIELD_PROMPT = re.compile(r"Direction:wstring:(\d+):")


def field_prompt(command: str) -> str | None:
    """Return the prompt in the command of a 누름틀 field, which 한글 stores as its text until it is filled in."""
    prompt = _FIELD_PROMPT.search(command)
    return command[prompt.end() : prompt.end() + int(prompt[1])] if prompt else None


class AnchoredObject(NamedTuple):
    """A table or a text box at its place in a paragraph."""

    blocks: list[Block]
    is_floating: bool = False


def paragraph_blocks(parts: Iterable[str | AnchoredObject]) -> list[Block]:
    """Return a paragraph's text and the objects that are anchored in it, in reading order.

    A drop cap, or a box with a few words that is set like a character, is part of the line. A floating object in the
    middle of the text follows the paragraph, so that it does not cut a sentence.
    """
    blocks: list[Block] = []
    floating: list[Block] = []
    text = ""
    for part in parts:
        if isinstance(part, str):
            text += part
        elif (words := _words_in_line(part)) is not None:
            text += words
        elif part.is_floating and text.strip():
            floating += part.blocks
        else:
            blocks += [text, *part.blocks] if text else part.blocks
            text = ""
    return [*blocks, text, *floating] if text or not blocks else [*blocks, *floating]


def _words_in_line(anchored: AnchoredObject) -> str | None:
    text, *others = anchored.blocks
    if others or not isinstance(text, str):
        return None
    if len(text.strip()) <= 1:
        return text.strip()
    return None if anchored.is_floating or has_speaker_label(Line(1, 0, text.strip())) else text


def document_source(container: str, body: Iterable[Block], omitted_parts: Iterable[OmittedPart]) -> Source:
    """Return a document's body as a source, listing each distinct omitted text once."""
    texts = ((reason, clean_text(blocks_text(blocks)).strip()) for reason, blocks in omitted_parts)
    omitted = dict.fromkeys(Omission(None, reason, text) for reason, text in texts if text)
    return Source(blocks_text(body), container=container, omitted=tuple(omitted))


def blocks_text(blocks: Iterable[Block]) -> str:
    """Return text with a line for each paragraph and table row, and blank lines around each table."""
    return "\n".join(block if isinstance(block, str) else f"\n{table_text(block)}\n" for block in blocks)


def block_length(block: Block) -> int:
    """Return about how many characters a paragraph or a table has as text."""
    return (
        len(block) + 1 if isinstance(block, str) else sum(len(cell) + 1 for row in block.rows for cell in row.values())
    )


def table_text(table: DocumentTable) -> str:
    """Return a table as tab-separated text, or as plain lines if it has only one column."""
    rows = [{column: clean_text(cell).strip() for column, cell in row.items() if cell.strip()} for row in table.rows]
    columns = sorted({column for row in rows for column in row})
    if len(columns) < 2:  # a frame round ordinary text
        return "\n".join("".join(row.values()) for row in rows)
    return "\n".join(line for row in rows for line in _row_lines(row, columns))


def _row_lines(row: CellsByColumn, columns: list[int]) -> Iterator[str]:
    if not row:
        yield ""
        return
    longest = max(row, key=lambda column: len(row[column]))
    first, *rest = row[longest].split("\n")
    # A cell that holds several speakers' turns keeps a line for each.
    if any(line.strip() and has_speaker_label(Line(1, 0, line.strip())) for line in rest):
        rows = [row | {longest: first}, *({longest: line} for line in rest if line.strip())]
    else:
        rows = [row]
    for cells in rows:
        yield "\t".join([_escape_cell(cells.get(column, "")) for column in columns])


def _escape_cell(text: str) -> str:
    text = text.replace("\n", " ").replace("\t", " ").strip()
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text
