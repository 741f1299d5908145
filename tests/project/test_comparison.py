import pytest

from cpcer_desktop.project.delivery import Comparison
from cpcer_desktop.project.ranking import engine_names, rank_engines
from tests.helpers import write_files
from tests.project.helpers import collect, scored


def comparison_of(folder, errors_by_engine):
    """Each recording has 20 characters; `None` is a missing result."""
    files = {f"r/{n}.txt": "가" * 20 for n in range(len(next(iter(errors_by_engine.values()))))}
    for name, errors in errors_by_engine.items():
        files |= {
            f"{name}/{n}.txt": "나" * engine_errors + "가" * (20 - engine_errors)
            for n, engine_errors in enumerate(errors)
            if engine_errors is not None
        }
    write_files(folder, files)
    comparison = Comparison()
    for name in errors_by_engine:
        comparison.add_engine(folder / name, collect([folder / name], "hyp"))
    comparison.add_references(collect([folder / "r"], "ref"))
    return comparison


def engines(folder, errors_by_engine):
    return scored(comparison_of(folder, errors_by_engine))


def test_removing_an_engine_can_be_undone_with_its_results(tmp_path):
    comparison = comparison_of(tmp_path, {"a": [1], "b": [2]})
    scored(comparison)
    comparison.remove_engines("a")
    assert list(comparison.totals()) == ["b"]
    comparison.history.undo()
    assert {name: engine_totals.total.cp.errors for name, engine_totals in comparison.totals().items()} == {
        "a": 1,
        "b": 2,
    }


def test_a_small_steady_lead_is_clear_because_the_test_is_paired(tmp_path):
    base = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 1, 3]
    totals = engines(tmp_path, {"worse": [n + 1 for n in base], "best": base, "erratic": [19, *base[:0:-1]]})
    comparison = rank_engines(totals)
    assert [system.name for system in comparison.systems] == ["best", "worse", "erratic"]
    assert comparison.systems[0].interval[1] > comparison.systems[1].interval[0]
    assert [difference.is_clear for difference in comparison.differences] == [True, False, False]
    assert comparison.differences[0].interval == pytest.approx((-0.05, -0.05))
    assert rank_engines(totals).differences == comparison.differences


def test_engines_are_ranked_on_shared_recordings_alone(tmp_path):
    comparison = rank_engines(engines(tmp_path, {"skips": [3, 3, None], "whole": [1, 1, 20]}))
    assert [(system.name, system.totals.total.cp.errors) for system in comparison.systems] == [
        ("whole", 2),
        ("skips", 6),
    ]
    assert [(item.system, item.file_result.job.name) for item in comparison.left_out] == [("skips", "2")]
    assert comparison.has_too_few
    assert not comparison.differences[0].is_clear


def test_engines_whose_folders_share_a_name_are_told_apart(tmp_path):
    assert engine_names([tmp_path / "a/out", tmp_path / "b/out", tmp_path / "c"]) == ["a/out", "b/out", "c"]
