"""Identify XML and other markup from its first characters, without loading a parser.

Text in a format that has no reader is refused, because its tags and fields would be scored as speech.
"""

import re

from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.formats.subtitles.sami import is_sami
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

ELAN_ROOT, TRANSCRIBER_ROOT, TTML_ROOT = "ANNOTATION_DOCUMENT", "Trans", "tt"

_ROOT = regex(
    r"(?s)(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+<(?:[\w.-]++:)?(?P<name>[\w.-]++)[\s/>]"
)
_ROOT_SEARCH_CHARACTERS = 20_000


def xml_root_name(text: str) -> str | None:
    """Return the name of an XML text's root element without its prefix, or `None` for other text."""
    match = _ROOT.match(text, 0, _ROOT_SEARCH_CHARACTERS)
    return match["name"] if match else None


_SUPPORTED_XML_ROOTS = (ELAN_ROOT, TRANSCRIBER_ROOT, TTML_ROOT)
_UNSUPPORTED_SIGNATURE = regex(
    r"\s*+(?:(?P<XML><\?xml\s)|(?P<HTML><!DOCTYPE\s+html|<html(?:\s+\w+[=:]|>\s*+<))"
    r"|(?P<RTTM>(?:SPEAKER|SPKR-INFO)(?:[ \t]++\S++){4}[ \t]++<NA>))",
    re.IGNORECASE,
)


def refuse_unsupported_format(context: ParseContext) -> None:
    """Raise `InputError` for HTML, RTTM, and XML of a kind that has no reader."""
    if (
        (match := _UNSUPPORTED_SIGNATURE.match(context.text))
        and not is_sami(context)
        and xml_root_name(context.text) not in _SUPPORTED_XML_ROOTS
    ):
        message = Message(
            "This is {kind}, which cannot be read as a transcript. Export the speech as TXT, SRT or JSON.",
            kind=match.lastgroup,
        )
        raise InputError("unsupported_format", message)
