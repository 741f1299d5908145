"""The package as pip installs it, away from the checkout."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = [ROOT / "tests" / "data" / f"example.{side}.txt" for side in ("ref", "hyp")]
HANGUL = re.compile("[가-힣]")
# With hatchling at hand, from the dev extra, nothing is downloaded.
OFFLINE = ["--no-build-isolation", "--no-index"] if importlib.util.find_spec("hatchling") else []


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package_files(package):
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in files}


class Installation:
    """A new environment that borrows only this one's libraries, not its link to the checkout."""

    def __init__(self, folder, requirement):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
        self.folder, self.scripts, self.libraries = folder, Path(paths["scripts"]), Path(paths["purelib"])
        (self.libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        self.run("python", "-m", "pip", "install", "--no-deps", "--ignore-installed", *OFFLINE, requirement)

    def run(self, program, *arguments, language="en"):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment |= {"LANGUAGE": language, "PYTHONUTF8": "1"}
        return run(self.scripts / program, *arguments, cwd=self.folder, env=environment)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "cpcer_desktop", folder / "cpcer_desktop", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    return folder


def from_wheel(source, scratch):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", *OFFLINE, "--wheel-dir", scratch, source)
    return next(scratch.glob("*.whl"))


def from_git(source, scratch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    repository = shutil.copytree(source, scratch / "repository")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for step in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run("git", *settings, *step, cwd=repository, env=environment)
    return f"git+{repository.as_uri()}"


@pytest.fixture(scope="module", params=[from_wheel, from_git])
def installed(request, source, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("installed")
    return Installation(scratch / "environment", request.param(source, scratch))


def test_the_installed_copy_is_the_one_that_runs(installed):
    location = installed.run("python", "-c", "import cpcer_desktop; print(cpcer_desktop.__file__)")
    assert Path(location.strip()).is_relative_to(installed.libraries)


def test_every_file_of_the_package_is_installed(installed, source):
    files = package_files(installed.libraries / "cpcer_desktop")
    assert files == package_files(source / "cpcer_desktop")
    assert {Path("locale/ko.po"), Path("gui/icon.svg"), Path("reports/templates/report.html")} <= files


def test_cpcer_scores_the_example(installed):
    score = json.loads(installed.run("cpcer", "score", *EXAMPLE, "--json"))
    assert (score["cp"]["errors"], score["plain"]["errors"], score["cp"]["length"]) == (5, 3, 45)


@pytest.mark.parametrize("program", ["cpcer", "cpcer-desktop"])
def test_help_is_in_both_languages(installed, program):
    english, korean = (installed.run(program, "--help", "--lang", code, language=code) for code in ("en", "ko"))
    assert program in english
    assert len(HANGUL.findall(korean)) > len(HANGUL.findall(english)) + 20


def test_the_window_passes_its_self_test(installed):
    assert installed.run("cpcer-desktop", "--self-test")
