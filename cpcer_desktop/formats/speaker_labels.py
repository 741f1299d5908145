"""Split lines into their timestamps, speaker labels and speech.

A label of a known family, such as `Speaker 1:` or `-(사회자)`, starts a turn wherever it stands. Other words before a
colon or in brackets are a label only if the whole text gives evidence for it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import Line
from cpcer_desktop.formats.speaker_names import (
    NUMBERED_SPEAKER,
    could_be_name,
    is_caption,
    is_likely_a_person,
    is_numbered_speaker,
    is_personal_name,
    is_sound_tag,
    is_surely_a_person,
    is_topic,
    looks_like_name,
    reads_as_speech,
)
from cpcer_desktop.formats.times import CLOCK, CLOCK_RANGE, NEGATIVE_TIME, RANGE_SEPARATOR, TIME, parse_time_range
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech

SIMPLE_NAME = r"(?P<name>[^\W\d_](?:[\w ]{0,30}\w)?)"

_SPAN = rf"(?:{TIME}|{NEGATIVE_TIME.pattern})(?:{RANGE_SEPARATOR}{TIME})?"
_STAMP = rf"[\[(［（【<]\s?(?P<time>{_SPAN})\s?[\])］）】>]"
_CLOCK_STAMP = rf"[\[(［（【<]\s?(?P<time>{CLOCK_RANGE})\s?[\])］）】>]"
_DASHES = "-–—―－"
_BULLET = rf"(?:(?:[{_DASHES}•·*○◯●▶]|>>|\d{{1,4}}[.)](?=\s))\s{{0,3}})?"
_NAME = r"(?P<name>[^\s:：\[［【][^:：]{0,49}?)"
_COLON = r"\s{0,16}[:：]"
_OPENERS = "[(［（【<"

# Round brackets hold a time only if it is a clock's: (3.5) and (3초) are speech.
_LEADING_STAMP = regex(rf"(?![(（][^:：]{{0,20}}[)）](?<!\ds\))){_STAMP}(?:\s?[-–|:](?=\s|$))?")
_LEADING_CLOCK = regex(rf"(?P<time>{CLOCK_RANGE})(?:\s[-–|])?(?=\s|$|\[)")
_LOOSE_STAMP = regex(r"\[(?P<time>\d[\d\s:.,;/~–시간분초a-zA-Z-]{0,40})\]\s*+")
_TRAILING_STAMP = regex(rf"(?=[\[［]|.0){_CLOCK_STAMP}")
_SIMPLE_LABEL = regex(f"{SIMPLE_NAME}: ")
_BRACKETED = regex(
    rf"(?:-\s?|>>\s?)?(?:\[\[?|[［【])(?:(?P<before>{CLOCK_RANGE})\s)?(?P<name>[^\[\]［］【】:：]{{1,50}}?)"
    rf"(?:,?\s(?P<time>{CLOCK_RANGE}))?(?:\]\]?|[］】])(?!\(http)(?P<colon>{_COLON})?"
)
_BOLD_NAME = regex(rf"{_BULLET}\*\*{_NAME}(?:\*\*{_COLON}|{_COLON}\*\*)")
_NAME_COLON = regex(rf"{_BULLET}{_NAME}{_COLON}")
_NAME_SEMICOLON = regex(rf"{_BULLET}(?P<name>\w[\w ().·-]{{0,29}}?)\s{{0,4}}[;；](?![;；\s]*$|[;；])")
_NAME_STAMP = regex(rf"{_BULLET}{_NAME}\s{{0,4}}{_CLOCK_STAMP}(?P<colon>{_COLON})?")
_NAME_CLOCK = regex(rf"{_BULLET}{_NAME}\s{{1,4}}(?P<time>{CLOCK_RANGE})(?:(?P<colon>\s?[:：](?!\d))|(?=\s|$))")
_NUMBERED_NAME = regex(
    rf"[(（<]?(?P<name>{NUMBERED_SPEAKER})(?:[)）>](?=\s|$|(?<=[\d?]\))(?<=speaker .\)))|\s[-–|]\s|\t|$)"
)
_WORDS = regex(r"[\w ]+")
_HAS_CLOCK = regex(r"\d[:：]\d")
_LINK = regex(r"[:：](?://|\\)|(?:(?<=mailto)|(?<=localhost)):|(?:(?<=\.com)|(?<=\.net)|(?<=\.org)|(?<=\.kr)):\d")
_OPEN_BRACKET = regex(r"[(（<〈\[{“「][^)）>〉\]}”」]*+$")
_BETWEEN_DIGITS = regex(r"(?<=\d)[:：]\d|(?<=\d\s)[:：]\s?\d")
_RECORDING_CLOCK = regex(r"00?[:：]")
_FULL_CLOCK = regex(r"\d\d?[:：]\d\d[:：]\d\d")
_LABEL_SEARCH_CHARACTERS = 96
_ROLE_AFTER_DASH = regex(rf"[{_DASHES}] ?[(（](?P<name>[^()\d][^()）:：]{{0,29}})[)）](?:{_COLON})?")
_BARE_DASH = regex(rf"[{_DASHES}](?![{_DASHES}>])\s*+(?=\S)")
_INTERJECTION = regex(
    rf"(?<![:/])// ?(?P<name>{NUMBERED_SPEAKER}|[A-Z]{{1,3}}\d\d?|\w[\w ]{{0,20}}?(?= ?:.*(?<!:)//)) ?[:：]"
)
_INTERJECTION_END = regex(r"(?<![:/])//")
_INLINE_LABEL = regex(
    rf"{_INTERJECTION.pattern}|(?<=[\s.?!,…\"”가-힣])(?<!\d\] )(?:\[{CLOCK_RANGE}\] ?)?"
    rf"(?:{NUMBERED_SPEAKER}(?: ?[(\[]{CLOCK}[)\]])? ?[:：]|\[{NUMBERED_SPEAKER}\]|-\((?P<role>[^()]{{1,30}})\)"
    r"|(?P<code>[A-Z]{1,3})\d\d?:(?!\d))"
)
_INLINE_LABEL_END = regex(r"[:：\]](?<=[\dA-Za-z?) ].)(?!\d)|//|-\(")
"""Rules out most lines much faster than the pattern for the whole label does."""
_CODE_TERM = regex(r"[a-z_.-][ -@\[-~]*+")
_ENDS_IN_A_STOP = regex(r"[a-z]\.$")
_TITLE_LINES = 3
_LINES_PER_TURN = 4
"""A text with fewer labels than one in this many lines has long turns, and so a stray colon would take much speech."""
_MANY_CHANGES = 6


class ParsedLine(NamedTuple):
    """A line, split into its times, its speaker and its speech."""

    speech: Line
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    label: Line | None = None
    """The speaker's name as written in the source. Likewise, `time` is the written start and end."""
    time: Line | None = None
    rejected_label: str | None = None
    """Words that stand where a label would, but were kept as speech."""
    is_unnamed_turn: bool = False
    is_interjection: bool = False
    """Whether the speaker owns only this line, after which the previous speaker goes on."""


class _Label(NamedTuple):
    """A possible speaker label: the name, the name's offset, and the length of the whole label."""

    name: str
    start: int
    length: int
    time: tuple[int, int] | None = None
    doubtful: bool = False
    """Whether speech can look like this too, so that the name must also label another line."""
    from_zero: bool = False
    """Whether the label's time lies in the first minute or hour of a recording."""
    semicolon: bool = False
    is_known: bool = False
    """Whether the label belongs to a known family, and so needs no evidence."""


def has_speaker_label(line: Line) -> bool:
    """Return whether a line, taken alone, starts with a speaker label."""
    return parse_lines([line], speakers=True)[0].speaker is not None


def has_turns(lines: Sequence[Line], *, share: float = 0.0) -> bool:
    """Return whether speakers take turns in these lines, of which at least `share` must have a label.

    A cover page (일시: …, 장소: …) does not count, because none of its labels occurs twice.
    """
    names = [parsed.speaker for parsed in parse_lines(lines, speakers=True) if parsed.speaker]
    return len(names) >= share * len(lines) and (len(set(names)) < len(names) or any(map(is_numbered_speaker, names)))


def count_openings(lines: Iterable[Line]) -> Counter[str]:
    """Count what the lines have up to and including their first colon."""
    return Counter([line.text[: line.text.find(":") + 1] for line in lines])


def split_at_inline_labels(lines: Sequence[Line], openings: Counter[str] | None = None) -> list[Line]:
    """Return the lines, cut before each label of a known family and after each interjection (`//S01: 네 //`).

    If the lines are only a part of a file, give the `openings` of all its lines.
    """
    pieces, is_in_interjection = [], False
    openings = openings or count_openings(lines)
    for line in lines:
        start = 0
        while is_in_interjection or _INLINE_LABEL_END.search(line.text, start):
            if is_in_interjection and (end := _INTERJECTION_END.search(line.text, start + 1)):
                # The slashes that end one interjection may open the next.
                cut = end.start() if _INTERJECTION.match(line.text, end.start()) else end.end()
                pieces.append(line.part(start, cut))
                start = cut
            elif is_in_interjection and _INTERJECTION.match(line.text, start):
                break  # It may end in the next line.
            label = next(
                (m for m in _INLINE_LABEL.finditer(line.text, start) if _starts_a_turn(m, start, openings)), None
            )
            if not (is_in_interjection := bool(label and label["name"])) and not label:
                break
            if label:
                pieces.append(line.part(start, label.start()))
                start = label.start()
        pieces.append(line.tail(start) if start else line)
    return [piece for piece in pieces if piece.text]


def _starts_a_turn(label: re.Match[str], turn_start: int, openings: Counter[str]) -> bool:
    """Return whether speech precedes a label inside a line, and not only a time, a bullet or more of the name."""
    if label["name"]:
        return True
    if label["role"] and not (is_likely_a_person(label["role"]) or is_surely_a_person(label["role"])):
        return False
    before = label.string[turn_start : label.start()].strip()
    if stamp := _LEADING_STAMP.match(before) or _LEADING_CLOCK.match(before):
        before = before[stamp.end() :].lstrip()
    first = _find_label(before)
    if label["code"] and not (first and first.name.rstrip("0123456789") == label["code"] != first.name):
        return False  # S02 is a speaker after S01, and elsewhere may be a product.
    if label.string[label.start() - 1].isalpha() and not (first and is_numbered_speaker(first.name)):
        return False  # It may be the end of a longer name, such as 대화자1.
    if first:
        return first.length < len(before)
    is_name_alone_elsewhere = openings[label[0]] and openings[label.string[turn_start : label.end()]] == 1
    if is_name_alone_elsewhere and before.isalpha() and not is_likely_a_person(before):
        return True
    if " " in before and _INLINE_LABEL.search(label.string, label.end()) and any(map(str.isalpha, before)):
        return True
    return any(map(str.isalpha, before)) and (before.count(" ") > 1 or is_ordinary_speech(before) or before[-1] in ".]")


def speakers_of(parsed_lines: Iterable[ParsedLine]) -> Iterator[str | None]:
    """Yield who speaks each line: the speaker of its label, or else the one who has the floor."""
    floor = None
    for parsed in parsed_lines:
        if not parsed.is_interjection and (parsed.speaker or parsed.is_unnamed_turn):
            floor = parsed.speaker
        yield parsed.speaker or floor


def parse_lines(lines: Sequence[Line], *, speakers: bool, known_names: Iterable[str] = ()) -> list[ParsedLine]:
    """Split each line into times, speaker and speech, using the other lines to settle doubtful labels.

    The `known_names` are speakers by other evidence, such as their formatting.
    """
    stamps = _find_timestamps(lines)
    rests = [line.tail(stamp.end()) if stamp else line for line, stamp in zip(lines, stamps, strict=True)]
    labels = _names_after_times(stamps, rests) or [_find_label(rest.text) for rest in rests]
    candidates = [label for label in labels if label]
    speech_labels = _labels_that_are_speech(candidates, len(lines))
    trusted = _trusted_names(candidates, len(lines)) - speech_labels
    speech_labels |= _names_without_evidence(rests, labels, trusted).difference(known_names)
    trusted -= speech_labels
    if not any(stamps):
        labels = _with_times_after_names(labels, rests, trusted)
    are_recording_times = _are_recording_times([stamp["time"] for stamp in stamps if stamp and _is_unbracketed(stamp)])

    parsed_lines = []
    for line, stamp, rest, label in zip(lines, stamps, rests, labels, strict=True):
        rejected_label = label.name if label and speakers and label.name in speech_labels else None
        if label and label.name not in trusted:
            label = None
        if not (stamp or label) or (stamp and _is_unbracketed(stamp) and not (label or are_recording_times)):
            parsed = ParsedLine(line)
        else:
            parsed = _build_parsed_line(rest, line.part(*stamp.span("time")) if stamp else None, label, speakers)
        parsed_lines.append(parsed._replace(rejected_label=rejected_label) if rejected_label else parsed)
    if speakers and not {rest.text[:1] for rest in rests}.isdisjoint(f"{_DASHES}/"):
        _mark_dashes_and_interjections(rests, parsed_lines)
    return parsed_lines


def _mark_dashes_and_interjections(rests: list[Line], parsed_lines: list[ParsedLine]) -> None:
    """Mark the interjections and, if a dash opens most labelled turns, the unnamed turns. The list is changed."""
    labelled = [rest for rest, parsed in zip(rests, parsed_lines, strict=True) if parsed.speaker]
    dashed = [rest for rest in labelled if rest.text[0] in _DASHES]
    indent = max(rest.column for rest in dashed) + 1 if len(dashed) * 2 > len(labelled) else -1
    unclosed = None
    for index, (rest, parsed) in enumerate(zip(rests, parsed_lines, strict=True)):
        speech, opens = parsed.speech, parsed.speaker and rest.text.startswith("//")
        is_closed = speech.text.endswith("//")
        if opens or (unclosed and is_closed and not parsed.speaker):
            speech = speech.part(0, len(speech.text.removesuffix("//")))
            parsed = parsed._replace(speech=speech, speaker=parsed.speaker or unclosed, is_interjection=True)
        elif rest.column <= indent and (dash := _BARE_DASH.match(rest.text)):
            # Before a digit it is a minus sign, unless a sentence has just ended.
            is_minus = rest.text[1].isdigit() and not (index and ends_a_sentence(rests[index - 1].text))
            if parsed.speaker:
                parsed = parsed._replace(is_interjection=_is_a_sound(speech.text))
            elif not (is_minus or _is_a_sound(rest.text[dash.end() :])):
                parsed = parsed._replace(speech=speech.tail(dash.end()), is_unnamed_turn=True)
        parsed_lines[index], unclosed = parsed, parsed.speaker if opens and not is_closed else None


def _is_a_sound(speech: str) -> bool:
    speech = speech.strip()
    return speech.startswith(("(", "[")) and speech.endswith((")", "]")) and is_sound_tag(speech[1:-1])


def _find_timestamps(lines: Sequence[Line]) -> list[re.Match[str] | None]:
    """Return the match of each line's leading timestamp, or `None` for a line without one.

    [83] or [00.01.23] could be a speaker, but is taken for a time if labels follow such brackets.
    """
    stamps = [
        _LEADING_STAMP.match(text)
        if text[:1] in _OPENERS
        else _LEADING_CLOCK.match(text)
        if text[0].isdigit()
        else None
        for _, _, text, _ in lines
    ]
    loose = {
        index: stamp
        for index, line in enumerate(lines)
        if line.text[:1] == "[" and not stamps[index] and (stamp := _LOOSE_STAMP.match(line.text))
    }
    loose_stamps = list(loose.values())
    labelled = sum(
        bool((label := _find_label(stamp.string[stamp.end() :])) and not label.doubtful) for stamp in loose_stamps
    )
    if labelled * 2 <= len(loose_stamps) or (
        len(loose_stamps) == 1 and loose_stamps[0]["time"].isalnum() and not any(stamps)
    ):
        return stamps
    return [stamp or loose.get(index) for index, stamp in enumerate(stamps)]


def _are_recording_times(clocks: list[str]) -> bool:
    """Return whether clock times are positions in a recording and not spoken times such as “10:30 회의”.

    Positions start at zero, or have seconds and increase.
    """
    if any(_RECORDING_CLOCK.match(clock) and (len(clocks) > 1 or len(clock) > len("00:00")) for clock in clocks):
        return True
    if len(clocks) < 2 or not all(map(_FULL_CLOCK.match, clocks)):
        return False
    starts = [parse_time_range(clock)[0] or 0.0 for clock in clocks]
    return starts == sorted(starts)


def _names_after_times(stamps: list[re.Match[str] | None], rests: list[Line]) -> list[_Label | None]:
    """Return labels for lines such as “[00:03] 홍길동”, if every time is followed by a name alone.

    Otherwise the list is empty.
    """
    names = [rest.text for stamp, rest in zip(stamps, rests, strict=True) if stamp]
    if len(set(names)) == len(names) or len(names) * 2 > len(rests):
        return []
    recur = len(set(names)) * 2 <= len(names)
    if not all(
        is_likely_a_person(name) or (recur and _WORDS.fullmatch(name) and looks_like_name(name)) for name in names
    ):
        return []
    return [
        _Label(rest.text, 0, len(rest.text), is_known=True) if stamp else None
        for stamp, rest in zip(stamps, rests, strict=True)
    ]


def _with_times_after_names(labels: list[_Label | None], rests: list[Line], names: set[str]) -> list[_Label | None]:
    """Extend the labels over the times after them, if every label has one.

    Zoom writes “[홍길동] 10:00:01” above each caption.
    """
    timed = list(labels)
    clocks: list[str] = []
    all_alone, speech_index = True, -1
    for index, label in enumerate(labels):
        if label and label.name in names:
            text = rests[index].text
            clock = _LEADING_CLOCK.match(text, len(text) - len(text[label.length :].lstrip()))
            if not clock and index == speech_index:
                timed[index] = None  # The caption itself has a colon.
                continue
            if label.time or not clock:
                return labels
            timed[index] = label._replace(length=clock.end(), time=clock.span("time"))
            clocks.append(clock["time"])
            is_alone = clock.end() == len(text) and index + 1 < len(labels)
            speech_index = index + 1 if is_alone and text[0] == "[" != rests[index + 1].text[:1] else -1
            all_alone = all_alone and is_alone and (speech_index > 0 or not labels[index + 1])
    is_clear = all_alone and (len(clocks) > 1 or all(map(_FULL_CLOCK.match, clocks)))
    return timed if is_clear or _are_recording_times(clocks) else labels


def _is_unbracketed(stamp: re.Match[str]) -> bool:
    return stamp.start("time") == 0


def _labels_that_are_speech(labels: list[_Label], line_count: int) -> set[str]:
    """Return the labels that name no speaker.

    These are captions such as [01화], remarks such as (사진: …), and a sentence that labels only one line.
    So is a topic such as 결론, if it occurs once among turns or if most lines have no label.
    """
    counts = Counter(label.name for label in labels if not label.doubtful)
    among_turns = any(count > 1 or is_likely_a_person(name) for name, count in counts.items())
    return {
        name
        for name, count in counts.items()
        if is_caption(name)
        or _OPEN_BRACKET.search(name)
        or (count == 1 and reads_as_speech(name))
        or (((count == 1 and among_turns) or counts.total() * 2 < line_count) and is_topic(name))
    }


def _names_without_evidence(rests: list[Line], labels: list[_Label | None], names: set[str]) -> set[str]:
    """Return those of the names that the text as a whole does not show to be speakers.

    In a dialogue of short turns, every name is a speaker. Elsewhere a name must be established, or stand among
    established names and be written like them.
    """
    turns = {index: label for index, label in enumerate(labels) if label and label.name in names}
    if not turns or (len(turns) > len(names) and all(map(_is_a_person, names))):
        return set()
    first, has_recurring_name = min(turns), len(names) < len(turns)
    opens_text = first <= _TITLE_LINES and not any(_is_spoken(rest.text) for rest in rests[:first])
    is_sparse = len(turns) * _LINES_PER_TURN < len(rests) - first
    is_short = len(turns) <= _TITLE_LINES and len(turns) * 3 > len(rests)
    follows_greeting = first == 1 and (has_recurring_name or is_short or 1 < len(turns) <= _TITLE_LINES)
    if not is_sparse and (opens_text or follows_greeting or (has_recurring_name and len(turns) * 2 > len(rests))):
        return set()
    # Words in lower case are terms such as “append”, unless they open the text or take turns as a chat's handles do.
    counts = Counter(label.name for label in turns.values())
    recurring = [label.name for label in turns.values() if counts[label.name] > 1]
    take_turns = sum(earlier != later for earlier, later in pairwise(recurring)) >= (2 if opens_text else _MANY_CHANGES)
    terms = {name for name in names if _CODE_TERM.fullmatch(name) and not is_numbered_speaker(name)}
    terms -= names if not first and turns[0].name in terms else set(recurring) if take_turns else set()
    recurring = [name for name in recurring if name not in terms]
    established = _established_names(rests, turns, is_monologue=is_sparse and not opens_text)
    if established or take_turns or (not is_sparse and (len(recurring) > 2 or len(turns) * 2 > len(rests) - first)):
        established.update(recurring)
    if opens_text or is_short:
        established |= {turns[first].name} - terms
    if not (anchors := [index for index, label in turns.items() if label.name in established]):
        return names
    signs = {_opening_sign(rests[index]) for index in anchors}
    are_people = all(map(_is_a_person, established))

    def fits_in(index: int, name: str) -> bool:
        takes_the_rest = are_people and anchors[-1] < index < len(rests) - _LINES_PER_TURN
        stands_out = index < anchors[0] or takes_the_rest or _opening_sign(rests[index]) not in signs
        return name not in terms and (not (is_sparse and stands_out) or is_personal_name(name))

    return names - established - {label.name for index, label in turns.items() if fits_in(index, label.name)}


def _established_names(rests: list[Line], turns: dict[int, _Label], *, is_monologue: bool) -> set[str]:
    """Return the names that are people's, or that have a time or a label of a known family."""
    has_bare_dash = any(rest.text[:1] == "-" and index not in turns for index, rest in enumerate(rests))
    established = {
        label.name
        for index, label in turns.items()
        if label.is_known
        or label.time
        or _is_a_person(label.name)
        or (
            rests[index].text[: label.start] == "-"
            and (has_bare_dash or _is_a_sound(rests[index].text[label.length :]))
        )
    }
    # A label that is an ordinary word too (답, 정수), or letters that each occur once, cannot take over a monologue.
    labelled = [label for label in turns.values() if label.name in established]
    are_weak = len(labelled) == len(established) and all(
        (len(labelled) == 1 or len(label.name) == 1)
        and not (label.is_known or label.time or label.start or is_likely_a_person(label.name))
        for label in labelled
    )
    return set() if is_monologue and are_weak else established


def _is_a_person(name: str) -> bool:
    return is_numbered_speaker(name) or (is_surely_a_person(name) and not name.islower())


def _is_spoken(line: str) -> bool:
    return ends_a_sentence(line) or line.count(" ") > (1 if _ENDS_IN_A_STOP.search(line) else _LINES_PER_TURN)


def _opening_sign(line: Line) -> str:
    return "" if line.text[0].isalnum() else line.text[0]


def _trusted_names(labels: list[_Label], line_count: int) -> set[str]:
    """Return the names that are accepted as speakers: the sure ones, and doubtful ones with evidence."""
    doubtful = Counter(label.name for label in labels if label.doubtful)
    has_known_label = any(label.is_known for label in labels)
    return (
        {label.name for label in labels if not label.doubtful}
        | {name for name in doubtful if is_numbered_speaker(name) or (has_known_label and is_personal_name(name))}
        | _names_that_take_turns(labels, doubtful)
        | _names_before_semicolons(labels, line_count)
    )


def _names_that_take_turns(labels: list[_Label], doubtful: Counter[str]) -> set[str]:
    """Return the names before a time, as in “홍길동 (00:03) 네”, if they recur and the times start at zero."""
    timed = [label for label in labels if label.doubtful and label.time and could_be_name(label.name)]
    if len(timed) * 2 > len(labels) > 1 and timed[0].from_zero:
        return {label.name for label in timed} if max(doubtful.values()) > 1 else set()
    return set()


def _names_before_semicolons(labels: list[_Label], line_count: int) -> set[str]:
    """Return the names before a semicolon, if many lines have one and the names recur or are personal."""
    names = [label.name for label in labels if label.semicolon and looks_like_name(label.name)]
    distinct = set(names)
    if (
        len(names) < 2
        or len(names) * 2 <= len(labels)
        or (len(names) * 4 < line_count and len(distinct) * 2 > len(names))
    ):
        return set()
    return distinct if len(distinct) < len(names) or all(map(is_likely_a_person, distinct)) else set()


def _build_parsed_line(rest: Line, time: Line | None, label: _Label | None, speakers: bool) -> ParsedLine:
    if label is None:
        return ParsedLine(rest, None, *parse_time_range(time.text), None, time) if time else ParsedLine(rest)
    speech, label_time = rest.tail(label.length), label.time and rest.part(*label.time)
    if not (time or label_time) and speech.text[:1] in _OPENERS and (stamp := _TRAILING_STAMP.match(speech.text)):
        speech, label_time = speech.tail(stamp.end()), speech.part(*stamp.span("time"))
    written_time = time or label_time
    start, end = parse_time_range(written_time.text) if written_time else (None, None)
    if speakers:
        return ParsedLine(
            speech, label.name, start, end, rest.part(label.start, label.start + len(label.name)), written_time
        )
    if label_time:
        name = rest.part(label.start, label.start + len(label.name))
        rest = name._replace(text=f"{name.text} {speech.text}".rstrip())
    return ParsedLine(rest, None, start, end, None, written_time)


def _label_from_match(match: re.Match[str], time: str | None = None, *, doubtful: bool = False) -> _Label:
    name = match["name"].strip()
    start = match.start("name") + match["name"].find(name)
    if time is None:
        return _Label(name, start, match.end(), None, doubtful)
    return _Label(name, start, match.end(), match.span(time), doubtful, bool(_RECORDING_CLOCK.match(match[time])))


def _known_label(match: re.Match[str]) -> _Label | None:
    """Return the label of a stenographer's turn or an interjection, unless it is a sound or a remark."""
    label, has_colon = _label_from_match(match), match[0].endswith((":", "："))
    has_speech = match.end() < len(match.string) or is_likely_a_person(label.name)
    if is_sound_tag(label.name) or not (has_colon or (has_speech and looks_like_name(label.name))):
        return None
    # With a space after the dash, it may be a remark in a list or a subtitle: “- (작게) 네”.
    is_known = has_colon or match[0][1] != " " or is_surely_a_person(label.name)
    return label._replace(is_known=is_known, doubtful=not is_known)


def _find_label(text: str) -> _Label | None:
    if match := _SIMPLE_LABEL.match(text):
        return _Label(match["name"], 0, match.end())
    if match := _ROLE_AFTER_DASH.match(text) or _INTERJECTION.match(text):
        return _known_label(match)
    if match := _BRACKETED.match(text):
        time = next((group for group in ("time", "before") if match[group]), None)
        return None if is_sound_tag(match["name"].strip()) else _label_from_match(match, time)
    opening = text[:_LABEL_SEARCH_CHARACTERS]
    if (";" in opening or "；" in opening) and (match := _NAME_SEMICOLON.match(text)):
        return _label_from_match(match, doubtful=True)._replace(semicolon=True)
    if ":" in opening or "：" in opening:
        if _HAS_CLOCK.search(opening) and (match := _NAME_STAMP.match(text) or _NAME_CLOCK.match(text)):
            return _label_from_match(
                match, "time", doubtful=not (match["colon"] and could_be_name(match["name"].strip()))
            )
        if match := _BOLD_NAME.match(text) or _NAME_COLON.match(text):
            colon = match.end() - 1
            if not _LINK.match(text, colon) and any(map(str.isalnum, match["name"])):
                return _label_from_match(match, doubtful=bool(_BETWEEN_DIGITS.match(text, colon)))
    match = _NUMBERED_NAME.match(text)
    return _label_from_match(match) if match else None
