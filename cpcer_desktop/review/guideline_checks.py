"""Run every check of a guideline on a transcript, so that one fault gives one violation."""

import re
from collections.abc import Iterator, Sequence

from cpcer_desktop.i18n import Message
from cpcer_desktop.review import notation_checks, turn_checks
from cpcer_desktop.review.guideline import Guideline, Violation
from cpcer_desktop.review.notation_checks import MASKED_DATA, TAG, blanked
from cpcer_desktop.review.personal_data import Category, PersonalDataPart, find_personal_data, mask_spans
from cpcer_desktop.scoring.settings import DualOrder
from cpcer_desktop.scoring.transcript import Transcript, Utterance

_UNMASKED: dict[Category, Message] = {
    "resident_number": Message("A resident registration number is not masked."),
    "phone": Message("A phone number is not masked."),
    "card": Message("A card number is not masked."),
    "email": Message("An e-mail address is not masked."),
}


def find_violations(
    transcript: Transcript, guideline: Guideline, order: DualOrder, personal_data: Sequence[Sequence[PersonalDataPart]]
) -> list[Violation]:
    """Return the transcript's violations in the order of its lines.

    Dual notation is checked if it has an `order`. `personal_data` is what `find_in_utterances` found.
    """
    utterances = transcript.utterances
    violations = [
        *_personal_data_in_names(transcript),
        *turn_checks.check_speaker_names(transcript, guideline),
        *turn_checks.check_empty_turns(transcript),
        *turn_checks.check_time_order(transcript),
        *turn_checks.check_segment_lengths(transcript, guideline),
    ]
    private: dict[int, list[tuple[int, int]]] = {}
    for parts in personal_data:
        category, index, start, end = parts[0]
        # Masking only the first part of a number that runs over several turns would hide the rest from this check.
        suggestion = _mask(utterances[index].text[start:end], category, guideline) if len(parts) == 1 else None
        violations.append(Violation("personal_data", utterances[index], start, end, _UNMASKED[category], suggestion))
        for part in parts:
            private.setdefault(id(utterances[part.utterance_index]), []).append((part.start, part.end))
    lone_brackets: dict[int, list[tuple[int, int]]] = {}
    for bracket in notation_checks.check_brackets(utterances):
        if not _overlaps(bracket, private.get(id(bracket.utterance), ())):
            violations.append(bracket)
            lone_brackets.setdefault(id(bracket.utterance), []).append((bracket.start, bracket.end))
    if guideline.tags or guideline.characters or guideline.spellings or guideline.numbers_in_pairs or order != "any":
        for utterance in utterances:
            reported = private.get(id(utterance), []) + lone_brackets.get(id(utterance), [])
            violations += _check_notation(utterance, guideline, order, reported)
    return sorted(violations, key=lambda found: (found.utterance.line_at(found.start), found.start))


def _personal_data_in_names(transcript: Transcript) -> Iterator[Violation]:
    """Call recorders label a speaker with a phone number."""
    for name in transcript.speakers:
        for item in find_personal_data(name)[:1]:
            first = next(utterance for utterance in transcript.utterances if utterance.speaker == name)
            yield Violation("personal_data", first, 0, 0, _UNMASKED[item.category])


def _mask(text: str, category: Category, guideline: Guideline) -> str:
    """Return the guideline's tag for this personal data, or else asterisks. A pair needs only one masked half."""
    if tag := dict(guideline.masks).get(category):
        return tag
    for pair in sorted(notation_checks.find_pairs(text), reverse=True):
        text = text[: pair.start] + (pair.first or "") + text[pair.end :]
    return mask_spans(text, [(0, len(text))])


def _check_notation(
    utterance: Utterance, guideline: Guideline, order: DualOrder, reported: list[tuple[int, int]]
) -> Iterator[Violation]:
    """Yield the violations in an utterance's text, apart from those that overlap what is already `reported`.

    The more particular checks run first, since a malformed pair also has bare digits and stray signs.
    """

    def unreported(violations: Iterator[Violation]) -> Iterator[Violation]:
        for violation in violations:
            if not _overlaps(violation, reported):
                yield violation
            reported.append((violation.start, violation.end))

    text = utterance.text
    pairs = notation_checks.find_pairs(text)
    tags = [tag for tag in TAG.finditer(text) if guideline.tags]
    # What looks like half a pair may be a tag, such as /(noise).
    tag_ends = {tag.end() for tag in tags}
    pairs = [pair for pair in pairs if pair.end not in tag_ends]
    yield from unreported(notation_checks.check_pairs(utterance, pairs, order))
    yield from unreported(notation_checks.check_tags(utterance, guideline))
    exempt = [tag.span() for tag in tags if not tag["guess"]]
    exempt += [masked.span() for masked in MASKED_DATA.finditer(text)] if "**" in text else []
    exempt += [
        span for tag in tags if tag["guess"] for span in ((tag.start(), tag.start() + 2), (tag.end() - 2, tag.end()))
    ]
    # A client may list tags of any shape, such as #잡음.
    exempt += [found.span() for tag in guideline.tags if tag in text for found in re.finditer(re.escape(tag), text)]
    outside_pairs = blanked(text, exempt + reported + [pair[:2] for pair in pairs])
    yield from unreported(notation_checks.check_bare_numbers(utterance, outside_pairs, guideline))
    # A written half may have any sign, such as %.
    exempt += [span for pair in pairs for span in pair.without_half(is_first=order == "spoken_first")]
    yield from unreported(notation_checks.check_characters(utterance, blanked(text, exempt + reported), guideline))
    yield from unreported(notation_checks.check_spellings(utterance, guideline))


def _overlaps(violation: Violation, spans: Sequence[tuple[int, int]]) -> bool:
    return any(start < violation.end and violation.start < end for start, end in spans)
