"""Synthesizes the recording of the worked example. Run it when the example changes; it needs espeak-ng and ffmpeg.

The voices are eSpeak NG's own formant voices: nobody was recorded, and its licence does not extend to what it says.
"""

import re
import tempfile
from pathlib import Path

from project import PACKAGE, ROOT, run

_VOICES = {"화자1": "ko+m3", "화자2": "ko+f3"}
_WORDS_A_MINUTE = 150
_SECONDS = 18


def main() -> None:
    reference = (ROOT / "tests" / "data" / "example.ref.txt").read_text(encoding="utf-8")
    turns = re.findall(r"\[00:00:(\d\d)\] (\S+): (.+)", reference)
    with tempfile.TemporaryDirectory() as scratch:
        inputs: list[object] = []
        for start, speaker, text in turns:
            speech = Path(scratch, f"{start}.wav")
            run("espeak-ng", "-v", _VOICES[speaker], "-s", _WORDS_A_MINUTE, "-w", speech, text)
            inputs += ["-i", speech]
        delays = "".join(f"[{number}]adelay={int(turn[0])}s[{number}d];" for number, turn in enumerate(turns))
        delayed = "".join(f"[{number}d]" for number in range(len(turns)))
        mix = f"{delays}{delayed}amix={len(turns)}:normalize=0,volume=0.7,apad=whole_dur={_SECONDS}"
        output = ["-ar", 16_000, "-q:a", 2, "-bitexact", PACKAGE / "gui" / "sound" / "example.ogg"]
        run("ffmpeg", "-y", "-v", "error", *inputs, "-filter_complex", mix, *output)


if __name__ == "__main__":
    main()
