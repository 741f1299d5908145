from cpcer_desktop.review.proofreading import Proofreading, TimedWord, Timeline, heard_parts
from tests.review.test_draft import draft_of, retype


def second_per_word(draft):
    words = [
        (index, line.text.index(word), line.text.index(word) + len(word))
        for index, line in enumerate(draft.lines)
        for word in line.text.split()
    ]
    return Timeline(draft, [TimedWord(*word, number, number + 1) for number, word in enumerate(words)])


def test_a_part_that_is_played_twice_is_heard_once():
    work = Proofreading().with_heard((0, 10), 60).with_heard((8, 20), 60).with_heard((30, 40), 60)
    assert work.heard == ((0, 20), (30, 40))
    assert work.unheard() == [(20, 30), (40, 60)]


def test_silence_need_not_be_heard():
    work = Proofreading().with_heard((0, 20), 60).with_heard((30, 40), 60)
    assert not work.is_complete()
    assert work.is_complete(speech=[(1, 19), (31, 39)])
    assert not work.is_complete(speech=[(1, 19), (31, 45)])


def test_places_heard_for_their_findings_are_selective_until_they_are_listened_through():
    work = Proofreading().with_heard((0, 10), 60).with_heard((30, 34), 60, is_spot_check=True)
    assert work.is_selective
    assert not work.with_heard((10, 40), 60).is_selective


def test_what_was_heard_of_another_recording_does_not_count():
    assert Proofreading().with_heard((0, 60), 60).with_heard((0, 5), 90).heard == ((0, 5),)


def test_only_played_words_and_their_corrections_are_compared():
    draft = retype(retype(retype(draft_of(), "지난달에", "지난해에"), "보험 ", ""), "35", "3.5")
    corrected, delivered = heard_parts(second_per_word(draft), [(2, 7)])
    assert [turn.text for turn in corrected] == ["도와 드리겠읍니다.", "지난해에 가입한  네"]
    assert [turn.text for turn in delivered] == ["도와 드리겠읍니다.", "지난달에 가입한 보험 네"]
