"""Two transcripts to a score with its notices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from cpcer_desktop.core.checks import check_score, check_tokens, check_transcript
from cpcer_desktop.core.leftovers import check_leftovers
from cpcer_desktop.core.measuring import Meter, Progress, ignore_progress, namesakes
from cpcer_desktop.core.mismatches import check_coverage
from cpcer_desktop.core.names import check_names
from cpcer_desktop.core.normalization import Normalizer
from cpcer_desktop.core.ordering import JOINED_UTTERANCES, lists_ids, order_by_id, pair_utterances
from cpcer_desktop.core.problems import InputError, Notice, Side
from cpcer_desktop.core.result import Metrics, Score
from cpcer_desktop.core.settings import Markup, Settings
from cpcer_desktop.core.timing import Timing, check_times, score_timing
from cpcer_desktop.core.tokens import Tokenized
from cpcer_desktop.core.transcript import Transcript, Utterance

_MET_BY_EXCERPT = "extra_ids", "unscored_stretch"


@dataclass(frozen=True)
class PreparedSide:
    transcript: Transcript
    settings: Settings
    tokenized: Tokenized
    notices: tuple[Notice, ...]


class Scorer:
    """Scores a pair again and again, redoing only what changed since the last call."""

    def __init__(self) -> None:
        self._meter = Meter()
        self._sides: dict[Side, PreparedSide] = {}

    def prepare(self, side: Side, transcript: Transcript, settings: Settings) -> PreparedSide:
        last = self._sides.get(side)
        if last and last.transcript is transcript and last.settings == settings:
            return last
        tokenized = _tokenize(side, transcript.in_scoring_order(), settings)
        notices = (*check_transcript(transcript, settings), *check_tokens(tokenized, settings))
        prepared = PreparedSide(transcript, settings, tokenized, tuple(replace(n, side=side) for n in notices))
        self._sides[side] = prepared
        return prepared

    def score(
        self,
        reference: Transcript,
        hypothesis: Transcript,
        settings: Settings,
        progress: Progress = ignore_progress,
    ) -> Score:
        ref, hyp = self.prepare("ref", reference, settings), self.prepare("hyp", hypothesis, settings)
        said, heard, order_notices = _in_order(ref, hyp)
        self._meter.aligner.next_round()
        if settings.excerpt:
            score = self._score_excerpt(said, heard, ref, hyp, progress)
        else:
            score = self._measure(said, heard, settings, progress)
        notices = [*ref.notices, *hyp.notices, *order_notices, *check_coverage(score, heard), *score.notices]
        if settings.excerpt:
            notices = [notice for notice in notices if not _is_met_by_excerpt(notice, score)]
        if not (settings.speakers_by_name or any(notice.code == "unrelated" for notice in notices)):
            notices += check_names(score, self._meter)
        notices += check_score(score)
        return replace(score, notices=(*notices, *check_leftovers(score, notices)))

    def score_copies(self, original: Score, reference: Sequence[Utterance], hypothesis: Sequence[Utterance]) -> Score:
        """The score of changed copies of `original.evidence`'s utterances, which are already ordered and cut."""
        settings = original.settings
        self._meter.aligner.next_round()
        score = self._measure(_tokenize("ref", reference, settings), _tokenize("hyp", hypothesis, settings), settings)
        return replace(score, excerpt=original.excerpt)

    def _score_excerpt(
        self, said: Tokenized, heard: Tokenized, ref: PreparedSide, hyp: PreparedSide, progress: Progress
    ) -> Score:
        from cpcer_desktop.core.excerpts.scoring import score_excerpt, score_listed_ids

        measure = partial(self._measure, settings=ref.settings, progress=progress)
        if ref.settings.by_utterance:
            score = score_listed_ids(said, heard, measure)
        else:
            score = score_excerpt(said, heard, (ref.transcript, hyp.transcript), measure)
        uncut = self._meter.measure(said, heard, ref.settings, partners={})
        return replace(score, uncut=Metrics(uncut.plain, uncut.cp))

    def _measure(
        self, reference: Tokenized, hypothesis: Tokenized, settings: Settings, progress: Progress = ignore_progress
    ) -> Score:
        score = strict = self._meter.measure(reference, hypothesis, settings, progress, partners={})
        if settings.speakers_by_name:
            score = self._meter.measure(reference, hypothesis, settings)
        unadjusted, score = score, self._with_options(score)
        if settings.has_strict:
            score = replace(score, strict=strict.metrics)
        if settings.timed:
            sides = score.evidence.reference, score.evidence.hypothesis
            lacking = [*check_times(sides[0], "ref"), *check_times(sides[1], "hyp")]
            timing = None if lacking else self._timing(score, unadjusted)
            score = replace(score, timing=timing, notices=(*lacking, *score.notices))
        return score

    def _with_options(self, score: Score) -> Score:
        """Apply the notation and spacing options of a score's settings to it."""
        if score.settings.ignore_spacing and score.settings.unit == "word":
            from cpcer_desktop.core.spacing import ignore_spacing

            return ignore_spacing(score, self._meter, partial(_adjust, meter=self._meter))
        return _adjust(score, self._meter)

    def _timing(self, score: Score, unadjusted: Score) -> Timing:
        """Return the best timing among the score's spellings and those of the less forgiving settings.

        Another spelling moves the estimated times in its utterance, which can cost more than it forgives.
        """
        settings = score.settings
        named = namesakes(score.evidence.reference, score.evidence.hypothesis) if settings.speakers_by_name else {}
        best = score_timing(score.evidence.reference, score.evidence.hypothesis, settings.collar, named)
        for stricter in _stricter_settings(unadjusted) if best.tcp.errors else ():
            other = self._with_options(replace(unadjusted, settings=stricter))
            if other.cp.errors < best.tcp.errors:  # Times can only add errors.
                timing = score_timing(other.evidence.reference, other.evidence.hypothesis, settings.collar, named)
                best = timing if timing.tcp.errors < best.tcp.errors else best
        return best


def _stricter_settings(score: Score) -> list[Settings]:
    """Return the score's settings without their alternative spellings, and with each fixed half of dual marks."""
    settings = score.settings
    variants = [settings, replace(settings, numbers=False, foreign_words=False, equivalents=(), ignore_spacing=False)]
    if settings.markup == "either":
        from cpcer_desktop.core.notation.marks import has_dual

        if has_dual(score.evidence.reference.written) or has_dual(score.evidence.hypothesis.written):
            halves: tuple[Markup, ...] = "written", "spoken"
            variants += [replace(variant, markup=half) for variant in variants for half in halves]
    return [variant for variant in dict.fromkeys(variants) if variant != settings]


def _is_met_by_excerpt(notice: Notice, score: Score) -> bool:
    """An omission line above the first turn has neither a speaker nor a time, but is not scored."""
    said = score.evidence.reference.utterances
    if notice.side == "ref" and notice.code == "unlabelled_text":
        return all(utterance.speaker for utterance in said)
    if notice.side == "ref" and notice.code == "partial_times":
        return bool(said) and (notice.line or 0) < said[0].line and all(u.start is not None for u in said)
    return notice.code in _MET_BY_EXCERPT


def _adjust(score: Score, meter: Meter) -> Score:
    if not score.settings.adjusts_notation:
        return score
    from cpcer_desktop.core.notation import adjust

    return adjust(score, meter)


def _in_order(ref: PreparedSide, hyp: PreparedSide) -> tuple[Tokenized, Tokenized, list[Notice]]:
    sides = ref.transcript, hyp.transcript
    if ref.settings.by_utterance:
        said, heard, notices = pair_utterances(*sides)
        return _reordered("ref", ref, said), _reordered("hyp", hyp, heard), notices
    if not all(map(lists_ids, sides)):
        return ref.tokenized, hyp.tokenized, []
    heard, notices = order_by_id(*sides)
    is_list = len(ref.transcript.utterances) > 1
    return ref.tokenized, _reordered("hyp", hyp, heard), [*notices, JOINED_UTTERANCES] if is_list else notices


def _reordered(side: Side, prepared: PreparedSide, utterances: Sequence[Utterance]) -> Tokenized:
    is_same = utterances == prepared.tokenized.utterances
    return prepared.tokenized if is_same else _tokenize(side, utterances, prepared.settings)


def _tokenize(side: Side, utterances: Sequence[Utterance], settings: Settings) -> Tokenized:
    try:
        return Tokenized(utterances, Normalizer(settings))
    except InputError as error:
        raise error.on(side) from None
