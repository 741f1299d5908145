"""Run the parse checks on a document, and report the first problem as a notice."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from cpcer_desktop.formats.document import Document, all_utterances
from cpcer_desktop.formats.markdown import HEADING
from cpcer_desktop.formats.parse_checks.line_patterns import (
    PatternHit,
    SpeechSample,
    find_markup,
    find_numbers,
    find_page_headers,
    find_times,
    find_times_in_words,
    first_bracketed_clock,
)
from cpcer_desktop.formats.parse_checks.missed_labels import find_names, metadata_read_as_turns, turns_with_odd_labels
from cpcer_desktop.formats.parse_checks.unspoken_text import (
    closing_heading,
    closing_line,
    find_repeated_captions,
    first_stage_direction,
    first_translation,
    has_explicit_marker,
    recurring_line,
    unspoken_lines,
)
from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import Notice
from cpcer_desktop.scoring.transcript import Utterance

UNREAD_STRUCTURE = "unread_structure"

_CHECK_LABELS = {
    find_times: Message("Times"),
    find_times_in_words: Message("Times"),
    find_markup: Message("Tags or fields"),
    find_names: Message("Names"),
    find_page_headers: Message("Page headers or numbers"),
    find_numbers: Message("Numbers or codes"),
    find_repeated_captions: Message("Copies of the line above"),
}
_SMALL_SAMPLE_LINES, _MEDIUM_SAMPLE_LINES, _LARGE_SAMPLE_LINES = 30, 72, 300
_SMALL_SAMPLE_CHARACTERS, _LARGE_SAMPLE_CHARACTERS = 2000, 12_000
_TYPED_OR_PRINTED_FORMATS = ("txt", "prose", "markdown", "headed", "layout", "minutes", "table", "teams", "clova_note")
"""Formats that people type or print. Programs write the others, and treat every utterance alike."""
_FREE_LABEL_FORMATS = ("txt", "markdown", "headed", "layout")
"""Formats in which whatever stands at a certain position is taken for a label."""
_FORMATS_WITH_HEADINGS = (*_FREE_LABEL_FORMATS, "prose")
_FORMATS_WITH_STAGE_DIRECTIONS = (*_TYPED_OR_PRINTED_FORMATS, "srt", "vtt", "sami", "ass", "ttml")
_SPEECH = regex(r'[가-힣]|\\u[a-dA-D][\da-fA-F]{3}|"(?:text|transcript)": ?" ?\w')
_SPEAKER_MEMBER = regex(r'"((?:[sS]peaker|spk|화자|author|user)\w{0,8}+)" ?: ?("[^"]{1,40}+"|\d++)')
_JSON_SEARCH_CHARACTERS = 20_000
_MAX_EMPTY_RESULT_LENGTH = 300
"""A service that recognized nothing still writes up to this many characters of keys and ids."""
_LONGEST_EXAMPLE = 40


def run_parse_checks(context: ParseContext, document: Document) -> Notice | None:
    """Return a notice if text that was probably not spoken is about to be scored as speech, or `None`."""
    utterances = all_utterances(document)
    if not any(utterance.text for utterance in utterances):
        return _check_empty_result(context)
    notice = _check_recurring_structure(context, document, utterances) or _check_extra_content(
        context, document, utterances
    )
    return notice or _check_unspoken_lines(document, utterances)


def _check_recurring_structure(context: ParseContext, document: Document, utterances: list[Utterance]) -> Notice | None:
    for kind, hit, sample in _pattern_hits(utterances, document.format, names=context.options.speakers):
        return _recurrence_notice(kind, hit.example, sample.line_numbers[hit.position])
    if document.format in _TYPED_OR_PRINTED_FORMATS and (line := first_bracketed_clock(utterances)):
        return _recurrence_notice(_CHECK_LABELS[find_times], line.text, line.number)
    if document.format not in _FREE_LABEL_FORMATS:
        return None
    if line := recurring_line(utterances[:_SMALL_SAMPLE_LINES]):
        return _recurrence_notice(_CHECK_LABELS[find_markup], line.text, line.number)
    last = context.lines[-1]
    if not utterances[0].speaker and last.text.strip("[]:： ") in document.recordings[0].speakers:
        return _recurrence_notice(
            _CHECK_LABELS[find_names], last.text, last.number
        )  # Each label stands below its speech.
    if odd := next(
        chain(turns_with_odd_labels(utterances[:_MEDIUM_SAMPLE_LINES]), metadata_read_as_turns(utterances)), None
    ):
        message = Message(
            "Labels such as “{example}” were read as speakers, but do not look like names. Mark the layout.",
            example=odd.speaker,
        )
        return Notice(UNREAD_STRUCTURE, message, odd.line)
    return None


def _check_unspoken_lines(document: Document, utterances: list[Utterance]) -> Notice | None:
    """Return a notice for headings, notes or stage directions in the speech, or `None`.

    Only several explicitly marked lines count as unread structure. Anything less may be speech, and gets a milder
    notice.
    """
    lines = (
        list(islice(unspoken_lines(utterances), _SMALL_SAMPLE_LINES))
        if document.format in _FORMATS_WITH_HEADINGS
        else []
    )
    marked = list(filter(has_explicit_marker, lines))
    direction = (
        None if lines or document.format not in _FORMATS_WITH_STAGE_DIRECTIONS else first_stage_direction(utterances)
    )
    if (line := next(iter(marked or lines), direction)) is None:
        return None
    message = Message(
        "“{example}” looks like a heading, a note or a stage direction, but is scored. "
        "If such text was not said, delete it.",
        example=line.text[:_LONGEST_EXAMPLE],
    )
    return Notice(UNREAD_STRUCTURE if len(marked) > 1 else "unsaid_text", message, line.number)


def _recurrence_notice(kind: Message, example: str, line: int) -> Notice:
    message = Message(
        "{kind} such as “{example}” recur in what was read as speech, and are scored. "
        "If they were not said, mark the layout.",
        kind=kind,
        example=example[:_LONGEST_EXAMPLE],
    )
    return Notice(UNREAD_STRUCTURE, message, line)


def _check_extra_content(context: ParseContext, document: Document, utterances: list[Utterance]) -> Notice | None:
    """Return a notice for a translation, for closing text, or for JSON speakers that were not read."""
    if line := first_translation(utterances[:_SMALL_SAMPLE_LINES]):
        message = Message("Most turns have a line in a second language, and both are scored. Delete the translation.")
        return Notice(UNREAD_STRUCTURE, message, line.number)
    headings = [item for item in document.omitted if document.format == "markdown" and item.reason == HEADING]
    if document.format in _TYPED_OR_PRINTED_FORMATS and (
        line := closing_line(utterances) or closing_heading(headings, utterances)
    ):
        message = Message(
            "“{example}” and what follows it are scored as part of the last turn. If they were not said, delete them.",
            example=line.text[:_LONGEST_EXAMPLE],
        )
        return Notice(UNREAD_STRUCTURE, message, line.number)
    is_unnamed = context.escaping == "json" and context.options.speakers and not context.options.columns
    if is_unnamed and not any(utterance.speaker for utterance in utterances) and (key := _speaker_key(context.text)):
        message = Message(
            "This JSON has speakers under “{key}”, which were not read. "
            "Choose that key as the speaker’s column, or export TXT or SRT.",
            key=key,
        )
        return Notice(UNREAD_STRUCTURE, message)
    return None


def _speaker_key(text: str) -> str | None:
    """Return a JSON key for speakers that has several values near the start or the end of the text."""
    ends = f"{text[:_JSON_SEARCH_CHARACTERS]} {text[-_JSON_SEARCH_CHARACTERS:]}"
    keys = Counter(key for key, _ in dict.fromkeys(_SPEAKER_MEMBER.findall(ends)))
    return next((key for key, count in keys.items() if count > 1), None)


def _pattern_hits(
    utterances: list[Utterance], format: str, *, names: bool
) -> Iterator[tuple[Message, PatternHit, SpeechSample]]:
    """Yield each recurring pattern with its label and the sample in which it was found.

    A pattern in every turn shows in a few lines. Page headers and occasional times need a sample of several pages.
    """
    small_sample = large_sample = SpeechSample.from_utterances(
        utterances,
        _MEDIUM_SAMPLE_LINES if format in _TYPED_OR_PRINTED_FORMATS else _SMALL_SAMPLE_LINES,
        _SMALL_SAMPLE_CHARACTERS,
    )
    if format in _TYPED_OR_PRINTED_FORMATS and (
        len(small_sample.lines) == _MEDIUM_SAMPLE_LINES or " … " in small_sample.text
    ):
        large_sample = SpeechSample.from_utterances(utterances, _LARGE_SAMPLE_LINES, _LARGE_SAMPLE_CHARACTERS)
    for find, kind in _CHECK_LABELS.items():
        sample = large_sample if find in (find_times, find_page_headers) else small_sample
        if (names or find is not find_names) and (hit := find(sample)):
            yield kind, hit, sample
    if rest := small_sample.without_common_opening():
        for find in (find_times, find_names, find_numbers) if names else (find_times, find_numbers):
            if hit := find(rest):
                yield _CHECK_LABELS[find], hit, rest


def _check_empty_result(context: ParseContext) -> Notice | None:
    content = context.text.strip()
    is_empty_result = content.startswith(("{", "[", "WEBVTT")) and len(content) <= _MAX_EMPTY_RESULT_LENGTH
    if not any(map(str.isalnum, content)) or (is_empty_result and not _SPEECH.search(content)):
        return None
    message = Message(
        "This file has content, but none of it was read as speech. "
        "If it holds any, choose its format or mark the layout."
    )
    return Notice(UNREAD_STRUCTURE, message, context.lines[0].number)
