"""The category of an error, judged from the typed words and the right ones alone."""

import unicodedata
from typing import Literal

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.number_values import find_hangul_numbers
from cpcer_desktop.scoring.lazy_regex import regex

Category = Literal["misheard", "omitted", "added", "number", "spacing", "punctuation", "speaker"]

CATEGORY_LABELS: dict[Category, Message] = {
    "misheard": Message("Misheard"),
    "omitted": Message("Omitted"),
    "added": Message("Added"),
    "number": Message("Number"),
    "spacing": Message("Spacing"),
    "punctuation": Message("Punctuation"),
    "speaker": Message("Speaker"),
}

_NUMBER = regex(r"(?:(?<!\w)[-−])?\d+(?:[.:/~]\d+)*(?: ?%)?")
_THOUSANDS_SEPARATOR = regex(r"(?<=\d),(?=\d{3}(?!\d))")


def categorize(typed: str, right: str, *, is_other_speaker: bool = False) -> Category:
    """Return the category of the error that wrote `typed` where `right` was said.

    Pass whole words, since a part of a number or a word hides its shape. `is_other_speaker` says that the words were
    given to the wrong speaker, which decides the category only if the words themselves agree.
    """
    typed, right = unicodedata.normalize("NFKC", typed), unicodedata.normalize("NFKC", right)
    typed_letters, right_letters = _letters(typed), _letters(right)
    if is_other_speaker and typed_letters == right_letters:
        return "speaker"
    if "".join(typed.split()) == "".join(right.split()):
        return "spacing"
    if bool(typed_letters) != bool(right_letters):
        return "added" if typed_letters else "omitted"
    if _has_other_number(typed, right):
        return "number"
    if typed_letters == right_letters:
        return "punctuation"
    if _lacks_one_run(typed_letters, right_letters):
        return "omitted"
    return "added" if _lacks_one_run(right_letters, typed_letters) else "misheard"


def _letters(text: str) -> str:
    if (text := text.replace(" ", "")).isalpha():
        return text
    return "".join([character for character in text if unicodedata.category(character)[0] in "LNM"])


def _has_other_number(typed: str, right: str) -> bool:
    """Tell whether a number differs. Whole words that are missing or extra count as such, whatever they hold."""
    typed_words, right_words = typed.split(), right.split()
    if _lacks_one_run(typed_words, right_words) or _lacks_one_run(right_words, typed_words):
        return False
    # Many ordinary words read as numerals, so one in Hangul counts only against another in Hangul.
    if (typed_values := _spoken_numbers(typed)) and _spoken_numbers(right) not in ([], typed_values):
        return True
    return bool(_NUMBER.search(typed + right)) and _written_numbers(typed) != _written_numbers(right)


def _spoken_numbers(text: str) -> list[str]:
    return [value for _, value in find_hangul_numbers(text)]


def _written_numbers(text: str) -> list[str]:
    """Return each number in digits, with the Hangul place value that follows it, as in 3천 or 500만."""
    text = _THOUSANDS_SEPARATOR.sub("", text)
    numbers = []
    for match in _NUMBER.finditer(text):
        following = text[match.end() : match.end() + 3]
        place_value = following[: len(following) - len(following.lstrip("십백천만억조"))]
        numbers.append(match[0].replace(" ", "") + place_value)
    return numbers


def _lacks_one_run(shorter: str | list[str], longer: str | list[str]) -> bool:
    """Tell whether taking one run of items out of `longer` leaves `shorter`."""
    if (missing := len(longer) - len(shorter)) <= 0:
        return False
    shared = next((index for index, item in enumerate(shorter) if item != longer[index]), len(shorter))
    return shorter[shared:] == longer[shared + missing :]
