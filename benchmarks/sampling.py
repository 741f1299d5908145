"""Simulate sampled deliveries, to show how often a bad one passes and how soon a good one does.

Run it with `python -m benchmarks.sampling`. Files and turns have very unequal lengths, and are cut by the product's own
code. The simulated inspector looks at the result after every segment and stops at the first pass.
"""

import argparse
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cpcer_desktop.project.sample.confidence import RISK, Floats, Population, has_failed, has_passed
from cpcer_desktop.project.sample.segments import FAST_SPEECH, MIN_SIZE, SEGMENT_LETTERS, cut_text, split_words
from cpcer_desktop.scoring.transcript import Transcript, Utterance

PATTERNS = (
    "even",
    "by file",
    "noisy passages",
    "lost passages",
    "only lost passages",
    "only the densest passages lost",
    "invented passages",
)
WRONG_SPEAKERS = "only wrong speakers, by cpCER"
"""Whole segments are under the wrong speaker, at two errors a letter. The promise counts such a letter once."""
MAX_MEDIAN_SEGMENTS = 130
_TRIALS_AT_ONCE = 100


class Segments(NamedTuple):
    """The file, the number of letters and the size in the draw of each segment of a delivery."""

    files: Floats
    letters: Floats
    sizes: Floats
    is_recorded: bool


class Outcome(NamedTuple):
    """For each trial, the number of segments at the first pass and the first failure, or infinity."""

    passed_after: Floats
    failed_after: Floats
    estimates: Floats


def text_segments(random: np.random.Generator, files: int) -> Segments:
    """Cut files that range from one word to thousands of letters."""
    rows = []
    for number in range(files):
        turns = np.ceil(random.lognormal(1.7, 0.9, int(np.ceil(random.lognormal(2.8, 1.4))))).astype(int)
        texts = (" ".join("가" * length for length in random.integers(1, 6, words)) + "." for words in turns)
        transcript = Transcript(tuple(map(Utterance, texts)))
        cuts = cut_text(transcript, split_words(transcript))
        rows += [(number, letters, max(letters, MIN_SIZE) if len(cuts) == 1 else letters) for _, letters in cuts]
    numbers, letters, sizes = np.array(rows, dtype=float).T
    return Segments(numbers, letters, sizes, False)


def recorded_segments(random: np.random.Generator, files: int) -> Segments:
    """Make windows of ten seconds, of which one in ten is silent, while the others differ in pace."""
    numbers = np.repeat(np.arange(files), np.ceil(random.lognormal(2.5, 1.2, files)).astype(int))
    letters = np.rint(random.normal(45, 9, len(numbers)).clip(5)) * (random.random(len(numbers)) > 0.1)
    return Segments(numbers.astype(float), letters, np.full(len(numbers), float(SEGMENT_LETTERS)), True)


def plant_errors(random: np.random.Generator, segments: Segments, pattern: str, rate: float) -> Floats:
    """Return each segment's errors, reference length, delivered length and size, for a true error rate."""
    letters, count = segments.letters, len(segments.letters)
    errors, ref_length, hyp_length = np.zeros(count), letters.copy(), letters.copy()
    share = {"even": 0, "by file": 0, "noisy passages": 0.5, "lost passages": 0.5}.get(pattern, 1)
    errors_per_letter = {"noisy passages": 0.3, WRONG_SPEAKERS: 2}.get(pattern, 1)
    for index in np.argsort(-letters, kind="stable") if "densest" in pattern else random.permutation(count):
        if errors.sum() + 1.1 * max(errors_per_letter, 1) * letters[index] >= share * rate * ref_length.sum():
            break
        errors[index] = np.rint(errors_per_letter * letters[index])
        if pattern == "invented passages":
            ref_length[index] = 0
        elif "lost" in pattern and segments.is_recorded:
            hyp_length[index] = 0
        elif "lost" in pattern:
            # Without a recording, a lost passage is found in the segment that it should have been part of.
            ref_length[index] += letters[index]
    weights = letters * (errors == 0)
    if pattern == "by file":
        files = segments.files.astype(int)
        weights *= random.gamma(0.7, size=files.max() + 1)[files]
    errors += random.multinomial(max(round(rate * ref_length.sum() - errors.sum()), 0), weights / weights.sum())
    return np.stack([errors, ref_length, hyp_length, segments.sizes], axis=-1)


def inspect(random: np.random.Generator, table: Floats, limit: float, trials: int, most: int) -> Outcome:
    """Shuffle the segments for each trial as the draw does, and check up to `most` of them."""
    sizes, parts = table[:, 3], []
    is_recorded = sizes.min() == sizes.max()  # Text is never cut so evenly.
    population = Population(sizes.sum(), SEGMENT_LETTERS, headroom=FAST_SPEECH if is_recorded else 1.0)
    for done in range(0, trials, _TRIALS_AT_ONCE):
        keys = random.exponential(size=(min(_TRIALS_AT_ONCE, trials - done), len(sizes))) / sizes
        drawn = table[np.argsort(keys)[:, :most]]
        rates = drawn[..., 0].cumsum(axis=-1) / drawn[..., 1].cumsum(axis=-1).clip(1)
        passes = np.maximum.accumulate(has_passed(drawn, population, limit), axis=-1) & (rates <= limit)
        fails = np.maximum.accumulate(has_failed(drawn, population, limit), axis=-1) & (rates > limit)
        firsts = [np.where(flags.any(axis=-1), flags.argmax(axis=-1) + 1, np.inf) for flags in (passes, fails)]
        parts.append([*firsts, rates[:, :MAX_MEDIAN_SEGMENTS][:, -1]])
    return Outcome(*np.concatenate(parts, axis=-1))


def rows(trials: int, most: int) -> Iterator[tuple[str, bool]]:
    """Yield a line for each kind of delivery, and whether it meets the targets."""
    random = np.random.default_rng(25)
    deliveries = {
        "text": text_segments(random, 300),
        "small text": text_segments(random, 12),
        "recordings": recorded_segments(random, 200),
    }
    for name, segments in deliveries.items():
        for pattern in (*PATTERNS, WRONG_SPEAKERS):
            bad, marginal, good, poor = (
                inspect(random, plant_errors(random, segments, pattern, rate), 0.05, count, most)
                # The share of false passes lies near its target, so it needs the most trials.
                for rate, count in ((0.0505, 5 * trials), (0.0495, trials), (0.02, trials), (0.08, trials))
            )
            false_pass, false_fail = np.isfinite(bad.passed_after).mean(), np.isfinite(marginal.failed_after).mean()
            median = np.median(good.passed_after)
            is_quick = median <= MAX_MEDIAN_SEGMENTS or segments.is_recorded or pattern not in PATTERNS[:2]
            line = (
                f"| {name}, {len(segments.sizes):,} segments | {pattern} | {false_pass:.1%} | {false_fail:.1%} "
                f"| {median:.0f} | {np.median(poor.failed_after):.0f} | {1 - good.estimates.mean():.2%} |"
            )
            yield line, bool(max(false_pass, false_fail) <= RISK and is_quick) or pattern == WRONG_SPEAKERS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--segments", type=int, default=1000, help="the most that the inspector checks")
    arguments = parser.parse_args()
    print(f"95% is required. Targets: wrong results at most {RISK:.0%}, and for text with errors that are even or by")
    print(f"file, a median of at most {MAX_MEDIAN_SEGMENTS} segments to pass a true 98%.\n")
    print("| Delivery | Errors | 94.95% passes | 95.05% fails | 98% passes after | 92% fails after | Estimate of 98% |")
    print("|---|---|---|---|---|---|---|")
    missed = 0
    for line, is_met in rows(arguments.trials, arguments.segments):
        print(line if is_met else f"{line} MISSED")
        missed += not is_met
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
