"""How Korean reads a whole number, a string of digits or a rough range."""

from cpcer_desktop.core.notation.spans import JOINT, OneOf, Spellings, jointed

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
_DIGITS = (
    OneOf("공", "영"),
    *(OneOf(_SINO[digit], _NATIVE[digit], *("륙" if digit == 6 else "")) for digit in range(1, 10)),
)
PAUSES = ("에", "다시")
"""What is said between the groups of a long number."""
_PAUSE = OneOf(JOINT, (JOINT, OneOf(*PAUSES), JOINT))
SHORTEST_WITH_PAUSES, _SHORTEST_IN_GROUPS = 5, 7


def sino(value: int) -> Spellings:
    """15000 is 만 오천 or 일만 오천, and in mixed units 1만 5천 or 1만 5000."""
    if value < 10:
        return OneOf("육", "륙") if value == 6 else _SINO[value]
    place = next(place for place in _PLACES if place <= value)
    count, rest = divmod(value, place)
    part = _sino_or_digits if place > 10 else sino
    head = jointed(part(count), _PLACES[place])
    if count == 1 and place <= 10**4:
        head = OneOf(_PLACES[place], head)
    return jointed(head, part(rest)) if rest else head


def _sino_or_digits(value: int) -> Spellings:
    return OneOf(sino(value), str(value), f"{value:,}")


def native(value: int, *, before_counter: bool) -> list[Spellings]:
    """열둘, and before a counter 열두. Hundreds stay Sino-Korean: 백스무 명."""
    hundreds, tens, ones = value // 100 * 100, value // 10 % 10, value % 10
    if value >= 1000 or not (tens or ones):
        return []
    parts = [sino(hundreds)] if hundreds else []
    if tens:
        parts.append(OneOf("스물", "스무") if before_counter and (tens, ones) == (2, 0) else _NATIVE_TENS[tens])
    if ones:
        parts.append(OneOf(_NATIVE[ones], *_BEFORE_COUNTER.get(ones, ()) if before_counter else ()))
    return [jointed(*parts)]


def digit_by_digit(digits: str, between: Spellings = JOINT) -> Spellings:
    return jointed(*(_DIGITS[int(digit)] for digit in digits), between=between)


def serial(digits: str) -> Spellings:
    """A phone, card or account number. A long one falls into fours from the right, and each is read its own way."""
    between = _PAUSE if len(digits) >= SHORTEST_WITH_PAUSES else JOINT
    if len(digits) < _SHORTEST_IN_GROUPS:
        return _group(digits, between)
    groups = [digits[max(end - 4, 0) : end] for end in range(len(digits), 0, -4)][::-1]
    return jointed(*(OneOf(_group(group, between), _whole(group)) for group in groups), between=between)


def _group(digits: str, between: Spellings) -> Spellings:
    # Engines change script in mid-number. The last two digits stay together, or 12342 would pass for 1234이.
    ending = OneOf(digit_by_digit(digits[-2:], between), jointed(*digits[-2:], between=between))
    options = [jointed(*(OneOf(_DIGITS[int(digit)], digit) for digit in digits[:-2]), ending, between=between)]
    if digits != digits.lstrip("0"):
        options.append(_whole(digits))
    if len(digits) == 4:
        options.append(jointed(_whole(digits[:2]), _whole(digits[2:])))
    return OneOf(*options)


def _whole(digits: str) -> Spellings:
    """Leading zeros are always said: 0234 is 공 이백삼십사."""
    significant = digits.lstrip("0")
    zeros = [_DIGITS[0]] * (len(digits) - len(significant))
    return jointed(*zeros, *([sino(int(significant))] if significant else []))


def rough_range(low: int, high: int) -> list[Spellings]:
    """Neighbours said as one word: 이삼, 한두, 이삼십, 열두세. Other ranges have no such reading."""
    if low < 10 and str(high).rstrip("0") == str(low + 1):
        low *= high // (low + 1)  # 2~30 is short for 20~30
    step = high - low
    if step not in (1, 10, 100, 1000, 10**4, 10**5, 10**6) or low % step or not 1 <= low // step % 10 <= 8:
        return []
    digit = low // step % 10
    shared = low - digit * step
    if shared and (step > 1 or shared >= 100):
        return []
    readings = [jointed(*([sino(shared)] if shared else []), _SINO[digit], sino(high - shared))]
    if step == 1 and digit in _ROUGH_PAIRS:
        readings.append(jointed(_NATIVE_TENS[shared // 10], OneOf(*_ROUGH_PAIRS[digit])))
    return readings
