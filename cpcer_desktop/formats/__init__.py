"""Read transcripts from files or text in every supported format, and write corrections back."""

from cpcer_desktop.formats.document import (
    AUDIO_SUFFIXES,
    COLUMN_ROLES,
    AmbiguousColumnsError,
    Document,
    Omission,
    ReadOptions,
    Source,
    is_audio,
)
from cpcer_desktop.formats.file_loader import SUFFIXES, load_source, read_file
from cpcer_desktop.formats.registry import FORMAT_NAMES, read_source, read_text
from cpcer_desktop.formats.source_positions import RoleSpans, locate, source_offset
from cpcer_desktop.formats.text_encoding import ENCODINGS, clean_text, decode, encode_like_source, encoding_name

__all__ = [
    "AUDIO_SUFFIXES",
    "COLUMN_ROLES",
    "ENCODINGS",
    "FORMAT_NAMES",
    "SUFFIXES",
    "AmbiguousColumnsError",
    "Document",
    "Omission",
    "ReadOptions",
    "RoleSpans",
    "Source",
    "clean_text",
    "decode",
    "encode_like_source",
    "encoding_name",
    "is_audio",
    "load_source",
    "locate",
    "read_file",
    "read_source",
    "read_text",
    "source_offset",
]
