"""Run Whisper on up to 30 seconds of sound: write down what is heard, and judge words that were typed for it."""

import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.fft import rfft

from cpcer_desktop.audio.analysis import HeardWord, TypedWord
from cpcer_desktop.audio.model_folder import load_model
from cpcer_desktop.audio.voice_activity import SAMPLE_RATE, Samples
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.workers import available_cores

_FFT_SIZE, _HOP, _FRAMES = 400, 160, 3000
_SECONDS_PER_POSITION = 0.02
_MOST_TOKENS = 440
_TOKENS_PER_SECOND = 9
_LEAST_PROBABILITY = 1e-7
# Each worker holds its own activations, and more than two would not fit in a gigabyte beside a long recording.
_MOST_WORKERS = 2
_CLOSING_PUNCTUATION = ".,?!…:;\"”'’。、"
_LOOP = re.compile(r"(.{1,40}?)\1{3,}|(.{8,80}?)\2{2,}", re.DOTALL)


class EncodedSound(NamedTuple):
    """The encoder's output for a piece of sound. Encoding is a costly step, so its result is used twice."""

    states: Any
    seconds: float
    speech_seconds: float


class Recognizer:
    """A loaded Whisper model. `workers` threads may use it at once, and together they keep `threads` cores busy."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        threads = threads or available_cores()
        self.folder = folder
        self.workers = min(threads, _MOST_WORKERS)
        self._model, self._tokenizer = load_model(folder, self.workers, math.ceil(threads / self.workers))

    def encode(self, samples: Samples, speech_seconds: float) -> EncodedSound:
        """Encode up to 30 seconds of sound, of which `speech_seconds` are speech."""
        from ctranslate2 import StorageView

        features = log_mel(samples, self._model.n_mels)
        states = self._model.encode(StorageView.from_array(features[None]))
        return EncodedSound(states, len(samples) / SAMPLE_RATE, speech_seconds)

    def transcribe(self, sounds: Sequence[EncodedSound], language: str) -> list[list[HeardWord]]:
        """Return the words heard in each sound, by greedy decoding. Their times count from the start of that sound.

        Several sounds are quicker together than apart, because each step reads all the decoder's weights only once.
        """
        from ctranslate2 import StorageView

        if not sounds:
            return []
        prompt = [*self._start_tokens(language), self._tokenizer.token_to_id("<|notimestamps|>")]
        # A limit by the amount of speech ends a repetition loop early. CTranslate2 generates half of `max_length`.
        limits = [round(sound.speech_seconds * _TOKENS_PER_SECOND + sound.seconds * 2) + 12 for sound in sounds]
        states = np.concatenate([np.asarray(sound.states) for sound in sounds])
        results = self._model.generate(
            StorageView.from_array(states), [prompt] * len(sounds), beam_size=1, max_length=2 * max(limits)
        )
        return [
            self._timed_words(sound, result.sequences_ids[0][:limit], language)
            for sound, result, limit in zip(sounds, results, limits, strict=True)
        ]

    def judge(self, sound: EncodedSound, texts: Sequence[str], language: str) -> list[TypedWord]:
        """Return how surprised the model is by each of the words, if it is told that they were said."""
        return [
            TypedWord(text, round(sum(surprises), 2), round(max(surprises), 2))
            for text, (_, _, surprises) in zip(texts, self._align(sound, texts, language), strict=False)
        ]

    def _timed_words(self, sound: EncodedSound, tokens: list[int], language: str) -> list[HeardWord]:
        texts = without_loops(self._tokenizer.decode(tokens).replace("\ufffd", "")).split()
        return [
            HeardWord(text, start, end, round(sum(surprises), 2))
            for text, (start, end, surprises) in zip(texts, self._align(sound, texts, language), strict=False)
        ]

    def _start_tokens(self, language: str) -> list[int]:
        names = ["<|startoftranscript|>"]
        if self._model.is_multilingual:
            names += [f"<|{language}|>", "<|transcribe|>"]
        tokens = [self._tokenizer.token_to_id(name) for name in names]
        if None in tokens or not (self._model.is_multilingual or language == "en"):
            message = Message(
                "The speech model in “{folder}” does not know the transcript's language. "
                "Choose a multilingual Whisper model, such as openai/whisper-base.",
                folder=str(self.folder),
            )
            raise InputError("unusable_model", message)
        return tokens

    def _align(
        self, sound: EncodedSound, texts: Sequence[str], language: str
    ) -> list[tuple[float, float, list[float]]]:
        """Return each word's start, end and the surprise of each token, for as many words as the model can take.

        Closing punctuation is context for the model, but it neither takes time nor counts as a surprise.
        """
        tokens: list[int] = []
        spans = []
        for text in texts:
            letters = text.rstrip(_CLOSING_PUNCTUATION) or text
            spoken, closing = (
                self._tokenizer.encode(part, add_special_tokens=False).ids
                for part in (f" {letters}", text[len(letters) :])
            )
            if len(tokens) + len(spoken) + len(closing) > _MOST_TOKENS:
                break
            spans.append((len(tokens), len(tokens) + len(spoken)))
            tokens += spoken + closing
        if not tokens:
            return []
        frames = min(max(round(sound.seconds * SAMPLE_RATE / _HOP), 20), _FRAMES)
        result = self._model.align(sound.states, self._start_tokens(language), [tokens], frames)[0]
        # The path has one more row than there are tokens. It is the end of the text.
        rows, positions = np.array(result.alignments).T
        first_steps = np.searchsorted(rows, range(len(tokens) + 1)).clip(max=len(rows) - 1)
        times = (positions[first_steps] * _SECONDS_PER_POSITION).tolist()
        surprises = (-np.log(np.maximum(result.text_token_probs, _LEAST_PROBABILITY))).tolist()
        return [(times[first], times[stop], surprises[first:stop]) for first, stop in spans]


def without_loops(text: str) -> str:
    """Collapse the endless repetitions that greedy decoding falls into. Digits may repeat."""
    return _LOOP.sub(lambda loop: loop[0] if loop[0].isdigit() else loop[2] or loop[1] * 2, text)


def log_mel(samples: Samples, bands: int) -> Samples:
    """Return Whisper's input for up to 30 seconds of sound: a row for each mel band, and a column for every 10 ms."""
    count = min(len(samples) // _HOP + 2, _FRAMES)
    padded = np.pad(samples, (_FFT_SIZE // 2, _FFT_SIZE + _HOP))
    windows = np.lib.stride_tricks.sliding_window_view(padded, _FFT_SIZE)[::_HOP][:count]
    power = np.square(np.abs(rfft(windows * np.hanning(_FFT_SIZE + 1)[:-1].astype(np.float32))))
    features = np.full((bands, _FRAMES), -10, np.float32)
    # `einsum` keeps this small product away from the BLAS thread pool, which would spin beside the model's.
    features[:, :count] = np.log10(np.maximum(np.einsum("bf,tf->bt", _mel_filters(bands), power), 1e-10))
    scaled: Samples = (np.maximum(features, features.max() - 8) + 4) / 4
    return scaled


@cache
def _mel_filters(bands: int) -> Samples:
    """Return triangular filters of equal area on Slaney's mel scale, which is linear up to 1 kHz."""
    log_step = math.log(6.4) / 27
    mels = np.linspace(0, 15 + math.log(SAMPLE_RATE / 2 / 1000) / log_step, bands + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    low, middle, high = (corners[index : index + bands, None] for index in range(3))
    hertz = np.linspace(0, SAMPLE_RATE / 2, _FFT_SIZE // 2 + 1)
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle)).clip(min=0)
    filters: Samples = (triangles * 2 / (high - low)).astype(np.float32)
    return filters
