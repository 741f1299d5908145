"""Pair the utterances of two transcripts by id or by line, and align each pair on its own."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.alignment import SUBSTITUTION, Alignment
from cpcer_desktop.scoring.problems import InputError, Notice, Side, first_few
from cpcer_desktop.scoring.result import AlignedStreams, SentenceScores
from cpcer_desktop.scoring.speaker_mapping import IndexPairs, solve_assignment
from cpcer_desktop.scoring.tokens import Codebook, TokenizedTranscript, TokenStream
from cpcer_desktop.scoring.transcript import Transcript, Utterance, source_lines

Utterances = Sequence[Utterance]


JOINED_UTTERANCES_NOTICE = Notice(
    "joined_utterances",
    Message(
        "Both sides list utterances by id, but they are joined and aligned as one text. "
        "To get the figure of sclite, Kaldi or jiwer, score by utterance."
    ),
)


def has_utterance_ids(transcript: Transcript) -> bool:
    """Return whether the transcript has utterances and every one has an id."""
    return bool(transcript.utterances) and all(utterance.id is not None for utterance in transcript.utterances)


def id_keys(utterances: Sequence[Utterance]) -> list[str]:
    """Return each utterance's id in the case-insensitive form by which ids are compared."""
    return [(utterance.id or "").casefold() for utterance in utterances]


def order_by_id(reference: Transcript, hypothesis: Transcript) -> tuple[Sequence[Utterance], list[Notice]]:
    """Return the hypothesis in the order of the reference's ids, with notices about unshared ids.

    Utterances whose id the reference lacks go last.
    """
    ranks = {key: rank for rank, key in enumerate(id_keys(reference.in_scoring_order()))}
    keys = id_keys(hypothesis.utterances)
    if ranks.keys().isdisjoint(keys):
        text = Message("The two sides share no utterance id, so their utterances are compared in file order.")
        return hypothesis.in_scoring_order(), [Notice("no_shared_ids", text, side="hyp")]
    ordered = _sorted_by(hypothesis.utterances, [ranks.get(key, len(reference.utterances)) for key in keys])
    return ordered, _unshared_id_notices(reference.utterances, hypothesis.utterances)


def pair_utterances(reference: Transcript, hypothesis: Transcript) -> tuple[Utterances, Utterances, list[Notice]]:
    """Return both sides' utterances with ids and in one order, so that each id can be aligned on its own.

    Transcripts without ids are paired line by line.
    """
    if all(has_utterance_ids(side) or not side.utterances for side in (reference, hypothesis)):
        sides = reference.utterances, hypothesis.utterances
        ref_keys, hyp_keys = map(id_keys, sides)
        if ref_keys == hyp_keys and len(set(ref_keys)) == len(ref_keys):
            return *sides, []
        ranks = {key: rank for rank, key in enumerate(dict.fromkeys(ref_keys + hyp_keys))}
        ref = _sorted_by(reference.utterances, [ranks[key] for key in ref_keys])
        hyp = _sorted_by(hypothesis.utterances, [ranks[key] for key in hyp_keys])
        return ref, hyp, _unshared_id_notices(*sides)
    _refuse_partial_ids(reference, "ref")
    _refuse_partial_ids(hypothesis, "hyp")
    ref, hyp, notices = _pair_lines(reference, hypothesis)
    # The ids come from the reference, so that they are the same for every engine.
    ids = [utterance.id or str(utterance.line) for utterance in ref or hyp]
    if len(set(map(str.casefold, ids))) < len(ids):
        ids = [str(number) for number in range(1, len(ids) + 1)]
    ref, hyp = ([utterance._replace(id=id) for utterance, id in zip(side, ids, strict=False)] for side in (ref, hyp))
    return ref, hyp, notices


def _refuse_partial_ids(transcript: Transcript, side: Side) -> None:
    nameless = [utterance for utterance in transcript.utterances if utterance.id is None]
    if 0 < len(nameless) < len(transcript.utterances):
        text = Message("This utterance has no id, while others have one. Give it one to score by utterance.")
        raise InputError("partial_ids", text, nameless[0].line, side)


def _pair_lines(reference: Transcript, hypothesis: Transcript) -> tuple[Utterances, Utterances, list[Notice]]:
    ref, hyp = _split_into_lines(reference), _split_into_lines(hypothesis)
    is_prose = bool(ref and hyp) and _is_prose(reference) and _is_prose(hypothesis)
    ends_blank = len(ref) != len(hyp) and reference.line_count == hypothesis.line_count > 0
    if is_prose and (ref[-1].line == hyp[-1].line or ends_blank):
        # An engine that heard nothing leaves its line blank.
        written = [{utterance.line: utterance for utterance in side} for side in (ref, hyp)]
        numbers = sorted(written[0].keys() | written[1].keys())
        ref, hyp = ([by_line.get(number) or Utterance("", line=number) for number in numbers] for by_line in written)
        if blank := sorted(written[0].keys() ^ written[1].keys()):
            text = Message("Lines that are blank on one side only count as empty there ({count:,}).", count=len(blank))
            return ref, hyp, [Notice("blank_lines", text, blank[0], "hyp" if blank[0] in written[0] else "ref")]
    if ref and hyp and len(ref) != len(hyp):
        text = Message(
            "Without utterance ids the two sides pair line by line, but the reference has {reference:,} and the "
            "hypothesis {hypothesis:,}. Make them equal, or begin each line with an id.",
            reference=len(ref),
            hypothesis=len(hyp),
        )
        raise InputError("line_counts", text)
    return ref, hyp, []


def _is_prose(transcript: Transcript) -> bool:
    first, *others = transcript.utterances
    return not others and first.speaker is None and first.start is None and first.id is None


def _split_into_lines(transcript: Transcript) -> Utterances:
    """Split utterances at source lines. A subtitle cue or an entry with an id stays whole."""
    if has_utterance_ids(transcript):
        return transcript.utterances
    return [
        part
        for utterance in transcript.in_scoring_order()
        for part in (
            [utterance]
            if utterance.end is not None
            else [utterance.sliced(offset, offset + len(text)) for _, offset, text in source_lines(utterance)]
        )
    ]


def _sorted_by(utterances: Utterances, ranks: list[int]) -> Utterances:
    order = sorted(range(len(ranks)), key=ranks.__getitem__)
    return utterances if order == list(range(len(ranks))) else tuple(map(utterances.__getitem__, order))


def _unshared_id_notices(reference: Utterances, hypothesis: Utterances) -> list[Notice]:
    ref_keys, hyp_keys = id_keys(reference), id_keys(hypothesis)
    in_reference, in_hypothesis = set(ref_keys), set(hyp_keys)
    notices = []
    if missing := [utterance for utterance, key in zip(reference, ref_keys, strict=True) if key not in in_hypothesis]:
        text = Message(
            "Utterance ids missing from the hypothesis, scored as deletions ({count:,}): {ids}",
            count=len(missing),
            ids=_first_ids(missing),
        )
        notices.append(_notice("missing_ids", text, missing, "ref"))
    if extra := [utterance for utterance, key in zip(hypothesis, hyp_keys, strict=True) if key not in in_reference]:
        text = Message(
            "Utterance ids missing from the reference, scored as insertions ({count:,}): {ids}",
            count=len(extra),
            ids=_first_ids(extra),
        )
        notices.append(_notice("extra_ids", text, extra, "hyp"))
    return notices


def _first_ids(utterances: Sequence[Utterance]) -> str:
    return first_few([utterance.id or "" for utterance in utterances])


def _notice(code: str, text: Message, utterances: Sequence[Utterance], side: Side) -> Notice:
    return Notice(code, text, line=utterances[0].line, side=side)


class _AlignedSentences(NamedTuple):
    streams: AlignedStreams
    errors: dict[int, int]


class SentenceAligner:
    """Aligns each utterance id on its own and joins the results into one alignment.

    Both sides must be in the order that `pair_utterances` gives.
    """

    def __init__(self, reference: TokenizedTranscript, hypothesis: TokenizedTranscript, codebook: Codebook) -> None:
        ref_keys, hyp_keys = id_keys(reference.utterances), id_keys(hypothesis.utterances)
        numbers: dict[str, int] = {}
        ref_numbers = [numbers.setdefault(key, len(numbers)) for key in ref_keys]
        hyp_numbers = (
            ref_numbers if hyp_keys == ref_keys else [numbers.setdefault(key, len(numbers)) for key in hyp_keys]
        )
        self._sentence_of = ref_numbers, hyp_numbers
        self._ids = [""] * len(numbers)
        for side, side_numbers in (hypothesis, hyp_numbers), (reference, ref_numbers):
            for number, utterance in zip(side_numbers, side.utterances, strict=True):
                self._ids[number] = utterance.id or ""
        self._codebook = codebook
        if reference.normalizer.by_word:
            codebook.learn(reference.joined.tokens)
        self._sentence_codes: dict[tuple[int, int], dict[int, str]] = {}
        self._aligned: dict[tuple[int, int], _AlignedSentences] = {}

    def match(self, references: Sequence[TokenStream], hypotheses: Sequence[TokenStream]) -> IndexPairs:
        """Map speakers at the minimum distance summed over the sentences."""
        if len(references) * len(hypotheses) <= 1:
            return [(0, 0)] if references and hypotheses else []
        hyp_texts: dict[int, list[tuple[int, str]]] = {}
        for column, stream in enumerate(hypotheses):
            for sentence, text in self._split_by_sentence(stream, 1).items():
                hyp_texts.setdefault(sentence, []).append((column, text))
        costs = [[len(reference) + len(hypothesis) for hypothesis in hypotheses] for reference in references]
        for row, stream in zip(costs, references, strict=True):
            for sentence, ref_text in self._split_by_sentence(stream, 0).items():
                for column, text in hyp_texts.get(sentence, ()):
                    row[column] -= len(ref_text) + len(text) - Levenshtein.distance(ref_text, text)
        return solve_assignment(costs, references, hypotheses)

    def align(self, reference: TokenStream, hypothesis: TokenStream) -> AlignedStreams:
        key = id(reference), id(hypothesis)
        if key not in self._aligned:
            ref_texts, hyp_texts = self._split_by_sentence(reference, 0), self._split_by_sentence(hypothesis, 1)
            sentences = sorted(ref_texts.keys() | hyp_texts.keys())
            paths = list(
                map(Levenshtein.editops, *(map(side.get, sentences, repeat("")) for side in (ref_texts, hyp_texts)))
            )
            streams = AlignedStreams(reference, hypothesis, Alignment.from_pieces(paths))
            self._aligned[key] = _AlignedSentences(streams, dict(zip(sentences, map(len, paths), strict=True)))
        return self._aligned[key].streams

    def sentences(self, joined: AlignedStreams, by_speaker: Sequence[AlignedStreams]) -> SentenceScores:
        """Return each sentence's counts, for streams that this aligner has aligned."""
        errors, lengths = self._errors([joined]), self._lengths(joined.reference, 0)
        count_edits, edit_offsets = joined.alignment.kinds.count, pairwise([0, *accumulate(errors)])
        return SentenceScores(
            ids=self._ids,
            ref_offsets=array("i", accumulate(lengths, initial=0)),
            hyp_offsets=array("i", accumulate(self._lengths(joined.hypothesis, 1), initial=0)),
            errors=errors,
            substitutions=array("i", [count_edits(SUBSTITUTION, start, end) for start, end in edit_offsets]),
            cp_errors=errors if len(by_speaker) == 1 else self._errors(by_speaker),
        )

    def _errors(self, aligned: Sequence[AlignedStreams]) -> Sequence[int]:
        column = array("i", [0]) * len(self._ids)
        for streams in aligned:
            for sentence, errors in self._aligned[id(streams.reference), id(streams.hypothesis)].errors.items():
                column[sentence] += errors
        return column

    def _lengths(self, stream: TokenStream, side: int) -> Sequence[int]:
        column = array("i", [0]) * len(self._ids)
        for sentence, text in self._split_by_sentence(stream, side).items():
            column[sentence] = len(text)
        return column

    def _split_by_sentence(self, stream: TokenStream, side: int) -> dict[int, str]:
        """Return a stream's encoded tokens by the number of their sentence."""
        key = id(stream), side
        if key not in self._sentence_codes:
            codes = stream.tokens if isinstance(stream.tokens, str) else self._codebook.encode(stream.tokens)
            ends = dict(zip(map(self._sentence_of[side].__getitem__, stream.indexes), stream.offsets[1:], strict=True))
            texts = [codes[start:end] for start, end in pairwise([0, *ends.values()])]
            self._sentence_codes[key] = dict(zip(ends, texts, strict=True))
        return self._sentence_codes[key]
