import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpcer_desktop.scoring.notation.equivalents import format_equivalents, parse_equivalents
from cpcer_desktop.scoring.problems import InputError


@pytest.mark.parametrize(
    "text",
    [
        "OK, 오케이\nA/S, 에이 에스\n",
        "OK\t오케이\t\r\n\t\t\r\n\tA/S\t에이 에스",
        "OK;오케이;\n;;\nA/S ; 에이 에스",
        "# 목록, 2판\n\nOK = 오케이\n  # 수리\nA/S | 에이 에스",
        '\ufeff"# 목록, 2판",,\r\n"OK","오케이",\r\n,,\r\nA/S,,"에이 에스"\r\n',
        "OK，오케이，OK\nA/S＝에이 에스",
    ],
)
def test_files_as_people_save_them(text):
    assert parse_equivalents(text) == (("OK", "오케이"), ("A/S", "에이 에스"))


@pytest.mark.parametrize("text", ['"1,000", 천', "1,000\t천", "1,000 = 천"])
def test_a_comma_inside_a_spelling(text):
    assert parse_equivalents(text) == (("1,000", "천"),)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("OK 오케이", "lone_equivalent"),
        ("OK,,", "lone_equivalent"),
        ("OK = 오케이, 오케", "mixed_separators"),
        ("1,000,천", "ambiguous_comma"),
        ('"OK, 오케이', "open_quote"),
    ],
)
def test_an_ambiguous_line_is_refused_with_its_number(line, code):
    with pytest.raises(InputError) as raised:
        parse_equivalents(f"네, 예\n\n{line}")
    assert (raised.value.code, raised.value.line) == (code, 3)


members = st.text('가a10 ,;=|\t"#，', min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.lists(st.lists(members, min_size=2, max_size=4, unique=True).map(tuple), max_size=4).map(tuple))
def test_formatting_round_trips(groups):
    assert parse_equivalents(format_equivalents(groups)) == groups


def test_a_spelling_that_looks_like_a_comment_round_trips():
    groups = (("# 버튼", "우물 정 버튼"), ("#", "샵"))
    assert parse_equivalents(format_equivalents(groups)) == groups


def test_reading_the_file_does_not_load_the_search():
    code = "import sys, cpcer_desktop.scoring.notation.equivalents as e\n"
    code += "sys.exit(e.__package__ + '.respelling' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
