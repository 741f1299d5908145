import random

import pytest

from cpcer_desktop.formats.registry import read_text
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.draft import Draft, Position

CALL = "상담사: 확인 먼저 도와 드리겠읍니다.\n고객: 지난달에 가입한 보험 네 맞습니다\n상담사: 이율은 35% 입니다\n"
SRT = (
    "1\n00:00:01,000 --> 00:00:04,000\nA: 하나 둘 셋 넷\n\n2\n00:00:20,000 --> 00:00:24,000\nB: 다섯 여섯 일곱\n\n"
    "3\n00:00:25,000 --> 00:00:28,000\nB: 여덟 아홉 열\n"
)


def draft_of(text=CALL, edits=()):
    return Draft.of(read_text(text).transcript, edits)


def find(draft, words):
    index = next(index for index, line in enumerate(draft.lines) if words in line.text)
    return Position(index, draft.lines[index].text.index(words))


def retype(draft, old, new):
    start = find(draft, old)
    return draft.replace(start, Position(start.line, start.offset + len(old)), new)


def listed(draft):
    return [(change.typed, change.right, change.category) for change in draft.changes]


def turns(draft):
    return [(turn.speaker, " ".join(turn.text.split())) for turn in CorrectedTranscript(draft).transcript.utterances]


def test_each_correction_is_tracked_in_whole_words():
    draft = retype(retype(retype(draft_of(), " 드리겠읍", "드리겠습"), "지난", "네 지난"), "35", "3.5")
    assert listed(draft) == [
        ("도와 드리겠읍니다", "도와드리겠습니다", "misheard"),
        ("", "네", "omitted"),
        ("35%", "3.5%", "number"),
    ]


def test_neighbouring_words_are_separate_corrections():
    draft = retype(draft_of(), "지난달에 가입한", "지난해에 가입하신")
    assert [change.right for change in draft.changes] == ["지난해에", "가입하신"]


def test_undoing_one_correction_leaves_the_others():
    draft = retype(retype(draft_of(), "지난달에 ", ""), "맞습니다", "맞아요")
    assert listed(draft.revert(draft.changes[0])) == [("맞습니다", "맞아요", "misheard")]
    assert listed(draft.revert(draft.changes[1])) == [("지난달에", "", "added")]


def test_typing_a_word_back_removes_its_correction():
    assert retype(retype(draft_of(), "보험", "보함"), "보함", "보험").edits == ()


def test_a_category_and_a_note_stay_while_the_word_is_typed_again():
    draft = retype(draft_of(), "보험", "보함")
    draft = draft.annotate(draft.changes[0], category="number")
    draft = retype(retype(draft.annotate(draft.changes[0], note="세 번째"), "보함", "보증"), "지난달에", "전에")
    assert [(change.category, change.note) for change in draft.changes] == [("misheard", ""), ("number", "세 번째")]


def test_a_turn_is_split_given_away_and_joined():
    draft, position = draft_of().split(find(draft_of(), "네 맞"))
    assert [change.kind for change in draft.changes] == ["split"]
    draft = draft.assign(position.line, "상담사")
    assert listed(draft) == [("고객", "상담사", "speaker")]
    draft, _ = draft.join(position.line + 1)
    assert turns(draft)[1:] == [("고객", "지난달에 가입한 보험"), ("상담사", "네 맞습니다 이율은 35% 입니다")]
    assert [change.kind for change in draft.changes] == ["speaker", "join"]


def test_joining_a_split_turn_leaves_nothing():
    draft, position = draft_of().split(find(draft_of(), "네 맞"))
    assert draft.join(position.line)[0].edits == ()


def test_new_turns_keep_the_order_of_time():
    draft = draft_of(SRT)
    draft, position = draft.split(find(draft, "셋"), time=99)
    draft = retype(draft.assign(position.line, "B").add_turn(2, "A", 6.0), "셋", "셋")
    draft = draft.replace(Position(2, 0), Position(2, 0), "빠진 말")
    times = [(turn.start, turn.end) for turn in CorrectedTranscript(draft).transcript.utterances]
    assert times == [(1, 4), (4, 4), (6, 7), (20, 24), (25, 28)]


def test_a_transcript_without_names_is_edited_in_paragraphs_and_stays_one_turn():
    draft = draft_of(" ".join(f"{number}번째 문장을 읽습니다." for number in range(200)))
    assert max(len(line.text) for line in draft.lines) <= 300
    draft = retype(draft, "150번째", "백오십 번째")
    assert len(draft.edits) == 1
    assert turns(draft) == [(None, draft.transcript.utterances[0].text.replace("150번째", "백오십 번째"))]


def test_corrections_follow_their_turn_when_the_delivered_text_changes():
    edits = retype(retype(draft_of(), "35", "3.5"), "보험", "보증").edits
    moved = draft_of("고객: 여보세요\n" + CALL.replace("보험", "적금"), edits)
    assert listed(moved) == [("35%", "3.5%", "number")]
    assert [line.text for line in moved.misplaced] == ["지난달에 가입한 보증 네 맞습니다"]
    assert len(draft_of(CALL, moved.edits).changes) == 2


def edit_at_random(draft, generator):
    index = generator.randrange(len(draft.lines))
    text = draft.lines[index].text
    start = generator.randint(0, len(text))
    position, end = Position(index, start), Position(index, min(start + generator.choice([0, 1, 4, 99]), len(text)))
    match generator.randrange(7):
        case 0:
            return draft.split(position, generator.choice([None, generator.uniform(0, 30)]))[0]
        case 1:
            return draft.join(index)[0]
        case 2:
            return draft.assign(index, generator.choice(draft.speakers))
        case 3 if draft.changes:
            return draft.revert(generator.choice(draft.changes))
    return draft.replace(position, end, generator.choice(["", "가", " 나다 ", "라 마", "."]))


def spoken(speakers_and_texts):
    return [(speaker, word) for speaker, text in speakers_and_texts for word in text.split()]


@pytest.mark.parametrize("text", [CALL, SRT], ids=["txt", "srt"])
def test_any_edits_are_stored_scored_and_undone_exactly(text):
    for seed in range(150):
        generator, draft = random.Random(seed), draft_of(text)
        for _ in range(10):
            draft = edit_at_random(draft, generator)
        assert draft_of(text, draft.edits).lines == draft.lines, seed
        shown = spoken((line.speaker, line.text) for line in draft.lines)
        ordered = CorrectedTranscript(draft).transcript.in_scoring_order()
        assert spoken((turn.speaker, turn.text) for turn in ordered) == shown, seed
        for _ in range(60):
            draft = draft.revert(generator.choice(draft.changes)) if draft.changes else draft
        letters = [(speaker, letter) for speaker, word in spoken(turns(draft)) for letter in word]
        assert letters == [(speaker, letter) for speaker, word in spoken(turns(draft_of(text))) for letter in word], (
            seed
        )
        assert not draft.changes


@pytest.mark.parametrize("label", ["", "사회자: "])
def test_naming_the_speaker_of_many_paragraphs_is_one_correction(label):
    draft = draft_of(label + " ".join(f"{number}번째 문장을 읽습니다." for number in range(200)))
    draft, position = draft.split(find(draft, "20번째"))
    draft = draft.assign(position.line, "강사")
    assert listed(draft) == [(label[:3], "강사", "speaker")]
    assert draft.revert(draft.changes[0]).edits == ()
    draft, _ = draft.split(find(draft, "150번째"))
    assert [change.kind for change in draft.changes] == ["speaker", "split"]
    assert listed(draft.revert(draft.changes[1])) == [(label[:3], "강사", "speaker")]
