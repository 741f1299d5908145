import csv
import errno
import hashlib
import html
import json
import re
import zipfile
from fractions import Fraction

import openpyxl
import pytest

from cpcer_desktop import InputError, Settings, __version__
from cpcer_desktop.formats.safe_write import write_safely
from cpcer_desktop.project.batch_scoring import score_project
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.content import ReportOptions
from cpcer_desktop.reports.export import WRITERS, export_report
from tests.helpers import HYP, delivery, write_files
from tests.project.helpers import delivery_of

HOSTILE = "=1+1 <b>\x07"


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("delivery")
    delivery(folder)
    hostile = json.dumps([{"speaker": HOSTILE, "text": "<script>비밀 =cmd"}])
    write_files(
        folder, {"ref/=2+2.json": hostile, "hyp/=2+2.txt": "비밀이 들어간 문장을 말씀드리면 이렇습니다: 네\nA: 예"}
    )
    rules = Rules(Settings(normalization="none"), threshold=Fraction(10))
    score_project(work := delivery_of(folder, rules), DetailLevel.ERRORS)
    return work.totals()


def exported(batch, path, with_text=True):
    export_report(batch, path, ReportOptions(with_text))
    if path.suffix != ".xlsx":
        return path.read_text(encoding="utf-8")
    with zipfile.ZipFile(path) as archive:
        return html.unescape("".join(archive.read(name).decode() for name in archive.namelist()))


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_report_records_coverage_version_settings_and_hashes(batch, tmp_path, suffix):
    text = exported(batch, tmp_path / f"report{suffix}")
    assert "3 of 5 scored" in text
    assert __version__ in text
    assert ('"normalization": "none"' if suffix == ".json" else "No normalization") in text
    assert (hashlib.sha256(HYP.encode()).hexdigest() in text) == (suffix != ".csv")
    assert [path.name for path in tmp_path.iterdir()] == [f"report{suffix}"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_report_without_text_quotes_no_speech(batch, tmp_path, suffix):
    text = exported(batch, tmp_path / f"report{suffix}", with_text=False)
    assert not re.search("비밀|예산|안건|script&|script>", text)
    assert "3 of 5 scored" in text


def test_the_workbook_has_real_numbers_and_no_formula(batch, tmp_path):
    exported(batch, tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    files = book["Files"]
    rate = files.cell(3, [cell.value for cell in files[1]].index("cpCER") + 1)
    assert (rate.value, rate.number_format) == (pytest.approx(batch.summaries[1].metrics.cp.rate), "0.00%")
    assert (files.freeze_panes, files["A2"].value, book["Speaker pairs"]["B2"].value) == ("B2", "=2+2", "=1+1 <b>␇")
    assert all(cell.data_type != "f" for sheet in book for cells in sheet for cell in cells)


def test_the_csv_has_a_byte_order_mark_and_no_formula(batch, tmp_path):
    text = exported(batch, tmp_path / "report.csv")
    rows = list(csv.reader(text.splitlines()))
    assert (text[0], rows[1][0], len({len(cells) for cells in rows})) == ("\ufeff", "'=2+2", 1)


def test_the_page_is_self_contained_and_escaped(batch, tmp_path):
    text = exported(batch, tmp_path / "report.html")
    assert "&lt;b&gt;␇" in text
    assert "시작하겠습니다" in text
    assert not re.search(r"<script|src=|href=\"(?!#)|url\(|\x07", text)


def test_a_report_never_overwrites_an_input(batch):
    target = batch.file_results[0].job.reference.path
    before = target.read_bytes()
    with pytest.raises(InputError, match="one of the inputs"):
        export_report(batch, target.parent / ".." / "ref" / target.name)
    assert target.read_bytes() == before


@pytest.mark.parametrize(("number", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "such as Excel")])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, number, cause):
    def fail(draft):
        draft.write_text("half")
        raise OSError(number, "failed")

    write_files(tmp_path, {"report.csv": "old"})
    with pytest.raises(InputError, match=cause):
        write_safely(tmp_path / "report.csv", fail)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report.csv", "old")]


def test_rates_round_as_spreadsheets_do():
    assert [wording.percent(rate) for rate in (1 / 800, 1.5, None)] == ["0.13%", "150.00%", "–"]
    assert [wording.percentage_points(cost) for cost in (2 / 45, -2 / 45, -1e-6)] == ["+4.44%p", "-4.44%p", "0.00%p"]
