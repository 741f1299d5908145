"""A pair's errors in brief, so that verdicts can be counted and spread without scoring it again."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpcer_desktop.core.review.identity import is_repeated, is_same_place
from cpcer_desktop.work.job import Judgement

if TYPE_CHECKING:
    from cpcer_desktop.core.review.errors import ListedError

_SPARE = "+"


class _Entry(NamedTuple):
    """An error as the index or a judgement describes it. Judgements of release 1.1.0 have only anchors."""

    anchors: list[str]
    likeness: str
    context: str


def likeness_of(error: "ListedError") -> str:
    """Equal for errors that can take one verdict together."""
    return _digest(repr(error.likeness))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def index_of(errors: "Sequence[ListedError]") -> str:
    """A line for each: its id, its likeness, its anchors, and after an @ its likeness with its context.

    An anchor is a checksum of the error with the letters round it in one transcript, if no other error has the same.
    It finds the error again when an edit of the other transcript has changed its id.
    """
    likenesses = [likeness_of(error) for error in errors]
    anchors = [
        [
            _digest(f"{likeness} {axis} {letters}")
            for axis, letters in enumerate(error.neighbours)
            # The copies of a repeated line all have the same nearest letters.
            if axis > 1 or not is_repeated(error.context)
        ]
        for error, likeness in zip(errors, likenesses, strict=True)
    ]
    uses = Counter(anchor for own in anchors for anchor in own)
    unique = (" ".join([anchor for anchor in checksums if uses[anchor] == 1]) for checksums in anchors)
    return "".join(
        f"\n{error.id} {likeness} {checksums} @{likeness},{error.context}"
        for error, likeness, checksums in zip(errors, likenesses, unique, strict=True)
    )


def ids_in(index: str) -> list[str]:
    return re.findall(r"\n(\S+)", index)


def ids_like(index: str, likeness: str) -> list[str]:
    """Asked after every key, and a pattern would try each line."""
    words = (before[before.rfind("\n") + 1 :] for before in index.split(f" {likeness} ")[:-1])
    return [word for word in words if " " not in word]


def anchors_of(index: str, error_id: str) -> str:
    found = re.search(rf"\n{re.escape(error_id)} \S+ (.*)", index)
    return found[1] if found else ""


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


def match_judgements(index: str, judgements: Mapping[str, Judgement]) -> dict[str, str]:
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
