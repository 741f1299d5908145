"""Recognize stop words and sentence endings, which are speech however often they open a line."""

from functools import cache

from cpcer_desktop.scoring.lazy_regex import regex

_STOP_WORDS = """
아 어 음 으 에 오 응 엉 흠 허 하 야 자 참 뭐 저 그 이 좀 막 또 더 다 안 못 잘 왜 한 두 세 첫 네 넵 넹 예 옙 아니 아뇨
아냐 아니야 아이고 아휴 어머 어머나 우와 와 에이 글쎄 그래 그치 그렇지 맞아 맞다 좋아 됐어 알았어 몰라 안녕 고마워
미안 잠깐 잠깐만 잠시만 오케이 하이 헤이 여보 저기 여기 거기 이것 그것 저것 이거 그거 저거 이게 그게 저게 이건 그건
저건 이걸 그걸 이런 그런 저런 어떤 무슨 어디 언제 누가 뭘 그리고 그래서 그런데 근데 그러면 그럼 그러나 하지만 그렇지만
그래도 그러니까 그니까 그러다 그러다가 그러고 따라서 또한 또는 즉 한편 게다가 왜냐하면 아무튼 어쨌든 하여튼 일단 우선
먼저 다음 다음은 다음으로 끝으로 마지막으로 첫째 둘째 셋째 넷째 결국 물론 사실 혹시 만약 아마 역시 특히 바로 다시 그냥
약간 진짜 정말 너무 아주 많이 조금 이제 인제 지금 오늘 내일 어제 이번 지난 요즘 현재 아까 방금 벌써 아직 계속 항상
이미 이렇게 그렇게 저렇게 어떻게 나 너 난 넌 전 내 제 내가 제가 네가 니가 나도 저도 너도 우리 저희 우리가 저희가
여러분 하나 둘 셋 넷 다섯 아멘
a ah all also and anyway are as at because but can could did do first for good great he hello here hey hi hm hmm how i
if in is it just let like look maybe me mhm mm mm-hmm mr mrs ms dr my next no now of oh ok okay on one or our please
right second she so sorry sure thank thanks that the then there these they this those to uh uh-huh um we well what
when where which who why will with would wow yeah yep yes you your
"""
_SENTENCE_END = regex(
    r"(?:[니한된했었았였있없겠같진온간는]다|[요죠줘]|거야|잖아|[했었았였있없겠]어|[니할을일]까|십시오)[.…~]*$|[?!。？！]$"
)
_LAST_PARTICLE = regex(r"(?:[는를]|에서|에게|으로|부터|까지|께서|[지니]만|[겠했었았있없]고|는데|면서|니까)$")
_SIGNS = ".,?!…~\"'“”‘’()- "


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(_STOP_WORDS.split())


def ends_a_sentence(words: str) -> bool:
    """Return whether the words end in a Korean sentence ending, a question mark or an exclamation mark."""
    return _SENTENCE_END.search(words[-8:]) is not None


def is_ordinary_speech(words: str) -> bool:
    """Return whether the words are all stop words, or end as a sentence or its subject does."""
    bare = words.strip(_SIGNS)
    if ends_a_sentence(words) or ends_a_sentence(bare) or _LAST_PARTICLE.search(bare[-3:]):
        return True
    parts = [part.strip(_SIGNS).partition("'")[0] for part in bare.lower().split()]
    return all(
        part in _stop_words()
        or (part[-1:] in "은이가도에" and part[:-1] in _stop_words())
        or (len(set(part)) == 1 and part[0] in "네예응어음아하")
        for part in parts
    )
