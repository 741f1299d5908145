"""Orders of events in which a score could go stale, or an inspector's work or an input be lost."""

import hashlib
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from cpcer_desktop import InputError, ReadOptions
from cpcer_desktop.formats import load_source, safe_write
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.batch_scoring import failed_result, inspect_again, inspect_job
from cpcer_desktop.project.delivery import Comparison, Delivery
from cpcer_desktop.project.pair import ListeningState
from cpcer_desktop.project.pair_side import PairSide, recheck_files
from cpcer_desktop.project.pairing import Pairing, read_pair_list
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.storage.work_file import WorkFile, read_project, write_project
from cpcer_desktop.project.verdict_table import apply_verdicts
from cpcer_desktop.scoring.problems import Notice
from tests.helpers import HYP, REF, write_files
from tests.project.helpers import collect, counts, delivery_of, ids, pair_of, rescore, scored


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path, {"ref/a.txt": REF, "hyp/a.txt": HYP, "ref/b.txt": REF, "hyp/b.txt": HYP})


def hold(work):
    work.cache_sources(load_sources(work.unloaded_files()))


def test_a_saved_edit_is_reported_with_the_hash_of_its_file(folder):
    path = folder / "hyp/a.txt"
    pair = pair_of(folder / "ref/a.txt", path)
    hold(pair)
    pair.edit("hyp", REF)
    scored(pair)
    path.write_bytes(REF.replace("\n", "\r\n").encode())
    pair.note_saved("hyp", path, load_source(path))
    (outcome,) = scored(pair).file_results
    assert outcome.hashes[1] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert inspect_again(outcome).score.metrics.cp.errors == 0


def test_redo_brings_back_the_text_of_a_round_whose_file_is_gone(folder):
    pair = pair_of(folder / "ref/a.txt", folder / "hyp/a.txt")
    hold(pair)
    pair.begin_round(PairSide(folder / "ref/b.txt"))
    hold(pair)
    pair.history.undo()
    (folder / "ref/b.txt").unlink()
    pair.history.redo()
    assert pair.hyp.text == REF


def test_an_edit_that_is_redone_after_the_file_changed_is_what_is_scored(folder):
    delivery = delivery_of(folder)
    pair = delivery.pairs[0]
    hold(pair)
    pair.edit("hyp", REF)
    pair.history.undo()
    (folder / "hyp/a.txt").write_text("A: 다른 말", encoding="utf-8")
    delivery.update_file_states(recheck_files(delivery.watched_files()))
    pair.history.redo()
    assert (pair.hyp.text, rescore(pair).metrics.cp.errors) == (REF, 0)
    pair.history.undo()
    assert not pair.is_edited


def test_a_file_that_failed_is_scored_once_its_text_is_held(folder):
    pair = pair_of(folder / "ref/a.txt", folder / "late.txt")
    with pytest.raises(InputError) as raised:
        inspect_job(pair.job())
    pair.set_result(failed_result(pair.job(), raised.value))
    write_files(folder, {"late.txt": HYP})
    hold(pair)
    assert counts(scored(pair).total) == (3, 5, 45)


def test_an_earlier_round_that_changed_before_it_was_held_is_scored_again(folder):
    pair = pair_of(REF, HYP)
    pair.set_earlier(PairSide(folder / "hyp/b.txt"))
    scored(pair)
    write_files(folder, {"hyp/b.txt": REF})
    hold(pair)
    assert scored(pair).previous.introduced == 3


def test_a_pairing_list_brings_its_own_reading_to_files_that_were_open(folder):
    delivery = delivery_of(folder)
    before = counts(scored(delivery).total)
    as_prose = tuple(
        replace(hypothesis, options=ReadOptions(format="prose")) for hypothesis in delivery.pairing.hypotheses
    )
    delivery.set_pairing(Pairing(delivery.pairing.references, as_prose, revision=1))
    assert {result.formats[1] for result in scored(delivery).inspected} == {"prose"}
    assert delivery.pairing.hypotheses[0].options.format == "prose"
    delivery.history.undo()
    assert counts(scored(delivery).total) == before


def test_a_reading_chosen_in_one_pair_outlasts_other_changes_of_the_pairing(folder):
    delivery = delivery_of(folder)
    delivery.pairs[0].set_options("hyp", ReadOptions(format="prose"))
    delivery.remove(delivery.pairs[1:])
    assert delivery.pairs[0].hyp.options.format == "prose"


def test_verdicts_that_a_conflict_hides_are_still_work_to_save(folder):
    delivery = delivery_of(folder)
    pair = delivery.pairs[0]
    pair.set_verdict([ids(pair)["네"]], "accept")
    delivery.add({"hyp": collect([write_files(folder / "more", {"a.txt": HYP})], "hyp")})
    assert pair not in delivery.pairs
    assert delivery.has_review_work
    write_project(delivery, folder / "w.cpcer")
    with pytest.raises(InputError, match="would be lost"):
        write_project(delivery_of(folder), folder / "w.cpcer", may_drop_verdicts=False)
    delivery.clear()
    assert not delivery.has_review_work


@pytest.mark.parametrize("lost", ["equal verdict", "comment", "round"])
def test_saving_unasked_misses_nothing_that_would_be_lost(folder, lost):
    first, second = delivery_of(folder), delivery_of(folder)
    for pair in (first.pairs[0], second.pairs[0], *first.pairs[1:] * (lost == "equal verdict")):
        pair.set_verdict([ids(pair)["네"]], "accept")
    if lost == "comment":
        first.set_metadata(comment="재납품 요청")
    if lost == "round":
        first.pairs[1].begin_round(PairSide(folder / "ref/b.txt"))
    write_project(first, folder / "w.cpcer")
    with pytest.raises(InputError, match="would be lost"):
        write_project(second, folder / "w.cpcer", may_drop_verdicts=False)
    write_project(first, folder / "w.cpcer", may_drop_verdicts=False)


def test_an_edit_in_a_comparison_is_work(folder):
    comparison = Comparison()
    comparison.add_references(collect([folder / "ref"], "ref"))
    pair = comparison.add_engine(folder / "hyp", collect([folder / "hyp"], "hyp")).pairs[0]
    hold(pair)
    pair.edit("ref", HYP)
    assert comparison.has_review_work


def test_a_fault_in_a_view_does_not_keep_a_verdict_from_the_file(folder):
    pair = pair_of(REF, HYP)
    error = ids(pair)["네"]
    pair.listen(lambda step: 1 / 0)
    file = WorkFile.create(folder / "w.cpcer", pair)
    with pytest.raises(ZeroDivisionError):
        pair.set_verdict([error], "accept")
    file.close()
    assert read_project(file.path).decision(error).verdict == "accept"


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere every name is Unicode.")
def test_names_that_are_not_unicode_stay_apart_in_a_work_file(tmp_path):
    names = [os.fsdecode(name.encode("cp949")) + ".txt" for name in ("가", "나")]
    write_files(tmp_path, {f"ref/{name}": REF for name in names} | {f"hyp/{names[0]}": HYP, f"hyp/{names[1]}": REF})
    delivery = delivery_of(tmp_path)
    file = WorkFile.create(tmp_path / "w.cpcer", delivery)
    delivery.set_place(delivery.pairs[0].name)
    file.close()
    assert file.problem is None
    again = read_project(file.path)
    assert (counts(scored(again).total), again.place) == ((3, 5, 90), again.pairs[0].name)


def test_what_a_killed_save_left_behind_does_not_stop_the_next(folder):
    path = folder / "w.cpcer"
    write_project(pair_of(REF, REF), path)
    (staging := safe_write.staging_folder(path)).mkdir()
    path.rename(staging / "draft")
    write_project(pair_of(REF, HYP), path)
    assert read_project(path).hyp.text == HYP


@pytest.fixture
def elsewhere(folder):
    """A delivery whose work file has absolute paths, as it has for another drive."""
    delivery = delivery_of(folder)
    delivery.pairs[0].set_listening(ListeningState(folder / "a.wav"))
    hold(delivery)
    delivery.shared.withheld = frozenset([*folder.glob("*/*.txt"), folder / "a.wav"])
    write_project(delivery, folder / "w.cpcer")
    safe_write.forget_protected_inputs()
    return read_project(folder / "w.cpcer")


@pytest.mark.parametrize("is_allowed", [False, True])
def test_an_input_on_another_drive_is_not_overwritten(elsewhere, folder, is_allowed):
    elsewhere.allow_paths(elsewhere.shared.withheld if is_allowed else ())
    with pytest.raises(InputError, match="one of the inputs"):
        safe_write.check_destination(folder / "hyp/a.txt")


def test_the_guard_over_inputs_does_not_look_at_a_withheld_path(elsewhere, folder, monkeypatch):
    pair = elsewhere.pairs[0]
    pair.set_listening(replace(pair.listening, offset=1.0))
    elsewhere.unpair([pair])
    write_files(folder, {"report.csv": ""})
    seen, stat = set(), Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **options: seen.add(path) or stat(path, **options))
    safe_write.check_destination(folder / "report.csv")
    assert seen
    assert not seen & elsewhere.shared.withheld


def test_a_side_file_whose_text_is_held_is_not_overwritten(folder):
    pair = pair_of(REF, folder / "hyp/a.txt")
    source = replace(load_source(pair.hyp.path), side_files=(folder / "hyp/b.txt",))
    pair.cache_sources({pair.hyp.origin: source})
    with pytest.raises(InputError, match="one of the inputs"):
        safe_write.check_destination(folder / "hyp/b.txt")


def test_rows_of_a_list_that_read_the_same_files_differently_stay_apart(tmp_path):
    rows = "name,reference,hypothesis,hypothesis_columns\n갑,r.txt,h.csv,text=one\n을,r.txt,h.csv,text=two\n"
    write_files(tmp_path, {"r.txt": "A: 가나다", "h.csv": "speaker,one,two\nA,가나다,가나라\n", "list.csv": rows})
    delivery = Delivery()
    delivery.set_pairing(read_pair_list(tmp_path / "list.csv"))
    write_project(delivery, tmp_path / "w.cpcer")
    for work in (delivery, read_project(tmp_path / "w.cpcer")):
        results = [
            (file_result.job.name, file_result.summary.metrics.cp.errors) for file_result in scored(work).file_results
        ]
        assert results == [("갑", 0), ("을", 1)]
        assert [work.pair_of(match) for match in work.pairing.matches] == work.pairs


def test_named_rules_show_that_they_were_amended_unless_only_the_inputs_are_described():
    pair = pair_of(REF, HYP, Rules(name="가람"))
    pair.amend_rules(replace(pair.rules, no_speakers=frozenset({"ref"}), layouts=("{speaker}> {text}",)))
    assert pair.rules.name == "가람"
    pair.add_equivalents("예산", "예상")
    pair.add_equivalents("되었", "됐")
    assert (pair.rules.name, pair.rules.base_name) == ("가람 (changed)", "가람")


def test_a_work_file_cannot_take_in_a_file_from_outside_its_folder(tmp_path):
    """It would go back to the sender with that file's text in it."""
    write_files(tmp_path, {"ref/a.txt": REF, "hyp/a.txt": b"\0\1", "ref/b.txt": REF, "hyp/b.txt": b"\0\1"})
    (path := tmp_path / "received" / "w.cpcer").parent.mkdir()
    write_project(delivery_of(tmp_path), path)
    assert not read_project(path).shared.withheld
    write_files(tmp_path, {"hyp/a.txt": "개인 문서"})
    work = read_project(path)
    hold(work)
    assert (work.shared.withheld, work.pairs[0].hyp.text) == ({tmp_path / "hyp/a.txt"}, "")
    work.allow_paths(work.shared.withheld)
    hold(work)
    assert work.pairs[0].hyp.text == "개인 문서"


def test_reading_verdicts_keeps_the_other_remarks():
    pair, remark = pair_of(REF, HYP), Notice("no_previous", Message("Note"))
    pair.set_remarks(remark, replace(remark, code="verdict_unmatched"))
    apply_verdicts(pair, [])
    assert pair.shared.remarks == (remark,)


def test_a_second_window_cannot_save_over_what_the_first_has_judged(folder):
    first = WorkFile.create(folder / "w.cpcer", pair_of(REF, HYP))
    second = read_project(first.path)
    first.project.set_verdict([ids(first.project)["네"]], "accept")
    first.close()
    with pytest.raises(InputError, match="would be lost"):
        WorkFile.create(first.path, second, may_drop_verdicts=False)
