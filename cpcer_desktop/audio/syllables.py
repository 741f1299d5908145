"""Split a transcript into its written words, and each word into the syllables that were spoken for it.

Typed and heard text are compared by syllables, because the two differ freely in spacing, punctuation and digits.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cpcer_desktop.scoring.notation.korean_readings import find_numbers
from cpcer_desktop.scoring.notation.spellings import usual_spelling
from cpcer_desktop.scoring.notation.transcription_tags import TagFinder
from cpcer_desktop.scoring.transcript import Transcript

_WORD = re.compile(r"\S+")
_DIGIT = re.compile(r"\d")
_SYLLABLE = re.compile(
    r"[가-힣ぁ-ヿ一-鿿]|\d|[b-df-hj-np-tv-xz]*[aeiouy]+(?:[b-df-hj-np-tv-xz]+e?\b)?|[^\W\d_가-힣ぁ-ヿ一-鿿]{1,3}"
)
# What stands in brackets by itself describes the sound, and is not speech: [회의 중단], (자료를 보며).
_REMARK = re.compile(r"(?<!\S)(?:\([^()]{1,80}\)|\[[^\[\]]{1,80}\]|<[^<>]{1,80}>)(?![^\s.,?!])")
_SCRIPTS = {"ko": "[가-힣ᄀ-ᄒ]", "ja": "[ぁ-ヿ]", "zh": "[一-鿿]", "ru": "[а-я]{1,3}", "en": "[a-z]{1,4}"}
_SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH_POWERS = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ENGLISH_NUMBER = re.compile(r"\d{1,3}(?:,\d{3}){1,3}|\d{1,12}")


class WrittenWord(NamedTuple):
    """A run of non-space characters, at `offset` in the text of the utterance with the index `utterance`.

    `plain` is the word without transcription tags. A word that is only a tag or punctuation has no syllables.
    """

    text: str
    utterance: int
    offset: int
    plain: str
    syllables: tuple[str, ...]


def language_of(transcript: Transcript) -> str:
    """Return Whisper's code for the language that the transcript's script suggests. Without letters, it is Korean."""
    text = " ".join(utterance.text[:2000] for utterance in transcript.utterances[:2000]).lower()
    counts = {language: len(re.findall(letters, text)) for language, letters in _SCRIPTS.items()}
    # Korean and Japanese are written with Latin and Chinese words among them, but not the other way round.
    counts["ko"] *= 3
    counts["ja"] *= 3
    return max(counts, key=counts.__getitem__)


def ordinary_pace(language: str) -> float:
    """Return the syllables in a second of ordinary speech, not counting pauses."""
    return 6.2 if language in ("ko", "ja") else 5.0


def written_words(transcript: Transcript, language: str) -> list[WrittenWord]:
    """Return the words in the order of speaking: by time where every utterance has one, else as written."""
    utterances = transcript.utterances
    order = list(range(len(utterances)))
    if transcript.is_timed:
        order.sort(key=lambda index: utterances[index].start or 0.0)
    find_tags = TagFinder("spoken", "any", (utterance.text for utterance in utterances))
    words = []
    for index in order:
        text = utterances[index].text
        # A mask stands for words that we cannot know.
        tags = [(tag.start, tag.end, "" if tag.kind == "mask" else tag.default) for tag in find_tags(text)]
        remarks = [(*remark.span(), "") for remark in _REMARK.finditer(text)]
        spans = [word.span() for word in _WORD.finditer(text)]
        plain = list(_replaced(text, spans, tags + [span for span in remarks if not _overlaps(span, tags)]))
        for (start, end), plain_word in zip(spans, plain, strict=True):
            words.append(WrittenWord(text[start:end], index, start, plain_word, syllables_of(plain_word, language)))
    return words


@lru_cache(maxsize=50_000)
def syllables_of(word: str, language: str) -> tuple[str, ...]:
    """Return a word's syllables with its digits read out. A Hangul syllable is spelled in jamo."""
    word = unicodedata.normalize("NFKC", word)
    if _DIGIT.search(word):
        if language == "ko":
            for number in reversed(list(find_numbers(word))):
                word = word[: number.start] + usual_spelling(number.spellings) + word[number.end :]
        elif language == "en":
            word = _ENGLISH_NUMBER.sub(lambda number: f" {_english_number(int(number[0].replace(',', '')))} ", word)
    letters = word.lower().replace("'", "").replace("’", "")
    return tuple(unicodedata.normalize("NFD", syllable) for syllable in _SYLLABLE.findall(letters))


def _english_number(value: int) -> str:
    for power, name in _ENGLISH_POWERS:
        if value >= power:
            count, rest = divmod(value, power)
            return f"{_english_number(count)} {name} {_english_number(rest) if rest else ''}"
    if value < 20:
        return _SMALL_NUMBERS.split()[value]
    return f"{_TENS.split()[value // 10]} {_english_number(value % 10) if value % 10 else ''}"


def _overlaps(span: tuple[int, int, str], others: Iterable[tuple[int, int, str]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end, _ in others)


def _replaced(text: str, words: Sequence[tuple[int, int]], replacements: list[tuple[int, int, str]]) -> Iterator[str]:
    """Yield each word after the replacements. The words of a replacement are shared among those that it covers."""
    if not replacements:
        yield from (text[start:end] for start, end in words)
        return
    characters = list(text)
    for start, end, replacement in replacements:
        places = [word.start() for word in _WORD.finditer(text, start, end)] or [start]
        characters[start:end] = [""] * (end - start)
        parts = replacement.split()
        for number, part in enumerate(parts):
            place = places[number * len(places) // len(parts)]
            characters[place] = f"{characters[place]} {part}".lstrip()
    yield from ("".join(characters[start:end]) for start, end in words)
