"""Ids that stay with an error while the texts are edited.

An id is made of the error's words and the reference's letters round them, so no edit elsewhere in the hypothesis
can change it. Where the reference says the same thing several times, the id also says which time of how many.
Those are counted in either wording and whether or not they are errors, so correcting one renumbers no other.
"""

import hashlib
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from cpcer_desktop.core.analysis.differences import Difference
from cpcer_desktop.core.analysis.frequent import Change
from cpcer_desktop.core.analysis.letters import letters_of
from cpcer_desktop.core.analysis.written import Sides, Written
from cpcer_desktop.core.review.placing import token_beside

_REACH, _WIDE_REACH = 6, 60
_LEAST_SURROUNDINGS = 3
_LONGEST_SOUGHT = 32
_PREFIX = 3
_CONTEXT = 20


class Identity(NamedTuple):
    """`neighbours` are digests of what stands round the error, in the reference and in the hypothesis.

    Where the reference says the same elsewhere, two more follow, which reach into the lines round it.
    `context` tells the copies of a repeated line apart; see `is_same_place`.
    """

    id: str
    neighbours: tuple[str, ...]
    context: str


class _Place(NamedTuple):
    """An error's letters on one side, which begin at `start`, and those round them."""

    start: int
    before: str
    letters: str
    after: str
    line: tuple[int, int] = 0, 0


def identify(
    differences: Sequence[Difference], are_text: Sequence[bool], changes: Sequence[Change], sides: Sides
) -> list[Identity]:
    # Correcting a misheard letter leaves a speaker error what it is.
    changes = [own if is_text else (own[0], own[0]) for is_text, own in zip(are_text, changes, strict=True)]
    places = [_place(one, sides, 0) for one in differences]
    wordings = [_wordings(place, change[1]) for place, change in zip(places, changes, strict=True)]
    found = _occurrences(sides[0].letters.text, chain.from_iterable(wordings))
    seen: Counter[str] = Counter()
    identities = []
    for one, is_text, change, place, sought in zip(differences, are_text, changes, places, wordings, strict=True):
        twins = [found[wording] for wording in sought]
        rank = sum([bisect_left(own, place.start - len(place.before)) for own in twins])
        around, heard = f"{place.before}\n{place.after}\n{sum(map(len, twins))}", _place(one, sides, 1)
        # The letter in front also keeps a spreadsheet from taking the id for a number.
        kind = "t" if is_text else "s"
        key = f"{kind}\n{change[0].lower()}\n{change[1].lower()}\n{around}\n{rank}"
        # Two errors share a key only if no letter of the reference lies between them.
        seen[key] += 1
        neighbours = [around, f"{heard.before}\n{heard.after}"]
        spacing = ""
        if sum(map(len, twins)) > 1:
            spacing = _spacing(twins, place.start - len(place.before))
            neighbours += [_far_round(own, side) for own, side in zip((place, heard), sides, strict=True)]
        context = f"{_beyond_line(place, sides[0])},{_beyond_line(heard, sides[1])},{spacing}"
        identities.append(Identity(kind + _digest(f"{key}\n{seen[key]}"), tuple(map(_digest, neighbours)), context))
    return identities


def is_repeated(context: str) -> bool:
    """Return whether the reference has the same words in another place too."""
    return not context.endswith(",")


def is_same_place(earlier: str, later: str, *, has_same_id: bool) -> bool:
    """Return whether two equal errors, given by their contexts, are surely one error before and after an edit.

    The id of a repeated error only says which copy of how many it is, so it passes to another copy when one goes and
    another comes. The text before and after the line must then agree too, each in at least one transcript.
    """
    old, new = earlier.split(","), later.split(",")
    ref_before, ref_after, hyp_before, hyp_after, spacing = (then == now for then, now in zip(old, new, strict=True))
    before, after = ref_before or hyp_before, ref_after or hyp_after
    if not (is_repeated(earlier) or is_repeated(later)):
        return has_same_id or before or after
    return (before or after) if has_same_id and spacing else (before and after)


def _beyond_line(place: _Place, side: Written) -> str:
    """Return checksums of the letters before and after an error's line, or of some distant ones if the line is long."""
    text = side.letters.text
    start, end = max(place.line[0], place.start - _WIDE_REACH), place.start + len(place.letters)
    end = min(place.line[1], end + _WIDE_REACH)
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    return f"{zlib.crc32(before.encode()):x},{zlib.crc32(after.encode()):x}"


def _spacing(copies: Sequence[Sequence[int]], start: int) -> str:
    """Return how far the previous and the next copy are from the one at `start`."""
    near = []
    for places in copies:
        rank = bisect_left(places, start)
        near += [at - start for at in places[max(rank - 1, 0) : rank + 2]]
    return ":".join(map(str, sorted(near))) or "0"


def _digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()


def _place(difference: Difference, sides: Sides, axis: int) -> _Place:
    side, (first, last) = sides[axis], difference.tokens[axis]
    letters, beside = side.letters, token_beside(sides, difference.tokens, axis)
    if beside is None:
        return _Place(0, "", "", "")
    if first < last:
        start, end = map(letters.before, side.extent(first, last))
    else:
        start = end = letters.before(side.starts[first] if beside == first else side.ends[beside])
    # Other lines may come and go, so they count only where this one has next to nothing else.
    low = letters.before(side.bases[side.index_at(beside)])
    high = letters.before(side.bases[side.index_at(max(beside, last - 1)) + 1])
    line = (low, high) if first < last else (start, end)
    if (start - low) + (high - end) < _LEAST_SURROUNDINGS:
        low, high = 0, len(letters.text)
    text = letters.text
    before, after = text[max(start - _REACH, low) : start], text[end : min(end + _REACH, high)]
    return _Place(start, before, text[start:end], after, line)


def _far_round(place: _Place, side: Written) -> str:
    return side.letters.text[max(place.start - _WIDE_REACH, 0) : place.start + len(place.letters) + _WIDE_REACH]


def _wordings(place: _Place, heard: str) -> set[str]:
    """What the reference reads there, now and once it has taken the hypothesis's words."""
    middles = place.letters, letters_of(heard)
    return {(place.before + middle + place.after)[:_LONGEST_SOUGHT] for middle in middles} - {""}


def _occurrences(text: str, sought: Iterable[str]) -> dict[str, list[int]]:
    """One pass for all: a search for each would take the square of the text's length."""
    found: dict[str, list[int]] = {wording: [] for wording in sought}
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for wording in found:
        lengths[wording[:_PREFIX]].add(len(wording))
    for size in {len(prefix) for prefix in lengths}:
        for at in [at for at in range(len(text) - size + 1) if text[at : at + size] in lengths]:
            for length in lengths[text[at : at + size]]:
                if at + length <= len(text) and (own := found.get(text[at : at + length])) is not None:
                    own.append(at)
    return found
