"""Keep a verdict on its finding while the texts are edited or delivered again.

A decision is stored under a key, which is the id that its finding had when it was judged. When an id changes,
`compare_rounds` follows the finding into a later round, and the anchors in the findings index recover it after an edit.
An uncertain match is never made. The index also lets verdicts be counted and copied to equal findings without scoring
again.
"""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, filterfalse
from typing import NamedTuple, Protocol

from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.verdicts import NO_DECISION, Decision
from cpcer_desktop.scoring.tokens import Span

Decisions = Mapping[str, Decision]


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


class RoundChanges(NamedTuple):
    """What became of one round's findings in the next.

    `fixed` has earlier ids and `introduced` has later ones. `remaining` maps an earlier id to the later id. `regrouped`
    maps a later finding to the earlier ones that it continues with other bounds, or to none if their place is now
    wrong in another way, which needs a new verdict.
    """

    fixed: tuple[str, ...]
    remaining: dict[str, str]
    introduced: tuple[str, ...]
    regrouped: dict[str, tuple[str, ...]]


def compare_rounds(before: Sequence[Finding], after: Sequence[Finding]) -> RoundChanges:
    """Work out which findings of an earlier text were fixed, remain or are new in a later one.

    A finding remains if its id does, or if the reference around it has changed and the hypothesis has not. It is
    fixed only if its place is right now.
    """
    contexts = {finding.id: finding.context for finding in before}
    shared = {
        finding.id
        for finding in after
        if finding.id in contexts and is_same_place(contexts[finding.id], finding.context, has_same_id=True)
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
        [finding for finding in before if finding.id not in later_ids],
        [finding for finding in after if finding.id not in matched],
    )
    turns = _regrouped_turns(before, gone, new)
    regrouped = turns | _left_over_words(gone, new)
    # A speaker error that goes on with other bounds is accounted for, so a wrong word that divides it is new.
    in_turns = {id_ for ids in turns.values() for id_ in ids}
    still_wrong = _still_wrong([finding for finding in gone if finding.id not in in_turns], new)
    continued = set(later_ids).union(*regrouped.values(), *still_wrong.values())
    regrouped = dict.fromkeys(still_wrong, ()) | regrouped
    return RoundChanges(
        fixed=tuple(finding.id for finding in gone if finding.id not in continued),
        remaining={finding.id: later_ids[finding.id] for finding in before if finding.id in later_ids},
        introduced=tuple(finding.id for finding in new if finding.id not in regrouped),
        regrouped=regrouped,
    )


def _still_wrong(gone: Sequence[Finding], appeared: Sequence[Finding]) -> dict[str, list[str]]:
    """Map new findings to the old ones in whose place they stand, having changed, grown or merged."""
    by_place: defaultdict[object, list[Finding]] = defaultdict(list)
    for old in gone:
        for place in _places(old):
            by_place[place].append(old)
    found = {}
    for new in appeared:
        near = {old.id: old for place in _places(new) for old in by_place.get(place, ())}
        if earlier := [id_ for id_, old in near.items() if _continues(old, new)]:
            found[new.id] = earlier
    return found


def _places(finding: Finding) -> list[object]:
    """Return the reference's positions that a finding touches, and its words there in case the positions shift."""
    first, last = finding.tokens[0]
    return [*range(first, last + 1), (finding.reference_line, finding.change[0], finding.neighbours[0])]


def _continues(old: Finding, new: Finding) -> bool:
    """Return whether two findings that touch say that the same thing is still to be put right."""
    if old.kind == "speaker" and new.kind == "text":
        if new.hypothesis and new.hypothesis_speaker != old.hypothesis_speaker:
            return False
    elif old.kind != new.kind:
        return False
    (old_first, old_last), (first, last) = old.tokens[0], new.tokens[0]
    overlaps = (old_first, old_last) == (first, last) or (old_first < last and first < old_last)
    if not old.has_counterpart:
        return overlaps and old_first < old_last
    if old.reference:
        return _share_a_word(old.change[0], new.change[0]) and (overlaps or _places(old)[-1] == _places(new)[-1])
    return overlaps or not set(old.change[1].split()).isdisjoint(new.change[1].split())


def _share_a_word(first: str, second: str) -> bool:
    """Return whether a word of one text is in the other, where it may be part of a longer run without spaces."""
    return any(word in second for word in first.split()) or any(word in first for word in second.split())


def _regrouped_turns(
    before: Sequence[Finding], gone: Sequence[Finding], appeared: Sequence[Finding]
) -> dict[str, tuple[str, ...]]:
    """Map new speaker findings to the old ones that they continue.

    A wrong word divides a misattributed turn, so fixing or making one moves the bounds of a speaker finding.
    """
    if not (later := [finding for finding in appeared if finding.kind == "speaker"]):
        return {}
    were_wrong = {token for finding in before for token in range(*finding.tokens[0])}
    owners = {token: finding for finding in gone if finding.kind == "speaker" for token in range(*finding.tokens[0])}
    regrouped = {}
    for new in later:
        tokens = range(*new.tokens[0])
        parts = {old.id: old for token in tokens if (old := owners.get(token))}
        if parts and were_wrong.issuperset(tokens) and all(_is_same_speech(old, new) for old in parts.values()):
            regrouped[new.id] = tuple(parts)
    return regrouped


def _left_over_words(gone: Sequence[Finding], appeared: Sequence[Finding]) -> dict[str, tuple[str, ...]]:
    """Map new text findings to the old ones that they are left over from.

    Neighbouring wrong words are one finding, so fixing one of them leaves the others under a new id.
    """
    earlier = [finding for finding in gone if finding.kind == "text"]
    left_over: dict[str, tuple[str, ...]] = {}
    for new in (finding for finding in appeared if finding.kind == "text"):
        index = bisect_right(earlier, new.tokens[0][0], key=lambda finding: finding.tokens[0][0])
        if index and _is_part(new, old := earlier[index - 1]):
            left_over[new.id] = (old.id,)
    return left_over


def _is_part(new: Finding, old: Finding) -> bool:
    """Return whether `new` is an unchanged part of `old`. A word that is wrong in a new way needs a new verdict."""
    return new.tokens[0][1] <= old.tokens[0][1] and all(
        f" {now} " in f" {then} " or now.replace(" ", "") == then.replace(" ", "")
        for now, then in zip(new.change, old.change, strict=True)
    )


def _is_same_speech(old: Finding, new: Finding) -> bool:
    """Return whether speaker and words agree, since notation can number tokens differently in each round."""
    shorter, longer = sorted((old.change[0], new.change[0]), key=len)
    return old.reference_speaker == new.reference_speaker and shorter in longer


def _group_unmatched(findings: Sequence[Finding], shared: Collection[str]) -> dict[object, list[Finding]]:
    """Group the unshared findings by their words, their hypothesis context and the shared finding before."""
    groups: defaultdict[object, list[Finding]] = defaultdict(list)
    follows = None
    for finding in findings:
        if finding.id in shared:
            follows = finding.id
        else:
            words = finding.change[1] if finding.kind == "speaker" else (finding.kind, finding.change)
            groups[follows, words, finding.neighbours[1]].append(finding)
    return groups


def _is_another_place(old: Finding, new: Finding) -> bool:
    """Return whether a new id can only mean that the finding is in another of several equal passages."""
    is_unexplained = (old.change, old.neighbours[:2]) == (new.change, new.neighbours[:2])
    return is_unexplained or not is_same_place(old.context, new.context, has_same_id=False)


_SPARE = "+"


class _Entry(NamedTuple):
    """A finding as the index or a decision describes it.

    A decision of release 1.1.0 has only anchors, and one from a verdict table has at most the `lines` of both sides.
    """

    anchors: list[str]
    lines: tuple[str, str]
    likeness: str
    context: str


def equality_digest(finding: Finding) -> str:
    """Return a digest that is equal for findings that can take one verdict together."""
    return _index_digest(repr(finding.equality_key))


def _index_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def build_findings_index(findings: Sequence[Finding]) -> str:
    """Return a line for each finding: its id, likeness and anchors, its lines after #, and its context after @.

    An anchor is a checksum of the error with the letters round it in one transcript, if no other error has the same.
    It finds the error again when an edit of the other transcript has changed its id.
    """
    digest = cache(_index_digest)  # Equal findings are common.
    likenesses = [digest(repr(finding.equality_key)) for finding in findings]
    anchors = []
    for finding, likeness in zip(findings, likenesses, strict=True):
        # The copies of a repeated line all have the same nearest letters.
        axes = range(2 * is_repeated(finding.context), len(finding.neighbours))
        anchors.append([_index_digest(f"{likeness} {axis} {finding.neighbours[axis]}") for axis in axes])
    shared = {anchor for anchor, uses in Counter(chain.from_iterable(anchors)).items() if uses > 1}
    return "".join(
        [
            f"\n{finding.id} {likeness} {' '.join(filterfalse(shared.__contains__, checksums))}"
            f"{line_anchor(finding.reference_line, finding.hypothesis_line)} @{likeness},{finding.context}"
            for finding, likeness, checksums in zip(findings, likenesses, anchors, strict=True)
        ]
    )


def line_anchor(reference_line: int | None, hypothesis_line: int | None) -> str:
    """Return the anchor that says on which lines a finding stood. It is all that a verdict table knows of the place."""
    return f" #{reference_line or ''}:{hypothesis_line or ''}"


LOST_PLACE = " #?:?"
"""The anchor of a finding that stood on unknown lines of an earlier text. It fits no copy of a repeated line."""


def uncertain_ids(index: str, decisions: Decisions) -> set[str]:
    """Return the ids that an index has, but perhaps for another copy of a line than these decisions are about."""
    entries = _entries(index)
    return {id_ for id_ in decisions.keys() & entries if not _fits_lines(_entry(decisions[id_].anchors), id_, entries)}


def _fits_lines(judged: _Entry, finding_id: str, entries: Mapping[str, _Entry]) -> bool:
    """Return whether the lines at which a finding was judged, if they are known, confirm that it has this id still.

    The id of a repeated finding passes to another copy when the reference loses one and gains another. So it must be
    on the same lines, or else be the only such finding on the same line of the hypothesis.
    """
    present = entries[finding_id]
    agree = [then in ("", now) for then, now in zip(judged.lines, present.lines, strict=True)]
    if all(agree) or not is_repeated(present.context):
        return True
    rivals = [
        entry for entry in entries.values() if (entry.likeness, entry.lines[1]) == (present.likeness, judged.lines[1])
    ]
    return agree[1] and len(rivals) == 1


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


def _is_key_of(key: str, error_id: str) -> bool:
    """Return whether a decision is stored under this id, or under a spare key for it."""
    return key.rstrip(_SPARE) == error_id


def _spare_key(error_id: str, taken: Container[str]) -> str:
    """Return a key for the decision of an error whose id already holds that of another copy of its line."""
    key = error_id + _SPARE
    while key in taken:
        key += _SPARE
    return key


def _match_index(index: str, decisions: Decisions) -> dict[str, str]:
    """Map the ids of the present errors to the keys of their decisions. An uncertain match is left out."""
    entries = _entries(index)
    anchored = {anchor: id_ for id_, entry in entries.items() for anchor in entry.anchors}
    found, lost = {}, {}
    for key in sorted(decisions):
        id_, judged = key.rstrip(_SPARE), _entry(decisions[key].anchors)
        candidates = {anchored[anchor] for anchor in judged.anchors if anchor in anchored}
        if id_ not in entries:
            is_found = False
        elif judged.context:
            is_found = is_same_place(judged.context, entries[id_].context, has_same_id=True)
        else:
            has_moved = candidates and id_ not in candidates and is_repeated(entries[id_].context)
            is_found = not has_moved and _fits_lines(judged, id_, entries)
        if is_found:
            found[id_] = key
        else:
            lost[key] = judged, candidates
    return _found_again(entries, lost) | found if lost else found


def _entry(anchors: str) -> _Entry:
    checksums, _, place = anchors.partition("@")
    likeness, _, context = place.partition(",")
    checksums, _, lines = checksums.partition("#")
    reference_line, _, hypothesis_line = lines.strip().partition(":")
    return _Entry(checksums.split(), (reference_line, hypothesis_line), likeness, context)


def _entries(index: str) -> dict[str, _Entry]:
    return {id_: _entry(anchors) for id_, _, anchors in (line.split(" ", 2) for line in index.splitlines() if line)}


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


def find_again(finding: Finding, findings: Sequence[Finding]) -> Finding | None:
    """Return a finding as a later list has it, by its id or else by its words and surroundings."""
    matches = [candidate for candidate in findings if candidate.id == finding.id] or [
        candidate
        for candidate in findings
        if candidate.equality_key == finding.equality_key and set(candidate.neighbours) & set(finding.neighbours)
    ]
    return matches[0] if len(matches) == 1 else None


class Round(Protocol):
    """The findings of one delivered version of a transcript, as `ReviewList` provides them."""

    @property
    def findings(self) -> list[Finding]: ...

    @property
    def index(self) -> str: ...

    @property
    def undivided(self) -> list[Finding]: ...


class MatchedDecisions(NamedTuple):
    """Which stored decision belongs to which finding.

    `keys` maps the id of each present finding that has a decision to its key. `carried` maps ids to other keys than
    themselves, including a free key for a finding whose id holds a decision that is not about it. `settled` has the
    keys of findings that a later round fixed, and `unmatched` those of verdicts that belong to no finding.
    """

    keys: Mapping[str, str] = {}
    carried: Mapping[str, str] = {}
    settled: frozenset[str] = frozenset()
    unmatched: tuple[str, ...] = ()


def match_decisions(
    rounds: Sequence[Round],
    changes: Sequence[RoundChanges],
    decisions: Decisions,
    allows: Callable[[Finding, Decision], bool],
) -> MatchedDecisions:
    """Match the decisions to the findings of the last round. `changes` lead from each round to the next."""
    keys: dict[str, str] = {}
    earlier: set[str] = set()
    for listed, change in zip(rounds, [None, *changes], strict=True):
        carried = _carried_over(keys, change, decisions) if change else {}
        earlier.update(keys.values())
        # A decision on an earlier finding reaches a later one only by its id or by comparing the rounds.
        ids = {finding.id for finding in listed.findings}
        found = _match_round(listed, {key: decisions[key] for key in decisions if key in ids or key not in earlier})
        keys = found | carried | {id_: key for id_, key in found.items() if _is_key_of(key, id_)}
    findings = rounds[-1].findings
    keys = {
        finding.id: key for finding in findings if (key := keys.get(finding.id)) and allows(finding, decisions[key])
    }
    displaced = (finding.id for finding in findings if finding.id in decisions and finding.id not in keys)
    used = earlier.union(keys.values())
    return MatchedDecisions(
        keys,
        {id_: _spare_key(id_, decisions) for id_ in displaced} | {id_: key for id_, key in keys.items() if id_ != key},
        frozenset(earlier.difference(keys.values())),
        tuple(key for key, decision in decisions.items() if decision.verdict and key not in used),
    )


def _match_round(listed: Round, decisions: Decisions) -> dict[str, str]:
    found = _match_index(listed.index, decisions)
    if unused := {key: decisions[key] for key in decisions.keys() - found.values()}:
        # Release 1.1.0 let an error run on across turns, and a verdict on it holds for each part.
        parts = {whole: ids for whole, ids in _parts_of(listed.undivided, listed.findings).items() if ids != [whole]}
        index = build_findings_index([finding for finding in listed.undivided if finding.id in parts])
        for whole, key in _match_index(index, unused).items():
            found = dict.fromkeys(parts[whole], key) | found
    return found


def _parts_of(whole: Sequence[Finding], findings: Sequence[Finding]) -> dict[str, list[str]]:
    """Map each text error of `whole`, where errors run on across turns, to the ids of its parts in `findings`."""
    text_errors = [finding for finding in whole if finding.kind == "text"]
    parts: dict[str, list[str]] = {}
    for finding in findings:
        # Several can touch one place of the reference, where some of them have no words there.
        first = bisect_left(text_errors, finding.tokens[0][1], key=lambda candidate: candidate.tokens[0][1])
        last = bisect_right(text_errors, finding.tokens[0][0], key=lambda candidate: candidate.tokens[0][0])
        for candidate in text_errors[first:last] if finding.kind == "text" else ():
            if all(
                outer[0] <= inner[0] and inner[1] <= outer[1]
                for outer, inner in zip(candidate.tokens, finding.tokens, strict=True)
            ):
                parts.setdefault(candidate.id, []).append(finding.id)
    return parts


def _carried_over(keys: Mapping[str, str], changes: RoundChanges, decisions: Decisions) -> dict[str, str]:
    """Carry keys into the next round. Split or joined findings pass on a verdict that they all had."""
    carried = {new: keys[old] for old, new in changes.remaining.items() if old in keys}
    for new, parts in changes.regrouped.items():
        verdicts = {decisions[keys[old]].verdict for old in parts if old in keys}
        if len(verdicts) == 1 and all(old in keys for old in parts):
            carried[new] = keys[parts[0]]
    return carried


@dataclass(slots=True)
class DecisionKeeper:
    """Says where a pair's decisions are stored, going by its latest result, which may be older than they are.

    `index` and `carried` come from that result, and `matched_against` are the decisions that it was made with.
    """

    decisions: Decisions
    index: str = ""
    carried: Mapping[str, str] = field(default_factory=dict)
    matched_against: Container[str] = ()

    def key_of(self, finding_id: str) -> str:
        """Return the key under which a finding's decision is stored, or is to be."""
        if not (key := self.carried.get(finding_id)):
            return finding_id
        # The decision under this id was given to another copy of a repeated line.
        is_displaced = finding_id in self.matched_against
        return key if is_displaced or (key in self.decisions and finding_id not in self.decisions) else finding_id

    def decision(self, finding_id: str) -> Decision:
        return self.decisions.get(self.key_of(finding_id), NO_DECISION)

    def anchored(self, finding_id: str, decision: Decision) -> Decision:
        """Return the decision with the anchors that its finding has now."""
        return decision._replace(anchors=anchors_of(self.index, finding_id) or decision.anchors)

    def unshared(self, finding_id: str) -> dict[str, Decision | None]:
        """Return the changes that give each part of a split finding its copy of the decision, to be judged anew."""
        key = self.key_of(finding_id)
        heirs = [id_ for id_ in self.carried if self.key_of(id_) == key] if key in self.decisions else []
        if len(heirs) < 2:
            return {}
        return {**{id_: self.anchored(id_, self.decisions[key]) for id_ in heirs}, key: None}

    def renewed(self) -> dict[str, Decision]:
        """Return the decisions on repeated lines with their present anchors, since after an edit no id can tell."""
        lines = (line.split(" ", 2) for line in self.index.splitlines() if "@" in line and is_repeated(line))
        return {
            key: self.decisions[key]._replace(anchors=anchors)
            for id_, _, anchors in lines
            if (key := self.key_of(id_)) in self.decisions and _is_key_of(key, id_)
        }


def decisions_of_joined_turns(
    before: tuple[Round, MatchedDecisions],
    after: tuple[Round, MatchedDecisions],
    decisions: Decisions,
    ref_span: Span,
    growth: int,
) -> tuple[dict[str, Decision], set[str]]:
    """Return the decisions for the speaker errors that a correction has joined, and the keys that they replace.

    A wrong word splits a wrongly attributed turn, and correcting it joins the parts. The correction was made at the
    reference's tokens `ref_span`, and added `growth` tokens to the reference.
    """
    (old_list, old), (new_list, new) = before, after
    gone = _speaker_errors_only_in(old_list, new_list)
    joined: dict[str, Decision] = {}
    replaced: set[str] = set()
    for finding in _speaker_errors_only_in(new_list, old_list):
        keys = [old.keys.get(part.id, "") for part in gone if _is_same_speaker_error(part, finding, ref_span, growth)]
        decision = _merge_decisions([decisions.get(key, NO_DECISION) for key in keys])
        if decision and finding.id not in new.keys:
            joined[finding.id] = decision._replace(anchors=anchors_of(new_list.index, finding.id))
            replaced.update(set(keys).difference([""], new.keys.values()))
    return joined, replaced


def _speaker_errors_only_in(one: Round, other: Round) -> list[Finding]:
    shared = {finding.id for finding in other.findings}
    return [finding for finding in one.findings if finding.kind == "speaker" and finding.id not in shared]


def _is_same_speaker_error(old: Finding, new: Finding, ref_span: Span, growth: int) -> bool:
    """Return whether `new` has the same speakers as `old` and overlaps it, allowing for the tokens added."""
    first, last = (max(token + growth, ref_span[0]) if token > ref_span[0] else token for token in old.tokens[0])
    has_same_speakers = (old.reference_speaker, old.hypothesis_speaker) == (
        new.reference_speaker,
        new.hypothesis_speaker,
    )
    return has_same_speakers and first < new.tokens[0][1] and new.tokens[0][0] < last


def _merge_decisions(parts: Sequence[Decision]) -> Decision | None:
    """Merge the decisions on the parts of a joined error.

    Return `None` if they differ or only some parts were judged, so that the reviewer judges it again.
    """
    if len({part.verdict for part in parts}) != 1:
        return None
    note = " · ".join(dict.fromkeys(part.note for part in parts if part.note))
    category = next((part.category for part in parts if part.category), None)
    return Decision(parts[0].verdict, note, category=category) if parts[0].verdict or note or category else None
