"""Find the transcription tags of Korean corpora (ETRI, NIKL, AI Hub), sound tags and NIST alternatives."""

import re
from collections.abc import Iterable, Iterator

from cpcer_desktop.scoring.notation.spellings import OneOf, SpellingSpan
from cpcer_desktop.scoring.settings import DualOrder, Markup

_UNMATCHED_MASK = "x"
"""The stand-in for a mask without a counterpart, which costs one token however long its name is."""

SOUNDS = (
    "웃음|박수|음악|노래|기침|잡음|소음|침묵|한숨|울음|목청|헛기침|숨|환호|묵음|무음|배경음|배경 ?음악|효과음"
    "|통화 ?연결음|청취 ?불[가능]|안 ?들림|불명확|일동 ?웃음|[가-힣 ]{1,8}소리"
    "|(?i:music|laugh(?:s|ter|ing)?|applause|noise|bgm|cough(?:s|ing)?|sighs?|breath|silence|inaudible|unintelligible"
    "|crosstalk|unk|blank_audio)"
)
_MASK_NAMES = "이름|상호명|상호|회사명|주소|장소|전화번호|카드번호|계좌번호|주민번호|주민등록번호|계정|소속"
_HALF = r"(?:[^()]|\([^()]{0,100}\)|\(\([^()]{0,100}\)\)){0,200}"
_DUAL = re.compile(rf"\((?P<first>{_HALF})\)(?P<slash> ?/ ?)?\((?P<second>{_HALF})\)")
_ANNOTATION = re.compile(rf"idiom|{SOUNDS}")
_TAG = re.compile(
    "|".join(
        (
            r"(?P<unheard>\(\([xX ]*\)\))",
            rf"(?P<dual>(?!\((?:{SOUNDS})\)(?!/)){_DUAL.pattern})",
            r"\(\((?P<guess>[^()]{1,200})\)\)",
            r"\{(?P<alternatives>[^{}/]{0,200}(?:/[^{}/]{0,200}){1,20})\}",
            rf"(?P<sound>/?\((?:{SOUNDS})\)|/\(idiom\)|[\[<{{] ?(?:{SOUNDS}) ?[\]>}}]|\{{[a-z]+\}}"
            r"|@(?:웃음|목청|노래|박수)(?![가-힣])|(?<![A-Za-z\d/])[blnuo]/(?![A-Za-z\d](?!/)))",
            rf"(?P<mask>&[a-z]+(?:-[a-z]+)*\d*&|#@[가-힣]+#|\(@[가-힣]+\d+\)|@[가-힣]{{1,10}}\d+|@(?:{_MASK_NAMES}))",
            r"\((?:@|(?:NO|SN|SP|FP):)(?P<labelled>[^()]{0,200})\)",
            r"(?<!\S)\((?P<optional>%?(?:[A-Za-z][A-Za-z'-]+|-[A-Za-z]+|-?[가-힣]{1,20}-?))\)(?![^\s.,?!])",
            r"(?<!\S)-(?P<fragment>[가-힣]{1,20})-",
            r"(?P<sign>(?<=[가-힣)])[/+*~]+(?![\w(]))",
        )
    )
)
_WRAPPERS = ("guess", "labelled", "fragment")

UNKNOWN_TAG = re.compile(r"\)/|/\(|\(\(|\[[^\[\]]{1,20}\]|\{[^{}]{1,20}\}|(?<!\w)@[가-힣]+")
"""Matches what is probably a transcription tag, if it remains after the known ones are read."""


def has_dual_transcription(text: str) -> bool:
    """Return whether the text has a written and a spoken form side by side, such as (3개)/(세 개)."""
    return _DUAL.search(text) is not None


def _writtenness(half: str) -> tuple[bool, bool]:
    """Rank how much one half of a dual transcription looks written: by digits, then by Latin letters."""
    text = _TAG.sub("", half)
    return re.search(r"\d", text) is not None, re.search("[A-Za-z%]", text) is not None


def _dual_order(first: str, second: str) -> int:
    """Return 1 if the written form comes first, -1 if the spoken form does, and 0 if that is unclear."""
    if _ANNOTATION.fullmatch(second):
        return 0
    return (_writtenness(first) > _writtenness(second)) - (_writtenness(first) < _writtenness(second))


class TagFinder:
    """Finds transcription tags and their spellings under a `markup` setting.

    A dual transcription whose order is unclear follows `order`, or else the majority in the transcript's `texts`.
    """

    def __init__(self, markup: Markup, order: DualOrder, texts: Iterable[str]) -> None:
        self._markup = markup
        votes = sum(_dual_order(*dual.group("first", "second")) for text in texts for dual in _DUAL.finditer(text))
        self._usual_order = {"written_first": 1, "spoken_first": -1}.get(order, -1 if votes < 0 else 1)

    def __call__(self, text: str) -> Iterator[SpellingSpan]:
        for tag in _TAG.finditer(text):
            default, *others = self._spellings(tag)
            spellings = OneOf(default, *others) if others else default
            yield SpellingSpan("mask" if tag.lastgroup == "mask" else "mark", *tag.span(), default, spellings)

    def _spellings(self, tag: re.Match[str]) -> list[str]:
        kind = tag.lastgroup
        if kind == "dual":
            return self._halves(tag)
        if kind == "mask":
            return [_UNMATCHED_MASK]
        if kind == "alternatives":
            return ["" if option.strip() == "@" else option.strip() for option in tag[kind].split("/")]
        if kind == "optional":
            return [tag[kind].strip("-"), ""]
        if kind in _WRAPPERS:
            return [self._without_tags(tag[kind])]
        neighbours = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
        return [" " if all(map(str.isalnum, neighbours)) else ""]

    def _halves(self, dual: re.Match[str]) -> list[str]:
        first, second = dual.group("first", "second")
        if _ANNOTATION.fullmatch(second):
            return [self._without_tags(first)]
        order = _dual_order(first, second)
        if not (order or dual["slash"]):
            return [dual[0]]  # two ordinary parentheses
        written, spoken = map(self._without_tags, (first, second)[:: order or self._usual_order])
        return {"written": [written], "spoken": [spoken]}.get(self._markup, [written, spoken])

    def _without_tags(self, text: str) -> str:
        return _TAG.sub(lambda tag: self._spellings(tag)[0], text).strip()
