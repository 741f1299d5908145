"""Check a transcript's turns against a guideline: their speakers, times and lengths."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from rapidfuzz.distance import OSA

from cpcer_desktop.formats.speaker_names import is_personal_name
from cpcer_desktop.i18n import Message
from cpcer_desktop.review.guideline import Guideline, Violation
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.transcript import Transcript, Utterance

_TIMES_AS_COMMON = 3
"""A name is rare beside one that has at least so many times its turns."""

_DESIGNATION = regex(r"\d+|(?<![A-Za-z])[A-Za-z]$|(?<=[a-z])[A-Z]$|(?<=.)[갑을병]$")
_NOT_A_LETTER = regex(r"[\W_]+")
_ROLES = regex(
    "[간감검강교기판의이]사|[의위]원|[의원과국부차사시소서실회계교총청처]장|[기저화환남여]자|[남여][성아]|증인|장인"
    "|아들|아동|할머니|어머니|아버지|면접[관자]|[상내]담자"
)
"""Each of these is a speaker in its own right, however like another it looks."""


def check_speaker_names(transcript: Transcript, guideline: Guideline) -> Iterator[Violation]:
    """Yield each turn with a mistyped name, and the first turn of any other speaker who is not on the list."""
    counts = Counter(utterance.speaker for utterance in transcript.utterances if utterance.speaker)
    for name, count in counts.items():
        if name in guideline.speakers:
            continue
        common = (other for other, turns in counts.items() if turns >= count * _TIMES_AS_COMMON)
        originals = [other for other in guideline.speakers or common if _is_near_copy(name, other)]
        if not (originals or guideline.speakers):
            continue
        turns = [utterance for utterance in transcript.utterances if utterance.speaker == name]
        if originals:
            message = Message("The speaker “{name}” looks like a mistyped “{right}”.", name=name, right=originals[0])
            suggestion = originals[0] if len(originals) == 1 else None
            for turn in [turn for turn in turns if turn.label_spans] or turns:
                yield Violation("speaker_name", turn, 0, 0, message, suggestion)
        else:
            message = Message("The speaker “{name}” is not on the list. Turns: {count:,}", name=name, count=count)
            yield Violation("speaker_name", turns[0], 0, 0, message)


def _is_near_copy(name: str, original: str) -> bool:
    """Return whether a slip of the hand explains the difference, as it does not between 화자3 and 화자1."""
    (stem, designation), (original_stem, original_designation) = _split_name(name), _split_name(original)
    if designation != original_designation:
        return False
    if stem == original_stem:
        return True
    if len(original_stem) < 2 or _ROLES.fullmatch(stem):
        return False
    if original_stem.isascii():
        return len(original_stem) > 3 and OSA.distance(stem, original_stem) == 1
    if stem[1:] == original_stem[1:] and is_personal_name(stem[:1] * 3) and is_personal_name(original_stem[0] * 3):
        return False  # They differ in the surname.
    if OSA.distance(_jamo(stem), _jamo(original_stem)) == 1:
        return True
    if OSA.distance(stem, original_stem) > 1:
        return False
    if len(stem) > len(original_stem):
        return stem == original_stem + "님" or set(stem) == set(original_stem)
    if len(stem) < len(original_stem):
        return len(stem) > 1 and stem != original_stem[1:]
    is_other_title = stem[:-1] == original_stem[:-1] and {stem[-1], original_stem[-1]} == {"사", "원"}
    return len(stem) > 2 and (is_other_title or sorted(stem) == sorted(original_stem))


def _split_name(name: str) -> tuple[str, list[str]]:
    """Return a name's letters, and the numbers or letters that tell it from others of its kind."""
    name = unicodedata.normalize("NFKC", name)
    designation = [part.lstrip("0").casefold() for part in _DESIGNATION.findall(name)]
    return _NOT_A_LETTER.sub("", _DESIGNATION.sub("", name)).casefold(), designation


def _jamo(text: str) -> list[str]:
    """Return the keys that type the text. A consonant is the same key at the start and the end of a syllable."""
    return [unicodedata.name(jamo, jamo).rpartition(" ")[2] for jamo in unicodedata.normalize("NFD", text)]


def check_empty_turns(transcript: Transcript) -> Iterator[Violation]:
    """Yield each turn that has a speaker, a cue or an id, but no speech."""
    utterances = transcript.utterances
    lines = [utterance.line for utterance in utterances]
    for turn in (*transcript.empty_turns, *(turn for turn in utterances if not turn.text)):
        below = utterances[index] if (index := bisect_right(lines, turn.line)) < len(lines) else None
        # A name on a line of its own may head lines that each begin with a time.
        is_heading = turn.label_spans and below and below.speaker == turn.speaker and not below.label_spans
        if not is_heading:
            yield Violation("empty_turn", turn, 0, 0, Message("This turn has no speech."))


def check_time_order(transcript: Transcript) -> Iterator[Violation]:
    """Yield each turn that starts before the one above it, so that one wrong time gives one violation."""
    timed = [(utterance.start, utterance) for utterance in transcript.utterances if utterance.start is not None]
    backwards = [(above, turn) for (earlier, above), (start, turn) in pairwise(timed) if start < earlier]
    if backwards and _is_listed_by_speaker(transcript.utterances):
        backwards = [(above, turn) for above, turn in backwards if above.speaker == turn.speaker]
    for above, turn in backwards:
        message = Message("This turn starts before the one on line {line}.", line=above.line)
        yield Violation("time_order", turn, 0, 0, message)


def _is_listed_by_speaker(utterances: Sequence[Utterance]) -> bool:
    """Return whether the file lists one speaker's segments after the other's, as tiers and channels do."""
    blocks = [(speaker, len(list(turns))) for speaker, turns in groupby(utterances, attrgetter("speaker"))]
    has_ends = all(utterance.end is not None for utterance in utterances)
    return has_ends and len(dict(blocks)) == len(blocks) and sum(length > 1 for _, length in blocks) > 1


def check_segment_lengths(transcript: Transcript, guideline: Guideline) -> Iterator[Violation]:
    """Yield each utterance that is too long. One without an end time lasts until the next begins."""
    if not (guideline.longest_seconds or guideline.longest_characters):
        return
    for utterance, seconds in zip(transcript.utterances, _durations(transcript.utterances), strict=True):
        if 0 < guideline.longest_seconds < seconds:
            message = Message(
                "This segment lasts {seconds:g} seconds, and at most {limit:g} are allowed.",
                seconds=seconds,
                limit=guideline.longest_seconds,
            )
        elif 0 < guideline.longest_characters < len(utterance.text):
            message = Message(
                "This segment has {count:,} characters, and at most {limit:,} are allowed.",
                count=len(utterance.text),
                limit=guideline.longest_characters,
            )
        else:
            continue
        yield Violation("segment_length", utterance, 0, 0, message)


def _durations(utterances: Sequence[Utterance]) -> Iterable[float]:
    """Yield each utterance's length, or 0 if it is unknown. A start that is out of order tells no length."""
    starts = [None, *(utterance.start for utterance in utterances), None, None]
    for index, utterance in enumerate(utterances):
        previous, start, following, after_that = starts[index : index + 4]
        end = utterance.end
        if end is None and start is not None and following is not None:
            starts_too_early = previous is not None and start < previous <= following
            ends_too_late = after_that is not None and start <= after_that < following
            end = None if starts_too_early or ends_too_late else following
        yield 0.0 if start is None or end is None else round(end - start, 3)
