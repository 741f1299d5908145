"""Download the default speech model from the hub and convert it. `speech_model.py` runs this with the app's Python."""

import shutil
import sys
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

from cpcer_desktop.audio.model_folder import convert_model

_FILES = ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json"]


def fetch(name: str, target: Path) -> None:
    published = Path(snapshot_download(name, allow_patterns=_FILES))
    # The folder gets its name only when it is whole, so an interrupted run leaves no broken model.
    with tempfile.TemporaryDirectory(dir=target.parent.parent, prefix=".model-") as scratch:
        convert_model(published, Path(scratch, "model"))
        shutil.rmtree(target, ignore_errors=True)
        Path(scratch, "model").rename(target)


if __name__ == "__main__":
    try:
        fetch(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # The client raises many kinds, and a traceback would not help.
        sys.exit(f"{type(error).__name__}: {error}")
