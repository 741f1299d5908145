"""One tool scoring one pair, by default of “speaker: text” files, in a process of its own.

Each contestant imports what it needs and returns the work to be timed, which gives the errors of CER and cpCER.
This file imports nothing of the project unless it is the contestant, so a peer's process pays only for the peer.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[], list[int]]
Turns = list[tuple[str, str]]
_COLLAR = 5


def _turns(text: str) -> Turns:
    parts = (line.partition(": ") for line in text.splitlines())
    return [(speaker, speech.replace(" ", "")) for speaker, _, speech in parts]


def _joined(turns: Turns) -> tuple[str, dict[str, str]]:
    parts: dict[str, list[str]] = {}
    for speaker, speech in turns:
        parts.setdefault(speaker, []).append(speech)
    return "".join(speech for _, speech in turns), {
        speaker: "".join(speaker_parts) for speaker, speaker_parts in parts.items()
    }


def ours(reference: str, hypothesis: str) -> Work:
    import cpcer_desktop

    def work() -> list[int]:
        score = cpcer_desktop.score(reference, hypothesis)
        return [score.plain.errors, score.cp.errors]

    return work


def meeteval_and_jiwer(reference: str, hypothesis: str) -> Work:
    import jiwer

    cp_only = meeteval_alone(reference, hypothesis)

    def work() -> list[int]:
        plain = jiwer.process_characters(_joined(_turns(reference))[0], _joined(_turns(hypothesis))[0])
        return [plain.substitutions + plain.deletions + plain.insertions, *cp_only()]

    return work


def meeteval_alone(reference: str, hypothesis: str) -> Work:
    from meeteval.wer.wer.cp import cp_word_error_rate

    def work() -> list[int]:
        sides = (
            {name: " ".join(speaker_turns) for name, speaker_turns in _joined(_turns(text))[1].items()}
            for text in (reference, hypothesis)
        )
        return [cp_word_error_rate(*sides).errors]

    return work


def _rapidfuzz_scorer() -> Callable[[Turns, Turns], list[int]]:
    from rapidfuzz.distance import Levenshtein
    from scipy.optimize import linear_sum_assignment

    def errors(reference: Turns, hypothesis: Turns) -> list[int]:
        (ref_text, ref_speakers), (hyp_text, hyp_speakers) = _joined(reference), _joined(hypothesis)
        size = max(len(ref_speakers), len(hyp_speakers))
        refs, hyps = (
            [*speakers_of_side.values(), *[""] * (size - len(speakers_of_side))]
            for speakers_of_side in (ref_speakers, hyp_speakers)
        )
        rows, columns = linear_sum_assignment([[Levenshtein.distance(ref, hyp) for hyp in hyps] for ref in refs])
        cp = sum(len(Levenshtein.editops(refs[row], hyps[column])) for row, column in zip(rows, columns, strict=True))
        return [len(Levenshtein.editops(ref_text, hyp_text)), cp]

    return errors


def plain_rapidfuzz(reference: str, hypothesis: str) -> Work:
    errors = _rapidfuzz_scorer()
    return lambda: errors(_turns(reference), _turns(hypothesis))


def plain_rapidfuzz_folder(folder: Path) -> Work:
    """Every pair of SegLST files in a folder."""
    errors = _rapidfuzz_scorer()

    def turns(path: Path) -> Turns:
        segments = sorted(json.loads(path.read_bytes()), key=lambda segment: segment["start_time"])
        return [(segment["speaker"], segment["words"].replace(" ", "")) for segment in segments]

    def work() -> list[int]:
        pairs = ((path, path.with_name(path.name.replace(".ref.", ".hyp."))) for path in folder.glob("*.ref.json"))
        return [sum(column) for column in zip(*(errors(*map(turns, pair)) for pair in pairs), strict=True)]

    return work


def jiwer_by_id(reference: str, hypothesis: str) -> Work:
    """From lines of “id text”."""
    import jiwer

    def work() -> list[int]:
        said, heard = (
            {id: speech.replace(" ", "") for id, _, speech in (line.partition(" ") for line in text.splitlines())}
            for text in (reference, hypothesis)
        )
        result = jiwer.process_characters(list(said.values()), [heard[id] for id in said])
        return [result.substitutions + result.deletions + result.insertions]

    return work


def ours_reading(text: str) -> Work:
    """Gives the number of letters read."""
    import cpcer_desktop

    return lambda: [sum(len(u.text.replace(" ", "")) for u in cpcer_desktop.read_text(text).transcript.utterances)]


def ours_timed(reference: str, hypothesis: str) -> Work:
    """All five metrics, from SegLST."""
    import cpcer_desktop

    def work() -> list[int]:
        tcp = cpcer_desktop.score(reference, hypothesis, cpcer_desktop.Settings(timed=True, collar=_COLLAR)).tcp
        return [tcp.errors] if tcp else []

    return work


def meeteval_timed(reference: str, hypothesis: str) -> Work:
    from meeteval.io import SegLST
    from meeteval.wer.wer.time_constrained import tcp_word_error_rate

    def segments(text: str) -> SegLST:
        return SegLST(
            [segment | {"words": " ".join(segment["words"].replace(" ", ""))} for segment in json.loads(text)]
        )

    return lambda: [tcp_word_error_rate(segments(reference), segments(hypothesis), collar=_COLLAR).errors]


def main(name: str, repeats: str, *inputs: str) -> None:
    paths = map(Path, inputs)
    work = globals()[name](*(path if path.is_dir() else path.read_text(encoding="utf-8") for path in paths))
    times = []
    for _ in range(int(repeats)):
        cpu, wall = time.process_time(), time.perf_counter()
        errors = work()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    cpu, wall = min(times)
    print(json.dumps({"errors": errors, "cpu": cpu, "wall": wall}))


if __name__ == "__main__":
    main(*sys.argv[1:])
