from fractions import Fraction
from pathlib import Path

import pytest

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.formats import Source, load_source
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.corrected_files import corrected_file
from cpcer_desktop.project.inspection import Inspector
from cpcer_desktop.project.pair import ListeningState, Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import read_project, write_project
from cpcer_desktop.review.draft import Position
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import InputError
from tests.helpers import write_files
from tests.review.test_draft import CALL, draft_of, find, retype
from tests.review.test_proofreading import second_per_word


def proofread(*corrections, text=CALL, threshold=10, **source):
    pair = Pair(Rules(threshold=Fraction(threshold)))
    pair.open("hyp", PairSide(source=Source(text, **source)))
    draft = draft_of(text)
    for old, new in corrections:
        draft = retype(draft, old, new)
    pair.set_corrections(draft.edits)
    return pair


def result_of(pair):
    pair.set_result(Inspector().inspect(pair.job()).to_result())
    return pair.effective_result


def test_the_corrected_text_is_the_reference_and_every_correction_is_listed():
    result = result_of(proofread(("읍", "습"), ("지난달에", "네 지난달에"), ("35", "3.5")))
    assert result.proofread.whole.cp == Counts(35, substitutions=1, deletions=1)
    assert [(listed.line, listed.change.right) for listed in result.corrections] == [
        (1, "드리겠습니다"),
        (2, "네"),
        (3, "3.5%"),
    ]


def test_a_file_passes_only_once_all_of_it_is_heard():
    pair = proofread(("읍", "습"))
    pair.set_heard(pair.proofreading.with_heard((0, 30), 60))
    assert (result_of(pair).result, pair.totals().result) == ("undecided", "undecided")
    pair.set_heard(pair.proofreading.with_heard((30, 60), 60))
    assert pair.state == "stale"
    assert (result_of(pair).result, pair.totals().result) == ("pass", "pass")


@pytest.mark.parametrize(("problem", "result"), [(None, "pass"), (Message("It ends early."), "undecided")])
def test_playing_what_is_left_of_a_damaged_recording_passes_nothing(problem, result):
    pair = proofread()
    pair.set_listening(ListeningState(Path("a.wav")))
    pair.set_analysis(RecordingAnalysis(5.0, file_name="a.wav", problem=problem))
    pair.set_heard(pair.proofreading.with_heard((0, 5), 5))
    assert result_of(pair).result == result


def test_the_inspector_can_say_that_all_was_heard():
    pair = proofread()
    assert result_of(pair).result == "undecided"
    pair.declare_heard()
    assert result_of(pair).result == "pass"


def test_a_file_fails_as_soon_as_its_errors_exceed_the_limit_for_its_whole_length():
    assert result_of(proofread(("지난달", "저번주"))).result == "undecided"
    pair = proofread(("지난달에", "저번주도"))
    assert (result_of(pair).result, pair.totals().result) == ("fail", "fail")


def test_undo_takes_back_corrections_but_not_listening():
    pair = proofread(("읍", "습"))
    pair.set_heard(pair.proofreading.with_heard((0, 30), 60))
    pair.history.undo()
    assert (pair.proofreading.edits, pair.proofreading.heard) == ((), ((0, 30),))


def test_the_checks_run_on_the_corrected_text():
    text = "상담사: 지금 (두 개 가입되어 있습니다\n고객: 네\n"
    assert [finding.kind for finding in result_of(proofread(text=text)).findings] == ["unclosed_mark"]
    assert result_of(proofread(("(두", "두"), text=text)).findings == []


def test_another_version_keeps_the_corrections_and_must_be_heard_again():
    pair = proofread(("읍", "습"), ("보험", "적금"))
    pair.declare_heard()
    pair.begin_round(PairSide(source=Source(CALL.replace("보험", "적금"))))
    result = result_of(pair)
    assert [listed.change.right for listed in result.corrections] == ["드리겠습니다"]
    assert "corrections_unmatched" in [notice.code for notice in result.notices]
    assert result.result == "undecided"


def test_the_corrected_file_has_corrections_that_cost_no_edit():
    file = corrected_file([Inspector().inspect(proofread(("35", "3.5")).job())], "hyp")
    assert (file.data.decode(), file.caveat) == (CALL.replace("35", "3.5"), None)


def test_a_document_is_saved_as_text_with_a_word_of_warning():
    file = corrected_file([Inspector().inspect(proofread(("35", "3.5"), container="hwp").job())], "hyp")
    assert (file.suffix, "plain text" in str(file.caveat)) == (".txt", True)


@pytest.mark.parametrize(("label", "errors"), [("", 1), ("사회자: ", 9)])
def test_a_speaker_is_wrong_only_in_a_delivery_that_names_speakers(label, errors):
    text = f"{label}오늘 강연을 시작하겠읍니다 안녕하죠\n"
    pair, draft = proofread(text=text), retype(draft_of(text), "읍", "습")
    draft, position = draft.split(find(draft, "안녕"))
    draft = draft.assign(position.line, "강사")
    pair.set_corrections(draft.edits)
    result = result_of(pair)
    assert (result.proofread.whole.cp.errors, len(result.corrections)) == (errors, 2)
    assert Inspector().inspect(pair.job()).text.heard(second_per_word(draft), [(0, 9)]).cp.errors == errors


@pytest.mark.parametrize("where", ["end of a turn", "new turn", "empty turn"])
def test_words_that_the_transcriber_has_added_since_are_not_added_twice(where, tmp_path):
    text = "상담사: 안녕하세요\n고객: 네\n상담사:\n고객: 예\n상담사: 끝\n"
    draft = draft_of(text)
    if where == "new turn":
        draft = draft.add_turn(1, "팀장")
    index = {"end of a turn": 0, "new turn": 1, "empty turn": 2}[where]
    end = Position(index, len(draft.lines[index].text))
    pair = proofread(text=text)
    pair.set_corrections(draft.replace(end, end, " 반갑습니다").edits)
    assert len(result_of(pair).corrections) == 1
    pair.begin_round(PairSide(source=Source(corrected_file([Inspector().inspect(pair.job())], "hyp").data.decode())))
    write_project(pair, tmp_path / "w.cpcer")
    result = result_of(read_project(tmp_path / "w.cpcer"))
    assert (result.corrections, result.proofread.whole.cp.errors) == ((), 0)


@pytest.mark.parametrize("is_round", [True, False])
def test_a_file_that_was_saved_over_the_heard_one_must_be_heard_again(is_round, tmp_path):
    path = write_files(tmp_path, {"a.txt": CALL}) / "a.txt"
    pair = proofread()
    pair.open("hyp", PairSide(path, source=load_source(path)))
    pair.declare_heard()
    path.write_text("고객: 다른 말", encoding="utf-8")
    if is_round:
        pair.begin_round(PairSide(path))
    else:
        pair.reload("hyp")
    assert result_of(pair).result == "undecided"


def test_a_file_that_comes_again_unchanged_keeps_its_result(tmp_path):
    pair = proofread(("읍", "습"))
    pair.declare_heard()
    pair.begin_round(PairSide(write_files(tmp_path, {"a.txt": CALL}) / "a.txt"))
    assert (result_of(pair).result, len(pair.result.corrections)) == ("pass", 1)


def test_a_work_file_that_says_all_was_heard_is_not_overwritten_unasked(tmp_path):
    pair = proofread()
    pair.declare_heard()
    write_project(pair, tmp_path / "w.cpcer")
    with pytest.raises(InputError, match="would be lost"):
        write_project(proofread(), tmp_path / "w.cpcer", may_drop_verdicts=False)
