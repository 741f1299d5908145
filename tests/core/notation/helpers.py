from cpcer_desktop.core.measuring import Meter
from cpcer_desktop.core.normalization import Normalizer
from cpcer_desktop.core.notation import adjust
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.tokens import Tokenized
from cpcer_desktop.core.transcript import Utterance

MODES = [
    {"unit": unit, "normalization": normalization, "drop_fillers": drop_fillers}
    for unit in ("char", "word")
    for normalization in ("basic", "letters", "none")
    for drop_fillers in (False, True)
]


def scores(reference, hypothesis, **options):
    """The strict and the adjusted score. A side is one text, or a list of (speaker, text)."""
    settings, meter = Settings(**options), Meter()
    sides = [[(None, side)] if isinstance(side, str) else side for side in (reference, hypothesis)]
    tokenized = [Tokenized([Utterance(text, who) for who, text in side], Normalizer(settings)) for side in sides]
    strict = meter.measure(*tokenized, settings)
    return strict, adjust(strict, meter)


def adjusted(reference, hypothesis, **options):
    return scores(reference, hypothesis, **options)[1]


def errors(reference, hypothesis, **options):
    return adjusted(reference, hypothesis, **options).plain.errors


def is_untouched(score):
    return not (score.evidence.reference.respellings or score.evidence.hypothesis.respellings)
