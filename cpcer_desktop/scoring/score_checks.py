"""Raise notices about transcripts that were read without an error but whose score may mislead.

The checks look at each transcript alone, at swapped speaker names, and at labels that were read as speech.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, Alignment
from cpcer_desktop.scoring.error_rates import ErrorRateCalculator, SpeakerMapping, map_speakers_by_name
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import Notice, Side
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.stopwords import is_ordinary_speech
from cpcer_desktop.scoring.tokens import TokenizedTranscript, TokenStream, fold
from cpcer_desktop.scoring.transcript import Transcript, source_lines

_MANY_SPEAKERS = 20
_NOTABLE_SHARE = 0.02
_SENTENCE_LIKE_LABEL = regex(
    r"(?:\S+\s+){4,}\S|.{40}|[!?。]|(?:니다|세요|어요|아요|해요|는데|습니까)\.?$"
    r"|[는를]$|(?:\S{3}|\s\S+\s+\S+)[은을]$"  # 김지은 and 팀장 김지은 are names
)
_DISCARDED_LETTER = regex(r"[^\W_가-힣a-z0-9]")
_TYPOGRAPHIC_SIGNS = frozenset("·").union(map(chr, range(ord("‐"), ord("‧") + 1)))
_TAG_SIGNS = "({[&@/)"
_TAG_SIGN = regex(f"[{re.escape(_TAG_SIGNS)}]")
_TAG = regex(
    r"\)/\(|\(\(|\([가-힣]+-\)|\{[a-z]+\}|&[a-z][a-z-]*\d*&|@[가-힣]+\d|(?<!\S)[blnuo]/(?!\S)|/\((?:bgm|noise)\)"
    r"|[\[(](?:웃음|박수|음악|기침|잡음|소음|침묵|(?i:music|laughter|applause|noise|inaudible|blank_audio))[\])]"
)


def check_transcript(transcript: Transcript, settings: Settings) -> Iterator[Notice]:
    """Yield the notices that depend neither on the tokens nor on the other side."""
    spaces_matter = not settings.ignore_spacing if settings.unit == "word" else settings.normalization == "none"
    yield from (notice for notice in transcript.notices if spaces_matter or notice.code != "wrapped_words")
    speakers = transcript.speakers
    if sentence := next(filter(_SENTENCE_LIKE_LABEL.search, speakers), None):
        text = Message(
            "“{label}” was read as a speaker but looks like speech, which would then go unscored.",
            label=sentence,
        )
        line = next(utterance.line for utterance in transcript.utterances if utterance.speaker == sentence)
        yield Notice("sentence_label", text, line)
    if len(speakers) > _MANY_SPEAKERS:
        text = Message("{count} speakers were found. Some labels may really be speech.", count=len(speakers))
        yield Notice("many_speakers", text)
    untimed = [utterance for utterance in transcript.utterances if utterance.start is None]
    if 0 < len(untimed) < len(transcript.utterances):
        text = Message(
            "Some utterances have no start time ({count:,} of {total:,}), so input order is used.",
            count=len(untimed),
            total=len(transcript.utterances),
        )
        yield Notice("partial_times", text, untimed[0].line)


def check_tokens(side: TokenizedTranscript, settings: Settings) -> Iterator[Notice]:
    """Yield notices about letters that normalization discards and transcription tags scored as text."""
    if (
        settings.normalization == "basic"
        and not side.unusual_characters <= _TYPOGRAPHIC_SIGNS
        and (discarded := _DISCARDED_LETTER.findall(fold(side.written_text)))
    ):
        kept = sum(len(line) - line.count(" ") for line in side.lines)
        if (share := len(discarded) / (kept + len(discarded))) >= _NOTABLE_SHARE:
            first = next(utterance for utterance in side.utterances if _DISCARDED_LETTER.search(fold(utterance.text)))
            text = Message(
                "This normalization discards {share:.0%} of the letters, such as “{letter}”. "
                "Choose “All letters” to score them.",
                share=share,
                letter=next(
                    (character for character in first.text if _DISCARDED_LETTER.search(fold(character))), discarded[0]
                ),
            )
            yield Notice("discarded_letters", text, first.line)
    if settings.markup == "keep" and (tag := _first_tag(side.written_text)):
        text = Message(
            "Transcription marks such as “{mark}” are scored as text. "
            "The “Transcription marks” option reads them as marks.",
            mark=tag.group(),
        )
        yield Notice(
            "marks_as_text", text, next(utterance.line for utterance in side.utterances if _TAG.search(utterance.text))
        )


def _first_tag(text: str) -> re.Match[str] | None:
    """Find the first transcription tag, trying only at a tag's sign and at the letter before one."""
    if not any(sign in text for sign in _TAG_SIGNS):
        return None
    starts = (start for sign in _TAG_SIGN.finditer(text) for start in (sign.start() - 1, sign.start()))
    return next(filter(None, (_TAG.match(text, start) for start in starts)), None)


def check_score(score: Score) -> Iterator[Notice]:
    """Yield notices about an empty side, speakers on one side only, and a negative attribution cost."""
    reference, hypothesis = score.alignments.reference, score.alignments.hypothesis
    if not score.plain.length:
        yield Notice("empty_reference", Message("The reference has nothing to score, so there is no rate."), side="ref")
    elif not hypothesis.joined:
        text = Message("The hypothesis has nothing to score, so the whole reference counts as deleted.")
        yield Notice("empty_hypothesis", text, side="hyp")
    elif reference.has_speakers != hypothesis.has_speakers:
        text = Message(
            "Only the other side has speakers. This side counts as one speaker, "
            "so the speaker-matched rate says little."
        )
        yield Notice("one_sided_speakers", text, side="hyp" if reference.has_speakers else "ref")
    if (score.attribution_cost or 0) < 0:
        text = Message(
            "The attribution cost is negative: the two sides order their utterances differently, or speech "
            "overlaps. Joining by speaker removes that difference."
        )
        yield Notice("negative_cost", text)


_LABEL_NUMBER = regex(r"[\W_]*(?:\d+번?|(?<![A-Za-z])[A-Za-z]|(?<=(?i:speaker))[A-Z]|(?<=(?i:spk))[A-Z])\W*$|^\d+번?")
_QUESTION_AND_ANSWER = {"Q", "A"}


def has_swapped_names(score: Score) -> bool:
    """Return whether names are swapped, for a score whose mapping by name would hide the swap."""
    calculator, sides = ErrorRateCalculator(), (score.alignments.reference, score.alignments.for_speakers.hypothesis)
    return bool(check_swapped_names(calculator.calculate(*sides, score.settings, mapping={}), calculator))


def check_swapped_names(score: Score, calculator: ErrorRateCalculator) -> list[Notice]:
    """Return a notice if the best mapping crosses speakers who are named alike on both sides.

    Labels that differ only in their number, such as 화자1 and 화자2, say nothing about who is who.
    """
    reference, hypothesis = score.alignments.reference, score.alignments.for_speakers.hypothesis
    same_names = map_speakers_by_name(reference, hypothesis)
    pairs = [(pair.reference or "", pair.hypothesis or "") for pair in score.speakers]
    owners = {hyp: ref for ref, hyp in same_names.items()}
    crossed = [
        (ref, hyp)
        for ref, hyp in pairs
        if ref and hyp in owners and _names_another_person(ref, owners[hyp], same_names)
    ]
    if not crossed:
        return []
    named = {name: same_names[name] for ref, hyp in crossed for name in (ref, owners[hyp]) if name in same_names}
    if calculator.calculate(reference, hypothesis, score.settings, mapping=named).cp.errors <= score.cp.errors:
        return []
    ref, hyp = crossed[0]
    text = Message(
        "The names seem to be swapped: what “{reference}” says in the reference is given to “{hypothesis}”. "
        "That counts as an error only when speakers are matched by name.",
        reference=ref,
        hypothesis=hyp,
    )
    return [
        Notice(
            "swapped_names",
            text,
            next(utterance.line for utterance in hypothesis.utterances if utterance.speaker == hyp),
            "hyp",
        )
    ]


def _names_another_person(name: str, owner: str, same_names: SpeakerMapping) -> bool:
    """Return whether speaker `name` was given a label that clearly belongs to `owner`.

    If only that label occurs on both sides, it must not be a numbered one.
    """
    if name not in same_names:
        return not _LABEL_NUMBER.search(owner)
    return (
        _without_label_number(name) != _without_label_number(owner)
        or {name.upper(), owner.upper()} == _QUESTION_AND_ANSWER
    )


def _without_label_number(name: str) -> str:
    return "".join(_LABEL_NUMBER.sub("", name).split()).casefold()


_SAMPLED_LINES = 48
_LEAST_LINES = 3
_LEAST_SHARE = 0.2
_AGREEING_TOKENS = 4
_LONGEST_LABEL = 12
_DIGITS = regex(r"\d+")
_ENCLOSED = regex(r"[\[({<&].*[\])}>&]\W*|.*[/+]")
"""Matches a sound tag or another transcription tag, which has a notice of its own."""


class _EdgeWord(NamedTuple):
    """The first or the last word of a source line, with its place in the token stream's utterance."""

    slot: int
    offset: int
    word: str
    line: int


def check_unparsed_labels(score: Score, raised: Sequence[Notice]) -> Iterator[Notice]:
    """Yield a notice for a side whose labels seem to have been read as speech.

    The sign is a word that starts or ends line after line and that the other side lacks.
    """
    evidence, alignment = score.alignments, score.alignments.joined.alignment
    sides: tuple[tuple[Side, TokenizedTranscript, TokenStream], ...] = (
        ("ref", evidence.reference, evidence.joined.reference),
        ("hyp", evidence.hypothesis, evidence.joined.hypothesis),
    )
    for side, tokenized, stream in sides:
        if alignment.kinds.count(DELETION if side == "ref" else INSERTION) < _LEAST_LINES:
            continue
        if any(notice.code == "unread_structure" and notice.side == side for notice in raised):
            continue
        if edge := _first_unparsed_label(_AlignedSide(side, tokenized, stream, alignment)):
            text = Message(
                "Words such as “{example}” stand at the same place in many lines, and the other side lacks them. "
                "If they are labels, mark the layout.",
                example=edge.word[:40],
            )
            yield Notice("unread_structure", text, edge.line, side)


class _AlignedSide:
    """One side of the joined alignment, for asking which of its words the other side lacks."""

    def __init__(self, side: Side, tokenized: TokenizedTranscript, stream: TokenStream, alignment: Alignment) -> None:
        self.tokenized = tokenized
        self.stream = stream
        self._kinds = alignment.kinds
        self._edit_positions, self._extra = (
            (alignment.ref_at, DELETION) if side == "ref" else (alignment.hyp_at, INSERTION)
        )
        self._counted = (0, 0, 0)

    def lines(self) -> list[tuple[int, int, int, str]]:
        """Return the opening source lines, each as its utterance's slot, its number, its offset and its text."""
        utterances = self.tokenized.utterances
        lines = (
            (slot, *line)
            for slot, index in enumerate(self.stream.indexes[:_SAMPLED_LINES])
            for line in source_lines(utterances[index])
        )
        return list(islice(lines, _SAMPLED_LINES))

    def is_extra(self, edge: _EdgeWord, *, opens: bool) -> bool:
        """Return whether the other side lacks this word although it has the speech beside it."""
        size = self._count_tokens(edge.word)
        start = self.stream.offsets[edge.slot] + self._tokens_before(edge)
        # Where a letter of the word also stands next to it, the path may take either.
        lacking = self._edits(start - 1, start + size + 1).count(self._extra)
        if not size or lacking < size * 0.66 or not self._edits(start, start + size):
            return False
        # A label can have more words, so the speech may begin a little farther on.
        beside = range(start + size, start + size + _LONGEST_LABEL) if opens else range(start - _LONGEST_LABEL, start)
        offset = 0 if opens else 1 - _AGREEING_TOKENS
        windows = (
            position + offset for position in beside if 0 <= position + offset <= len(self.stream) - _AGREEING_TOKENS
        )
        return any(len(self._edits(position, position + _AGREEING_TOKENS)) <= 1 for position in windows)

    def _edits(self, start: int, end: int) -> str:
        return self._kinds[bisect_left(self._edit_positions, start) : bisect_left(self._edit_positions, end)]

    def _count_tokens(self, text: str) -> int:
        normalizer = self.tokenized.normalizer
        return len(normalizer.tokens(" ".join(normalizer.words(text))))

    def _tokens_before(self, edge: _EdgeWord) -> int:
        """Count the utterance's tokens before a word, going on from the previous word to stay linear."""
        slot, offset, count = self._counted
        if slot != edge.slot or offset > edge.offset:
            offset = count = 0
        text = self.tokenized.utterances[self.stream.indexes[edge.slot]].text[offset : edge.offset]
        size = self._count_tokens(text)
        count += size + (size > 0 and self.tokenized.normalizer.counts_spaces)
        self._counted = edge.slot, edge.offset, count
        return count


def _first_unparsed_label(side: _AlignedSide) -> _EdgeWord | None:
    lines = side.lines()
    least = max(_LEAST_LINES, _LEAST_SHARE * len(lines))
    for opens in True, False:
        words = [text.partition(" ")[0] if opens else text.rpartition(" ")[2] for _, _, _, text in lines]
        shapes = list(map(_shape_of, words))
        counts = Counter(shapes)
        if sum([count for count in counts.values() if count > 1]) < least:
            continue
        edges = [
            _EdgeWord(slot, start if opens else start + len(text) - len(word), word, number)
            for (slot, number, start, text), word, shape in zip(lines, words, shapes, strict=True)
            if counts[shape] > 1
        ]
        if len(recurring := _without_stop_words(list(_group_by_shape(edges)))) < least:
            continue
        extra = {edge for edge in recurring if side.is_extra(edge, opens=opens)}
        # The other side always lacks a label, but sometimes has a word that an engine often misses.
        labels = [
            edge
            for alike in _group_by_shape(recurring)
            if sum(edge in extra for edge in alike) >= max(2, 0.7 * len(alike))
            for edge in alike
        ]
        if len(labels) >= least:
            return min(labels)
    return None


def _shape_of(word: str) -> str:
    return word if word.isalpha() else _DIGITS.sub("0", word)


def _group_by_shape(edges: Sequence[_EdgeWord]) -> Iterator[list[_EdgeWord]]:
    alike: dict[str, list[_EdgeWord]] = {}
    for edge in edges:
        alike.setdefault(_shape_of(edge.word), []).append(edge)
    return iter(alike.values())


def _without_stop_words(groups: Sequence[list[_EdgeWord]]) -> list[_EdgeWord]:
    """Return the words in order, without those that transcribers leave out or put in by habit."""
    return sorted(
        edge
        for alike in groups
        if not (is_ordinary_speech(alike[0].word) or _ENCLOSED.fullmatch(alike[0].word))
        for edge in alike
    )
