"""The guard's two sets: layouts written out in several ways, and ordinary speech in several formats.

`python -m tests.formats.parse_check_cases` measures the guard on the pair of files on which it is not tuned.
"""

import json
import re
from collections import Counter
from itertools import cycle, islice

from cpcer_desktop.formats.template_inference import propose_template
from cpcer_desktop.scoring.problems import InputError
from tests.formats.helpers import DATA, read

CODES = "unread_structure", "unsaid_text"
SENTENCES = [
    "오늘 회의를 시작하겠습니다",
    "네, 안건부터 보겠습니다.",
    "첫 번째 안건은 예산입니다",
    "그건 이미 확정되지 않았나요?",
    "아니요",
    "지난달보다 3% 늘어서 다시 봐야 해요",
    "자료는 어제 메일로 보내 드렸는데",
    "아직 못 읽어 봤어",
    "그럼 10분만 쉬었다가 이어서 하죠",
    "좋습니다",
    "현장 의견도 한번 들어 보면 좋겠고",
]
CASTS = {
    "short": (["민수", "지영"], 4),
    "unusual names": (["가온", "누리", "가온", "Ravi", "누리"], 12),
    "long": (["김 과장", "상담사", "김 과장", "박지영", "상담사", "상담사"], 29),
}
ENGLISH = [
    "Let's get started.",
    "Yes, the agenda first.",
    "The first item is the budget.",
    "Wasn't that settled already?",
    "No.",
    "It is up 3% on last month, so we should look again.",
    "I sent the figures yesterday.",
    "Sorry, I haven't read them.",
    "Then take ten minutes and we'll go on.",
    "Fine by me.",
    "Somebody should ask the staff too.",
]
ENGLISH_NAMES = {"민수": "Maria Lopez", "지영": "Sam Clark", "가온": "Oyelaran", "누리": "Tuva", "김 과장": "Dr. Kim"}
ENGLISH_NAMES |= {"Ravi": "Ravi", "상담사": "Agent", "박지영": "Jane Park"}


def entries(name, separator):
    """What follows a file's opening explanation."""
    return (DATA / "guard" / name).read_text("utf-8").split("\n\n", 1)[1].strip("\n").split(separator)


def written_out(layout, cast):
    """The text, and what each person says in it. In the long one, every third turn runs over two lines.

    After ` §§ `, a layout may have `english`, and lines that stand `above=`, `between=` or `below=` the turns.
    """
    turn, *options = layout.replace(r"\n", "\n").replace(r"\t", "\t").split(" §§ ")
    extras = dict(option.partition("=")[::2] for option in options)
    names, count = CASTS[cast]
    names, sentences = (map(ENGLISH_NAMES.get, names), ENGLISH) if "english" in extras else (names, SENTENCES)
    lines, spoken = [], []
    for n, (name, text) in enumerate(islice(zip(cycle(names), cycle(sentences)), count)):
        if cast == "long" and n % 3 == 2:
            text += "\n" + sentences[n * 5 % len(sentences)]
        times = {"t": 2 * n + 1, "e": 2 * n + 2, "mm": "00", "ss": f"{2 * n + 1:02}"}
        lines.append(turn.format(n=n + 1, name=name, text=text, **times))
        spoken.append((name, text))
    lines.insert(count // 2, extras.get("between"))
    return "\n".join(filter(None, [extras.get("above"), *lines, extras.get("below")])), spoken


def outcome(layout, cast, /, **options):
    text, spoken = written_out(layout, cast)
    try:
        transcript = read(text, **options).transcript
    except InputError:
        return "refused"
    if any(notice.code in CODES for notice in transcript.notices):
        return "noticed"
    speech = "".join(utterance.text for utterance in transcript.in_scoring_order())
    voices = len({name for name, _ in spoken}) if "{name}" in layout else 1
    if re.sub(r"\W", "", speech) == re.sub(r"\W", "", "".join(text for _, text in spoken)):
        return "read" if max(len(transcript.speakers), 1) == voices else "misread"
    return "misread"


def in_formats(text):
    lines = text.split("\n")
    return {
        "prose": text,
        "txt": "\n".join(f"화자{n % 2 + 1}: {line}" for n, line in enumerate(lines)),
        "srt": "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{line}\n\n" for n, line in enumerate(lines, 1)),
        "json": json.dumps({"segments": [{"text": line} for line in lines]}, ensure_ascii=False, indent=1),
        "kaldi": "\n".join(f"utt_{n:03} {line}" for n, line in enumerate(lines)),
    }


def raised(text):
    return [notice for notice in read(text).recordings[0].notices if notice.code in CODES]


def needless_notices(text):
    """A dialogue has its own labels. Other speech is tried in every format."""
    texts = [text] if re.match(r"\w+: ", text) else in_formats(text).values()
    return {notice.code for variant in texts for notice in raised(variant)}


def measure():
    layouts = entries("layouts-8.txt", "\n")
    strays = [layout for layout in layouts if "between=" in layout or "below=" in layout]
    turns = {(layout, cast): outcome(layout, cast) for layout in layouts if layout not in strays for cast in CASTS}
    proposals = {case: propose_template(written_out(*case)[0]) for case in turns if turns[case] == "noticed"}
    speech = entries("speech-8.txt", "\n\n")
    print("Layouts:", dict(Counter(turns.values())))
    print("Stray lines:", dict(Counter(outcome(layout, cast) for layout in strays for cast in CASTS)))
    print(
        "Proposals:",
        dict(Counter(outcome(*case, layout=layout) if layout else "none" for case, layout in proposals.items())),
    )
    print(
        "Needless notices:",
        dict(Counter(code for text in speech for code in needless_notices(text))),
        "of",
        len(speech),
    )


if __name__ == "__main__":
    measure()
