import csv
import json
from typing import NamedTuple

import pytest

from cpcer_desktop.cli import main
from tests.helpers import write_files


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def data(self):
        return json.loads(self.out)


@pytest.fixture
def cpcer(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


RIGHT, WRONG = "가", "갸"
"""A delivery has the second letter wherever the first was said, so that a test can correct any segment."""


@pytest.fixture
def draw(cpcer, tmp_path):
    def draw(files, *flags, seed=1):
        folder = write_files(tmp_path / "hyp", files)
        run = cpcer("sample", folder, "--save", tmp_path / "w.cpcer", "--seed", seed, "--json", *flags)
        assert run.status == 0, run.err
        return run.data["sample"]["segments"]

    return draw


@pytest.fixture
def check(cpcer, tmp_path):
    def check(segments, *flags, work="w.cpcer"):
        with (tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([segment["id"], segment["text"].replace(WRONG, RIGHT)] for segment in segments)
            csv.writer(file).writerows([["id", "text"], *rows])
        return cpcer("show", tmp_path / work, "--corrections", tmp_path / "table.csv", "--json", *flags)

    return check
