import threading

from PySide6.QtCore import QEvent, QObject

from cpcer_desktop.gui.background.runners import call_on_window_thread, make_runner
from cpcer_desktop.tasks.runner import BackgroundTask


def test_results_arrive_on_the_windows_thread_and_never_after_their_parent_is_deleted(application, until):
    kept, deleted, calls = QObject(), QObject(), []
    make_runner(deleted, "thread").submit("a", BackgroundTask(lambda: "late", calls.append))
    announce = call_on_window_thread(deleted, lambda: calls.append("late"))
    deleted.deleteLater()
    application.sendPostedEvents(deleted, QEvent.Type.DeferredDelete)
    make_runner(kept, "thread").submit(
        "a", BackgroundTask(announce, lambda _: calls.append(threading.current_thread()))
    )
    assert until(lambda: calls) == [threading.main_thread()]
