"""The window's result for a delivery that was checked only in part, or that came in a work file."""

import shutil
import sqlite3
from contextlib import closing

from cpcer_desktop.gui.delivery.detail_dialog import DetailDialog
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.review.score_line import ScoreLine
from cpcer_desktop.gui.rules.rules_dialog import RulesDialog
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.version import __version__
from tests.gui.driving import cells, dialog_of, drop, press
from tests.helpers import DATA, write_files
from tests.stored_excerpts import give_excerpts

WORDS = ["하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉", "열"]
TEXT = "\n".join(f"[00:{minute:02}:00] A: {word} 번째 안건을 말씀드립니다" for minute, word in enumerate(WORDS))


def draw(window, settled, until, tmp_path):
    tab = window.delivery
    window.workspace.show_tab(tab)
    drop(tab.sources["hyp"], write_files(tmp_path / "hyp", {"a.txt": TEXT, "b.txt": TEXT}))
    give_excerpts(settled(tab).project, dict.fromkeys(tab.project.pairs, TEXT.partition("\n[00:03")[0]))
    return settled(tab)


def test_checked_samples_pass_only_once_the_rules_go_by_their_figure(window, settled, until, tmp_path):
    tab = draw(window, settled, until, tmp_path)
    window.workspace.rules.set(OPTIONS["min_accuracy"], 95)
    press(settled(tab), "Check the samples")
    detail = dialog_of(window, DetailDialog)
    for pair in tab.project.pairs:
        pair.mark_checked()
    limit = detail.findChild(ScoreLine).limit
    until(lambda: limit.property("tone") == "warning")
    assert limit.text() == "Not decided: only a part checked"
    detail.close()
    assert cells(settled(tab).files.table, "status") == [["Not decided"]] * 2
    assert tab.summary.headline.sentence.text().startswith("Not decided: only a part was checked.")
    press(window, "Rules…")
    press(dialog_of(window, RulesDialog), "Show all rules")
    press(dialog_of(window, RulesDialog), "Sample’s figure")
    assert cells(settled(tab).files.table, "status") == [["Pass"]] * 2
    assert tab.summary.headline.sentence.text().startswith("✓ Pass, by the sample’s own figure.")
    assert PreferenceStore(tmp_path / "config" / "settings.json").rules.decide_by == "estimate"


def test_a_received_work_file_is_scored_before_it_has_a_result(window, settled, until, tmp_path):
    path = shutil.copy(DATA / "stored" / "delivery-1.cpcer", tmp_path / "w.cpcer")
    with closing(sqlite3.connect(path)) as connection, connection:
        forged = "json_set(summary, '$.metrics.cp.length', 1000000)"
        assert connection.execute(f"UPDATE results SET version = ?, summary = {forged}", (__version__,)).rowcount
    window.opener.open_arguments([path])
    until(lambda: window.delivery.project.pairs)
    assert settled(window.delivery).overview.listing.totals.total.cp.length == 45
