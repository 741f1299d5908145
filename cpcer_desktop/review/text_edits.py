"""Replace, insert and delete words with natural spacing and punctuation, and apply such edits."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cpcer_desktop.review.written_text import SENTENCE_ENDS, WORD_EDGE, TokenTextMap, span_without_punctuation
from cpcer_desktop.scoring.tokens import Span
from cpcer_desktop.scoring.transcript import UNNAMED, Utterance

NO_UTTERANCE = -1
"""The utterance index of an edit to a side that has no words at all."""


class TextEdit(NamedTuple):
    """A `Correction` expressed by utterance index and offsets in `TokenTextMap.text`.

    `turn` is a whole utterance that is being copied, and `turn_times` has a correction's `turn_start` and `turn_end`.
    `runs_on` is an earlier utterance that this one continues without a space.
    """

    utterance: int
    start: int
    end: int
    text: str | None = None
    speaker: str | None = None
    id: str | None = None
    turn: Utterance | None = None
    runs_on: int | None = None
    turn_times: tuple[float | None, float | None] = None, None


class Phrase(NamedTuple):
    """New words for one of a finding's slots. A `speaker` or `id` of `None` keeps that of the slot."""

    slot: int
    text: str
    speaker: str | None = None
    id: str | None = None
    turn: Utterance | None = None
    turn_times: tuple[float | None, float | None] = None, None


class EditSlot(NamedTuple):
    """The tokens of one utterance that are to be replaced, or an empty place in it for inserting words."""

    utterance: int
    first: int
    last: int


def slots_for(side: TokenTextMap, first: int, last: int) -> list[EditSlot]:
    """Return slots for a token range: its part of each utterance, and the ends of the adjoining ones."""
    if not side.stream:
        return [EditSlot(NO_UTTERANCE, 0, 0)]
    stream = side.stream
    position = stream.slot_at(first)
    if stream.offsets[position] < first and last + side.normalizer.counts_spaces < stream.offsets[position + 1]:
        return [EditSlot(stream.indexes[position], first, last)]
    slots = [EditSlot(side.utterance_index_at(part[0]), *part) for part in side.split_by_utterance(first, last)]
    if first and (side.opens_utterance(first) or not slots):
        slots.insert(0, EditSlot(side.utterance_index_at(first - 1), first, first))
    following = side.without_spaces(last, last)[0]
    if following < len(side.stream) and side.opens_utterance(following):
        slots.append(EditSlot(side.utterance_index_at(following), following, following))
    return slots


def reword(
    side: TokenTextMap, slots: Sequence[EditSlot], phrases: Sequence[Phrase], as_typed: bool = False
) -> Iterator[TextEdit]:
    """Yield the edits that put each phrase in its slot. Slots without a phrase lose their words.

    The side keeps its own unscored punctuation, unless `as_typed` is set.
    """
    by_slot = {number: list(group) for number, group in groupby(phrases, key=lambda phrase: phrase.slot)}
    opening = next((slot for slot in slots if slot.first < slot.last), slots[0])
    for number, slot in enumerate(slots):
        slot_phrases = by_slot.get(number, [])
        if slot.first < slot.last and slot_phrases:
            yield from _replace(side, slot, slot_phrases, not (as_typed or side.scores_punctuation))
        elif slot.first < slot.last:
            # Where spaces count, the end of an utterance must not part the rest of a word from its start.
            follows = slot != opening and (bool(phrases) or side.gaps[opening.first] != WORD_EDGE)
            runs_on = follows and side.normalizer.counts_spaces and side.gaps[slot.last] != WORD_EDGE
            yield TextEdit(
                slot.utterance,
                *side.text_span(slot.first, slot.last),
                "",
                runs_on=opening.utterance if runs_on else None,
            )
        elif slot_phrases:
            yield from _insert(side, slot, slot_phrases)


def _replace(
    side: TokenTextMap, slot: EditSlot, phrases: Sequence[Phrase], keeps_punctuation: bool
) -> Iterator[TextEdit]:
    start, end = side.text_span(slot.first, slot.last)
    texts = [phrase.text for phrase in phrases]
    if keeps_punctuation and len(texts) == 1:
        kept = _inside_punctuation(side, slot, start, end)
        low, high = span_without_punctuation(texts[0])
        if high - low == len(texts[0]) or side.normalizer.words(texts[0][low:high]) == side.normalizer.words(texts[0]):
            texts = [side.text[start : kept[0]] + texts[0][low:high] + side.text[kept[1] : end]]
    before, after = (_needs_space(side, position) and side.gaps[position] != WORD_EDGE for position in slot[1:])
    yield from _spaced(TextEdit(slot.utterance, start, end), phrases, texts, before, after)


def _inside_punctuation(side: TokenTextMap, slot: EditSlot, start: int, end: int) -> Span:
    low, high = span_without_punctuation(side.text[start:end])
    return min(start + low, side.starts[slot.first]), max(start + high, side.ends[slot.last - 1])


def _needs_space(side: TokenTextMap, position: int) -> bool:
    """Return whether new words need a space here. In unspaced text they do only if words are the tokens."""
    return side.normalizer.by_word or side.gaps[position] == WORD_EDGE


def _insert(side: TokenTextMap, slot: EditSlot, phrases: Sequence[Phrase]) -> Iterator[TextEdit]:
    texts, position = [phrase.text for phrase in phrases], slot.first
    if slot.utterance == NO_UTTERANCE:
        yield from _spaced(TextEdit(NO_UTTERANCE, 0, 0), phrases, texts, False, False)
    elif (
        position < len(side.stream)
        and side.opens_utterance(position)
        and side.utterance_index_at(position) == slot.utterance
    ):
        start = side.text_span(position, position + 1)[0]
        yield from _spaced(TextEdit(slot.utterance, start, start), phrases, texts, False, True)
    else:
        previous = side.without_spaces(0, position)[1]
        end, parted = side.text_span(previous - 1, previous)[1], _needs_space(side, position)
        yield from _spaced(
            TextEdit(slot.utterance, end, end), phrases, texts, parted, parted and not side.text[end].isspace()
        )


def _spaced(
    place: TextEdit, phrases: Sequence[Phrase], texts: Sequence[str], before: bool, after: bool
) -> Iterator[TextEdit]:
    for number, (phrase, text) in enumerate(zip(phrases, texts, strict=True)):
        text = " " * (before or number > 0) + text + " " * (after and number == len(phrases) - 1)
        start = place.end if number else place.start
        yield TextEdit(
            place.utterance,
            start,
            place.end,
            text,
            phrase.speaker,
            phrase.id,
            phrase.turn,
            turn_times=phrase.turn_times,
        )


def tidy_edits(side: TokenTextMap, edits: Iterable[TextEdit]) -> list[TextEdit]:
    """Return the edits in order, with removed words taking one of their spaces along."""
    tidy: list[TextEdit] = []
    for index, group in groupby(sorted(edits, key=lambda edit: edit[:3]), key=lambda edit: edit.utterance):
        utterance_edits = _with_removals_joined(side, group)
        floor = side.utterance_offsets[index]
        for number, edit in enumerate(utterance_edits):
            if edit.text == "":
                ceiling = (
                    utterance_edits[number + 1].start
                    if number + 1 < len(utterance_edits)
                    else side.utterance_offsets[index + 1] - 1
                )
                edit = _remove_with_space(side, edit, floor, ceiling)
            tidy.append(edit)
            floor = edit.end
    return tidy


def _with_removals_joined(side: TokenTextMap, edits: Iterable[TextEdit]) -> list[TextEdit]:
    joined: list[TextEdit] = []
    for edit in edits:
        if joined and edit.text == joined[-1].text == "" and _loses_space_between(side, joined[-1], edit):
            joined[-1] = joined[-1]._replace(end=edit.end)
        else:
            joined.append(edit)
    return joined


def _loses_space_between(side: TokenTextMap, first: TextEdit, second: TextEdit) -> bool:
    """Return whether only a space parts two removals, and may go. One that counts stays between the rests of words."""
    text = side.text
    is_needed = side.normalizer.counts_spaces and not (text[first.start - 1].isspace() or text[second.end].isspace())
    return text[first.end : second.start].isspace() and not is_needed


def _remove_with_space(side: TokenTextMap, removal: TextEdit, floor: int, ceiling: int) -> TextEdit:
    text, start, end = side.text, removal.start, removal.end
    if not (text[start - 1].isspace() and text[end].isspace()):
        return removal
    if start == side.utterance_offsets[removal.utterance]:
        while end < ceiling and text[end].isspace():
            end += 1
        return removal._replace(end=end)
    while start > floor and text[start - 1].isspace():
        start -= 1
    # The sentence still ends here: 갑니다 네. becomes 갑니다.
    stop = text[end - 1]
    if not side.scores_punctuation and stop in SENTENCE_ENDS and text[end - 2] != stop:
        word_end = start - (text[start - 1] == ",")
        if word_end > floor and text[word_end - 1].isalnum():
            return removal._replace(start=word_end, text=stop)
    return removal._replace(start=start)


_Owner = tuple[str, str | None, Utterance | None]
"""The speaker and id of some words, and the other side's turn whose times they keep."""


def apply_edits(side: TokenTextMap, edits: Sequence[TextEdit]) -> list[Utterance]:
    """Return a side's utterances with the edits, which must be in order, applied.

    A part that goes to another speaker becomes an utterance of its own.
    """
    by_index = {index: list(group) for index, group in groupby(edits, key=lambda edit: edit.utterance)}
    copies = (
        _parts_as_utterances(Utterance(""), _edited_parts(Utterance(""), 0, by_index[NO_UTTERANCE]))
        if NO_UTTERANCE in by_index
        else []
    )
    last_copies: dict[int, int] = {}
    for index, utterance in enumerate(side.utterances):
        if index not in by_index:
            copies.append(utterance)
            continue
        parts = _edited_parts(utterance, side.utterance_offsets[index], by_index[index])
        if side.normalizer.counts_spaces and not side.normalizer.joins_with_space:
            parts = _one_for_each_id(parts)
        earlier = by_index[index][0].runs_on
        if parts and earlier is not None and copies[last := last_copies[earlier]].text:
            copies[last] = copies[last]._replace(text=copies[last].text + parts.pop(0)[1])
        copies += _parts_as_utterances(utterance, parts)
        last_copies[index] = len(copies) - 1 if parts or earlier is None else last_copies[earlier]
    return copies


def _edited_parts(utterance: Utterance, base: int, edits: Sequence[TextEdit]) -> list[tuple[_Owner, str]]:
    original_owner: _Owner = utterance.speaker or UNNAMED, utterance.id, None
    pieces: list[tuple[_Owner, str]] = []
    text, cursor = utterance.text, 0
    for edit in edits:
        start, end = edit.start - base, edit.end - base
        owner = original_owner[0] if edit.speaker is None else edit.speaker, edit.id or utterance.id, edit.turn
        pieces += [(original_owner, text[cursor:start]), (owner, text[start:end] if edit.text is None else edit.text)]
        cursor = end
    pieces.append((original_owner, text[cursor:]))
    grouped = groupby([piece for piece in pieces if piece[1]], key=lambda piece: piece[0])
    return [(owner, words) for owner, group in grouped if (words := "".join([piece[1] for piece in group]).strip())]


def _one_for_each_id(parts: Sequence[tuple[_Owner, str]]) -> list[tuple[_Owner, str]]:
    """Rejoin the parts of each test-set sentence, under the speaker of most of it.

    A test set's utterances are not joined by spaces, so splitting one would lose a space.
    """
    groups = [list(group) for _, group in groupby(parts, key=lambda part: part[0][1])]
    return [
        (max(id_parts, key=lambda part: len(part[1]))[0], " ".join([part[1] for part in id_parts]))
        for id_parts in groups
    ]


def _parts_as_utterances(utterance: Utterance, parts: Sequence[tuple[_Owner, str]]) -> list[Utterance]:
    """Make an utterance of each part, sharing out the time by length.

    An utterance that has lost every word keeps its id, but lasts no time.
    """
    if not parts:
        return [Utterance("", utterance.speaker, utterance.start, utterance.start, utterance.line, id=utterance.id)]
    copies, done, total = [], 0, sum([len(words) for (_, _, turn), words in parts if turn is None])
    for (speaker, id_, turn), words in parts:
        start, end = (turn.start, turn.end) if turn else (utterance.start, utterance.end)
        if turn is None and len(words) < total and start is not None and end is not None:
            pace = (end - start) / total
            start, end, done = start + pace * done, start + pace * (done + len(words)), done + len(words)
        copies.append(Utterance(words, speaker or None, start, end, utterance.line, id=id_))
    return copies
