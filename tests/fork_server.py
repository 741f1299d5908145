"""The fork server imports this module, which does once what each child process would otherwise do for itself."""

import gc
import multiprocessing
import pkgutil
from importlib import import_module
from types import SimpleNamespace

from cpcer_desktop.i18n import _catalogue
from cpcer_desktop.scoring.lazy_regex import _LazyPattern
from cpcer_desktop.tasks import processes
from cpcer_desktop.tasks.tuning import tune_for_scoring

_PACKAGES = "scoring", "formats", "review", "project", "reports"
_MODULES = [
    "cpcer_desktop.audio.engine",
    "cpcer_desktop.gui.background.hearing_tasks",
    "cpcer_desktop.gui.background.live_scoring",
    "cpcer_desktop.gui.background.report_tasks",
    "cpcer_desktop.gui.background.text_edits",
    "charset_normalizer",
    "numpy.random",
    "tests.forking",
]

tune_for_scoring()  # This comes before numpy's import, which would otherwise start threads.
for package in (import_module(f"cpcer_desktop.{name}") for name in _PACKAGES):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
for name in _MODULES:
    import_module(name)
for pattern in [item for item in gc.get_objects() if type(item) is _LazyPattern]:
    pattern.search("")
_catalogue("ko")
# A child that hands its files to workers forks those from itself.
processes.multiprocessing = SimpleNamespace(
    **vars(multiprocessing) | {"get_context": lambda method: multiprocessing.get_context("fork")}
)
processes._InheritedConnection = lambda connection: connection
gc.freeze()  # Or a child's first collection would copy all of the server's memory.
