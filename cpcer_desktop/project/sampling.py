"""Draw a random segment of a transcript, which the reviewer corrects into its reference."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Utterance

CHARACTERS_A_MINUTE = 400
"""The ordinary pace of speech, spaces included, used to draw minutes from a file without times."""
HIGHEST_SEED = 999_999
_LONGEST_PIECE = 120
_ROUNDING = 1e-6
_PIECE = regex(rf"\S(?:.{{0,{_LONGEST_PIECE}}}(?!\S)|.{{{_LONGEST_PIECE}}})", re.DOTALL)


@dataclass(frozen=True)
class Sample:
    """How much of each file to draw. The same seed draws the same segment from a file of the same name."""

    amount: float
    unit: Literal["minutes", "percent"]
    seed: int


def random_seed() -> int:
    """Return a seed that a transcriber cannot foresee, short enough to be typed again."""
    return random.SystemRandom().randint(1, HIGHEST_SEED)


def draw_sample(sample: Sample, job: ScoringJob) -> str:
    """Return a random segment of the hypothesis as TXT, made of whole utterances unless they are long."""
    from cpcer_desktop.formats.writers.txt_writer import as_txt

    utterances = SideReader().read(job, "hyp").transcript.in_scoring_order()
    pieces = [(utterance, *span) for utterance in utterances for span in _spans(utterance)]
    if not pieces:
        raise InputError("empty_sample", Message("The file has no speech to draw a sample from."), side="hyp")
    sizes = [end - start + 1 for _, start, end in pieces]
    edges: list[float] = [0, *accumulate(sizes)]
    size = edges[-1] * sample.amount / 100
    if sample.unit == "minutes":
        edges, size = _piece_times(utterances, pieces), 60 * sample.amount
    # Drawn from beyond both ends and pushed back in, or the ends would hardly ever be checked.
    middle = edges[-1] * random.Random(f"{sample.seed}:{name_key(job.name)}").random()
    begin = max(min(middle - size / 2, edges[-1] - size), 0)
    first = min(bisect_right(edges, begin) - 1, len(pieces) - 1)
    last = (
        max(bisect_left(edges, edges[first] + size - _ROUNDING), first + 1) if begin + size < edges[-1] else len(pieces)
    )
    return as_txt(list(_rejoined(pieces[first:last])))


def _spans(utterance: Utterance) -> Iterator[tuple[int, int]]:
    return (match.span() for match in _PIECE.finditer(utterance.text))


def _piece_times(utterances: Sequence[Utterance], pieces: Sequence[tuple[Utterance, int, int]]) -> list[float]:
    """Return when each piece begins and the last one ends. An utterance lasts until the next begins."""
    lengths = {id(utterance): 60 * (len(utterance.text) + 1) / CHARACTERS_A_MINUTE for utterance in utterances}
    if all(utterance.start is not None for utterance in utterances) and utterances[-1].start != utterances[0].start:
        lengths |= {
            id(utterance): (after.start or 0) - (utterance.start or 0) for utterance, after in pairwise(utterances)
        }
    return [
        0,
        *accumulate(
            lengths[id(utterance)] * (end - start + 1) / (len(utterance.text) + 1) for utterance, start, end in pieces
        ),
    ]


def _rejoined(pieces: Sequence[tuple[Utterance, int, int]]) -> Iterator[Utterance]:
    spans: dict[int, tuple[Utterance, int, int]] = {}
    for utterance, start, end in pieces:
        spans[id(utterance)] = utterance, spans.get(id(utterance), (utterance, start))[1], end
    for utterance, start, end in spans.values():
        part = utterance.sliced(start, end)._replace(id=None)
        if start and utterance.start is not None:
            begins = part.word_times[0].start if part.word_times else utterance.start + 60 * start / CHARACTERS_A_MINUTE
            part = part._replace(start=min(begins, utterance.end or begins))
        yield part
