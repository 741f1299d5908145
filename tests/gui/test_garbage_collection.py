import gc
import weakref

import pytest
from PySide6.QtWidgets import QApplication

from cpcer_desktop.gui.widgets.controls import ElidedLabel


@pytest.fixture
def eager_collector():
    """Python's automatic collection, due at every new object. Ask for it before the window."""
    thresholds = gc.get_threshold()
    gc.collect()
    gc.set_threshold(1)
    gc.enable()
    yield
    gc.disable()
    gc.set_threshold(*thresholds)


@pytest.mark.parametrize("change", [{"theme": "dark"}, {"text_size": 125}, {"language": "ko"}])
def test_no_widget_is_freed_while_qt_restyles_them_all(eager_collector, window, change):
    """Qt walks a list of plain pointers and calls Python for each, so a collection in between would crash it."""
    forgotten = ElidedLabel("small")
    forgotten.cycle = forgotten
    forgotten.ensurePolished()
    forgotten = weakref.ref(forgotten)
    window.preferences.change(**change)
    assert forgotten() in QApplication.allWidgets()
    gc.collect()
    assert forgotten() is None
