"""Read annotation tiers from Praat's TextGrid and ELAN's tab-delimited export.

A tier is a speaker, or one layer of a speaker's speech, such as words, phones or a translation. Only one layer of each
speaker is scored.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import DOUBLED_QUOTE, NOTE, Line, ParseContext, broken_line_error, join_words
from cpcer_desktop.formats.research.id_lists import most_lines_fit, sample_lines
from cpcer_desktop.formats.speaker_names import is_surely_a_person
from cpcer_desktop.formats.times import CLOCK, parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance

LAYER = Message("Another layer of the same speech")

_LAYERS = (
    r"utt(?:erance)?s?|sentences?|text|transcript(?:ion)?|ortho?(?:graphy)?|phrases?|발화|문장|전사",
    r"words?|어절|단어",
    r"morph(?:eme)?s?|syll(?:able)?s?|phon(?:e|eme)s?|segments?|pron(?:unciation)?|형태소|음절|음소|발음",
    r"tones?|notes?|comments?|translation|gloss|pos|noise|events?|gestures?|gaze|activity|topics?"
    r"|markers?|비고|메모|번역|잡음|몸짓|주제",
)
"""Patterns for tier names, ranked from the best layer to score to those that are not speech."""
_WORD_LAYER_RANK = 1
_LAYER_NAME = regex(
    r"(?:(?P<speaker>.{1,80}?)\s?[-_ .]\s?)??(?:" + "|".join(f"({names})" for names in _LAYERS) + ")", re.IGNORECASE
)
_PAUSES = {"sil", "sp", "<sil>", "<eps>", "<p:>"}


class Tier(NamedTuple):
    """A named sequence of intervals or points in an annotation file."""

    name: str
    intervals: list[Utterance]
    is_points: bool = False
    label: Line | None = None
    """The tier's name in the source, if it is written only once."""
    participant: str | None = None


def add_tiers(context: ParseContext, tiers: list[Tier]) -> None:
    """Add one layer of each speaker, or else the tier that the user chose, and omit the other tiers."""
    tiers = [tier for tier in tiers if tier.intervals]
    context.columns = tuple(tier.name for tier in tiers)
    wanted = dict(context.options.columns).get("text")
    kept = [tier for number, tier in enumerate(tiers, 1) if wanted in (tier.name, str(number))] or _speech_tiers(tiers)
    kept_ids = set(map(id, kept))
    for tier in tiers:
        if id(tier) not in kept_ids:
            context.omit((Line(entry.line, entry.column, entry.text) for entry in tier.intervals), LAYER)
            report_omitted_tier(context, tier)
    _report_tier_without_participant(context, kept)
    for tier in kept:
        speaker, rank = _speaker_and_rank(tier)
        intervals = [interval._replace(speaker=speaker) for interval in tier.intervals]
        if rank == _WORD_LAYER_RANK:
            intervals = list(join_words(word for word in intervals if word.text not in _PAUSES))
        label = context.spans(tier.label.part(0, len(speaker))) if tier.label else ()
        for interval in intervals:
            context.add(interval._replace(label_spans=label) if label else interval)


def report_omitted_tier(context: ParseContext, tier: Tier) -> None:
    message = Message(
        "The tier “{name}” is not scored. To read one tier alone, choose it as the text column.", name=tier.name
    )
    context.add_notice("tier_left_out", message, tier.intervals[0].line)


def _report_tier_without_participant(context: ParseContext, tiers: list[Tier]) -> None:
    """Add a notice if a tier names no participant while others do, since it often holds remarks."""
    doubtful = [tier for tier in tiers if not tier.participant and not is_surely_a_person(tier.name)]
    if doubtful and any(tier.participant for tier in tiers):
        message = Message(
            "The tier “{name}” names no participant, but is scored as a speaker. If it is not speech, delete it.",
            name=doubtful[0].name,
        )
        context.add_notice("tier_as_speaker", message, doubtful[0].intervals[0].line)


def _speaker_and_rank(tier: Tier) -> tuple[str, int]:
    """Return a tier's speaker, and the index in `_LAYERS` of the layer that its name indicates."""
    if not (layer := _LAYER_NAME.fullmatch(tier.name.partition("@")[0] if tier.participant else tier.name)):
        return tier.participant or tier.name, 0
    return tier.participant or layer["speaker"] or "", (layer.lastindex or 2) - 2


def _speech_tiers(tiers: list[Tier]) -> list[Tier]:
    """Return the tiers to score: the best layer of each speaker, without copies of the same speech."""
    ranked = sorted((tier for tier in tiers if not tier.is_points), key=lambda tier: _speaker_and_rank(tier)[1])
    # A tier that is just called “text” holds everybody's speech, so its neighbours describe that speech.
    has_everybody = ("", 0) in map(_speaker_and_rank, ranked)
    kept: list[Tier] = []
    best: dict[str, int] = {}
    seen: set[object] = set()
    for tier in ranked:
        speaker, rank = _speaker_and_rank(tier)
        # Whatever its name, a tier with another's letters from the same moment on is that speech again.
        content = tier.intervals[0].start, re.sub(r"\W", "", "".join(entry.text for entry in tier.intervals))
        is_layer = best.setdefault(speaker, rank) < rank or (kept and rank and (not speaker or rank > _WORD_LAYER_RANK))
        if has_everybody and speaker and not (tier.participant or is_surely_a_person(speaker)):
            is_layer = True
        timing = tier.participant and (speaker, *((entry.start, entry.end) for entry in tier.intervals[:1]))
        if not is_layer and content not in seen and not (timing and timing in seen):
            kept.append(tier)
        seen |= {content, timing}
    return kept or tiers


_TEXTGRID_SIGNATURE = regex(
    r'File\s+type\s*=\s*"ooTextFile|(?P<chronological>"Praat chronological TextGrid text file")'
)
_VALUE = regex(
    r'"(?P<string>(?:[^"]++|"")*+)"|\[[^\[\]\n]*+\]|![^\n]*+|(?P<number>-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)'
)


def is_textgrid(context: ParseContext) -> bool:
    return any(_TEXTGRID_SIGNATURE.match(line.text) for line in context.opening_lines)


def read_textgrid(context: ParseContext) -> None:
    """Read the non-empty intervals of a TextGrid."""
    context.escaping = "quoted"
    tiers = parse_textgrid(context)
    add_tiers(
        context, [tier._replace(intervals=[interval for interval in tier.intervals if interval.text]) for tier in tiers]
    )


def parse_textgrid(context: ParseContext) -> list[Tier]:
    """Return the tiers of a TextGrid, including their empty intervals."""
    return _TextGridParser(context).tiers()


class _TextGridParser:
    """Parses any form of TextGrid as a sequence of numbers and strings, ignoring the long form's field names."""

    def __init__(self, context: ParseContext) -> None:
        self.context = context
        signature = _TEXTGRID_SIGNATURE.search(context.text)
        self.chronological = bool(signature and signature["chronological"])
        self.offset = signature.start() if signature else 0
        self.values = (value for value in _VALUE.finditer(context.text, self.offset) if value.lastgroup)

    def tiers(self) -> list[Tier]:
        self._next("string")
        return self._in_time_order() if self.chronological else list(self._tier_by_tier())

    def _tier_by_tier(self) -> Iterator[Tier]:
        if self._next("string")["string"] != "TextGrid":
            raise self._syntax_error()
        for _ in range(self._tier_count()):
            tier = self._tier()
            tier.intervals.extend(self._interval(tier) for _ in range(self._integer(self._next("number"))))
            yield tier
        if extra := next(self.values, None):
            self.offset = extra.start()
            raise self._syntax_error()

    def _in_time_order(self) -> list[Tier]:
        """Parse the chronological form, which declares the tiers first and starts each entry with a tier's number."""
        tiers = [self._tier() for _ in range(self._tier_count())]
        for value in self.values:
            self.offset = value.start()
            if not 0 < (number := self._integer(value)) <= len(tiers):
                raise self._syntax_error()
            tiers[number - 1].intervals.append(self._interval(tiers[number - 1]))
        return tiers

    def _tier_count(self) -> int:
        """Read the number of tiers, which follows the start and end times."""
        return self._integer([self._next("number") for _ in range(3)][-1])

    def _integer(self, value: re.Match[str]) -> int:
        if not value[0].isdecimal() or len(value[0]) > 9:
            raise self._syntax_error()
        return int(value[0])

    def _tier(self) -> Tier:
        is_points, name = self._next("string")["string"] == "TextTier", self._string()
        self._next("number")
        self._next("number")
        return Tier(" ".join(line.text for line in name), [], is_points, name[0] if len(name) == 1 else None)

    def _interval(self, tier: Tier) -> Utterance:
        written = [self._next("number") for _ in range(1 if tier.is_points else 2)]
        start, end = parse_time(written[0][0]), parse_time(written[-1][0])
        if start is None or end is None:
            raise self._syntax_error()
        if not (lines := self._string()):
            return Utterance("", None, start, end)
        interval = self.context.make_utterance(lines, None, start, end)
        return interval._replace(time_spans=tuple(offset for time in written for offset in time.span()))

    def _string(self) -> list[Line]:
        return [
            line.sub(DOUBLED_QUOTE, '"') for line in self.context.lines_between(*self._next("string").span("string"))
        ]

    def _next(self, kind: str) -> re.Match[str]:
        value = next(self.values, None)
        self.offset = value.start(value.lastgroup or 0) if value else len(self.context.text.rstrip())
        if value is None or value[kind] is None:
            raise self._syntax_error()
        return value

    def _syntax_error(self) -> InputError:
        message = Message("This TextGrid is broken or cut short. Open it in Praat and save it again as a text file.")
        return InputError("broken_textgrid", message, self.context.line_and_column(self.offset)[0])


_TIME = regex(rf"{CLOCK}|\d{{1,9}}(?:\.\d{{1,9}})?")
_COMMENT = ("#", '"#')
_MAX_TIME_COLUMNS = 12
"""A row has a start, an end and a duration, each in up to four notations."""
_ROUNDING_SECONDS = 0.051


class _ElanRow(NamedTuple):
    """A row of ELAN's export: the tier, its participant, the times in each notation, and the annotation."""

    tier: Line
    participant: Line | None
    times: list[Line]
    speech: Line


def _parse_elan_row(line: Line) -> _ElanRow | None:
    if len(cells := line.split("\t", _MAX_TIME_COLUMNS + 3)) < 3:
        return None
    first = 1 if _TIME.fullmatch(cells[1].text) else 2
    last = next((index for index in range(first, len(cells)) if not _TIME.fullmatch(cells[index].text)), len(cells))
    if last - first < 2 or _TIME.fullmatch(cells[0].text) or len(cells) > last + 1:
        return None
    return _ElanRow(
        cells[0], cells[1] if first == 2 else None, cells[first:last], cells[last] if cells[last:] else line.part(0, 0)
    )


def _time_column_count(rows: list[_ElanRow]) -> int:
    """Return how many times a row has. An annotation that is only a number looks like one more."""
    return min((len(row.times) for row in rows if row.speech.text), default=len(rows[0].times))


def _seconds(time: Line, per_second: int = 1) -> float:
    return parse_time(time.text, per_second if time.text.isdecimal() else 1) or 0.0


def _time_notation_count(rows: list[_ElanRow], width: int) -> int:
    """Return the number of columns in which each time is repeated."""
    times = [[_seconds(time, 1000) for time in row.times[:width]] for row in rows]
    same = [all(abs(row[column] - row[0]) < _ROUNDING_SECONDS for row in times) for column in range(width)]
    return same.index(False) if False in same else width


def is_elan_export(context: ParseContext) -> bool:
    """Return whether the text is ELAN's tab-delimited export.

    Other tables have columns of times too, but they do not repeat a time or the name, or add a duration.
    """
    if "\t" not in context.text or not most_lines_fit(
        context, lambda line: _parse_elan_row(line) or line.text.startswith(_COMMENT)
    ):
        return False
    lines = [line for line in sample_lines(context) if not line.text.startswith(_COMMENT)]
    rows = list(filter(None, map(_parse_elan_row, lines)))
    if not rows or ("\t" in lines[0].text and not _parse_elan_row(lines[0])):  # a header
        return False
    if context.lines[0].text.startswith('"#file:'):
        return True
    width = _time_column_count(rows)
    if _time_notation_count(rows, width) > 1 or all(
        row.participant and row.participant.text in ("", row.tier.text) for row in rows
    ):
        return True
    spans = [[_seconds(time) for time in row.times] for row in rows if len(row.times) == 3]
    return width == 3 and all(abs(end - start - length) < _ROUNDING_SECONDS for start, end, length in spans)


def read_elan_export(context: ParseContext) -> None:
    """Read ELAN's tab-delimited export as tiers."""
    context.omit((line for line in context.lines if line.text.startswith(_COMMENT)), NOTE)
    lines = [line for line in context.lines if not line.text.startswith(_COMMENT)]
    parsed = list(map(_parse_elan_row, lines))
    first = next((index for index, row in enumerate(parsed) if row), 0)
    context.omit_title(lines[:first])
    if broken := next((line for line, row in zip(lines[first:], parsed[first:], strict=True) if not row), None):
        raise broken_line_error(broken, Message("tier, participant, start, end, annotation"))
    if not (rows := list(filter(None, parsed))):
        return
    width = _time_column_count(rows)
    rows = [row._replace(speech=row.times[width]) if row.times[width:] and not row.speech.text else row for row in rows]
    rows = [row for row in rows if row.speech.text]
    step = _time_notation_count(rows, width)
    tiers: dict[tuple[str, str], Tier] = {}
    for row in rows:
        participant = row.participant if row.participant and row.participant.text else None
        label = participant or row.tier
        start, end = _seconds(row.times[0], 1000), _seconds(row.times[step], 1000) if step < width else None
        tier = tiers.setdefault(
            (row.tier.text, label.text), Tier(row.tier.text, [], participant=participant and participant.text)
        )
        tier.intervals.append(
            context.make_utterance([row.speech], None, start, end, label=label, times=row.times[:width])
        )
    add_tiers(context, list(tiers.values()))
