import gc

import pytest


@pytest.fixture
def automatic_collection():
    """It is on, as in any Python program. Ask for this before the window."""
    gc.enable()


@pytest.mark.parametrize("change", [{"theme": "dark"}, {"text_size": 125}, {"language": "ko"}])
def test_nothing_is_collected_while_qt_restyles_the_widgets(automatic_collection, window, change):
    """Qt walks a list of plain pointers and calls Python for each, so freeing a widget in between would crash it."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1)
    try:
        before = gc.get_stats()
        window.preferences.change(**change)
        assert gc.get_stats() == before
    finally:
        gc.set_threshold(*thresholds)


def test_automatic_collection_stays_off_while_a_closed_windows_widgets_exist(automatic_collection, window):
    assert (window.close(), gc.isenabled()) == (True, False)
