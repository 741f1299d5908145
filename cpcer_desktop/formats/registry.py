"""List the supported formats, and parse a text with the reader that fits it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cpcer_desktop.formats import app_exports, markdown, minutes, plain_text
from cpcer_desktop.formats.document import (
    COLUMN_ROLES,
    DEFAULT_OPTIONS,
    SENTENCES_FORMAT,
    Document,
    ReadOptions,
    Source,
)
from cpcer_desktop.formats.json_files.json_parser import is_json
from cpcer_desktop.formats.json_files.vendors import LAYOUTS
from cpcer_desktop.formats.parse_checks.structure_notice import UNREAD_STRUCTURE, run_parse_checks
from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.formats.research import chat, id_lists, nist, tiers
from cpcer_desktop.formats.signatures import (
    ELAN_ROOT,
    TRANSCRIBER_ROOT,
    TTML_ROOT,
    refuse_unsupported_format,
    xml_root_name,
)
from cpcer_desktop.formats.size_limit import SizeCheck
from cpcer_desktop.formats.subtitles import ass_lrc, sami, srt_vtt
from cpcer_desktop.formats.tables.table_reader import is_table, read_table, refuse_table_without_speech, resembles_table
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError


class Format(NamedTuple):
    """One row of the format table: how a format is named, recognized and read."""

    key: str
    name: Message
    read: Callable[[ParseContext], str | None]
    """Fills the context. It may return the key of a format that describes the input better."""
    matches: Callable[[ParseContext], bool] | None = None
    """Recognizes the format. It is `None` if only the user or another format's reader chooses it."""
    resembles: Callable[[ParseContext], bool] | None = None
    """Tells whether text that was read as prose has this format's shape, so that the user can be told."""


# These readers are slow to import, and their formats are recognized without them.


def _read_json(context: ParseContext) -> str:
    from cpcer_desktop.formats.json_files.json_reader import read_json

    return read_json(context)


def _read_xml(root: str, context: ParseContext) -> None:
    from cpcer_desktop.formats.research import annotation_xml
    from cpcer_desktop.formats.subtitles import ttml

    readers = {
        ELAN_ROOT: annotation_xml.read_elan,
        TRANSCRIBER_ROOT: annotation_xml.read_transcriber,
        TTML_ROOT: ttml.read_ttml,
    }
    readers[root](context)


def _xml_format(key: str, name: Message, root: str) -> Format:
    return Format(key, name, partial(_read_xml, root), lambda context: xml_root_name(context.text) == root)


def _read_sentences(context: ParseContext) -> None:
    from cpcer_desktop.formats.sentence_sets import read_sentences

    read_sentences(context)


def _read_by_layout(context: ParseContext) -> None:
    from cpcer_desktop.formats.layout_templates import read_by_template

    if not (template := context.options.layout or _best_known_layout(context)):
        raise InputError("no_layout", Message("No layout was given. Mark one, or choose another format."))
    read_by_template(context, template)


FORMATS = (
    Format("json", Message("JSON"), _read_json, lambda context: is_json(context.text)),
    Format("jsonl", Message("JSON Lines"), _read_json),
    *(Format(layout.key, layout.name, _read_json) for layout in LAYOUTS),
    Format("textgrid", Message("Praat TextGrid"), tiers.read_textgrid, tiers.is_textgrid),
    _xml_format("elan", Message("ELAN"), ELAN_ROOT),
    _xml_format("transcriber", Message("Transcriber"), TRANSCRIBER_ROOT),
    _xml_format("ttml", Message("TTML"), TTML_ROOT),
    Format("sami", Message("SAMI"), sami.read_sami, sami.is_sami),
    Format("ass", Message("ASS subtitles"), ass_lrc.read_ass, ass_lrc.is_ass),
    Format("lrc", Message("LRC"), ass_lrc.read_lrc, ass_lrc.is_lrc),
    Format("chat", Message("CHAT"), chat.read_chat, chat.is_chat),
    Format("teams_old", Message("Teams (older)"), srt_vtt.read_older_teams, srt_vtt.is_older_teams),
    Format("vtt", Message("WebVTT"), srt_vtt.read_vtt, srt_vtt.is_vtt),
    Format("youtube", Message("YouTube automatic captions"), srt_vtt.read_youtube),
    Format("srt", Message("SRT"), srt_vtt.read_srt, srt_vtt.is_srt),
    Format(
        "whisper_console", Message("Whisper console"), plain_text.read_whisper_console, plain_text.is_whisper_console
    ),
    Format("clova_note", Message("CLOVA Note"), app_exports.read_clova_note, app_exports.is_clova_note),
    Format("samsung", Message("Samsung Voice Recorder"), app_exports.read_samsung, app_exports.is_samsung),
    Format("adot", Message("A. call"), app_exports.read_adot, app_exports.is_adot),
    Format("teams", Message("Teams"), app_exports.read_teams, app_exports.is_teams),
    Format("minutes", Message("Council minutes"), minutes.read_minutes, minutes.is_minutes, minutes.resembles_minutes),
    Format("elan_tab", Message("ELAN tab-delimited text"), tiers.read_elan_export, tiers.is_elan_export),
    Format("stm", Message("NIST STM"), nist.read_stm, nist.is_stm, nist.resembles_stm),
    Format("ctm", Message("NIST CTM"), nist.read_ctm, nist.is_ctm, nist.resembles_ctm),
    Format("kspon", Message("KsponSpeech"), id_lists.KSPON.read, id_lists.KSPON.matches),
    Format("markdown", Message("Markdown"), markdown.read_markdown, markdown.is_markdown),
    Format(
        "headed",
        Message("Name and time above each turn"),
        app_exports.read_headed_turns,
        app_exports.has_turn_headings,
        app_exports.resembles_headed_turns,
    ),
    Format("table", Message("Table"), read_table, is_table, resembles_table),
    Format("trn", Message("NIST TRN"), id_lists.TRN.read, id_lists.TRN.matches, id_lists.TRN.resembles),
    Format("kaldi", Message("Kaldi text"), id_lists.KALDI.read, id_lists.KALDI.matches, id_lists.KALDI.resembles),
    Format("txt", Message("TXT"), plain_text.read_typed, lambda context: True),
    Format("prose", Message("Prose"), plain_text.read_prose),
    Format(SENTENCES_FORMAT, Message("Test set, by row"), _read_sentences),
    Format("layout", Message("Marked layout"), _read_by_layout),
)
"""Every format. The first that matches is used, so the more specific ones come first."""

FORMAT_NAMES = {format.key: format.name for format in FORMATS}


_GENERAL_FORMATS = ("txt", "prose", "headed", "markdown", "table", "kaldi", "trn")
"""Formats that are recognized by shape and not by a signature, so a client's template may fit better."""


def read_source(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    """Parse a source with the reader that fits it, and run the parse checks on the result."""
    size_check_for(options).check_text(source.text)
    return _parse(source, options)


def size_check_for(options: ReadOptions, *, counts_characters: bool = False) -> SizeCheck:
    """Return the check of the token limit for input that is read with these options."""
    return SizeCheck(lambda text: _parse(Source(text), options), counts_characters)


def _parse(source: Source, options: ReadOptions) -> Document:
    text = clean_text(source.text)
    context = ParseContext(source if text == source.text else replace(source, text=text), options)
    _check_options(options)
    if not context.text.strip():
        return context.build_document(options.format or "prose")
    if not (options.layout or options.format) and (template := _best_known_layout(context)):
        return _read_with_known_layout(source, replace(options, known_layouts=()), template)
    document = context.build_document(_run_reader(context))
    if source.container == "xlsx" and document.format == "txt" and not options.format:
        refuse_table_without_speech(context, document)
    if not (notice := run_parse_checks(context, document)):
        return document
    notices = (*document.recordings[0].notices, notice)
    return replace(document, recordings=tuple(replace(recording, notices=notices) for recording in document.recordings))


def _run_reader(context: ParseContext) -> str:
    """Fill the context with the chosen or recognized reader, and return the key of its format."""
    if chosen := "layout" if context.options.layout else context.options.format:
        return _format_by_key(chosen).read(context) or chosen
    refuse_unsupported_format(context)
    format = next(format for format in FORMATS if format.matches and format.matches(context))
    key = format.read(context) or format.key
    if key == "prose":
        _report_resembling_format(context)
    return key


def _format_by_key(key: str) -> Format:
    return next(format for format in FORMATS if format.key == key)


def _best_known_layout(context: ParseContext) -> str | None:
    """Return the most detailed of the client's templates that fit the text, or `None`."""
    if not context.options.known_layouts:
        return None
    from cpcer_desktop.formats.layout_templates import template_fits_lines

    fitting = (template for template in context.options.known_layouts if template_fits_lines(template, context.lines))
    return max(fitting, key=lambda template: (template.count("{"), len(template)), default=None)


def _read_with_known_layout(source: Source, options: ReadOptions, template: str) -> Document:
    """Read by a client's template, unless a built-in reader does better, since a delivery can mix layouts."""
    by_template = _parse(source, replace(options, layout=template))
    try:
        by_reader = _parse(source, options)
    except InputError:
        return by_template
    has_more_names = bool(by_reader.recordings[0].speakers) and not by_template.recordings[0].speakers
    template_is_doubtful = (
        _has_unread_structure(by_template) and by_reader.format != "prose"
    )  # Prose would score the labels as well.
    is_better = by_reader.format not in _GENERAL_FORMATS or has_more_names or template_is_doubtful
    return by_reader if is_better and not _has_unread_structure(by_reader) else by_template


def _has_unread_structure(document: Document) -> bool:
    return any(notice.code == UNREAD_STRUCTURE for notice in document.recordings[0].notices)


def _report_resembling_format(context: ParseContext) -> None:
    if format := next((format for format in FORMATS if format.resembles and format.resembles(context)), None):
        message = Message(
            "Every word is scored as speech, but the lines resemble another format: {name}. "
            "If they are that, choose the format “{key}”.",
            name=format.name,
            key=format.key,
        )
        context.add_notice("resembles_format", message, context.lines[0].number)


def read_text(text: str, options: ReadOptions = DEFAULT_OPTIONS) -> Document:
    """Read a transcript from text in any supported format. Raises `InputError` if it cannot be read."""
    return read_source(Source(text), options)


def _check_options(options: ReadOptions) -> None:
    if options.layout:
        from cpcer_desktop.formats.layout_templates import compile_template

        compile_template(options.layout)
    if options.format and options.format not in FORMAT_NAMES:
        message = Message(
            "“{name}” is not a format. Choose from: {known}", name=options.format, known=", ".join(FORMAT_NAMES)
        )
        raise InputError("unknown_format", message)
    for role, _ in options.columns:
        if role not in COLUMN_ROLES:
            message = Message(
                "“{name}” is not a column role. Choose from: {known}", name=role, known=", ".join(COLUMN_ROLES)
            )
            raise InputError("unknown_role", message)
