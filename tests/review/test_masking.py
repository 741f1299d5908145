"""However a hypothesis garbles the reference's personal data, no quotation of it is left in a result."""

import random
import re
from dataclasses import replace

import pytest

from cpcer_desktop import Settings
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.file_result import DetailLevel
from cpcer_desktop.project.options import preset_rules
from cpcer_desktop.reports.html_parts import alignment_html
from tests.project.helpers import pair_of

WORDS = ["네", "번호는", "맞습니다", "확인", "감사합니다", "(웃음)", "그럼", "고객님"]
SECRETS = [
    "010-7797-9779",
    "01077979779예요",
    "770707-2779797",
    "(010-7797-9779)/(공일공 칠칠구칠 구칠칠구)",
    "q7@qq.kr",
]
SETTINGS = [
    Settings(),
    Settings(unit="word"),
    Settings(normalization="none"),
    Settings(unit="word", ignore_spacing=True),
    Settings(numbers=True, markup="either"),
    Settings(drop_fillers=True, markup="spoken"),
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_no_piece_of_personal_data_is_quoted(settings):
    rng = random.Random(7)
    for _ in range(60):
        turns = [rng.choices(WORDS, k=rng.randint(1, 4)) for _ in range(3)]
        turn = rng.choice(turns)
        turn.insert(rng.randint(0, len(turn)), rng.choice(SECRETS))
        texts = [" ".join(words) for words in turns]
        garbled = ["".join(rng.choice(["", "가", c + c, " "]) if rng.random() < 0.08 else c for c in t) for t in texts]
        sides = ["\n".join(f"화자{n % 2}: {text}" for n, text in enumerate(side)) for side in (texts, garbled)]
        rng.shuffle(sides)
        inspection = inspect_job(pair_of(*sides, replace(preset_rules("general"), settings=settings)).job())
        result = inspection.to_result(DetailLevel.ERRORS)
        breakdown = result.summary.breakdown
        quotations = [
            *(text for one in result.findings for text in (one.reference, one.hypothesis, one.excerpt)),
            *(text for number in breakdown.changed_numbers for text in number[:2]),
            *(text for error in breakdown.frequent for text in (*error.change, error.context)),
            *(span.text for span in breakdown.misattributed),
            *result.summary.changes,
            re.sub("<table.*</table>|<[^>]*>", "", alignment_html(inspection.reported_score, breakdown)),
        ]
        assert not re.findall("[79q칠구]{2,}", "\n".join(quotations)), sides
