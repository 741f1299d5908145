"""Tell what a column's header or a JSON key names: its role in a transcript, or its kind in a test set."""

import re
import unicodedata
from functools import lru_cache

from cpcer_desktop.scoring.lazy_regex import regex

RECORDING_WORDS = ("session", "recording", "file", "audio", "wav", "파일", "세션")
CONVERSATION_WORDS = ("meeting", "call", "conversation", "회의", "통화", "상담", "콜")
"""Words that name a recording only together with an id, as in `call_id`."""

_REMARKS = "notes?|memo|comments?|remarks?|비고|메모"
_ROW_NUMBER = "no|num|number|index|idx|seq|번호|순번|연번|순서"
_MOMENT, _UNIT = "(?:time|at|시간|시각|점|시점)?", "(?:s|secs?|seconds|ms|초)?"
_ROLES = {
    "text": r"(?:text|transcript(?:ion)?|contents?|utterances?|sentence|speech|words|dialog(?:ue)?"
    r"|message|msg|subtitle|caption|script|form|ref(?:erence)?|hyp(?:othesis)?|pred(?:iction)?|stt|asr)"
    r"(?:text|결과|내용)?"
    r"|(?:음성)?(?:발화|발언|대화|전사|녹취|녹음|통화|상담|회의|자막|인식|정답|수정|검수)(?:내용|문|문장|텍스트|결과|본|록)?"
    r"|내용|텍스트|문장|대사|본문|원문|스크립트|말",
    "speaker": r"(?:speaker|spk|spkr|talker|participant|화자|발화자|발언자|참석자|참여자"
    r"|대화자|발표자|진술자|말한사람|말하는사람)"
    r"(?:id|no|name|label|tag|명|이름|번호|구분|정보)?",
    "name": r"name|who|person|role|이름|성명|구분|역할|인물|사람",
    "start": rf"(?:(?:start|begin|onset|시작){_MOMENT}|from|in|offset|tc|time(?:stamp|code)?"
    r"|(?:발화|발언|녹음|재생)?(?:시간|시각|구간)|발화시작(?:시간|시각)?"
    rf"|타임(?:코드|스탬프|라인)?){_UNIT}",
    "end": rf"(?:(?:end|stop|finish|(?:발화)?(?:끝|종료)){_MOMENT}|to|out){_UNIT}",
    "duration": rf"(?:duration|dur|길이|지속시간){_UNIT}",
    "recording": rf"(?:{'|'.join(RECORDING_WORDS)}|(?:녹음|음성)파일)(?:id|name|file|path|filepath|명|이름)?|path"
    rf"|(?:{'|'.join(CONVERSATION_WORDS)})(?:id|no|번호)",
    "id": r"(?:utt|utterance|발화)?id",
    "other": f"|{_ROW_NUMBER}|{_REMARKS}|confidence|date|날짜",
}
_ROLE = regex("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_DECORATION = regex(r"(?<=.)[(\[][^()\[\]]*[)\]]|[\s_.*#/\[\]-]")
_MILLISECONDS = regex(r"(?<![a-z])ms(?:ec)?(?![a-z])|(?:start|end|time)ms|milli|밀리", re.IGNORECASE)
MAX_HEADER_LENGTH = 40


def normalize_header(header: str) -> str:
    """Return a header without case, separators and units, so that `Start Time (s)` equals `start_time`."""
    return _DECORATION.sub("", unicodedata.normalize("NFKC", header).lower())


@lru_cache(maxsize=1024)
def header_role(header: str) -> str | None:
    """Return the role that a header names, or `None` if it is unknown.

    `name` means a column that may hold the speaker, and `other` a known column that is not needed.
    """
    return _matching_group(_ROLE, header)


def _matching_group(vocabulary: re.Pattern[str], header: str) -> str | None:
    match = vocabulary.fullmatch(normalize_header(header)) if len(header) <= MAX_HEADER_LENGTH else None
    return match.lastgroup if match else None


def header_says_milliseconds(header: str) -> bool:
    return _MILLISECONDS.search(header) is not None


_TEXT = r"(?:text|txt|transcript(?:ion)?|sentence|문장|텍스트|전사문?|원문|내용)"
_REFERENCE = r"(?:ref(?:erence)?s?|groundtruth|gt|truth|gold|정답지?|참조)"
_KINDS = {
    "reference": rf"{_REFERENCE}{_TEXT}?",
    "text": rf"{_TEXT}|target{_TEXT}?|label",
    "id": r"(?:utt(?:erance)?|sentence|sample|clip|segment|문장|발화)?(?:id|key)|utt|아이디|식별자",
    "number": f"{_ROW_NUMBER}|unnamed:0",
    "audio": r"(?:audio|wav|clip|오디오|음원|음성|녹음)?(?:file|파일)?(?:path|name|경로|명|이름)?(?<=.)",
    # Another spelling of the reference is no engine.
    "label": rf"(?:raw|orig(?:inal)?|norm(?:alized|alised)?|clean(?:ed)?)(?:{_REFERENCE}|{_TEXT})"
    rf"|(?:reference|정답).*|(?:ref|{_TEXT})(?:raw|orig(?:inal)?|norm(?:alized|alised)?|clean(?:ed)?)"
    r"|(?:speaker|spk|화자|발화자)(?:id|name|명|이름)?|duration|offset|start|end|domain|category|topic|split|gender|sex|age"
    rf"|lang(?:uage)?|accent|source|dataset|{_REMARKS}|translation"
    r"|길이|시작|끝|종료|분야|도메인|주제|분류|구분|유형|성별|나이|연령대?|지역|언어|번역",
    "result": r"(?:hyp(?:othesis|otheses)?|pred(?:iction|icted)?s?|asr|stt|(?:음성)?인식|가설|예측)"
    rf"(?:{_TEXT}|results?|output|결과)?\d*",
    # These may hold a status or a verdict instead.
    "outcome": rf"(?:output|results?|결과){_TEXT}?\d*",
}
_KIND = regex("|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items()))
TEST_SET_WORDS = (
    *("ref", "gt", "truth", "gold", "정답", "참조"),
    *("hyp", "pred", "output", "result", "asr", "stt", "인식", "가설", "결과", "예측"),
)
"""The header of every test set contains one of these words."""


@lru_cache(maxsize=1024)
def column_kind(header: str) -> str | None:
    """Return the kind of test set column that a header names, such as `reference` or `result`, or `None`."""
    return _matching_group(_KIND, header)


def reference_columns(headers: list[str]) -> list[int]:
    """Return the columns that are named as a reference, or else those named like `text` beside a result column."""
    kinds = list(map(column_kind, headers))
    wanted = "reference" if "reference" in kinds or {"result", "outcome"}.isdisjoint(kinds) else "text"
    columns = [column for column, kind in enumerate(kinds) if kind == wanted]
    return [column for column in columns if normalize_header(headers[column]) != "label"] or columns
