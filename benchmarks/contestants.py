"""One tool scoring one pair of “speaker: text” files, in a process of its own.

Each contestant imports what it needs and returns the work to be timed, which gives the errors of CER and cpCER.
This file imports nothing of the project unless it is the contestant, so a peer's process pays only for the peer.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[], list[int]]
_COLLAR = 5


def _turns(text: str) -> list[tuple[str, str]]:
    parts = (line.partition(": ") for line in text.splitlines())
    return [(speaker, speech.replace(" ", "")) for speaker, _, speech in parts]


def _joined(text: str) -> tuple[str, dict[str, str]]:
    turns = _turns(text)
    parts: dict[str, list[str]] = {}
    for speaker, speech in turns:
        parts.setdefault(speaker, []).append(speech)
    return "".join(speech for _, speech in turns), {speaker: "".join(own) for speaker, own in parts.items()}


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
        plain = jiwer.process_characters(_joined(reference)[0], _joined(hypothesis)[0])
        return [plain.substitutions + plain.deletions + plain.insertions, *cp_only()]

    return work


def meeteval_alone(reference: str, hypothesis: str) -> Work:
    from meeteval.wer.wer.cp import cp_word_error_rate

    def work() -> list[int]:
        sides = ({name: " ".join(own) for name, own in _joined(text)[1].items()} for text in (reference, hypothesis))
        return [cp_word_error_rate(*sides).errors]

    return work


def plain_rapidfuzz(reference: str, hypothesis: str) -> Work:
    from rapidfuzz.distance import Levenshtein
    from scipy.optimize import linear_sum_assignment

    def work() -> list[int]:
        (ref_text, ref_speakers), (hyp_text, hyp_speakers) = _joined(reference), _joined(hypothesis)
        size = max(len(ref_speakers), len(hyp_speakers))
        refs, hyps = ([*own.values(), *[""] * (size - len(own))] for own in (ref_speakers, hyp_speakers))
        rows, columns = linear_sum_assignment([[Levenshtein.distance(ref, hyp) for hyp in hyps] for ref in refs])
        cp = sum(len(Levenshtein.editops(refs[row], hyps[column])) for row, column in zip(rows, columns, strict=True))
        return [len(Levenshtein.editops(ref_text, hyp_text)), cp]

    return work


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
        return SegLST([own | {"words": " ".join(own["words"].replace(" ", ""))} for own in json.loads(text)])

    return lambda: [tcp_word_error_rate(segments(reference), segments(hypothesis), collar=_COLLAR).errors]


def main(name: str, reference: str, hypothesis: str, *repeats: str) -> None:
    work = globals()[name](*(Path(file).read_text(encoding="utf-8") for file in (reference, hypothesis)))
    seconds = []
    for _ in range(int(repeats[0]) if repeats else 1):
        start = time.perf_counter()
        errors = work()
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"errors": errors, "seconds": min(seconds)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
