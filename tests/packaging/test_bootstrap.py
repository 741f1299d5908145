import ast
import re
import subprocess
import sys
import tomllib

import bootstrap
import environment
import pytest
import speech_model
import system_packages
from project import CONSTRAINTS, PACKAGING, ROOT, StepError, run


def test_an_unknown_command_shows_the_commands(capsys):
    assert bootstrap.main(["biuld"]) == 2
    assert "build-windows" in capsys.readouterr().err


def test_the_scripts_import_only_the_standard_library():
    scripts = list(PACKAGING.glob("*.py"))
    nodes = [node for script in scripts for node in ast.walk(ast.parse(script.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names <= {script.stem for script in scripts}


def test_every_requirement_is_pinned():
    def names(lines):
        return {re.match(r"[\w-]+", re.sub("[._]", "-", line.lower()))[0] for line in lines}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    pins = [line for line in CONSTRAINTS.read_text("utf-8").splitlines() if "==" in line]
    assert names(project["dependencies"] + extras) - names(pins) == set()


def test_a_failed_command_is_named_with_its_output():
    with pytest.raises(StepError, match=r"(?s)no room.*status 3"):
        run(sys.executable, "-c", "print('no' + ' room'); exit(3)", stdout=subprocess.PIPE, text=True)


class TestEnvironment:
    @pytest.fixture
    def installs(self, monkeypatch):
        calls = []
        monkeypatch.setattr(environment.Environment, "create", lambda self: None)
        monkeypatch.setattr(environment, "run", lambda *command: calls.append(command))
        return calls

    def test_requirements_are_installed_once_and_include_the_app(self, installs, tmp_path):
        for requirements in (environment.DEVELOPMENT, environment.DEVELOPMENT, environment.APP):
            environment.Environment(tmp_path).ensure(requirements)
        assert len(installs) == 1

    def test_other_pins_install_again_and_so_do_the_old_ones(self, installs, tmp_path, monkeypatch):
        monkeypatch.setattr(environment, "CONSTRAINTS", tmp_path / "pins.txt")
        for pin in ("rich==14", "rich==15", "rich==14"):
            environment.CONSTRAINTS.write_text(pin)
            environment.Environment(tmp_path).ensure(environment.APP)
        assert len(installs) == 3

    @pytest.mark.parametrize(("ci", "with_oracles"), [("", False), ("true", True)])
    def test_only_ci_needs_a_compiler(self, monkeypatch, ci, with_oracles):
        wanted = []
        monkeypatch.setenv("CI", ci)
        monkeypatch.setattr(environment.Environment, "ensure", lambda self, requirements: wanted.append(requirements))
        monkeypatch.setattr(system_packages, "ensure", lambda packages: None)
        monkeypatch.setattr(speech_model, "ensure", lambda venv: None)
        monkeypatch.setattr(subprocess, "call", lambda command, cwd: 5)
        assert bootstrap.main(["test", "-k", "x"]) == 5
        assert (environment.ORACLES in wanted) == with_oracles


class TestWithoutTheHub:
    @pytest.fixture(autouse=True)
    def fetches(self, monkeypatch, tmp_path):
        calls = []

        def fail(*command):
            calls.append(command)
            raise StepError("The hub cannot be reached.")

        monkeypatch.setattr(environment.Environment, "ensure", lambda self, requirements: None)
        monkeypatch.setattr(system_packages, "ensure", lambda packages, required=False: None)
        monkeypatch.setattr(subprocess, "call", lambda command, cwd=None: 5)
        monkeypatch.setattr(speech_model, "FOLDER", tmp_path)
        monkeypatch.setattr(speech_model, "run", fail)
        return calls

    @pytest.mark.parametrize("command", ["run", "test"])
    def test_these_go_on_and_say_so(self, capsys, command):
        assert bootstrap.main([command]) == 5
        assert "without the speech model" in capsys.readouterr().out

    @pytest.mark.skipif(sys.platform == "win32", reason="on Windows a build first looks for NSIS")
    def test_a_build_stops(self, capsys):
        assert bootstrap.main(["build"]) == 1
        assert "cannot be reached" in capsys.readouterr().err

    def test_a_model_that_is_there_is_not_fetched_again(self, fetches, tmp_path):
        (tmp_path / "model.bin").touch()
        assert (bootstrap.main(["run"]), fetches) == (5, [])


class TestWithoutRoot:
    COMMAND = "sudo apt-get install -y --no-install-recommends libegl1"

    @pytest.fixture(autouse=True)
    def debian_user(self, monkeypatch):
        monkeypatch.setattr(system_packages, "is_debian", lambda: True)
        monkeypatch.setattr(system_packages, "missing", lambda packages: ["libegl1"])
        monkeypatch.setattr(system_packages, "_root_prefix", lambda: None)

    def test_the_exact_command_is_printed(self, capsys):
        system_packages.ensure(system_packages.QT)
        assert self.COMMAND in capsys.readouterr().out

    def test_a_build_stops(self):
        with pytest.raises(StepError, match=self.COMMAND):
            system_packages.ensure(system_packages.QT, required=True)
