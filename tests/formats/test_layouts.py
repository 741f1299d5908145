import pytest

from cpcer_desktop.formats import RoleSpans, load_source
from cpcer_desktop.formats.layout_templates import template_fits_lines
from cpcer_desktop.formats.parse_context import numbered_lines
from cpcer_desktop.formats.template_inference import propose_template, template_from_selections
from cpcer_desktop.scoring.problems import InputError
from tests.formats.helpers import SAMPLES, TURNS, notices, read, refusal, rows, turns

UNTIMED = [(name, None, text) for name, _, text in TURNS]

# How a turn is written, and the template that reads it.
TIMED = {
    "[{name}] 00:{start:02}\n{text}\n": r"[{speaker}] {time}\n{text}",
    "<{name}|00:00:{start:02}> {text}": "<{speaker}|{time}> {text}",
    "{name} @ 0:{start:02} >> {text}": "{speaker} @ {time} >> {text}",
    "{text} ({name}, 00:{start:02})": "{text} ({speaker}, {time})",
    "00:{start:02}\n{name}\n{text}\n": r"{time}\n{speaker}\n{text}",
    "{text}\n— {name} 00:{start:02}\n": r"{text}\n— {speaker} {time}",
    "{start}.0~{end}.0 / {name} / {text}": "{time}~{end} / {speaker} / {text}",
    "#{end} {start}.5s {name}> {text}".replace(".5", ".0"): "#{skip} {time} {speaker}> {text}",
    'who={name} at=00:{start:02} say="{text}"': 'who={speaker} at={time} say="{text}"',
    '<turn by="{name}" at="{start}.0">{text}</turn>': '<turn by="{speaker}" at="{time}">{text}</turn>',
    "{{{name}}} {start}초 {text}": "{{{speaker}}} {time} {text}",
    "【{name}】\t{start}000\t{text}": r"【{speaker}】\t{time}\t{text}",
    "{name} · 00:{start:02}\n{text}": r"{speaker} · {time}\n{text}",
}
WITHOUT_TIMES = {
    "{name}> {text}": "{speaker}> {text}",
    "({name}) {text}": "({speaker}) {text}",
    "{name} {text}": "{speaker} {text}",
    "{name}\n{text}": r"{speaker}\n{text}",
    "=== {name} ===\n{text}\n": r"=== {speaker} ===\n{text}",
    "{name} 「{text}」": "{speaker} 「{text}」",
    "{text} - {name}": "{text} - {speaker}",
}
LAYOUTS = TIMED | WITHOUT_TIMES
every_layout = pytest.mark.parametrize("written", LAYOUTS)


def expected(written):
    return TURNS if written in TIMED else UNTIMED


@every_layout
def test_reading_by_a_template(written):
    assert turns(rows(written), layout=LAYOUTS[written]) == expected(written)
    assert notices(rows(written), layout=LAYOUTS[written]) == []


@every_layout
@pytest.mark.parametrize("line_end", ["\r\n", "\n\n\n", "  \n  "])
def test_blank_lines_and_spaces_round_lines_do_not_matter(written, line_end):
    assert turns(rows(written).replace("\n", line_end), layout=LAYOUTS[written]) == expected(written)


@every_layout
def test_the_layout_is_proposed(written):
    assert propose_template(rows(written)) == LAYOUTS[written]


@every_layout
def test_the_layout_follows_from_marks_in_one_turn(written):
    name, start, text = TURNS[2]
    turn = written.format(name=name, start=start, end=12, text=text)
    marks = {"speaker": (turn.index(name), turn.index(name) + len(name))}
    for time in ("00:00:09", "00:09", "0:09", "9.0s", "9.0", "9초", "9000"):
        if time in turn:
            marks.setdefault("time", (turn.index(time), turn.index(time) + len(time)))
    assert template_from_selections(turn, marks) == LAYOUTS[written]


@every_layout
def test_a_known_layout_is_used_only_where_it_fits(written):
    known = tuple(LAYOUTS.values())
    assert turns(rows(written), known_layouts=known) == expected(written)
    for name in ("whisperx.srt", "whisper.txt", "clovanote.txt", "whisperx.txt", "kaldi_text.txt", "nist.stm"):
        assert read(SAMPLES / name, known_layouts=(LAYOUTS[written],)) == read(SAMPLES / name)


@pytest.mark.parametrize("layout", ["{speaker}: {text}", "[{time}] {text}", "[{time}] {speaker} {text}"])
def test_a_known_layout_gives_way_to_a_better_reading(layout):
    assert turns(rows("[00:{start:02}] {name}: {text}"), known_layouts=(layout,)) == TURNS


def test_lines_that_do_not_fit_continue_the_turn():
    text = "회의록\n갑> 하나\n둘\n을>셋\n을 > 넷\n갑>\n다섯\n을> 여섯"
    assert [(name, speech) for name, _, speech in turns(text, layout="{speaker}> {text}")] == [
        ("갑", "하나 둘"),
        ("을", "셋"),
        ("을", "넷"),
        ("갑", "다섯"),
        ("을", "여섯"),
    ]
    assert notices(text, layout="{speaker}> {text}") == ["title_left_out"]


@pytest.mark.parametrize(
    ("layout", "label", "wrapped"),
    [
        ("{speaker}: {text}", "{}: ", "회의는 10:30에 https://example.com 에서"),
        ("{speaker} - {text}", "{} - ", "e-mail 보내 주세요"),
        ("[{speaker}] {text}", "[{}] ", "[웃음] 그렇죠"),
        ("{speaker}; {text}", "{}; ", "그건 이렇습니다; 하나"),
        ("{speaker} {text}", "{} ", "그리고 이어서"),
        (r"{speaker}\n{text}", "{}\n", "네"),
    ],
)
def test_speech_that_happens_to_fit_is_kept(layout, label, wrapped):
    names = ["민수", "지영"] * 2
    text = "".join(
        f"{label.format(name)}시작합니다\n{wrapped if not n else '끝입니다'}\n" for n, name in enumerate(names)
    )
    found = turns(text, layout=layout)
    assert ([name for name, _, _ in found], found[0][2]) == (names, f"시작합니다 {wrapped}")


def test_ranges_empty_cells_and_places():
    text = "00:01~00:04|갑|하나\n00:05~00:06||둘"
    document = read(text, layout="{time}|{speaker}|{text}")
    assert [u[:4] for u in document.transcript.utterances] == [("하나", "갑", 1, 4), ("둘", "갑", 5, 6)]
    assert RoleSpans(document).overlapping(0, 16) == [
        (0, 5, "time"),
        (6, 11, "time"),
        (12, 13, "speaker"),
        (14, 16, "speech"),
    ]


def test_without_speakers_the_field_is_ignored():
    assert turns("갑> 하나", layout="{speaker}> {text}", speakers=False) == [(None, None, "하나")]


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ("{speaker}: ", "needs {text}"),
        ("{name}: {text}", "“{name}” is not a field"),
        ("{text} {text}", "only once"),
        ("{speaker}{text}", "touch"),
        ("{skip} " * 80 + "{text}", "too long"),
        ("<{speaker}> {text}", "No line fits"),
    ],
)
def test_a_faulty_template_is_refused_by_its_cause(layout, cause):
    assert cause in str(refusal("갑: 하나", layout=layout))
    assert not template_fits_lines(layout, numbered_lines(["갑: 하나"]))


def test_marks_may_take_in_brackets_and_the_turn_may_have_more_lines():
    turn = "[김 과장] (00:09)\n(웃음) 첫 번째 안건은\n3 가지, 예산과 일정과 인력입니다."
    assert template_from_selections(turn, {"speaker": (0, 7), "time": (7, 14)}) == r"[{speaker}] ({time})\n{text}"


def test_what_is_not_marked_is_skipped():
    turn = "17. 민수 (영업팀): 오늘 회의를 시작합니다"
    assert template_from_selections(turn, {"speaker": (4, 6)}) == "{skip}. {speaker} ({skip}): {text}"


@pytest.mark.parametrize("marks", [{"speaker": (0, 2), "skip": (1, 8)}, {"time": (0, 2)}, {"speaker": (2, 3)}])
def test_marks_that_cannot_be_right_are_refused(marks):
    with pytest.raises(InputError, match="Mark"):
        template_from_selections("민수 00:01 안녕하세요", marks)


def test_nothing_is_proposed_for_prose():
    assert propose_template(load_source(SAMPLES / "whisper.txt").text) is None
    assert propose_template("") is None


def test_a_line_that_would_make_a_pattern_backtrack_is_simply_speech():
    layout = "{skip} {skip} {speaker} {skip} {text} {skip} {skip} ({time})"
    line = "가 " * 5000 + " " * 20_000 + "나"
    assert turns(f"1 2 갑 3 하나 4 5 (0:01)\n{line}", layout=layout) == [("갑", 1, f"하나 {line}")]


@pytest.mark.parametrize("line", ["[지영] 00:0x", "지영] 00:07", "[지영]"])
def test_a_mistyped_label_is_pointed_out(line):
    text = f"[민수] 00:01\n지영 씨 계세요\n[지영] 00:05\n네\n{line}\n왔습니다"
    found = read(text, layout=r"[{speaker}] {time}\n{text}").transcript.notices
    assert [(notice.code, notice.line) for notice in found] == [("layout_misfit", 5)]


@pytest.mark.parametrize(
    ("turn", "template"),
    [
        ("화자: {name}\n내용: {text}", r"화자: {speaker}\n내용: {text}"),
        ("발화 {start}: {text}", "{skip}: {text}"),
        ("{name}ㅣ{text}", "{speaker}ㅣ{text}"),
        ("{name} 님이 말함 {text}", "{speaker} 님이 말함 {text}"),
        ("DONE: Text={text} Speaker ID={name}", "DONE: Text={text} Speaker ID={speaker}"),
        ("{name}> {text}\n(번역) So they said at {start} that day", r"{speaker}> {text}\n(번역) {skip}"),
    ],
)
def test_fixed_words_and_counters_are_proposed_as_such(turn, template):
    assert propose_template(rows(turn)) == template


@pytest.mark.parametrize("speech", ["{text} 이야기합시다", "안건 {text} 이야기합시다", "그럼 {text}"])
def test_words_that_every_sentence_shares_stay_speech(speech):
    assert propose_template(rows("{name}> " + speech)) == "{speaker}> {text}"


def test_a_name_of_two_words_before_a_space():
    text = "참석자 1 시작하죠\n최 대리 좋습니다\n참석자 1 그럼 3 번부터\n최 대리 네"
    assert [name for name, *_ in turns(text, layout="{speaker} {text}")] == ["참석자 1", "최 대리"] * 2


@pytest.mark.parametrize("names", [("B석", "A석", "D석"), ("Kim", "Lee", "Park")])
def test_a_name_in_double_angle_brackets_is_no_tag(names):
    lines = (f"#{n + 1} <<{names[n % 3]}>> @00:{2 * n:02} => 오늘 안건은 {n}번 예산입니다" for n in range(30))
    assert propose_template("\n".join(lines)) == "#{skip} <<{speaker}>> @{time} => {text}"


@pytest.mark.parametrize(
    ("above", "speakers", "code"),
    [
        ("주간 회의\n2025. 3. 4.", True, "title_left_out"),
        ("주간 회의", False, "title_left_out"),
        ("다 오셨나요", True, "unlabelled_text"),
        ("We can start.", True, "unlabelled_text"),
        ("성춘향) 출석 확인", True, "unlabelled_text"),
    ],
)
def test_text_above_the_first_turn_is_left_out_only_if_it_is_no_speech(above, speakers, code):
    text, options = rows("{name}> {text}", above), {"layout": "{speaker}> {text}", "speakers": speakers}
    assert (notices(text, **options), len(turns(text, **options))) == ([code], 4 + (code == "unlabelled_text"))


@pytest.mark.parametrize(
    ("layout", "turn", "line"),
    [
        ("{speaker}, {text}", "{name}, {text}", "네, 맞아요"),
        ("{skip}. {text}", "{start}. {text}", "맞아요. 그렇죠"),
        (r"{speaker}\n{text}", "{name}\n{text}", "아직 못 봤어"),
    ],
)
def test_a_wrapped_line_loses_no_words_to_a_label(layout, turn, line):
    text = f"{rows(turn) * 2}{line}\n" * 2 + rows(turn)
    assert sum(speech.count(line) for *_, speech in turns(text, layout=layout)) == 2


def test_a_line_below_speech_that_was_closed_is_pointed_out():
    assert notices(rows('{start}) "{text}"') + '20) "다음은\n인사입니다"', layout='{skip}) "{text}"') == [
        "layout_misfit"
    ]


@pytest.mark.parametrize(
    ("text", "template"),
    [
        ("◇ 민수> 계세요\n◆ 지영> 왔어요\n◇ 민수> 앉으세요\n◆ 지영> 그러죠", "{skip} {speaker}> {text}"),
        ("계세요 (0.92)\n왔어요 (0.85)\n앉으세요 (0.97)\n그러죠 (0.71)", "{text} ({skip})"),
        ("<Ann> Are you in?\n<Ben> I came early.\n<Ann> Did you?\n<Ben> Why not?", "<{speaker}> {text}"),
        (rows("{name}: {text}\n감정: 중립"), r"{speaker}: {text}\n감정: 중립"),
        (rows("Q{start}. {text}"), "Q{skip}. {text}"),
        (rows("0:{start:02}{text}"), None),
    ],
)
def test_signs_measures_and_counters_in_a_proposal(text, template):
    assert propose_template(text) == template
