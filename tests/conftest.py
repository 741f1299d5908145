import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cpcer_desktop.audio.model_folder import default_model
from cpcer_desktop.i18n import set_language
from tests.forking import fork_children

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection():
    gc.disable()  # Collecting tests makes many objects and hardly any garbage.


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def no_automatic_garbage_collection():
    """The window forbids it too: freeing a widget on another thread, or while Qt restyles all widgets, crashes Qt."""
    gc.disable()


@pytest.fixture(autouse=True, scope="module")
def garbage_collected_after_each_module():
    yield
    gc.collect()
    gc.freeze()  # The next collection need not walk these objects again.


@pytest.fixture(autouse=True)
def english(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    set_language("en")


@pytest.fixture(autouse=True)
def quick_child_processes(request, monkeypatch):
    """Tests that record what is played start their children as the product does, like those marked to."""
    if not any(map(request.node.get_closest_marker, ("fresh_processes", "real_time"))):
        fork_children(monkeypatch)


@pytest.fixture(scope="session")
def speech_model():
    """The folder of the real model. Tests skip without it, except in CI, which fetches it."""
    return default_model() or (pytest.fail if os.environ.get("CI") else pytest.skip)("no speech model")


@pytest.fixture
def real_data():
    """Public transcripts under their own licences, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "real"
    if not folder.is_dir():
        pytest.skip("no public transcripts beside the checkout")
    return folder
