"""What a speaker's name looks like, and what only stands where a name would."""

import re

from cpcer_desktop.formats.patterns import regex

NUMBERED = (
    r"(?i:(?:화자|발화자|참석자|참여자|발언자|남자|여자|남성|여성|speaker|spk)[ _-]?(?:\d{1,3}|[A-Z?](?![A-Za-z])))"
)
"""Names such as 화자1 and SPEAKER_00, which need no further evidence."""

_NUMBERED = regex(NUMBERED)
_SOUND = regex(
    r"(?:.*\s)?(?:배경 ?)?(?:웃음|박수|음악|기침|헛기침|잡음|소음|침묵|한숨|울음|환호|함성|노래|비명|정적|무음|묵음"
    r"|휴지|하품|재채기|목청|탄식|탄성|훌쩍|노크|중략|생략|중단|끊김|겹침|말겹침|불명|불명확"
    r"|불분명|들림|전화벨|초인종|휘파람|웅성웅성)(?:\s.*)?"
    r"|.*(?:웃음|음악|소리|효과음|신호음|연결음|경고음|알림음|배경음|들림|불가|불능|웃으며)"
    r"|(?:.*[\s_])?(?:music|laugh(?:s|ter|ing)?|applause|noises?|silence|inaudible|unintelligible|indistinct|crosstalk"
    r"|cough(?:s|ing)?|sighs?|chuckles?|cheer(?:s|ing)|clapping|singing|pause|beep|sounds?|throat|foreign|static|bgm"
    r"|breath(?:ing)?|ringing|unk|sil)(?:[\s_].*)?"
    r"|blank_audio|speaker_turn|[\W_]*",
    re.IGNORECASE,
)
_PERSON_CALLED_SORI = regex(r"[김이박최정강조윤장임한오서신권황안송류전홍]소리")
_PERSONAL_NAME = regex(
    "[김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진나지엄"
    "채원천방공현함변염여추도소석선설마길연위표명기반\u3400-\u9fff]\\w\\w"
)
_ROLE = regex(r"사회자?|진행자|상담[사원]|고객|의사|환자|교사|학생|면접관|지원자|질문자|답변자|위원장|의장")
_LEADS_TO_A_TIME = regex(
    r"(?:[는를,!?]|부터|까지|에서|오전|오후|아침|저녁|새벽|내일|오늘|요일|시간은?|시각은?|니다\.?|[어아해세네]요\.?"
    r"|\b(?:at|by|is|was|to|from|until|around|about))$|(?:\S+\s+){5}"
)


def is_numbered(name: str) -> bool:
    return _NUMBERED.fullmatch(name) is not None


def is_sound(tag: str) -> bool:
    """Whether the words in square brackets describe a sound, as in [웃음] and [Music]."""
    return _SOUND.fullmatch(tag) is not None and not _PERSON_CALLED_SORI.fullmatch(tag)


def is_personal_name(word: str) -> bool:
    """A common surname and two more syllables. Some ordinary words pass too."""
    return _PERSONAL_NAME.fullmatch(word) is not None


def names_a_person(word: str) -> bool:
    return is_numbered(word) or is_personal_name(word) or _ROLE.fullmatch(word) is not None


def could_be_name(words: str) -> bool:
    """False for the start of a sentence that goes on with a time, such as “회의는 오후”."""
    return _LEADS_TO_A_TIME.search(words) is None and any(map(str.isalnum, words))
