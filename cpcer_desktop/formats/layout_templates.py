"""Read a custom layout from a template for one turn, such as `[{speaker}] {time}: {text}`.

Each line of a template is compiled to a regular expression. A field ends at the first character that may follow it, so
matching takes linear time.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import Line, ParseContext
from cpcer_desktop.formats.plain_text import report_label_as_speech, report_unlabelled_text
from cpcer_desktop.formats.speaker_names import (
    TWO_WORD_NAME,
    is_inflected,
    is_likely_a_person,
    is_sound_tag,
    looks_like_name,
    reads_as_speech,
)
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.formats.times import CLOCK, MIN_PACE_IN_MILLISECONDS, RANGE_SEPARATOR, TIME, parse_time, speech_pace
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import MAX_SPEAKERS, InputError
from cpcer_desktop.scoring.stopwords import is_ordinary_speech

TEMPLATE_FIELDS = ("speaker", "time", "end", "skip", "text")

_TOKEN = regex(r"\{\{|\}\}|\\[nt\\]|\{\s*+(?P<field>\w++)\s*+\}|.", re.DOTALL)
_ESCAPES = {"{{": "{", "}}": "}", "\\n": "\n", "\\t": "\t", "\\\\": "\\"}
_LITERAL_PIECE = regex(r" *\t *| +|.")
_TIME = (
    rf"(?:(?:\d{{4}}-\d\d-\d\d[ T]){CLOCK}|0\d?\.[0-5]\d\.[0-5]\d|(?:PT)?{TIME}"
    rf"|(?:\d{{1,3}} ?시간 ?)?\d{{1,4}} ?분|\d{{1,9}}(?:,\d{{1,3}})??)(?![:.]?\d)"
)
_FREE_TEXT_FIELDS = ("speaker", "skip", "text")
_FULL_WIDTH_OFFSET = 0xFEE0
_LONGEST_TEMPLATE = 400
_MAX_TEMPLATE_LINES = 8


class TemplatePart(NamedTuple):
    """A template field, or the literal text between two fields."""

    field: str | None
    literal: str = ""


class LinePattern(NamedTuple):
    """The fields of one line of a template, and the regular expressions that match it."""

    fields: tuple[str, ...]
    exact: re.Pattern[str]
    loose: re.Pattern[str]
    """Also accepts other spacing, letter case and full-width symbols, so speech matches it more easily."""


class Template(NamedTuple):
    """A compiled layout template."""

    lines: tuple[LinePattern, ...]
    speech_line: int
    """The index of the line that contains `{text}`."""
    bare_speech: bool
    """Whether `{text}` is alone on its line."""
    timed: bool
    weak: bool
    """Whether any line would match, because only spaces or line breaks separate the fields."""
    opening: tuple[TemplatePart, ...]
    """The first two parts of the template."""
    closed_speech: bool
    """Whether something follows `{text}` on its line, so that a turn cannot continue on further lines."""


def escape_template_text(literal: str) -> str:
    """Return literal text with its braces, tabs, line breaks and backslashes escaped for a template."""
    for escape, character in reversed(_ESCAPES.items()):
        literal = literal.replace(character, escape)
    return literal


@lru_cache(maxsize=64)
def compile_template(template: str) -> Template:
    """Compile a template. Raises `InputError` if it is invalid."""
    lines = _split_template(clean_text(template))
    fields = [part.field for line in lines for part in line if part.field]
    if len(template) > _LONGEST_TEMPLATE or len(lines) > _MAX_TEMPLATE_LINES:
        raise _template_error(Message("This layout is too long. It should describe one turn."))
    if "text" not in fields:
        raise _template_error(Message("A layout needs {field} where the speech stands.", field="{text}"))
    if twice := next((field for field in fields if field != "skip" and fields.count(field) > 1), None):
        raise _template_error(Message("A layout can have {field} only once.", field=f"{{{twice}}}"))
    if any(
        left.field in _FREE_TEXT_FIELDS and right.field in _FREE_TEXT_FIELDS
        for line in lines
        for left, right in pairwise(line)
    ):
        raise _template_error(
            Message("Two fields of this layout touch. Put the space or sign between them that the text has.")
        )
    speech_line = next(index for index, line in enumerate(lines) if TemplatePart("text") in line)
    timed = "time" in fields or "end" in fields
    return Template(
        tuple(_line_pattern(line, ranges="end" not in fields) for line in lines),
        speech_line,
        bare_speech=len(lines[speech_line]) == 1,
        timed=timed,
        weak=not timed and all(part.literal in ("", " ", "\u3000") for line in lines for part in line),
        opening=tuple(lines[0][:2]),
        closed_speech=lines[speech_line][-1].field != "text",
    )


def _template_error(text: Message) -> InputError:
    return InputError("bad_layout", text)


def _split_template(template: str) -> list[list[TemplatePart]]:
    """Return the parts of each non-blank line of a template, trimmed as the lines of a text are."""
    lines: list[list[TemplatePart]] = [[]]
    for token in _TOKEN.finditer(template):
        line, character = lines[-1], _ESCAPES.get(token[0], token[0])
        if name := token["field"]:
            if name.lower() not in TEMPLATE_FIELDS:
                known = ", ".join(f"{{{field}}}" for field in TEMPLATE_FIELDS)
                message = Message(
                    "“{name}” is not a field of a layout. Choose from: {known}", name=token[0], known=known
                )
                raise _template_error(message)
            line.append(TemplatePart(name.lower()))
        elif character == "\n":
            lines.append([])
        elif line and line[-1].field is None:
            line[-1] = TemplatePart(None, line[-1].literal + character)
        elif line or not character.isspace():
            line.append(TemplatePart(None, character))
    for line in lines:
        if line and line[-1].field is None:
            last = line.pop().literal.rstrip()
            line += [TemplatePart(None, last)] if last else []
    return [line for line in lines if line]


def _line_pattern(parts: list[TemplatePart], *, ranges: bool) -> LinePattern:
    fields = tuple(part.field for part in parts if part.field and part.field != "skip")
    exact, loose = (_regex_source(parts, ranges=ranges, loose=loose) for loose in (False, True))
    return LinePattern(fields, regex(exact), regex(loose, re.IGNORECASE))


def _regex_source(parts: list[TemplatePart], *, ranges: bool, loose: bool) -> str:
    """Return the regular expression for one line of a template.

    Each free-text field and the literal text after it form an atomic group, so only the speech can backtrack.
    """
    groups: list[list[str]] = [[]]
    after_speech = False
    for index, (field_name, literal) in enumerate(parts):
        neighbours = parts[index - 1].field if index else "", parts[index + 1].field if index + 1 < len(parts) else ""
        if field_name in _FREE_TEXT_FIELDS:
            groups.append([])
        if field_name == "text":
            after_speech = True
            groups[-1].append("(?P<text>.*)")
        elif field_name == "speaker":
            name = r"(?:\S.{0,59}?)??" if all(_has_cell_borders(parts, index)) else rf"{TWO_WORD_NAME}|\S.{{0,59}}?"
            groups[-1].append(f"(?P<speaker>{name})")
        elif field_name == "skip":
            groups[-1].append(".{0,300}?" if after_speech and index + 1 < len(parts) else ".*?")
        elif field_name:
            stop = rf"(?:{RANGE_SEPARATOR}(?P<end>{_TIME}))??" if ranges else ""
            groups[-1].append(rf"(?<!\d)(?<!\d[:.])(?P<{field_name}>{_TIME}){stop}")
        else:
            groups[-1].append(_literal_regex(literal, *neighbours, loose=loose))
    groups[-1].append("$")
    joined = ["".join(group) for group in groups]
    return joined[0] + "".join(group if group.startswith("(?P<text>") else f"(?>{group})" for group in joined[1:])


def _has_cell_borders(parts: list[TemplatePart], index: int) -> tuple[bool, bool]:
    """Return whether a tab or a bar stands before and after a field. With both, the field may be empty."""
    before, after = (
        parts[neighbour].literal.strip(" ") if 0 <= neighbour < len(parts) else ""
        for neighbour in (index - 1, index + 1)
    )
    return before in ("\t", "|"), after in ("\t", "|")


def _literal_regex(literal: str, before: str | None, after: str | None, *, loose: bool) -> str:
    # A run of spaces is tried only from its start, or a long one would take quadratic time.
    if loose and (signs := "".join(literal.split())):
        either = (
            f"[{re.escape(character)}{chr(ord(character) + _FULL_WIDTH_OFFSET)}]"
            if character.isascii()
            else re.escape(character)
            for character in signs
            if character > " "
        )
        lead = r"(?:(?<!\s)\s++)?" if before else ""
        return lead + r"\s*+".join(either) + r"\s*+"
    pieces = []
    for piece in _LITERAL_PIECE.findall(literal):
        if not piece.isspace():
            pieces.append(re.escape(piece))
        elif "\t" in piece and not loose:
            pieces.append(r"(?:(?<! ) ++)?\t *+")
        else:
            pieces.append(r"(?<!\s)(?:\s{2,}+|\t)" if len(piece) > 1 and not loose else r"(?<!\s)\s++")
    if after == "text" and literal[-1].isspace() and (literal.strip() or before in ("time", "end")):
        pieces[-1] = f"(?:{pieces[-1]}|$)"  # The speech may begin on the next line.
    return "".join(pieces)


_NEVER_IN_A_NAME = regex(r"[\[\]<>:：|\t=]")
_SENTENCE = regex(r"[^\W\d][.?!…](?: [A-Z가-힣][a-z가-힣]|$)|.{80}")
_OPENING_SIGNS = regex(r"^[\W\d]+")
_SURNAME = regex(r"[A-Z][A-Za-z]++(?= [A-Z])")
_SPEECH_LIKE_OPENINGS = [(TemplatePart("speaker"), TemplatePart(None, sign)) for sign in (", ", ". ")]
"""Openings of a template that ordinary speech such as “네, 맞아요” matches too."""
_MIN_MATCHED_SHARE = 0.2
_TITLE_LINES = 12
_USUAL_SPEAKERS = 6
_LABEL_SEARCH_CHARACTERS = 40


@dataclass
class TemplateTurn:
    """One match of a template, with its fields and its lines of speech."""

    first_index: int
    """The index of the turn's first line."""
    fields: dict[str, Line]
    exact: bool
    speech: list[Line] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.fields["speaker"].text if "speaker" in self.fields else ""


class TemplateMatcher:
    """Splits lines into the turns that a template finds in them."""

    def __init__(self, template: Template, lines: Sequence[Line]) -> None:
        self.template = template
        self.lines = lines
        self.lines_above: list[Line] = []
        self.rejected_label: Line | None = None
        """The first label that matched the template but was read as speech."""
        # If the last line is only speech, it is not matched: the speech is whatever follows, and may be empty.
        self._open_end = template.bare_speech and template.speech_line == len(template.lines) - 1 > 0
        self._patterns = template.lines[: -1 if self._open_end else None]
        candidates = [turn for position in range(len(lines)) if (turn := self._turn_at(position))]
        if template.weak and len(template.lines) == 1:
            self._complete_names(candidates)
        self.turns = self._assign_lines(candidates)

    @property
    def fits_clearly(self) -> bool:
        """Whether the lines consist of such turns, unlike speech in which a line matches by chance."""
        turns = self.turns
        if not turns or len(self.lines_above) > _TITLE_LINES or not any(turn.speech for turn in turns):
            return False
        if len(turns) * len(self.template.lines) < _MIN_MATCHED_SHARE * len(self.lines) and len(turns) < _TITLE_LINES:
            return False
        names = [turn.name for turn in turns if turn.name]
        are_names = (
            sum(looks_like_name(name) and not _NEVER_IN_A_NAME.search(name) for name in names) * 3 >= len(names) * 2
        )
        if self.template.weak:
            return are_names and len(turns) > 3 and 1 < len(set(names)) <= len(names) / 2
        return are_names and (len(turns) > 1 or not self.lines_above)

    def _turn_at(self, position: int) -> TemplateTurn | None:
        if position + len(self._patterns) > len(self.lines):
            return None
        turn = TemplateTurn(position, {}, exact=True)
        for index, pattern in enumerate(self._patterns):
            line = self.lines[position + index]
            if not (match := pattern.exact.match(line.text)):
                if not (match := pattern.loose.match(line.text)):
                    return None
                turn.exact = False
            turn.fields |= {name: line.part(*match.span(name)) for name, value in match.groupdict().items() if value}
        return None if turn.name and is_sound_tag(turn.name) and not self.template.timed else turn

    def _complete_names(self, candidates: list[TemplateTurn]) -> None:
        """Extend a name past its first space if the same surname always follows it, as in “Ben Ortiz Sure”."""
        by_name: dict[str, list[TemplateTurn]] = {}
        for turn in candidates:
            if turn.name and "text" in turn.fields and turn.fields["speaker"].column < turn.fields["text"].column:
                by_name.setdefault(turn.name, []).append(turn)
        for speaker_turns in by_name.values():
            surname, *others = {
                word[0] if word else "" for word in (_SURNAME.match(turn.fields["text"].text) for turn in speaker_turns)
            }
            if not surname or others or len(speaker_turns) < 2:
                continue
            for turn in speaker_turns:
                line, name, text = self.lines[turn.first_index], turn.fields["speaker"], turn.fields["text"]
                end = text.column + len(surname)
                turn.fields["speaker"] = line.part(name.column - line.column, end - line.column)
                turn.fields["text"] = text.tail(len(surname))

    def _assign_lines(self, candidates: list[TemplateTurn]) -> list[TemplateTurn]:
        template, size = self.template, len(self._patterns)
        speech_first = template.speech_line == 0 and template.bare_speech and size > 1
        turns: list[TemplateTurn] = []
        next_index = 0
        for turn in candidates if template.timed else self._plausible_turns(candidates):
            if turn.first_index < next_index or (
                template.weak and self._open_end and turns and turn.first_index == next_index
            ):
                continue
            self._add_between(
                self.lines[next_index : turn.first_index], turn if speech_first else turns[-1] if turns else None
            )
            if "text" in turn.fields:
                turn.speech.append(turn.fields["text"])
            turns.append(turn)
            next_index = turn.first_index + size
        self._add_between(self.lines[next_index:], turns[-1] if turns else None)
        return turns

    def _add_between(self, lines: Sequence[Line], turn: TemplateTurn | None) -> None:
        (turn.speech if turn else self.lines_above).extend(lines)

    def _plausible_turns(self, candidates: list[TemplateTurn]) -> list[TemplateTurn]:
        """Return the candidates whose labels are names, since speech can match a template without times by chance."""
        counts = Counter(turn.name for turn in candidates if turn.exact)
        if counts:
            candidates = [
                turn for turn in candidates if turn.exact or turn.name in counts or is_likely_a_person(turn.name)
            ]
        if self.template.opening[0].field == "skip" and self.template.opening[-1].literal == ". ":
            # Where `{skip}` stands for a counter, it must not swallow the first sentence of a wrapped line.
            numbered = [turn for turn in candidates if self.lines[turn.first_index].text[0].isdecimal()]
            candidates = numbered if len(numbered) > max(2, len(candidates) / 2) else candidates
        if not any("speaker" in line.fields for line in self.template.lines):
            return candidates
        if self.template.weak:
            names = self._names_without_signs(candidates, counts)
        else:
            names = {
                name for name in {turn.name for turn in candidates} if counts[name] > 1 or not reads_as_speech(name)
            }
        if self.template.opening in _SPEECH_LIKE_OPENINGS:
            names = set(filter(looks_like_name, names))
        below_names = {turn.first_index + 1 for turn in candidates if turn.name in names and self._open_end}
        left = (turn for turn in candidates if turn.name not in names and turn.first_index not in below_names)
        doubted = (turn for turn in left if looks_like_name(turn.name))
        self.rejected_label = next((turn.fields["speaker"] for turn in doubted), None)
        return [turn for turn in candidates if turn.name in names]

    def _names_without_signs(self, candidates: list[TemplateTurn], counts: Counter[str]) -> set[str]:
        often = counts.total() / _USUAL_SPEAKERS
        names = {name for name in filter(looks_like_name, counts) if counts[name] >= often or not is_inflected(name)}
        recurring = {name for name in names if counts[name] > 1}
        if len(recurring) < 2:
            return names
        after_blank_line = {turn.name for turn in candidates if self._follows_blank(turn.first_index)}
        if not recurring <= after_blank_line:
            after_blank_line = set()
        return recurring | {name for name in names if is_likely_a_person(name) or name in after_blank_line}

    def _follows_blank(self, position: int) -> bool:
        return position == 0 or self.lines[position - 1].number + 1 < self.lines[position].number


def template_fits_lines(template: str, lines: Sequence[Line]) -> bool:
    """Return whether the lines clearly consist of this template's turns."""
    try:
        return TemplateMatcher(compile_template(template), lines).fits_clearly
    except InputError:
        return False


def read_by_template(context: ParseContext, template: str) -> None:
    """Read the turns that a template finds, adding notices for lines that do not fit it."""
    matcher = TemplateMatcher(compile_template(template), context.lines)
    if not matcher.turns:
        message = Message("No line fits the layout “{layout}”. Mark the layout again.", layout=template)
        raise InputError("layout_mismatch", message)
    if _is_a_title(matcher):
        context.omit_title(matcher.lines_above)
    elif matcher.lines_above:
        context.add_lines(matcher.lines_above)
        report_unlabelled_text(context, matcher.lines_above)
    if matcher.rejected_label:
        report_label_as_speech(context, matcher.rejected_label.text, matcher.rejected_label.number)
    if stray := _first_mistyped_label(matcher.turns):
        message = Message(
            "This line has a speaker’s name but does not fit the layout. It is scored with the turn above."
        )
        context.add_notice("layout_misfit", message, stray.number)
    elif matcher.template.closed_speech and (turn := next((turn for turn in matcher.turns if turn.speech[1:]), None)):
        message = Message("This line does not fit the layout. It is scored whole, with the turn above.")
        context.add_notice("layout_misfit", message, turn.speech[1].number)
    per_second = _infer_units_per_second(matcher.turns)
    speaker = None
    for turn in matcher.turns:
        times = turn.fields.get("time"), turn.fields.get("end")
        start, end = (parse_time(time.text, per_second) if time else None for time in times)
        speaker = turn.name or speaker
        context.add_lines(turn.speech, speaker, start, end, label=turn.fields.get("speaker"), times=times)


def _is_a_title(matcher: TemplateMatcher) -> bool:
    """Return whether the few lines above the first turn hold neither a sentence nor a mistyped label."""
    names = tuple({turn.name for turn in matcher.turns if len(turn.name) > 1})
    return 0 < len(matcher.lines_above) <= _TITLE_LINES and not any(
        is_ordinary_speech(line.text)
        or _SENTENCE.search(line.text)
        or _OPENING_SIGNS.sub("", line.text).startswith(names)
        for line in matcher.lines_above
    )


def _first_mistyped_label(turns: list[TemplateTurn]) -> Line | None:
    """Return the first continuation line in which a known name is followed by a symbol or a time."""
    names = {turn.name for turn in turns if len(turn.name) > 1}
    if not 0 < len(names) <= MAX_SPEAKERS:
        return None
    label = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names)))})(?:\s?[^\w\s,.?!…~]|\s\d+:\d)")
    continuing = (line for turn in turns for line in turn.speech if line is not turn.fields.get("text"))
    return next((line for line in continuing if label.search(line.text, 0, _LABEL_SEARCH_CHARACTERS)), None)


def _infer_units_per_second(turns: list[TemplateTurn]) -> int:
    """Return 1000 if the times are whole numbers and the pace of the speech shows milliseconds, or else 1."""
    timed = [turn for turn in turns if "time" in turn.fields]
    if not all(turn.fields["time"].text.isdecimal() for turn in timed):
        return 1
    spans = (
        (
            int(later.fields["time"].text) - int(turn.fields["time"].text),
            sum(len(line.text) + 1 for line in turn.speech),
        )
        for turn, later in pairwise(timed)
    )
    return 1000 if (speech_pace(spans) or 0) > MIN_PACE_IN_MILLISECONDS else 1
