"""How long drawing a sample takes beside reading the same files, and how long a confirmed segment takes to count."""

import time
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from benchmarks.inputs import Language, as_text, write
from benchmarks.pitch_recordings import RATE, write_wav
from benchmarks.tables import header, line, seconds
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.inputs import find_inputs
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.sample import drawing
from cpcer_desktop.project.sample.draw import Sample
from cpcer_desktop.project.scoring_job import SideReader
from cpcer_desktop.project.totals import Grouping

_FILES, _LETTERS, _GROUPS, _SEGMENTS = 10_000, 1_000, 10, 150
_RECORDING_SECONDS = 240


def sample_speed(folder: Path) -> None:
    """Everything runs in this process, so that its CPU time is all there is."""
    texts = [as_text(Language().meeting(_LETTERS, 2, seed)[1]) for seed in range(20)]
    for number in range(_FILES):
        (group := folder / f"{number % _GROUPS}").mkdir(exist_ok=True)
        write(group / f"{number}.txt", texts[number % len(texts)])
    delivery = Delivery(Rules(threshold=Fraction(5)))
    delivery.set_grouping(Grouping("folder"))
    delivery.add(find_inputs({"hyp": [folder]}))
    header(f"{_FILES:,} files of {_LETTERS:,} letters", "CPU time")

    began = time.process_time()
    delivery.cache_sources(load_sources(delivery.unloaded_files()))
    jobs, reader = delivery.sample_inputs().jobs, SideReader()
    loaded = time.process_time()
    for job in jobs.values():
        reader.read(job, "hyp")
    line("Reading them", seconds(time.process_time() - began))
    parsing, began = time.process_time() - loaded, time.process_time()
    sample = Sample(1, tuple(drawing.measure_file(1, 0, (job, None, None)) for job in jobs.values()))
    segments = drawing.draw_segments(sample, jobs, drawing.Amount(_SEGMENTS))
    line(f"Drawing {_SEGMENTS} segments, beyond that one reading", seconds(time.process_time() - began - parsing))

    write_wav(recording := folder / "recording.wav", np.zeros(_RECORDING_SECONDS * RATE))
    began = time.process_time()
    recorded = Sample(1, tuple(drawing.measure_file(1, 0, (job, recording, None)) for job in jobs.values()))
    drawing.draw_segments(recorded, jobs, drawing.Amount(_SEGMENTS))
    line("The same when each has a WAV recording of four minutes", seconds(time.process_time() - began - parsing))

    delivery.set_sample(sample.with_segments(replace(item, is_checked=True) for item in segments[:100]))
    score_project(delivery)
    _ = delivery.totals().result
    began = time.process_time()
    delivery.put_segments([replace(segments[100], is_checked=True)])
    assert delivery.sample
    delivery.sample.ahead()
    line("Confirming a segment and finding the next", seconds(time.process_time() - began))
    began, totals = time.process_time(), delivery.totals()
    _ = totals.result, totals.groups
    line(f"The new result of the delivery and {_GROUPS} groups", seconds(time.process_time() - began))
