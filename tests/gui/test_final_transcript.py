"""Words typed in the review reach the final transcript without a verdict."""

from PySide6.QtCore import Qt

from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.corrected_files import corrected_file
from tests.gui.reviewing import hit, type_keys


def test_words_typed_over_the_right_version_are_final(window, begin, review, figures):
    begin("첫 안건은 예산입니다", "첫 안건은 예상입니다")
    review.begin_correcting()
    type_keys("결산입니다")
    hit(Qt.Key.Key_Return)
    figures()
    assert (
        corrected_file([inspect_job(window.pair.view.session.pair.job())], "final").data.decode()
        == "첫 안건은 결산입니다"
    )
