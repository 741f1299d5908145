"""Prints the tables of docs/performance.md. Name parts to run only those."""

import compileall
import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cpcer_desktop
from benchmarks.everyday import broken, delivery, excerpts, reading, reports, sentences
from benchmarks.hearing import hearing, hearing_growth, hearing_speed
from benchmarks.inputs import Language, Turns, as_seglst, times, write, write_pair
from benchmarks.measuring import best_of, in_process, whole_cpcer, whole_script
from benchmarks.releases import nothing_slower, short_pairs
from benchmarks.sample_speed import sample_speed
from benchmarks.significance import significance
from benchmarks.tables import VERSUS, header, line, seconds, versus
from cpcer_desktop import Settings, read_file
from cpcer_desktop.scoring.tokens import Normalizer

_REAL_CALLS = Path(__file__).parents[2] / "shared" / "real" / "earnings21"
_LANGUAGE = Language()


def peers(folder: Path) -> None:
    header(*VERSUS)
    files = write_pair(folder, "meeting", _LANGUAGE.meeting(40_000, 4))
    versus(
        "40,000, 4 speakers, in process; meeteval and jiwer",
        in_process("ours", files),
        in_process("meeteval_and_jiwer", files, 1),
    )
    versus(
        "The same, whole process; a meeteval script",
        whole_cpcer("score", *files),
        whole_script("meeteval_alone", files),
    )
    files = write_pair(folder, "long", _LANGUAGE.meeting(200_000, 8))
    versus(
        "200,000, 8 speakers, in process; plain rapidfuzz",
        in_process("ours", files),
        in_process("plain_rapidfuzz", files, 1),
    )
    versus(
        "The same, whole process; a plain rapidfuzz script",
        whole_cpcer("score", *files),
        whole_script("plain_rapidfuzz", files),
    )


def timed(folder: Path) -> None:
    header(*VERSUS)
    sides, rng = _LANGUAGE.meeting(40_000, 4), random.Random(3)
    files = []
    for name, turns in zip(("ref", "hyp"), sides, strict=True):
        shifted = [(start + shift, end + shift) for start, end in times(sides[0]) if (shift := rng.uniform(0.001, 0.1))]
        files.append(write(folder / f"{name}.json", as_seglst(turns, shifted)))
    versus(
        "tcpCER, 40,000, 4 speakers; meeteval", in_process("ours_timed", files), in_process("meeteval_timed", files, 1)
    )


def hard(folder: Path) -> None:
    header(*VERSUS)
    for characters in (40_000, 100_000):
        for name, pair in _LANGUAGE.hard_cases(characters).items():
            files = write_pair(folder, "hard", pair)
            versus(
                f"{name.capitalize()}, {characters:,}",
                in_process("ours", files),
                in_process("plain_rapidfuzz", files, 2),
            )


def real(folder: Path) -> None:
    """Public calls, if they lie beside the checkout. They are normalized first, since the peer does not."""
    words = Normalizer(Settings()).words

    def turns(path: Path) -> Turns:
        return [(u.speaker or "", " ".join(words(u.text))) for u in read_file(path).transcript.in_scoring_order()]

    if references := sorted(_REAL_CALLS.glob("*.ref.txt")):
        header(*VERSUS)
    for reference in references:
        name = reference.name.split(".")[0]
        files = write_pair(folder, name, (turns(reference), turns(reference.with_name(f"{name}.hyp.json"))))
        versus(f"Earnings-21 call {name}", in_process("ours", files, 9), in_process("plain_rapidfuzz", files, 9), 3)


def growth(folder: Path) -> None:
    header("Characters", "Speakers", "`cpcer score`", "Peak")
    for characters, speakers in ((4_000, 4), (40_000, 4), (100_000, 8), (200_000, 8), (400_000, 20), (1_000_000, 20)):
        reference, hypothesis = _LANGUAGE.meeting(characters, speakers)
        # At the limit, the hypothesis must not be longer than the reference.
        files = write_pair(folder, "growth", (reference, hypothesis[:-40] if characters == 1_000_000 else hypothesis))
        [run] = best_of(3 if characters < 400_000 else 1, whole_cpcer("score", *files))
        line(f"{characters:,}", speakers, seconds(run.cpu), f"{run.megabytes:.0f} MB")


def batch(folder: Path) -> None:
    header("Files of 5,000 characters", "Cores", "CPU time", "Wall time", "Largest process")
    cores, written = sorted(os.sched_getaffinity(0)), 0
    for count, used in ((100, 2), (1_000, 2), (1_000, 1)):
        for number in range(written, count):
            write_pair(folder, f"{number}", _LANGUAGE.meeting(5_000, 3, number))
        written = count
        os.sched_setaffinity(0, cores[:used])
        run = whole_cpcer("batch", folder, folder)()
        os.sched_setaffinity(0, cores)
        line(f"{count:,}", used, seconds(run.cpu), seconds(run.wall), f"{run.megabytes:.0f} MB")


def window(folder: Path) -> None:
    from benchmarks.window import measure

    header("In the window", "Time")
    for work, wall in measure(_LANGUAGE, folder):
        line(work, seconds(wall))


def review(folder: Path) -> None:
    from benchmarks.review import measure

    header("In the review", "CPU time")
    for work, cpu in measure(_LANGUAGE):
        line(work, seconds(cpu))


def sound(folder: Path) -> None:
    from benchmarks.sound import measure

    header("Listening", "Result")
    for work, result in measure(folder):
        line(work, result)


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part
    for part in (
        peers,
        timed,
        hard,
        real,
        growth,
        batch,
        delivery,
        sentences,
        short_pairs,
        nothing_slower,
        broken,
        excerpts,
        reading,
        reports,
        significance,
        sample_speed,
        window,
        review,
        sound,
        hearing,
        hearing_speed,
        hearing_growth,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"No part is called {', '.join(unknown)}. The parts: {', '.join(PARTS)}")
    compileall.compile_dir(Path(cpcer_desktop.__file__).parent, quiet=1)  # As an installed copy is.
    for chosen in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[chosen](Path(scratch))
