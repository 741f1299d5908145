"""Make each finding's id, and the digests by which `identity` finds it again when the id has changed.

The id of an error is made from its words and the reference's letters around them, so no edit elsewhere in the
hypothesis can change it. Where the reference says the same thing several times, the id also says which occurrence of
how many. Occurrences are counted in either wording, whether or not they are errors, so correcting one renumbers no
other. Ids and digests are stored in work files and verdict tables, so the way they are made must not change.
"""

import hashlib
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import accumulate, chain
from typing import NamedTuple

from cpcer_desktop.review.detection import Detection, Detector, DetectorContext
from cpcer_desktop.review.differences import Difference, WordChange
from cpcer_desktop.review.personal_data import mask_spans
from cpcer_desktop.review.written_text import TextMaps, letters_of, token_beside
from cpcer_desktop.scoring.lazy_regex import regex

_REACH, _WIDE_REACH = 6, 60
_LEAST_SURROUNDINGS = 3
_LONGEST_SOUGHT = 32
_PREFIX = 3
_CONTEXT = 20
_DIGIT = regex(r"\d")


class FindingIdentity(NamedTuple):
    """`neighbours` are digests of what stands round the finding, in the reference and in the hypothesis.

    Where the reference says the same elsewhere, two more follow, which reach into the lines round it.
    `context` tells the copies of a repeated line apart; see `identity.is_same_place`.
    """

    id: str
    neighbours: tuple[str, ...]
    context: str


class _Surroundings(NamedTuple):
    """A finding's letters on one side, which begin at `start`, and the letters before and after them.

    `beyond_line` has checksums of the letters before and after its line, or of some distant ones if the line is long.
    """

    start: int
    before: str
    letters: str
    after: str
    beyond_line: str


def identify_differences(
    differences: Sequence[Difference], are_text: Sequence[bool], changes: Sequence[WordChange], sides: TextMaps
) -> list[FindingIdentity]:
    """Return a stable identity for each difference. `are_text` is false for a wrong speaker."""
    # Correcting a misheard letter leaves a speaker error what it is.
    changes = [words if is_text else (words[0], words[0]) for is_text, words in zip(are_text, changes, strict=True)]
    ref_places, hyp_places = (_surroundings(differences, sides, axis) for axis in (0, 1))
    wordings = [_wordings(place, change[1]) for place, change in zip(ref_places, changes, strict=True)]
    ref_letters, hyp_letters = sides[0].letters.text, sides[1].letters.text
    occurrences = _occurrences(ref_letters, chain.from_iterable(wordings))
    seen: dict[str, int] = {}
    identities = []
    for is_text, change, place, hyp_place, sought in zip(
        are_text, changes, ref_places, hyp_places, wordings, strict=True
    ):
        opening, count, rank = place.start - len(place.before), 0, 0
        for wording in sought:
            count += len(occurrences[wording])
            rank += bisect_left(occurrences[wording], opening)
        around = f"{place.before}\n{place.after}\n{count}"
        # The letter in front also keeps a spreadsheet from taking the id for a number.
        kind = "t" if is_text else "s"
        key = f"{kind}\n{change[0].lower()}\n{change[1].lower()}\n{around}\n{rank}"
        # Two errors share a key only if no letter of the reference lies between them.
        seen[key] = number = seen.get(key, 0) + 1
        neighbours: tuple[str, ...] = _id_digest(around), _id_digest(f"{hyp_place.before}\n{hyp_place.after}")
        spacing = ""
        if count > 1:
            spacing = _spacing([occurrences[wording] for wording in sought], opening)
            wide = _wide_surroundings(place, ref_letters), _wide_surroundings(hyp_place, hyp_letters)
            neighbours += tuple(map(_id_digest, wide))
        context = f"{place.beyond_line},{hyp_place.beyond_line},{spacing}"
        identities.append(FindingIdentity(kind + _id_digest(f"{key}\n{number}"), neighbours, context))
    return identities


def identify_detections(
    entries: Sequence[tuple[Detector[Detection], Detection]], context: DetectorContext
) -> list[FindingIdentity]:
    """Return a stable identity for what each check has found, given in text order.

    Its id is made from its words and the letters round them, without any personal data.
    """
    utterances = context.transcript.utterances
    offsets = [0, *accumulate(len(utterance.text) + 1 for utterance in utterances)]
    private = [(offsets[index] + start, offsets[index] + end) for _, index, start, end in chain(*context.personal_data)]
    text = _DIGIT.sub("0", mask_spans("\n".join([utterance.text for utterance in utterances]), private))
    keys, places = [], []
    for detector, detection in entries:
        index, start, end = detection.place or (0, 0, 0)
        low, high = offsets[index], offsets[index + 1] - 1 if utterances else 0
        start, end, words = low + start, low + end, detection.words(utterances)
        if detector.is_private or any(first < end and start < last for first, last in private):
            # One byte notices nearly every change, and is too little to guess the words from.
            words = str(zlib.crc32(words.encode(errors="replace")) & 0xFF)
        elif not words and detection.seconds:
            words = f"{detection.seconds[0]:.0f}-{detection.seconds[1]:.0f}"
        before = letters_of(text[max(start - _WIDE_REACH, low) : start])[-_REACH:]
        after = letters_of(text[end : min(end + _WIDE_REACH, high)])[:_REACH]
        keys.append(f"{detector.kind}\n{words}\n{before}\n{after}")
        places.append((start, max(low, start - _WIDE_REACH), min(high, end + _WIDE_REACH)))
    copies: defaultdict[str, list[int]] = defaultdict(list)
    for key, (start, *_) in zip(keys, places, strict=True):
        copies[key].append(start)
    seen: Counter[str] = Counter()
    identities = []
    for key, (start, low, high) in zip(keys, places, strict=True):
        seen[key] += 1
        beyond = letters_of(text[max(low - _CONTEXT, 0) : low]), letters_of(text[high : high + _CONTEXT])
        checksums = ",".join(f"{zlib.crc32(letters.encode()):x}" for letters in beyond)
        spacing = _spacing([copies[key]], start) if len(copies[key]) > 1 else ""
        id_ = "c" + _id_digest(f"{key}\n{len(copies[key])}\n{seen[key]}")
        identities.append(FindingIdentity(id_, (_id_digest(key),) * 2, f"{checksums},{checksums},{spacing}"))
    return identities


def _checksums_around(text: str, start: int, end: int) -> str:
    before, after = text[start - _CONTEXT if start > _CONTEXT else 0 : start], text[end : end + _CONTEXT]
    return f"{zlib.crc32(before.encode()):x},{zlib.crc32(after.encode()):x}"


def _spacing(copies: Sequence[Sequence[int]], start: int) -> str:
    """Return how far the previous and the next copy are from the one at `start`."""
    near = []
    for places in copies:
        rank = bisect_left(places, start)
        near += [at - start for at in places[max(rank - 1, 0) : rank + 2]]
    return ":".join(map(str, sorted(near))) or "0"


def _id_digest(text: str) -> str:
    return hashlib.blake2s(text.encode("utf-8", "surrogatepass"), digest_size=6).hexdigest()


def _surroundings(differences: Sequence[Difference], sides: TextMaps, axis: int) -> list[_Surroundings]:
    side = sides[axis]
    text, offsets, line_starts = side.letters.text, side.letters.offsets, side.utterance_letters
    checksums = cache(partial(_checksums_around, text))  # The errors of one line mostly share them.
    places = []
    for _, tokens, _ in differences:
        first, last = tokens[axis]
        if first < last:
            start, end = side.text_span(first, last)
            start, end = bisect_left(offsets, start), bisect_left(offsets, end)
            low = line_starts[side.utterance_index_at(first)]
            high = line_starts[side.utterance_index_at(last - 1) + 1]
            beyond_line = checksums(max(low, start - _WIDE_REACH), min(high, end + _WIDE_REACH))
        elif (beside := token_beside(sides, tokens, axis)) is None:
            places.append(_Surroundings(0, "", "", "", checksums(0, 0)))
            continue
        else:
            start = end = bisect_left(offsets, side.starts[first] if beside == first else side.ends[beside])
            line = side.utterance_index_at(beside)
            low, high, beyond_line = line_starts[line], line_starts[line + 1], checksums(start, end)
        # Other lines may come and go, so they count only where this one has next to nothing else.
        if (start - low) + (high - end) < _LEAST_SURROUNDINGS:
            low, high = 0, len(text)
        before, after = text[max(start - _REACH, low) : start], text[end : min(end + _REACH, high)]
        places.append(_Surroundings(start, before, text[start:end], after, beyond_line))
    return places


def _wide_surroundings(place: _Surroundings, text: str) -> str:
    return text[max(place.start - _WIDE_REACH, 0) : place.start + len(place.letters) + _WIDE_REACH]


def _wordings(place: _Surroundings, hyp_words: str) -> set[str]:
    """Return what the reference reads at a place, both now and once it has taken the hypothesis's words."""
    _, before, letters, after, _ = place
    now, then = before + letters + after, before + letters_of(hyp_words) + after
    return {now[:_LONGEST_SOUGHT], then[:_LONGEST_SOUGHT]} - {""}


def _occurrences(text: str, sought: Iterable[str]) -> dict[str, list[int]]:
    """Find all the sought strings in one pass, since a search for each would take quadratic time."""
    occurrences: dict[str, list[int]] = {wording: [] for wording in sought}
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for wording in occurrences:
        lengths[wording[:_PREFIX]].add(len(wording))
    for size in {len(prefix) for prefix in lengths}:
        for start in [start for start in range(len(text) - size + 1) if text[start : start + size] in lengths]:
            for length in lengths[text[start : start + size]]:
                if (wording := text[start : start + length]) in occurrences and len(wording) == length:
                    occurrences[wording].append(start)
    return occurrences
