import pytest

from cpcer_desktop import score
from cpcer_desktop.formats import load_source, locate
from cpcer_desktop.scoring.problems import InputError
from tests.formats.helpers import SAMPLES, notices, read, refusal, turns

ID_LISTS = [
    "s_01 하나\ns_02 둘\ns_03",
    "s_02\t둘\ns_01\t하나\ns_03\t",
    's_02,"둘,"\ns_01, 하나\ns_03,',
    "둘 (S_02)\n(S_03)\n하나 (S_01)",
    "a/s_03.pcm :: \na/s_02.pcm :: 둘\na/s_01.pcm :: 하나",
    "\n".join(
        f'{{"audio_filepath": "b/s_0{n}.wav", "text": "{text}"}}' for n, text in [(2, "둘"), (1, "하나"), (3, "")]
    ),
]


@pytest.mark.parametrize("hypothesis", ID_LISTS)
def test_lists_pair_by_id_across_formats(hypothesis):
    result = score(ID_LISTS[0], hypothesis)
    assert (result.plain.errors, result.plain.length) == (0, 3)
    assert [notice.code for notice in result.notices] == ["joined_utterances"]


def test_missing_and_repeated_ids_are_reported():
    assert "missing_ids" in [notice.code for notice in score(ID_LISTS[0], "s_01 하나\ns_03 셋").notices]
    assert notices("s_01 가\ns_02 나\ns_03 다\ns_01 라") == ["duplicate_ids"]


def test_stm_recordings_are_never_joined():
    document = read(
        ";; note\na 1 갑 0 1 <o,f0> 하나\nb 1 을 0.5 2 둘\na 1 갑 2 3\na 1 x 3 4 IGNORE_TIME_SEGMENT_IN_SCORING"
    )
    assert [(found.id, [u.text for u in found.utterances]) for found in document.recordings] == [
        ("a", ["하나"]),
        ("b", ["둘"]),
    ]
    with pytest.raises(InputError, match="cpcer batch"):
        _ = document.transcript


@pytest.mark.parametrize("name", ["nist.stm", "nist.ctm"])
def test_a_broken_line_is_refused(name):
    text = load_source(SAMPLES / name).text
    error = refusal(text + "S01 1 잘린 줄")
    assert (error.code, error.line) == ("broken_line", text.count("\n") + 1)


def test_ctm_channels_numbers_and_places():
    text = "s1 A 1.0 0.2 so\ns1 A 1.2 0.2 1\ns1 A 1.4 0.2 s\ns1 B 0.5 0.2 2"
    assert turns(text) == [("channel B", 0.5, "2"), ("channel A", 1, "so 1 s")]
    assert [locate(text, read(text).transcript.utterances[1], offset) for offset in (3, 5)] == [(2, 13), (3, 13)]


def short_textgrid(tiers):
    values = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 9, "<exists>", len(tiers)]
    for name, intervals in tiers.items():
        values += ['"IntervalTier"', f'"{name}"', 0, 9, len(intervals)]
        values += [value for start, text in intervals for value in (start, start + 1, f'"{text}"')]
    return "\n".join(map(str, values))


def test_short_textgrid():
    assert turns(short_textgrid({"갑": [(0, ""), (1, 'item [1]\n""둘""')]})) == [("갑", 1, 'item [1] "둘"')]


def test_one_layer_of_each_speaker_is_read():
    words = [(0, "하나"), (1, "둘")]
    text = short_textgrid(
        {"A - phones": [(0, "h")], "A - words": words, "B - words": [(4, "셋")], "notes": [(0, "잡음")]}
    )
    assert turns(text) == [("A", 0, "하나 둘"), ("B", 4, "셋")]
    assert notices(text) == ["tier_left_out"]
    assert turns(text, columns=(("text", "notes"),)) == [(None, 0, "잡음")]
    assert turns(short_textgrid({"words": words, "sentence": [(0, "하나, 둘")]})) == [(None, 0, "하나, 둘")]
    assert turns(short_textgrid({"갑": [(0, "하나 둘")], "나눔": words})) == [("갑", 0, "하나 둘")]


def test_textgrid_cut_short():
    assert refusal(load_source(SAMPLES / "praat.TextGrid").text[:-120]).code == "broken_textgrid"
