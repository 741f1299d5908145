"""Measure the CPU time of proofreading a three-hour transcript: `python -m benchmarks.proofreading`."""

import os
import pickle
import random
import time
from collections.abc import Callable
from dataclasses import replace

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.formats import Source
from cpcer_desktop.gui.background.live_proofreading import compute_proofread_details
from cpcer_desktop.gui.background.live_scoring import compute_reviewed_result
from cpcer_desktop.gui.proofread.proofread_editor import ProofreadEditor
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.review.draft import Draft, Position
from cpcer_desktop.review.proofreading import Timeline
from cpcer_desktop.review.recording_times import AnalyzedRecording

TURNS, TURN_SECONDS, CORRECTIONS = 2_700, 4, 1_000


def report(name: str, work: Callable[[], object], repeats: int = 1) -> None:
    start = time.process_time()
    for _ in range(repeats):
        work()
    print(f"{name:<52}{(time.process_time() - start) * 1000 / repeats:8.1f} ms")


def delivered_text() -> str:
    generator, syllables = random.Random(1), [chr(code) for code in range(ord("가"), ord("힣"), 41)]
    turns = (" ".join("".join(generator.choices(syllables, k=3)) for _ in range(8)) for _ in range(TURNS))
    return "".join(f"화자{number % 2 + 1}: {turn}\n" for number, turn in enumerate(turns))


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, pair = make_application(), Pair()
    pair.open("hyp", PairSide(source=Source(delivered_text())))
    speech = tuple((number * TURN_SECONDS, (number + 0.9) * TURN_SECONDS) for number in range(TURNS))
    recording = AnalyzedRecording(RecordingAnalysis(TURNS * TURN_SECONDS, speech, (24,) * TURNS, speech))
    details = compute_proofread_details(replace(pair.job(), recording=recording))
    assert details
    draft = unedited = Draft.of(details.transcript)
    for line in range(0, 2 * CORRECTIONS, 2):
        draft = draft.replace(Position(line, 4), Position(line, 5), "틀")

    editor = ProofreadEditor()
    editor.resize(900, 500)
    editor.show()
    report("Show the transcript", lambda: editor.show_draft(draft))
    editor.set_timeline(Timeline(unedited, details.words))
    editor.edited.connect(lambda edited: pair.set_corrections(edited.edits, is_typing=True))
    editor.select(Position(TURNS // 2, 0))

    def painted(work: Callable[[], object]) -> None:
        work()
        application.processEvents()

    times = iter(range(5_000, 6_000))
    report("Type one letter", lambda: painted(lambda: editor.insert("가")), 30)
    report("Move the highlight to another word", lambda: painted(lambda: editor.show_time(next(times))), 30)
    report("List the corrections, after a pause in typing", lambda: editor.draft.changes)
    pair.set_heard(pair.proofreading.with_heard((0, 8_000), TURNS * TURN_SECONDS))
    job = replace(pair.job(), recording=recording)
    report("In the background: score, findings and word times", lambda: compute_reviewed_result(job))
    report("In the background: the figure after more is heard", lambda: compute_reviewed_result(job))
    sent = pickle.dumps(compute_proofread_details(job))
    report("Receive the findings and word times", lambda: Timeline(draft, pickle.loads(sent).words).word_at(0))


if __name__ == "__main__":
    main()
