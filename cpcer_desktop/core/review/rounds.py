"""Which errors of an earlier text are still there in a later one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.identity import is_same_place


@dataclass(frozen=True)
class RoundChanges:
    """`fixed` are earlier ids and `introduced` later ones; `remaining` leads from an earlier id to the later.

    `regrouped` leads from a later error to the earlier ones that it continues, with other bounds.
    """

    fixed: tuple[str, ...]
    remaining: dict[str, str]
    introduced: tuple[str, ...]
    regrouped: dict[str, tuple[str, ...]]


def compare_rounds(before: Sequence[ListedError], after: Sequence[ListedError]) -> RoundChanges:
    """An error remains if its id does, or if the reference round it has changed and the hypothesis has not."""
    contexts = {error.id: error.context for error in before}
    shared = {
        error.id
        for error in after
        if error.id in contexts and is_same_place(contexts[error.id], error.context, has_same_id=True)
    }
    found = {id_: id_ for id_ in shared}
    later = _unmatched(after, shared)
    for key, earlier in _unmatched(before, shared).items():
        # Where one of several went, nothing says which, and a verdict must not pass to another error.
        if len(earlier) == len(later.get(key, ())):
            pairs = zip(earlier, later[key], strict=True)
            found |= {old.id: new.id for old, new in pairs if not _is_another_place(old, new)}
    matched = set(found.values())
    gone, new = [own for own in before if own.id not in found], [own for own in after if own.id not in matched]
    regrouped = _regrouped_turns(before, gone, new) | _left_over_words(gone, new)
    continued = set(found).union(*regrouped.values())
    return RoundChanges(
        fixed=tuple(error.id for error in gone if error.id not in continued),
        remaining={error.id: found[error.id] for error in before if error.id in found},
        introduced=tuple(error.id for error in new if error.id not in regrouped),
        regrouped=regrouped,
    )


def _regrouped_turns(
    before: Sequence[ListedError], gone: Sequence[ListedError], appeared: Sequence[ListedError]
) -> dict[str, tuple[str, ...]]:
    """A wrong word divides a wrongly given turn, so mending or making one moves the bounds of an old speaker error."""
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


def _left_over_words(gone: Sequence[ListedError], appeared: Sequence[ListedError]) -> dict[str, tuple[str, ...]]:
    """Neighbouring wrong words are one error, so mending one of them leaves the others under a new id."""
    earlier = [error for error in gone if error.kind == "text"]
    left_over: dict[str, tuple[str, ...]] = {}
    for new in (error for error in appeared if error.kind == "text"):
        at = bisect_right(earlier, new.tokens[0][0], key=lambda error: error.tokens[0][0])
        if at and _is_part(new, old := earlier[at - 1]):
            left_over[new.id] = (old.id,)
    return left_over


def _is_part(new: ListedError, old: ListedError) -> bool:
    """Both sides must read as they did, since a word that is now wrong in another way needs another verdict."""
    return new.tokens[0][1] <= old.tokens[0][1] and all(
        f" {now} " in f" {then} " or now.replace(" ", "") == then.replace(" ", "")
        for now, then in zip(new.change, old.change, strict=True)
    )


def _is_same_speech(old: ListedError, new: ListedError) -> bool:
    """Notation can number the reference's tokens differently in each round, so the words must agree too."""
    shorter, longer = sorted((old.change[0], new.change[0]), key=len)
    return old.reference_speaker == new.reference_speaker and shorter in longer


def _unmatched(errors: Sequence[ListedError], shared: Collection[str]) -> dict[object, list[ListedError]]:
    """By their words, their surroundings in the hypothesis, and the shared error that they follow."""
    groups: defaultdict[object, list[ListedError]] = defaultdict(list)
    follows = None
    for error in errors:
        if error.id in shared:
            follows = error.id
        else:
            words = error.change if error.kind == "text" else error.change[1]
            groups[follows, words, error.neighbours[1]].append(error)
    return groups


def _is_another_place(old: ListedError, new: ListedError) -> bool:
    """If nothing in the reference explains a new id, the error is in another of several equal passages."""
    is_unexplained = (old.change, old.neighbours[:2]) == (new.change, new.neighbours[:2])
    return is_unexplained or not is_same_place(old.context, new.context, has_same_id=False)
