"""Find digits, signs, units and Latin letters in a text, and list how they are read in Korean.

Hangul is never respelled as digits, because that would damage words such as 이, 일 and 만.
"""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from string import ascii_lowercase

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.notation.spellings import (
    OPTIONAL_SPACE,
    REMOVABLE_SPACE,
    OneOf,
    Spellings,
    SpellingSpan,
    nearest_spellings,
    spaced_sequence,
)
from cpcer_desktop.scoring.tokens import fold


def _readings_table(entries: dict[str, str]) -> dict[str, list[str]]:
    return {key: readings.split() for keys, readings in entries.items() for key in keys.split()}


UNIT_READINGS = _readings_table(
    {
        "%": "퍼센트 프로 퍼",
        "%p": "퍼센트포인트 프로포인트",
        "° °c": "도 도씨",
        "mm": "밀리미터 밀리 미리",
        "cm": "센티미터 센티 센치 센치미터",
        "m": "미터 메가",
        "km": "킬로미터 킬로 키로 키로미터",
        "m2": "제곱미터 평방미터",
        "m3": "세제곱미터 루베",
        "mg": "밀리그램 밀리그람 밀리 미리",
        "g": "그램 그람 기가 지",
        "kg": "킬로그램 킬로 키로 키로그램 킬로그람",
        "t": "톤 테라",
        "ml": "밀리리터 밀리 미리 미리리터",
        "l": "리터",
        "cc": "시시 씨씨",
        "kb": "킬로바이트",
        "mb": "메가바이트 메가",
        "gb": "기가바이트 기가",
        "tb": "테라바이트 테라",
        "kbps": "케이비피에스",
        "mbps": "메가비피에스 엠비피에스 메가",
        "gbps": "기가비피에스 기가",
        "hz": "헤르츠",
        "khz": "킬로헤르츠",
        "mhz": "메가헤르츠",
        "ghz": "기가헤르츠",
        "v": "볼트",
        "w": "와트",
        "kw": "킬로와트 키로와트",
        "kwh": "킬로와트시 킬로와트 키로와트",
        "cal": "칼로리",
        "kcal": "킬로칼로리 칼로리",
        "db": "데시벨",
        "p": "포인트 페이지 피",
    }
)
"""The readings of each unit, keyed by its folded form."""

CURRENCY_READINGS = _readings_table({"$": "달러 불", "₩ ￦": "원", "€": "유로", "¥": "엔 위안", "£": "파운드"})

SIGN_READINGS = _readings_table({"- −": "마이너스 영하", "+": "플러스", "±": "플러스마이너스"})

SEPARATOR_READINGS = _readings_table(
    {
        "- – −": "다시 에 의 대시 하이픈 에서 대 빼기 마이너스",
        "~ ∼ ～ 〜": "에서 부터 내지",
        ".": "점 쩜",
        ":": "대",
        "/": "슬래시 슬러시",
        "+": "플러스 더하기",
        "× * x": "곱하기",
        ")": "에",
        ", ·": "",
    }
)
"""The readings of each sign that can stand between two numbers."""

ENGLISH_NUMERALS = ("제로", "원", "투", "쓰리", "포", "파이브", "식스", "세븐", "에이트", "나인", "텐")

DAY_COUNTS = {
    **dict(enumerate(("하루", "이틀", "사흘", "나흘", "닷새", "엿새", "이레", "여드레", "아흐레", "열흘"), 1)),
    15: "보름",
}

DAY_RANGES = {3: ("사나흘",), 4: ("네댓새", "너댓새"), 5: ("대엿새",), 6: ("예니레",)}
"""The single words that mean this many days or one more."""

_LETTER_NAME_LIST = (
    "에이,비,씨 시,디,이,에프,지 쥐,에이치 에취 에이취,아이,제이,케이,엘,엠,엔,오,피,큐,알 아르,에스,티,유,브이 비,"
    "더블유 떠블유 더블류,엑스,와이,제트 지,앤 엔 앤드"
)
LETTER_NAMES = _readings_table(dict(zip(f"{ascii_lowercase}&", _LETTER_NAME_LIST.split(","), strict=True)))


_SINO = "영일이삼사오육칠팔구"
_PLACES = {10**16: "경", 10**12: "조", 10**8: "억", 10**4: "만", 1000: "천", 100: "백", 10: "십"}
_NATIVE = ("", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_BEFORE_COUNTER = {1: ("한",), 2: ("두",), 3: ("세", "석"), 4: ("네", "넉")}
_ROUGH_PAIRS = {
    1: ("한두", "한둘"),
    2: ("두세", "두셋"),
    3: ("서너", "서넛", "세네"),
    4: ("너댓", "네댓", "너덧", "네다섯"),
    5: ("대여섯",),
    6: ("예닐곱",),
    7: ("일고여덟",),
}
_DIGIT_READINGS = (
    OneOf("공", "영"),
    *(OneOf(_SINO[digit], _NATIVE[digit], *("륙" if digit == 6 else "")) for digit in range(1, 10)),
)
PAUSES = ("에", "다시")
"""The words that are said between the groups of a long number."""
_PAUSE = OneOf(OPTIONAL_SPACE, (OPTIONAL_SPACE, OneOf(*PAUSES), OPTIONAL_SPACE))
SHORTEST_WITH_PAUSES, _SHORTEST_IN_GROUPS = 5, 7


def sino_korean_readings(value: int) -> Spellings:
    """Return the Sino-Korean readings: 15000 is 만 오천 or 일만 오천, or mixed, 1만 5천 or 1만 5000."""
    if value < 10:
        return OneOf("육", "륙") if value == 6 else _SINO[value]
    place = next(place for place in _PLACES if place <= value)
    count, rest = divmod(value, place)
    part = _sino_or_digits if place > 10 else sino_korean_readings
    head = spaced_sequence(part(count), _PLACES[place])
    if count == 1 and place <= 10**4:
        head = OneOf(_PLACES[place], head)
    return spaced_sequence(head, part(rest)) if rest else head


def _sino_or_digits(value: int) -> Spellings:
    return OneOf(sino_korean_readings(value), str(value), f"{value:,}")


def native_korean_readings(value: int, *, before_counter: bool) -> list[Spellings]:
    """Return the native Korean readings: 12 is 열둘, or 열두 before a counter.

    Hundreds stay Sino-Korean, as in 백스무 명.
    """
    hundreds, tens, ones = value // 100 * 100, value // 10 % 10, value % 10
    if value >= 1000 or not (tens or ones):
        return []
    parts = [sino_korean_readings(hundreds)] if hundreds else []
    if tens:
        parts.append(OneOf("스물", "스무") if before_counter and (tens, ones) == (2, 0) else _NATIVE_TENS[tens])
    if ones:
        parts.append(OneOf(_NATIVE[ones], *_BEFORE_COUNTER.get(ones, ()) if before_counter else ()))
    return [spaced_sequence(*parts)]


def digit_by_digit(digits: str, between: Spellings = OPTIONAL_SPACE) -> Spellings:
    """Return the readings that name each digit in turn."""
    return spaced_sequence(*(_DIGIT_READINGS[int(digit)] for digit in digits), between=between)


def serial_number_readings(digits: str) -> Spellings:
    """Return the readings of a phone, card or account number.

    A long one is split into fours from the right, and each group may be read in its own way.
    """
    between = _PAUSE if len(digits) >= SHORTEST_WITH_PAUSES else OPTIONAL_SPACE
    if len(digits) < _SHORTEST_IN_GROUPS:
        return _digit_group_readings(digits, between)
    groups = [digits[max(end - 4, 0) : end] for end in range(len(digits), 0, -4)][::-1]
    return spaced_sequence(
        *(OneOf(_digit_group_readings(group, between), _padded_number_readings(group)) for group in groups),
        between=between,
    )


def _digit_group_readings(digits: str, between: Spellings) -> Spellings:
    # Engines change script in mid-number. The last two digits stay together, or 12342 would pass for 1234이.
    ending = OneOf(digit_by_digit(digits[-2:], between), spaced_sequence(*digits[-2:], between=between))
    options = [
        spaced_sequence(*(OneOf(_DIGIT_READINGS[int(digit)], digit) for digit in digits[:-2]), ending, between=between)
    ]
    if digits != digits.lstrip("0"):
        options.append(_padded_number_readings(digits))
    if len(digits) == 4:
        options.append(spaced_sequence(_padded_number_readings(digits[:2]), _padded_number_readings(digits[2:])))
    return OneOf(*options)


def _padded_number_readings(digits: str) -> Spellings:
    """Return the reading as one number, with its leading zeros said: 0234 is 공 이백삼십사."""
    significant = digits.lstrip("0")
    zeros = [_DIGIT_READINGS[0]] * (len(digits) - len(significant))
    return spaced_sequence(*zeros, *([sino_korean_readings(int(significant))] if significant else []))


def approximate_range_readings(low: int, high: int) -> list[Spellings]:
    """Return the readings of two neighbouring numbers as one word, such as 이삼, 한두, 이삼십 or 열두세.

    Other ranges have none.
    """
    if low < 10 and str(high).rstrip("0") == str(low + 1):
        low *= high // (low + 1)  # 2~30 is short for 20~30
    step = high - low
    if step not in (1, 10, 100, 1000, 10**4, 10**5, 10**6) or low % step or not 1 <= low // step % 10 <= 8:
        return []
    digit = low // step % 10
    shared = low - digit * step
    if shared and (step > 1 or shared >= 100):
        return []
    readings = [
        spaced_sequence(
            *([sino_korean_readings(shared)] if shared else []), _SINO[digit], sino_korean_readings(high - shared)
        )
    ]
    if step == 1 and digit in _ROUGH_PAIRS:
        readings.append(spaced_sequence(_NATIVE_TENS[shared // 10], OneOf(*_ROUGH_PAIRS[digit])))
    return readings


_ORIGINAL = regex(r"(?<![^\W_])(?P<word>[^\W_]{1,40}) ?[(（](?P<original>[^()（）가-힣]{1,80})[)）]")
_QUANTITY = regex(r"\W*\d(?![A-Z])")
# Capitals, and words short enough to be an abbreviation that an engine wrote in lower case.
_LETTERS = regex(
    r"(?<![A-Za-z])(?:(?:[A-Za-z]\.){1,9}[A-Za-z](?![A-Za-z])|[A-Za-z](?:[&/][A-Za-z]){1,3}(?![A-Za-z])"
    r"|[A-Z]{1,12}(?:&[A-Z]{1,4})?(?![a-z])|[A-Za-z]{1,5}(?![A-Za-z]))"
)


def find_bracketed_originals(text: str) -> Iterator[SpellingSpan]:
    """Yield words with their foreign original in brackets: `가람(Garam City)` may be `가람` or `Garam City`.

    A remark in Korean or a quantity is not an original.
    """
    for match in _ORIGINAL.finditer(text) if "(" in text or "（" in text else ():
        original = match["original"].strip()
        if any(map(str.isalpha, original)) and not _QUANTITY.match(original):
            names = [letter_names(original)] if _LETTERS.fullmatch(original) else []
            yield SpellingSpan("original", *match.span(), match[0], OneOf(match["word"], original, *names))


def find_latin_letters(text: str) -> Iterator[SpellingSpan]:
    """Yield abbreviations in Latin letters, which may be written by the letters' Korean names."""
    for match in _LETTERS.finditer(text):
        start, end = match.span()
        leading: Spellings = OPTIONAL_SPACE if text[start - 1 : start].isalnum() else ""
        trailing: Spellings = OPTIONAL_SPACE if text[end : end + 1].isalnum() else ""
        if re.match(" [A-Za-z]", text[end : end + 2]):  # K T X
            end, trailing = end + 1, REMOVABLE_SPACE
        yield SpellingSpan("letters", start, end, text[start:end], (leading, letter_names(match[0]), trailing))


def letter_names(letters: str) -> Spellings:
    """Return the readings of Latin letters by their Korean names, such as 유엔 for UN."""
    return spaced_sequence(*(OneOf(*LETTER_NAMES[letter]) for letter in letters.lower() if letter in LETTER_NAMES))


_CONTEXT = 20
_INTEGER = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}(?!\d)|\d{1,20})"
_PLACE_WORDS = "[십백천만억조]{0,3}"

# What follows a number decides which readings are ordinary. Counters are an open class, so it is the words that
# refuse a reading that are listed.
_COUNTER = regex(r"(?: ?[-~∼～,] ?\d+)? ?[가-힣]")
_REFUSES_NATIVE = regex(r"[월년원일초층호천백억%]|퍼센트|프로")
_REFUSES_SERIAL = regex(r"[원만천억명개살%]|퍼센트|프로")
_CALENDAR = regex(r" ?[월일시분초]")
_IRREGULAR = (
    (re.compile(" ?월"), {6: "유", 10: "시"}),
    (re.compile(" ?(?:번 ?)?째"), {1: "첫"}),
    (re.compile(""), {0: OneOf("공", "제로", "빵")}),
)
_GROUP_SEPARATORS = ("", "-", "–", "−", ")", ".", ",")
_RANGE_SIGNS = ("-", "–", "−", "~", "∼", "～", "〜")
_UNIT = r"[%％][pP]?|°C?|[℃ℓ㎀-㏟]|[A-Za-z]{1,4}[²³]?"
_RANGE_UNIT = regex(rf"[\d,.]*(?P<places>{_PLACE_WORDS}) ?(?:(?P<unit>{_UNIT})|(?P<counter>[가-힣]{{1,5}}))?")
# The number of a standard or a model, as in 802.11g and A100g: the letter after it is no unit.
_DESIGNATION = regex(r"(?:(?<!\d)802\.\d{1,2}|(?![xX]\d)[A-Za-z]\d[\d.]*)$")
_LATIN, _DIGIT_RUN = regex(r"[A-Za-z+]"), regex(r"\d+")


def _integer_readings(written: str, before: str = "", after: str = "") -> Spellings:
    digits = fold(written).replace(",", "")
    value = int(digits)
    is_calendar = len(digits) == 2 and _CALENDAR.match(after)
    is_padded = len(digits) > 1 and int(digits[0]) == 0
    readings: list[Spellings] = []
    if is_calendar or not is_padded:
        readings += sino_korean_readings(value), str(value)
        readings += [forms[value] for follows, forms in _IRREGULAR if value in forms and follows.match(after)]
        if not _REFUSES_NATIVE.match(after):
            readings += native_korean_readings(value, before_counter=bool(_COUNTER.match(after)))
        if value < len(ENGLISH_NUMERALS) and _LATIN.search(before[-1:] + after[:1]):
            readings.append(ENGLISH_NUMERALS[value])
    is_quantity = is_calendar or "," in written or _REFUSES_SERIAL.match(after)
    if len(digits) > 1 and (is_padded or before.endswith("-") or not is_quantity):
        is_usual = is_padded or len(digits) > 6 or before.endswith("-") or after.startswith("-")
        readings.insert(0 if is_usual else len(readings), serial_number_readings(digits))
    return OneOf(*readings, written)


def _decimal_readings(written: str, before: str = "", after: str = "") -> Spellings:
    whole, point, fraction = written.partition(".")
    if not point:
        return _integer_readings(whole, before, after)
    decimals = [digit_by_digit(fraction), fraction]
    if len(fraction) == 2 and int(fraction[0]):
        decimals.append(sino_korean_readings(int(fraction)))
    readings = [spaced_sequence(_integer_readings(whole), OneOf("점", "쩜"), OneOf(*decimals)), written]
    if after.startswith(("절", "운동", " 운동", "전쟁", " 전쟁", "사변", " 사변")):
        readings.append(digit_by_digit(whole.replace(",", "") + fraction))
    return OneOf(*readings)


def _with_counter(written: str, counter: str) -> Spellings:
    return spaced_sequence(_integer_readings(written, after=counter), counter)


def _separator_readings(written: str, readings: list[str], *, may_close: bool = False, after: str = "") -> Spellings:
    """Return the readings of a sign between two numbers.

    With `may_close` the numbers may run together. That would turn 2~3 into 23, so it is only for the groups of a long
    number.
    """
    spoken_forms: list[Spellings] = [(OPTIONAL_SPACE, OneOf(*readings), OPTIONAL_SPACE)] if readings else []
    if written.strip() in _RANGE_SIGNS and (units := _range_units(after)):
        spoken_forms.append(
            (OPTIONAL_SPACE, OneOf(*units), OPTIONAL_SPACE, OneOf(*SEPARATOR_READINGS["~"]), OPTIONAL_SPACE)
        )
    return OneOf(REMOVABLE_SPACE if may_close else " ", *spoken_forms, written)


def _range_units(after: str) -> list[Spellings]:
    """Return the units after a range that may also be said after its start: 1~3마리 is 한 마리에서 세 마리.

    Counters are an open class and particles follow them, so any beginning of the word may be the counter.
    """
    match = _RANGE_UNIT.match(after)
    assert match  # every part is optional
    places, unit, counter = match.groups("")
    words = [counter[:size] for size in range(1, len(counter) + 1)]
    words += [*UNIT_READINGS[fold(unit)], unit] if fold(unit) in UNIT_READINGS else []
    return [spaced_sequence(places, word) if places else word for word in words] + [places] * bool(places)


# Each reader takes a match and the text before and after it.


def _read_amount(match: re.Match[str], before: str, after: str) -> Spellings:
    currency, written, places = match.groups()
    amount = spaced_sequence(_decimal_readings(written, before, places + after), *places)
    if written == "1" and places.startswith(("십", "백", "천", "만")):
        amount = OneOf(amount, spaced_sequence(*places))
    return (
        OneOf(spaced_sequence(amount, OneOf(*CURRENCY_READINGS[currency])), (currency, amount)) if currency else amount
    )


def _read_days(match: re.Match[str], before: str, after: str) -> Spellings:
    return OneOf(_with_counter(match[1], "일"), DAY_COUNTS[int(match[1])])


def _read_date(match: re.Match[str], before: str, after: str) -> Spellings:
    year, link, month, day = match.groups()
    last = _integer_readings(day, after="일") if after.startswith("일") else _with_counter(day, "일")
    between = _separator_readings(link, SEPARATOR_READINGS[link], may_close=True)
    as_groups = (_integer_readings(year), between, _integer_readings(month), between, _integer_readings(day))
    return OneOf(spaced_sequence(_with_counter(year, "년"), _with_counter(month, "월"), last), as_groups)


def _read_clock(match: re.Match[str], before: str, after: str) -> Spellings:
    hour, minute, second = match.groups()
    hours = _with_counter(hour, "시")
    if int(hour) > 12:
        hours = OneOf(hours, _with_counter(str(int(hour) - 12), "시"))
    minutes = OneOf(
        spaced_sequence(_integer_readings(minute, after="분"), OneOf("분", "")), *(["반"] if minute == "30" else [])
    )
    time = spaced_sequence(hours, minutes) if int(minute) else OneOf(hours, spaced_sequence(hours, minutes))
    if second:
        return OneOf(spaced_sequence(time, _with_counter(second, "초")), *([] if int(second) else [time]))
    as_ratio = (_integer_readings(hour), _separator_readings(":", SEPARATOR_READINGS[":"]), _integer_readings(minute))
    return OneOf(time, spaced_sequence(_with_counter(hour, "분"), _with_counter(minute, "초")), as_ratio)


def _read_slashed(match: re.Match[str], before: str, after: str) -> Spellings:
    first, second = match.groups()
    return OneOf(
        spaced_sequence(_with_counter(first, "월"), _integer_readings(second, after="일"), OneOf("일", "")),
        spaced_sequence(_integer_readings(second), "분", OneOf("의", "에"), _integer_readings(first)),
        (_integer_readings(first), _separator_readings("/", SEPARATOR_READINGS["/"]), _integer_readings(second)),
    )


def _read_rough_range(match: re.Match[str], before: str, after: str) -> Spellings | None:
    low, link, high, counter = match.groups()
    if not (readings := approximate_range_readings(int(low), int(high))):
        return None
    between = _separator_readings(link, SEPARATOR_READINGS.get(link.strip(), []), after=counter + after)
    in_full = (_integer_readings(low, after=counter + after), between, _integer_readings(high, after=counter + after))
    in_numbers = spaced_sequence(OneOf(*readings, in_full), *counter)
    if counter != "일":
        return in_numbers
    in_days = (DAY_COUNTS[int(low)], OneOf(OPTIONAL_SPACE, between), DAY_COUNTS[int(high)])
    return OneOf(in_numbers, in_days, *DAY_RANGES.get(int(low), ()))


def _read_separator(match: re.Match[str], before: str, after: str) -> Spellings | None:
    sign = match[0].strip()
    readings = SEPARATOR_READINGS[sign] if sign else []
    digits_around = sum(c.isdecimal() for side in (before[::-1], after) for c in takewhile(_is_in_serial, side))
    if sign in _GROUP_SEPARATORS and digits_around >= SHORTEST_WITH_PAUSES:
        return _separator_readings(match[0], [*PAUSES, *readings], may_close=True, after=after)
    return _separator_readings(match[0], readings, after=after) if sign else None


def _is_in_serial(character: str) -> bool:
    return character.isdecimal() or character.strip() in _GROUP_SEPARATORS


def _read_half_past(match: re.Match[str], before: str, after: str) -> Spellings | None:
    return OneOf(_with_counter("30", "분"), "반") if before.rstrip().endswith(("시", "시간")) else None


def _read_sign(match: re.Match[str], before: str, after: str) -> Spellings:
    return OneOf(*SIGN_READINGS[match[0]]), OPTIONAL_SPACE


def _read_unit(match: re.Match[str], before: str, after: str) -> Spellings | None:
    if len(match[0]) == 1 and match[0].isascii() and match[0].isalpha() and _DESIGNATION.search(before):
        return OPTIONAL_SPACE, OneOf(letter_names(match[0]), match[0])
    readings = UNIT_READINGS.get(fold(match[0].strip()))
    return (
        (OPTIONAL_SPACE, OneOf(*(spaced_sequence(*reading) for reading in readings), match[0].strip()))
        if readings
        else None
    )


_Reader = Callable[[re.Match[str], str, str], Spellings | None]
_ALONE, _ENDS = r"(?<!\d)(?<!\d[-./:])", r"(?![-./:]?\d)"
_RANGE_END = r"([1-9]\d{0,6})"
# Not the comma of 1,200, nor a space among the digits of a phone number.
_RANGE_LINK = r" ?[-~∼～·] ?|, |,(?!\d{3})|(?<!\d \d)(?<!\d\d) (?=\d+ ?[가-힣])"
_READERS: list[tuple[re.Pattern[str], _Reader]] = [
    (re.compile(pattern), reader)
    for pattern, reader in (
        (rf"{_ALONE}((?:19|20)?\d\d)([-./]) ?(1[0-2]|0?[1-9])\2 ?([0-3]?\d){_ENDS}", _read_date),
        (rf"{_ALONE}([0-2]?\d):([0-5]\d)(?::([0-5]\d))?(?!:?\d)", _read_clock),
        (rf"{_ALONE}(\d\d?)/(\d\d?){_ENDS}", _read_slashed),
        (rf"{_ALONE}([1-9])({_RANGE_LINK})([1-9]) ?(일)", _read_rough_range),
        (rf"{_ALONE}{_RANGE_END}({_RANGE_LINK}){_RANGE_END}(?![-.,]?\d)({_PLACE_WORDS})", _read_rough_range),
        (r"30 ?분", _read_half_past),
        (rf"(?<!\d)({'|'.join(map(str, DAY_COUNTS))}) ?일", _read_days),
        (
            rf"([{''.join(CURRENCY_READINGS)}]?)((?<!\d\.){_INTEGER}\.\d{{1,12}}(?!\.?\d)|{_INTEGER})({_PLACE_WORDS})",
            _read_amount,
        ),
        (
            rf"(?<=\d)(?: ?[{re.escape(''.join(SEPARATOR_READINGS))}] ?| )(?=\d)|(?<=[가-힣%]) ?[~∼～] ?(?=\d)",
            _read_separator,
        ),
        (rf"(?<![\w)])[{re.escape(''.join(SIGN_READINGS))}](?=\d)", _read_sign),
        (rf"(?<=[\d십백천만]) ?(?:{_UNIT})(?![A-Za-z])", _read_unit),
    )
]
# Where a reader can begin: at a digit, just before one or just after one.
_START = regex(r"\d|(?<=\d)[^가-힣]|[^\w\s](?= ?\d)|(?<=\d[십백천만])[^가-힣]")
# Spacing is free within an expression such as 3만 5천 원 or 3월 5일.
_SPACE_BEFORE = regex(r"(?<=[십백천만억조년월일시분제]) (?=\d)")
_SPACE_AFTER = regex(r" (?=[가-힣])")


def find_numbers(text: str) -> Iterator[SpellingSpan]:
    """Yield each number, date, time, sign and unit written in digits or symbols, with its readings."""
    end = position = 0
    while start := _START.search(text, position):
        span = _number_span_at(text, start.start(), end)
        if span:
            yield span
            end = span.end
        position = max(start.end(), end)


def reads_as(written: str, spoken: str) -> bool:
    """Return whether some reading of the numbers in `written` gives `spoken`, signs included.

    Spacing is free except between digits. The letters of a name such as MP3 may be read too.
    """
    parts: list[Spellings] = []
    end = 0
    for span in find_numbers(written):
        parts += *_with_letter_names(written[end : span.start]), OneOf(span.default, span.spellings)
        end = span.end
    if not parts:
        return False
    target = _without_spaces(spoken)
    reading = "".join(nearest_spellings([*parts, *_with_letter_names(written[end:])], target, _without_spaces))
    return _without_spaces(reading) == target and _DIGIT_RUN.findall(reading) == _DIGIT_RUN.findall(spoken)


def _with_letter_names(text: str) -> list[Spellings]:
    return [OneOf(c, letter_names(c)) if c.isascii() and c.isalpha() else c for c in text]


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _number_span_at(text: str, start: int, free_from: int) -> SpellingSpan | None:
    before = text[max(start - _CONTEXT, 0) : start]
    for pattern, read in _READERS:
        match = pattern.match(text, start)
        if not match or (readings := read(match, before, text[match.end() : match.end() + _CONTEXT])) is None:
            continue
        end = match.end()
        leading: Spellings = OPTIONAL_SPACE if before[-1:].isalpha() else ""
        trailing: Spellings = OPTIONAL_SPACE if text[end : end + 1].isalpha() else ""
        if start > free_from and _SPACE_BEFORE.match(text, start - 1):
            start, leading = start - 1, REMOVABLE_SPACE
        if _SPACE_AFTER.match(text, end):
            end, trailing = end + 1, REMOVABLE_SPACE
        return SpellingSpan("number", start, end, text[start:end], (leading, readings, trailing))
    return None
