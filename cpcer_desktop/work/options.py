"""Every option, declared once. The flags, the rules panel, the rules file and the reports are made from this table."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from cpcer_desktop.core.problems import SIDE_NAMES, InputError
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.formats.user_files import read_equivalents
from cpcer_desktop.i18n import Message
from cpcer_desktop.system.saving import protect
from cpcer_desktop.work.option_values import CODECS, Choices, FileReader, Kind, Rows
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.terms_file import read_terms

Section = Literal["tokens", "notation", "scope", "timing", "contract"]

SECTIONS: dict[Section, Message] = {
    "tokens": Message("What is counted"),
    "notation": Message("Notation to accept"),
    "scope": Message("What is compared"),
    "timing": Message("Timing"),
    "contract": Message("Pass and fail"),
}
_IN_SETTINGS = {own.name for own in fields(Settings)}


@dataclass(frozen=True)
class Option:
    """`key` names a field of `Settings` or `Rules`. It applies only while the switch named by `needs` is on.

    The flag of an option with a `read_file` takes a file's name.
    """

    key: str
    section: Section
    kind: Kind
    label: Message
    help: Message
    choices: Choices = field(default_factory=dict)
    needs: str | None = None
    read_file: FileReader | None = None
    has_flag: bool = True

    @property
    def flag(self) -> str:
        return "--" + self.key.replace("_", "-")

    def get(self, rules: Rules) -> Any:
        return getattr(rules.settings if self.key in _IN_SETTINGS else rules, self.key)

    def put(self, rules: Rules, value: Any) -> Rules:
        if self.key in _IN_SETTINGS:
            return replace(rules, settings=replace(rules.settings, **{self.key: value}))
        return replace(rules, **{self.key: value})

    def is_set(self, rules: Rules) -> bool:
        """Whether it applies and differs from the default."""
        return self.get(rules) != self.get(DEFAULT_RULES) and (not self.needs or OPTIONS[self.needs].get(rules))

    def parse(self, text: str) -> Any:
        """The value that a flag's argument, or a typed field, stands for."""
        if self.read_file:
            protect([Path(text)])
            return self.read_file(Path(text))
        return self.from_rows([[text]])

    def to_rows(self, rules: Rules) -> Rows:
        return CODECS[self.kind].write(self.get(rules))

    def from_rows(self, rows: Rows) -> Any:
        return CODECS[self.kind].read(rows, self.choices)


class _NoSpeakers(Option):
    def parse(self, text: str) -> Any:
        return super().parse("ref,hyp" if text == "both" else text)


class _Threshold(Option):
    def get(self, rules: Rules) -> Any:
        return None if rules.as_accuracy else rules.threshold

    def put(self, rules: Rules, value: Any) -> Rules:
        return replace(rules, threshold=value, as_accuracy=False)


class _MinAccuracy(Option):
    """The same limit, as contracts write it."""

    def get(self, rules: Rules) -> Any:
        return 100 - rules.threshold if rules.as_accuracy and rules.threshold is not None else None

    def put(self, rules: Rules, value: Any) -> Rules:
        if value is not None and value > 100:
            raise InputError("bad_option", Message("An accuracy cannot be over 100%."))
        return replace(rules, threshold=None if value is None else 100 - value, as_accuracy=True)


DEFAULT_RULES = Rules()

_DECLARED = (
    Option(
        "unit",
        "tokens",
        "choice",
        Message("Unit"),
        Message("Score characters, or words between spaces."),
        {"char": Message("Characters"), "word": Message("Words")},
    ),
    Option(
        "normalization",
        "tokens",
        "choice",
        Message("Normalization"),
        Message("What is removed before counting."),
        {
            "basic": Message("Hangul, A–Z, digits"),
            "letters": Message("All letters"),
            "none": Message("No normalization"),
        },
    ),
    Option("drop_fillers", "tokens", "switch", Message("Drop fillers"), Message("Drop words such as 음 and 어.")),
    Option("fillers", "tokens", "words", Message("Filler list"), Message("The words to drop."), needs="drop_fillers"),
    Option(
        "numbers",
        "notation",
        "switch",
        Message("Numbers equal their readings"),
        Message("Digits equal their Korean readings: 3개 and 세 개."),
    ),
    Option(
        "foreign_words",
        "notation",
        "switch",
        Message("Accept foreign spellings"),
        Message("Latin letters equal their Korean names (UN, 유엔), and a bracketed original may be left out."),
    ),
    Option(
        "ignore_spacing",
        "notation",
        "switch",
        Message("Ignore spacing"),
        Message("With the word unit, spacing alone is no error."),
    ),
    Option(
        "markup",
        "notation",
        "choice",
        Message("Transcription marks"),
        Message("How marks such as (3개)/(세 개) and [웃음] are read."),
        {
            "keep": Message("Marks scored as text"),
            "written": Message("Marks: written form"),
            "spoken": Message("Marks: spoken form"),
            "either": Message("Marks: either form"),
        },
    ),
    Option(
        "equivalents",
        "notation",
        "groups",
        Message("Equivalent spellings"),
        Message("Spellings that count as equal, one group a line."),
        read_file=read_equivalents,
    ),
    Option(
        "excerpt",
        "scope",
        "switch",
        Message("Score as an excerpt"),
        Message("The reference is a sample: the hypothesis is cut to what it covers."),
    ),
    Option(
        "by_utterance",
        "scope",
        "switch",
        Message("Score sentence by sentence"),
        Message("Each id, or each line, is aligned on its own, as in papers."),
    ),
    Option(
        "speakers_by_name",
        "scope",
        "switch",
        Message("Match speakers by name"),
        Message("Speakers of the same name are partners, so exchanged names count as errors."),
    ),
    _NoSpeakers(
        "no_speakers",
        "scope",
        "choices",
        Message("No speakers"),
        Message("Look for no speaker labels: words before a colon are speech."),
        {str(side): name for side, name in SIDE_NAMES.items()},
    ),
    Option(
        "layouts",
        "scope",
        "lines",
        Message("Taught layouts"),
        Message("Layouts of this client’s files that no reader knows."),
        has_flag=False,
    ),
    Option(
        "timed",
        "timing",
        "switch",
        Message("Score timing (tcpCER, DER)"),
        Message("Also score when each word was said. Both sides need times."),
    ),
    Option(
        "collar",
        "timing",
        "seconds",
        Message("Collar in seconds"),
        Message("How far tcpCER lets a token be from its time. DER has no collar."),
        needs="timed",
    ),
    _Threshold(
        "threshold", "contract", "percent", Message("Error rate at most"), Message("The highest rate that passes.")
    ),
    _MinAccuracy(
        "min_accuracy",
        "contract",
        "percent",
        Message("Accuracy at least"),
        Message("The limit as contracts write it: 95 allows 5% errors."),
    ),
    Option(
        "judge",
        "contract",
        "choice",
        Message("Rate to judge"),
        Message("The rate that the limit applies to."),
        {"cp": Message("With speakers"), "plain": Message("Text only")},
    ),
    Option(
        "decide_by",
        "contract",
        "choice",
        Message("Decide by"),
        Message("A sample or an excerpt can fail a delivery, but passes it only if the contract goes by its figure."),
        {"confidence": Message("Sure result"), "estimate": Message("Sample’s figure")},
    ),
    Option(
        "fail_on",
        "contract",
        "choices",
        Message("Fail a file for"),
        Message("Any of these fails a file, whatever its rate."),
        {"numbers": Message("Changed number"), "terms": Message("Missed term"), "names": Message("Swapped names")},
    ),
    Option(
        "terms",
        "contract",
        "lines",
        Message("Terms"),
        Message("Product names, people and the like, one a line."),
        read_file=read_terms,
    ),
    Option(
        "missing",
        "contract",
        "choice",
        Message("Missing results"),
        Message("What a reference without a result counts as."),
        {"skip": Message("Leave out"), "empty": Message("Count as empty")},
    ),
)

OPTIONS = {option.key: option for option in _DECLARED}
