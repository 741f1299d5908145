"""Find times, counters, markup and page headers that recur in a sample of the parsed speech.

The size of the sample is bounded, so the checks cost little on any file.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from cpcer_desktop.formats.parse_context import Line
from cpcer_desktop.formats.speaker_names import LETTERS_USED_AS_SYMBOLS
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech
from cpcer_desktop.scoring.transcript import Utterance, source_lines

_Item = TypeVar("_Item")

_KEPT_LINE_END_CHARACTERS = 45
_TRANSCRIPTION_TAG = regex(
    r"\([^()\n]{0,60}\)/\([^()\n]{0,60}\)|\(\([^()\n]{0,60}\)\)|&[a-z][a-z-]*\d*&|\{[a-z]{3,12}ing\}|@(?:이름|상호명?|주소)\d*"
    r"|\((?:NO|SN|SP|FP):[^()\n]{0,40}\)|/\([a-z]+\)|(?<!\S)[blnuo]/(?!\S)"
)


class PatternHit(NamedTuple):
    """The first occurrence of a recurring pattern: its line's index in the sample, and its text."""

    position: int
    example: str


class SpeechSample:
    """A bounded sample of the lines that were read as speech, with their line numbers."""

    def __init__(self, numbers: list[int], text: str, *, is_sentence_list: bool) -> None:
        self.line_numbers = numbers
        self.text = text
        self.lines = text.split("\n")
        self.is_sentence_list = is_sentence_list
        """Of sentences that have nothing to do with each other, and are often made from one pattern."""

    @classmethod
    def from_utterances(cls, utterances: Sequence[Utterance], size: int, characters: int) -> "SpeechSample":
        """Sample at most `size` lines. If they exceed `characters` in all, long lines keep only their two ends."""
        lines = _sample_blocks(
            [line for utterance in _sample_blocks(utterances, size) for line in source_lines(utterance)], size
        )
        longest = max(characters // max(len(lines), 1), 2 * _KEPT_LINE_END_CHARACTERS)
        text = "\n".join(
            line_text
            if len(line_text) <= longest
            else f"{line_text[: longest - _KEPT_LINE_END_CHARACTERS]} … {line_text[-_KEPT_LINE_END_CHARACTERS:]}"
            for _, _, line_text in lines
        )
        if any(sign in text for sign in "(&{@/"):  # Transcription tags have their own notice and option.
            text = _TRANSCRIPTION_TAG.sub("…", text)
        if any(letter in text for letter in LETTERS_USED_AS_SYMBOLS):
            text = text.translate(str.maketrans(LETTERS_USED_AS_SYMBOLS))
        is_sentence_list = all(utterance.id is not None for utterance in utterances[:size])
        return cls([number for number, _, _ in lines], text, is_sentence_list=is_sentence_list)

    def without_common_opening(self) -> "SpeechSample | None":
        """Return the sample without a word such as `Speaker` that opens most lines, or `None` if there is none.

        Such a word may hide a name or a time after it.
        """
        word, count = Counter(line.partition(" ")[0] for line in self.lines).most_common(1)[0]
        if count < 3 or self.share(count) < 0.6:
            return None
        text = "\n".join(line.removeprefix(f"{word} ") for line in self.lines)
        return SpeechSample(self.line_numbers, text, is_sentence_list=True)

    @cached_property
    def has_digits(self) -> bool:
        return self.has_any("0123456789")

    def has_any(self, characters: str) -> bool:
        """Return whether the sample contains any of these characters."""
        return any(character in self.text for character in characters)

    def share(self, count: int) -> float:
        """Return a count as a share of the sample's lines."""
        return count / len(self.lines)

    def line_index_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset)


def mostly_increases(values: Sequence[float]) -> bool:
    """Return whether values increase as timestamps or page numbers do, allowing an occasional step back."""
    steps = [later - earlier for earlier, later in pairwise(values)]
    return any(step > 0 for step in steps) and sum(step < 0 for step in steps) <= len(steps) // 5


def _sample_blocks(items: Sequence[_Item], size: int) -> Sequence[_Item]:
    """Return at most `size` items: two thirds from the beginning, and the rest from the middle and the end."""
    if len(items) <= size:
        return items
    later = size // 6
    first = size - 2 * later
    middle = (len(items) + first) // 2 - later
    return [*items[:first], *items[middle : middle + later], *items[-later:]]


_CLOCK = regex(r"\d(?<![\d:.]\d)\d{0,2}(?:[:：]\d\d){1,3}(?:[.,;]\d{1,9})?(?![\d:]\d)")
_STAMP = regex(
    r"(?=[\d\[(<{])(?<![\d.,])(?:0\d(?:[.'_;-]\d\d){2}|0\d?['′]\d\d|0\d ?[분m] ?\d\d ?[초s]"
    r"|0\d시간? ?\d\d분 ?\d\d초|\d+m\d+s|\d+ ?ms\b"
    r"|\d+\.\d+s\b|\d+\.\d\d+ ?(?:-+>?|[~,_]) ?\d+\.\d\d+(?![\w%])|[\[(<{]\d+(?:\.\d+)? ?[-~,_] ?\d+(?:\.\d+)?[\])>}]"
    r"|<\|?\d+\.\d+\|?>|(?<=start )\d+\.\d+|\d+:\d{3,4} ?(?:초|분|sec|min))"
)
_BRACKETED_CLOCK = regex(
    r"\[[^\[\]\d\n]{0,20}+(?:\d?\d:)?\d\d:\d\d(?:[.,]\d+)?\]"
    r"|\([^()\d\n]{0,20}+(?:\d?\d:\d\d|0[0-5]):\d\d(?:[.,]\d+)?\)"
)
_IN_A_STAMP = regex(r"\d(?:[-~,_.'′;:] ?\d| ?[ms분]| [-~,_])")
_DIGITS = regex(r"\d++(?:\.\d++)?")
_SPOKEN_NUMBER = regex(r"^#[:：]#$|#(?! ?(?:초|분 ?#초)(?![가-힣]))[%가-힣]|^[$₩]|^#,#|#-#-#(?!\S)")
_JOINED_COUNTER = regex(r"\W{0,2}\d++(?:\.\d++)?[^\w\s%~,](?=[^\W\d])")
_LAST_BRACKET = regex(r"(?<!\S)[(\[][^()\[\]]++[)\]]$")
_TIME_IN_WORDS = regex(r"\D{0,16}?\d{1,4}+[시분초][^\d\n]{0,4}\d{1,4}+[분초]")
_WHOLE_NUMBER = regex(r"\d++")
_LETTER = regex(r"[^\W\d_]")
_LATIN_CODE = regex(r"(?=.*\d)(?=.*[A-Za-z])[\w./\\-]{6,}", re.ASCII)
_OPENERS = "[(<{［（【〈《|"
_LONGEST_TOKEN = 40
_MAX_SPACES_NEAR_START = 3
_MANY_OCCURRENCES = 8


def find_times(sample: SpeechSample) -> PatternHit | None:
    """Return the first of the timestamps that recur in the sample, or `None`."""
    if not sample.has_digits:
        return None
    stamps = list(_STAMP.finditer(sample.text)) if _IN_A_STAMP.search(sample.text) else []
    values = [float(_digits(stamp[0])[:15]) for stamp in stamps]
    if _are_enough(len(stamps), sample) and (mostly_increases(values) or sample.share(len(stamps)) >= 0.45):
        return PatternHit(sample.line_index_at(stamps[0].start()), stamps[0][0])
    places: dict[tuple[str, str], list[re.Match[str]]] = {}
    for clock in _CLOCK.finditer(sample.text) if sample.has_any(":：") else ():
        if place := _clock_context(clock):
            places.setdefault(place, []).append(clock)
    for (where, _), clocks in places.items():
        if _are_timestamps([clock[0] for clock in clocks], where, sample):
            return PatternHit(sample.line_index_at(clocks[0].start()), clocks[0][0])
    return None


def first_bracketed_clock(utterances: Sequence[Utterance]) -> Line | None:
    """Return the first clock time in brackets in any utterance, or `None`.

    Nobody says [00:04:10], so one is enough. Typists insert them only now and then, so a sample would miss them.
    """
    timed = (utterance for utterance in utterances if ":" in utterance.text and _BRACKETED_CLOCK.search(utterance.text))
    lines = (line for utterance in timed for line in source_lines(utterance))
    return next(
        (Line(number, 0, clock[0]) for number, _, text in lines if (clock := _BRACKETED_CLOCK.search(text))), None
    )


def _digits(written: str) -> str:
    return "".join(filter(str.isdecimal, written))


def _are_enough(count: int, sample: SpeechSample) -> bool:
    return count > 2 or (count == 2 and len(sample.lines) <= 6)


def _clock_context(clock: re.Match[str]) -> tuple[str, str] | None:
    """Return where in its line a clock time stands, and the symbol before it.

    Return `None` if a particle after it makes it part of a sentence.
    """
    text, (start, end) = clock.string, clock.span()
    before, after = text[max(start - 60, 0) : start].rpartition("\n")[2], text[end : end + 3].partition("\n")[0]
    sign = before.rstrip()[-1:]
    if (
        after[:1].isalpha()
        and not after.upper().startswith(("AM", "PM", "Z"))
        and not clock[0].startswith(("0:", "00"))
    ):
        return None
    if sign and sign in _OPENERS:
        return "bracket", sign
    if not _LETTER.search(before) or (
        not _LETTER.search(after) and "\n" in text[end : end + 4] + "\n" * (end + 4 > len(text))
    ):
        return "edge", "" if sign.isalnum() else sign
    return "near" if before.count(" ") <= _MAX_SPACES_NEAR_START else "inside", "" if sign.isalnum() else sign


def _are_timestamps(clocks: list[str], where: str, sample: SpeechSample) -> bool:
    """Return whether clock times are timestamps and not speech.

    People say round times of day, match results and verse numbers. Timestamps start at zero or have seconds.
    """
    if not _are_enough(len(clocks), sample):
        return False
    seconds = [parse_time(clock.replace(";", ":")) or 0.0 for clock in clocks]
    from_zero = sum(clock.startswith(("0:", "00")) for clock in clocks) > 1
    exact = all(len(clock) > len("00:00") for clock in clocks)
    if from_zero or (exact and where in ("bracket", "edge")):
        return mostly_increases(seconds) or sample.share(len(clocks)) >= 0.3
    if not exact and all(clock[-1] in "05" for clock in clocks):
        return where == "bracket" and mostly_increases(seconds) and sample.share(len(clocks)) >= 0.45
    min_share = {"bracket": 0.0, "edge": 0.15, "near": 0.45, "inside": 0.75}[where] / (2 if len(clocks) > 9 else 1)
    return (
        len(clocks) > 2 + (where == "near")
        and (mostly_increases(seconds) or len(set(clocks)) == 1)
        and sample.share(len(clocks)) >= min_share
    )


def find_numbers(sample: SpeechSample) -> PatternHit | None:
    """Return the first of a series of line numbers, seconds, confidences or ids, or `None`.

    In such a series, the first or last words of many lines differ only in their digits.
    """
    if not sample.has_digits or sum(_LETTER.search(line) is not None for line in sample.lines) * 3 < len(sample.lines):
        return None
    shapes: dict[tuple[int, str], list[PatternHit]] = {}
    for edge, hit in _edge_words_with_digits(sample):
        shape = "code" if _LATIN_CODE.fullmatch(hit.example) else _DIGITS.sub("#", hit.example)
        shapes.setdefault((edge, shape), []).append(hit)
    for (edge, shape), tokens in shapes.items():
        share = sample.share(len(tokens))
        is_bracketed = shape[0] in "([" and shape[-1] in ")]"
        is_spoken = _SPOKEN_NUMBER.search(shape) or (edge and shape[-1] in ".?!")
        if (
            is_spoken
            and not is_bracketed
            and (sample.is_sentence_list or len(tokens) < _MANY_OCCURRENCES or share < 0.9)
        ):
            continue
        if len(tokens) < 3 or share < 0.2 or len({token.example for token in tokens}) == 1:
            continue
        values = [float(_DIGITS.findall(token.example)[-1 if shape == "code" else 0][:15]) for token in tokens]
        are_few = len(tokens) < _MANY_OCCURRENCES and tokens[0].example.isdecimal()
        if are_few and len(set(values)) * 2 > len(values) and (edge or not mostly_increases(values)):
            continue  # A sum, a score or a price.
        is_list = shape in ("#.", "#)", "(#)") and not all(
            sample.lines[line_index] == word for line_index, word in tokens
        )
        is_column = (
            len(tokens) >= (_MANY_OCCURRENCES if (edge, shape) == (1, "#") else 4)
            and share >= 0.75
            and not shape.endswith("초")
        )  # unlike a countdown
        if is_column or (
            not is_list and mostly_increases(values) and (len(tokens) > 3 or share >= (1 if shape == "#" else 0.45))
        ):
            return tokens[0]
    return None


def find_times_in_words(sample: SpeechSample) -> PatternHit | None:
    """Return the first of a series of times such as “2시 5분” or “3초부터 7초까지”, or `None`.

    People say such times too, but do not begin line after line with them.
    """
    openings: dict[str, list[PatternHit]] = {}
    for position, line in enumerate(sample.lines if sample.has_digits else ()):
        if match := _TIME_IN_WORDS.match(line):
            openings.setdefault(_DIGITS.sub("#", match[0]), []).append(PatternHit(position, match[0]))
    for alike in openings.values():
        gaps = {later.position - earlier.position for earlier, later in pairwise(alike)}
        values = [float("".join(digits.zfill(4) for digits in _WHOLE_NUMBER.findall(hit.example))) for hit in alike]
        is_regular = len(alike) >= _MANY_OCCURRENCES or (len(gaps) == 1 and sample.share(len(alike) * min(gaps)) >= 1)
        if len(alike) > 3 and is_regular and sample.share(len(alike)) >= 0.3 and mostly_increases(values):
            return alike[0]
    return None


def _edge_words_with_digits(sample: SpeechSample) -> Iterator[tuple[int, PatternHit]]:
    for position, line in enumerate(sample.lines):
        if _DIGITS.search(line):
            first, _, rest = line.replace("\t", " ").partition(" ")
            first = counter[0] if (counter := _JOINED_COUNTER.match(first)) else first
            last = bracket[0] if (bracket := _LAST_BRACKET.search(rest[-_LONGEST_TOKEN:])) else rest.rpartition(" ")[2]
            for edge, word in enumerate((first, last)):
                if len(word) <= _LONGEST_TOKEN and _DIGITS.search(word):
                    yield edge, PatternHit(position, word)


_MARKUP = regex(
    r"</[A-Za-z][\w:-]*+>|<[A-Za-z][\w:-]*+(?:\s[^<>=\n]{1,40}+=|\s?/>)|<(?:br|p|li|div|td)>|\[/[a-z]+\]|&(?:[a-z]{2,6}|#\d{2,6});"
    r"|\\[A-Za-z]++[{\d]|\\u[\da-f]{4}|\\[nN]|\{[\\/][^{}\n]{1,40}\}|\{\d++\}|[\"'][A-Za-z_]\w*+[\"']\s?:|<\|\w++\|>"
    r"|, (?:text|speaker|start|end|time)\w*+:"
    r"|(?<![\w?&/])[A-Za-z_]{2,20}+\s?=\s?[\"'\w]|\*\*[^*\s][^*\n]{0,60}\*\*|\]\((?:https?:|#)|[▁Ġ]"
)
_MARKUP_CHARACTERS = "<[&\\{:=*▁Ġ"
_CELLS = regex(r"^.*?(?:\S[ ]*+[\t|│¦^][ ]*+\S|\w;\w.*;|[^\W\d],[^\W\d].*\S,\S|[\"'\d],\s?[\"']).*", re.MULTILINE)
_TWO_ROWS = regex(r"^([^\t\n]++\t[^\n]++)\n[^\t\n]++\t", re.MULTILINE)
_PAGE_NUMBER = regex(r"(?<![\w.,:])\d{1,4}+(?:(?=쪽|면|페이지|頁)|(?![\w%]|[.,:]\d))|(?<=[pP]\.)\d{1,4}+")
_ONLY_A_PAGE = regex(r"\W*(?:(?i:page|p)\W*|페이지\W*)?#\W*(?:(?:of )?#\W*)?(?:쪽|면|페이지|頁)?\W*")
_NAMES_A_DOCUMENT = regex(
    r"[회의취기사]록\b|대외비|속기|주식회사|㈜|©|\d{4}[-.년] ?\d|제\d+[회차호]|www\."
    r"|confidential|copyright|transcript|rights reserved",
    re.IGNORECASE,
)
_SHORTEST_HEADER, _LONGEST_HEADER = 5, 100
_MIN_PAGE_LINES = 8
_SENTENCE_ENDINGS = ("다.", "요.", "니다", "요", "?")
_HEADER_LINES = 3


def find_markup(sample: SpeechSample) -> PatternHit | None:
    """Return the first of the tags, fields or table cells that recur in the sample, or `None`."""
    matches = list(_MARKUP.finditer(sample.text)) if sample.has_any(_MARKUP_CHARACTERS) else []
    if len(matches) > 1 and sample.share(len(matches)) >= (0.02 if len(matches) > 3 else 0.3):
        return PatternHit(sample.line_index_at(matches[0].start()), matches[0][0])
    if "\t" in sample.text and (table := _TWO_ROWS.search(sample.text)):
        return PatternHit(sample.line_index_at(table.start()), table[1])
    if not sample.has_any("\t|│¦^;,"):
        return None
    if not any(_CELLS.match(line[:200]) for line in sample.lines[len(sample.lines) // 2 :][:6]):
        return None
    rows = [position for position, line in enumerate(sample.lines) if _CELLS.match(line[:200])]
    return PatternHit(rows[0], sample.lines[rows[0]]) if len(rows) > 2 and sample.share(len(rows)) >= 0.6 else None


def find_page_headers(sample: SpeechSample) -> PatternHit | None:
    """Return the first of a series of lines that recur at intervals, equal but for a rising page number."""
    if sample.is_sentence_list:
        return None
    alike: dict[str, list[int]] = {}
    for position, line in enumerate(sample.lines):
        if len(line) <= _LONGEST_HEADER and not line.endswith(_SENTENCE_ENDINGS):
            shape = _PAGE_NUMBER.sub("#", line) if sample.has_digits else line
            # Odd and even pages have their number on opposite sides.
            alike.setdefault(shape if _ONLY_A_PAGE.fullmatch(shape) else shape.strip("# "), []).append(position)
    for shape, positions in alike.items():
        if (
            len(positions) > 1
            and not ends_a_sentence(sample.lines[positions[0]])
            and _are_headers(shape, positions, sample)
        ):
            return PatternHit(positions[0], sample.lines[positions[0]])
    return None


def _are_headers(shape: str, positions: list[int], sample: SpeechSample) -> bool:
    gaps = [later - earlier for earlier, later in pairwise(positions)]
    if min(gaps) < 2 or not shape:
        return False
    numbers = [list(map(int, _PAGE_NUMBER.findall(sample.lines[position]))) for position in positions]
    if any(_counts_pages(list(column)) for column in zip(*numbers, strict=False)):
        is_clear = shape != "#" and (_ONLY_A_PAGE.fullmatch(shape) or _NAMES_A_DOCUMENT.search(shape))
        return len(positions) > 2 or bool(is_clear)
    if len(shape) < _SHORTEST_HEADER or len({sample.lines[position] for position in positions}) > 1:
        return False
    if is_ordinary_speech(shape) or _is_a_refrain(positions, sample):
        return False
    if _NAMES_A_DOCUMENT.search(shape):
        return len(positions) > 2 or min(gaps) >= _MIN_PAGE_LINES / 2
    median_gap = sorted(gaps)[len(gaps) // 2]
    return (
        len(gaps) > 1
        and not shape.endswith(".")
        and median_gap >= _MIN_PAGE_LINES
        and sum(abs(gap - median_gap) <= median_gap / 8 for gap in gaps) > len(gaps) * 0.7
    )


def _counts_pages(numbers: list[int]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return mostly_increases(numbers) and sum(0 < step <= 2 for step in steps) * 3 >= len(steps) * 2


def _is_a_refrain(positions: list[int], sample: SpeechSample) -> bool:
    """Return whether the lines around a recurring line recur with it, more than a header's few lines would."""
    first, second = positions[:2]
    reach = range(-min(first, _HEADER_LINES), min(len(sample.lines) - second, _HEADER_LINES + 1))
    return sum(sample.lines[first + step] == sample.lines[second + step] for step in reach) > _HEADER_LINES
