"""Find the numbers in a text, written in Hangul, English words or digits, and work out their values.

Words such as 이, 일 and 네 count as numbers only before a counter. A value includes whatever changes it: the sign, the
decimal point, place words and a percent sign.
"""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.tokens import Span

_HANGUL_DIGITS = {name: value for value, name in enumerate("영일이삼사오육칠팔구")} | {"공": 0, "륙": 6}
_NATIVE_ONES = "하나 한 첫,둘 두,셋 세 석,넷 네 넉,다섯,여섯,일곱,여덟,아홉"
_NATIVE_TENS = "열,스물 스무,서른,마흔,쉰,예순,일흔,여든,아흔"
_NUMERAL_VALUES = _HANGUL_DIGITS | {
    name: value * step
    for names, step in ((_NATIVE_ONES, 1), (_NATIVE_TENS, 10))
    for value, spellings in enumerate(names.split(","), 1)
    for name in spellings.split()
}
_PLACE_VALUES = {"십": 10, "백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
COUNTER = (
    "원|달러|퍼센트|프로|년|월|일|시|분|초|개|명|살|세|번|회|건|층|호|대|장|마리|병|잔|권|주|달|배|도|점|킬로|미터|그램"
)
BELOW_ZERO = "(?:영하|마이너스) ?"
_PART = "|".join(sorted([*_NUMERAL_VALUES, *_PLACE_VALUES], key=len, reverse=True))
_DIGIT, _NATIVE = (
    f"[{''.join(_HANGUL_DIGITS)}]",
    "|".join(name for name in _NUMERAL_VALUES if name not in _HANGUL_DIGITS),
)
_PARTICLE = r"(?:[이가은는을를의에으로도만씩입요째쯤간월]|부터|까지|짜리|(?!\w))"
# Before an amount, 한 is “about”, 네 is “yes” and 이 is “this”.
_NO_NUMERAL = f"[억조]|[한네] (?:{_DIGIT}|[십백천만])|이 {_DIGIT}[십백천만]"
_HANGUL_NUMBER = regex(
    rf"(?<![\w.,])(?P<sign>{BELOW_ZERO})?(?!{_NO_NUMERAL})"
    rf"(?P<numeral>(?:{_PART})(?: ?(?:{_PART})){{0,24}}?)(?!일 (?:{COUNTER}){_PARTICLE})"
    rf"(?P<gap> ?)(?!세 (?:{COUNTER}))"
    rf"(?=(?P<counter>{COUNTER}){_PARTICLE})"
)
# Without a space before the counter only these are numbers, so that 오일, 사원 and 세대 stay words.
_RUN_TOGETHER = regex(rf".*(?:\w[십백천만억]|[십백천만억]\w\w|[백천만]원$|^\w월$)|(?:{_NATIVE})+[시명개살번잔]$")
_HALF_PAST = regex(r"(?:(?<=시)|(?<=시 )|(?<=시간 ))반")
_PIECE = regex(rf"{_PART}|\d*\.?\d+")
_NUMERAL = regex(f"(?:{BELOW_ZERO})?(?:{_PART})")
# As long as a phone number. The 이 of 이에요 is none of it.
_SERIAL = regex(rf"(?<!\w){_DIGIT}(?:(?:[ -]|, |에 )?(?!이(?:[에고요라야다었며랑네죠]|구요)){_DIGIT}){{6,24}}")
_COUNTED = regex(
    rf"[{''.join(name[-1] for name in [*_NUMERAL_VALUES, *_PLACE_VALUES])}] ?(?:{COUNTER})|{_DIGIT}{{3}}|시간? ?반"
)


def may_have_hangul_numbers(text: str) -> bool:
    """Return whether the text could have a number in Hangul. This is a quick first test."""
    return _COUNTED.search(text) is not None


def opens_with_numeral(text: str, start: int) -> bool:
    return _NUMERAL.match(text, start) is not None


def find_hangul_numbers(text: str) -> Iterator[tuple[Span, str]]:
    """Yield the span and the value of each number written in Hangul."""
    if not may_have_hangul_numbers(text):
        return
    for match in _SERIAL.finditer(text):
        yield match.span(), numeral_value("".join(re.findall(_DIGIT, match[0])))
    for match in _HANGUL_NUMBER.finditer(_SERIAL.sub(lambda serial: "_" * len(serial[0]), text)):
        if match["gap"] or _RUN_TOGETHER.match(match["numeral"] + match["counter"]):
            yield (match.start(), match.end("numeral")), "-" * bool(match["sign"]) + numeral_value(match["numeral"])
    yield from ((match.span(), "30") for match in _HALF_PAST.finditer(text))


def numeral_value(numeral: str) -> str:
    """Return the value of a numeral in Hangul, digits or both: 1.5억 and 일억 오천만 are both 150000000."""
    parts = _PIECE.findall(numeral)
    if len(parts) > 1 and all(part in _HANGUL_DIGITS for part in parts):  # digit by digit
        return "".join(str(_HANGUL_DIGITS[part]) for part in parts)
    total = group = units = Decimal()
    for before, part in pairwise(["", *parts]):
        implied = before != "0"  # 만 alone is 일만
        if part not in _PLACE_VALUES:
            units += Decimal(_NUMERAL_VALUES.get(part, part))
        elif _PLACE_VALUES[part] < _PLACE_VALUES["만"]:
            group, units = group + (units or implied) * _PLACE_VALUES[part], Decimal()
        else:
            total, group, units = total + (group + units or implied) * _PLACE_VALUES[part], Decimal(), Decimal()
    return f"{(total + group + units).normalize():f}"


_ONES = (
    "zero,one first,two second,three third,four fourth,five fifth,six sixth,seven seventh,eight eighth,nine ninth,"
    "ten tenth,eleven,twelve,thirteen,fourteen,fifteen,sixteen,seventeen,eighteen,nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH_VALUES = {name: value for value, names in enumerate(_ONES.split(",")) for name in names.split()}
_ENGLISH_VALUES |= {name: 10 * tens for tens, name in enumerate(_TENS.split(), 2)}
ENGLISH_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_ENGLISH_WORD = rf"(?:{'|'.join([*_ENGLISH_VALUES, *ENGLISH_SCALES])})\b"
_ENGLISH_NUMBER = regex(rf"(?i)\b{_ENGLISH_WORD}(?:(?:[ -]| and | point ){_ENGLISH_WORD}){{0,16}}")


def find_english_numbers(text: str) -> Iterator[tuple[Span, str]]:
    """Yield the span and the value of each number in English words, so that “fifteen” can equal 15."""
    for match in _ENGLISH_NUMBER.finditer(text):
        whole, _, fraction = match[0].lower().replace("-", " ").replace(" and ", " ").partition(" point ")
        decimals = [word for word in fraction.split() if word in _ENGLISH_VALUES]
        scale = next((ENGLISH_SCALES[word] for word in fraction.split() if word in ENGLISH_SCALES), 1)
        digits = "".join(str(_ENGLISH_VALUES[word]) for word in decimals)
        size = f"{_english_integer(whole.split())}.{digits}".rstrip(".")
        yield match.span(), size if scale == 1 else str(round(float(size) * scale))


def _english_integer(words: list[str]) -> int:
    total = group = 0
    for word in words:
        if word in _ENGLISH_VALUES:
            is_a_year = 10 <= group < 100 and _ENGLISH_VALUES[word] >= 10  # twenty twenty
            group = group * (100 if is_a_year else 1) + _ENGLISH_VALUES[word]
        elif word == "hundred":
            group = (group or 1) * ENGLISH_SCALES[word]
        else:
            total, group = total + (group or 1) * ENGLISH_SCALES[word], 0
    return total + group


PERCENT = r"[%％]|퍼센트|프로(?![그젝필세모])|percent"
_CURRENCY = "[$₩€£¥]"
# After Hangul it is a hyphen, as in 코로나-19, unless something is counted.
_SIGN = rf"{BELOW_ZERO}|(?<![\dA-Za-z-])[-−－](?:(?<![가-힣].)|(?=[\d.,]{{1,20}} ?(?:{COUNTER}|{PERCENT})))"
_DIGITS = r"(?:(?<![\w.])\.)?\d+(?:[./．]\d+|[,，]\d{3}(?!\d))*"
# 조 is also an article of law or a team, and 만큼 is a particle.
_PLACE_WORD = r"(?:[십백천]?(?:만(?!큼)|억|조(?= ?(?:원|달러|\d{1,4}[천백억]|\d,\d{3}억)))|[십백천])"
_PLACE = rf"(?:{_PLACE_WORD}| {_PLACE_WORD}(?=[ \d]|{COUNTER}|(?!\w)))"
# A part of an amount may be in Hangul: 삼만 5천 원, 1억 오천만 원. 만 5세 is an age.
_HEAD = r"(?<!\w)(?:[일이삼사오육칠팔구십백천]{0,8}[만억] ?){1,2}(?=[\d,]{1,20} ?(?:[십백천원]|만(?!큼)))"
_TAIL = rf"(?<=[만억]) ?(?:[일이삼사오육칠팔구]?[십백천]){{1,3}}만?(?={COUNTER}|(?!\w))"
_DIGIT_NUMBER = regex(
    rf"(?P<sign>{_SIGN})?{_CURRENCY}?"
    rf"(?P<digits>(?:{_HEAD})?{_DIGITS}(?:{_PLACE}(?: ?{_DIGITS}{_PLACE}){{0,7}}(?: ?{_DIGITS}(?= ?원)|{_TAIL})?)?"
    rf"(?: (?P<scale>{'|'.join(ENGLISH_SCALES)})\b)?)"
    rf"(?P<percent> ?(?:{PERCENT}))?"
)
_NO_AMOUNT = regex(r"/|\.\d+\.|\d{21}")
_HAS_DIGIT, _HANGUL = regex(r"\d"), regex("[가-힣]")
_CURRENCY_NAMES = {"달러": "$", "불": "$", "dollar": "$", "원": "₩", "유로": "€", "euro": "€", "엔": "¥", "파운드": "£"}
_CURRENCY_SIGN, _CURRENCY_NAME = regex(_CURRENCY), regex(f" ?({'|'.join(_CURRENCY_NAMES)})")


class Currency(NamedTuple):
    """The currency of an amount, and whether it is written as a word or as a sign.

    A sign is not scored, so its loss must be reported as a changed number. A lost word is an ordinary error.
    """

    sign: str = ""
    is_word: bool = True

    def agrees_with(self, other: "Currency") -> bool:
        return self.sign == other.sign or (self.is_word and other.is_word and not (self.sign and other.sign))


def currency_of(text: str, number: Span) -> Currency:
    """Return the currency that is written in or just after a number's span."""
    if sign := _CURRENCY_SIGN.search(text, *number):
        return Currency(sign[0], is_word=False)
    return Currency(_CURRENCY_NAMES[name[1]]) if (name := _CURRENCY_NAME.match(text, number[1])) else Currency()


def find_digit_numbers(text: str) -> Iterator[tuple[Span, Span, str]]:
    """Yield for each number in digits the span of its digits, the span of all of it, and its value."""
    for match in _DIGIT_NUMBER.finditer(text) if _HAS_DIGIT.search(text) else ():
        first = match.start("sign" if (match["sign"] or "")[:1].isalpha() else "digits")
        yield (first, match.end("digits")), match.span(), _digit_number_value(match)


def _digit_number_value(match: re.Match[str]) -> str:
    size = unicodedata.normalize("NFKC", match["digits"]).replace(",", "").removesuffix(f" {match['scale']}")
    if (match["scale"] or _HANGUL.search(size)) and not _NO_AMOUNT.search(size):
        size = f"{(Decimal(numeral_value(size)) * ENGLISH_SCALES.get(match['scale'], 1)).normalize():f}"
    return "-" * bool(match["sign"]) + size + "%" * bool(match["percent"])
