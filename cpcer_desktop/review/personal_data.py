"""Find and mask resident registration numbers, personal phone numbers, card numbers and e-mail addresses.

They may be written in digits, read out in Hangul, or both in dual notation. Names and postal addresses are not found.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Utterance

Category = Literal["resident_number", "phone", "card", "email"]


class PersonalData(NamedTuple):
    """`text[start:end]` is personal data."""

    category: Category
    start: int
    end: int


class PersonalDataPart(NamedTuple):
    """The part of some personal data that stands in one utterance. People dictate a number over several turns."""

    category: Category
    utterance_index: int
    start: int
    end: int


def find_personal_data(text: str) -> list[PersonalData]:
    """Return the personal data in a text, in order and without overlaps."""
    pairs = list(_PAIR.finditer(text)) if ")" in text else []
    # The halves of a pair say the same, so they must not be read as one long number.
    found = [*_find_numbers(_PAIR.sub(_with_halves_apart, text) if pairs else text), *_find_emails(text)]
    if pairs:
        # A number may run over several pairs, so each half is also read as if the other were not there.
        for half in ("first", "second"):
            one_half = _PAIR.sub(partial(_only_half, half), text)
            found += *_find_numbers(one_half), *_find_emails(one_half)
        found = [_with_whole_pairs(item, pairs) for item in found]
    merged: list[PersonalData] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if merged and item.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(item.end, merged[-1].end))
        else:
            merged.append(item)
    return merged


def find_in_utterances(utterances: Sequence[Utterance]) -> list[list[PersonalDataPart]]:
    """Return the parts of each piece of personal data. A speaker's number continues in that speaker's next turn."""
    by_speaker: dict[str | None, list[int]] = {}
    for index, utterance in enumerate(utterances):
        by_speaker.setdefault(utterance.speaker, []).append(index)
    found = []
    for indexes in by_speaker.values():
        texts = [utterances[index].text for index in indexes]
        starts = list(accumulate([len(text) + 1 for text in texts], initial=0))
        for category, start, end in find_personal_data("\n".join(texts)):
            turns = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
            spans = [(turn, max(start - starts[turn], 0), min(end - starts[turn], len(texts[turn]))) for turn in turns]
            found.append([PersonalDataPart(category, indexes[turn], *span) for turn, *span in spans])
    return found + list(_continued_by_another(utterances, found)) if len(by_speaker) > 1 else found


def _continued_by_another(
    utterances: Sequence[Utterance], found: list[list[PersonalDataPart]]
) -> Iterator[list[PersonalDataPart]]:
    """Yield the mobile numbers that one speaker begins and the next completes, as an agent does from the screen."""
    taken = {part.utterance_index for parts in found for part in parts}
    for index, (utterance, following) in enumerate(pairwise(utterances)):
        if ("010" in utterance.text or "공일공" in utterance.text) and taken.isdisjoint((index, index + 1)):
            length = len(utterance.text)
            for category, start, end in find_personal_data(f"{utterance.text}\n{following.text}"):
                if start < length < end:
                    yield [
                        PersonalDataPart(category, index, start, length),
                        PersonalDataPart(category, index + 1, 0, end - length - 1),
                    ]


def mask_personal_data(text: str) -> str:
    """Return the text with its personal data masked. Its length stays the same."""
    return mask_spans(text, [(item.start, item.end) for item in find_personal_data(text)])


def mask_long_numbers(text: str) -> str:
    """Mask every number of ten digits or more that has no commas, since it may be personal data with a slip in it."""
    return mask_spans(text, [number.span() for number in _LONG_NUMBER.finditer(text)])


def mask_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Replace each letter and digit within the spans by an asterisk."""
    for start, end in spans:
        text = text[:start] + _LETTER_OR_DIGIT.sub("*", text[start:end]) + text[end:]
    return text


_LONG_NUMBER = regex(r"\d(?:[ .-]?\d){9,}")
_LETTER_OR_DIGIT = regex(r"[^\W_]")

# Dual notation

_PAIR = regex(r"\((?P<first>[^()\n]{1,120})\) ?/? ?\((?P<second>[^()\n]{1,120})\)")
_BLANK = "\0"
"""Stands for a character that is passed over, so that offsets stay the same."""


def _with_halves_apart(pair: re.Match[str]) -> str:
    is_one_number = pair["first"].isdecimal() and pair["second"].isdecimal()  # (010)(1234)5678
    return pair[0] if is_one_number else pair[0].replace(")", "|")


def _only_half(half: str, pair: re.Match[str]) -> str:
    return (_BLANK * (pair.start(half) - pair.start()) + pair[half]).ljust(len(pair[0]), _BLANK)


def _with_whole_pairs(item: PersonalData, pairs: Sequence[re.Match[str]]) -> PersonalData:
    index = bisect_right(pairs, item.start, key=re.Match.end)
    while index < len(pairs) and pairs[index].start() < item.end:
        item = item._replace(start=min(item.start, pairs[index].start()), end=max(item.end, pairs[index].end()))
        index += 1
    return item


# Numbers

_DIGIT_WORDS = "공 영 빵 제로,일 하나,이 둘,삼 셋,사 넷,오 다섯,육 륙 여섯,칠 일곱,팔 여덟,구 아홉"
_SPOKEN_DIGITS = {word: str(value) for value, words in enumerate(_DIGIT_WORDS.split(",")) for word in words.split()}
_PLACES = {"십": 10, "백": 100, "천": 1000}
_SPOKEN = "|".join(sorted([*_SPOKEN_DIGITS, *_PLACES], key=len, reverse=True))
_SPOKEN_DIGIT = regex(_SPOKEN)
_INITIALS = "".join(sorted({word[0] for word in [*_SPOKEN_DIGITS, *_PLACES]}))
# What follows Arabic digits directly is a particle, as in 5678이고요, unless it is long enough to be more digits.
_GROUP_PATTERN = rf"\d++|(?<!\d)(?:{_SPOKEN})++|(?:{_SPOKEN}){{3,}}+"
_LENGTH = r"(?:네|여섯|일곱) ?자리"
_GROUP = regex(rf"{_LENGTH}|\(사이\)|(?P<digits>{_GROUP_PATTERN})")
_LINK = (
    r"[\s\0.,·ㆍ/()_~+*…ㅡ‐-―−－．，-]|[blnou]/|\{[a-z]+\}|다시|대시|하이픈|그리고|하고|국번?|번|[에의어음아그네예요]"
    r"|이?[고구]요?|이요|이?에요|입니다|(?:뒷|뒤|끝|가운데) ?(?:자리|번호|에)?[는가]?"
    rf"|{_LENGTH}[는가]?|자리[는가]?|[은는\u200b-\u200d\ufeff]|다음|저기|뭐더라|뭐지|잠[시깐]만|아니(?:고|라)?"
    r"|[(\[<][가-힣 ]{1,8}[)\]>]"
)
_RUN = regex(rf"(?=[\d{_INITIALS}])(?:{_GROUP_PATTERN})(?:(?:{_LINK}){{0,12}}?(?:{_GROUP_PATTERN}))*+")
NUMBER_PIECE = regex(r"\d{3,}|[공영일이삼사오육륙칠팔구]{3,}")
"""So many digits in a row, written or spoken, that they may give away a part of a number."""
_PARTICLES = ("이구", "이", "구", "일")
"""These endings of a spoken group may begin the next word instead: 오육칠팔이구요."""
_FEWEST_BEFORE_PARTICLE = 3
_TIGHT_LINKS = frozenset("-.‐‑–−－")
_FEWEST_CHARACTERS, _FEWEST_DIGITS, _MOST_DIGITS = 6, 9, 16
_LABEL_REACH, _CLOSE_LABEL_REACH = 24, 7
_MOST_STRAY_DIGITS = 2
"""Words such as 이 and 사용 beside a number look like more digits."""

# Zeros stand for a number in examples and in masked text.
_MOBILE = regex(r"(01[016789])(?!0+$)\d{7,8}")
_PLAIN_MOBILE = regex(r"010(?<!\d010)-(?!0000-0000)\d{4}-\d{4}(?!\d)")
"""A number in this form is one whatever is joined to it, such as a list number or an extension."""
_LANDLINE = regex(r"(02|0(?:3[1-3]|4[1-4]|5[1-5]|6[1-4]|70|50\d))(?!1[568]\d{6})[1-9]\d{6,7}")
# The seventh digit gives the century, and nobody is born in the future.
_RESIDENT_NUMBER = regex(
    r"(?=\d{6}[1256]|[0-3]\d{5}[3478])\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{7}",
)
_CARD_SHAPES = ((4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (4, 4, 4, 3))
# Years, round amounts, service numbers and neighbouring rooms or seats also come in fours.
_OTHER_FOURS = regex(r"(?:(?:19|20)\d\d|[1-9]\d\d0)+|(?:1[568]\d{6})+|(\d\d)(\d\d)(?:\1(?!\2)\d\d){3}")
_LABEL = regex(
    r"(?P<resident_number>주민|외국인 ?등록)|(?P<card>카드)"
    r"|(?P<service>대표 ?(?:번호|전화)|고객 ?센터|콜 ?센터|상담 ?센터|민원실|안내 ?(?:번호|전화))"
    r"|(?P<phone>전화|휴대폰|핸드폰|연락처|제 번호)"
    r"|(?P<other>예산|금액|총액|계좌|송장|바코드|의안|(?:주문|접수|예약|사건|청구서?|고지서?|납부|승인|일련|증권|계약|상품|모델|쿠폰|등기"
    r"|법안|문서|관리|거래|영수증|(?:사업자|법인) ?(?:등록)?) ?(?:번호|코드)|(?i:isbn))"
)
_UNIT = regex(r"\0* ?(?:원(?![래하])|달러|유로|[%％])|\0*[명개건톤주호년엔]")


class _Group(NamedTuple):
    """Digits that are written or said without a break."""

    digits: str
    start: int
    end: int
    is_spoken: bool


def _find_numbers(text: str) -> Iterator[PersonalData]:
    # Blanks are collapsed so that a pair's other half counts as one link, however long it is.
    if _BLANK * 2 in text:
        kept = [match.start() for match in re.finditer(r"[^\0]|\0+", text)]
        for category, start, end in _find_numbers("".join([text[offset] for offset in kept])):
            yield PersonalData(category, kept[start], kept[end - 1] + 1)
        return
    yield from (PersonalData("phone", *match.span()) for match in _PLAIN_MOBILE.finditer(text))
    for run in _RUN.finditer(text):
        if run.end() - run.start() >= _FEWEST_CHARACTERS:
            readings = [_group_readings(group) for group in _GROUP.finditer(text, *run.span()) if group["digits"]]
            if sum(len(groups[0].digits) for groups in readings) >= _FEWEST_DIGITS:
                yield from _numbers_in_run(text, readings)


def _group_readings(match: re.Match[str]) -> list[_Group]:
    """Return the group as it stands, and then without each ending that may be a particle."""
    written, (start, end) = match[0], match.span()
    if written.isdecimal():
        return [_Group("".join([str(int(digit)) for digit in written]), start, end, False)]
    lengths = [len(written)]
    if "가" <= match.string[end : end + 1] <= "힣":
        lengths += [len(written) - len(ending) for ending in _PARTICLES if written[1:].endswith(ending)]
    return [_Group(_spoken_digits(written[:length]), start, start + length, True) for length in lengths]


def _spoken_digits(spoken: str) -> str:
    """Read 일이삼사, 천이백삼십사 and 십이삼십사 all as 1234."""
    words = _SPOKEN_DIGIT.findall(spoken)
    digits, open_place = "", 1  # The places below `open_place` of the last number are still zero.
    for word, previous, following in zip(words, ["", *words], [*words[1:], ""], strict=False):
        if word in _PLACES:
            value = _PLACES[word] * (int(_SPOKEN_DIGITS.get(previous, "1")) or 1)
        elif following in _PLACES and _SPOKEN_DIGITS[word] != "0":
            continue
        else:
            value = int(_SPOKEN_DIGITS[word])
        part = str(value)
        digits = digits[: -len(part)] + part if 0 < value < open_place else digits + part
        open_place = _PLACES.get(word, 1)
    return digits


def _numbers_in_run(text: str, readings: list[list[_Group]]) -> list[PersonalData]:
    """Return the best number that begins at each group. A run may hold several, or a false start."""
    totals = list(accumulate([len(groups[0].digits) for groups in readings], initial=0))
    usual: list[PersonalData] = []
    unusual: list[PersonalData] = []
    for first, (opening, *_) in enumerate(readings):
        if first and _is_joined(text, readings[first - 1][0], opening):
            continue
        label = _label_before(text, opening.start)
        candidates = []
        for groups in _sequences(readings, first, _MOST_DIGITS):
            after = first + len(groups)
            if after < len(readings) and _is_joined(text, groups[-1], readings[after][0]):
                continue
            stands_alone = max(totals[first], totals[-1] - totals[after]) <= _MOST_STRAY_DIGITS
            if match := _classify(text, groups, label, stands_alone):
                candidates.append((match[1], groups[-1].end, match[0]))
        if candidates:
            is_usual, end, category = max(candidates)
            (usual if is_usual else unusual).append(PersonalData(category, _with_opening_sign(text, opening), end))
    return usual or unusual


def _label_before(text: str, start: int) -> str | None:
    """Return what the words before a number call it. Words that rule out personal data must stand right before it."""
    labels = list(_LABEL.finditer(text, max(start - _LABEL_REACH, 0), start))
    if not labels or (labels[-1].lastgroup == "other" and start - labels[-1].end() > _CLOSE_LABEL_REACH):
        return None
    return labels[-1].lastgroup


def _is_joined(text: str, left: _Group, right: _Group) -> bool:
    """Return whether two groups are parts of one written number, which is then judged only as a whole."""
    if left.is_spoken or right.is_spoken:
        return False
    link = text[left.end : right.start]
    is_thousands_comma = link == "," and len(left.digits) <= 3 and len(right.digits) == 3
    return link in _TIGHT_LINKS or is_thousands_comma


def _sequences(readings: list[list[_Group]], first: int, most_digits: int) -> Iterator[tuple[_Group, ...]]:
    """Yield each sequence of groups that begins at `first` and has at most so many digits."""
    for group in readings[first] if first < len(readings) else ():
        if len(group.digits) <= most_digits:
            yield (group,)
            # Few digits before a particle are the end of a number, and trying them all would take too long.
            if group is readings[first][0] or len(group.digits) >= _FEWEST_BEFORE_PARTICLE:
                for rest in _sequences(readings, first + 1, most_digits - len(group.digits)):
                    yield (group, *rest)


def _classify(
    text: str, groups: Sequence[_Group], label: str | None, stands_alone: bool
) -> tuple[Category, bool] | None:
    """Return what the groups are, and whether they are divided as such a number usually is.

    Digits that are dictated one by one are divided anyhow, so they count only where no other number adjoins them.
    """
    digits, shape = "".join([group.digits for group in groups]), tuple(len(group.digits) for group in groups)
    if len(digits) < _FEWEST_DIGITS or (groups[-1].is_spoken and shape[-1] == 1 and not groups[-2].is_spoken):
        return None
    is_dictated = stands_alone and (any(group.is_spoken for group in groups) or max(shape) == 1)
    if (is_usual := _phone_division(digits, shape, label)) is not None:
        return ("phone", is_usual) if is_usual or is_dictated or (stands_alone and label == "phone") else None
    if label == "other" or _UNIT.match(text, groups[-1].end):
        return None
    if len(digits) == 13 and (label == "resident_number" or _RESIDENT_NUMBER.fullmatch(digits)):
        is_usual = shape in ((13,), (6, 7), (6, 1, 6), (6, 3, 4), (6, 4, 3), (2, 2, 2, 7))
        is_labelled = stands_alone and label == "resident_number"
        return ("resident_number", is_usual) if is_usual or is_dictated or is_labelled else None
    if label == "resident_number" and shape in ((6, 6), (6, 8), (8, 7)):  # A digit is off, or the year is whole.
        return "resident_number", False
    if len(digits) >= 14:
        is_valid = digits[0] in "34569" and _passes_luhn_check(digits)
        # A mistyped digit fails the check, and the number still gives the card away.
        if shape in _CARD_SHAPES and (label == "card" or not _OTHER_FOURS.fullmatch(digits)):
            is_likely = is_valid or label == "card" or (stands_alone and len(digits) == 16)
            return ("card", True) if is_likely else None
        if (len(shape) == 1 or is_dictated) and len(digits) > 14 and (is_valid or label == "card"):
            return "card", False
    return None


def _phone_division(digits: str, shape: tuple[int, ...], label: str | None) -> bool | None:
    """Return whether a phone number is divided as usual, or `None` if the digits are no personal phone number."""
    has_country_code = digits.startswith("82")
    national = "0" + digits[2:].removeprefix("0") if has_country_code else digits
    match = _MOBILE.fullmatch(national)
    if not match and label not in ("service", "other") and not (has_country_code and shape[0] != 2):
        match = _LANDLINE.fullmatch(national)
    if not match or (has_country_code and len(shape) == 1 and len(digits) != 12):
        return None
    subscriber_start = len(digits) - len(national) + len(match[1])
    breaks = set(accumulate(shape[:-1]))
    allowed = {subscriber_start, len(digits) - 4, *((2, 3) if has_country_code else ())}
    in_twos = {subscriber_start, len(digits) - 6, len(digits) - 4, len(digits) - 2}
    return breaks <= allowed or (national.startswith("010") and breaks == in_twos)


def _passes_luhn_check(digits: str) -> bool:
    values = [int(digit) * (1 + position % 2) for position, digit in enumerate(reversed(digits))]
    return sum(value // 10 + value % 10 for value in values) % 10 == 0


def _with_opening_sign(text: str, group: _Group) -> int:
    """Return where the number starts, with the plus of +82 or the bracket of (010)."""
    before, after = text[group.start - 1 : group.start], text[group.end : group.end + 1]
    is_bracketed_prefix = (before, after) == ("(", ")") and len(group.digits) <= 4
    return group.start - (before == "+" or is_bracketed_prefix)


# E-mail addresses

_ADDRESS = regex(
    r"(?<![A-Za-z\d._%+*-])[A-Za-z\d][A-Za-z\d._%+-]{0,63}(?:[@＠]|[(\[]at[)\]])"
    r"(?:[A-Za-z\d-]{1,63}[.．]){1,5}[A-Za-z]{2,12}(?![A-Za-z])"
)
_DOT = r"(?: ?(?:닷|점|쩜|(?i:dot)) ?|\.|\. )"
_TOP_LEVEL = (
    r"(?:컴|콤|넷|네트|오알지|오르그|케이 ?알|[씨시] ?오|오 ?알|에이 ?[씨시]|지 ?오|아이 ?오"
    r"|(?i:com|net|org|kr|co|or|ac|go|io|edu)(?![A-Za-z]))"
)
_SPOKEN_DOMAIN = regex(
    rf"(?:골뱅이|[@＠]|(?<= )[앳엣](?= ))[\0 ,]*+(?:(?:[^\W_]{{1,20}}?[\0 ]*+){{1,8}}?(?:{_DOT}{_TOP_LEVEL})+"
    r"|네이버|지 ?메일|쥐메일|한메일|핫메일|네이트|(?<=골뱅이 )다음(?:이?요|입니다|이에요)"
    r"|(?i:naver|gmail|hanmail|daum|nate))"
)
_WORD = regex(r"[^\s\0()]+")
_LOCAL_PART_REACH = 80


@cache
def _spelled_word() -> re.Pattern[str]:
    # The readings are slow to load, and every run imports this module.
    from cpcer_desktop.scoring.notation.korean_readings import LETTER_NAMES

    letter = "|".join(sorted({name for names in LETTER_NAMES.values() for name in names}, key=len, reverse=True))
    return re.compile(rf"(?:{letter}|{_SPOKEN}|[A-Za-z\d._,-]|언더 ?바|하이픈|점|쩜|닷)+")


def _find_emails(text: str) -> Iterator[PersonalData]:
    if not any(sign in text for sign in ("@", "＠", "골뱅이", "(at)", "[at]", " 앳 ", " 엣 ")):
        return
    written = [PersonalData("email", *match.span()) for match in _ADDRESS.finditer(text)]
    yield from written
    for domain in _SPOKEN_DOMAIN.finditer(text):
        if any(item.start < domain.start() < item.end for item in written):
            continue
        reach = max(domain.start() - _LOCAL_PART_REACH, text.rfind("\n", 0, domain.start()) + 1)
        words = list(_WORD.finditer(text, reach, domain.start()))
        if not words or "*" in words[-1][0] or not words[-1][0].rstrip(",")[-1:].isalnum():
            continue
        # The name before the sign is one word, or is spelled out letter by letter, perhaps after one word.
        first = len(words) - 1
        while first and _spelled_word().fullmatch(words[first - 1][0]):
            first -= 1
        if (
            first
            and _spelled_word().fullmatch(words[first][0])
            and not words[first - 1][0].endswith(tuple("은는요가이다"))
        ):
            first -= 1
        yield PersonalData("email", words[first].start(), domain.end())
