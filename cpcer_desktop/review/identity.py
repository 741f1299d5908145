"""Keep a verdict on its finding while the texts are edited or delivered again.

An id is made from the finding's words and the reference's letters around them, so no edit elsewhere in the hypothesis
can change it. Where the reference says the same thing several times, the id also says which occurrence of how many.
Occurrences are counted in either wording, whether or not they are errors, so correcting one renumbers no other.

When an id does change, `compare_rounds` follows the finding into a later round, and the anchors in the findings index
recover it after an edit. The index also lets verdicts be counted and copied to equal findings without scoring again.
"""

import hashlib
import re
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.review.differences import Difference, WordChange
from cpcer_desktop.review.written_text import TextMaps, TokenTextMap, letters_of, token_beside

if TYPE_CHECKING:
    from cpcer_desktop.review.findings import Finding
    from cpcer_desktop.review.verdicts import Decision

_REACH, _WIDE_REACH = 6, 60
_LEAST_SURROUNDINGS = 3
_LONGEST_SOUGHT = 32
_PREFIX = 3
_CONTEXT = 20


class FindingIdentity(NamedTuple):
    """`neighbours` are digests of what stands round the error, in the reference and in the hypothesis.

    Where the reference says the same elsewhere, two more follow, which reach into the lines round it.
    `context` tells the copies of a repeated line apart; see `is_same_place`.
    """

    id: str
    neighbours: tuple[str, ...]
    context: str


class _Surroundings(NamedTuple):
    """A finding's letters on one side, which begin at `start`, and the letters before and after them."""

    start: int
    before: str
    letters: str
    after: str
    line: tuple[int, int] = 0, 0


def identify_findings(
    differences: Sequence[Difference], are_text: Sequence[bool], changes: Sequence[WordChange], sides: TextMaps
) -> list[FindingIdentity]:
    """Return a stable identity for each difference. `are_text` is false for a wrong speaker."""
    # Correcting a misheard letter leaves a speaker error what it is.
    changes = [words if is_text else (words[0], words[0]) for is_text, words in zip(are_text, changes, strict=True)]
    places = [_surroundings(difference, sides, 0) for difference in differences]
    wordings = [_wordings(place, change[1]) for place, change in zip(places, changes, strict=True)]
    occurrences = _occurrences(sides[0].letters.text, chain.from_iterable(wordings))
    seen: Counter[str] = Counter()
    identities = []
    for difference, is_text, change, place, sought in zip(
        differences, are_text, changes, places, wordings, strict=True
    ):
        twins = [occurrences[wording] for wording in sought]
        rank = sum([bisect_left(starts, place.start - len(place.before)) for starts in twins])
        around, hyp_place = (
            f"{place.before}\n{place.after}\n{sum(map(len, twins))}",
            _surroundings(difference, sides, 1),
        )
        # The letter in front also keeps a spreadsheet from taking the id for a number.
        kind = "t" if is_text else "s"
        key = f"{kind}\n{change[0].lower()}\n{change[1].lower()}\n{around}\n{rank}"
        # Two errors share a key only if no letter of the reference lies between them.
        seen[key] += 1
        neighbours = [around, f"{hyp_place.before}\n{hyp_place.after}"]
        spacing = ""
        if sum(map(len, twins)) > 1:
            spacing = _spacing(twins, place.start - len(place.before))
            neighbours += [
                _wide_surroundings(surroundings, side)
                for surroundings, side in zip((place, hyp_place), sides, strict=True)
            ]
        context = f"{_beyond_line(place, sides[0])},{_beyond_line(hyp_place, sides[1])},{spacing}"
        identities.append(
            FindingIdentity(kind + _id_digest(f"{key}\n{seen[key]}"), tuple(map(_id_digest, neighbours)), context)
        )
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


def _beyond_line(place: _Surroundings, side: TokenTextMap) -> str:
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


def _id_digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()


def _surroundings(difference: Difference, sides: TextMaps, axis: int) -> _Surroundings:
    side, (first, last) = sides[axis], difference.tokens[axis]
    letters, beside = side.letters, token_beside(sides, difference.tokens, axis)
    if beside is None:
        return _Surroundings(0, "", "", "")
    if first < last:
        start, end = map(letters.before, side.text_span(first, last))
    else:
        start = end = letters.before(side.starts[first] if beside == first else side.ends[beside])
    # Other lines may come and go, so they count only where this one has next to nothing else.
    low = letters.before(side.utterance_offsets[side.utterance_index_at(beside)])
    high = letters.before(side.utterance_offsets[side.utterance_index_at(max(beside, last - 1)) + 1])
    line = (low, high) if first < last else (start, end)
    if (start - low) + (high - end) < _LEAST_SURROUNDINGS:
        low, high = 0, len(letters.text)
    text = letters.text
    before, after = text[max(start - _REACH, low) : start], text[end : min(end + _REACH, high)]
    return _Surroundings(start, before, text[start:end], after, line)


def _wide_surroundings(place: _Surroundings, side: TokenTextMap) -> str:
    return side.letters.text[max(place.start - _WIDE_REACH, 0) : place.start + len(place.letters) + _WIDE_REACH]


def _wordings(place: _Surroundings, hyp_words: str) -> set[str]:
    """Return what the reference reads at a place, both now and once it has taken the hypothesis's words."""
    middles = place.letters, letters_of(hyp_words)
    return {(place.before + middle + place.after)[:_LONGEST_SOUGHT] for middle in middles} - {""}


def _occurrences(text: str, sought: Iterable[str]) -> dict[str, list[int]]:
    """Find all the sought strings in one pass, since a search for each would take quadratic time."""
    occurrences: dict[str, list[int]] = {wording: [] for wording in sought}
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for wording in occurrences:
        lengths[wording[:_PREFIX]].add(len(wording))
    for size in {len(prefix) for prefix in lengths}:
        for start in [start for start in range(len(text) - size + 1) if text[start : start + size] in lengths]:
            for length in lengths[text[start : start + size]]:
                if (
                    start + length <= len(text)
                    and (starts := occurrences.get(text[start : start + length])) is not None
                ):
                    starts.append(start)
    return occurrences


@dataclass(frozen=True)
class RoundChanges:
    """What became of one round's findings in the next.

    `fixed` has earlier ids and `introduced` has later ones. `remaining` maps an earlier id to the later id. `regrouped`
    maps a later finding to the earlier ones that it continues with other bounds.
    """

    fixed: tuple[str, ...]
    remaining: dict[str, str]
    introduced: tuple[str, ...]
    regrouped: dict[str, tuple[str, ...]]


def compare_rounds(before: Sequence["Finding"], after: Sequence["Finding"]) -> RoundChanges:
    """Work out which findings of an earlier text were fixed, remain or are new in a later one.

    A finding remains if its id does, or if the reference around it has changed and the hypothesis has not.
    """
    contexts = {error.id: error.context for error in before}
    shared = {
        error.id
        for error in after
        if error.id in contexts and is_same_place(contexts[error.id], error.context, has_same_id=True)
    }
    later_ids = {id_: id_ for id_ in shared}
    later = _group_unmatched(after, shared)
    for key, earlier in _group_unmatched(before, shared).items():
        # Where one of several went, nothing says which, and a verdict must not pass to another error.
        if len(earlier) == len(later.get(key, ())):
            pairs = zip(earlier, later[key], strict=True)
            later_ids |= {old.id: new.id for old, new in pairs if not _is_another_place(old, new)}
    matched = set(later_ids.values())
    gone, new = (
        [error for error in before if error.id not in later_ids],
        [error for error in after if error.id not in matched],
    )
    regrouped = _regrouped_turns(before, gone, new) | _left_over_words(gone, new)
    continued = set(later_ids).union(*regrouped.values())
    return RoundChanges(
        fixed=tuple(error.id for error in gone if error.id not in continued),
        remaining={error.id: later_ids[error.id] for error in before if error.id in later_ids},
        introduced=tuple(error.id for error in new if error.id not in regrouped),
        regrouped=regrouped,
    )


def _regrouped_turns(
    before: Sequence["Finding"], gone: Sequence["Finding"], appeared: Sequence["Finding"]
) -> dict[str, tuple[str, ...]]:
    """Map new speaker findings to the old ones that they continue.

    A wrong word divides a misattributed turn, so fixing or making one moves the bounds of a speaker finding.
    """
    if not (later := [error for error in appeared if error.kind == "speaker"]):
        return {}
    were_wrong = {token for error in before for token in range(*error.tokens[0])}
    owners = {token: error for error in gone if error.kind == "speaker" for token in range(*error.tokens[0])}
    regrouped = {}
    for new in later:
        tokens = range(*new.tokens[0])
        parts = {old.id: old for token in tokens if (old := owners.get(token))}
        if parts and were_wrong.issuperset(tokens) and all(_is_same_speech(old, new) for old in parts.values()):
            regrouped[new.id] = tuple(parts)
    return regrouped


def _left_over_words(gone: Sequence["Finding"], appeared: Sequence["Finding"]) -> dict[str, tuple[str, ...]]:
    """Map new text findings to the old ones that they are left over from.

    Neighbouring wrong words are one finding, so fixing one of them leaves the others under a new id.
    """
    earlier = [error for error in gone if error.kind == "text"]
    left_over: dict[str, tuple[str, ...]] = {}
    for new in (error for error in appeared if error.kind == "text"):
        index = bisect_right(earlier, new.tokens[0][0], key=lambda error: error.tokens[0][0])
        if index and _is_part(new, old := earlier[index - 1]):
            left_over[new.id] = (old.id,)
    return left_over


def _is_part(new: "Finding", old: "Finding") -> bool:
    """Return whether `new` is an unchanged part of `old`. A word that is wrong in a new way needs a new verdict."""
    return new.tokens[0][1] <= old.tokens[0][1] and all(
        f" {now} " in f" {then} " or now.replace(" ", "") == then.replace(" ", "")
        for now, then in zip(new.change, old.change, strict=True)
    )


def _is_same_speech(old: "Finding", new: "Finding") -> bool:
    """Return whether speaker and words agree, since notation can number tokens differently in each round."""
    shorter, longer = sorted((old.change[0], new.change[0]), key=len)
    return old.reference_speaker == new.reference_speaker and shorter in longer


def _group_unmatched(errors: Sequence["Finding"], shared: Collection[str]) -> dict[object, list["Finding"]]:
    """Group the unshared findings by their words, their hypothesis context and the shared finding before."""
    groups: defaultdict[object, list[Finding]] = defaultdict(list)
    follows = None
    for error in errors:
        if error.id in shared:
            follows = error.id
        else:
            words = error.change if error.kind == "text" else error.change[1]
            groups[follows, words, error.neighbours[1]].append(error)
    return groups


def _is_another_place(old: "Finding", new: "Finding") -> bool:
    """Return whether a new id can only mean that the finding is in another of several equal passages."""
    is_unexplained = (old.change, old.neighbours[:2]) == (new.change, new.neighbours[:2])
    return is_unexplained or not is_same_place(old.context, new.context, has_same_id=False)


_SPARE = "+"


class _Entry(NamedTuple):
    """An error as the index or a judgement describes it. Judgements of release 1.1.0 have only anchors."""

    anchors: list[str]
    likeness: str
    context: str


def equality_digest(error: "Finding") -> str:
    """Return a digest that is equal for findings that can take one verdict together."""
    return _index_digest(repr(error.equality_key))


def _index_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def build_findings_index(errors: "Sequence[Finding]") -> str:
    """A line for each: its id, its likeness, its anchors, and after an @ its likeness with its context.

    An anchor is a checksum of the error with the letters round it in one transcript, if no other error has the same.
    It finds the error again when an edit of the other transcript has changed its id.
    """
    likenesses = [equality_digest(error) for error in errors]
    anchors = [
        [
            _index_digest(f"{likeness} {axis} {letters}")
            for axis, letters in enumerate(error.neighbours)
            # The copies of a repeated line all have the same nearest letters.
            if axis > 1 or not is_repeated(error.context)
        ]
        for error, likeness in zip(errors, likenesses, strict=True)
    ]
    uses = Counter(anchor for error_anchors in anchors for anchor in error_anchors)
    unique = (" ".join([anchor for anchor in checksums if uses[anchor] == 1]) for checksums in anchors)
    return "".join(
        f"\n{error.id} {likeness} {checksums} @{likeness},{error.context}"
        for error, likeness, checksums in zip(errors, likenesses, unique, strict=True)
    )


def indexed_ids(index: str) -> list[str]:
    """Return the ids of all findings in an index."""
    return re.findall(r"\n(\S+)", index)


def ids_of_equal_findings(index: str, likeness: str) -> list[str]:
    """Return the ids in an index that have this equality digest.

    This runs after every key press, so it splits the text rather than matching each line.
    """
    words = (before[before.rfind("\n") + 1 :] for before in index.split(f" {likeness} ")[:-1])
    return [word for word in words if " " not in word]


def anchors_of(index: str, error_id: str) -> str:
    """Return a finding's anchors from an index, separated by spaces."""
    match = re.search(rf"\n{re.escape(error_id)} \S+ (.*)", index)
    return match[1] if match else ""


def anchors_of_repeated(index: str) -> dict[str, str]:
    """Return, by id, the anchors of the errors whose words the reference has in several places."""
    lines = (line.split(" ", 2) for line in index.splitlines() if "@" in line and is_repeated(line))
    return {id_: anchors for id_, _, anchors in lines}


def is_key_of(key: str, error_id: str) -> bool:
    """Return whether a judgement is stored under this id, or under a spare key for it."""
    return key.rstrip(_SPARE) == error_id


def spare_key(error_id: str, taken: Container[str]) -> str:
    """Return a key for the judgement of an error whose id already holds that of another copy of its line."""
    key = error_id + _SPARE
    while key in taken:
        key += _SPARE
    return key


def match_judgements(index: str, judgements: Mapping[str, "Decision"]) -> dict[str, str]:
    """Map the ids of the present errors to the keys of their judgements. An uncertain match is left out."""
    entries = {id_: _entry(anchors) for id_, _, anchors in (line.split(" ", 2) for line in index.splitlines() if line)}
    anchored = {anchor: id_ for id_, entry in entries.items() for anchor in entry.anchors}
    found, lost = {}, {}
    for key in sorted(judgements):
        id_, judged = key.rstrip(_SPARE), _entry(judgements[key].anchors)
        candidates = {anchored[anchor] for anchor in judged.anchors if anchor in anchored}
        if id_ not in entries:
            is_found = False
        elif judged.context:
            is_found = is_same_place(judged.context, entries[id_].context, has_same_id=True)
        else:
            is_found = not (candidates and id_ not in candidates and is_repeated(entries[id_].context))
        if is_found:
            found[id_] = key
        else:
            lost[key] = judged, candidates
    return _found_again(entries, lost) | found if lost else found


def _entry(anchors: str) -> _Entry:
    checksums, _, place = anchors.partition("@")
    likeness, _, context = place.partition(",")
    return _Entry(checksums.split(), likeness, context)


def _found_again(entries: Mapping[str, _Entry], lost: Mapping[str, tuple[_Entry, set[str]]]) -> dict[str, str]:
    """Find the errors whose ids an edit has changed. `lost` has each judged error and those that share an anchor."""
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for id_, entry in entries.items():
        alike[entry.likeness].append(id_)
    found = {}
    for key, (judged, candidates) in lost.items():
        found[key] = candidates
        if judged.context:
            copies = (
                id_
                for id_ in alike[judged.likeness]
                if is_repeated(judged.context) or is_repeated(entries[id_].context)
            )
            fitting = {
                id_
                for id_ in candidates.union(copies)
                if is_same_place(judged.context, entries[id_].context, has_same_id=False)
            }
            found[key] = fitting & candidates or fitting
    claims = Counter(id_ for candidates in found.values() for id_ in candidates)
    return {id_: key for key, candidates in found.items() for id_ in candidates if len(candidates) == claims[id_] == 1}
