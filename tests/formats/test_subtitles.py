import pytest

from cpcer_desktop.formats import load_source
from tests.formats.helpers import SAMPLES, notices, read, refusal, turns


def srt(*texts):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate(texts, 1))


@pytest.mark.parametrize(
    "name", ["whisperx.srt", "zoom.vtt", "teams.vtt", "teams_old.txt", "youtube_auto.vtt", "sami.smi"]
)
@pytest.mark.parametrize("line_end", [("\n", "\n\n"), ("\n\n", "\n"), ("\n", " \n")])
def test_blank_lines_added_or_lost(name, line_end):
    assert turns(load_source(SAMPLES / name).text.replace(*line_end)) == turns(SAMPLES / name)


def test_a_number_at_the_end_of_a_cue_is_speech():
    assert [text for _, _, text in turns(srt("번호는\n2", "119"))] == ["번호는 2", "119"]


def test_highlighted_words_are_read_once():
    assert turns(srt("<u>네</u> 네", "네 <u>네</u>", "<u>네</u> 네")) == [(None, 1, "네 네"), (None, 3, "네 네")]


def test_two_labels_in_one_cue():
    assert turns(srt("- 갑: 가\n- 을: 나", "다")) == [("갑", 1, "가"), ("을", 1, "나"), ("을", 2, "다")]


def test_broken_time_is_refused():
    error = refusal(srt("가", "나", "다").replace("00:00:03,000 -->", "00:00:0x,000 -->"))
    assert (error.code, error.line) == ("broken_timing", 10)


def test_youtube_keeps_a_word_said_twice_and_drops_markers():
    cues = [
        ("1.000", "1.990", " \n네"),
        ("1.990", "2.000", "네\n "),
        ("2.000", "2.990", "네\n네"),
        ("2.990", "3.000", "네\n "),
    ]
    cues.append(("3.000", "4.000", "네\n&gt;&gt; [웃음] 예"))
    text = "WEBVTT\nKind: captions\n\n" + "".join(f"00:0{a} --> 00:0{b}\n{lines}\n\n" for a, b, lines in cues)
    assert [spoken for _, _, spoken in turns(text)] == ["네", "네", "예"]


def test_older_teams_fractions_are_milliseconds():
    assert turns("0:0:2.90 --> 0:0:4.480\n갑\n네") == [("갑", 2.09, "네")]


@pytest.mark.parametrize(
    "body",
    [
        "<sync start=1000><p class=ENCC>Yes\n<sync start=3000><p class=ENCC>&nbsp;\n"
        "<SYNC Start='1000'><P Class=krcc>네<BR/>예",
        '<SYNC Start=1000>\n<P Class="ENCC">Yes</P>\n<P Class=KRCC>네 <!-- 메모 -->예</P></SYNC>',
    ],
)
def test_sami_tracks(body):
    text = f"<sami><body>\n{body}\n</body></sami>"
    assert (turns(text), notices(text)) == ([(None, 1, "네 예")], ["subtitle_languages"])
    assert read(text).subtitle_languages == ("ENCC", "KRCC")
    assert turns(text, subtitle_language="en") == turns(text, subtitle_language="ENCC") == [(None, 1, "Yes")]
    assert refusal(text, subtitle_language="ja").code == "unknown_language"


def test_sami_credit_is_no_speaker():
    assert turns("<SAMI>\n<SYNC Start=0>자막: 갑\n<SYNC Start=1000>네") == [(None, 0, "자막: 갑"), (None, 1, "네")]


def test_sami_lists_what_stands_below_its_body():
    text = "<SAMI><BODY>\n<SYNC Start=1000>네\n</BODY></SAMI>\n배포 자유"
    assert (turns(text), [left.text for left in read(text).omitted]) == ([(None, 1, "네")], ["배포 자유"])
