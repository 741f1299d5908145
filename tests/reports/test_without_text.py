import zipfile

import pytest

from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import WRITERS, export_report
from tests.helpers import HYP, REF
from tests.project.helpers import pair_of, scored


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("with_text", [False, True])
def test_words_that_were_added_to_the_equivalents_are_text_too(tmp_path, suffix, with_text):
    pair, path = pair_of(REF, HYP), tmp_path / f"report{suffix}"
    pair.add_equivalents("예산입니다", "예상입니다")
    export_report(scored(pair), path, ReportOptions(with_text))
    data = path.read_bytes()
    if suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            data = b"".join(map(book.read, book.namelist()))
    assert ("예상입니다".encode() in data) == with_text
