"""False alarms of the general guideline on public transcripts, and the CPU time of checking beside that of scoring.

Every finding in these transcripts is printed and counted as a false alarm. The timed files are made of their words,
because invented syllables would lack the many that look like spoken digits.
Run: python -m benchmarks.guideline FOLDER [FILES], where FOLDER holds minutes/, stenography/ and sentences/.
"""

import csv
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import Language, as_text, write
from cpcer_desktop import Settings, Transcript, Utterance, read_file
from cpcer_desktop.review.detection import DetectorContext

_CHARACTERS = 5_000


def transcripts(folder: Path) -> Iterator[Transcript]:
    for path in sorted(folder.iterdir()):
        if path.suffix != ".csv":
            yield read_file(path).transcript
            continue
        with path.open(encoding="utf-8") as file:
            _, *rows = csv.reader(file)
        for column in list(zip(*rows, strict=True))[1:]:
            yield Transcript(tuple(Utterance(text, line=line) for line, text in enumerate(column, 2)))


def false_alarms(folder: Path) -> None:
    for name in ("minutes", "stenography", "sentences"):
        characters = alarms = 0
        for transcript in transcripts(folder / name):
            characters += sum(len("".join(utterance.text.split())) for utterance in transcript.utterances)
            for violation in DetectorContext(transcript, Settings()).violations:
                alarms += 1
                print(f"  line {violation.utterance.line_at(violation.start)}: {violation.message}")
        print(f"{name}: {alarms} in {characters:,} characters, {alarms / characters * 10_000:.2f} in 10,000")


def cpu_seconds(*arguments: object) -> float:
    """Return the CPU time of a command, with that of its worker processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "cpcer_desktop.cli", *map(str, arguments)]
    if subprocess.run(command, capture_output=True, check=False).returncode > 1:
        raise SystemExit(f"{command} failed")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def speed(folder: Path, files: int) -> None:
    utterances = (
        utterance for transcript in transcripts(folder / "stenography") for utterance in transcript.utterances
    )
    words = [word for utterance in utterances for word in utterance.text.split()]
    rng, language = random.Random(1), Language()
    with tempfile.TemporaryDirectory() as scratch:
        ref, hyp = Path(scratch, "ref"), Path(scratch, "hyp")
        ref.mkdir()
        hyp.mkdir()
        for number in range(files):
            turns, size = [], 0
            while size < _CHARACTERS:
                start = rng.randrange(len(words) - 26)
                turns.append((f"화자{len(turns) % 2 + 1}", " ".join(words[start : start + rng.randint(1, 26)])))
                size += len(turns[-1][1].replace(" ", ""))
            write(ref / f"{number}.txt", as_text(turns))
            write(hyp / f"{number}.txt", as_text(language.mishear(rng, turns, 2)))
        for command in (("batch", ref, hyp), ("check", hyp), ("check", hyp, "--guideline", "etri")):
            name = " ".join(word for word in command if isinstance(word, str))
            print(f"cpcer {name}, {files:,} files: {cpu_seconds(*command):.1f} CPU seconds")


if __name__ == "__main__":
    false_alarms(Path(sys.argv[1]))
    speed(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000)
