"""Checks that a bundle holds what it must, and runs it as a user would."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from network_trial import playlist, watching_sockets
from project import NAME, ROOT, StepError, run, say
from screen import virtual_screen

AWKWARD_FOLDER = "음성 채점 도구"
EXAMPLE = [ROOT / "tests" / "data" / f"example.{side}.txt" for side in ("ref", "hyp")]

_EXAMPLE_ERRORS = {"cp": 5, "plain": 3}
_REQUIRED = (
    "cpcer_desktop/bundled/fonts/NanumGothic.ttf",
    "cpcer_desktop/bundled/fonts/NanumGothicBold.ttf",
    "cpcer_desktop/bundled/licences/CTranslate2.txt",
    "cpcer_desktop/bundled/licences/FFmpeg.txt",
    "cpcer_desktop/bundled/licences/libiconv.txt",
    "cpcer_desktop/bundled/licences/NanumGothic.txt",
    "cpcer_desktop/bundled/licences/pypdfium2.txt",
    "cpcer_desktop/bundled/licences/Python.txt",
    "cpcer_desktop/bundled/licences/Qt and PySide6.txt",
    "cpcer_desktop/bundled/licences/tokenizers.txt",
    "cpcer_desktop/bundled/licences/Whisper.txt",
    "cpcer_desktop/locale/ko.po",
    "cpcer_desktop/model/model.bin",
    "cpcer_desktop/model/tokenizer.json",
    "ctranslate2/_ext.*",
    "tokenizers/tokenizers.*",
    "*avformat*",
    "imageformats/*qsvg.*",
    "multimedia/*ffmpegmediaplugin.*",
    "translations/qtbase_ko.qm",
)
_REQUIRED_ON_LINUX = ("platforminputcontexts/libcompose*", "platforminputcontexts/libibus*")
_FORBIDDEN = (
    "libssl*",
    "*cudnn*",
    "plugins/tls",
    "*Qt6Pdf*",
    "*Qt6WebEngine*",
    "*MultimediaWidgets*",
    "*windowsmediaplugin*",
)


def expect(condition: bool, problem: str) -> None:
    if not condition:
        raise StepError(problem)


def check_contents(bundle: Path, platform: str) -> None:
    for pattern in _REQUIRED + _REQUIRED_ON_LINUX * (platform == "linux"):
        expect(any(bundle.rglob(pattern)), f"The bundle lacks {pattern}.")
    for pattern in _FORBIDDEN:
        expect(not any(bundle.rglob(pattern)), f"The bundle holds {pattern}, which the program has no use for.")


def check_example_score(output: str) -> None:
    errors = {metric: json.loads(output)[metric]["errors"] for metric in _EXAMPLE_ERRORS}
    expect(errors == _EXAMPLE_ERRORS, f"cpcer counted {errors} errors in the example, not {_EXAMPLE_ERRORS}.")
    say("cpcer scores the example correctly")


def check_self_test(output: str) -> None:
    """The self-test passes without a model, as an installed wheel may have none, but a bundle must have one."""
    print(output, end="")
    expect("skipped" not in output, "The self-test skipped a check, so the bundle lacks what that check needs.")


def try_bundle(bundle: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = shutil.copytree(bundle, Path(scratch, AWKWARD_FOLDER), symlinks=True)
        offline = _without_network()
        # Windows cannot start a program without these.
        bare = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if sys.platform == "win32"}
        options = {"cwd": scratch, "stdout": subprocess.PIPE, "encoding": "utf-8", "errors": "replace", "timeout": 300}
        say(f"Running from {folder}, with an empty environment{' and no network' if offline else ''}")
        check_example_score(run(*offline, folder / "cpcer", "score", *EXAMPLE, "--json", env=bare, **options).stdout)
        self_test: list[object] = [folder / NAME, "--self-test"]
        if sys.platform == "linux":
            bare["DISPLAY"] = stack.enter_context(virtual_screen())
            # Otherwise Qt may start a session bus, which outlives the program and keeps strace waiting.
            bare["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
            self_test = [*stack.enter_context(watching_sockets()), *self_test, stack.enter_context(playlist())]
        check_self_test(output := run(*offline, *self_test, env=bare, **options).stdout)
        expect(
            sys.platform != "linux" or "playlist.mp3: No sound" in output, "The playlist was not opened and refused."
        )


def _without_network() -> list[str]:
    """The words that start a command in an empty network namespace, where this system permits one."""
    if unshare := shutil.which("unshare"):
        for words in ([unshare, "--net"], [unshare, "--net", "--map-root-user"]):
            if subprocess.run([*words, "true"], capture_output=True, check=False).returncode == 0:
                return words
    return []
