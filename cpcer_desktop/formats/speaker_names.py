"""Tell speakers' names from other words that can stand where a name would."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.stopwords import ends_a_sentence, is_ordinary_speech

NUMBERED_SPEAKER = (
    r"(?i:(?:화자|발화자|참석자|참여자|발언자|남자|여자|남성|여성|speaker(?!s)|spk)"
    r"[ _-]?(?:#?\d{1,3}|[A-Z?](?![A-Za-z])))"
)
"""Matches names such as 화자1 and SPEAKER_00, which need no further evidence."""

LETTERS_USED_AS_SYMBOLS = {"ㅣ": "|", "ㆍ": "·", "ㅡ": "—", "ː": ":", "ㅇ": "○", "ㄴ": "└"}
"""Maps letters on a Korean keyboard to the symbols that people type them for."""

_NUMBERED_SPEAKER = regex(NUMBERED_SPEAKER)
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
_SURNAMES = (
    "김이박최정강조윤장임한오서신권황안송류유전홍고문양손배백허남심노하곽성차주우구민진나지엄"
    "채원천방공현함변염여추도소석선설마길연위표명기반"
)
_PERSONAL_NAME = regex(rf"[{_SURNAMES}\u3400-\u9fff]\w\w")
_ROLE = regex(
    r"사회자?|진행자|상담[사원]|고객|의사|환자|교사|학생|면접관|지원자|질문자|답변자|위원장|의장|발표자|강연자|청중"
)
_GIVEN_NAME_SYLLABLE = (
    "[민수지영현준서희철은진성호우연윤재승혜경정미주훈아예유하태동상선숙순석원빈규환나린솔찬길춘향용식자옥]"
)
_JOB_TITLE = (
    r"(?:위원|의원|위원장|[팀과부차국실사원교회의]장|대리|주임|이사|대표|교수|박사|기자|앵커|선생님?"
    r"|변호사|간호사|매니저)"
)
TWO_WORD_NAME = (
    rf"{NUMBERED_SPEAKER}|[{_SURNAMES}](?:\w\w)? {_JOB_TITLE}"
    r"|(?:M[Rr][Ss]?|M[Ss]|D[Rr])\. [A-Z][A-Za-z'-]{1,30}+(?=\.? [A-Z])"
)
"""Matches names that may contain a space and are recognizable by their form."""
FULL_NAME = r"[A-Z][A-Za-z]{1,30}+ [A-Z][A-Za-z]{1,30}+"
"""Matches an English full name, but also a single name followed by the first word of a sentence."""
_PERSON = regex(rf"[{_SURNAMES}]?{_GIVEN_NAME_SYLLABLE}{{2}}|[A-Z]{{1,3}}_?\d\d?|[A-HJ-Z갑을문답]")
_SURELY_A_PERSON = regex(
    rf"(?:{_JOB_TITLE} ?)?(?:{_PERSON.pattern})(?: ?{_JOB_TITLE})?"
    rf"|(?:[{_SURNAMES}](?:\w\w)? ?)?{_JOB_TITLE}|{_JOB_TITLE} [{_SURNAMES}]\w\w"
    rf"|(?:{_ROLE.pattern}|손님|직원|점원|강사|내담자|상담자|피고인?|원고|증인|검사|판사"
    r"|질문|답변|플로어|관객|패널|연사|남자|여자|엄마|아빠|아동|아이|해설|[남여]) ?\d?"
    r"|(?i:agent|customer|caller|client|operator|host|guest|moderator|interview(?:er|ee)|doctor|patient"
    r"|teacher|student|user|assistant|narrator)"
)
_NOUNS_THAT_LOOK_LIKE_NAMES = (
    "경영 경우 미정 상승 상태 상호 서재 선정 성경 수정 수준 순서 연동 연수 예상 예정 용지 우선 유용 유지 자동 "
    "자연 자유 자정 자주 재정 정상 정식 정원 정지 주식 주유 지원 진정 하나 현상 현재 호환 환경 "
    "주석 상수 수식 정규 동선 수동 재현 자원 정규식 이미지"
)
_HAS_A_PARTICLE = regex(r"\w[이가은을의도에야아님와과로]$|\w\w해$|^\d")
_PAST_TENSE_SYLLABLES = "".join(map(chr, range(ord("갔"), ord("힣"), 28)))
_INFLECTION = regex(rf"(?:\w\w[이가은을에도]|[{_PAST_TENSE_SYLLABLES}][어다지네나])$")
_MAX_RECURRING_SPEAKERS = 12
_THRESHOLDS_FOR_PERSONAL_NAMES = ((4, 0.55), (12, 0.25))
_THRESHOLDS_FOR_NOUNS = ((4, 0.95), (10, 0.65), (30, 0.4))
"""Pairs of a minimum number of lines and a minimum share. A longer text needs a smaller share."""
_CAPTION = regex(
    r"(?:제 ?)?\d{1,4} ?(?:화|회|부|편|막|장|교시|일차|(?:년|개월|달|주|일|시간) ?(?:전|후|뒤))"
    r"|(?i:(?:ep(?:isode)?\.?|chapter|scene|챕터|장면|씬) ?\d{1,4})"
    r"|(?:지난|다음) ?(?:화|회|이야기|줄거리)(?: 예고)?|예고편?|오프닝|엔딩|프롤로그|에필로그"
)
_TOPIC = regex(
    r"결론|요약|참고|주의|주의 ?사항|비고|이유|예시?|예를 들어|예를 들면|다시 말해|즉|첫째|둘째|셋째|넷째"
    r"|준비물|주소|전화 ?번호|제목|주제|서론|본론|개요|요점|핵심|정리|정의|장점|단점|목표|목적|정답|숙제|과제|공지|팁"
    r"|(?:문제|예제|단계|사례|안건) ?\d{0,3}|\d{1,3} ?(?:강|단계)|오늘의 \w+"
    r"|(?i:note|tip|warning|summary|conclusion|example|(?:step|lesson) ?\d{1,3})"
)
_FIELD = regex(
    r"(?:회의|녹음|녹취|상담|통화|면담|구술|인터뷰|방송|작성|저장한)?(?:일시|일자|날짜|장소|제목|주제|시간)|회의명|파일명|안건"
    r"|(?:회의|녹음|녹취|면담|방송|작성)일|사건번호|길이|언어|참석|참석자|참석인원|참여자|대화자|작성자|기록자|속기사"
    r"|date|time|title|subject|location|place|attendees|participants|speakers|duration|language|source|url|videoid|tags|episode",
    re.IGNORECASE,
)
_STATUS = regex(
    r"final|partial|interim|recogniz(?:ed|ing)|info|debug|warning|result|confidence|sentiment|emotion|translation"
    r"|language|신뢰도|정확도|감정|번역|언어|의도|키워드",
    re.IGNORECASE,
)
_INFLECTED = regex(r"\w(?:[은는을를]|에서|에게|으로|하고|하면|지만)$")
_LONGEST_NAME = 30
_MAX_NAME_WORDS = 4
_LEADS_TO_A_TIME = regex(
    r"(?:[는를,!?]|부터|까지|에서|오전|오후|아침|저녁|새벽|내일|오늘|요일|시간은?|시각은?|니다\.?|[어아해세네]요\.?"
    r"|\b(?:at|by|is|was|to|from|until|around|about))$|(?:\S+\s+){5}"
)


@lru_cache(maxsize=1024)
def is_numbered_speaker(name: str) -> bool:
    """Return whether a name is a generic numbered one, such as 화자1 or SPEAKER_00."""
    return _NUMBERED_SPEAKER.fullmatch(name) is not None


def is_sound_tag(tag: str) -> bool:
    """Return whether the words in square brackets describe a sound, as in [웃음] and [Music]."""
    return _SOUND.fullmatch(tag) is not None and not _PERSON_CALLED_SORI.fullmatch(tag)


def is_personal_name(word: str) -> bool:
    """Return whether a word is a common surname and two more syllables. Some ordinary words pass too."""
    return _PERSONAL_NAME.fullmatch(word) is not None


def is_likely_a_person(word: str) -> bool:
    """Return whether a word is a numbered speaker, a Korean personal name or a role such as 상담사."""
    return is_numbered_speaker(word) or is_personal_name(word) or _ROLE.fullmatch(word) is not None


def resembles_a_person(word: str) -> bool:
    """Return whether a word is capitalized, or has a surname or a syllable that is usual in names. Many nouns pass."""
    return word.istitle() or is_personal_name(word) or (len(word) == 2 and bool(re.search(_GIVEN_NAME_SYLLABLE, word)))


def could_be_name(words: str) -> bool:
    """Return whether words before a time could be a name, unlike the start of a sentence (“회의는 오후”)."""
    return _LEADS_TO_A_TIME.search(words) is None and any(map(str.isalnum, words))


def is_caption(label: str) -> bool:
    """Return whether a label numbers an episode or names a part of a programme, as [01화] does."""
    return _CAPTION.fullmatch(label) is not None


def is_topic(label: str) -> bool:
    """Return whether a label announces a topic, as in “결론: 확정”."""
    return _TOPIC.fullmatch(label) is not None


def is_metadata_label(label: str) -> bool:
    """Return whether a label gives a fact about the recording, as in “■ 일 시: 3월 4일”."""
    return _FIELD.fullmatch("".join(filter(str.isalnum, label))) is not None


def is_status_label(label: str) -> bool:
    """Return whether a label describes a recognition result, as in “신뢰도: 0.9” and [Final]."""
    return _STATUS.fullmatch(label) is not None


def reads_as_speech(label: str) -> bool:
    """Return whether the words that stand where a label would are a sentence, or the start of one."""
    words = label.split()
    if len(words) < 2:
        return label.endswith(("니다", "세요", "어요", "아요", "해요"))
    if ends_a_sentence(label) and not label.endswith("?"):
        return True
    inflected = [word for word in words if _INFLECTED.search(word) and not is_personal_name(word)]
    return (
        len(words) > _MAX_NAME_WORDS + 2 or words[-1].endswith(("는", "를")) or (len(words) > 2 and len(inflected) > 1)
    )


@lru_cache(maxsize=1024)
def is_surely_a_person(name: str) -> bool:
    """Return whether a name can only be a person's.

    Unlike `is_likely_a_person`, this rejects ordinary words such as 정부는, and it knows given names and job titles.
    """
    return is_numbered_speaker(name) or (
        _SURELY_A_PERSON.fullmatch(name) is not None and name not in _NOUNS_THAT_LOOK_LIKE_NAMES.split()
    )


def looks_like_name(words: str) -> bool:
    """Return whether words are short enough for a name and are not stop words. Most nouns pass."""
    if not 0 < len(words) <= _LONGEST_NAME or words.count(" ") >= _MAX_NAME_WORDS or not any(map(str.isalnum, words)):
        return False
    return (
        (len(words.rstrip(".")) == 1 and words.isupper()) or not is_ordinary_speech(words) or is_surely_a_person(words)
    )


def is_inflected(words: str) -> bool:
    """Return whether words end in a particle or the past tense, as in “지난주에” and “못 봤어”."""
    return _INFLECTION.search(words) is not None and not is_surely_a_person(words)


def are_alternating_speakers(words: Sequence[str], line_count: int) -> bool:
    """Return whether words that only a space separates from the speech are speakers' names.

    People address each other by name too, but not on every line.
    """
    counts = Counter(words)
    numbered = sum(count for word, count in counts.items() if word[-1].isascii() and is_numbered_speaker(word))
    if numbered > 1 and numbered * 2 > line_count:
        return True
    recurring = [word for word, count in counts.most_common(_MAX_RECURRING_SPEAKERS) if count > 1 and word != "I"]
    if sum(counts[word] for word in recurring) * 4 < line_count:
        return False
    names = {
        word
        for word in recurring
        if is_surely_a_person(word)
        or (
            counts[word] * _MAX_RECURRING_SPEAKERS >= line_count
            and looks_like_name(word)
            and not _HAS_A_PARTICLE.search(word)
        )
    }
    turns = [word for word in words if word in names]
    changes = sum(earlier != later for earlier, later in pairwise(turns))
    personal = sum(_PERSON.fullmatch(word) is not None for word in turns) * 2 > len(turns)
    covered = len(turns) + sum(
        count == 1 and is_surely_a_person(word) for word, count in counts.most_common(_MAX_RECURRING_SPEAKERS)
    )
    thresholds = _THRESHOLDS_FOR_PERSONAL_NAMES if personal else _THRESHOLDS_FOR_NOUNS
    return changes > max(1, len(turns) / 4) and any(
        covered >= max(min_lines, share * line_count) for min_lines, share in thresholds
    )
