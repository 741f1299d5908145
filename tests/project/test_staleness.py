"""Whatever is done and undone, the work file has what the window has."""

import random
from dataclasses import replace

import pytest

from cpcer_desktop import ReadOptions, Settings
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.pair import ListeningState
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.sample.draw import Sample
from cpcer_desktop.project.storage.work_file import WorkFile, read_project
from cpcer_desktop.project.totals import grouping_by
from tests.helpers import HYP, REF, write_files
from tests.project.helpers import collect, delivery_of, ids, scored


def state(work):
    def side(side_pair):
        return (
            side_pair.path,
            side_pair.text,
            side_pair.text_as_read,
            side_pair.options,
            side_pair.is_locked,
            side_pair.is_unchecked,
        )

    pairs = [(pair.match, [*map(side, pair.all_sides)], dict(pair.decisions), pair.listening) for pair in work.pairs]
    return work.rules, work.about, work.grouping, work.sample, pairs


def figures(totals):
    return [
        (item.summary and replace(item.summary, packed_breakdown=b""), item.notices, item.verdicts, item.index)
        for item in totals.file_results
    ]


def changes(work, folder, rng):
    pair, side = rng.choice(work.pairs), rng.choice(["ref", "hyp"])
    return [
        lambda: (
            pair.job().can_score
            and pair.set_verdict(rng.sample(finding_ids := [*ids(pair).values()], len(finding_ids) // 2), "accept")
        ),
        lambda: pair.set_note("e1", str(rng.random())),
        lambda: pair.side(side).is_locked or pair.edit(side, f"{pair.side(side).text} 또"),
        lambda: pair.lock("hyp", rng.random() < 0.5),
        lambda: pair.set_listening(ListeningState(folder / "a.wav", rng.random())),
        pair.mark_checked,
        lambda: work.unpair([pair]),
        lambda: len(work.pairs) > 1 and work.remove([pair]),
        lambda: work.add({side: collect([folder / side], side)}),
        lambda: work.add({"hyp": collect([folder / "again"], "hyp")}),
        lambda: work.set_options([pair], side, ReadOptions(format="txt", encoding=rng.choice([None, "utf-8"]))),
        lambda: work.set_grouping(rng.choice([None, grouping_by("folder")])),
        lambda: work.set_rules(replace(work.rules, settings=Settings(unit=rng.choice(["char", "word"])))),
        lambda: work.begin_round(work.match_round_files(collect([folder / "again"], "hyp"))),
        lambda: work.set_sample(Sample(rng.randrange(9), ())),
        lambda: scored(work),
        *[work.history.undo] * 3,
        work.history.redo,
    ]


@pytest.mark.parametrize("seed", range(8))
def test_the_file_follows_every_change_and_undo_goes_back_to_the_start(tmp_path, seed):
    files = {"ref/a.txt": REF, "ref/b.txt": REF, "again/a.txt": HYP.replace("예상", "예산")}
    write_files(tmp_path, files | dict.fromkeys(["hyp/갑/a.txt", "hyp/을/b.txt", "hyp/을/c.txt"], HYP))
    rng, work = random.Random(seed), delivery_of(tmp_path, Rules())
    work.history.clear()
    file = WorkFile.create(tmp_path / "w.cpcer", work)
    start = state(work)
    try:
        for _ in range(40):
            rng.choice(changes(work, tmp_path, rng))()
            work.cache_sources(load_sources(work.unloaded_files()))
            if rng.random() < 0.3:
                assert file.flush()
                again = read_project(file.path)
                assert state(again) == state(work)
                assert figures(scored(again)) == figures(scored(work))
        while work.history.undo():
            work.cache_sources(load_sources(work.unloaded_files()))
        assert file.flush()
        assert state(read_project(file.path)) == state(work) == start
    finally:
        file.close()
