"""Read Markdown transcripts, in which speakers' names are bold or are headings."""

import re
from collections import Counter
from collections.abc import Iterator

from cpcer_desktop.formats.app_exports import has_turn_headings
from cpcer_desktop.formats.parse_context import HEADER, MARKER, NOTE, Line, ParseContext
from cpcer_desktop.formats.plain_text import add_typed_lines, without_links
from cpcer_desktop.formats.speaker_labels import has_speaker_label, parse_lines
from cpcer_desktop.formats.speaker_names import (
    is_likely_a_person,
    is_metadata_label,
    is_surely_a_person,
    looks_like_name,
)
from cpcer_desktop.formats.subtitles.cues import ENTITY, decode_entities
from cpcer_desktop.formats.tables.table_reader import is_table
from cpcer_desktop.formats.times import CLOCK, CLOCK_RANGE
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex

HEADING = Message("Heading")
HTML_TAGS = Message("HTML tags")

_SIGNATURE = regex(
    r"#{1,6} \S|(?:[-*>] |\W?[\d:.]{4,12}\W{1,3})?(\*\*|__)[^\s*_][^*\n]{0,80}?\1|.{0,60}?\[[\d:.]{4,12}\]\((?:http|#)"
)
_LINK = regex(r"(?<![!\\])\[(?=[^\[\]]{1,200}+\]\(http)|\]\(http[^\s()]*+\)")
_ADDRESS_OF_TIME = regex(r"(?<=:\d\d\])\((?:http|#)[^\s()]*+\)")
_SECOND_BRACKETS = regex(rf"[\[(](?=\[{CLOCK}\][\])])|(?<=:\d\d\])[\])]")
_ESCAPE = regex(r"\\(?=[!-/:-@\[-`{-~])")
_QUOTE = regex(r"^(?:>(?!>)\s?|[-*+]\s(?=\*\*|__|\[\d+:\d))++")
_HEADING = regex(r"#{1,6}(?=\s)")
_BOLD_START = regex(
    rf"(?:\*{{0,2}}[\[(`]?{CLOCK}[\])`]?(?:\*\*(?= \*\*))?\s*)?(?P<level>\*\*|__)(?P<words>[^\s*_].{{0,80}}?)(?P=level)"
)
_EMPHASIS = regex(
    r"\*{2,3}(?=\S)|(?<=\S)\*{2,3}|(?<!\w)__|__(?!\w)|`|\\$|\s#+$|(?<!\w)[*_](?=[\[(]?\d+:\d)|(?<=:\d\d)[*_]|(?<=:\d\d[\])])[*_]"
)
_TIMES = rf"[\[(]?{CLOCK_RANGE}[\])]?"
_NAME_AND_TIME = regex(
    rf"(?:\d{{1,4}}[.)] |{_TIMES}\s?[-–—·|]?\s?)?(?P<name>.{{0,60}}?)(?:\s?[-–—·|]?\s?{_TIMES})?\s?[:：]?"
)
_TIME_FIRST = regex(rf"\s?[-–—·|]?\s?{_TIMES}(?=\s|$|[:：])")
_SEPARATOR = regex(r"\s[-–—·|](?=\s[\[(]?\d+:\d)")
_HORIZONTAL_RULE = regex(r"[-*_=]{3,}")
_FRONT_MATTER_KEY = regex(r"[a-z_][\w-]*+ ?[:=]")
_HTML_TAG = regex(
    r"</?(?:span|div|p|a|br|hr|img|time|small|sub|sup|em|i|u|font|mark|code|kbd|abbr|cite|center|details|summary|section"
    r"|blockquote|ul|ol|li|audio|video|source|iframe|figure|ins|wbr|article)(?:\s[^<>]*+)?/?>|<[a-z][\w-]*+\s[\w-]++=[^<>]*/>",
    re.IGNORECASE,
)
_HTML_BOLD = regex(r"</?(?:b|strong)(?:\s[^<>]*+)?>", re.IGNORECASE)
_HTML_HEADING = regex(r"<h([1-6])\b[^<>]*+>|</h[1-6]>", re.IGNORECASE)
_ANY_HTML_TAG = regex(f"{_HTML_TAG.pattern}|{_HTML_BOLD.pattern}|{_HTML_HEADING.pattern}", re.IGNORECASE)
_HTML_COMMENT = regex(r"<!--.*?(?:-->|$)")
_TAGS_ROUND_TIME = regex(rf"<\w[^<>]*+>(?={CLOCK}</)|(?<=:\d\d)</\w++>|(?<=:\d\d[.,]\d{{3}})</\w++>")
_TAGGED_TIME = regex(rf"<\w[^<>]*+>{CLOCK}</")
_BRACKETED_TIME = regex(rf"\s?\[{CLOCK_RANGE}\]|\s\({CLOCK_RANGE}\)$")
"""Parentheses count only at the end of a line, since elsewhere they may hold a spoken time, as in dual notation."""
_SAMPLED_LINES = 60


def is_markdown(context: ParseContext) -> bool:
    markup_lines = sum(map(_has_markup, context.lines[:_SAMPLED_LINES]))
    titled = markup_lines == 1 and len(context.lines) > 1 and _SIGNATURE.match(context.lines[0].text) is not None
    has_metadata = _has_metadata(_front_matter(context.lines))
    return (markup_lines > 1 or has_metadata or (titled and not has_turn_headings(context))) and not is_table(context)


def _has_markup(line: Line) -> bool:
    """Return whether a line has Markdown, or HTML round a time or a turn. Other tags may hold the speaker."""
    if "</" not in line.text and "/>" not in line.text:
        return _SIGNATURE.match(line.text) is not None
    bare = line.sub(_HTML_TAG, "").sub(_HTML_BOLD, "**")
    is_tagged_turn = bare is not line and bare.text and has_speaker_label(bare)
    return bool(_SIGNATURE.match(bare.text) or _TAGGED_TIME.search(line.text) or is_tagged_turn)


def read_markdown(context: ParseContext) -> None:
    """Read Markdown as a typed transcript, after removing its emphasis and adding a colon to each name."""
    context.omit(front := _front_matter(context.lines), HEADER)
    lines = without_links(context, list(_without_html(context, context.lines[len(front) :])))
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
    add_typed_lines(context, [_without_inner_times(context, line) for line in typed], {name for _, name in speakers})


def _front_matter(lines: list[Line]) -> list[Line]:
    """Return the block of YAML or TOML at the top, however long it is, or an empty list."""
    if lines[0].text not in ("---", "+++"):
        return []
    end = next((index for index, line in enumerate(lines) if index and line.text in (lines[0].text, "...")), 0)
    return lines[: end + 1] if end and (_FRONT_MATTER_KEY.match(lines[1].text) or _has_metadata(lines[:end])) else []


def _has_metadata(lines: list[Line]) -> bool:
    """Return whether lines have a field such as `title:`, or several keys that name no speaker."""
    keys = [re.split("[:=]", line.text)[0].strip() for line in lines if not line.column]
    other_keys = [line for line in lines if not line.column and _FRONT_MATTER_KEY.match(line.text)]
    is_a_list_of_fields = len(other_keys) > 1 and len(set(keys[1:-1])) == len(keys[1:-1])
    return any(map(is_metadata_label, keys)) or (is_a_list_of_fields and not any(map(is_surely_a_person, keys)))


def _without_html(context: ParseContext, lines: list[Line]) -> Iterator[Line]:
    """Yield the lines with Markdown in place of their HTML. A time in a tag of its own gets square brackets."""
    is_in_comment = False
    for line in lines:
        if is_in_comment:
            comment, closing, _ = line.text.partition("-->")
            context.omit([line.part(0, len(comment + closing))], NOTE)
            line, is_in_comment = line.tail(len(comment + closing)), not closing
        for match in _HTML_COMMENT.finditer(line.text):
            context.omit([line.part(*match.span())], NOTE)
            is_in_comment = not match[0].endswith("-->")
        if "<" in line.text:
            if tags := [tag[0] for tag in _ANY_HTML_TAG.finditer(_HTML_COMMENT.sub("", line.text))]:
                context.omit([Line(line.number, 0, " ".join(tags))], HTML_TAGS)
            if _TAGGED_TIME.search(line.text):
                line = line.sub(_TAGS_ROUND_TIME, lambda tag: "]" if tag[0][1] == "/" else "[")
            line = line.sub(_HTML_COMMENT, "").sub(
                _HTML_TAG, lambda tag: " " if tag[0].lower().startswith("<br") else ""
            )
            line = line.sub(_HTML_BOLD, "**").sub(_HTML_HEADING, lambda tag: f"{'#' * int(tag[1])} " if tag[1] else "")
        yield line.sub(ENTITY, lambda entity: decode_entities(entity[0]))


def _without_inner_times(context: ParseContext, line: Line) -> Line:
    """Leave out the bracketed times that stand inside a line's speech, and return the rest of the line."""
    if not _BRACKETED_TIME.search(line.text, 1):
        return line
    start = len(line.text) - len(parse_lines([line], speakers=True)[0].speech.text)
    context.omit((line.part(*time.span()) for time in _BRACKETED_TIME.finditer(line.text, start + 1)), MARKER)
    return line.sub(_BRACKETED_TIME, lambda time: "" if time.start() > start else time[0])


def _strip_quotes_and_links(line: Line) -> Line:
    """Return a line without quotation markers, link addresses and escaping backslashes."""
    return line.sub(_QUOTE, "").sub(_ADDRESS_OF_TIME, "").sub(_LINK, "").sub(_SECOND_BRACKETS, "").sub(_ESCAPE, "")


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
