"""The work of an ordinary day: deliveries, test sets, samples, broken results and reports."""

import csv
from pathlib import Path

from benchmarks.inputs import Language, as_id_list, as_seglst, as_subtitles, as_text, times, write, write_pair
from benchmarks.measuring import best_of, in_process, whole_cpcer, whole_cpcer_as_text, whole_script
from benchmarks.tables import VERSUS, header, line, seconds, versus

_LANGUAGE = Language()
_SENTENCES, _REPORTED_PAIRS = 30_000, 10_000


def delivery(folder: Path) -> None:
    header(*VERSUS)
    for number in range(200):
        sides = _LANGUAGE.meeting(5_000, 3, number)
        for side, turns in zip(("ref", "hyp"), sides, strict=True):
            write(folder / f"{number}.{side}.json", as_seglst(turns, times(sides[0])))
    peer = whole_script("plain_rapidfuzz_folder", [folder])
    versus("200 SegLST pairs of 5,000; a plain rapidfuzz script", whole_cpcer("batch", folder, folder), peer, 5)
    versus("The same without `--json`", whole_cpcer_as_text("batch", folder, folder), peer, 5)


def sentences(folder: Path) -> None:
    header(*VERSUS)
    columns = _LANGUAGE.sentences(_SENTENCES, engines=3)
    files = [
        write(folder / f"{name}.txt", as_id_list(column)) for name, column in zip(("ref", "hyp"), columns, strict=False)
    ]
    ours = whole_cpcer("score", *files, "--by-utterance")
    versus(f"{_SENTENCES:,} sentences by id; a jiwer script", ours, whole_script("jiwer_by_id", files), 3)
    with (folder / "set.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("reference", "hyp_a", "hyp_b", "hyp_c"), *zip(*columns, strict=True)])
    run = whole_cpcer("compare", folder / "set.csv")()
    line("Comparing three engines on them, from one table", seconds(run.cpu), "", "", f"{run.megabytes:.0f} MB", "")


def broken(folder: Path) -> None:
    header("The hypothesis of 200,000, 8 speakers", "`cpcer score`", "Times the whole pair's")
    reference, heard = _LANGUAGE.meeting(200_000, 8)
    third = len(heard) // 3
    loop = [(heard[third][0], "시청해 주셔서 감사합니다 " * 6_000)]
    cases = {
        "Whole": heard,
        "The first third missing": heard[third:],
        "The middle third missing": heard[:third] + heard[2 * third :],
        "The last third missing": heard[: 2 * third],
        "A repetition of 66,000 in the middle": heard[:third] + loop + heard[third:],
        "That repetition in place of the middle third": heard[:third] + loop + heard[2 * third :],
    }
    files = [write_pair(folder, str(number), (reference, case)) for number, case in enumerate(cases.values())]
    runs = best_of(3, *(whole_cpcer("score", *file) for file in files))
    for name, run in zip(cases, runs, strict=True):
        line(name, seconds(run.cpu), f"{run.cpu / runs[0].cpu:.1f}×")


def excerpts(folder: Path) -> None:
    header("The reference, within 200,000", "`cpcer score --excerpt`", "Only its own turns", "More")
    reference, heard = _LANGUAGE.meeting(200_000, 8)
    for name, parts in {
        "2,000": [slice(2_500, 2_552)],
        "Five stretches of 2,000": [slice(at, at + 52) for at in range(100, 5_000, 1_000)],
        "20,000": [slice(2_500, 3_020)],
        "All 200,000": [slice(None)],
    }.items():
        sample = write(folder / "sample.txt", "(중략)\n".join(as_text(reference[part]) for part in parts))
        said, side_turns = ([turn for part in parts for turn in side[part]] for side in (reference, heard))
        cut, alone = best_of(
            3,
            whole_cpcer("score", sample, write(folder / "whole.txt", as_text(heard)), "--excerpt"),
            whole_cpcer("score", *write_pair(folder, "own", (said, side_turns))),
        )
        # The cut may spare an insertion at either end of a stretch.
        if not 0 <= alone.errors[0] - cut.errors[0] <= 2 * len(parts):
            raise SystemExit(f"{name}: the totals differ: {cut.errors} and {alone.errors}")
        line(name, seconds(cut.cpu), seconds(alone.cpu), seconds(cut.cpu - alone.cpu))


def reading(folder: Path) -> None:
    sizes = 5_000, 100_000, 1_000_000
    header("Reading, in process", *(f"{size:,}" for size in sizes))
    meetings = [_LANGUAGE.meeting(size, 4)[0] for size in sizes]
    for name, written in {
        "TXT": [as_text(turns) for turns in meetings],
        "SRT": [as_subtitles(turns) for turns in meetings],
        "SegLST": [as_seglst(turns, times(turns)) for turns in meetings],
        "Id list": [as_id_list([text for _, text in turns]) for turns in meetings],
    }.items():
        runs = [in_process("ours_reading", [write(folder / "read.txt", text)])() for text in written]
        if [run.errors[0] for run in runs] != list(sizes):
            raise SystemExit(f"{name}: not all was read: {runs}")
        line(name, *(seconds(run.cpu) for run in runs))


def reports(folder: Path) -> None:
    header(f"{_REPORTED_PAIRS:,} pairs of 300", "`cpcer batch`", "More", "Peak")
    (pairs := folder / "pairs").mkdir()
    for number in range(_REPORTED_PAIRS):
        write_pair(pairs, str(number), _LANGUAGE.meeting(300, 2, number))
    alone = whole_cpcer("batch", pairs, pairs)()
    line("No report", seconds(alone.cpu), "", f"{alone.megabytes:.0f} MB")
    for kind in "xlsx", "html":
        run = whole_cpcer("batch", pairs, pairs, "--report", folder / f"report.{kind}")()
        line(kind.upper(), seconds(run.cpu), seconds(run.cpu - alone.cpu), f"{run.megabytes:.0f} MB")
