import math
import subprocess
import sys

import pytest

from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.timing import check_times
from tests.scoring.timing.recordings import side, timing


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        ([], []),
        ([(0, 0), (0, 1)], []),
        ([(None, None), (None, None)], [("no_start_times", 1)]),
        ([(0, None), (1, None)], [("no_end_times", 1)]),
        ([(0, 1), (None, 2), (2, None)], [("no_start_times", 2), ("no_end_times", 3)]),
        ([(0, 1), (math.nan, 2), (2, math.inf)], [("no_start_times", 2), ("no_end_times", 3)]),
        ([(0, 1), (3, 2)], [("end_before_start", 2)]),
    ],
)
def test_each_fault_is_named_with_its_side_and_first_line(times, expected):
    notices = check_times(side([("A", start, end, "가") for start, end in times]), "hyp")
    assert [(n.side, n.code, n.line) for n in notices] == [("hyp", *fault) for fault in expected]


def test_the_notice_counts_the_utterances():
    (notice,) = check_times(side([("A", 0, 1, "가"), ("A", 1, None, "나"), ("A", 2, None, "")]), "ref")
    assert "end times are missing (2 of 3 utterances)" in notice.message


def test_scoring_refuses_to_invent_times():
    with pytest.raises(InputError, match="end times are missing") as raised:
        timing([("A", 0, 1, "가")], [("x", 0, None, "가")])
    assert raised.value.side == "hyp"


def test_checking_needs_no_heavy_import():
    code = "import sys, cpcer_desktop.scoring.timing; print(sorted({'numpy', 'scipy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
