from cpcer_desktop.scoring.error_rates import ErrorRateCalculator
from cpcer_desktop.scoring.notation.respelling import apply_notation
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.scoring.transcript import Utterance

MODES = [
    {"unit": unit, "normalization": normalization, "drop_fillers": drop_fillers}
    for unit in ("char", "word")
    for normalization in ("basic", "letters", "none")
    for drop_fillers in (False, True)
]


def scores(reference, hypothesis, **options):
    """The strict and the adjusted score. A side is one text, or a list of (speaker, text)."""
    settings, meter = Settings(**options), ErrorRateCalculator()
    sides = [[(None, side)] if isinstance(side, str) else side for side in (reference, hypothesis)]
    tokenized = [
        TokenizedTranscript([Utterance(text, who) for who, text in side], Normalizer(settings)) for side in sides
    ]
    strict = meter.calculate(*tokenized, settings)
    return strict, apply_notation(strict, meter)


def adjusted(reference, hypothesis, **options):
    return scores(reference, hypothesis, **options)[1]


def errors(reference, hypothesis, **options):
    return adjusted(reference, hypothesis, **options).plain.errors


def is_untouched(score):
    return not (score.alignments.reference.respellings or score.alignments.hypothesis.respellings)
