"""Drawing a stretch of a transcript, to be corrected into its reference."""

import random
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from cpcer_desktop.core.patterns import regex
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.job import Job
from cpcer_desktop.work.pairing.keys import key_of
from cpcer_desktop.work.reading import Reader

CHARACTERS_A_MINUTE = 400
"""An ordinary pace, spaces included, by which minutes are drawn from a file without times."""
HIGHEST_SEED = 999_999
_LONGEST_PIECE = 120
_ROUNDING = 1e-6
_PIECE = regex(rf"\S(?:.{{0,{_LONGEST_PIECE}}}(?!\S)|.{{{_LONGEST_PIECE}}})", re.DOTALL)


@dataclass(frozen=True)
class Sample:
    """So many minutes or percent of each file. The same seed draws the same stretch of a file of the same name."""

    amount: float
    unit: Literal["minutes", "percent"]
    seed: int


def random_seed() -> int:
    """Return a seed that a transcriber cannot foresee, short enough to be typed again."""
    return random.SystemRandom().randint(1, HIGHEST_SEED)


def draw(sample: Sample, job: Job) -> str:
    """A stretch of the hypothesis as TXT: whole utterances, unless they are long."""
    from cpcer_desktop.formats.editing import as_txt

    utterances = Reader().read(job, "hyp").transcript.in_scoring_order()
    pieces = [(own, *span) for own in utterances for span in _spans(own)]
    if not pieces:
        raise InputError("empty_sample", Message("The file has no speech to draw a sample from."), side="hyp")
    sizes = [end - start + 1 for _, start, end in pieces]
    edges: list[float] = [0, *accumulate(sizes)]
    size = edges[-1] * sample.amount / 100
    if sample.unit == "minutes":
        edges, size = _seconds(utterances, pieces), 60 * sample.amount
    # Drawn from beyond both ends and pushed back in, or the ends would hardly ever be checked.
    middle = edges[-1] * random.Random(f"{sample.seed}:{key_of(job.name)}").random()
    begin = max(min(middle - size / 2, edges[-1] - size), 0)
    first = min(bisect_right(edges, begin) - 1, len(pieces) - 1)
    last = (
        max(bisect_left(edges, edges[first] + size - _ROUNDING), first + 1) if begin + size < edges[-1] else len(pieces)
    )
    return as_txt(list(_rejoined(pieces[first:last])))


def _spans(utterance: Utterance) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _PIECE.finditer(utterance.text))


def _seconds(utterances: Sequence[Utterance], pieces: Sequence[tuple[Utterance, int, int]]) -> list[float]:
    """Where each piece begins, and the last ends. An utterance lasts until the next begins."""
    lengths = {id(own): 60 * (len(own.text) + 1) / CHARACTERS_A_MINUTE for own in utterances}
    if all(own.start is not None for own in utterances) and utterances[-1].start != utterances[0].start:
        lengths |= {id(own): (after.start or 0) - (own.start or 0) for own, after in pairwise(utterances)}
    return [0, *accumulate(lengths[id(own)] * (end - start + 1) / (len(own.text) + 1) for own, start, end in pieces)]


def _rejoined(pieces: Sequence[tuple[Utterance, int, int]]) -> Iterator[Utterance]:
    spans: dict[int, tuple[Utterance, int, int]] = {}
    for own, start, end in pieces:
        spans[id(own)] = own, spans.get(id(own), (own, start))[1], end
    for own, start, end in spans.values():
        part = own.sliced(start, end)._replace(id=None)
        if start and own.start is not None:
            said = part.word_times[0].start if part.word_times else own.start + 60 * start / CHARACTERS_A_MINUTE
            part = part._replace(start=min(said, own.end or said))
        yield part
