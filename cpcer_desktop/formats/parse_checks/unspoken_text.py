"""Find lines that were probably not spoken, such as headings, stage directions and translations."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from operator import attrgetter

from cpcer_desktop.formats.document import Omission
from cpcer_desktop.formats.parse_checks.line_patterns import PatternHit, SpeechSample
from cpcer_desktop.formats.parse_context import Line
from cpcer_desktop.formats.speaker_names import is_sound_tag, is_surely_a_person
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech
from cpcer_desktop.scoring.transcript import Place, Utterance, source_lines

_PLAIN_VERB = "[{}]다".format("".join(chr(code) for code in range(ord("간"), ord("힣"), 28)))
"""Matches the ending of a verb in the plain present (앉는다, 본다): a syllable ending in ㄴ, then 다."""
_STAGE_DIRECTION = regex(
    rf"[(\[](?<![/()].)(?:[가-힣 ,]{{1,40}}(?:며|면서|듯|듯이| 채|{_PLAIN_VERB})\.?"
    r"|[a-z]{3,12}ly|V\.O\.|O\.S\.)[)\]](?![/()가-힣])"
)
_HEADING_MARKER = regex(
    r"(?:S ?)?# ?\d|(?:씬|장면|챕터|(?i:scene|chapter|part)) ?#?\d+[.:)]|(?:INT|EXT)\.|[■□▣◆◇●◎▶▷►★☆]|!\["
    r"|[-=*─━]{3,} ?\w|- ?\d+ ?-$|\(\d\d?시 ?\d\d?분[^()]*\)$"
)
_SECTION_NUMBER = regex(r"(?:\d\d?|[Ⅰ-Ⅻ가나다라마]|[IVX]{1,4})[.)] |[①-⑳]|제 ?\d+ ?[부장절막](?!\w)")
_LIST_ITEM = regex(rf"[-•·*] |{_SECTION_NUMBER.pattern}")
_ENCLOSED = regex(r"[(\[<〈《【]([^()\[\]<>〉》】]++)[)\]>〉》】]$")
_ANNOUNCEMENT = regex(
    r"※|.{1,30}님이 (?:.{1,20} )?(?:들어왔|나갔|(?:입장|퇴장|참여|참가|초대)(?:했|하였|하셨))습니다\.?$"
    r"|(?:상담[원사]?|채팅|대화|녹음|녹화|메시지)[이가] (?:연결|변경|시작|종료|중지|삭제)되었습니다\.?$"
    r"|(?:[A-Z]\w+ ){1,3}(?:has )?(?:joined|left) the (?:meeting|chat|call|conversation|channel)\.?$"
    r"|삭제된 메시지입니다|(?:Recording|Transcription|Chat|This message was) (?:\w+ed|transferred to \w+)\.?$"
)
_NARRATION = regex(rf"(?:{_PLAIN_VERB}|[가-힣]{{2}}하다)\.?$")
_ENGLISH_NARRATION = regex(r" (?!(?:[iw]a?s|has|does|says|thinks|knows|wants|needs|means)\b)[a-z]+[^\Ws]s\b[^?!]*$")
_LOWERCASE_WORD = regex(r" [a-z]{4}")
_WRITTEN_ONLY_FORM = regex(r"\b0\d:\d\d\b|\w\.(?:pdf|hwpx?|docx?|xlsx?|jpg|png)\b")
_FINAL_PUNCTUATION = regex(r"[.?!。？！][\"'”’)]?$")
_SPOKEN_ENDING = regex(
    r"(?:[-–—,.?!…~\"'”’다요까죠고데서며면지네야어아해게걸나니냐래라자군든봐줘돼은이가을에도만]|(?<!:\d)\d)$"
)
_DATE = regex(r"(?:[A-Z][a-z]+,? ){1,2}\d\d?, \d{4}$|\d{4}[-./년] ?\d\d?[-./월] ?\d\d?[.일]?(?: \w요일)?$")
_LETTER = regex(r"[^\W\d_]")
_MAX_UNSPOKEN_LENGTH, _MAX_MARKED_HEADING_LENGTH, _LONGEST_HEADING = 120, 60, 40
_MIN_TURNS_PER_HEADING = 10
_MAX_TURNS_CHECKED, _TURNS_FOR_STYLE, _MAX_LINES_PER_TURN = 300, 30, 300


def first_stage_direction(utterances: Sequence[Utterance]) -> Line | None:
    """Return the first stage direction anywhere in a turn, such as (고개를 끄덕이며), or `None`."""
    for utterance in utterances:
        if ("(" in utterance.text or "[" in utterance.text) and (match := _STAGE_DIRECTION.search(utterance.text)):
            return Line(utterance.line_at(match.start()), 0, match[0])
    return None


def unspoken_lines(utterances: Sequence[Utterance]) -> Iterator[Line]:
    """Yield lines that are probably not speech. Dialogue needs one match; prose needs two marked alike."""
    first, sample = utterances[0], utterances[:_TURNS_FOR_STYLE]
    has_stops = sum(_FINAL_PUNCTUATION.search(turn.text[-2:]) is not None for turn in sample) * 2 > len(sample)
    names = {turn.speaker for turn in sample if turn.speaker and len(turn.speaker) > 1}
    for turn in islice((turn for turn in utterances if len(turn.places) > len(Place._fields)), _MAX_TURNS_CHECKED):
        lines = [Line(number, 0, text) for number, _, text in islice(source_lines(turn), _MAX_LINES_PER_TURN)]
        is_prose = turn is first and not turn.speaker and turn.start is None
        yield from (
            _two_headings_marked_alike(lines)
            if is_prose
            else _unspoken_lines_in_turn(lines, names, has_stops=has_stops)
        )
    has_sentences = has_stops or sum(ends_a_sentence(turn.text) for turn in sample) * 2 > len(sample)
    if has_sentences and (line := _heading_as_label(utterances)):
        yield line


def has_explicit_marker(line: Line) -> bool:
    """Return whether a line has a symbol, a number or a program's wording that shows it is not speech."""
    return any(pattern.match(line.text) for pattern in (_HEADING_MARKER, _SECTION_NUMBER, _ENCLOSED, _ANNOUNCEMENT))


def _two_headings_marked_alike(lines: Sequence[Line]) -> tuple[Line, ...]:
    firsts: dict[str, Line] = {}
    for line in (
        line for index, line in enumerate(lines) if _is_marked_heading(line.text) and not _is_list_item(lines, index)
    ):
        if (first := firsts.setdefault(line.text[0], line)).text != line.text:
            return first, line
    return ()


def _unspoken_lines_in_turn(lines: Sequence[Line], names: set[str], *, has_stops: bool) -> Iterator[Line]:
    """Yield the lines after a turn's first that are probably not speech.

    A line without a marker counts only below finished speech, and above the next turn or a list.
    """
    worded = [line for line in lines if any(map(str.isalnum, line.text))]
    for index, (above, line) in enumerate(pairwise(worded), 1):
        text, is_last = line.text, line is worded[-1]
        if len(text) > _MAX_UNSPOKEN_LENGTH:
            continue
        is_unspoken = bool(_is_marked_heading(text) or _ANNOUNCEMENT.match(text) or _is_a_remark(text))
        if not is_unspoken and (is_last or _LIST_ITEM.match(worded[index + 1].text)):
            stands_out = not is_last or line.number > above.number + 1 or _SECTION_NUMBER.match(text) is not None
            if stands_out or _FINAL_PUNCTUATION.search(above.text[-2:]) or ends_a_sentence(above.text):
                is_unspoken = _is_a_heading(text, stands_out=stands_out, has_stops=has_stops) or _is_narration(
                    text, names
                )
        if is_unspoken and not _is_list_item(worded, index):
            yield line


def _is_list_item(lines: Sequence[Line], index: int) -> bool:
    """Return whether the line above or below has the same kind of marker, which makes this a list item."""
    marker = _HEADING_MARKER.match(lines[index].text) or _LIST_ITEM.match(lines[index].text)
    neighbours = (*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2])
    return marker is not None and any(marker.re.match(line.text) for line in neighbours)


def _is_marked_heading(text: str) -> bool:
    return (
        len(text) <= _MAX_MARKED_HEADING_LENGTH
        and _HEADING_MARKER.match(text) is not None
        and not ends_a_sentence(text)
    )


def _is_a_remark(text: str) -> bool:
    """Return whether a line is a remark in brackets.

    Sounds do not count, since an option handles them. Nor does one word, which may have been hard to hear.
    """
    if not (match := _ENCLOSED.match(text)):
        return False
    return (" " in match[1] or text[0] not in "([") and not is_sound_tag(match[1]) and not is_ordinary_speech(match[1])


def _is_a_heading(text: str, *, stands_out: bool, has_stops: bool) -> bool:
    """Return whether a line without a marker is a heading.

    People speak in fragments too, so its position, its spelling or its lack of a full stop must set it apart.
    """
    if _DATE.match(text):
        return True
    lacks_a_stop = has_stops and not (text.isascii() and _LOWERCASE_WORD.search(text))
    return _is_noun_phrase(text) and (stands_out or lacks_a_stop or _WRITTEN_ONLY_FORM.search(text) is not None)


def _is_noun_phrase(text: str) -> bool:
    """Return whether text is a few words that end in a noun with no full stop, such as “예산 심의”."""
    if len(text) > _LONGEST_HEADING or _SPOKEN_ENDING.search(text[-3:]) or _ENCLOSED.match(text):
        return False
    words = text[numbered.end() :].strip() if (numbered := _SECTION_NUMBER.match(text)) else text
    if not _LETTER.search(words) or words[0].islower() or "," in words or is_ordinary_speech(words):
        return False
    return not any(map(is_ordinary_speech, words.split()[: 1 if words.isascii() else None]))


def _is_narration(text: str, names: set[str]) -> bool:
    """Return whether text describes a speaker's action in the plain present, as in “Ben opens the door.”"""
    subject = max(filter(text.startswith, (*names, "이때")), key=len, default="")
    return bool(subject and (_NARRATION.search(text[-5:]) or _ENGLISH_NARRATION.match(text, len(subject))))


def _heading_as_label(utterances: Sequence[Utterance]) -> Line | None:
    """Return a heading that was read as a turn, such as “안건 2: 예산 심의”, or `None`.

    Its label is rare, and is never followed by a sentence.
    """
    counts = Counter(map(attrgetter("speaker"), utterances))
    max_count = max(1, len(utterances) // _MIN_TURNS_PER_HEADING)
    rare = {name for name, count in counts.items() if name and count <= max_count and not is_surely_a_person(name)}
    if not rare or len(rare) * 2 > len(utterances):
        return None
    turns = [turn for turn in utterances if turn.speaker in rare]
    speaking = {turn.speaker for turn in turns if turn.start is not None or not _is_noun_phrase(turn.text)}
    return next(
        (
            Line(candidate.line, 0, f"{candidate.speaker}: {candidate.text}")
            for candidate in turns
            if candidate.speaker not in speaking
        ),
        None,
    )


_HANGUL = regex("[가-힣]")
_FOREIGN = regex(r"[A-Za-z]{2}[,.]? [A-Za-z]|[\u3040-\u30ff\u4e00-\u9fff]{3}")
_CLOSING_TEXT = regex(
    r"\W*(?:끝|이하 ?여백|(?:녹음|녹취|통화) ?(?:끝|종료)|(?:AI |회의 |통화 |전체 )?요약|(?:주요 )?키워드|메모|할 ?일"
    r"|(?:결정|후속) ?(?:사항|조치)|액션 ?아이템"
    r"|the end|end of \w+|summary|keywords|action items|next steps|show notes)\W*$"
    r"|.{0,80}?(?:https?://|속기사|속기 ?사무소|상위 ?없|\(인\)|[©ⓒ]|무단 ?전재|\w@\w+\.[a-z]"
    r"|transcri(?:bed|ption) (?:by|ended)"
    r"|(?:스크립트|녹취록|자막|transcript).{0,30}(?:생성|종료|작성|generated))",
    re.IGNORECASE,
)
_NUMBER = regex(r"\d+")
_MIN_COPY_LENGTH = 6
_CLOSING_LINES = 40


def find_repeated_captions(sample: SpeechSample) -> PatternHit | None:
    """Return the first line that repeats the line above, if many do, as live captions do while they grow.

    An engine that loops repeats a single line. That is not reported here, and is scored.
    """
    if sample.is_sentence_list:
        return None
    copies = [
        (index, earlier)
        for index, (earlier, later) in enumerate(pairwise(sample.lines), 1)
        if later.startswith(earlier) and (len(earlier) >= _MIN_COPY_LENGTH or not is_ordinary_speech(earlier))
    ]
    if len({text for _, text in copies}) > 2 and sample.share(len(copies)) >= 0.4:
        return PatternHit(*copies[0])
    return None


def recurring_line(utterances: Sequence[Utterance]) -> Line | None:
    """Return a line that nearly every turn has, apart from its numbers, or `None`.

    Text copied from a web page has such lines, for example “답글” and “3분 전”.
    """
    shapes = list(map(_line_shapes, utterances))
    for shape, count in Counter(shape for lines in shapes for shape in lines).most_common(1):
        if count > 2 and count * 4 >= len(utterances) * 3 and not is_ordinary_speech(shape):
            return next(lines[shape] for lines in shapes if shape in lines)
    return None


def _line_shapes(utterance: Utterance) -> dict[str, Line]:
    """Return an utterance's later lines, keyed by their text with the numbers masked.

    The first line may be a refrain, so it is included only if it has a number and more lines follow.
    """
    if len(rows := list(islice(source_lines(utterance), _CLOSING_LINES))) < 2:
        return {}
    lines = [Line(number, 0, text) for number, _, text in rows]
    first = 0 if _NUMBER.search(lines[0].text) else 1
    return {_NUMBER.sub("0", line.text): line for line in lines[first:] if not line.text.isdecimal()}


def first_translation(utterances: Sequence[Utterance]) -> Line | None:
    """Return the first foreign line if most start times have both a Korean line and a foreign one."""
    korean: set[float] = set()
    foreign: dict[float, Line] = {}
    for utterance in utterances:
        for number, _, text in source_lines(utterance) if utterance.start is not None else ():
            if _HANGUL.search(text):
                korean.add(utterance.start or 0)
            elif _FOREIGN.search(text):
                foreign.setdefault(utterance.start or 0, Line(number, 0, text))
    both = [line for start, line in foreign.items() if start in korean]
    return both[0] if len(both) > 2 and len(both) * 2 > len(korean) else None


def closing_heading(headings: Iterable[Omission], utterances: Sequence[Utterance]) -> Line | None:
    """Return an omitted heading such as “Summary” that has turns above it and scored text below it."""
    first = next((utterance.line for utterance in utterances if utterance.speaker), utterances[0].line)
    last = max((number for number, _, _ in source_lines(utterances[-1])), default=0)
    lines = (Line(heading.line or 0, 0, heading.text) for heading in headings)
    return next((line for line in lines if first < line.number < last and _CLOSING_TEXT.match(line.text)), None)


def closing_line(utterances: Sequence[Utterance]) -> Line | None:
    """Return a summary, a signature or a service's credit below the last turn, or `None`."""
    if len(utterances) < 2:
        return None
    lines = [Line(number, 0, text) for number, _, text in source_lines(utterances[-1])]
    candidates = lines[1:] if utterances[-1].label_spans or not utterances[-1].speaker else lines
    return next((line for line in candidates[-_CLOSING_LINES:] if _CLOSING_TEXT.match(line.text)), None)
