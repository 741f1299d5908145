"""Build a layout template from fields that the user selected, or from the shapes that lines share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from cpcer_desktop.formats.layout_templates import (
    compile_template,
    escape_template_text,
    template_fits_lines,
)
from cpcer_desktop.formats.parse_checks.line_patterns import mostly_increases
from cpcer_desktop.formats.parse_context import numbered_lines
from cpcer_desktop.formats.speaker_names import (
    FULL_NAME,
    LETTERS_USED_AS_SYMBOLS,
    NUMBERED_SPEAKER,
    TWO_WORD_NAME,
    are_alternating_speakers,
    is_numbered_speaker,
    is_status_label,
    looks_like_name,
)
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.formats.times import CLOCK, parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech

DATE = r"\d{4}(?:[-/.] ?\d\d?[-/.] ?\d\d?\.?(?!\d)|년 ?\d\d?월 ?\d\d?일)(?: ?\(?[월화수목금토일](?:요일|\)))?"
_TIME = (
    rf"(?:(?:오[전후] ?)?{CLOCK}(?: ?[AaPp][Mm])?|0\d\.\d\d\.\d\d|\d{{1,9}}\.\d{{1,9}}[s초]?"
    r"|(?:\d{1,3}(?:시간|h) ?)?(?:\d{1,4}(?:분|m) ?)?\d{1,9}[s초])(?![^\W_]|%)"
)
_WORD = r"\w++(?:['’.%&-]\w++|(?<=\d)[,:]\d\w*+)*+%?[.?!…~]*+"
_PIECE = regex(
    rf"(?P<date>{DATE})T?|(?P<time>{_TIME})|(?P<number>\d++(?![^\W_]|%))"
    rf"|(?P<signs>(?:</|(?<!<)<(?![A-Z][a-z]))[A-Za-z][A-Za-z\d_]*+(?!\w)|<\w++(?= \w++=)"
    rf"|(?!{NUMBERED_SPEAKER}=)[A-Za-z]\w*+=|[\W_])"
    rf"|(?P<words>{_WORD}(?:,? (?!{_TIME}|{DATE}|\w++=){_WORD})*+)"
)


class LinePiece(NamedTuple):
    """A date, a time, a number, a run of words, or the symbols between them, with its offset in a line."""

    kind: str
    """One of date, time, number, words and signs. A tag's name and a key before `=` count as signs."""
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split_pieces(text: str) -> list[LinePiece]:
    """Split a line into dates, times, numbers, runs of words and the symbols between them."""
    pieces: list[LinePiece] = []
    for match in _PIECE.finditer(text.translate(str.maketrans(LETTERS_USED_AS_SYMBOLS))):
        written = text[match.start() : match.end()]
        if pieces and match.lastgroup == pieces[-1].kind == "signs":
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + written)
        else:
            pieces.append(LinePiece(match.lastgroup or "signs", match.start(), written))
    return pieces


Span = tuple[int, int]

_ALPHANUMERIC_CORE = regex(r"[^\W_](?:.*[^\W_])?")
_ENDS_A_LABEL = regex(r"[\t|\n]|\w=|<\w|[)\]]\s?[:：;]|\"\s?:")
_ENDS_SPEECH = regex(r"[\t|]|</\w|\w=|\",\s?\"")
_CLOSERS = dict(zip("\"'“‘([{<「『《〈【", "\"'”’)]}>」』》〉】", strict=True))
_LONGEST_TURN = 5000


def template_from_selections(turn_text: str, selections: Mapping[str, Span]) -> str:
    """Return the template for one turn in which the user has selected the fields.

    `selections` maps a field to its span. Unless `text` is selected, it is the longest run of speech. Other values
    become `{skip}`.
    """
    if len(turn_text) > _LONGEST_TURN:
        raise _selection_error(Message("This layout is too long. It should describe one turn."))
    spans = sorted((_trim_selection(turn_text, field, span), field) for field, span in selections.items())
    if any(left[1] > right[0] for (left, _), (right, _) in pairwise(spans)):
        raise _selection_error(Message("Two marks overlap. Mark each part of the turn once."))
    if "text" not in selections:
        spans = sorted([*spans, (_find_speech_span(turn_text, [span for span, _ in spans]), "text")])
    parts: list[str] = []
    position = 0
    for (start, end), field in [*spans, ((len(turn_text), 0), "")]:
        may_end = parts[-1:] == ["{time}"] and "end" not in selections
        parts += [_template_for_unselected(turn_text[position:start], may_end=may_end), f"{{{field}}}" if field else ""]
        position = end
    lines = (line.strip(" ") for line in "".join(parts).split("\n"))
    template = "\\n".join(filter(None, lines))
    compile_template(template)
    return template


def _selection_error(text: Message) -> InputError:
    return InputError("bad_layout", text)


def _trim_selection(text: str, field: str, span: Span) -> Span:
    """Return a selection without the spaces and brackets that a hand-made selection easily includes."""
    selected = text[span[0] : span[1]]
    if not (core := _ALPHANUMERIC_CORE.search(selected.replace("\n", " "))):
        raise _selection_error(Message("A mark has no letters or digits. Mark it again."))
    start, end = core.span()
    if field in ("text", "skip"):
        start, end = len(selected) - len(selected.lstrip()), len(selected.rstrip())
    elif field == "speaker" and "(" in core[0] and selected[end : end + 1] == ")":
        end += 1
    elif field != "speaker" and parse_time(core[0]) is None:
        times = [piece for piece in split_pieces(selected) if piece.kind == "time"]
        if not times:
            raise _selection_error(Message("“{time}” cannot be read as a time. Mark it again.", time=selected[:40]))
        start, end = times[0].start, times[0].end
    return span[0] + start, span[0] + end


def _find_speech_span(text: str, selected: list[Span]) -> Span:
    """Return the span of the longest run of unselected words, extended as far as the next label."""
    gaps = zip([0, *(end for _, end in selected)], [*(start for start, _ in selected), len(text)], strict=True)
    segments = [
        [piece._replace(start=piece.start + low) for piece in split_pieces(text[low:high])] for low, high in gaps
    ]
    runs = [
        (len(piece.text), pieces, index)
        for pieces in segments
        for index, piece in enumerate(pieces)
        if piece.kind == "words"
    ]
    if not runs:
        raise _selection_error(Message("No speech is left beside the marks. Select one whole turn."))
    _, pieces, longest = max(runs, key=lambda run: run[0])
    first, last = _farthest_speech_piece(pieces, longest, -1), _farthest_speech_piece(pieces, longest, 1)
    start, end = pieces[first].start, pieces[last].end
    while start and (closer := _CLOSERS.get(text[start - 1])) and closer in text[start:end]:
        start -= 1  # “(웃음) 네” opens with a bracket of its own, unlike speech in quotation marks.
    while end < len(text) and any(
        text[end] == closing and opening in text[start:end]
        for opening, closing in _CLOSERS.items()
        if opening != closing
    ):
        end += 1
    return start, end


def _farthest_speech_piece(pieces: list[LinePiece], longest: int, step: int) -> int:
    """Return the index of the farthest piece in one direction that belongs to the same speech."""
    boundary = _ENDS_A_LABEL if step < 0 else _ENDS_SPEECH
    reached = longest
    for index in range(longest + step, len(pieces) if step > 0 else -1, step):
        kind, _, text = pieces[index]
        wraps = step < 0 and text.strip(" ") == "\n" and _is_wrapped_speech(pieces[:index])
        if kind == "signs" and boundary.search(text) and not wraps:
            break
        if kind == "words":
            reached = index
    return reached


def _is_wrapped_speech(above: list[LinePiece]) -> bool:
    return bool(above) and above[-1].kind == "words" and " " in above[-1].text


def _template_for_unselected(text: str, *, may_end: bool) -> str:
    """Return the template for unselected text. Symbols and keys stay, and values become `{skip}` or `{end}`."""
    pieces = split_pieces(text)
    parts = []
    for index, (kind, start, written) in enumerate(pieces):
        is_key = kind == "words" and not start and text[len(written) :].strip() in (":", "：")
        is_key = is_key or (
            kind == "words" and text[start + len(written) :].strip(' "') in (":", "：") and text[start - 1] in '\n"'
        )
        if kind == "signs" or is_key:
            parts.append("\n".join(map(escape_template_text, written.split("\n"))))
        elif may_end and index == 1 and kind in ("time", "number") and "\n" not in pieces[0].text:
            parts.append("{end}" if kind == "time" else "{skip}")
        elif parts[-1:] != ["{skip}"]:
            parts.append("{skip}")
    return "".join(parts)


_SAMPLE_CHARACTERS = 40_000
_SAMPLE_LINES = 200
_LONGEST_LINE = 2000
_GAP = regex(r" {2,}")
_FIRST_WORDS = [
    regex(rf"(?P<name>{TWO_WORD_NAME}|{name})(?P<gap>[.,_]? )") for name in (rf"(?:{FULL_NAME}|\w+)(?=\.)", r"\w+?")
]
_BULLET = regex(r"[▶▷►◀◁◆◇■□●○◎★☆☎☏] ")
_COUNTER = regex(r"([^\W\d]++)\d++\.")
_DECIMAL = regex(r"\d+\.\d+")
_DIGITS = regex(r"\d+")
_FEW_TURNS = 3
_SPEECH_SHAPE = ("words",)
_NAME_SHAPE = ("name",)

LineShape = tuple[str, ...]


class _PieceColumn(NamedTuple):
    """The pieces at one position in all lines of the same shape."""

    kind: str
    values: list[str]

    @property
    def mean_length(self) -> float:
        return sum(map(len, self.values)) / len(self.values)

    @property
    def is_korean(self) -> bool:
        return any("가" <= letter <= "힣" for letter in "".join(self.values))

    @property
    def has_sentences(self) -> bool:
        sentences = set(filter(ends_a_sentence, self.values))
        return len(sentences) > (0 if len(set(self.values)) * 2 > len(self.values) else _FEW_TURNS)


def propose_template(text: str) -> str | None:
    """Return a template that clearly fits the text's first lines, or `None` if they share no shape."""
    lines = numbered_lines(islice(clean_text(text[:_SAMPLE_CHARACTERS]).split("\n"), _SAMPLE_LINES))
    rows = [split_pieces(line.text[:_LONGEST_LINE]) for line in lines]
    counts = Counter(line.text for line in lines)
    names = {name for name, count in counts.items() if count > 1 and name[-1] not in ".?!" and looks_like_name(name)}
    groups: dict[LineShape, list[list[LinePiece]]] = {}
    for row in rows:
        groups.setdefault(_line_shape(row, names), []).append(row)
    max_count = max((len(rows) for shape, rows in groups.items() if shape != _SPEECH_SHAPE), default=0)
    for min_count in (max(max_count * 0.7, 2), max(max_count, 2), len(lines) + 1):
        frequent = {shape: rows for shape, rows in groups.items() if len(rows) >= min_count or shape == _SPEECH_SHAPE}
        if (template := _template_from_shapes(frequent)) and template_fits_lines(template, lines):
            return template
    return None


def _line_shape(row: list[LinePiece], names: set[str]) -> LineShape:
    if len(row) == 1 and row[0].text in names and row[0].kind == "words":
        return _NAME_SHAPE
    shape = tuple(_GAP.sub("  ", piece.text) if piece.kind == "signs" else piece.kind for piece in row)
    if _BULLET.fullmatch(shape[0]):
        return ("bullet", *shape[1:])  # Broadcasters give each person a sign of their own.
    has_key = len(row) > 2 and row[0].kind == "words" and row[1].text.strip() in ":："
    is_a_field = has_key and (header_role(row[0].text) or is_status_label(row[0].text))
    return (row[0].text, *shape[1:]) if is_a_field else shape  # “화자: …” and “내용: …” are different lines.


def _template_from_shapes(groups: dict[LineShape, list[list[LinePiece]]]) -> str | None:
    """Return a template with one line for each shape, in order of appearance, or `None` if none is safe."""
    lines = {
        shape: [_PieceColumn(cells[0].kind, [cell.text for cell in cells]) for cells in zip(*rows, strict=True)]
        for shape, rows in groups.items()
    }
    worded = [column for line in lines.values() for column in line if column.kind == "words"]
    varied = [column for column in worded if len(set(column.values)) > 1]
    if not varied:
        return None
    labelled = [
        column for shape, line in lines.items() if shape != _SPEECH_SHAPE for column in line if column in varied
    ]
    spoken = [column for column in labelled if sum(map(looks_like_name, column.values)) * 2 < len(column.values)]
    speech = max(spoken or varied, key=lambda column: (column.is_korean, column.mean_length))
    if any(
        column is not speech and column.is_korean == speech.is_korean and column.has_sentences for column in labelled
    ):
        return None  # Another column holds speech too, which the template would skip.
    if spoken or speech not in lines.get(_SPEECH_SHAPE, []):
        lines.pop(_SPEECH_SHAPE, None)  # Lines with only speech continue the turns, or are a title.
    elif next(iter(lines)) == _SPEECH_SHAPE and len(groups[_SPEECH_SHAPE]) > len(groups[list(groups)[-1]]):
        lines[_SPEECH_SHAPE] = lines.pop(_SPEECH_SHAPE)  # The first of them was a title.
    fields = _assign_fields([column for line in lines.values() for column in line], speech)
    if fields[id(speech)] == "{text}" and all(value[0].isdecimal() for value in speech.values):
        return None  # The end of a time would be scored.
    template = "\\n".join("".join(fields[id(column)] for column in line) for line in lines.values())
    return template if any(map(str.isalnum, template.replace("{text}", "").replace("\\n", ""))) else None


def _assign_fields(columns: list[_PieceColumn], speech: _PieceColumn) -> dict[int, str]:
    """Return the template text for each column, keyed by the column's `id()`."""
    fields: dict[int, str] = {}
    others = [column for column in columns if column is not speech]
    numbers = [column for column in others if column.kind == "number"]
    times = [column for column in others if column.kind == "time" and not _is_measurement(column)]
    times = times or list(filter(_rises_like_a_time, numbers))
    fields |= dict(zip(map(id, times), ("{time}", "{end}"), strict=False))
    names = [
        candidate
        for candidate in others
        if candidate.kind == "words" and len(set(candidate.values)) > 1 and any(map(looks_like_name, candidate.values))
    ]
    names = [column for column in names if not _are_counters(column.values)]
    names += [
        candidate
        for candidate in numbers
        if 1 < len(set(candidate.values)) <= len(candidate.values) / 2 and candidate.values != sorted(candidate.values)
    ]
    if speaker := next((column for column in names if id(column) not in fields), None):
        fields[id(speaker)] = "{speaker}"
    fields[id(speech)] = _speech_template(speech.values, is_named=speaker is not None)
    for column in others:
        if column.kind == "signs" and len(set(column.values)) > 1 and _BULLET.fullmatch(column.values[0]):
            fields[id(column)] = "{skip} "
        is_fixed = column.kind == "signs" or (column.kind == "words" and len(set(column.values)) == 1)
        fields.setdefault(id(column), escape_template_text(_GAP.sub("  ", column.values[0])) if is_fixed else "{skip}")
    return fields


def _is_measurement(column: _PieceColumn) -> bool:
    """Return whether a column holds values such as confidences, which look like seconds but do not increase."""
    return all(map(_DECIMAL.fullmatch, column.values)) and not mostly_increases(list(map(float, column.values)))


def _rises_like_a_time(column: _PieceColumn) -> bool:
    steps = [int(later[:15]) - int(earlier[:15]) for earlier, later in pairwise(column.values)]
    return min(steps, default=-1) >= 0 and sum(step > 1 for step in steps) * 2 > len(steps)


def _speech_template(speech: list[str], *, is_named: bool) -> str:
    """Return the template for the speech, splitting off a name, counter or fixed word at a mere space."""
    for pattern in () if is_named else _FIRST_WORDS:
        matches = list(filter(None, map(pattern.match, speech)))
        if are_alternating_speakers([word["name"] for word in matches], len(speech)):
            gap = Counter(word["gap"] for word in matches).most_common(1)[0][0]
            return "{speaker}" + gap + _speech_template([word.string[word.end() :] for word in matches], is_named=True)
    if len(speech) <= _FEW_TURNS or not all(" " in text for text in speech):
        return "{text}"
    # Sentences made from one pattern share words too, and those are speech.
    rests, _, lasts = zip(*(text.rpartition(" ") for text in speech), strict=True)
    if len(set(lasts)) == 1 and lasts[0].isascii() and not "".join(rests).isascii():
        return f"{_speech_template(list(rests), is_named=is_named)} {escape_template_text(lasts[0])}"
    firsts, _, rests = zip(*(text.partition(" ") for text in speech), strict=True)
    if _are_counters(firsts) and (counter := _COUNTER.fullmatch(firsts[0])):
        return f"{counter[1]}{{skip}}. {{text}}"
    is_fixed = len(set(firsts)) == 1 and not is_ordinary_speech(firsts[0])
    if (is_fixed or _are_counters(firsts)) and len({_DIGITS.sub("", last) for last in lasts}) > 2:
        opening = escape_template_text(firsts[0]) if is_fixed else "{skip}"
        return f"{opening} {_speech_template(list(rests), is_named=is_named)}"
    return "{text}"


def _are_counters(words: Sequence[str]) -> bool:
    """Return whether words count the turns, as “문장1”, “문장2” and so on do."""
    is_one_word = len({_DIGITS.sub("", word) for word in words}) == 1
    return is_one_word and len(set(words)) == len(words) > _FEW_TURNS and not is_numbered_speaker(words[0])
