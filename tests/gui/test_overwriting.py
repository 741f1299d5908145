"""An export asks before it replaces what somebody typed."""

import pytest

from tests.gui.driving import paste, trigger
from tests.helpers import HYP, REF, write_files


@pytest.mark.parametrize("answer", [None, 0, 1])
@pytest.mark.parametrize(
    ("command", "name", "typed"),
    [("Error list alone (CSV)…", "r.csv", "id,verdict\nt01,accept"), ("Final transcript of both…", "f.txt", "A: 고침")],
)
def test_typed_work_is_replaced_only_when_the_user_says_so(
    window, figures, until, user, tmp_path, command, name, typed, answer
):
    paste(window, REF, HYP)
    figures()
    path = write_files(tmp_path, {name: typed}) / name
    user.paths, user.answers = [path], [*[0] * (name == "f.txt"), answer]
    until(lambda: window.pair.view.session.details)
    trigger(window, command)
    until(lambda: not user.answers)
    assert (name in user.questions[-1], path.read_bytes() == typed.encode()) == (True, answer != 1)
