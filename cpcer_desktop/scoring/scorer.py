"""Score two transcripts with all their options, and gather the notices. Start reading the package here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cpcer_desktop.scoring.error_rates import (
    ErrorRateCalculator,
    ProgressCallback,
    ignore_progress,
    map_speakers_by_name,
)
from cpcer_desktop.scoring.mismatches import check_coverage
from cpcer_desktop.scoring.problems import InputError, Notice, Side
from cpcer_desktop.scoring.result import Metrics, Score, TimingScore
from cpcer_desktop.scoring.score_checks import (
    check_score,
    check_swapped_names,
    check_tokens,
    check_transcript,
    check_unparsed_labels,
)
from cpcer_desktop.scoring.settings import Markup, Settings
from cpcer_desktop.scoring.timing import check_times, score_timing
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.scoring.transcript import Transcript, Utterance
from cpcer_desktop.scoring.utterance_pairing import (
    JOINED_UTTERANCES_NOTICE,
    has_utterance_ids,
    order_by_id,
    pair_utterances,
)

_EXPLAINED_BY_EXCERPT = "extra_ids", "unscored_stretch"


class PreparedSide(NamedTuple):
    """One transcript tokenized under some settings, with the notices that concern it alone."""

    transcript: Transcript
    settings: Settings
    tokenized: TokenizedTranscript
    notices: tuple[Notice, ...]


class Scorer:
    """Scores a pair repeatedly, redoing only what has changed since the last call."""

    def __init__(self) -> None:
        self._calculator = ErrorRateCalculator()
        self._sides: dict[Side, PreparedSide] = {}

    def prepare(self, side: Side, transcript: Transcript, settings: Settings) -> PreparedSide:
        """Tokenize and check one side, or return the last result if nothing has changed."""
        last = self._sides.get(side)
        if last and last.transcript is transcript and last.settings == settings:
            return last
        tokenized = _tokenize(side, transcript.in_scoring_order(), settings)
        notices = (*check_transcript(transcript, settings), *check_tokens(tokenized, settings))
        prepared = PreparedSide(
            transcript, settings, tokenized, tuple(replace(notice, side=side) for notice in notices)
        )
        self._sides[side] = prepared
        return prepared

    def score(
        self,
        reference: Transcript,
        hypothesis: Transcript,
        settings: Settings,
        progress: ProgressCallback = ignore_progress,
    ) -> Score:
        """Return the score of two transcripts, with all its notices."""
        ref, hyp = self.prepare("ref", reference, settings), self.prepare("hyp", hypothesis, settings)
        ref_tokenized, hyp_tokenized, order_notices = _in_order(ref, hyp)
        self._calculator.aligner.next_round()
        if settings.excerpt:
            score = self._score_excerpt(ref_tokenized, hyp_tokenized, ref, hyp, progress)
        else:
            score = self._measure(ref_tokenized, hyp_tokenized, settings, progress)
        notices = [*ref.notices, *hyp.notices, *order_notices, *check_coverage(score, hyp_tokenized), *score.notices]
        if settings.excerpt:
            notices = [notice for notice in notices if not _is_explained_by_excerpt(notice, score)]
        if not (settings.speakers_by_name or any(notice.code == "unrelated" for notice in notices)):
            notices += check_swapped_names(score, self._calculator)
        notices += check_score(score)
        return replace(score, notices=(*notices, *check_unparsed_labels(score, notices)))

    def score_copies(self, original: Score, reference: Sequence[Utterance], hypothesis: Sequence[Utterance]) -> Score:
        """Score edited copies of the utterances in `original.alignments`, which are already ordered and cut."""
        settings = original.settings
        self._calculator.aligner.next_round()
        score = self._measure(_tokenize("ref", reference, settings), _tokenize("hyp", hypothesis, settings), settings)
        return replace(score, excerpt=original.excerpt)

    def _score_excerpt(
        self,
        ref_tokenized: TokenizedTranscript,
        hyp_tokenized: TokenizedTranscript,
        ref: PreparedSide,
        hyp: PreparedSide,
        progress: ProgressCallback,
    ) -> Score:
        from cpcer_desktop.scoring.excerpts import score_excerpt, score_listed_ids

        measure = partial(self._measure, settings=ref.settings, progress=progress)
        if ref.settings.by_utterance:
            score = score_listed_ids(ref_tokenized, hyp_tokenized, measure)
        else:
            score = score_excerpt(ref_tokenized, hyp_tokenized, (ref.transcript, hyp.transcript), measure)
        uncut = self._calculator.calculate(ref_tokenized, hyp_tokenized, ref.settings, mapping={})
        return replace(score, uncut=Metrics(uncut.plain, uncut.cp))

    def _measure(
        self,
        reference: TokenizedTranscript,
        hypothesis: TokenizedTranscript,
        settings: Settings,
        progress: ProgressCallback = ignore_progress,
    ) -> Score:
        score = strict = self._calculator.calculate(reference, hypothesis, settings, progress, mapping={})
        if settings.speakers_by_name:
            score = self._calculator.calculate(reference, hypothesis, settings)
        unadjusted, score = score, self._with_options(score)
        if settings.has_strict:
            score = replace(score, strict=strict.metrics)
        if settings.timed:
            sides = score.alignments.reference, score.alignments.hypothesis
            lacking = [*check_times(sides[0], "ref"), *check_times(sides[1], "hyp")]
            timing = None if lacking else self._timing(score, unadjusted)
            score = replace(score, timing=timing, notices=(*lacking, *score.notices))
        return score

    def _with_options(self, score: Score) -> Score:
        """Apply the notation and spacing options of a score's settings to it."""
        if score.settings.ignore_spacing and score.settings.unit == "word":
            from cpcer_desktop.scoring.spacing import score_ignoring_spacing

            return score_ignoring_spacing(
                score, self._calculator, partial(_apply_notation, calculator=self._calculator)
            )
        return _apply_notation(score, self._calculator)

    def _timing(self, score: Score, unadjusted: Score) -> TimingScore:
        """Return the best timing among the score's spellings and those of the less forgiving settings.

        Another spelling moves the estimated times in its utterance, which can cost more than it forgives.
        """
        settings = score.settings
        same_names = (
            map_speakers_by_name(score.alignments.reference, score.alignments.hypothesis)
            if settings.speakers_by_name
            else {}
        )
        best = score_timing(score.alignments.reference, score.alignments.hypothesis, settings.collar, same_names)
        for stricter in _stricter_settings(unadjusted) if best.tcp.errors else ():
            other = self._with_options(replace(unadjusted, settings=stricter))
            if other.cp.errors < best.tcp.errors:  # Times can only add errors.
                timing = score_timing(
                    other.alignments.reference, other.alignments.hypothesis, settings.collar, same_names
                )
                best = timing if timing.tcp.errors < best.tcp.errors else best
        return best


def _stricter_settings(score: Score) -> list[Settings]:
    """Return the score's settings without their alternative spellings, and with each fixed half of dual marks."""
    settings = score.settings
    variants = [settings, replace(settings, numbers=False, foreign_words=False, equivalents=(), ignore_spacing=False)]
    if settings.markup == "either":
        from cpcer_desktop.scoring.notation.transcription_tags import has_dual_transcription

        if has_dual_transcription(score.alignments.reference.written_text) or has_dual_transcription(
            score.alignments.hypothesis.written_text
        ):
            halves: tuple[Markup, ...] = "written", "spoken"
            variants += [replace(variant, markup=half) for variant in variants for half in halves]
    return [variant for variant in dict.fromkeys(variants) if variant != settings]


def _is_explained_by_excerpt(notice: Notice, score: Score) -> bool:
    """Return whether a notice is needless because an excerpt was scored.

    For example, an omission line above the first turn has no speaker and no time, but is not scored.
    """
    ref_utterances = score.alignments.reference.utterances
    if notice.side == "ref" and notice.code == "unlabelled_text":
        return all(utterance.speaker for utterance in ref_utterances)
    if notice.side == "ref" and notice.code == "partial_times":
        return (
            bool(ref_utterances)
            and (notice.line or 0) < ref_utterances[0].line
            and all(utterance.start is not None for utterance in ref_utterances)
        )
    return notice.code in _EXPLAINED_BY_EXCERPT


def _apply_notation(score: Score, calculator: ErrorRateCalculator) -> Score:
    if not score.settings.adjusts_notation:
        return score
    from cpcer_desktop.scoring.notation.respelling import apply_notation

    return apply_notation(score, calculator)


def _in_order(ref: PreparedSide, hyp: PreparedSide) -> tuple[TokenizedTranscript, TokenizedTranscript, list[Notice]]:
    """Return both sides in the order in which they are scored, with notices about their ids."""
    sides = ref.transcript, hyp.transcript
    if ref.settings.by_utterance:
        ref_utterances, hyp_utterances, notices = pair_utterances(*sides)
        return _reordered("ref", ref, ref_utterances), _reordered("hyp", hyp, hyp_utterances), notices
    if not all(map(has_utterance_ids, sides)):
        return ref.tokenized, hyp.tokenized, []
    hyp_utterances, notices = order_by_id(*sides)
    is_list = len(ref.transcript.utterances) > 1
    return (
        ref.tokenized,
        _reordered("hyp", hyp, hyp_utterances),
        [*notices, JOINED_UTTERANCES_NOTICE] if is_list else notices,
    )


def _reordered(side: Side, prepared: PreparedSide, utterances: Sequence[Utterance]) -> TokenizedTranscript:
    is_same = utterances == prepared.tokenized.utterances
    return prepared.tokenized if is_same else _tokenize(side, utterances, prepared.settings)


def _tokenize(side: Side, utterances: Sequence[Utterance], settings: Settings) -> TokenizedTranscript:
    try:
        return TokenizedTranscript(utterances, Normalizer(settings))
    except InputError as error:
        raise error.with_side(side) from None
