"""What listing the errors and following a verdict cost, in CPU seconds, and the memory of text without spaces.

Run: python -m benchmarks.error_list
"""

import random
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

from benchmarks.inputs import Language
from cpcer_desktop import Settings, Transcript, Utterance, score
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.verdicts import VERDICTS, reviewed_score
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.scorer import Scorer

CHARACTERS = 40_000


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def report_speed(name: str, sides: list[Transcript], settings: Settings) -> None:
    scorer, rng = Scorer(), random.Random(0)
    result = scorer.score(sides[0], sides[1], settings)
    analysis = Analysis(result)
    finding, listing = seconds(analysis.breakdown), seconds(lambda: list_errors(result, analysis=analysis))
    errors = list_errors(result, analysis=analysis)
    verdicts = [(error.id, rng.choice(list(VERDICTS)[1:4])) for error in errors]
    early, late = (
        min(seconds(partial(reviewed_score, result, errors, dict(verdicts[:count]), scorer)) for count in counts)
        for counts in (range(1, 4), range(len(errors) - 2, len(errors) + 1))
    )
    print(
        f"  {name}: {len(errors):,} errors; findings {finding:.2f}, the list {listing:.2f} more; "
        f"the reviewed score after the first verdicts {early:.2f}, after the last {late:.2f}"
    )


def report_memory(name: str, result: Score) -> None:
    tracemalloc.start()
    kept = Analysis(result).breakdown(), list_errors(result)
    print(f"  {name}: {len(kept[1]):,} errors, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()


def main() -> None:
    language = Language()
    meeting = language.meeting(CHARACTERS, 4)
    sides = [Transcript(tuple(Utterance(text, speaker) for speaker, text in turns)) for turns in meeting]
    print(f"{CHARACTERS:,} characters, 4 speakers")
    report_speed("by character", sides, Settings())
    report_speed("by word", sides, Settings(unit="word"))
    report_speed("no normalization", sides, Settings(normalization="none"))
    print("Findings and error list without spaces")
    unspaced = ["".join(text for _, text in turns).replace(" ", "") for turns in language.meeting(2 * CHARACTERS, 1)]
    report_memory(f"{2 * CHARACTERS:,} characters", score(unspaced[0], unspaced[1]))
    report_memory("one word 20,000 times", score("오늘 회의를 마치겠습니다 감사합니다", "감사합니다" * 20_000))


if __name__ == "__main__":
    main()
