"""Read SRT and WebVTT, including the dialects of Whisper, YouTube and Teams."""

from cpcer_desktop.formats.parse_context import MARKER, Line, ParseContext
from cpcer_desktop.formats.speaker_labels import has_speaker_label
from cpcer_desktop.formats.speaker_names import is_numbered_speaker
from cpcer_desktop.formats.subtitles.cues import (
    INLINE_TIME,
    TIMING,
    Cue,
    add_cues,
    has_markup,
    inline_stamps,
    merge_frames,
    split_cues,
    strip_markup,
    with_word_times,
    without_markup,
)
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Utterance

HIGHLIGHT = regex(r"<(u|b|font)\b[^<>]*+>[^<]*+</\1>")
_WORD_TIME = regex(r"<\d[\d:.]++><c[.>]")
_YOUTUBE_MARKER = regex(r"\[[^\[\]]{1,30}\]\s?|>>\s?")
_UNPADDED = regex(r"\d+:(?:\d:\d\d?|\d\d:\d)\.\d+ |.*\.\d\d?\b")
_FRACTION = regex(r"(?<=\.)\d+")
_TRANSITION_CUE_SECONDS = 0.02


def is_vtt(context: ParseContext) -> bool:
    if any(line.text.startswith("WEBVTT") for line in context.opening_lines):
        first = context.lines[0].text
        return first == "WEBVTT" or (first.startswith("WEBVTT") and "-->" in context.text) or is_srt(context)
    # Cues copied without the first line still have WebVTT's full stop before the milliseconds.
    return is_srt(context) and next("." in line.text for line in context.opening_lines if TIMING.match(line.text))


def is_srt(context: ParseContext) -> bool:
    first = next((index for index, line in enumerate(context.opening_lines) if TIMING.match(line.text)), None)
    if first is None:
        return False
    opens_with_a_cue = first <= 1 or context.lines[first - 1].text == "1"
    return opens_with_a_cue or sum(1 for line in context.lines if TIMING.match(line.text)) > 1


def read_srt(context: ParseContext) -> None:
    _add_timed_cues(context, split_cues(context, vtt=False))


def read_vtt(context: ParseContext) -> str | None:
    """Read WebVTT. Return the format key `youtube` if it holds rolling automatic captions."""
    cues = split_cues(context, vtt=True)
    if _is_rolling(context, cues):
        _add_rolling_cues(context, cues)
        return "youtube"
    _add_timed_cues(context, cues)
    return None


def _add_timed_cues(context: ParseContext, cues: list[Cue]) -> None:
    for cue in cues:
        if not cue.lines:
            context.add_empty_turn(Utterance("", None, cue.start, cue.end, cue.timing.number))
    if "</" in context.text and HIGHLIGHT.search(context.text):
        cues = _merge_highlights(cues)
    if marked_up := has_markup(context.text):  # Without markup nothing fades, and a copy is an engine's loop.
        cues = merge_frames(context, cues)
    if INLINE_TIME.search(context.text):
        cues = [cue._replace(stamps=inline_stamps(context, cue.lines, cue.start)) for cue in cues]
    add_cues(context, cues, marked_up=marked_up)


def _merge_highlights(cues: list[Cue]) -> list[Cue]:
    """Merge the cues that repeat a subtitle once for each word, moving only the underline or the colour."""
    merged: list[Cue] = []
    shown, reached = None, 0
    for cue in cues:
        written = " ".join(line.text for line in cue.lines)
        text = strip_markup(written)
        highlight = HIGHLIGHT.search(written)
        position = len(strip_markup(written[: highlight.end()])) if highlight else 0
        if text == shown and (position > reached if highlight else 0 < reached < len(text)):
            merged[-1] = merged[-1]._replace(end=cue.end)
            reached = max(reached, position)
        else:
            merged.append(cue)
            shown, reached = text, position
    return merged


def _is_rolling(context: ParseContext, cues: list[Cue]) -> bool:
    """Return whether the cues are YouTube's rolling captions, which show each line twice."""
    indications = (
        any(line.text.startswith("Kind: captions") for line in context.opening_lines),
        _WORD_TIME.search(context.text) is not None,
        any(map(_is_transition_cue, cues)),
    )
    return sum(indications) > 1


def _is_transition_cue(cue: Cue) -> bool:
    return cue.end is not None and 0 < cue.end - cue.start < _TRANSITION_CUE_SECONDS


def read_youtube(context: ParseContext) -> None:
    _add_rolling_cues(context, split_cues(context, vtt=True))


def _add_rolling_cues(context: ParseContext, cues: list[Cue]) -> None:
    """Add each line of rolling captions once. A cue's first line repeats the previous cue's second line."""
    shown = None
    for cue in cues:
        for index, line in enumerate(cue.lines):
            text = strip_markup(line.text)
            first_slot = index == 0 and (
                len(cue.lines) > 1 or line.number == cue.timing.number + 1 or _is_transition_cue(cue)
            )
            if first_slot and text == shown and not _WORD_TIME.search(line.text):
                continue
            shown = text
            context.omit((Line(line.number, 0, marker.strip()) for marker in _YOUTUBE_MARKER.findall(text)), MARKER)
            speech = context.make_utterance(
                [without_markup(line).sub(_YOUTUBE_MARKER, "")], None, cue.start, cue.end, times=cue.times
            )
            context.add(with_word_times(context, speech, inline_stamps(context, [line], cue.start)))


def is_older_teams(context: ParseContext) -> bool:
    """Return whether the text is an older Teams transcript: unpadded times, each followed by a name and speech."""
    lines = context.opening_lines
    timings = [index for index, line in enumerate(lines) if TIMING.match(line.text)]
    if not timings or context.text.lstrip().startswith("WEBVTT"):
        return False
    first = timings[0]
    name_and_speech = lines[first + 1 : first + 3]
    if len(name_and_speech) < 2 or (first and lines[first - 1].text.isdigit()):
        return False
    name = name_and_speech[0]
    return (
        any(_UNPADDED.match(lines[index].text) for index in timings)
        and not any(TIMING.match(line.text) for line in name_and_speech)
        and (is_numbered_speaker(name.text) or not has_speaker_label(name))
        and "<" not in name.text
    )


def read_older_teams(context: ParseContext) -> None:
    cues = split_cues(context, vtt=False)
    context.escaping = "plain"
    for cue in cues:
        if cue.lines:
            # The fraction counts milliseconds: 0:0:2.90 is 2.090 seconds.
            times = TIMING.findall(_FRACTION.sub(lambda digits: digits[0].zfill(3), cue.timing.text))[0]
            start, end = map(parse_time, times)
            context.add_lines(cue.lines[1:], cue.lines[0].text, start, end, label=cue.lines[0], times=cue.times)
