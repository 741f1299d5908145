"""Read the minutes (속기록) of councils and the National Assembly: `○위원장 홍길동  speech`.

A label should end at two spaces, but text copied from a PDF has one space there, or none. Such text also brings page
headers, a misplaced cover and wrapped lines. Covers, agenda headings, remarks and attendance lists are not speech, and
are left out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.formats.parse_context import FOOTER, HEADER, NOTE, PAGE_HEADER, WRAPPED_WORDS, Line, ParseContext
from cpcer_desktop.formats.plain_text import without_links
from cpcer_desktop.formats.speaker_names import is_numbered_speaker, is_personal_name, is_surely_a_person, is_topic
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech

_WHEN = r"\((?:\d+[월月]\s*+\d+[일日]\s*+)?(?:오[전후]\s*+)?\d\d?\s*+[시時:]\s*+(?:\d\d?\s*+[분分]?)?\s*+"
_PRESENCE = r"(?:출석|참석|결석|청가|출장|불참|배석|재석|出席|請暇|出張)"

CIRCLE = regex(r"(?:#{1,6}\s)?(?:\*\*)?[○◯〇](?![○◯〇])\s*+")
TIME_OF_DAY = regex(rf"{_WHEN}[^()]{{0,20}}\)")
SITTING_OPENS = regex(
    rf"{_WHEN}(?:계속\s*+)?(?:개의|개회|개식|속개|[감조]사\s*+(?:개시|시작|계속)|(?:繼續)?開議|[監調]査開始)\)"
)
SITTING_CLOSES = regex(rf"{_WHEN}(?:산회|폐회|폐식|(?:[감조]사|회의)\s*+종료|散會|閉會|[監調]査終了)\)")
NON_SPEECH_LINE = regex(r"\((?:[^()]|\([^()]*+\))*+\)|-\s*+\d+\s*+-|\d{1,3}|[-=_*─━]{3,}|[·…․.]{8,}")
REFERENCES_START = regex(r"[(\[【]\s*+참\s*+조\s*+[)\]】]")
REFERENCES_END = regex(r"\(.*(?:실음|첨부|보존함?)\s*+\)$")
_ROSTER = regex(
    rf"{_PRESENCE}(?:\s|$|\(|[위의]원|[委議]員|전문|공무원|국무|정부|감사)|.*\(\d+\s*+[명인人]\)"
    r"|.{0,12}(?:공무원|참석자|서명|속기사)$"
)
_SENTENCE_END = regex(r"(?:[다요까죠오][.?!]|니다|[?!,…])$")
_LONGEST_ROSTER_HEADING = 40


def ends_as_speech(text: str) -> bool:
    """Return whether text ends as a spoken sentence or clause does."""
    return _SENTENCE_END.search(text[-3:]) is not None


def is_attendance_heading(text: str) -> bool:
    """Return whether the words after a circle head a list of those who were present or absent."""
    return len(text) < _LONGEST_ROSTER_HEADING and _ROSTER.match(text) is not None and not ends_as_speech(text)


_HANJA = "\u3400-\u9fff\uf900-\ufaff"
_LETTER = f"[가-힣{_HANJA}]"
_MEMBER = r"(?:위원|의원|委員|議員)"
_OFFICE = (
    r"(?:위원장|의장|장관|차관|총리|시장|군수|청장|지사|교육감|[국과실팀계소원부단관처총사서동면읍회차행]장|센터장|교육장|담당관?"
    r"|(?:정책|조사|심의|기획|조정|감사|비서|보좌|사무|서기|연구|지원|협력|관리|법|재판)관|대변인|총재|대리|대행|간사|증인|참고인|진술인"
    rf"|공술인|후보자|대표|이사|직원|{_MEMBER}|[員議局室廳處院部次總社課]長|長官|次官|總理|總裁|代理|證人|參考人|陳述人)"
)
_KINDS_OF_MEMBER = r"(?:전문|상임|선임|수석|감사|조사|심사|자문|연구|정책|민간|공익|국무|정부|專門|常任|國務|政府)"
_GAP = r" {1,3}"
_IN_TITLE = r"(?:[^\s:：().,?!…○◯]|\.(?=\d)|\([^()\s]{1,20}\))"
_TITLE = rf"{_IN_TITLE}{{0,60}}{_OFFICE}"
_UNKNOWN_TITLE = rf"{_IN_TITLE}{{1,60}}[장관원사인자표감수역임보무{_HANJA}]"
_NOT_A_NAME = rf"(?!{_OFFICE}\s|[부소副]{_OFFICE}\s|\w{{0,2}}{_KINDS_OF_MEMBER}\s?{_MEMBER}|[국시도군구]회?의원)"
_NAME = rf"(?P<name>{_LETTER}{{2,4}}|{_LETTER}{_GAP}{_LETTER})"
_REMARK = r"(?:\s?\([^()]{1,20}\))?"
_END = rf"(?P<end>){_REMARK}(?=\s|$)"
_LONG_SURNAME = r"(?:남궁|황보|제갈|선우|독고|사공|서문|南宮|皇甫|諸葛|鮮于)"


class _LabelPattern(NamedTuple):
    """One way of writing a name together with a title."""

    pattern: re.Pattern[str]
    needs_a_surname: bool = False
    is_glued: bool = False
    """Whether the speech follows without a space, so that the end of the name has to be guessed."""


_LABEL_PATTERNS = (
    _LabelPattern(regex(rf"{_NOT_A_NAME}{_NAME}{_REMARK}{_GAP}{_MEMBER}{_END}")),
    _LabelPattern(regex(rf"{_NOT_A_NAME}(?P<name>{_LETTER}{{2,4}}){_REMARK}{_MEMBER}{_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_TITLE}{_GAP}(?:겸\s{_TITLE}|(?:직무|권한)?\s?대[리행]){_GAP}{_NAME}{_END}")),
    _LabelPattern(regex(rf"{_TITLE}{_GAP}{_TITLE}{_GAP}{_NAME}{_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_NOT_A_NAME}(?P<name>{_LETTER}{{3}})(?<![회위]){_REMARK}{_MEMBER}{_END}")),
    _LabelPattern(regex(rf"{_TITLE}{_GAP}(?P<name>{_LETTER}{{2,3}}|{_LETTER}{_GAP}{_LETTER}){_END}")),
    _LabelPattern(regex(rf"{_NAME}{_GAP}(?!{_MEMBER}[^장長]){_TITLE}{_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"(?:{_IN_TITLE}{{1,40}}\s){{0,2}}{_TITLE}{_GAP}{_NAME}{_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_TITLE}(?P<name>{_LETTER}{{2,3}}){_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_NOT_A_NAME}(?P<name>{_LETTER}{{2,4}})\s?{_MEMBER}(?P<end>)"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_UNKNOWN_TITLE}{_GAP}{_NAME}{_END}"), needs_a_surname=True),
    _LabelPattern(regex(rf"{_TITLE}\s(?P<name>{_LONG_SURNAME}?{_LETTER}{{2,3}})"), needs_a_surname=True, is_glued=True),
    _LabelPattern(regex(rf"{_TITLE}{_GAP}{_NAME}{_END}")),
    _LabelPattern(regex(rf"{_NAME}{_GAP}{_TITLE}{_END}")),
)
"""The first pattern that matches is used, so the most reliable come first."""
_ENDS_IN_OFFICE = regex(rf"{_OFFICE}$")
_GLUED_NAME = regex(rf"{_LONG_SURNAME}{_LETTER}{{2}}|{_LETTER}{{3}}")
_TITLE_ALONE = regex(rf"{_IN_TITLE}{{12,80}}(?:\s{_LETTER}{{1,2}})?")
_SPACED_LABEL = regex(r"(?P<label>[^\s:：]{1,70}(?:\s[^\s:：]{1,30}){0,3})(?:\s{2,}|\t|\u3000)(?=[^:：\s])")
_REMARKS = regex(r"\s?\([^()]*\)")
_LAST_REMARK = regex(r"\s?\([^()]*\)$")
_LONGEST_LABEL = 120
_LONGEST_OFFICE = 4
_MAX_SIMILAR_NAMES = 2


class MinutesLabel(NamedTuple):
    """The speaker label of a turn in minutes, and the speech that follows it on the same line.

    `titled` says that the label has a name and a title, and `spaced` that two spaces end it.
    """

    written: str
    person: str
    """The person's name, which is the same under every title that they speak with."""
    place: Line
    speech: Line
    titled: bool
    spaced: bool
    is_glued: bool = False
    lines: int = 1
    """The number of lines that the label takes, since a long title may wrap."""


class _NameMatch(NamedTuple):
    name: str
    end: int
    speech_start: int
    is_glued: bool = False


def find_labels(lines: list[Line]) -> list[MinutesLabel | None]:
    """Return the speaker label that each line starts with, or `None` for a line without one."""
    labels = [
        _parse_label(line, following) if line.text[0] in "○◯〇#*" else None
        for line, following in zip(lines, [*lines[1:], None], strict=False)
    ]
    return _shorten_two_syllable_names(labels, lines) if any(label and label.is_glued for label in labels) else labels


def _parse_label(line: Line, following: Line | None) -> MinutesLabel | None:
    if not (circle := CIRCLE.match(line.text)):
        return None
    rest = line.tail(circle.end())
    text = rest.text.replace("**", "  ", 1) if "**" in circle[0] else rest.text
    spaced = _SPACED_LABEL.match(text)
    if is_attendance_heading(spaced["label"] if spaced else text):
        return None
    if following and _TITLE_ALONE.fullmatch(text) and (wrapped := _wrapped_label(rest, following)):
        return wrapped
    name_match = _match_titled_name(spaced["label"], whole=True) if spaced else None
    if (
        not name_match
        and (other := _match_titled_name(text))
        and (not spaced or _overrides_double_space(other, spaced.end("label"), text))
    ):
        name_match, spaced = other, None
    if name_match:
        end, speech_start = name_match.end, name_match.speech_start
    elif spaced:
        end, speech_start = len(_LAST_REMARK.sub("", spaced["label"])), spaced.end()
    elif is_numbered_speaker(first := text.partition(" ")[0]):
        end = speech_start = len(first)
    else:
        return None
    if not end or text[speech_start:].lstrip().startswith((":", "：")):
        return None
    written = " ".join(_REMARKS.sub("", text[:end]).split())
    speech = rest.tail(len(text) - len(text[speech_start:].lstrip()))
    person, is_glued = (name_match.name, name_match.is_glued) if name_match else (written, False)
    return MinutesLabel(
        written, person, rest.part(0, end), speech, name_match is not None, spaced is not None, is_glued
    )


def _overrides_double_space(name_match: _NameMatch, spaces: int, text: str) -> bool:
    """Return whether a name with a title ends the label more reliably than the first two spaces do.

    Text from a PDF may have two spaces anywhere, in the speech or inside the label.
    """
    if name_match.end > spaces:
        return text.startswith(("  ", "\t"), name_match.speech_start)
    return is_personal_name(name_match.name) and not name_match.is_glued


def _wrapped_label(first: Line, second: Line) -> MinutesLabel | None:
    next_word = second.text.partition(" ")[0]
    if (
        " " in first.text
        and _match_titled_name(first.text, whole=True)
        and (len(next_word) > 1 or is_ordinary_speech(next_word))
    ):
        return None
    for gap in (" ", "") if _ENDS_IN_OFFICE.search(first.text) and " " not in first.text else ("",):
        text = f"{first.text}{gap}{second.text}"
        name_match = _match_titled_name(text)
        if (
            name_match
            and not name_match.is_glued
            and _has_surname(name_match.name)
            and name_match.end > len(first.text)
        ):
            speech = second.tail(name_match.speech_start - len(first.text + gap))
            return MinutesLabel(
                text[: name_match.end], name_match.name, first, speech, titled=True, spaced=False, lines=2
            )
    return None


def _match_titled_name(text: str, *, whole: bool = False) -> _NameMatch | None:
    """Match a name with a title at the start of the text or, with `whole`, as the entire text."""
    text = text[:_LONGEST_LABEL]
    for shape in _LABEL_PATTERNS:
        if match := shape.pattern.fullmatch(text) if whole else shape.pattern.match(text):
            name = "".join(match["name"].split())
            if not shape.needs_a_surname or _has_surname(name):
                return _NameMatch(
                    name, match.end() if shape.is_glued else match.end("end"), match.end(), shape.is_glued
                )
    return None if whole else _match_unspaced_label(text)


def _match_unspaced_label(text: str) -> _NameMatch | None:
    """Match a title, a name and speech that are written as one word.

    A title continues if more of a title follows it, as in 위원장대리.
    """
    word = text.partition(" ")[0]
    ends = [end for end in range(len(word)) if _ENDS_IN_OFFICE.search(word, max(end - _LONGEST_OFFICE, 0), end)]
    for end, following in zip(ends, [*ends[1:], _LONGEST_LABEL * 2], strict=False):
        glued = _GLUED_NAME.match(text, end)
        if glued and _has_surname(glued[0]) and following - end > _LONGEST_OFFICE:
            return _NameMatch(glued[0], glued.end(), glued.end(), is_glued=True)
    return None


def _has_surname(name: str) -> bool:
    return re.match(_LONG_SURNAME, name) is not None or (len(name) > 1 and is_personal_name(name.ljust(3, name[-1])))


def _shorten_two_syllable_names(labels: list[MinutesLabel | None], lines: list[Line]) -> list[MinutesLabel | None]:
    """Give the third syllable of a name back to the speech where the name really has only two.

    If speech follows such a name without a space, the supposed third syllable keeps changing.
    """
    thirds: defaultdict[str, set[str]] = defaultdict(set)
    for label in filter(None, labels):
        if len(label.person) == 3:
            thirds[label.written[:-1]].add(label.person[-1])
    people = {label.person for label in labels if label and not label.is_glued}

    def shortened(label: MinutesLabel, line: Line) -> MinutesLabel:
        is_short = label.person[:-1] in people or len(thirds[label.written[:-1]]) > _MAX_SIMILAR_NAMES
        if not label.is_glued or label.person in people or not is_short:
            return label
        place = label.place.part(0, len(label.place.text) - 1)
        speech = line.tail(line.text.index(place.text) + len(place.text))
        return label._replace(written=label.written[:-1], person=label.person[:-1], place=place, speech=speech)

    return [label and shortened(label, line) for label, line in zip(labels, lines, strict=True)]


_AGENDA_ITEM = regex(
    r"(?:#{1,6}\s)?(?:\d{1,3}\.(?:\s|(?=[가-힣]))|(?P<letter>[가나다라마바사아자차카타파하])\.\s|[oOㅇ◦]\s)|#{1,6}\s"
)
_HEADING_MARK = regex(r"[#oOㅇ◦]")
_SUB_ITEM = regex(r"[-–∙•]\s?\S|\d{1,2}\)\s")
_AGENDA_SUBJECT = regex(r"(?:의건|안|보고|질문|발언|청취|案|件)(?:\((?:[^()]|\([^()]*+\))*+\))*+$")
_CONTENTS_ENTRY = regex(r"(?<![·…․.])[·…․.]{3,}+\d*[면面]?$")
_MAX_AGENDA_ITEM_LINES = 60
"""An item can be this long because a bill names everyone who proposed it."""


def agenda_headings(lines: list[Line], labels: list[MinutesLabel | None], first: int) -> set[int]:
    """Return the indexes of the lines that are agenda headings between the turns.

    The lines before `first` are the cover, which lists the agenda. Speakers number their points too, and a wrapped
    `다.`
    looks like a list marker.
    """
    cover = {_CONTENTS_ENTRY.sub("", "".join(line.text.split())) for line in lines[:first]}
    indexes: set[int] = set()
    position = first
    while position < len(lines):
        if labels[position] or not _starts_an_item(lines, position):
            position += 1
            continue
        end = _run_end(lines, labels, position)
        if end < len(lines) and TIME_OF_DAY.fullmatch(lines[end].text):
            indexes.update(range(position, end))
        else:
            before_a_turn = end < len(lines) and labels[end] is not None
            indexes.update(_headings_among(lines, range(position, end), cover, before_a_turn=before_a_turn))
        position = max(end, position + 1)
    return indexes


def _starts_an_item(lines: list[Line], position: int) -> bool:
    if not (item := _AGENDA_ITEM.match(lines[position].text)):
        return CIRCLE.match(lines[position].text) is not None
    above = lines[position - 1].text
    return (
        not item["letter"] or not above[-1].isalpha() or ends_as_speech(above) or _AGENDA_ITEM.match(above) is not None
    )


def _run_end(lines: list[Line], labels: list[MinutesLabel | None], start: int) -> int:
    """Return the index at which the lines from an item on reach a turn, a time or the end of a sentence."""
    depth = 0
    for position in range(start, len(lines)):
        text = lines[position].text
        depth = max(0, depth + text.count("(") - text.count(")"))
        is_list_of_names = depth > 0 and text.endswith(",")
        if labels[position] or TIME_OF_DAY.fullmatch(text) or (ends_as_speech(text) and not is_list_of_names):
            return position
        if "니다." in text:
            return position
    return len(lines)


def _headings_among(lines: list[Line], run: range, cover: set[str], *, before_a_turn: bool) -> Iterator[int]:
    """Yield the indexes of the heading lines in a run of items.

    An item is a heading as far as it is on the cover or names an agenda subject. It is also one if only such lines lead
    up to a turn.
    """
    starts = [
        index
        for index in run
        if index == run.start or _AGENDA_ITEM.match(lines[index].text) or _SUB_ITEM.match(lines[index].text)
    ]
    spoken = [index for index in run if not NON_SPEECH_LINE.fullmatch(lines[index].text)]
    if before_a_turn and starts == spoken and not CIRCLE.match(lines[run.start].text):
        yield from starts
        return
    follows_a_heading = False
    for start, end in pairwise([*starts, run.stop]):
        first = lines[start].text
        is_marked = _HEADING_MARK.match(first) or (follows_a_heading and not first[0].isdigit())
        length, text = int(bool(is_marked)), ""
        for count, line in enumerate(lines[start : min(end, start + _MAX_AGENDA_ITEM_LINES)], 1):
            text += "".join(line.text.split())
            if text in cover or (text.count("(") == text.count(")") and _AGENDA_SUBJECT.search(text)):
                length = count
        follows_a_heading = start + length == end
        yield from range(start, start + length)


_LINE_WITH_PAGE_NUMBER = regex(
    r"(?P<before>\d{1,4})\s++(?P<even>.{6,120})|(?P<odd>.{6,120}?)(?:\s+|(?<=\)))(?P<after>\d{1,4})"
)
_SITTING = r"\(?(?:[제第]\s?\d+\s?[회回]|\d{4}\s?(?:년도|年度)\s?(?:국감|國監))"
_RUNNING_TITLE = regex(rf"(?:\d{{1,4}}\s*+)?{_SITTING}\s?[-－–—―].{{2,90}}[)차호록次](?:\s*+\d{{1,4}})?")
_DATED = regex(r"\S*\(\d{4}\s?[년年.]\s?\d\d?\s?[월月.]\s?\d\d?\s?[일日.]?\)")
_NAMES_A_SITTING = regex(r"\d\s?[회차호回次號]|회의록|會議錄")
_COVER_START = regex(r"[제第]\s?\d+\s?[회回]\s?(?:국회|國會)(?:\s?\(\w+\))?|\d{4}\s?년도(?:\s?국정감사)?")
_COVER_TITLE = regex(r"회\s?의\s?록|會\s?議\s?錄")
_DOT_LEADER = regex(r"[·…․.]{4}\s?\d{1,4}$")
_COVER_FIELD = regex(r"[일日장場]\s*[시時소所]\s")
_DIVIDED_ENDING = regex(r"(?:다|니다|습니다|니까|까|요)[.?]")
_TITLE_LINES = 4


def page_headers(lines: list[Line]) -> set[Line]:
    """Return the lines that name a sitting as only a page header does, or recur with another page number."""
    headers = {line for line in lines if _RUNNING_TITLE.fullmatch(line.text)}
    numbered: defaultdict[str, dict[Line, str]] = defaultdict(dict)
    for line in lines:
        if (line.text[0].isdigit() or line.text[-1].isdigit()) and (
            parts := _LINE_WITH_PAGE_NUMBER.fullmatch(line.text)
        ):
            title = parts["even"] or parts["odd"]
            if not CIRCLE.match(title) and not ends_as_speech(title) and not _DOT_LEADER.search(line.text):
                numbered["".join(title.split())][line] = parts["before"] or parts["after"]
    for title, numbers in numbered.items():
        if _NAMES_A_SITTING.search(title) and (len(set(numbers.values())) > 1 or _DATED.fullmatch(title)):
            headers.update(numbers)
    return headers


def misplaced_cover(lines: list[Line]) -> list[Line]:
    """Return the lines of a cover that stands after the first page's speech.

    The National Assembly's PDFs draw the cover there, so copied text has it there too.
    """
    opening = next((position for position, line in enumerate(lines) if SITTING_OPENS.fullmatch(line.text)), len(lines))
    for start in range(opening, len(lines)):
        titles = lines[start : start + _TITLE_LINES]
        if _COVER_START.fullmatch(titles[0].text) and any(_COVER_TITLE.search(line.text) for line in titles):
            return lines[start : max(_possible_cover_page_ends(lines, start), default=start)]
    return []


def _possible_cover_page_ends(lines: list[Line], start: int) -> Iterator[int]:
    """Yield the position after each line that looks like part of a cover page, until speech resumes."""
    for position in range(start, len(lines)):
        text = lines[position].text
        if CIRCLE.match(text) or text.endswith(("니다.", "까?", "요.")):
            return
        if _DOT_LEADER.search(text[-12:]) or _COVER_FIELD.match(text):
            yield position + 1


def first_divided_word(speech: list[Line]) -> Line | None:
    """Return the first line that ends inside a word, as far as the start of the next line shows it."""
    pairs = pairwise(speech)
    return next(
        (
            line
            for line, following in pairs
            if line.text[-1:].isalpha() and _DIVIDED_ENDING.match(following.text) and not ends_as_speech(line.text)
        ),
        None,
    )


AGENDA = Message("Agenda heading")

_MAX_REMARK_LINES = 12
_MAX_REFERENCE_LINES = 60


def _all_labels(context: ParseContext) -> list[MinutesLabel]:
    has_circles = any(circle in context.text for circle in (*"○◯〇", "&#"))
    return list(filter(None, find_labels(context.lines))) if has_circles else []


def is_minutes(context: ParseContext) -> bool:
    """Return whether the text is minutes.

    Reports use ○ as a bullet too, so this needs the opening of a sitting, names with titles, or people who speak more
    than once.
    """
    if not (labels := _all_labels(context)):
        return False
    titled = [label for label in labels if label.titled]
    if (titled or any(label.spaced for label in labels)) and any(
        SITTING_OPENS.fullmatch(line.text) for line in context.lines
    ):
        return True
    if len(titled) * 2 <= len(labels):
        turns = Counter(label.person for label in labels if label.spaced and not is_topic(label.person))
        converse = len(turns) > 1 and sum(ends_a_sentence(label.speech.text) for label in labels) * 2 > len(labels)
        return turns.total() > len(turns) and (converse or all(map(is_surely_a_person, turns)))
    people = Counter(label.person for label in titled if is_personal_name(label.person))
    if all(label.spaced for label in titled):
        return bool(people)
    spoken = sum(ends_as_speech(label.speech.text) or "니다." in label.speech.text for label in titled)
    if len(people) > 1 and max(people.values()) > 1 and spoken * 2 >= len(titled):
        return True
    return len(people) > 1 and sum("니다." in line.text for line in context.lines) >= len(titled)


def resembles_minutes(context: ParseContext) -> bool:
    people = [label.person for label in _all_labels(context)]
    return len(set(people)) < len(people)


def read_minutes(context: ParseContext) -> None:
    """Read the turns of minutes, naming each person by the first label under which they speak."""
    lines = _omit_page_headers_and_cover(context)
    labels = _drop_doubtful_labels(find_labels(lines))
    if not any(labels):
        raise InputError("no_turns", Message("No line starts with ○ and a speaker. Choose another format."))
    first = _first_turn(lines, labels)
    if any(SITTING_OPENS.fullmatch(line.text) for line in lines[:first]):
        context.omit(lines[:first], HEADER)
    else:
        context.omit_title(lines[:first])
    names: dict[str, str] = {}
    for label, speech in _collect_turns(context, lines, labels, first):
        context.add_lines(speech, names.setdefault(label.person, label.written), label=label.place)
        if divided := first_divided_word(speech):
            context.add_notice("wrapped_words", WRAPPED_WORDS, divided.number)


def _omit_page_headers_and_cover(context: ParseContext) -> list[Line]:
    headers = page_headers(context.lines)
    lines = without_links(context, [line for line in context.lines if line not in headers])
    cover = set(misplaced_cover(lines))
    context.omit(headers, PAGE_HEADER)
    context.omit(cover, HEADER)
    return [line for line in lines if line not in cover]


def _collect_turns(
    context: ParseContext, lines: list[Line], labels: list[MinutesLabel | None], first: int
) -> list[tuple[MinutesLabel, list[Line]]]:
    headings = agenda_headings(lines, labels, first)
    turns: list[tuple[MinutesLabel, list[Line]]] = []
    people: set[str] = set()
    is_in_session, label_until, remark_until = True, 0, 0
    for position in range(first, len(lines)):
        line, label = lines[position], labels[position]
        if position < label_until:
            continue
        if label and (is_in_session or (label.person in people and label.speech.text)):
            is_remark = label.speech.text.startswith("(") and NON_SPEECH_LINE.fullmatch(label.speech.text)
            context.omit([label.speech] if is_remark else [], NOTE)
            turns.append((label, [] if is_remark else [label.speech]))
            people.add(label.person)
            is_in_session, label_until = True, position + label.lines
        elif SITTING_OPENS.fullmatch(line.text) or SITTING_CLOSES.fullmatch(line.text):
            is_in_session = SITTING_OPENS.fullmatch(line.text) is not None
            context.omit([line], NOTE)
        elif not is_in_session or (
            (circle := CIRCLE.match(line.text)) and is_attendance_heading(line.text[circle.end() :])
        ):
            is_in_session = False
            context.omit([line], FOOTER)
        elif position in headings:
            context.omit([line], AGENDA)
        elif position < (remark_until := max(remark_until, _remark_end(lines, labels, position))):
            context.omit([line], NOTE)
        else:
            if CIRCLE.match(line.text):
                message = Message(
                    "This line starts with ○ but names no known speaker. It is scored with the turn above."
                )
                context.add_notice("unknown_label", message, line.number)
            turns[-1][1].append(line)
    return turns


def _drop_doubtful_labels(labels: list[MinutesLabel | None]) -> list[MinutesLabel | None]:
    """Drop labels with a single space that name no person, if most labels end with two spaces."""
    present = [label for label in labels if label]
    if sum(label.spaced for label in present) * 2 <= len(present):
        return labels
    people = {label.person for label in present if label.spaced}

    def is_turn(label: MinutesLabel) -> bool:
        return label.spaced or label.person in people or (is_personal_name(label.person) and not label.is_glued)

    return [label if label and is_turn(label) else None for label in labels]


def _first_turn(lines: list[Line], labels: list[MinutesLabel | None]) -> int:
    """Return the index of the first turn.

    A cover may have ○ lines too, so turns start after the opening, unless somebody clearly spoke before it.
    """
    turns = [position for position, label in enumerate(labels) if label]
    opening = next((position for position, line in enumerate(lines) if SITTING_OPENS.fullmatch(line.text)), 0)
    later = {label.person for label in labels[opening:] if label}

    def spoke(label: MinutesLabel | None) -> bool:
        if not label or not label.titled or not label.speech.text:
            return False
        return label.spaced or label.person in later or ends_as_speech(label.speech.text)

    return next((position for position in turns if position >= opening or spoke(labels[position])), turns[0])


def _remark_end(lines: list[Line], labels: list[MinutesLabel | None], position: int) -> int:
    """Return the index after a page number or a bracketed remark of one or more lines, or 0 if none starts here."""
    text = lines[position].text
    if REFERENCES_START.fullmatch(text) and (end := _references_end(lines, labels, position)):
        return end
    if NON_SPEECH_LINE.fullmatch(text):
        return position + 1
    for end in range(position + 1, min(position + _MAX_REMARK_LINES, len(lines))):
        if labels[end] or not text.startswith("(") or text.count("(") <= text.count(")"):
            break
        if NON_SPEECH_LINE.fullmatch(text := f"{text} {lines[end].text}"):
            return end + 1
    return 0


def _references_end(lines: list[Line], labels: list[MinutesLabel | None], position: int) -> int:
    """Return the index after the papers that a council lists between (참조) and (부록에 실음), or 0."""
    for end in range(position + 1, min(position + _MAX_REFERENCE_LINES, len(lines))):
        if labels[end] or ends_as_speech(lines[end].text):
            break
        if REFERENCES_END.search(lines[end].text[-80:]):
            return end + 1
    return 0
