"""Seeded synthetic meetings in Hangul."""

import json
import random
from itertools import accumulate
from pathlib import Path

Turns = list[tuple[str, str]]
"""Speakers and what they say."""

ERROR_RATE, RELABELLED_TURNS = 0.12, 0.05
_SYLLABLES, _WORDS, _CHARACTERS_A_SECOND = 1_200, 20_000, 5


def _zipf(count: int) -> list[float]:
    return list(accumulate(1 / (rank + 2.7) for rank in range(count)))


class Language:
    """Syllables and words both follow Zipf's law, as they do in speech."""

    def __init__(self) -> None:
        rng = random.Random(0)
        self._syllables = [chr(code) for code in rng.sample(range(ord("가"), ord("힣") + 1), _SYLLABLES)]
        self._syllable_weights, self._word_weights = _zipf(_SYLLABLES), _zipf(_WORDS)
        self._words = [self.syllables(rng, rng.choice((1, 2, 2, 3, 3, 3, 4, 5))) for _ in range(_WORDS)]

    def syllables(self, rng: random.Random, count: int) -> str:
        return "".join(rng.choices(self._syllables, cum_weights=self._syllable_weights, k=count))

    def turns(self, rng: random.Random, characters: int, speakers: int) -> Turns:
        turns: Turns = []
        while characters > 0:
            words = rng.choices(self._words, cum_weights=self._word_weights, k=rng.randint(1, 26))
            text = " ".join(words)
            while (size := len(text) - text.count(" ")) > characters:
                text = text[:-1]
            turns.append((f"화자{rng.randrange(speakers) + 1}", text.strip()))
            characters -= size
        return turns

    def mishear(self, rng: random.Random, turns: Turns, speakers: int, relabelled: float = RELABELLED_TURNS) -> Turns:
        def heard(character: str) -> str:
            if character == " " or rng.random() >= ERROR_RATE:
                return character
            other = self.syllables(rng, 1)
            return rng.choice((other, other, other, "", character + other))

        def label(speaker: str) -> str:
            return f"speaker_{rng.randrange(speakers) if rng.random() < relabelled else speakers - int(speaker[2:])}"

        return [(label(speaker), "".join(map(heard, text))) for speaker, text in turns]

    def meeting(self, characters: int, speakers: int, seed: int = 1) -> tuple[Turns, Turns]:
        rng = random.Random(seed)
        reference = self.turns(rng, characters, speakers)
        return reference, self.mishear(rng, reference, speakers)

    def sentences(self, count: int, engines: int = 1) -> list[list[str]]:
        """The reference's, and then each engine's."""
        rng = random.Random(4)
        words = (rng.choices(self._words, cum_weights=self._word_weights, k=rng.randint(3, 11)) for _ in range(count))
        said = [("화자1", " ".join(word)) for word in words]
        return [[text for _, text in side] for side in (said, *(self.mishear(rng, said, 1) for _ in range(engines)))]

    def hard_cases(self, characters: int) -> dict[str, tuple[Turns, Turns]]:
        rng = random.Random(2)
        reference, crowd = self.turns(rng, characters, 8), self.turns(rng, characters, 20)
        heard = self.mishear(rng, reference, 8)

        def droning(turns: Turns) -> Turns:
            return [(speaker, "".join(c if c == " " else "아" for c in text)) for speaker, text in turns]

        return {
            "unrelated texts": (reference, self.turns(rng, characters, 8)),
            "random speaker labels": (reference, self.mishear(rng, reference, 8, relabelled=1)),
            "one repeated syllable, misheard": (droning(reference), self.mishear(rng, droning(reference), 8)),
            "one repeated syllable on both sides": (droning(reference), droning(heard)),
            "one speaker against twenty": (crowd, [("speaker_0", text) for _, text in self.mishear(rng, crowd, 20)]),
        }


def as_text(turns: Turns) -> str:
    return "".join(f"{speaker}: {text}\n" for speaker, text in turns)


def as_seglst(turns: Turns, seconds: list[tuple[float, float]]) -> str:
    segments = [
        {"session_id": "a", "speaker": speaker, "start_time": start, "end_time": end, "words": text}
        for (speaker, text), (start, end) in zip(turns, seconds, strict=True)
        if text.strip()
    ]
    return json.dumps(segments, ensure_ascii=False, indent=2)


def as_subtitles(turns: Turns) -> str:
    def clock(seconds: float) -> str:
        return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{seconds % 60:06.3f}".replace(".", ",")

    cues = enumerate(zip(turns, times(turns), strict=True), 1)
    return "".join(
        f"{n}\n{clock(start)} --> {clock(end)}\n{name}: {text}\n\n" for n, ((name, text), (start, end)) in cues
    )


def as_id_list(sentences: list[str]) -> str:
    return "".join(f"utt_{number:06} {text}\n" for number, text in enumerate(sentences))


def write(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def write_pair(folder: Path, name: str, pair: tuple[Turns, Turns]) -> list[Path]:
    return [
        write(folder / f"{name}.{side}.txt", as_text(side_turns))
        for side, side_turns in zip(("ref", "hyp"), pair, strict=True)
    ]


def times(turns: Turns) -> list[tuple[float, float]]:
    ends = list(accumulate(len(text) / _CHARACTERS_A_SECOND for _, text in turns))
    return [(round(start, 2), round(end, 2)) for start, end in zip([0.0, *ends], ends, strict=False)]
