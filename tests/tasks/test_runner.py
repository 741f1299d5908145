import logging
import os
import threading
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import pytest

from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks import runner as runner_module
from cpcer_desktop.tasks.diagnostics import RecentLog
from cpcer_desktop.tasks.processes import PROCESS_DIED, parent_channel, send_partial_result
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner, is_cancelled


class Loop:
    """A runner with the simplest possible event loop."""

    def __init__(self, place):
        self.posted, self.answers = SimpleQueue(), []
        self.runner = TaskRunner(self.posted.put, place)

    def submit(self, owner, function, **options):
        self.runner.submit(owner, BackgroundTask(function, *[self.answers.append] * 3, **options))

    def finish(self):
        while self.runner.is_busy:
            self.posted.get(timeout=60)()
        return self.answers


@pytest.fixture(params=["process", "thread"])
def loop(request):
    loop = Loop(request.param)
    yield loop
    loop.runner.close_down()


only_in_a_process = pytest.mark.parametrize("loop", ["process"], indirect=True)


@pytest.fixture
def log():
    log, logger = RecentLog(), logging.getLogger("cpcer_desktop")
    log.install()
    yield log
    logger.removeHandler(log)
    logger.setLevel(logging.NOTSET)


def run_until_cancelled():
    while not is_cancelled():
        threading.Event().wait(0.01)


def echo_twice():
    for _ in range(2):
        send_partial_result(parent_channel().recv())
    return "done"


def test_a_newer_task_replaces_only_its_owners(loop):
    for owner, number in ("a", -1), ("b", -2), ("a", -3):
        loop.submit(owner, partial(abs, number))
    assert loop.finish() == [2, 3]


def test_a_cancelled_task_is_stopped_and_then_cleaned_up(loop):
    cleaned = threading.Event()
    loop.submit("a", run_until_cancelled)
    loop.submit("b", partial(abs, -2))
    loop.runner.cancel("a", cleaned.set)
    assert loop.finish() == [2]
    assert cleaned.wait(60)


def test_an_outdated_task_that_goes_on_is_stopped(loop, monkeypatch):
    monkeypatch.setattr(runner_module, "_GRACE_SECONDS", 0)
    loop.submit("a", run_until_cancelled)
    loop.submit("a", partial(abs, -2))
    assert loop.finish() == [2]


def test_nothing_is_delivered_after_closing_down(loop):
    loop.submit("a", partial(abs, -1))
    delivery = loop.posted.get(timeout=60)
    loop.runner.close_down()
    delivery()
    assert loop.answers == []


def test_a_fault_is_raised_unless_handled_and_is_logged_without_its_text(loop, log):
    loop.runner.submit("a", BackgroundTask(partial(int, "비밀"), print))
    with pytest.raises(InputError, match="ValueError"):
        loop.finish()
    assert "int failed" in log.text() and "ValueError" in log.text()
    assert "비밀" not in log.text()


def test_the_log_never_takes_a_users_text_or_path(log):
    logging.getLogger("cpcer_desktop.anything").info("%s in %s, %d times", "비밀", Path("회의.txt"), 3)
    assert log.text().endswith(f"<str> in <{type(Path()).__name__}>, 3 times")


@only_in_a_process
def test_a_dead_process_fails_only_its_task(loop):
    loop.submit("a", partial(os._exit, 1))
    loop.submit("b", partial(abs, -2))
    error, result = loop.finish()
    assert (error.code, result) == (PROCESS_DIED, 2)


@only_in_a_process
def test_messages_reach_their_task_and_no_other(loop):
    messages = SimpleQueue()
    for message in "one", "two", "unread":
        messages.put(message)
    loop.submit("a", echo_twice, messages=messages)
    loop.submit("b", partial(abs, -2))
    assert loop.finish() == ["one", "two", "done", 2]
