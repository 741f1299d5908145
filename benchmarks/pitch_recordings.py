"""Recordings whose pitch tells their time. Run as a module, it makes tests/data/sound again, with ffmpeg."""

import subprocess
import tempfile
import wave
from pathlib import Path

import numpy as np

RATE = 16_000
PERIOD = 25
RIGHT_LEAD = 12
"""The right channel of a call runs this many seconds ahead of the left."""
CLIPS = Path(__file__).parents[1] / "tests" / "data" / "sound"
CLIP_SECONDS = 4
ENCODINGS = {
    "mu-law.wav": "-ar 8000 -c:a pcm_mulaw",
    "a-law.wav": "-ar 8000 -c:a pcm_alaw",
    "gsm.wav": "-ar 8000 -c:a libgsm_ms",
    "adpcm.wav": "-ar 11025 -c:a adpcm_ima_wav",
    "variable.mp3": "-ar 44100 -ac 2 -q:a 9",
    "clip.m4a": "-ar 48000 -b:a 24k",
    "surround.m4a": "-ar 16000 -ac 6 -b:a 32k",
    "clip.wma": "-ar 22050 -b:a 32k",
    "clip.flac": "-ar 8000",
    "clip.ogg": "-ar 32000 -q:a 0",
    "clip.opus": "-b:a 16k",
    "video.mp4": "-f lavfi -i color=s=32x32:r=2:d=4 -c:v mpeg4 -b:a 24k",
}

_DROP = "-af aselect=not(between(t\\,2\\,7))"
_PICTURE = "-f lavfi -i color=s=32x32:r=1:d=9"
IRREGULAR = {
    "dropout.webm": f"-i SWEEP {_DROP} -b:a 12k",
    "dropout.ts": f"-i SWEEP {_DROP} -c:a aac -b:a 16k",
    "late.mp4": f"{_PICTURE} -itsoffset 3 -ss 3 -i SWEEP -c:v mpeg4 -b:a 16k",
    "late.m4a": "-itsoffset 3 -ss 3 -i SWEEP -b:a 16k",
    "two-tracks.mp4": "-f lavfi -t 2 -i anullsrc=r=8000:cl=mono -i SWEEP -map 0 -map 1 -b:a 16k",
    "first-half.mp3": "-t 4.5 -i SWEEP -ar 44100 -ac 2 -q:a 9",
    "second-half.mp3": "-ss 4.5 -i SWEEP -ar 22050 -q:a 9",
}
"""Recordings whose samples cannot simply be counted. Wherever one has sound, its pitch tells the true time."""
IRREGULAR_SECONDS = 9

_LOWEST, _HERTZ_A_SECOND = 400, 100
_WINDOW = 640


def sweep(seconds, rate=RATE, lead=0):
    pitch = _LOWEST + _HERTZ_A_SECOND * ((np.arange(round(seconds * rate)) / rate + lead) % PERIOD)
    return 0.4 * np.sin(2 * np.pi * np.cumsum(pitch) / rate)


def write_wav(path, *channels, rate=RATE, repeats=1):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        frames = (np.stack(channels, axis=1) * 32767).astype("<i2").tobytes()
        for _ in range(repeats):
            file.writeframes(frames)
    return path


def encode(source, target, options):
    subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", "-i", source, *options.split(), target], check=True)
    return target


def write_variable_mp3(path, seconds):
    """Hiss above the sweep in the first third makes the bit rate vary widely."""
    rate = 44_100
    hiss = np.diff(np.random.default_rng(1).uniform(-0.02, 0.02, seconds * rate + 3), 3)
    hiss[len(hiss) // 3 :] = 0
    source = write_wav(path.with_suffix(".source.wav"), sweep(seconds, rate) + hiss, rate=rate)
    return encode(source, path, "-q:a 4 -compression_level 9")


def place_of(sound):
    """The recording's time at the start of `sound`. A lossy codec blurs the tone, but leaves no gap."""
    return np.median(times_in(sound, purity=0)[:9]) - 4 * _WINDOW / RATE


def times_in(sound, purity=0.97):
    """The recording's time, modulo `PERIOD`, at the start of every 40 ms of `sound` that is one unbroken tone."""
    loud = np.flatnonzero(np.abs(sound) > 0.1)
    if not len(loud):
        return np.array([])
    sound = sound[loud[0] : loud[-1]]
    windows = sound[: len(sound) // _WINDOW * _WINDOW].reshape(-1, _WINDOW)
    is_whole = np.abs(windows).reshape(len(windows), 8, _WINDOW // 8).max(axis=2).min(axis=1) > 0.05
    windows, taper = windows[is_whole], np.hanning(_WINDOW)
    spectra = np.abs(np.fft.rfft(windows * taper, RATE))
    # Even a millisecond's gap breaks the tone's phase, which moves its peak by up to 0.3 s.
    is_one_tone = 2 * spectra.max(axis=1) ** 2 > purity * taper.sum() * (windows**2 @ taper)
    pitches = spectra[is_one_tone].argmax(axis=1)
    return (pitches - _LOWEST) / _HERTZ_A_SECOND - _WINDOW / RATE / 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        original = write_wav(Path(scratch, "sweep.wav"), sweep(CLIP_SECONDS))
        for name, options in ENCODINGS.items():
            encode(original, CLIPS / name, f"{options} -bitexact")
        write_wav(original, sweep(IRREGULAR_SECONDS))
        for name, options in IRREGULAR.items():
            arguments = [original if word == "SWEEP" else word for word in options.split()]
            subprocess.run(["ffmpeg", "-y", "-v", "error", *arguments, "-bitexact", CLIPS / name], check=True)
