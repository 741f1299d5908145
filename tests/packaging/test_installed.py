"""The package as pip installs it, away from the checkout."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
EXAMPLE = [ROOT / "tests" / "data" / f"example.{side}.txt" for side in ("ref", "hyp")]
HANGUL = re.compile("[가-힣]")
# With hatchling at hand, from the dev extra, nothing is downloaded.
OFFLINE = ["--no-build-isolation", "--no-index"] if importlib.util.find_spec("hatchling") else []
INSTALL = ["install", "--no-compile"]  # A run compiles the few modules that it needs.


def complete(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def run(*command, **options):
    return complete(*command, **options).stdout


def package_files(package):
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in files}


def distributions_needed_by(requirements):
    """The installed distributions that these requirements bring with them."""
    found = {}
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            found |= {distribution.name: distribution, **distributions_needed_by(distribution.requires or ())}
    return found


class Installation:
    """A new environment, which takes its libraries from this one so that nothing is downloaded."""

    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
        self.folder, self.scripts, self.libraries = folder, Path(paths["scripts"]), Path(paths["purelib"])

    def install_beside_all_libraries(self, requirement):
        (self.libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        self.run("python", "-m", "pip", *INSTALL, "--no-deps", "--ignore-installed", *OFFLINE, requirement)

    def install_with_declared_libraries(self, wheel, extra=None):
        """Only what the project declares is there, and pip checks that it satisfies the wheel."""
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        requirements = project["dependencies"] + project["optional-dependencies"].get(extra, [])
        for distribution in distributions_needed_by(requirements).values():
            for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
                if not (self.libraries / name).exists():
                    (self.libraries / name).symlink_to(distribution.locate_file(name))
        requirement = f"{wheel}[{extra}]" if extra else wheel
        run(sys.executable, "-m", "pip", "--python", self.scripts / "python", *INSTALL, "--no-index", requirement)

    def run(self, program, *arguments, **options):
        return self.complete(program, *arguments, **options).stdout

    def complete(self, program, *arguments, language="en"):
        left_out = "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"
        environment = {name: value for name, value in os.environ.items() if name not in left_out}
        environment |= {"LANGUAGE": language, "PYTHONUTF8": "1"}
        return complete(self.scripts / program, *arguments, cwd=self.folder, env=environment)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(
        ROOT / "cpcer_desktop", folder / "cpcer_desktop", ignore=shutil.ignore_patterns("__pycache__", "model")
    )
    (folder / "cpcer_desktop" / "model").mkdir()
    (folder / "cpcer_desktop" / "model" / "model.bin").write_text("A fetched model stays out of the wheel.")
    for name in ("pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", *OFFLINE, "--wheel-dir", scratch, source)
    return next(scratch.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(source, tmp_path_factory):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    repository = shutil.copytree(source, tmp_path_factory.mktemp("git") / "repository")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for step in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run("git", *settings, *step, cwd=repository, env=environment)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=["wheel", "git_url"])
def installed(request, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("installed"))
    installation.install_beside_all_libraries(request.getfixturevalue(request.param))
    return installation


def test_the_installed_copy_is_the_one_that_runs(installed):
    location = installed.run("python", "-c", "import cpcer_desktop; print(cpcer_desktop.__file__)")
    assert Path(location.strip()).is_relative_to(installed.libraries)


def test_every_file_of_the_package_is_installed(installed, source):
    files = package_files(installed.libraries / "cpcer_desktop")
    assert files == package_files(source / "cpcer_desktop") - {Path("model/model.bin")}
    assert {Path("locale/ko.po"), Path("gui/icon.svg"), Path("reports/templates/report.html")} <= files


def test_cpcer_scores_the_example(installed):
    score = json.loads(installed.run("cpcer", "score", *EXAMPLE, "--json"))
    assert (score["cp"]["errors"], score["plain"]["errors"], score["cp"]["length"]) == (5, 3, 45)


@pytest.mark.parametrize("program", ["cpcer", "cpcer-desktop"])
def test_help_is_in_both_languages(installed, program):
    english, korean = (installed.run(program, "--help", "--lang", code, language=code) for code in ("en", "ko"))
    assert program in english
    assert len(HANGUL.findall(korean)) > len(HANGUL.findall(english)) + 20


@pytest.mark.skipif(sys.platform == "win32", reason="linking the libraries takes a privilege")
class TestTheSpeechExtra:
    def test_without_it_everything_else_works_and_one_line_says_how_to_add_it(self, wheel, tmp_path):
        installation = Installation(tmp_path / "environment")
        installation.install_with_declared_libraries(wheel)
        assert "skipped, because no speech model" in installation.run("cpcer-desktop", "--self-test")
        done = self.align(installation)
        assert json.loads(done.stdout)["method"] == "pauses"
        assert ["[speech]" in line for line in done.stderr.splitlines()] == [True]

    def test_with_it_a_chosen_model_aligns_the_example(self, speech_model, wheel, tmp_path):
        installation = Installation(tmp_path / "environment")
        installation.install_with_declared_libraries(wheel, "speech")
        result = json.loads(self.align(installation, "--model", speech_model).stdout)
        starts = {word["line"]: round(word["start"]) for word in reversed(result["words"])}
        assert (result["method"], starts) == ("model", {1: 1, 2: 5, 3: 9, 4: 14})

    def align(self, installation, *flags):
        transcript = installation.folder / "untimed.txt"
        transcript.write_text(re.sub(r"\[.*?\] ", "", EXAMPLE[0].read_text("utf-8")), encoding="utf-8")
        recording = installation.libraries / "cpcer_desktop" / "gui" / "sound" / "example.ogg"
        return installation.complete("cpcer", "align", transcript, recording, "--json", *flags)
