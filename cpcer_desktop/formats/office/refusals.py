"""Why a document cannot be read."""

from cpcer_desktop.core.limits import MAX_UNPACKED_BYTES, MEGABYTE
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message


def too_large() -> InputError:
    text = Message(
        "Unpacked, this document is larger than the limit of {limit} MB. Split it, or remove its pictures.",
        limit=MAX_UNPACKED_BYTES // MEGABYTE,
    )
    return InputError("unpacked_too_large", text)


def protected() -> InputError:
    text = Message("This document is protected by a password or DRM. Save a copy without the protection and open that.")
    return InputError("password_protected", text)


def damaged() -> InputError:
    text = Message(
        "This document is damaged or incomplete. Copy it again, or open it in its own program and save it anew."
    )
    return InputError("damaged_document", text)


def old_word() -> InputError:
    return InputError("old_word", Message("This is an old Word file (.doc). Open it in Word and save it as DOCX."))


def old_excel() -> InputError:
    return InputError("old_excel", Message("This is an old Excel file (.xls). Open it in Excel and save it as XLSX."))


def unsupported() -> InputError:
    text = Message("This kind of document cannot be read. Save it as DOCX, HWPX, XLSX or plain text.")
    return InputError("unsupported_document", text)


def archive() -> InputError:
    return InputError("archive", Message("This is a ZIP archive. Unpack it and open the transcripts in it."))


def no_text() -> InputError:
    text = Message("This document holds no text. If its pages are pictures, type or paste the transcript instead.")
    return InputError("no_text", text)
