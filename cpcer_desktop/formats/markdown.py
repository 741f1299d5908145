"""Read Markdown transcripts, in which speakers' names are bold or are headings."""

import re
from collections import Counter

from cpcer_desktop.formats.app_exports import has_turn_headings
from cpcer_desktop.formats.parse_context import HEADER, MARKER, Line, ParseContext
from cpcer_desktop.formats.plain_text import add_typed_lines
from cpcer_desktop.formats.speaker_labels import parse_lines
from cpcer_desktop.formats.speaker_names import is_likely_a_person, is_metadata_label, looks_like_name
from cpcer_desktop.formats.tables.table_reader import is_table
from cpcer_desktop.formats.times import CLOCK, RANGE_SEPARATOR
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex

HEADING = Message("Heading")

_SIGNATURE = regex(
    r"#{1,6} \S|(?:[-*>] |\W?[\d:.]{4,12}\W{1,3})?(\*\*|__)[^\s*_][^*\n]{0,80}?\1|.{0,60}?\[[\d:.]{4,12}\]\(http"
)
_LINK = regex(r"(?<![!\\])\[(?=[^\[\]]{1,200}+\]\(http)|\]\(http[^\s()]*+\)")
_ESCAPE = regex(r"\\(?=[!-/:-@\[-`{-~])")
_QUOTE = regex(r"^(?:>(?!>)\s?|[-*+]\s(?=\*\*|__))++")
_HEADING = regex(r"#{1,6}(?=\s)")
_BOLD_START = regex(rf"(?:[\[(`]?{CLOCK}[\])`]?\s)?(?P<level>\*\*|__)(?P<words>[^\s*_].{{0,80}}?)(?P=level)")
_EMPHASIS = regex(
    r"\*{2,3}(?=\S)|(?<=\S)\*{2,3}|(?<!\w)__|__(?!\w)|`|\\$|\s#+$|(?<!\w)[*_](?=[\[(]?\d+:\d)|(?<=:\d\d)[*_]|(?<=:\d\d[\])])[*_]"
)
_TIMES = rf"[\[(]?{CLOCK}(?:{RANGE_SEPARATOR}{CLOCK})?[\])]?"
_NAME_AND_TIME = regex(
    rf"(?:\d{{1,4}}[.)] |{_TIMES}\s?[-–—·|]?\s?)?(?P<name>.{{0,60}}?)(?:\s?[-–—·|]?\s?{_TIMES})?\s?[:：]?"
)
_TIME_FIRST = regex(rf"\s?[-–—·|]?\s?{_TIMES}(?=\s|$|[:：])")
_SEPARATOR = regex(r"\s[-–—·|](?=\s[\[(]?\d+:\d)")
_HORIZONTAL_RULE = regex(r"[-*_=]{3,}")
_FRONT_MATTER_LINES = 100
_SAMPLED_LINES = 60


def is_markdown(context: ParseContext) -> bool:
    markup_lines = sum(_SIGNATURE.match(line.text) is not None for line in context.lines[:_SAMPLED_LINES])
    titled = markup_lines == 1 and len(context.lines) > 1 and _SIGNATURE.match(context.lines[0].text) is not None
    has_metadata = any(is_metadata_label(line.text.partition(":")[0]) for line in _front_matter(context.lines))
    return (markup_lines > 1 or has_metadata or (titled and not has_turn_headings(context))) and not is_table(context)


def read_markdown(context: ParseContext) -> None:
    """Read Markdown as a typed transcript, after removing its emphasis and adding a colon to each name."""
    context.omit(front := _front_matter(context.lines), HEADER)
    lines = context.lines[len(front) :]
    context.omit((line for line in lines if _HORIZONTAL_RULE.fullmatch(line.text)), MARKER)
    lines = [
        bare
        for line in lines
        if not _HORIZONTAL_RULE.fullmatch(line.text) and (bare := _strip_quotes_and_links(line)).text
    ]
    leads = list(map(_leading_title, lines))
    speakers = _speaker_titles(list(filter(None, leads)))
    typed = []
    for line, lead in zip(lines, leads, strict=True):
        heading = _HEADING.match(line.text)
        plain = line.tail(heading.end() if heading else 0).sub(_EMPHASIS, "")
        if lead in speakers:
            typed.append(_with_colon(plain, lead[1]))
        elif heading and lead and lead[1] and not _is_a_turn(plain):
            context.omit([plain], HEADING)
            context.add_notice("title_left_out", Message("Headings that name no speaker are not scored."), line.number)
        elif plain.text:
            typed.append(plain)
    add_typed_lines(context, typed)


def _front_matter(lines: list[Line]) -> list[Line]:
    fences = [index for index, line in enumerate(lines[:_FRONT_MATTER_LINES]) if line.text == "---"]
    if len(fences) < 2 or fences[0] or not re.match(r"[a-z_]+:", lines[1].text):
        return []
    return lines[: fences[1] + 1]


def _strip_quotes_and_links(line: Line) -> Line:
    """Return a line without quotation markers, link addresses and escaping backslashes."""
    return line.sub(_QUOTE, "").sub(_LINK, "").sub(_ESCAPE, "")


def _leading_title(line: Line) -> tuple[str, str] | None:
    """Return the marker and the words, less any time, of a heading or of bold text that opens the line."""
    if heading := _HEADING.match(line.text):
        level, words = heading[0], _EMPHASIS.sub("", line.text[heading.end() :]).strip()
    elif bold := _BOLD_START.match(line.text):
        level, words = bold["level"], bold["words"]
    else:
        return None
    match = _NAME_AND_TIME.fullmatch(words)
    return level, match["name"].strip() if match else words


def _speaker_titles(leads: list[tuple[str, str]]) -> set[tuple[str, str]]:
    """Return the leading titles that are speakers' names.

    A heading level holds speakers if its names recur or are personal. Other levels hold titles and emphasized words.
    """
    counts = Counter(lead for lead in leads if looks_like_name(lead[1]) and ":" not in lead[1])
    sure: Counter[str] = Counter()
    for (level, name), count in counts.items():
        sure[level] += count if count > 1 or is_likely_a_person(name) else 0
    levels = Counter(level for level, name in leads if name)
    return {lead for lead in counts if sure[lead[0]] * 2 >= levels[lead[0]]}


def _with_colon(line: Line, name: str) -> Line:
    """Return the line with a colon after the name, or after the time that follows the name."""
    line = line.sub(_SEPARATOR, "")
    end = line.text.find(name) + len(name)
    end = time.end() if (time := _TIME_FIRST.match(line.text, end)) else end
    if line.text[end:].lstrip().startswith((":", "：")):
        return line
    return line.sub(re.compile(rf"(?<=^.{{{end}}})(?:\s[-–—](?=\s))?"), ":")


def _is_a_turn(line: Line) -> bool:
    parsed = parse_lines([line], speakers=True)[0]
    return parsed.speaker is not None and is_likely_a_person(parsed.speaker)
