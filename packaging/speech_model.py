"""Get the speech model and its runtime, which the program itself never downloads."""

import environment
from project import PACKAGE, PACKAGING, StepError, run, say

NAME = "openai/whisper-base"
FOLDER = PACKAGE / "model"


def ensure(venv: environment.Environment) -> None:
    """Install the runtime into `venv`, and put the converted model where the program looks for it."""
    venv.ensure(environment.SPEECH)
    if not (FOLDER / "model.bin").is_file():
        say(f"Fetching {NAME} (290 MB) and converting it into {FOLDER}")
        run(venv.python, PACKAGING / "model" / "fetch.py", NAME, FOLDER)


def ensure_if_possible(venv: environment.Environment) -> None:
    try:
        ensure(venv)
    except StepError as error:
        say(f"{error}\nGoing on without the speech model. Everything else works, and the next run tries again.")
