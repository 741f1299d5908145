"""Start the tests' child processes by forking a server that has already imported the scoring code.

A child that starts afresh spends half a second on imports, and most window tests start two. A forked child is still a
real process that receives its work by pickling, but it keeps the environment variables that the server started with.
"""

import multiprocessing
from types import SimpleNamespace

from cpcer_desktop.tasks import processes

_PRELOADED_MODULES = [
    "cpcer_desktop.gui.background.live_scoring",
    "cpcer_desktop.gui.background.report_tasks",
    "cpcer_desktop.gui.background.text_edits",
    "cpcer_desktop.project.background_files",
    "cpcer_desktop.project.corrected_files",
    "cpcer_desktop.reports.html_file",
    "cpcer_desktop.reports.xlsx_file",
    "charset_normalizer",
]


def fork_children(monkeypatch):
    if "forkserver" in multiprocessing.get_all_start_methods():
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED_MODULES)
        forking = SimpleNamespace(**vars(multiprocessing) | {"get_context": lambda method: context})
        monkeypatch.setattr(processes, "multiprocessing", forking)
        monkeypatch.setattr(processes, "_InheritedConnection", lambda connection: connection)
