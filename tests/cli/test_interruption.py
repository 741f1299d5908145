"""Reports survive a closed pipe, and an interruption leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

from tests.helpers import HYP, HYP_FILE, REF, REF_FILE, write_files

# The signal comes while the workbook is half written.
INTERRUPTED = """
import signal, sys
from cpcer_desktop.cli import main
from cpcer_desktop.reports import xlsx_file
signal.signal(signal.SIGINT, signal.default_int_handler)
xlsx_file._write_table = lambda *arguments: signal.raise_signal(int(sys.argv[1]))
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows has no SIGPIPE status")
def test_a_closed_pipe_loses_no_report(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "cpcer_desktop.cli", "score", REF_FILE, HYP_FILE, "--timed"]
    done = subprocess.run([*command, "--report", tmp_path / "z.csv"], stdout=writing, stderr=writing, check=False)
    os.close(writing)
    assert (done.returncode, "11.11" in (tmp_path / "z.csv").read_text(encoding="utf-8")) == (141, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_traceback_and_no_partial_file(tmp_path, number):
    arguments = ["score", REF_FILE, HYP_FILE, "--report", tmp_path / "z.xlsx"]
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, str(int(number)), *arguments], capture_output=True, check=False
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (128 + number, b"", [])


def test_our_own_reports_are_passed_over_and_can_be_written_again(cpcer, tmp_path):
    write_files(tmp_path, {"r/a.txt": REF, "h/a.txt": HYP})
    reports = [f"--report={tmp_path}/h/report.{suffix}" for suffix in ("xlsx", "html", "csv", "json")]
    for flags in (["--lang=ko"], ["--list-errors"], []):
        run = cpcer(
            "batch", tmp_path / "r", tmp_path / "h", "--json", *reports, *flags, "--save", tmp_path / "h/w.cpcer"
        )
        assert (run.status, len(run.data["pairs"])) == (0, 1)


def test_a_file_that_cannot_be_saved_costs_neither_the_others_nor_the_output(cpcer, tmp_path):
    (tmp_path / "taken.html").mkdir()
    run = cpcer("score", REF_FILE, HYP_FILE, "--report", tmp_path / "taken.html", "--report", tmp_path / "z.csv")
    assert (run.status, "11.11%" in run.out, "taken.html" in run.err, (tmp_path / "z.csv").exists()) == (2, *[True] * 3)


def test_argparse_speaks_korean(cpcer):
    assert "다음 인수가 필요합니다" in cpcer("score", "--lang", "ko").err
    for command in ("score", "read", "batch", "compare", "sample", "show"):
        assert cpcer(command, "--lang", "ko", "--help").out.startswith("사용법: ")
