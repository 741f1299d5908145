"""Split subtitles into cues, strip their markup, and find each cue's speaker and word times."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice, pairwise
from operator import itemgetter
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import HEADER, MARKER, NOTE, Line, ParseContext
from cpcer_desktop.formats.plain_text import report_label_problems, report_lone_label, restore_lone_tags, without_links
from cpcer_desktop.formats.source_positions import source_offset
from cpcer_desktop.formats.speaker_labels import (
    ParsedLine,
    count_openings,
    parse_lines,
    speakers_of,
    split_at_inline_labels,
)
from cpcer_desktop.formats.speaker_names import is_numbered_speaker, is_surely_a_person
from cpcer_desktop.formats.text_encoding import compose_unicode
from cpcer_desktop.formats.times import CLOCK, NEGATIVE_TIME, RANGE_SEPARATOR, parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance, WordTime

INLINE_TIME = regex(rf"<({CLOCK})>")

_WORD = regex(r"\S+")


class InlineStamp(NamedTuple):
    """A time inside a cue's text: the source from `offset` on was spoken from `seconds` on."""

    offset: int
    seconds: float


def inline_stamps(context: ParseContext, lines: Sequence[Line], start: float) -> list[InlineStamp]:
    """Return the `<00:01.500>` stamps in the lines, preceded by one for the words before the first stamp."""
    stamps = [
        InlineStamp(context.spans(line.part(*stamp.span()))[0], parse_time(stamp[1]) or 0.0)
        for line in lines
        for stamp in INLINE_TIME.finditer(line.text)
    ]
    return [InlineStamp(0, start), *stamps] if stamps else []


def with_word_times(context: ParseContext, utterance: Utterance, stamps: Sequence[InlineStamp]) -> Utterance:
    """Return the utterance with word times, each running from the stamp before a word to the stamp after it.

    Of several words under one stamp, only the first gets a time.
    """
    if not stamps or not utterance.places:
        return utterance
    offsets = [stamp.offset for stamp in stamps]
    words: list[WordTime] = []
    last_stamp_index = -1
    for word in _WORD.finditer(utterance.text):
        first, last = (
            bisect_right(offsets, source_offset(context.text, utterance, offset)) - 1
            for offset in (word.start(), word.end() - 1)
        )
        if first > last_stamp_index:
            end = stamps[last + 1].seconds if last + 1 < len(stamps) else utterance.end
            words.append(WordTime(word.start(), stamps[first].seconds, end))
            last_stamp_index = first
    return utterance._replace(word_times=tuple(words))


_CUE_TIME = f"({CLOCK}|{NEGATIVE_TIME.pattern})"
TIMING = regex(
    rf"{_CUE_TIME}\s*+(?:(?:-{{1,3}}|[–—]) ?>|→|(?<=\.\d{{3}}),)\s*+{_CUE_TIME}"
    r"(?:\s++(?:align|position|line|size|vertical|region|[XY][12]):\S++)*+$"
)
TAG = regex(
    r"</?(?:[ibusc]|em|strong|ruby)(?:\.[^\s<>]*+)?>|<rt>[^<]*+(?:</rt>)?"
    rf"|</?(?:v|lang|font|span)(?:[\s.][^<>]*+)?>|<{CLOCK}>|\{{\\[^{{}}]*+\}}|\{{/?[ibu]\}}",
    re.IGNORECASE,
)
ENTITY = regex(r"&(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,30};|nbsp)")
BREAK = regex(r"<br\s?/?>|\\N", re.IGNORECASE)

_MARKUP_CHARACTERS = "<{&\\"
_MARKUP_CHARACTER = regex(f"[{re.escape(_MARKUP_CHARACTERS)}]")
_BROKEN_TIMING = regex(r"\d[\w:：.,;]{0,16}[:：][\w:：.,;]{1,16}\s{0,4}-->|[^>]{0,16}-->\s{0,4}\d+[:：]\d+[:：]")
_VTT_BLOCK = regex(r"NOTE(?:\s|$)|(?:STYLE|REGION)$|WEBVTT")
_TEAMS_CUE_NAME = regex(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\S*", re.IGNORECASE)
_WEBEX_CUE_NAME = regex(r'\d{1,9} "([^"]++)"(?: \(\d++\))?')
_CUE_NUMBER = regex(r"[0-9]{1,9}")


class Cue(NamedTuple):
    """One subtitle: its timing line, its times and its lines of text."""

    timing: Line
    start: float
    end: float | None
    lines: list[Line]
    voice: Line | None = None
    """The speaker, if the format has a field for one apart from the text."""
    times: tuple[Line, ...] = ()
    stamps: Sequence[InlineStamp] = ()


def no_cues_error(line: int | None = None) -> InputError:
    return InputError("no_cues", Message("No subtitle times were found. Choose another format."), line)


def choose_language(context: ParseContext, names: Sequence[str], matching: Sequence[str]) -> str:
    """Return the first of the languages that match the user's choice or, without a choice, the default.

    Raises `InputError` if none matches, and adds a notice if the user has not chosen.
    """
    wanted, known = context.options.subtitle_language, ", ".join(names)
    if not matching:
        message = Message("There is no subtitle language “{name}”. Choose from: {known}", name=wanted, known=known)
        raise InputError("unknown_language", message)
    if not wanted:
        message = Message(
            "These subtitles have several languages ({known}). Only {name} is scored; another can be chosen.",
            known=known,
            name=matching[0],
        )
        context.add_notice("subtitle_languages", message)
    return matching[0]


def decode_entities(text: str) -> str:
    if "&" not in text:
        return text
    import html

    return compose_unicode(ENTITY.sub(lambda entity: html.unescape(entity[0]), text)).replace("\xa0", " ")


def strip_markup(text: str) -> str:
    """Return subtitle text without its tags, and with its entities decoded."""
    return decode_entities(TAG.sub("", BREAK.sub(" ", text))).strip()


def has_markup(text: str) -> bool:
    """Return whether text contains any character that can start markup."""
    return any(sign in text for sign in _MARKUP_CHARACTERS)


def without_markup(line: Line) -> Line:
    """Return a line without markup, as `strip_markup` does, keeping each character's source position."""
    if not _MARKUP_CHARACTER.search(line.text):
        return line
    return line.sub(BREAK, " ").sub(TAG, "").sub(ENTITY, lambda entity: decode_entities(entity[0]))


def _follows_youtube_blank_line(cue: Cue, line: Line, written: list[str]) -> bool:
    """Return whether a line follows the single space with which YouTube fills a cue's empty first line."""
    return line.number == cue.timing.number + 2 and written[cue.timing.number] == " " and "position:" in cue.timing.text


def split_cues(context: ParseContext, *, vtt: bool) -> list[Cue]:
    """Return the cues of SRT or WebVTT, without their numbers and names.

    Only a timing line starts a cue, so stray blank lines lose nothing.
    """
    context.escaping = "markup"
    lines = context.lines
    timings = [TIMING.match(line.text) for line in lines]
    cues: list[Cue] = []
    title: list[Line] = []
    block: Message | None = None
    voice: Line | None = None
    next_number = 1
    written = context.text.split("\n")
    for index, (line, timing) in enumerate(zip(lines, timings, strict=True)):
        after_blank = index == 0 or lines[index - 1].number < line.number - 1
        before_timing = index + 1 < len(lines) and timings[index + 1] is not None
        names_cue = after_blank and before_timing and lines[index + 1].number == line.number + 1
        if after_blank or timing:
            block = None
        if timing:
            times = line.part(*timing.span(1)), line.part(*timing.span(2))
            cues.append(Cue(line, parse_time(timing[1]) or 0.0, parse_time(timing[2]) or 0.0, [], voice, times))
            voice = None
        elif _CUE_NUMBER.fullmatch(line.text) and (
            names_cue or (before_timing and (not cues or 1 < next_number == int(line.text)))
        ):
            next_number = int(line.text) + 1
        elif vtt and (block or ((after_blank or not cues) and _VTT_BLOCK.match(line.text))):
            block = block or (HEADER if line.text.startswith("WEBVTT") else NOTE)
            context.omit([line], block)
        elif _BROKEN_TIMING.match(line.text):
            message = Message(
                "This subtitle time cannot be read. Write it as 00:00:01,000 --> 00:00:04,000 on its own line."
            )
            raise InputError("broken_timing", message, line.number)
        elif vtt and before_timing and _TEAMS_CUE_NAME.fullmatch(line.text):
            continue
        elif vtt and before_timing and (named := _WEBEX_CUE_NAME.fullmatch(line.text)):
            voice = line.part(*named.span(1))
        elif vtt and names_cue and not (cues and _follows_youtube_blank_line(cues[-1], line, written)):
            context.omit([line], Message("Cue name"))
        else:
            (cues[-1].lines if cues else title).append(line)
    if title and not cues:
        raise no_cues_error(title[0].number)
    context.omit_title(title)
    return cues


_VOICE = regex(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>", re.IGNORECASE)
_LINES_PER_CAPTION = 20
_LEADING_TIME = regex(rf"[\[(]?({CLOCK})(?:{RANGE_SEPARATOR}{CLOCK})?(?:[\])]:?|$)")
_CREDIT = regex(
    r"자막|번역|싱크|제작|배포|블로그|\b(?:sub(?:title)?s?|sync(?:ed)?|caption(?:s|ed)|translat\w+)\b", re.IGNORECASE
)
_FRAME_SECONDS, _MIN_SECONDS_PER_CHARACTER = 0.15, 0.03

OTHER_LANGUAGE = Message("Another language")
REPEAT = Message("A copy of the subtitle before it")


def merge_frames(context: ParseContext, cues: list[Cue]) -> list[Cue]:
    """Merge the frames of a fading subtitle: cues that repeat its text at once, and too briefly to be said again."""

    def shown(cue: Cue) -> tuple[str | None, str]:
        return cue.voice and cue.voice.text, strip_markup(" ".join(line.text for line in cue.lines))

    def is_frame(cue: Cue) -> bool:
        longest = max(_FRAME_SECONDS, len(shown(cue)[1]) * _MIN_SECONDS_PER_CHARACTER)
        return cue.end is not None and cue.end - cue.start <= longest

    merged = cues[:1]
    for before, cue in pairwise(cues):
        follows = before.end is not None and abs(cue.start - before.end) < _FRAME_SECONDS
        if follows and shown(before) == shown(cue) and (is_frame(before) or is_frame(cue)):
            context.omit(map(without_markup, cue.lines), REPEAT)
            merged[-1] = merged[-1]._replace(end=cue.end)
        else:
            merged.append(cue)
    return merged


def add_cues(context: ParseContext, cues: list[Cue], *, marked_up: bool = True) -> None:
    """Add the cues' speech. The speaker is given by a voice tag or a label, or else is whoever spoke before."""
    runs = [
        (number, voice, lines)
        for number, cue in enumerate(cues)
        for voice, lines in (_split_voices(cue) if marked_up else [(cue.voice, cue.lines)])
    ]
    # One cue that is only its speaker's name may answer a question, but several are labels.
    names_are_labels = sum(line.text == voice.text for _, voice, lines in runs if voice for line in lines) > 1
    runs = [
        (number, voice, spoken)
        for number, voice, lines in runs
        if (spoken := spoken_lines(context, cues[number], voice, lines, names_are_labels=names_are_labels))
    ]
    if context.options.speakers:
        openings = count_openings(line for _, _, lines in runs for line in lines)
        runs = [(number, voice, split_at_inline_labels(lines, openings)) for number, voice, lines in runs]
    labels = iter(_parse_cue_lines(context, [line for _, voice, lines in runs if voice is None for line in lines]))
    numbers: list[int] = []
    parsed_lines: list[ParsedLine] = []
    for number, voice, lines in runs:
        parsed_run = _parse_voiced_lines(context, voice, lines) if voice else list(islice(labels, len(lines)))
        if not voice:
            restore_lone_tags(lines, parsed_run)
        parsed_lines += parsed_run
        numbers += [number] * len(parsed_run)
    lines_with_speakers = zip(numbers, speakers_of(parsed_lines), parsed_lines, strict=True)
    for (number, speaker), group in groupby(lines_with_speakers, itemgetter(0, 1)):
        cue, (first, *others) = cues[number], map(itemgetter(2), group)
        for parsed in others:
            context.record_spans(label=parsed.label)
        speech = [first.speech, *(parsed.speech for parsed in others)]
        utterance = context.make_utterance(speech, speaker, cue.start, cue.end, label=first.label, times=cue.times)
        context.add(with_word_times(context, utterance, cue.stamps))
    report_label_problems(context, parsed_lines)


def spoken_lines(
    context: ParseContext, cue: Cue, voice: Line | None, lines: list[Line], *, names_are_labels: bool = False
) -> list[Line]:
    """Return a cue's lines without what nobody says: links, a credit beside a link, and its own speaker or time."""
    if len(spoken := without_links(context, lines)) < len(lines) and any(_CREDIT.search(line.text) for line in spoken):
        context.omit(spoken, NOTE)
        return []
    name = voice.text if voice and context.options.speakers else ""
    for index, line in enumerate(spoken):
        rest = line
        while length := _repeated_field_length(rest.text, cue, name, is_label=names_are_labels):
            rest = rest.tail(length)
        if rest is not line:
            context.omit([line.part(0, len(line.text) - len(rest.text))], MARKER)
            spoken[index] = rest
    return [line for line in spoken if line.text]


def _repeated_field_length(text: str, cue: Cue, name: str, *, is_label: bool) -> int:
    """Return the length of the cue's own time or speaker label at the start of its text, or 0.

    With `is_label`, the bare name is a label too.
    """
    if time := _own_time(text, cue):
        return time.end()
    if not name or name not in text:
        return 0
    if text == name and (is_label or is_numbered_speaker(text) or text[-1].isdigit()):
        return len(text)
    if _own_time(rest := text.replace(name, "", 1).strip(), cue) and _LEADING_TIME.fullmatch(rest):
        return len(text)
    labels = (f"{name}:", f"{name} :", f"{name}：", f"[{name}]:", f"[{name}]", f"({name})")
    return next((len(label) for label in labels if text.startswith(label)), 0)


def _own_time(text: str, cue: Cue) -> re.Match[str] | None:
    time = _LEADING_TIME.match(text)
    return time if time and abs((parse_time(time[1]) or 0) - cue.start) <= 1 else None


def _parse_voiced_lines(context: ParseContext, voice: Line, lines: list[Line]) -> list[ParsedLine]:
    """Give lines to their voice, except from a label that was cut off the middle of a line or opens an interjection."""
    parsed_lines = [ParsedLine(line) for line in lines]
    inline = [
        line.text.startswith("//") or line.text.endswith("//") or (index > 0 and lines[index - 1].number == line.number)
        for index, line in enumerate(lines)
    ]
    if any(inline):
        candidates = parse_lines(lines, speakers=context.options.speakers)
        parsed_lines = [
            candidates[index] if is_inline else parsed_lines[index] for index, is_inline in enumerate(inline)
        ]
    if parsed_lines[0].speaker:
        return [ParsedLine(lines[0].part(0, 0), voice.text, label=voice), *parsed_lines]
    return [ParsedLine(lines[0], voice.text, label=voice), *parsed_lines[1:]]


def _parse_cue_lines(context: ParseContext, lines: list[Line]) -> list[ParsedLine]:
    """Find the speaker labels in the cues' lines.

    A cue already has its time, so a time in its text is speech. A rare label may be a caption such as [서울].
    """
    candidates = parse_lines(lines, speakers=context.options.speakers)
    parsed_lines = [
        parsed if parsed.start is None else ParsedLine(line) for line, parsed in zip(lines, candidates, strict=True)
    ]
    counts = Counter(parsed.speaker for parsed in parsed_lines if parsed.speaker)
    recurring = [name for name, count in counts.items() if count > 1]
    take_turns = len(recurring) > 1 or next(iter(counts), None) in recurring
    has_known_label = any(
        line.text.startswith(("-(", "//")) or parsed.is_interjection
        for line, parsed in zip(lines, parsed_lines, strict=True)
        if parsed.speaker
    )
    if (
        not counts
        or take_turns
        or has_known_label
        or any(len(name) == 1 or is_surely_a_person(name) for name in counts)
    ):
        return parsed_lines
    if len(lines) >= _LINES_PER_CAPTION * counts.total():
        return [
            ParsedLine(line, rejected_label=parsed.speaker) for line, parsed in zip(lines, parsed_lines, strict=True)
        ]
    report_lone_label(context, parsed_lines)
    return parsed_lines


def _split_voices(cue: Cue) -> list[tuple[Line | None, list[Line]]]:
    """Return each voice of a cue with its lines, which are split at voice tags and have no markup."""
    runs: list[tuple[Line | None, list[Line]]] = [(cue.voice, [])]
    for line in cue.lines:
        start = 0
        for tag in _VOICE.finditer(line.text):
            runs[-1][1].append(without_markup(line.part(start, tag.start())))
            runs.append((without_markup(line.part(*tag.span(1))), []))
            start = tag.end()
        runs[-1][1].append(without_markup(line.tail(start) if start else line))
    return runs
