"""Praat's TextGrid. The long and the short form are the same run of numbers and strings, with or without names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import Line, Reading
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.formats.words import join_words
from cpcer_desktop.i18n import Message

LAYER = Message("Another layer of the same speech")

_SIGNATURE = regex(r'File\s+type\s*=\s*"ooTextFile')
_VALUE = regex(r'"(?P<string>(?:[^"]++|"")*+)"|\[[^\[\]\n]*+\]|(?P<number>-?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?)')
_LAYERS = (
    r"utt(?:erance)?s?|sentences?|text|transcript(?:ion)?|ortho?(?:graphy)?|phrases?|발화|문장|전사",
    r"words?|어절|단어",
    r"morph(?:eme)?s?|syll(?:able)?s?|phon(?:e|eme)s?|segments?|pron(?:unciation)?|형태소|음절|음소|발음",
    r"tones?|notes?|comments?|translation|gloss|pos|noise|events?|비고|메모|번역|잡음",
)
"""Tier names, from the best to read to those that are not speech."""
_WORDS = 1
_LAYER_NAME = regex(
    r"(?:(?P<speaker>.{1,80}?)\s?[-_ .]\s?)??(?:" + "|".join(f"({names})" for names in _LAYERS) + ")", re.IGNORECASE
)
_PAUSES = {"sil", "sp", "<sil>", "<eps>", "<p:>"}


class _Tier(NamedTuple):
    name: str
    intervals: list[Utterance]
    is_points: bool


def is_textgrid(reading: Reading) -> bool:
    return any(_SIGNATURE.match(line.text) for line in reading.opening)


def read_textgrid(reading: Reading) -> None:
    """A tier is a speaker, or one layer (words, phones) of a speaker. One layer of each speaker is read."""
    tiers = [tier for tier in _Parser(reading).tiers() if tier.intervals]
    reading.columns = tuple(tier.name for tier in tiers)
    wanted = dict(reading.options.columns).get("text")
    kept = [tier for number, tier in enumerate(tiers, 1) if wanted in (tier.name, str(number))] or _speech_tiers(tiers)
    for tier in tiers:
        if not any(tier is other for other in kept):
            reading.omit((Line(u.line, u.column, u.text) for u in tier.intervals), LAYER)
            text = Message(
                "The tier “{name}” is not scored. To read one tier alone, choose it as the text column.", name=tier.name
            )
            reading.notice("tier_left_out", text, tier.intervals[0].line)
    for tier in kept:
        speaker, rank = _speaker_and_rank(tier.name)
        intervals = [interval._replace(speaker=speaker) for interval in tier.intervals]
        if rank == _WORDS:
            intervals = list(join_words(word for word in intervals if word.text not in _PAUSES))
        for interval in intervals:
            reading.add(interval)


def _speaker_and_rank(name: str) -> tuple[str, int]:
    if not (layer := _LAYER_NAME.fullmatch(name)):
        return name, 0
    return layer["speaker"] or "", (layer.lastindex or 2) - 2


def _speech_tiers(tiers: list[_Tier]) -> list[_Tier]:
    ranked = sorted((tier for tier in tiers if not tier.is_points), key=lambda tier: _speaker_and_rank(tier.name)[1])
    kept: list[_Tier] = []
    best: dict[str, int] = {}
    heard = set()
    for tier in ranked:
        speaker, rank = _speaker_and_rank(tier.name)
        # Whatever its name, a tier with another's letters from the same moment on is that speech again.
        content = tier.intervals[0].start, re.sub(r"\W", "", "".join(u.text for u in tier.intervals))
        is_layer = best.setdefault(speaker, rank) < rank or (kept and rank and (not speaker or rank > _WORDS))
        if not is_layer and content not in heard:
            kept.append(tier)
        heard.add(content)
    return kept or tiers


class _Parser:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        signature = _SIGNATURE.search(reading.text)
        self.offset = signature.start() if signature else 0
        self.values = (value for value in _VALUE.finditer(reading.text, self.offset) if value.lastgroup)

    def tiers(self) -> Iterator[_Tier]:
        self._next("string")
        if self._next("string") != "TextGrid":
            raise self._broken()
        for _ in range(self._count()):
            is_points, name = self._next("string") == "TextTier", self._next("string")
            intervals = [self._interval(is_points) for _ in range(self._count())]
            yield _Tier(name.strip(), [interval for interval in intervals if interval.text], is_points)
        if extra := next(self.values, None):
            self.offset = extra.start()
            raise self._broken()

    def _count(self) -> int:
        """The number of entries, which follows the start and end of what holds them."""
        count = [self._next("number") for _ in range(3)][-1]
        if not count.isdecimal() or len(count) > 9:
            raise self._broken()
        return int(count)

    def _interval(self, is_point: bool) -> Utterance:
        start = parse_time(self._next("number"))
        end = start if is_point else parse_time(self._next("number"))
        if start is None or end is None:
            raise self._broken()
        text = self._next("string").replace('""', '"').strip()
        return Utterance(text, None, start, end, *self.reading.place(self.offset))

    def _next(self, kind: str) -> str:
        value = next(self.values, None)
        self.offset = value.start(value.lastgroup or 0) if value else len(self.reading.text.rstrip())
        if value is None or value[kind] is None:
            raise self._broken()
        return value[kind]

    def _broken(self) -> InputError:
        text = Message("This TextGrid is broken or cut short. Open it in Praat and save it again as a text file.")
        return InputError("broken_textgrid", text, self.reading.place(self.offset)[0])
