"""Find speakers' names that were read as speech, and speaker labels that are not names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cpcer_desktop.formats.parse_checks.line_patterns import PatternHit, SpeechSample
from cpcer_desktop.formats.speaker_names import (
    FULL_NAME,
    TWO_WORD_NAME,
    are_alternating_speakers,
    is_metadata_label,
    is_numbered_speaker,
    is_sound_tag,
    is_status_label,
    is_surely_a_person,
    looks_like_name,
)
from cpcer_desktop.formats.tables.headers import header_role
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.stopwords import is_ordinary_speech
from cpcer_desktop.scoring.transcript import Utterance, source_lines

_SYMBOL = r"(?:[^\w\s.,?!…~'’%+。、♪♫♬]|_(?![^\W_]))"
"""Matches a symbol that ordinary sentences do not use."""
_NAME = r"(?P<name>[^\W_]\w{0,19}+(?:(?:\. ?|[ '’]|-(?=\w))\w{1,20}+){0,3}?)"
_GAP = r"(?:\t| {2}|\u3000)"
_WITHIN_A_WORD = r"(?<=\w)[-·&]\w|(?<=\d)[:：/]\d|(?<=\w)\([^()\n]{1,30}\)[가-힣,.]"
_ANY_SYMBOL = regex(r"[^가-힣a-zA-Z0-9 .,?!…'’]|  |\.\.\.")
_PARTICLE = r"(?<=[^\w\s:：])(?:[은는이가을를도의에와과로]|에서|으로|이라[고는]|라[고는]|입니다)(?!\w)"
_LEADING = regex(
    rf"^(?P<open>(?:{_SYMBOL}|[_~+%]){{1,8}}+ ?)?{_NAME}"
    rf"(?P<close>(?!{_WITHIN_A_WORD}) ?{_SYMBOL}{{1,8}}+(?!{_PARTICLE})|{_GAP}| ?~+ | ?\.{{3,}} |(?(open)[+%]|(?!)))",
    re.MULTILINE,
)
_TRAILING = regex(
    rf"(?=[\W_])(?P<open>(?!{_WITHIN_A_WORD}"
    rf"|(?<=\w)[-/*>\])」』》〉”\"] |(?<=\w)[」』》〉”\"]){_SYMBOL}{{1,4}}+ ?|{_GAP})"
    rf"{_NAME}(?P<close> ?{_SYMBOL}{{0,4}}+)$",
    re.MULTILINE,
)
_INLINE = regex(r"(?<= )(?P<open>[\[(<【]?)(?P<name>[^\W\d_]\w{0,15}+(?: \d\d?)?)(?P<close>[\])>】]| ?[:：](?![\d/]))")
_FIRST_WORDS = [
    regex(
        rf"(?:[^\w\n]|_){{0,4}}+({TWO_WORD_NAME}|{full_name}[^\W_]++(?:_\d++)?(?: \d\d?(?= ))?)"
        r"(?:[.,_]? (?![씨님]\b)|[^\w\s'’]{1,3}(?=\w)|'' | ?님\w? |(?<=[가-힣])')"
    )
    for full_name in ("", f"{FULL_NAME}|")
]
_CAPITAL = regex(r"[A-Z][A-Za-z]++ [A-Z]")
_LAST_WORDS = regex(r"([\w'’]++)[^\w'’]++([\w'’]*+)")  # of a reversed line
_SYMBOLS_AROUND_NAME = regex(r"^\W+|[^\w.?!…]+$")
_MORE_THAN_A_NAME = regex(
    r"[|\t=]|\d[:：]\d\d|\d{4}[-./년] ?\d|^\W*\d+\.\d+\s|[\]>] ?\S|^[\"'{<].*[\"'>]$|\w,\w|\( ?\d"
)
_NUMBERS = regex(r"\d+")
_CREDIT_LABEL = regex(
    r"\W*(?:방송|진행|대담|출연자?|연출|제작|정리|사진|출처|자막|번역|kind|hosts?|guests?)", re.IGNORECASE
)
_METADATA_VALUE = regex(
    r"https?://|(?:.{0,40}[:：] ?)?\d{4} ?[-./년] ?\d\d? ?[-./월] ?\d|\S{1,80}(?:\.(?:wav|mp[34]|m4a)|@[\w.]+)$"
)
_TURNS_CHECKED_AT_EACH_END = 12
_LONGEST_LABEL = 28
_MIN_LINES_TO_RULE_OUT_ADDRESS = 8
_FIELD_ROLES = ("text", "start", "end", "duration")


class _EdgeWord(NamedTuple):
    """The first or the last word of a line, with the word next to it."""

    position: int
    word: str
    neighbour: str


def find_names(sample: SpeechSample) -> PatternHit | None:
    """Return the first of the speakers' names that recur in the sample, or `None`."""
    if hit := _find_delimited_names(sample):
        return hit
    return (
        not sample.is_sentence_list and (_find_names_on_separate_lines(sample) or _find_alternating_headings(sample))
    ) or _find_undelimited_names(sample)


def _find_delimited_names(sample: SpeechSample) -> PatternHit | None:
    """Find names with the same symbols around them, at the start or end of lines or inside a paragraph."""
    marked = [line if _ANY_SYMBOL.search(line) else "" for line in sample.lines]
    if not any(marked):
        return None
    whole, ends = "\n".join(marked), "\n".join([line[-_LONGEST_LABEL:] for line in marked])
    for pattern, text in ((_LEADING, whole), (_TRAILING, ends), (_INLINE, whole if sample.has_any(":：])>】") else "")):
        styles: dict[tuple[str, str], list[re.Match[str]]] = {}
        for match in pattern.finditer(text):
            styles.setdefault(((match["open"] or "").strip(), _closing_symbol(match)), []).append(match)
        for style, labels in styles.items():
            named = [label for label in labels if _could_be_label(label["name"])] if len(labels) > 1 else []
            if named and _are_labels([label["name"] for label in named], style, sample, inline=pattern is _INLINE):
                return PatternHit(text.count("\n", 0, named[0].start("name")), named[0][0].strip())
    return None


def _closing_symbol(label: re.Match[str]) -> str:
    """Return the symbol that ends a label. A dash right after a word breaks it off, and counts as a tilde."""
    return "~" if label["close"] in ("-", "--") else label["close"].strip()[:1]


def _could_be_label(name: str) -> bool:
    is_quantity = (name[0].isdecimal() and not name.isdecimal()) or (len(name) == 1 and name.islower())
    return looks_like_name(name) and not is_sound_tag(name) and not is_quantity


def _are_labels(names: list[str], style: tuple[str, str], sample: SpeechSample, *, inline: bool) -> bool:
    counts = Counter(names)
    share = sample.share(len(names))
    people = sum(count for name, count in counts.items() if is_surely_a_person(name))
    recurring = [count for count in counts.values() if count > 1]
    if not set("".join(style)).isdisjoint('"“”‘’~.') or style == ("", "/"):
        # Quotations, drawls, broken-off words and fillers are written so too.
        return (
            len(counts) > 1
            and len(names) > 2
            and sum(recurring) * 2 > len(names)
            and share >= (0.4 if people > 2 else 0.75)
        )
    if (
        people > 1
        and people * 2 >= len(names)
        and (share >= 0.3 or (people > 2 and bool(recurring) and len(counts) > 1))
    ):
        return True
    if len(recurring) > 1 and sum(recurring) * 3 >= len(names) * 2 and share >= (0.75 if inline else 0.2):
        return True
    return not inline and len(names) > 2 and share >= (0.45 if len(recurring) == 1 == len(counts) else 0.75)


def _find_names_on_separate_lines(sample: SpeechSample) -> PatternHit | None:
    """Find names that stand alone on a line, above or below longer lines."""
    short = {index: _SYMBOLS_AROUND_NAME.sub("", line) for index, line in enumerate(sample.lines) if len(line) <= 40}
    names = {
        name
        for name, count in Counter(short.values()).items()
        if name[-1:].isalnum()
        and (count > 1 or is_numbered_speaker(name))
        and not name.isdecimal()
        and _could_be_label(name)
    }
    if not names:
        return None
    labels = [index for index, name in short.items() if name in names and short.get(index + 1) not in names]
    spoken = [len(line) for index, line in enumerate(sample.lines) if short.get(index) not in names]
    if len(labels) < 2 or sum(spoken) <= len(spoken) * sum(len(short[index]) for index in labels) / len(labels):
        return None
    people = [index for index in labels if is_surely_a_person(short[index])]
    changes = sum(short[earlier] != short[later] for earlier, later in pairwise(labels))
    if len(people) > 1 and sample.share(len(people)) >= (0.05 if changes > 2 else 0.2):
        return PatternHit(people[0], sample.lines[people[0]])
    is_dialogue = changes > 2 and changes * 2 >= len(labels) >= 2 * len(names) and sample.share(len(labels)) >= 0.2
    return PatternHit(labels[0], sample.lines[labels[0]]) if is_dialogue else None


def _find_alternating_headings(sample: SpeechSample) -> PatternHit | None:
    """Find headings such as “민수 3분 전” on every other line, which end alike while the other lines vary."""
    for first in (0, 1):
        endings = (_NUMBERS.sub("", line.rpartition(" ")[2]) for line in sample.lines[first::2])
        if any(earlier != later for earlier, later in pairwise(endings)):
            continue
        headings, others = ([_NUMBERS.sub("", line) for line in sample.lines[index::2]] for index in (first, 1 - first))
        if len(headings) > 3 and 1 < len(set(headings)) < len(headings) and len(set(others)) * 4 > len(others) * 3:
            return PatternHit(first, sample.lines[first])
    return None


def _find_undelimited_names(sample: SpeechSample) -> PatternHit | None:
    """Find names before or after the speech that only a space or a comma separates from it."""
    openings = [_first_words(sample, pattern) for pattern in _FIRST_WORDS[: 2 if _CAPITAL.search(sample.text) else 1]]
    for edges, needs_people in (
        *((firsts, sample.is_sentence_list) for firsts in openings),
        (_last_words(sample), True),
    ):
        if not edges:
            continue
        # A word with always the same neighbour is part of a stock phrase, unless it is a surname before a title.
        neighbours = Counter(word for word, _ in {edge[1:] for edge in edges})
        edges = [
            edge for edge in edges if neighbours[edge.word] > 1 or len(edge.word) == 1 or is_surely_a_person(edge.word)
        ]
        words = [edge.word for edge in edges]
        if are_alternating_speakers(words, len(sample.lines)) and not (needs_people and _are_formulaic_words(words)):
            first = next((edge for edge in edges if looks_like_name(edge.word)), edges[0])
            return PatternHit(first.position, first.word)
    return None


def _could_take_turns(words: list[str], sample: SpeechSample) -> bool:
    """Return whether enough of these words recur to be names. Usually they do not, which is quickly seen."""
    recurring = [count for word, count in Counter(words).items() if count > 1 or word[-1].isascii()]
    return sum(recurring) * 4 >= len(sample.lines)


def _first_words(sample: SpeechSample, pattern: re.Pattern[str]) -> list[_EdgeWord]:
    """Return the words that open the lines, if they could be names that take turns."""
    matches = list(map(pattern.match, sample.lines))
    if not _could_take_turns([match[1] for match in matches if match], sample):
        return []
    edges = [
        _EdgeWord(index, match[1], match.string[match.end() :].partition(" ")[0])
        for index, match in enumerate(matches)
        if match and not _is_form_of_address(match, sample)
    ]
    return edges if _could_take_turns([edge.word for edge in edges], sample) else []


def _last_words(sample: SpeechSample) -> list[_EdgeWord]:
    """Return the words that end the lines, if they could be names that take turns."""
    backwards = [_LAST_WORDS.match(line[:-41:-1]) if line[-1:].isalnum() else None for line in sample.lines]
    if not _could_take_turns([match[1][::-1] for match in backwards if match], sample):
        return []
    return [_EdgeWord(index, match[1][::-1], match[2][::-1]) for index, match in enumerate(backwards) if match]


def _is_form_of_address(first: re.Match[str], sample: SpeechSample) -> bool:
    """Return whether a line's first word addresses someone, as people and the refrains of songs do.

    Only a sample with many lines can show that such a word is a label.
    """
    if sample.lines.count(first.string) > 1 and not is_surely_a_person(first[1]):
        return True
    addresses = first[0].endswith(", ") or (" " in first[1] and "님" in first[0])
    return addresses and not is_numbered_speaker(first[1]) and len(sample.lines) < _MIN_LINES_TO_RULE_OUT_ADDRESS


def _are_formulaic_words(words: list[str]) -> bool:
    """Return whether recurring words come from sentences built on a few patterns, since none is a person."""
    return not any(count > 1 and is_surely_a_person(word) for word, count in Counter(words).items())


def turns_with_odd_labels(utterances: Sequence[Utterance]) -> Iterator[Utterance]:
    """Return the utterances whose label is probably not a speaker.

    Such a label names a field or a status (`Text:`, `[Final]`), holds more than a name, or counts the lines.
    """
    counts = Counter(utterance.speaker for utterance in utterances if utterance.speaker)
    odd = {
        name
        for name, count in counts.items()
        if count > 1 and (header_role(name) in _FIELD_ROLES or is_status_label(name))
    }
    crowded = {name for name in counts if _MORE_THAN_A_NAME.search(name)}
    if len(crowded) > 1 and len(crowded) * 2 > sum(counts[name] for name in crowded):
        odd |= crowded
    counted = {
        name for name, count in counts.items() if count == 1 and _NUMBERS.search(name) and not is_numbered_speaker(name)
    }
    if len(counted) > 3 and len({_NUMBERS.sub("", name) for name in counted}) < len(counted) > len(counts) * 0.75:
        odd |= counted
    return (utterance for utterance in utterances if utterance.speaker in odd)


def metadata_read_as_turns(utterances: Sequence[Utterance]) -> Iterator[Utterance]:
    """Yield turns near either end that are really metadata, such as `출연: 홍길동 교수`.

    Their label occurs once, and what follows it is not a sentence.
    """
    ends = [
        *utterances[:_TURNS_CHECKED_AT_EACH_END],
        *utterances[_TURNS_CHECKED_AT_EACH_END:][-_TURNS_CHECKED_AT_EACH_END:],
    ]
    counts = Counter(utterance.speaker for utterance in ends)
    for utterance in ends:
        if not (name := utterance.speaker) or counts[name] > 1 or is_surely_a_person(name):
            continue
        value = next((text for _, _, text in source_lines(utterance)), "")
        describes = is_metadata_label(name) or _CREDIT_LABEL.fullmatch(name) or _METADATA_VALUE.match(value)
        if "=" in name or (describes and not is_ordinary_speech(value)):
            yield utterance
