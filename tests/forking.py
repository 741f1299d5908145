"""Start the tests' child processes by forking a server that has already loaded the product.

A child that starts afresh spends half a second on imports and regular expressions, and most window tests start two. A
forked child is still a real process that receives its work by pickling, with its test's environment variables.
"""

import multiprocessing
import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from cpcer_desktop.tasks import processes


def fork_children(monkeypatch):
    """Have the product fork its child processes, except on Windows, which cannot."""
    if sys.platform != "win32":
        context = SimpleNamespace(Pipe=multiprocessing.Pipe, Process=_forked_process)
        forking = SimpleNamespace(**vars(multiprocessing) | {"get_context": lambda method: context})
        monkeypatch.setattr(processes, "multiprocessing", forking)
        monkeypatch.setattr(processes, "_InheritedConnection", lambda connection: connection)


def _forked_process(target, args, daemon):
    return _server().Process(target=_run_in_environment, args=(dict(os.environ), target, *args), daemon=daemon)


@cache
def _server():
    from multiprocessing import forkserver

    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.fork_server"])
    with pytest.MonkeyPatch.context() as patch:
        # The server does not get this process's import path, and silently skips a module that it cannot find.
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        forkserver.ensure_running()
    return context


def _run_in_environment(variables, target, *arguments):
    os.environ.clear()
    os.environ.update(variables)
    target(*arguments)
