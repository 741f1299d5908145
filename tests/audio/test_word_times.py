import unicodedata
from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpcer_desktop.audio.analysis import RecordingAnalysis
from cpcer_desktop.audio.syllables import language_of, written_words
from cpcer_desktop.audio.word_times import FixedTime, WordAlignment
from cpcer_desktop.scoring.transcript import Transcript, Utterance, WordTime
from tests.audio.speech import Talk, untimed

TALK = Talk()


def starts(alignment):
    return [word.start for word in alignment.words]


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("2019년에 3.5%", ["이천십구년에", "삼점오퍼센트"]),
        ("o/ (3시)/(세 시)에 (웃음) 어/ 봐요.", ["", "세", "시에", "", "어", "봐요"]),
        ("[회의 중단] 네 &name1& …", ["", "", "네", "", ""]),
        (unicodedata.normalize("NFD", "네 좋아요"), ["네", "좋아요"]),
        ("It's 1,250 dollars", ["its", "onethousandtwohundredfifty", "dollars"]),
    ],
)
def test_words_are_read_as_they_were_spoken(text, spoken):
    transcript = untimed([text])
    words = written_words(transcript, language_of(transcript))
    assert [word.text for word in words] == text.split()
    assert [unicodedata.normalize("NFC", "".join(word.syllables)) for word in words] == spoken


@pytest.mark.parametrize(
    ("text", "language"),
    [("Python으로 API를 만들어요", "ko"), ("We ate 김치 at the market today", "en"), ("1 2", "ko")],
)
def test_the_language_comes_from_the_transcript(text, language):
    assert language_of(untimed([text])) == language


def test_pauses_place_an_untimed_text():
    alignment = WordAlignment(untimed(TALK.words), TALK.quick)
    assert alignment.method == "pauses"
    assert starts(alignment) == pytest.approx(TALK.starts, abs=0.01)
    assert [word.line for word in alignment.words[9:11]] == [1, 2]


def test_the_model_places_words_around_an_omission_and_typing_errors():
    kept = [index for index in range(len(TALK.words)) if not 60 <= index < 110]
    words = [TALK.words[index][:-1] + "를" if index % 7 == 0 else TALK.words[index] for index in kept]
    alignment = WordAlignment(untimed(words), TALK.analysis())
    assert alignment.method == "model"
    assert starts(alignment) == pytest.approx([TALK.starts[index] for index in kept], abs=0.05)


def test_one_heard_chunk_places_its_own_words():
    start, end = TALK.quick.chunks[5]
    alignment = WordAlignment(untimed(TALK.words[50:]), TALK.analysis(chunks=[5]))
    pairs = [pair for pair in zip(starts(alignment), TALK.starts[50:], strict=True) if start < pair[1] < end]
    assert max(abs(found - true) for found, true in pairs) < 0.05


@pytest.mark.parametrize("chunks", [None, [20, 21], [3, 30]])
def test_a_text_that_repeats_itself_is_placed_in_order(chunks):
    talk = Talk(sentences=12, repeats=20)
    alignment = WordAlignment(untimed(talk.words), talk.analysis(chunks))
    assert median(abs(found - true) for found, true in zip(starts(alignment), talk.starts, strict=True)) < 0.05


def test_given_times_are_used_with_the_offset_even_where_turns_overlap():
    words = (WordTime(0, 9.0, 9.5), WordTime(3, 9.75, None))
    utterances = (
        Utterance("하나 둘", start=4, end=7),
        Utterance("셋", start=2, end=5),
        Utterance("여섯 일곱", start=9, word_times=words),
    )
    alignment = WordAlignment(Transcript(utterances), TALK.analysis(), offset=1)
    assert alignment.method == "given"
    first, second, third, fourth, fifth = alignment.words
    assert (first.start, second.end, third.start, third.end) == (5, 8, 3, 6)
    assert (fourth.start, fourth.end, fifth.start) == (10, 10.5, 10.75)


def test_the_model_places_the_words_within_a_timed_turn():
    utterances = (
        Utterance(" ".join(TALK.words[:40] + TALK.words[60:100]), start=3),
        Utterance(" ".join(TALK.words[100:]), start=TALK.starts[100]),
    )
    alignment = WordAlignment(Transcript(utterances), TALK.analysis())
    assert starts(alignment) == pytest.approx(TALK.starts[:40] + TALK.starts[60:], abs=0.05)


@pytest.mark.parametrize("analysis", [TALK.quick, TALK.analysis()])
@pytest.mark.parametrize("start", [None, 3.0])
def test_sync_points_outrank_everything_and_the_later_one_holds(analysis, start):
    transcript = Transcript(
        (
            Utterance(" ".join(TALK.words[:50]), start=start),
            Utterance(" ".join(TALK.words[50:]), start=start and TALK.starts[50]),
        )
    )
    seconds = round(TALK.starts[50] + 12, 3)
    alignment = WordAlignment(transcript, analysis, [FixedTime(0, 0, 150), FixedTime(1, 1, seconds)])
    assert alignment.words[50].start == seconds
    assert starts(alignment) == sorted(starts(alignment))


def test_a_span_of_text_has_the_time_of_its_words():
    alignment = WordAlignment(untimed(TALK.words), TALK.analysis())
    first, second = alignment.words[11:13]
    assert alignment.span_of(1, first.offset + 1, second.offset + 1) == (first.start, second.end)
    assert alignment.span_of(1, second.offset - 1, second.offset + 1) == (second.start, second.end)
    assert WordAlignment(untimed([]), TALK.quick).span_of(0, 0, 0) is None


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([*TALK.words[:12], "(웃음)", "…", "12", "OK", " ".join(TALK.words[20:40])]), max_size=30),
    st.sampled_from([TALK.quick, TALK.analysis(), TALK.analysis([1]), RecordingAnalysis(5), RecordingAnalysis(0)]),
)
def test_any_text_gets_rising_times_within_the_recording(words, analysis):
    alignment = WordAlignment(untimed(words, 3), analysis)
    assert [word.text for word in alignment.words] == " ".join(words).split()
    times = [0, *(time for word in alignment.words for time in (word.start, word.end)), round(analysis.duration, 3)]
    assert times == sorted(times)
