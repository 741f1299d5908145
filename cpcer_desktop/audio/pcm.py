"""Describe recordings that are bare samples, whose rate the user must state."""

from pathlib import Path

DEFAULT_PCM_RATE = 16_000
PCM_RATES = (8000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
LOWEST_PCM_RATE, HIGHEST_PCM_RATE = 4000, 192_000


def is_headerless(path: Path) -> bool:
    """Return whether a recording is bare 16-bit mono samples, as Korean corpora supply it, with no stated rate."""
    try:
        if path.suffix.lower() != ".pcm" or not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(4) != b"RIFF"
    except OSError:
        return False
