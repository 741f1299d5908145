"""Identify the kind of an office document from its content, and extract its text."""

import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import blocks, hwp, office_xml
from cpcer_desktop.formats.office.blocks import document_source
from cpcer_desktop.formats.office.hwp import read_sections
from cpcer_desktop.formats.xml_tree import parse_element_tree
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_UNPACKED_BYTES, InputError, Notice

_HWPX_SECTION = re.compile(r"Contents/section(\d+)\.xml", re.IGNORECASE)
_ZIP_ENCRYPTED = 1
_HWP_FLAGS = slice(36, 40)
_HWP_PROTECTED = 1 << 1 | 1 << 4 | 1 << 8 | 1 << 10  # password, DRM, certificate, certificate DRM
_HWP_TRACKS_CHANGES = 1 << 14


def extract_office_text(data: bytes) -> Source:
    """Return the text of a Word, 한글 or Excel file. Raises `InputError` if it cannot be read."""
    try:
        source = _from_zip(data) if data.startswith(b"PK") else _from_compound_file(data)
    except InputError:
        raise
    except Exception as error:  # On broken input the libraries raise anything from KeyError to zlib.error.
        raise blocks.damaged_document_error() from error
    if not source.text.strip():
        raise blocks.no_text_error()
    return source


def _from_zip(data: bytes) -> Source:
    with ZipFile(BytesIO(data)) as archive:
        names = set(archive.namelist())
        if any(entry.flag_bits & _ZIP_ENCRYPTED for entry in archive.infolist()):
            raise blocks.protected_document_error()
        # zipfile never unpacks more than an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise blocks.unpacked_too_large_error()
        if any(name.startswith("word/") for name in names):
            return office_xml.read_docx(archive)
        if "xl/workbook.xml" in names:
            from cpcer_desktop.formats.office.excel import read_workbook

            return read_workbook(data)
        if "Contents/content.hpf" in names or any(map(_HWPX_SECTION.fullmatch, names)):
            return _from_hwpx(archive)
    raise (
        blocks.unsupported_document_error()
        if names & {"mimetype", "[Content_Types].xml"}
        else blocks.zip_archive_error()
    )


def _from_hwpx(archive: ZipFile) -> Source:
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise blocks.protected_document_error()
    sections = sorted((int(match[1]), match[0]) for match in map(_HWPX_SECTION.fullmatch, names) if match)
    if not sections:
        raise blocks.damaged_document_error()
    body = Element("body")
    body.extend([parse_element_tree(archive.read(name)) for _, name in sections])
    return document_source("hwpx", office_xml.read_blocks(body), office_xml.read_omitted_parts(body))


def _from_compound_file(data: bytes) -> Source:
    from olefile import OleFileIO  # type: ignore[import-untyped, unused-ignore]

    with OleFileIO(BytesIO(data)) as file:
        if file.exists("EncryptedPackage"):
            raise blocks.protected_document_error()
        if file.exists("WordDocument"):
            raise blocks.old_word_error()
        if file.exists("Workbook") or file.exists("Book"):
            raise blocks.old_excel_error()
        if not file.exists("FileHeader"):
            raise blocks.unsupported_document_error() if file.listdir() else blocks.damaged_document_error()
        flags = int.from_bytes(file.openstream("FileHeader").read()[_HWP_FLAGS], "little")
        if flags & _HWP_PROTECTED:
            raise blocks.protected_document_error()
        source = hwp.read_hwp(list(read_sections(file, flags)))
    message = Message(
        "This document tracks changes, so deleted text may have been read. Accept the changes and save it."
    )
    notices = (Notice("tracked_changes", message),) if flags & _HWP_TRACKS_CHANGES else ()
    return replace(source, notices=notices)
