"""Timed transcripts for tests: written out, or drawn at random."""

from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.timing import score_timing
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.scoring.transcript import Utterance


def side(rows, **settings):
    """From rows of speaker, start, end and text, kept in the order given."""
    utterances = [
        Utterance(text, speaker, start, end, line) for line, (speaker, start, end, text) in enumerate(rows, 1)
    ]
    return TokenizedTranscript(utterances, Normalizer(Settings(**settings)))


def timing(reference, hypothesis, collar=5.0, **settings):
    return score_timing(side(reference, **settings), side(hypothesis, **settings), collar)


def random_rows(rng, step, utterances=12, seconds=20):
    """Crowded and unsorted, with self-overlap, repeated times, empty text and utterances of no length.

    Times are multiples of `step`; a coarse one puts many tokens exactly on a boundary.
    """
    speakers = "ABCD"[: rng.randint(1, 4)]
    rows = []
    for _ in range(rng.randint(1, utterances)):
        start = rng.randint(0, round(seconds / step))
        end = start + rng.randint(0, round(rng.choice([1, 4, 4, seconds]) / step))
        words = ["".join(rng.choices("가나다", k=rng.randint(1, 3))) for _ in range(rng.randint(0, 5))]
        rows.append((rng.choice(speakers), round(start * step, 6), round(end * step, 6), " ".join(words)))
    return rows


def conversation(rng, turns):
    """A reference of four speakers who interrupt each other, and a hypothesis with errors of every kind."""
    syllables = [chr(ord("가") + 28 * number) for number in range(60)]
    reference, hypothesis, clock = [], [], 1.0
    for _ in range(turns):
        speaker, text = rng.randrange(4), rng.choices([*syllables, *" " * 20], k=rng.randint(3, 50))
        end = clock + len(text) / 7
        reference.append((f"화자{speaker}", round(clock, 2), round(end, 2), "".join(text)))
        heard = [c if rng.random() > 0.12 else "".join(rng.choices(syllables, k=rng.randint(0, 2))) for c in text]
        label = speaker if rng.random() > 0.1 else rng.randrange(5)
        shift = rng.uniform(-0.5, 0.5) if rng.random() > 0.05 else 9
        hypothesis.append((f"s{4 - label}", round(clock + shift, 2), round(end + shift, 2), "".join(heard)))
        clock = max(clock, end + rng.uniform(-1, 1))
    return reference, hypothesis
