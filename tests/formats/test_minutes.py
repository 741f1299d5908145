"""Minutes as they are copied from printed pages."""

import pytest

from tests.formats.helpers import notices, read, turns

OPENING = "(10시02분 개의)\n"
CHAIR = "◯위원장 김가람 "


def speakers_and_speech(text):
    return [(speaker, speech) for speaker, _, speech in turns(OPENING + text)]


@pytest.mark.parametrize("gap", [" ", "  ", "\t"])
@pytest.mark.parametrize("speech", ["장관께 묻겠습니다.", "정말로 그렇습니다.", "위원 여러분, 예.", "예."])
@pytest.mark.parametrize(
    "label",
    [
        *("이다관 위원", "이다관위원", "허천 의원", "김 건 위원", "남궁가람 위원", "탁가람 위원", "탁가람위원"),
        *(
            "위원장 이다관",
            "위원장 김건",
            "위원장 김 건",
            "의원 이다관",
            "위원장김가람",
            "김다관 과장",
            "소위원장 탁가람",
        ),
        *("수석전문위원 최나래", "전문위원 최나래", "국가인권위원회상임위원 정마루", "의장 직무대리 정마루"),
        *("부총리겸기획재정부장관 박라온", "기획재정부 제1차관 박라온", "한국은행부총재보 박라온", "법제관 박라온"),
        "2018평창동계올림픽대회및동계패럴림픽대회조직위원회기획행정부위원장겸사무총장 박라온",
        *("IBK기업은행장 박라온", "증인 남궁가람", "崔哲洙 委員", "國防部長官 金哲洙", "法制處法制官 金哲洙"),
    ],
)
def test_where_a_label_ends(label, speech, gap):
    assert speakers_and_speech(f"◯{label}{gap}{speech}") == [(label, speech)]


def test_labels_and_speech_without_any_space():
    text = "◯위원장김가람의석을정돈해주십시오.\n◯이다관위원장관께묻겠습니다.\n"
    text += "◯행정안전부장관박라온예.\n◯위원장 김가람다음입니다."
    assert speakers_and_speech(text) == [
        ("위원장김가람", "의석을정돈해주십시오."),
        ("이다관위원", "장관께묻겠습니다."),
        ("행정안전부장관박라온", "예."),
        ("위원장김가람", "다음입니다."),
    ]


@pytest.mark.parametrize("label", ["위원장 김가람", "이다관 위원"])
def test_justified_text_has_two_spaces_anywhere(label):
    assert speakers_and_speech(f"◯{label} 예, 맞습니다.".replace(" ", "  ")) == [(label, "예,  맞습니다.")]
    assert speakers_and_speech(f"◯{label} 예,  맞습니다.") == [(label, "예,  맞습니다.")]
    assert speakers_and_speech(f"◯{label}잘 알겠습니다.") == [(label, "잘 알겠습니다.")]


def test_a_title_without_a_name_takes_no_word():
    assert speakers_and_speech("○의장  정말로 그렇습니다.\n○간사  예.") == [
        ("의장", "정말로 그렇습니다."),
        ("간사", "예."),
    ]


def test_a_short_name_glued_to_its_speech():
    speech = ["의석을정돈합니다.", "그러면상정합니다.", "수고하셨습니다."]
    assert speakers_and_speech("\n".join(f"◯위원장김건{text}" for text in speech)) == [
        ("위원장김건", text) for text in speech
    ]


@pytest.mark.parametrize("cut", [14, 20, 22, 23])
def test_a_label_that_wraps(cut):
    label = "과학기술정보통신부정보보호네트워크정책관 박라온"
    text = f"{CHAIR}답하십시오.\n◯{label[:cut].strip()}\n{label[cut:].strip()} 예, 맞습니다."
    assert speakers_and_speech(text)[1:] == [(label, "예, 맞습니다.")]


@pytest.mark.parametrize("rest", ["다. 다음은 예산안", "다. 먼저 보고", "다."])
def test_a_wrapped_ending_is_no_list_mark(rest):
    text = f"{CHAIR}시작하겠습니\n{rest}\n◯이다관 위원 예."
    assert speakers_and_speech(text)[0][1] == f"시작하겠습니 {rest}"
    assert notices(OPENING + text) == ["wrapped_words"]


@pytest.mark.parametrize("after", ["(10시05분)\n" + CHAIR, CHAIR, ""])
@pytest.mark.parametrize(
    "headings",
    [
        "1. 가람법\n률안(이다관 의원 대표발의)(이다관․박라\n온․정마루 의원 발의)(계속)\n2. 예산안",
        "12. 가람법안(이다관,\n정마루 의원 발의)",
        "1. 현안보고\n가. 국방부\n나. 외교부\n다. 통일부",
        "1. 현안보고\n- 한국가람공사",
        "o 의사일정 변경의 건",
    ],
)
def test_bill_lists_are_left_out(headings, after):
    text = f"{CHAIR}마칩니다.\n{headings}\n{after}상정합니다."
    assert " ".join(speech for _, speech in speakers_and_speech(text)) == "마칩니다. 상정합니다."
    assert [o.text for o in read(OPENING + text).omitted if str(o.reason) == "Agenda heading"] == headings.split("\n")


def test_papers_that_are_referred_to():
    papers = "(참 조)\n가람시 조례안\n검토보고서\n(이상 2건 부록에 실음)"
    assert (
        speakers_and_speech(f"{CHAIR}마칩니다.\n{papers}\n다음입니다.\n(참조)\n끝입니다.")[0][1]
        == "마칩니다. 다음입니다. 끝입니다."
    )


def test_a_speakers_own_numbered_points_stay():
    points = "1. 예산을 줄이고 인력을\n늘려야 합니다.\n2. 일정을 다시\n잡아 주십시오."
    assert speakers_and_speech(f"{CHAIR}둘입니다.\n{points}\n(10시05분)")[0][1] == "둘입니다. " + points.replace(
        "\n", " "
    )


@pytest.mark.parametrize(
    "header",
    [
        "{page} 제400회-행정안전제1차(2022년9월1일)",
        "제400회－행정안전제1차(2022년9월1일){page}",
        "2022년도국감-행정안전(2022년10월4일)  {page}",
        "第200回－國防第1次 {page}",
        "{page} (제250회-본회의 제2차)",
        "- {page} -",
    ],
)
def test_page_headers_within_a_sentence(header):
    text = f"{CHAIR}이 법안은\n{header.format(page=2)}\n제400회 임시회 제1차\n{header.format(page=3)}\n회의에 왔습니다."
    assert speakers_and_speech(text) == [("위원장 김가람", "이 법안은 제400회 임시회 제1차 회의에 왔습니다.")]


def test_a_cover_that_was_copied_after_the_first_page():
    cover = "제400회국회\n(임시회) 운영위원회회의록 제 4 호\n일 시 2025년7월18일(금)\n상정된 안건\n1. 예산안 ········1"
    assert (
        speakers_and_speech(f"{CHAIR}오늘\n{cover}\n2 제400회-운영제4차(2025년7월18일)\n시작합니다.")[0][1]
        == "오늘 시작합니다."
    )


def test_a_title_that_starts_like_a_roster():
    assert speakers_and_speech(f"{CHAIR}답하십시오.\n◯출장소장 박라온 예.\n{CHAIR}네.")[1] == ("출장소장 박라온", "예.")


def test_a_circle_without_a_name_is_scored_with_a_notice():
    text = f"{CHAIR}묻습니다.\n◯누군가 멀리서 하는 말\n{CHAIR}네."
    assert (speakers_and_speech(text)[0][1], notices(OPENING + text)) == (
        "묻습니다. ◯누군가 멀리서 하는 말",
        ["unknown_label"],
    )
