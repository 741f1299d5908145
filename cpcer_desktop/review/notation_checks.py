"""Check how speech is written: brackets, transcription tags, dual notation, digits, characters and spellings."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.guideline import Guideline, Violation
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.notation.equivalents import WORD_END
from cpcer_desktop.scoring.notation.korean_readings import ENGLISH_NUMERALS, find_numbers, reads_as
from cpcer_desktop.scoring.notation.spellings import nearest_spellings
from cpcer_desktop.scoring.notation.transcription_tags import SOUNDS
from cpcer_desktop.scoring.settings import DualOrder
from cpcer_desktop.scoring.transcript import Utterance

# Brackets

_CLOSERS = dict(zip("([{（［｛「『《〈【〔<", ")]}）］｝」』》〉】〕>", strict=True))
_SAME_BRACKET = str.maketrans("（）［］｛｝", "()[]{}")
_BRACKET = regex(f"[{re.escape(''.join([*_CLOSERS, *_CLOSERS.values()]))}]")
_LIST_NUMBER = regex(r"(?:^|[\s,.:])(?:\d{1,3}|[A-Za-z가나다라마바사ㄱ-ㅎ①-⑳]|[ivx]{2,3}|예|주|참고)[)）]$")
_EMOTICON = regex(r"(?<![A-Z])[:;]-?[()](?![^\s.,])")
_ANGLE_TAG = regex(r"(?<!\S)<[가-힣A-Za-z]{2}")
"""Any other angle bracket may be a comparison or an arrow."""
_LIST_NUMBER_REACH = 5


class _Bracket(NamedTuple):
    utterance_index: int
    offset: int
    sign: str


def check_brackets(utterances: Sequence[Utterance]) -> Iterator[Violation]:
    """Yield each bracket without a partner. One may close in the same speaker's next line, as in subtitles."""
    lone: list[_Bracket] = []
    opened: list[_Bracket] = []
    for index, utterance in enumerate(utterances):
        if opened:
            continues = utterance.speaker == utterances[index - 1].speaker
            ended = sum(not continues or bracket.utterance_index < index - 1 for bracket in opened)
            lone += opened[:ended]
            del opened[:ended]
        text = utterance.text
        for match in _BRACKET.finditer(text):
            bracket = _Bracket(index, match.start(), match[0].translate(_SAME_BRACKET))
            if bracket.sign == "<" and not _ANGLE_TAG.match(text, bracket.offset):
                continue
            if bracket.sign in _CLOSERS:
                opened += [] if _is_emoticon(text, bracket.offset) else [bracket]
            elif any(_CLOSERS[opener.sign] == bracket.sign for opener in opened):
                while _CLOSERS[(opener := opened.pop()).sign] != bracket.sign:
                    lone.append(opener)
            elif bracket.sign == ">" or _is_emoticon(text, bracket.offset) or _ends_list_number(text, bracket.offset):
                continue
            else:
                # In (웃음] the wrong closing bracket and the unclosed one are the same fault.
                lone.append(opened.pop() if opened and opened[-1].utterance_index == index else bracket)
    ordered = sorted(lone + opened)
    places = {bracket[:2] for bracket in ordered}
    for index, start, _ in ordered:
        if (index, start - 1) not in places:
            end = start + 1
            while (index, end) in places:
                end += 1
            message = Message("The bracket “{mark}” has no partner.", mark=utterances[index].text[start:end])
            yield Violation("unclosed_mark", utterances[index], start, end, message)


def _is_emoticon(text: str, offset: int) -> bool:
    return any((face := _EMOTICON.match(text, max(offset - back, 0))) and face.end() == offset + 1 for back in (1, 2))


def _ends_list_number(text: str, offset: int) -> bool:
    """Return whether the bracket is that of “1)” or “가)”, and not the end of a pair's first half."""
    is_number = _LIST_NUMBER.search(text, max(offset - _LIST_NUMBER_REACH, 0), offset + 1)
    return bool(is_number) and text[offset + 1 : offset + 2] != "/"


# Transcription tags

TAG = regex(
    r"(?=[({\[<&@#/A-Za-z])(?:"
    r"\(\((?P<guess>[^()]{0,200})\)\)(?!/)|\{[^{}]{0,30}\}|\[[^\[\]]{1,30}\]|<[^<>\s][^<>]{0,29}>|#@[가-힣]+#"
    r"|&[\w-]{1,30}&|(?<![A-Za-z\d])&[a-z][a-z-]+\d*|(?<![A-Za-z\d&-])[a-z][a-z-]+\d*&(?![A-Za-z])"
    rf"|(?<![A-Za-z\d])@[가-힣]+\d*|/?\((?:{SOUNDS}|idiom)\)(?!/)|\((?P<label>[A-Z]{{2}}:|@)[^()]{{0,100}}\)"
    r"|(?<![A-Za-z\d])(?:[A-Za-z]/(?![A-Za-z\d](?!/)|\()|[a-z]{2,8}/(?!\S))|(?<!\S)/[a-z](?!\S))"
)
_NUMBER_IN_TAG = regex(r"\d+")
_WORDS = "…"
"""Stands for the words inside a tag in a guideline's list, as in `((…))`."""
_SHORTEST_GUESSABLE_TAG = 6


def check_tags(utterance: Utterance, guideline: Guideline) -> Iterator[Violation]:
    """Yield each tag that is not on the guideline's list. A tag on the list may be numbered, as in `&name2&`."""
    allowed = allowed_tags(guideline)
    for tag in TAG.finditer(utterance.text) if guideline.tags else ():
        if not is_allowed_tag(tag, allowed):
            message = Message("“{mark}” is not one of the guideline’s tags.", mark=tag[0])
            yield Violation("unknown_mark", utterance, *tag.span(), message, _intended_tag(tag[0], allowed))


def allowed_tags(guideline: Guideline) -> list[str]:
    """Return the guideline's tags, with those that mask personal data."""
    return [*(tag.replace("...", _WORDS) for tag in guideline.tags), *(tag for _, tag in guideline.masks)]


def is_allowed_tag(tag: re.Match[str], allowed: Sequence[str]) -> bool:
    forms = {tag[0], _NUMBER_IN_TAG.sub("", tag[0])}
    if tag["guess"] is not None:
        forms |= {f"(({_WORDS}))", "(())"}
    elif tag["label"]:
        forms |= {f"({tag['label']}{_WORDS})", f"({tag['label']})"}
    elif tag[0].startswith("@"):  # A particle follows without a space.
        forms |= {tag[0][:length] for length in range(2, len(tag[0]))}
    else:
        forms.add(tag[0][0] + _WORDS + tag[0][-1])
    return not forms.isdisjoint(allowed)


def _intended_tag(written: str, allowed: Sequence[str]) -> str | None:
    """Return the one allowed tag that differs only in letter case, in its signs or by a slip in a long name."""

    def letters(tag: str) -> str:
        return "".join(filter(str.isalnum, tag)).casefold()

    most_slips = int(len(written) >= _SHORTEST_GUESSABLE_TAG and written.isascii())
    near = {tag for tag in allowed if letters(tag) and OSA.distance(letters(tag), letters(written)) <= most_slips}
    return near.pop() if len(near) == 1 else None


# Dual notation

_HALF = r"(?:[^()]|\(\([^()]{0,100}\)\)){0,200}"
_PAIR = regex(rf"\((?P<first>{_HALF})\)(?P<link> ?[/\\|／]{{0,2}} ?)\((?P<second>{_HALF})\)(?!/\()")
_BROKEN_PAIR = regex(
    r"\([^()/]{0,60}\)? ?/ ?\([^()]{0,60}\)"  # (3시/(세 시)
    r"|\([^()]{0,60}\)/(?:[^()]{1,30}\)|\(?[^\s()]*)"  # (3시)/세 시) and (3시)/세 시
    r"|[^\s()]*\d[^\s()]*\)?/\([^()]{0,60}\)?|[^\s()]+\)/\([^()]{0,60}\)?"  # 3시/(세 시) and 3시)/(세 시)
    r"|\([^()/]{0,30}\d[^()/]{0,30}/[^()/\d]{1,60}\)|\([^()/\d]{1,60}/[^()/]{0,30}\d[^()/]{0,30}\)"  # (3시/세 시)
)
_ANNOTATION = regex(rf"idiom|{SOUNDS}")
_DIGIT, _LATIN, _LATIN_WORD = regex(r"\d"), regex("[A-Za-z%]"), regex("[A-Za-z]+")
_NOT_READ = regex(r"(?<![A-Za-z\d])[blnou]/|(?<=[가-힣])[/+*](?!\d)|[()?!]|[.,](?!\d)")
_NUMERALS = "영공일이삼사오육칠팔구십백천만억조열" + "한두세네하둘셋넷다여아" + "물른흔쉰순든"
"""The syllables with which a numeral begins or ends."""
_SMALL_NUMBER = regex(r"(?<![\d.,])(?:10|\d)(?![\d.,])")


class DualPair(NamedTuple):
    """`text[start:end]` is dual notation, or an attempt at it. The halves are `None` where they cannot be told."""

    start: int
    end: int
    first: str | None = None
    second: str | None = None
    link: str = ""

    def without_half(self, is_first: bool) -> list[tuple[int, int]]:
        """Return the spans of everything but one half."""
        if self.first is None or self.second is None:
            return [(self.start, self.end)]
        start = self.start + 1 if is_first else self.end - 1 - len(self.second)
        return [(self.start, start), (start + len(self.first if is_first else self.second), self.end)]


def find_pairs(text: str) -> list[DualPair]:
    """Return the dual notation in a text, well-formed or not. Two ordinary parentheses are no pair."""
    if "(" not in text and ")" not in text:
        return []
    pairs = [
        DualPair(*match.span(), *match.group("first", "second", "link"))
        for match in _PAIR.finditer(text)
        if match["link"].strip() or _shown_order(match["first"], match["second"]) != "any"
    ]
    pairs = [pair for pair in pairs if pair.link.strip() or not _has_annotation(pair)]
    if "/" in (rest := blanked(text, [pair[:2] for pair in pairs], "\n")):
        for part in re.finditer(r"[^\n]+", rest):
            pairs += [DualPair(*match.span()) for match in _BROKEN_PAIR.finditer(rest, *part.span())]
    return pairs


def _has_annotation(pair: DualPair) -> bool:
    return any(_ANNOTATION.fullmatch(half or "") for half in (pair.first, pair.second))


def check_pairs(utterance: Utterance, pairs: Sequence[DualPair], order: DualOrder) -> Iterator[Violation]:
    """Yield each pair that is malformed, is in the wrong order, or does not read its number."""
    if order == "any":
        return
    is_written_first = order == "written_first"
    example = "(3시)/(세 시)" if is_written_first else "(세 시)/(3시)"
    malformed = Message("Dual notation must be written like {example}.", example=example)
    for start, end, first, second, link in pairs:
        if not (first and second and first.strip() and second.strip()):
            yield Violation("dual_notation", utterance, start, end, malformed)
            continue
        is_swapped = _shown_order(first, second) not in ("any", order)
        first, second = (second, first) if is_swapped else (first, second)
        written, spoken = (first, second) if is_written_first else (second, first)
        suggestion: str | None = f"({first.strip()})/({second.strip()})"
        if _DIGIT.search(written) and not _reads_numbers(written, spoken):
            message = Message("“{spoken}” is not a reading of “{written}”.", spoken=spoken, written=written)
            suggestion = None
        elif is_swapped:
            message = Message("The halves are in the wrong order. Write them like {example}.", example=example)
        elif link != "/":
            message = malformed
        else:
            continue
        yield Violation("dual_notation", utterance, start, end, message, suggestion)


def _shown_order(first: str, second: str) -> str:
    """Return the order that the halves show. The written one has digits, or failing that Latin letters."""
    texts = [_NOT_READ.sub("", half) for half in (first, second)]
    left, right = [(bool(_DIGIT.search(text)), bool(_LATIN.search(text))) for text in texts]
    return "any" if left == right else "written_first" if left > right else "spoken_first"


@lru_cache(maxsize=4096)
def _reads_numbers(written: str, spoken: str) -> bool:
    """Return whether the spoken half reads each number of the written one. The words round them may differ."""
    written, spoken = _NOT_READ.sub("", written), "".join(_NOT_READ.sub("", spoken).split())
    if _DIGIT.search(spoken):
        return False
    if reads_as(written, spoken):
        return True
    in_english = _SMALL_NUMBER.sub(lambda number: ENGLISH_NUMERALS[int(number[0])], written)
    if not _DIGIT.search(in_english) and re.search(".*".join(re.findall("[가-힣]", in_english)), spoken):
        return True
    position = 0
    for number in find_numbers(_LATIN_WORD.sub("_", written)):
        if not _DIGIT.search(number.default):
            continue
        reading = "".join(
            nearest_spellings([number.spellings], spoken[position:], lambda text: text.replace(" ", ""))[0].split()
        )
        # A reading inside a longer number is none: 오천 in 만오천. A Latin letter's name may end like a numeral.
        others = "".join(set(_NUMERALS) - set(written) - set("이오" if _LATIN_WORD.search(written) else ""))
        match = re.compile(f"(?<![{others}_]){re.escape(reading)}(?![{others}_])").search(spoken, position)
        if not match:
            return False
        position = match.end()
    return True


# Digits, characters and spellings

_BARE_NUMBER = regex(r"[$₩€¥£+-]?\d+(?:(?:[,.:/~∼·+-]|[십백천만억조]+ ?)\d+)*(?: ?[%％℃°㎀-㏟])?")
MASKED_DATA = regex(r"(?<![A-Za-z\d.@-])[A-Za-z\d.@-]*+(?:[*]{2,}+[A-Za-z\d.@-]*+)+")
"""Personal data that is masked with asterisks, such as 010-****-****."""


def check_bare_numbers(utterance: Utterance, text: str, guideline: Guideline) -> Iterator[Violation]:
    """Yield each number in `text`, which is the utterance's with its pairs and tags blanked."""
    for number in _BARE_NUMBER.finditer(text) if guideline.numbers_in_pairs else ():
        message = Message("“{number}” needs dual notation, with the words that were said.", number=number[0])
        yield Violation("bare_number", utterance, *number.span(), message)


def check_characters(utterance: Utterance, text: str, guideline: Guideline) -> Iterator[Violation]:
    """Yield each run of characters that are not allowed in `text`, which is the utterance's with its tags blanked."""
    for run in _other_characters(guideline.characters).finditer(text) if guideline.characters else ():
        shown = run[0] if run[0].isprintable() else " ".join(f"U+{ord(character):04X}" for character in run[0])
        message = Message("The guideline does not allow “{characters}”.", characters=shown)
        yield Violation("character", utterance, *run.span(), message)


@lru_cache(maxsize=8)
def _other_characters(allowed: tuple[str, ...]) -> re.Pattern[str]:
    def escaped(entry: str) -> str:
        return re.sub(r"(\w)\\-(\w)", _as_range, re.escape(entry))

    return re.compile(rf"[^\s{''.join(map(escaped, allowed))}]+")


def _as_range(ends: re.Match[str]) -> str:
    return "-".join(sorted(ends.groups()))


def check_spellings(utterance: Utterance, guideline: Guideline) -> Iterator[Violation]:
    """Yield each wrong spelling. It is a whole word with any particles, unless `*` stands for the rest of the word."""
    if not guideline.spellings:
        return
    pattern, corrections = _spelling_pattern(guideline.spellings)
    for match in pattern.finditer(utterance.text):
        right = corrections[match[0]]
        # The wrong spelling may be a part of the right one, as 센터 is of 고객 센터.
        offset = right.find(match[0])
        if offset < 0 or offset > match.start() or not utterance.text.startswith(right, match.start() - offset):
            message = Message("The guideline spells “{wrong}” as “{right}”.", wrong=match[0], right=right)
            yield Violation("spelling", utterance, *match.span(), message, right)


@lru_cache(maxsize=8)
def _spelling_pattern(spellings: tuple[tuple[str, str], ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    options = []
    for wrong, _ in sorted(spellings, key=lambda pair: -len(pair[0].strip("*"))):
        word = wrong.strip("*")
        # The word's first character comes before the look-behind, so that most options fail at once.
        start = "" if wrong.startswith("*") else f"(?<!{_same_script(word[0])}.)"
        end = WORD_END if "가" <= word[-1] <= "힣" else f"(?!{_same_script(word[-1])})"
        options.append(re.escape(word[0]) + start + re.escape(word[1:]) + ("" if wrong.endswith("*") else end))
    return re.compile("|".join(options)), {wrong.strip("*"): right.strip("*") for wrong, right in spellings}


def _same_script(character: str) -> str:
    return "[가-힣]" if "가" <= character <= "힣" else r"[^\W가-힣]" if character.isalnum() else r"[^\s\S]"


def blanked(text: str, spans: Sequence[tuple[int, int]], filler: str = " ") -> str:
    """Return the text with the spans overwritten, so that later checks pass over them at the same offsets."""
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)
