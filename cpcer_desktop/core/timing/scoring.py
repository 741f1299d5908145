"""Both time-aware metrics for two tokenized sides."""

from cpcer_desktop.core.problems import SIDES, InputError
from cpcer_desktop.core.timing.checks import check_times
from cpcer_desktop.core.timing.values import Timing
from cpcer_desktop.core.tokens import Tokenized


def score_timing(reference: Tokenized, hypothesis: Tokenized, collar: float) -> Timing:
    """`collar` is in seconds and affects only tcp. Raises `InputError` for a side that fails `check_times`."""
    # These load numpy and scipy.
    from cpcer_desktop.core.timing.der import score_diarization
    from cpcer_desktop.core.timing.tcp import score_tcp

    for side, name in zip((reference, hypothesis), SIDES, strict=True):
        if notices := check_times(side, name):
            raise InputError(notices[0].code, notices[0].text, notices[0].line, name)
    der, errors, speakers = score_diarization(reference.utterances, hypothesis.utterances)
    return Timing(tcp=score_tcp(reference, hypothesis, collar), der=der, errors=errors, speakers=speakers)
