"""Prints the tables of docs/performance.md. Name parts to run only those."""

import compileall
import json
import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import cpcer_desktop
from benchmarks.inputs import Language, Turns, times, write_pair
from benchmarks.measuring import Run, in_process, whole_cpcer, whole_script
from cpcer_desktop import Settings, read_file
from cpcer_desktop.core.normalization import Normalizer

_REAL_CALLS = Path(__file__).parents[2] / "shared" / "real" / "earnings21"
_VERSUS = "Work", "Ours", "Peer", "Ratio", "Our peak", "Peer's peak"
_LANGUAGE = Language()


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    line(*titles)
    print("|---" * len(titles) + "|")


def versus(work: str, ours: Run, peer: Run) -> None:
    if not peer.errors or ours.errors[-len(peer.errors) :] != peer.errors:
        raise SystemExit(f"{work}: the totals differ: {ours.errors} and {peer.errors}")
    seconds = f"{ours.seconds:.2f} s", f"{peer.seconds:.2f} s"
    line(work, *seconds, f"{peer.seconds / ours.seconds:.1f}×", f"{ours.megabytes:.0f} MB", f"{peer.megabytes:.0f} MB")


def peers(folder: Path) -> None:
    header(*_VERSUS)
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
    header(*_VERSUS)
    sides, files, rng = _LANGUAGE.meeting(40_000, 4), [folder / "ref.json", folder / "hyp.json"], random.Random(3)
    for file, turns in zip(files, sides, strict=True):
        segments = [
            {"session_id": "a", "speaker": speaker, "start_time": start + shift, "end_time": end + shift, "words": text}
            for (speaker, text), (start, end) in zip(turns, times(sides[0]), strict=True)
            if text.strip() and (shift := rng.uniform(0.001, 0.1))
        ]
        file.write_text(json.dumps(segments), encoding="utf-8")
    versus(
        "tcpCER, 40,000, 4 speakers; meeteval", in_process("ours_timed", files), in_process("meeteval_timed", files, 1)
    )


def hard(folder: Path) -> None:
    header(*_VERSUS)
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
        header(*_VERSUS)
    for reference in references:
        name = reference.name.split(".")[0]
        files = write_pair(folder, name, (turns(reference), turns(reference.with_name(f"{name}.hyp.json"))))
        versus(f"Earnings-21 call {name}", in_process("ours", files), in_process("plain_rapidfuzz", files))


def growth(folder: Path) -> None:
    header("Characters", "Speakers", "`cpcer score`", "Peak")
    for characters, speakers in ((4_000, 4), (40_000, 4), (100_000, 8), (200_000, 8), (400_000, 20), (1_000_000, 20)):
        reference, hypothesis = _LANGUAGE.meeting(characters, speakers)
        # At the limit, the hypothesis must not be longer than the reference.
        files = write_pair(folder, "growth", (reference, hypothesis[:-40] if characters == 1_000_000 else hypothesis))
        run = whole_cpcer("score", *files, repeats=3 if characters < 400_000 else 1)
        line(f"{characters:,}", speakers, f"{run.seconds:.2f} s", f"{run.megabytes:.0f} MB")


def batch(folder: Path) -> None:
    header("Files of 5,000 characters", "Cores", "`cpcer batch`", "Largest process")
    cores, written = sorted(os.sched_getaffinity(0)), 0
    for count, used in ((100, 2), (1_000, 2), (1_000, 1)):
        for number in range(written, count):
            write_pair(folder, f"{number}", _LANGUAGE.meeting(5_000, 3, number))
        written = count
        os.sched_setaffinity(0, cores[:used])
        run = whole_cpcer("batch", folder, folder, repeats=1)
        os.sched_setaffinity(0, cores)
        line(f"{count:,}", used, f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")


def window(folder: Path) -> None:
    from benchmarks.window import measure

    header("In the window", "Time")
    for work, seconds in measure(_LANGUAGE, folder):
        line(work, f"{seconds:.2f} s")


PARTS: dict[str, Callable[[Path], None]] = {
    part.__name__: part for part in (peers, timed, hard, real, growth, batch, window)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        raise SystemExit(f"No part is called {', '.join(unknown)}. The parts: {', '.join(PARTS)}")
    compileall.compile_dir(Path(cpcer_desktop.__file__).parent, quiet=1)  # As an installed copy is.
    for chosen in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[chosen](Path(scratch))
