"""Write the times of a transcript's words as JSON data, as a table or as subtitles."""

import html
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.formats.times import format_clock
from cpcer_desktop.reports.content import JsonData

if TYPE_CHECKING:
    from cpcer_desktop.audio.word_times import TimedWord, WordAlignment

SUBTITLE_SUFFIXES = (".srt", ".vtt")
_LONGEST_CUE_SECONDS = 7.0
_LONGEST_GIVEN_CUE_SECONDS = 12.0
_SHORTEST_CUE_SECONDS = 0.3
_BREAKING_PAUSE_SECONDS = 0.8
_WIDEST_CUE = 76  # In Latin letters. A Hangul syllable is as wide as two.
_SENTENCE_ENDS = (".", "?", "!", "…")


class Cue(NamedTuple):
    """One subtitle."""

    start: float
    end: float
    speaker: str | None
    text: str
    line: int


def alignment_data(alignment: "WordAlignment") -> JsonData:
    """Return the JSON data of `cpcer align`."""
    words = [{"text": word.text, "line": word.line, "start": word.start, "end": word.end} for word in alignment.words]
    return {"method": alignment.method, "duration": round(alignment.analysis.duration, 3), "words": words}


def cues_of(alignment: "WordAlignment") -> list[Cue]:
    """Return the words as subtitles of a readable length, in order of time."""
    cues = []
    for index, group in groupby(alignment.words, key=attrgetter("utterance")):
        utterance, words = alignment.transcript.utterances[index], list(group)
        is_cue = utterance.end is not None and words[-1].end - words[0].start <= _LONGEST_GIVEN_CUE_SECONDS
        for part in [words] if is_cue else _split(words):
            text = " ".join(word.text for word in part)
            cues.append(Cue(part[0].start, max(word.end for word in part), utterance.speaker, text, part[0].line))
    cues.sort(key=attrgetter("start"))
    # Players skip a cue that has no length.
    return [cue if cue.end > cue.start else cue._replace(end=cue.start + _SHORTEST_CUE_SECONDS) for cue in cues]


def subtitles(alignment: "WordAlignment", suffix: str) -> str:
    """Return the text of a SubRip file, or of a WebVTT file if the suffix is `.vtt`."""
    is_vtt = suffix.lower() == ".vtt"
    blocks = ["WEBVTT"] if is_vtt else []
    for number, cue in enumerate(cues_of(alignment), 1):
        times = f"{format_clock(cue.start)} --> {format_clock(cue.end)}"
        if is_vtt:
            voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
            blocks.append(f"{times}\n{voice}{html.escape(cue.text, quote=False)}")
        else:
            label = f"{cue.speaker}: " if cue.speaker else ""
            blocks.append(f"{number}\n{times.replace('.', ',')}\n{label}{cue.text}")
    return "".join(f"{block}\n\n" for block in blocks)


def _split(words: Sequence["TimedWord"]) -> Iterator[Sequence["TimedWord"]]:
    """Split a turn at its pauses and the ends of its sentences, and then wherever a part is still too long."""
    first = 0
    for index, word in enumerate(words, 1):
        is_last = index == len(words)
        if is_last or word.text.endswith(_SENTENCE_ENDS) or words[index].start - word.end >= _BREAKING_PAUSE_SECONDS:
            yield from _shortened(words[first:index])
            first = index


def _shortened(words: Sequence["TimedWord"]) -> Iterator[Sequence["TimedWord"]]:

    width = sum(1 + (not letter.isascii()) for word in words for letter in f"{word.text} ")
    if len(words) == 1 or (words[-1].end - words[0].start <= _LONGEST_CUE_SECONDS and width <= _WIDEST_CUE):
        yield words
        return
    middle = len(words) / 2

    def merit(index: int) -> float:
        return words[index].start - words[index - 1].end - 0.5 * abs(index - middle) / middle

    cut = max(range(max(len(words) // 4, 1), max(len(words) * 3 // 4, 1) + 1), key=merit)
    yield from _shortened(words[:cut])
    yield from _shortened(words[cut:])
