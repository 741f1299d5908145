"""Made-up speech for tests that need no model: voices, texts, and what a model would have heard."""

import random
from itertools import groupby
from pathlib import Path

import numpy as np

import cpcer_desktop
from cpcer_desktop.audio.analysis import HeardChunk, HeardWord, RecordingAnalysis, TypedWord
from cpcer_desktop.scoring.transcript import Transcript, Utterance

EXAMPLE_RECORDING = Path(cpcer_desktop.__file__).parent / "gui" / "sound" / "example.ogg"
EXAMPLE_TEXT = "오늘 회의를 시작하겠습니다 네 안건부터 보겠습니다 첫 번째 안건은 예산입니다 예산은 이미 확정되었습니다"
"""Its sentences start at 1, 5, 9 and 14 seconds."""
RATE = 16_000
SYLLABLE_SECONDS = 0.16
_SYLLABLES = [chr(code) for code in range(ord("가"), ord("힣"), 41)]


class Sound:
    def __init__(self, *parts):
        samples = np.concatenate(parts)
        self.samples = (samples + np.random.default_rng(1).normal(0, 0.001, len(samples))).astype(np.float32)
        self.duration = len(samples) / RATE

    def read(self, start, end):
        return self.samples[round(start * RATE) : round(end * RATE)]


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def voice(seconds):
    """Harmonics that glide, in six syllables a second."""
    time = np.arange(round(seconds * RATE)) / RATE
    phase = 2 * np.pi * np.cumsum(150 + 25 * np.sin(2 * np.pi * 1.3 * time)) / RATE
    return 0.1 * sum(np.sin(k * phase) / k for k in range(1, 15)) * (0.6 - 0.4 * np.cos(2 * np.pi * 6 * time))


def untimed(words, per_line=10):
    lines = [" ".join(words[first : first + per_line]) for first in range(0, len(words), per_line)]
    return Transcript(tuple(Utterance(text, line=number) for number, text in enumerate(lines, 1)))


class Talk:
    """Sentences of random words with a pause after each. `words[i]` is said at `starts[i]`."""

    def __init__(self, sentences=40, seed=1, repeats=1):
        rng = random.Random(seed)
        script = [
            ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4))) for _ in range(rng.randint(3, 9))]
            for _ in range(sentences)
        ]
        self.heard, runs, cuts, clock = [], [], [], 3.0
        for sentence in script * repeats:
            if clock - max(cuts, default=0) > 22:
                cuts.append(clock - 0.1)
            start = clock
            for word in [*sentence[:-1], sentence[-1] + "요"]:
                self.heard.append(HeardWord(word, clock, clock + SYLLABLE_SECONDS * len(word), 0.2))
                clock = self.heard[-1].end
            runs.append((start, clock))
            clock += rng.choice([0.4, 0.8, 1.5, 1.5, 6])
        self.words = [word.text for word in self.heard]
        self.starts = [word.start for word in self.heard]
        counts = tuple(round((end - start) / SYLLABLE_SECONDS) for start, end in runs)
        self.quick = RecordingAnalysis(clock, tuple(runs), counts, tuple(runs), tuple(cuts))

    def analysis(self, chunks=None, typed=None):
        """The analysis once the model has heard the chunks, and has judged `typed`, one word for each spoken one."""
        heard = []
        pairs = zip(self.heard, typed or self.words, strict=True)
        for index, group in groupby(pairs, key=lambda pair: sum(cut < pair[0].start for cut in self.quick.cuts)):
            words, texts = zip(*group, strict=True)
            surprises = [0.2 if word.text == text else 9 for word, text in zip(words, texts, strict=True)]
            if chunks is None or index in chunks:
                heard.append(HeardChunk(index, words, tuple(map(TypedWord, texts, surprises, surprises))))
        return self.quick.with_chunks(heard)
