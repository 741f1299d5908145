"""Workers as the command line starts them, which is from a process without Qt."""

import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")

PROGRAM = """
import os, sys, threading, time
from cpcer_desktop.tasks.workers import run_in_workers

is_copy = False

def work(item):
    if item == "die":
        os._exit(1)
    if item == "wait":
        os.write(1, b"waiting\\n")
        time.sleep(60)
    return is_copy

if __name__ == "__main__":
    is_copy, (start, *items) = True, sys.argv[1:]
    if start == "threaded":
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
    results = dict(run_in_workers(work, items, workers=2))
    print(*(getattr(results[index], "code", results[index]) for index in range(len(items))))
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    return [sys.executable, tmp_path / "program.py"]


@pytest.mark.parametrize(("start", "is_copy"), [("alone", "True"), ("threaded", "False")])
def test_only_a_process_with_one_thread_forks_and_a_dead_worker_fails_only_its_item(command, start, is_copy):
    printed = subprocess.check_output([*command, start, "a", "die", "b"], text=True)
    assert printed.split() == [is_copy, "process_died", is_copy]


def test_forked_workers_end_with_their_killed_parent(command):
    with subprocess.Popen([*command, "alone", "wait", "wait"], stdout=subprocess.PIPE, text=True) as parent:
        assert [parent.stdout.readline(), parent.stdout.readline()] == ["waiting\n"] * 2
        assert len(psutil.Process(parent.pid).children()) == 2
        parent.kill()
        # The workers hold the pipe open for as long as they live.
        assert parent.communicate(timeout=20)[0] == ""
