"""Minutes of councils and the National Assembly (속기록): `○위원장 홍길동  speech`."""

import re
from collections import Counter
from typing import NamedTuple

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats.names import is_personal_name
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.reading import FOOTER, HEADER, NOTE, Line, Reading
from cpcer_desktop.i18n import Message

AGENDA = Message("Agenda heading")

_LETTERS = "가-힣\u3400-\u9fff\uf900-\ufaff"
_MEMBER = r"(?:위원|의원|委員|議員)"
_OFFICE = (
    r"(?:위원장|의장|장관|차관|총리|시장|군수|청장|지사|교육감|국장|과장|실장|팀장|계장|소장|원장|부장|단장|관장|처장|총장|사장|서장"
    r"|센터장|동장|면장|읍장|교육장|회장|담당관?|정책관|[가-힣]{2}관|전문위원|대리|대행|간사|증인|참고인|진술인|후보자|대표|이사|직원"
    r"|委員長|議長|長官|次官|總理|局長)"
)
_TITLE = rf"[{_LETTERS}·ㆍ\d]{{0,30}}{_OFFICE}"
_NAME = rf"[{_LETTERS}]{{2,4}}"
_ASIDE = r"(?:\s?\([^()]{1,20}\))?"
_LABEL = regex(
    rf"(?P<member>{_NAME}){_ASIDE}\s?{_MEMBER}{_ASIDE}(?=\s|$)"
    rf"|(?:{_TITLE}\s){{1,2}}(?P<officer>{_NAME}){_ASIDE}(?=\s|$)"
    rf"|(?P<titled>{_NAME})\s{_TITLE}{_ASIDE}(?=\s|$)"
)
_SPACED_LABEL = regex(r"(?P<label>[^\s:：]{1,30}(?:\s[^\s:：]{1,20}){0,3})(?:\s{2,}|\t|\u3000)(?=[^:：\s])")
_CIRCLE = regex(r"(?:#{1,6}\s)?(?:\*\*)?[○◯](?![○◯])\s?")
_ROSTER = regex(
    r"(?:출석|참석|결석|청가|출장|불참|배석|재석|出席|請暇|出張)|.*\(\d+\s?[명인人]\)|.{0,12}(?:공무원|참석자|서명|속기사)$"
)
_WHEN = r"\((?:\d+월\s?\d+일\s?)?(?:오[전후]\s?)?\d\d?\s?[시時:]\s?(?:\d\d?\s?[분分]?)?\s?"
_OPENS = regex(rf"{_WHEN}(?:계속\s?)?(?:개의|개회|개식|속개|[감조]사\s?(?:개시|시작)|開議)\)")
_CLOSES = regex(rf"{_WHEN}(?:산회|폐회|폐식|[감조]사\s?종료|散會)\)")
_NOT_SPEECH = regex(r"\((?:[^()]|\([^()]*+\))*+\)|-\s?\d+\s?-|\d{1,3}|[-=_*─━]{3,}")
_NUMBERED_ITEM = regex(r"(?:#{1,6}\s)?(?:\d{1,3}\.|[가나다라마바사아자차카타파하]\.|[oOㅇ◦])\s|#{1,6}\s|[○◯](?![○◯])")
_SENTENCE_END = regex(r"(?:[다요까죠오][.?!]|니다|[?!,…])$")
_MATTER = regex(r"(?:의\s?건|안|보고|질문|발언|청취)(?:\s?\([^()]*+\))*+$")
_LOOKAHEAD = 5


class _Label(NamedTuple):
    written: str
    person: str
    """The same for every title that one person speaks under."""
    speech: Line
    titled: bool
    spaced: bool


def _parse_label(line: Line) -> _Label | None:
    if not (circle := _CIRCLE.match(line.text)):
        return None
    rest = line.tail(circle.end())
    text = rest.text.replace("**", "  ", 1) if "**" in circle[0] else rest.text
    spaced = _SPACED_LABEL.match(text)
    titled = _LABEL.fullmatch(spaced["label"]) if spaced else None
    if not titled and (short := _LABEL.match(text)):  # Text from a PDF has one space, and two anywhere else.
        titled, spaced = short, None if not spaced or _is_person(short) else spaced
        titled = None if spaced else titled
    if _ROSTER.match(spaced["label"] if spaced else text[:40] if len(text) < 40 else "") or not (titled or spaced):
        return None
    end = spaced.end("label") if spaced else titled.end() if titled else 0
    if text[end:].lstrip().startswith((":", "：")):
        return None
    written = re.sub(r"\s?\([^()]*\)", "", text[:end])
    person = titled[titled.lastgroup or 0] if titled else written
    speech = rest.tail(len(text) - len(text[end:].lstrip()))
    return _Label(written, person, speech, titled is not None, spaced is not None)


def _is_person(label: re.Match[str]) -> bool:
    return is_personal_name(label[label.lastgroup or 0])


def is_minutes(reading: Reading) -> bool:
    """Reports use ○ as a bullet, so it takes titles with names, and a sitting's opening or people who speak again."""
    if "○" not in reading.text and "◯" not in reading.text:
        return False
    labels = [label for label in map(_parse_label, reading.lines) if label]
    titled = [label for label in labels if label.titled]
    if len(titled) * 2 <= len(labels):
        return False
    if any(_OPENS.fullmatch(line.text) for line in reading.lines):
        return True
    people = Counter(label.person for label in titled if is_personal_name(label.person))
    if all(label.spaced for label in titled):
        return bool(people)
    spoken = sum(_SENTENCE_END.search(label.speech.text[-3:]) is not None for label in titled)
    return len(people) > 1 and max(people.values()) > 1 and spoken * 2 >= len(titled)


def resembles_minutes(reading: Reading) -> bool:
    people = [label.person for label in map(_parse_label, reading.lines) if label]
    return len(set(people)) < len(people)


def read_minutes(reading: Reading) -> None:
    lines = reading.lines
    labels = _settled(list(map(_parse_label, lines)))
    if not any(labels):
        raise InputError("no_turns", Message("No line starts with ○ and a speaker. Choose another format."))
    first = _first_turn(lines, labels)
    if any(_OPENS.fullmatch(line.text) for line in lines[:first]):
        reading.omit(lines[:first], HEADER)
    else:
        reading.omit_title(lines[:first])
    agenda = {"".join(line.text.split()) for line in lines[:first]}
    names: dict[str, str] = {}
    speaker, sitting, aside_until = None, True, 0
    speech: list[Line] = []
    for position in range(first, len(lines)):
        line, label = lines[position], labels[position]
        if label and (sitting or (label.person in names and label.speech.text)):
            reading.add_lines(speech, speaker)
            speaker, speech, sitting = names.setdefault(label.person, label.written), [], True
            line = label.speech
            if _NOT_SPEECH.fullmatch(line.text) and line.text.startswith("("):
                reading.omit([line], NOTE)
            else:
                speech.append(line)
        elif _OPENS.fullmatch(line.text) or _CLOSES.fullmatch(line.text):
            sitting = _OPENS.fullmatch(line.text) is not None
            reading.omit([line], NOTE)
        elif not sitting or ((circle := _CIRCLE.match(line.text)) and _is_roster(line.text[circle.end() :])):
            sitting = False
            reading.omit([line], FOOTER)
        elif position < (aside_until := max(aside_until, _aside_end(lines, labels, position))):
            reading.omit([line], NOTE)
        elif _is_agenda_heading(lines, labels, position, agenda):
            reading.omit([line], AGENDA)
        else:
            if _CIRCLE.match(line.text):
                text = Message("This line starts with ○ but names no known speaker. It is scored with the turn above.")
                reading.notice("unknown_label", text, line.number)
            speech.append(line)
    reading.add_lines(speech, speaker)


def _is_roster(text: str) -> bool:
    return len(text) < 40 and _ROSTER.match(text) is not None and not _SENTENCE_END.search(text)


def _settled(labels: list[_Label | None]) -> list[_Label | None]:
    """Where two spaces end the labels, a line with one space is a turn only if it names a person."""
    found = [label for label in labels if label]
    if sum(label.spaced for label in found) * 2 <= len(found):
        return labels
    people = {label.person for label in found if label.spaced}
    return [
        label if label and (label.spaced or label.person in people or is_personal_name(label.person)) else None
        for label in labels
    ]


def _first_turn(lines: list[Line], labels: list[_Label | None]) -> int:
    """A cover may have ○ lines too, so turns start after the opening, unless somebody plainly spoke before it."""
    turns = [position for position, label in enumerate(labels) if label]
    opening = next((position for position, line in enumerate(lines) if _OPENS.fullmatch(line.text)), 0)
    later = {label.person for label in labels[opening:] if label}
    spoke = (
        p
        for p in turns
        if p >= opening
        or ((label := labels[p]) and label.speech.text and label.titled and (label.spaced or label.person in later))
    )
    return next(spoke, turns[0])


def _aside_end(lines: list[Line], labels: list[_Label | None], position: int) -> int:
    """The position after a page number or a remark in brackets, which may run over a few lines; else 0."""
    if _NOT_SPEECH.fullmatch(lines[position].text):
        return position + 1
    if lines[position].text.startswith("("):
        for end in range(position + 1, min(position + _LOOKAHEAD, len(lines))):
            if labels[end]:
                break
            if _NOT_SPEECH.fullmatch(" ".join(line.text for line in lines[position : end + 1])):
                return end + 1
    return 0


def _is_agenda_heading(lines: list[Line], labels: list[_Label | None], position: int, agenda: set[str]) -> bool:
    """Speakers number their points too, so a heading is on the cover, or names a matter, or comes before a time."""
    text = lines[position].text
    if not _NUMBERED_ITEM.match(text) or _SENTENCE_END.search(text[-3:]):
        return False
    if "".join(text.split()) in agenda or _MATTER.search(text[-80:]) or not text[0].isalnum() or text[0] in "oOㅇ":
        return True
    for line, label in zip(
        lines[position + 1 : position + _LOOKAHEAD], labels[position + 1 : position + _LOOKAHEAD], strict=True
    ):
        if label or re.match(_WHEN, line.text):
            return True
        if not _NUMBERED_ITEM.match(line.text):
            break
    return False
