"""Speed of the notation options, and how far a reference's way of writing numbers still moves its score.

The calls are synthetic. Their readings are written here, apart from the product's, but by the same author.
Run: python benchmarks/notation.py
"""

import random
import re
import time
from collections.abc import Callable
from statistics import mean
from typing import Any, NamedTuple

from cpcer_desktop.scoring.error_rates import ErrorRateCalculator
from cpcer_desktop.scoring.notation.respelling import apply_notation
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.tokens import Normalizer, TokenizedTranscript
from cpcer_desktop.scoring.transcript import Utterance

SPEECH = (
    "네 고객님 확인해 보니까 이번 달 요금이 결제가 되셨고요 그러면 제가 다시 한번 안내를 도와드리겠습니다 혹시 지금 "
    "사용하시는 카드가 본인 명의 맞으실까요 아 어 잠시만요 배송은 오전에 일단 접수 이후에 환불 처리가 가능합니다 "
    "주문하신 상품 문자로 보내 드릴게요 만약 오늘 사이트에서 구매 이용 감사합니다"
)
PROSE = SPEECH.split()
ENDINGS = ("", "", "이요", "입니다", "이고요", "에", "은", "이세요", "으로")
SYLLABLES = sorted(set("".join(PROSE)))
SINO = "영일이삼사오육칠팔구"
COUNTING = ("한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열", "열한", "열두")


class Phrase(NamedTuple):
    """Something said: the ways of writing it with digits, and in Hangul."""

    written: tuple[str, ...]
    spoken: str


def sino(value: int) -> str:
    high, low = divmod(value, 10_000)
    places = zip(f"{low:04}", ("천", "백", "십", ""), strict=True)
    text = "".join(("" if d == "1" and place else SINO[int(d)]) + place for d, place in places if d != "0")
    return f"{sino(high) if high > 1 else ''}만 {text}".strip() if high else text or "영"


def amount(rng: random.Random) -> tuple[Phrase, Phrase]:
    value = rng.choice((rng.randint(1, 99) * 1000, rng.randint(1, 50) * 10_000, rng.randint(100, 30_000) * 10))
    phrases = []
    for said in value, rng.choice((value + 1000, value * 10, value + 10_000)):
        high, low = divmod(said, 10_000)
        mixed = (f"{high}만 " if high else "") + (re.sub("000$", "천 ", str(low)) if low else "")
        phrases.append(Phrase((f"{said:,}원", f"{said}원", f"{mixed}원"), f"{sino(said)} 원"))
    return phrases[0], phrases[1]


def serial(rng: random.Random) -> tuple[Phrase, Phrase]:
    layout = rng.choice(("010 #### ####", "1588 ####", "#### #### #### ####", "### ## ######", "######", "####"))
    digits = re.sub("#", lambda _: str(rng.randrange(10)), layout)
    at = rng.choice([at for at, digit in enumerate(digits) if digit != " "])
    misheard = digits[:at] + rng.choice(("", str(rng.randrange(10)))) + digits[at + 1 :]
    names = rng.choice(("공일이삼사오육칠팔구", SINO, ("공", "하나", "둘", *SINO[3:])))
    pause, in_wholes = rng.choice((" ", " ", "에 ", " 다시 ")), rng.random() < 0.2

    def phrase(text: str) -> Phrase:
        groups = text.split()
        said = [
            sino(int(group))
            if in_wholes and len(group) == 4 and group[0] != "0"
            else "".join(names[int(d)] for d in group)
            for group in groups
        ]
        return Phrase(("-".join(groups), pause.join(groups), "".join(groups)), pause.join(said))

    return phrase(digits), phrase(misheard)


SMALL_NUMBERS: tuple[Callable[[int, int], Phrase], ...] = (
    lambda a, b: Phrase((f"{a}월 {b}일",), f"{ {6: '유', 10: '시'}.get(a, sino(a)) }월 {sino(b)} 일"),
    lambda a, b: Phrase((f"{a}시 {b}분", f"{a}:{b:02}"), f"{COUNTING[a - 1]} 시 {sino(b)} 분"),
    lambda a, b: Phrase((f"{2000 + b}년",), f"{sino(2000 + b)} 년"),
    lambda a, b: Phrase((f"{a}개",), f"{COUNTING[a - 1]} 개"),
    lambda a, b: Phrase((f"{a}번째",), f"{COUNTING[a - 1] if a > 1 else '첫'} 번째"),
    lambda a, b: Phrase((f"{b}개월",), f"{sino(b)} 개월"),
    lambda a, b: Phrase((f"{a % 4 + 1}~{a % 4 + 2}일",), f"{SINO[a % 4 + 1]}{SINO[a % 4 + 2]} 일"),
    lambda a, b: Phrase((f"{a % 3 + 1}~{a % 3 + 2}개",), f"{('한두', '두세', '서너')[a % 3]} 개"),
    lambda a, b: Phrase((f"{a % 2 + 1}일",), ("하루", "이틀")[a % 2]),
    lambda a, b: Phrase((f"{b}.{a % 10}%", f"{b}.{a % 10}프로"), f"{sino(b)} 점 {SINO[a % 10]} 프로"),
    lambda a, b: Phrase((f"{b}GB", f"{b}기가"), f"{sino(b)} 기가"),
)


def small_number(rng: random.Random) -> tuple[Phrase, Phrase]:
    make, a, b = rng.choice(SMALL_NUMBERS), rng.randint(1, 12), rng.randint(1, 28)
    return make(a, b), make(*rng.choice(((a % 12 + 1, b), (a, b + 1))))


def garble(text: str, rng: random.Random, noise: float) -> str:
    def mishear(character: str) -> str:
        other = str(rng.randrange(10)) if character.isdigit() else rng.choice(SYLLABLES)
        return rng.choice((other, other, "", character + other))

    return "".join(mishear(c) if c.isalnum() and rng.random() < noise else c for c in text)


def call(seed: int, size: int, digit_share: float, noise: float = 0.08, every: int = 12) -> dict[str, list[Utterance]]:
    """References in `digits`, `hangul` and `dual`, and a hypothesis that writes `digit_share` of numbers in digits.

    About one word in `every` is a number. A tenth of those are misheard, and some words and turns are lost.
    """
    # Noise has its own generator, so a seed gives the same speech whatever the hypothesis's style.
    rng, noise_rng = random.Random(seed), random.Random(-seed - 1)
    sides: dict[str, list[Utterance]] = {"digits": [], "hangul": [], "dual": [], "hypothesis": []}
    while size > 0:
        words: list[tuple[str, str, str, str]] = []
        for _ in range(rng.randint(2, 16)):
            if rng.randrange(every):
                word = heard = rng.choice(PROSE)
                forms = word, word, word
            else:
                said, misheard = rng.choice((amount, serial, small_number, small_number))(rng)
                ending, written = rng.choice(ENDINGS), rng.choice(said.written[:2])
                forms = written + ending, said.spoken + ending, f"({written})/({said.spoken}){ending}"
                phrase = misheard if rng.random() < 0.1 else said
                in_digits = rng.choice(phrase.written)
                heard = (in_digits if rng.random() < digit_share else phrase.spoken) + ending
            words.append((*forms, garble(heard, noise_rng, noise) if rng.random() > 0.02 else ""))
        speaker = rng.choice("AB")
        for name, text in zip(sides, map(" ".join, zip(*words, strict=True)), strict=True):
            if name != "hypothesis":
                sides[name].append(Utterance(text, speaker))
            elif rng.random() > 0.01:
                sides[name].append(Utterance(text, speaker if rng.random() > 0.05 else rng.choice("AB")))
        size -= len(sides["hangul"][-1].text.replace(" ", ""))
    return sides


def measure(
    reference: list[Utterance], hypothesis: list[Utterance], **options: Any
) -> tuple[Score, Score, tuple[float, float]]:
    """The strict score, the adjusted score, and the CPU seconds that each took."""
    settings, meter = Settings(**options), ErrorRateCalculator()
    started = time.process_time()
    strict = meter.calculate(
        *(TokenizedTranscript(side, Normalizer(settings)) for side in (reference, hypothesis)), settings
    )
    measured = time.process_time()
    return strict, apply_notation(strict, meter), (measured - started, time.process_time() - measured)


def report_gaps(calls: int = 20) -> None:
    print("Reference in digits less reference in Hangul, in points: strict mean | mean, worst call, cp mean")
    for unit in "char", "word":
        for digit_share in 0.0, 0.5, 1.0:
            gaps = []
            for seed in range(calls):
                sides = call(seed, 2000, digit_share)
                digits, hangul = (
                    measure(sides[name], sides["hypothesis"], numbers=True, unit=unit) for name in ("digits", "hangul")
                )
                pairs = (
                    (digits[0].plain, hangul[0].plain),
                    (digits[1].plain, hangul[1].plain),
                    (digits[1].cp, hangul[1].cp),
                )
                gaps.append([100 * (a.errors / a.length - b.errors / b.length) for a, b in pairs])
            strict, plain, cp = zip(*gaps, strict=True)
            print(
                f"  {unit}, {digit_share:4.0%} of the hypothesis's numbers in digits: {mean(strict):+6.2f} | "
                f"{mean(plain):+.2f}, {max(plain, key=abs):+.2f}, {mean(cp):+.2f}"
            )


def report_speed() -> None:
    print("CPU seconds: the strict score + what the option adds")
    for size in 40_000, 200_000:
        sides = call(0, size, digit_share=0.0)
        digits, hypothesis = sides["digits"], sides["hypothesis"]
        unbroken = [[Utterance("".join(u.text for u in side).replace(" ", ""))] for side in (digits, hypothesis)]
        print(f"  {size:,} characters, {sum(u.text.count(')/(') for u in sides['dual']):,} numbers")
        numbers = {"numbers": True}
        runs: dict[str, tuple[list[Utterance], list[Utterance], dict[str, Any]]] = {
            "numbers": (digits, hypothesis, numbers),
            "numbers, digits on both sides": (digits, call(0, size, 1.0)["hypothesis"], numbers),
            "numbers, by word": (digits, hypothesis, {**numbers, "unit": "word"}),
            "numbers, no speakers in the hypothesis": (digits, [Utterance(u.text) for u in hypothesis], numbers),
            "numbers, one utterance without spaces": (unbroken[0], unbroken[1], numbers),
            "markup either": (sides["dual"], hypothesis, {"markup": "either"}),
            "markup either and numbers": (sides["dual"], hypothesis, {**numbers, "markup": "either"}),
            "equivalents": (sides["hangul"], hypothesis, {"equivalents": (("네", "예"), ("카드", "card"))}),
        }
        for name, (reference, other, options) in runs.items():
            print("    {}: {:.2f} + {:.2f}".format(name, *measure(reference, other, **options)[2]))


def report_growth() -> None:
    seconds = []
    for size in 20_000, 200_000:
        sides = call(0, size, digit_share=0.0)
        said = sides["hypothesis"]
        hypothesis = said[: len(said) * 35 // 100] + said[len(said) * 65 // 100 :]
        seconds.append(min(sum(measure(sides["digits"], hypothesis, numbers=True)[2]) for _ in range(3)))
    print("Numbers with 30% missing: {:.2f} s at 20,000 and {:.2f} s at 200,000".format(*seconds), end=", ")
    print(f"{seconds[1] / seconds[0]:.1f} times")


if __name__ == "__main__":
    report_gaps()
    report_speed()
    report_growth()
