"""Identify the kind of an office document from its content, and extract its text."""

import html
import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office import blocks, hwp, office_xml
from cpcer_desktop.formats.size_limit import SizeCheck
from cpcer_desktop.formats.xml_tree import parse_element_tree
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_UNPACKED_BYTES, InputError, Notice

_HWPX_SECTION = re.compile(r"Contents/section(\d+)\.xml", re.IGNORECASE)
_BODY_PART = re.compile(r"word/document\d*\.xml|Contents/section\d+\.xml|xl/worksheets/\w+\.xml")
_ROUGH_TEXT = re.compile(
    r"<(?:\w+:)?t(?: [^<>]*+)?>(?P<text>[^<]*+)|t=\"s\"[^<>]*+><v>(?P<shared>\d++)<|<v>(?P<value>[^<]*+)"
    r"|(?P<cell>(?:</\w+:p>)?</(?:\w+:tc|c)>|</hp:p></hp:subList>)|(?P<line></(?:\w+:p|\w+:tr|row)>|<\w+:(?:br|lineBreak)/>)"
)
_SHARED_STRING = re.compile(rb"<si>(.*?)</si>|<si/>", re.DOTALL)
_UNREAD_TEXT = (b"vanish", b"deleteBegin")
_ZIP_ENCRYPTED = 1
_HWP_FLAGS = slice(36, 40)
_HWP_PROTECTED = 1 << 1 | 1 << 4 | 1 << 8 | 1 << 10  # password, DRM, certificate, certificate DRM
_HWP_TRACKS_CHANGES = 1 << 14


def extract_office_text(data: bytes, size_check: SizeCheck) -> Source:
    """Return the text of a Word, 한글 or Excel file. Raises `InputError` if it cannot be read."""
    try:
        source = _from_zip(data, size_check) if data.startswith(b"PK") else _from_compound_file(data, size_check)
    except InputError:
        raise
    except Exception as error:  # On broken input the libraries raise anything from KeyError to zlib.error.
        raise blocks.damaged_document_error() from error
    if not source.text.strip():
        raise blocks.no_text_error()
    return source


def _from_zip(data: bytes, size_check: SizeCheck) -> Source:
    with ZipFile(BytesIO(data)) as archive:
        names = set(archive.namelist())
        if any(entry.flag_bits & _ZIP_ENCRYPTED for entry in archive.infolist()):
            raise blocks.protected_document_error()
        # zipfile never unpacks more than an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise blocks.unpacked_too_large_error()
        _refuse_oversize_part(archive, size_check)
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


def _refuse_oversize_part(archive: ZipFile, size_check: SizeCheck) -> None:
    """Raise `InputError` if the text in samples of the largest body or sheet shows that it is over the token limit."""
    parts = [entry for entry in archive.infolist() if _BODY_PART.fullmatch(entry.filename)]
    part = max(parts, key=lambda entry: entry.file_size, default=None)
    if not part or not size_check.could_refuse(part.file_size):
        return
    shared: list[bytes] = []
    if part.filename.startswith("xl/"):
        if len(parts) > 1 and b"idden" in archive.read("xl/workbook.xml"):
            return  # The largest sheet may be a hidden one, which is not read.
        if "xl/sharedStrings.xml" in archive.NameToInfo:
            shared = _SHARED_STRING.findall(archive.read("xl/sharedStrings.xml"))

    def piece(match: re.Match[str]) -> str:
        if match["shared"]:
            return rough_text(shared[int(match["shared"])])
        return match["text"] or match["value"] or ("\t" if match["cell"] else "\n" if match["line"] else "")

    def rough_text(xml: bytes) -> str:
        if any(sign in xml for sign in _UNREAD_TEXT):
            return ""
        text = html.unescape("".join(map(piece, _ROUGH_TEXT.finditer(xml.decode(errors="ignore")))))
        return text.replace("\t\t", "\t").replace("\t\n", "\n")

    with archive.open(part) as stream:
        size_check.check_stream(stream, part.file_size, rough_text)


def _from_hwpx(archive: ZipFile) -> Source:
    names = archive.namelist()
    if "META-INF/manifest.xml" in names and b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise blocks.protected_document_error()
    sections = sorted((int(match[1]), match[0]) for match in map(_HWPX_SECTION.fullmatch, names) if match)
    if not sections:
        raise blocks.damaged_document_error()
    body = Element("body")
    body.extend([parse_element_tree(archive.read(name)) for _, name in sections])
    return office_xml.read_hancom_body("hwpx", body)


def _from_compound_file(data: bytes, size_check: SizeCheck) -> Source:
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
        source = hwp.read_hwp(file, flags, size_check)
    message = Message(
        "This document tracks changes, so deleted text may have been read. Accept the changes and save it."
    )
    notices = (Notice("tracked_changes", message),) if flags & _HWP_TRACKS_CHANGES else ()
    return replace(source, notices=notices)
