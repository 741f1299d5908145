"""Declare every option once, and read and write the options as a rules file.

The flags, the rules panel and the reports are all made from `OPTIONS`. A rules file is a table that Notepad and Excel
can open, with a key and then its value on each row (see docs/stored-files.md).
"""

import csv
import io
import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from cpcer_desktop.formats.safe_write import protect_inputs, write_safely
from cpcer_desktop.formats.user_files import NumberedRows, error_with_file_name, read_equivalents, read_rows
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.rules import Rules, format_percent, parse_percent
from cpcer_desktop.project.user_tables import escape_formula, read_terms, unescape_formula
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.personal_data import Category
from cpcer_desktop.scoring.problems import SIDE_NAMES, InputError
from cpcer_desktop.scoring.settings import Settings, parse_fillers

OptionKind = Literal[
    "switch", "choice", "choices", "seconds", "percent", "words", "lines", "groups", "signs", "pairs", "count"
]
Choices = Mapping[str, Message]
OptionRows = Sequence[Sequence[str]]

_YES, _NO = ("yes", "true", "on", "1", "예"), ("no", "false", "off", "0", "아니요", "아니오")


class OptionCodec(NamedTuple):
    """Converts an option's value to and from rows of cells. A list takes a row for each item."""

    write: Callable[[Any], OptionRows]
    read: Callable[[OptionRows, Choices], Any]


def _single_cell(rows: OptionRows) -> str:
    cells = [cell for row in rows for cell in row]
    if len(cells) > 1:
        raise InputError("bad_option", Message("One value is needed, not “{text}”.", text=", ".join(cells)))
    return "".join(cells)


def _one_of(text: str, choices: Sequence[str]) -> str:
    if (choice := text.strip().lower()) not in choices:
        raise InputError("bad_option", Message("“{text}” is not one of: {known}", text=text, known=", ".join(choices)))
    return choice


def _parse_words(rows: OptionRows) -> tuple[str, ...]:
    return parse_fillers(" ".join(cell for row in rows for cell in row))


def _parse_seconds(text: str) -> float:
    try:
        if math.isfinite(value := float(text)) and value >= 0:
            return value
    except ValueError:
        pass
    raise InputError("bad_option", Message("“{text}” is not zero or more seconds", text=text))


def _parse_percent_option(text: str) -> Fraction:
    if (value := parse_percent(text)) is None:
        raise InputError("bad_option", Message("“{text}” is not a percentage such as 12.5", text=text))
    return value


def _parse_count(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,9})(?:\.0)?", text.strip() or "0")):
        raise InputError("bad_option", Message("“{text}” is not a whole number.", text=text))
    return int(match[1])


def _parse_pairs(rows: OptionRows) -> tuple[tuple[str, str], ...]:
    """Parse rows that each have two cells, or one cell as people type it: `컨텐츠 → 콘텐츠`."""
    pairs: dict[str, str] = {}
    for row in filter(None, rows):
        cells = row if len(row) > 1 else re.split(r"\s*(?:→|[-=]?>|=|\t)\s*|,\s*(?!.*[→>=\t])", row[0].strip())
        if len(cells) != 2 or not all(cell.strip("* ") for cell in cells) or cells[0] == cells[1]:
            text = Message("“{text}” is not a pair of two different entries.", text=", ".join(row))
            raise InputError("bad_option", text)
        if pairs.setdefault(cells[0], cells[1]) != cells[1]:
            raise InputError("bad_option", Message("“{text}” has two different replacements.", text=cells[0]))
    return tuple(pairs.items())


CODECS: dict[OptionKind, OptionCodec] = {
    "switch": OptionCodec(
        lambda on: [["yes" if on else "no"]], lambda rows, _: _one_of(_single_cell(rows), _YES + _NO) in _YES
    ),
    "choice": OptionCodec(lambda choice: [[choice]], lambda rows, choices: _one_of(_single_cell(rows), list(choices))),
    "choices": OptionCodec(
        lambda chosen: [sorted(chosen)],
        lambda rows, choices: frozenset(_one_of(word, list(choices)) for word in _parse_words(rows)),
    ),
    "seconds": OptionCodec(
        lambda seconds: [[repr(float(seconds))]], lambda rows, _: _parse_seconds(_single_cell(rows))
    ),
    "percent": OptionCodec(
        lambda percent: [] if percent is None else [[format_percent(percent)]],
        lambda rows, _: _parse_percent_option(text) if (text := _single_cell(rows)) else None,
    ),
    "words": OptionCodec(lambda words: [words], lambda rows, _: _parse_words(rows)),
    "lines": OptionCodec(
        lambda lines: [[line] for line in lines],
        lambda rows, _: tuple(dict.fromkeys(cell for row in rows for cell in row)),
    ),
    "groups": OptionCodec(list, lambda rows, _: tuple(tuple(row) for row in rows if row)),
    # An empty list keeps its row, or reading the file would bring back the preset's.
    "signs": OptionCodec(
        lambda signs: [signs], lambda rows, _: tuple(dict.fromkeys(" ".join(chain.from_iterable(rows)).split()))
    ),
    "pairs": OptionCodec(lambda pairs: list(pairs) or [[]], lambda rows, _: _parse_pairs(rows)),
    "count": OptionCodec(lambda count: [[str(count)]], lambda rows, _: _parse_count(_single_cell(rows))),
}

FileReader = Callable[[Path], Any]


Section = Literal["tokens", "notation", "scope", "timing", "contract", "guideline"]

SECTIONS: dict[Section, Message] = {
    "tokens": Message("What is counted"),
    "notation": Message("Notation to accept"),
    "scope": Message("What is compared"),
    "timing": Message("Timing"),
    "contract": Message("Pass and fail"),
    "guideline": Message("Guideline"),
}
_IN_SETTINGS = {setting.name for setting in fields(Settings)}


@dataclass(frozen=True)
class Option:
    """One option, whose `key` names a field of `Settings` or `Rules`.

    It applies only while the switch named by `needs` is on. If it has a `read_file`, its flag takes a file name.
    """

    key: str
    section: Section
    kind: OptionKind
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

    def with_value(self, rules: Rules, value: Any) -> Rules:
        """Return a copy of the rules with this option set to `value`."""
        if self.key in _IN_SETTINGS:
            return replace(rules, settings=replace(rules.settings, **{self.key: value}))
        return replace(rules, **{self.key: value})

    def is_set(self, rules: Rules) -> bool:
        """Return whether the option applies and differs from its default, which may be that of the chosen preset."""
        default = preset_rules(rules.guideline.preset) if self.key in _HOUSE_STYLE else DEFAULT_RULES
        return self.get(rules) != self.get(default) and (not self.needs or OPTIONS[self.needs].get(rules))

    def parse(self, text: str) -> Any:
        """Return the value that a flag's argument or a typed field stands for."""
        if self.read_file:
            protect_inputs([Path(text)])
            return self.read_file(Path(text))
        return self.from_rows([[text]])

    def to_rows(self, rules: Rules) -> OptionRows:
        return CODECS[self.kind].write(self.get(rules))

    def from_rows(self, rows: OptionRows) -> Any:
        return CODECS[self.kind].read(rows, self.choices)


class _NoSpeakers(Option):
    def parse(self, text: str) -> Any:
        return super().parse("ref,hyp" if text == "both" else text)


class _Threshold(Option):
    def get(self, rules: Rules) -> Any:
        return None if rules.as_accuracy else rules.threshold

    def with_value(self, rules: Rules, value: Any) -> Rules:
        return replace(rules, threshold=value, as_accuracy=False)


class _MinAccuracy(Option):
    """The error-rate limit written as a minimum accuracy, as contracts do."""

    def get(self, rules: Rules) -> Any:
        return 100 - rules.threshold if rules.as_accuracy and rules.threshold is not None else None

    def with_value(self, rules: Rules, value: Any) -> Rules:
        if value is not None and value > 100:
            raise InputError("bad_option", Message("An accuracy cannot be over 100%."))
        return replace(rules, threshold=None if value is None else 100 - value, as_accuracy=True)


class _Preset(Option):
    """The choice of a guideline. It sets the house style, and leaves the client's speakers, spellings and limits."""

    def get(self, rules: Rules) -> Any:
        return rules.guideline.preset

    def with_value(self, rules: Rules, value: Any) -> Rules:
        preset = preset_rules(value)
        for option in (OPTIONS[key] for key in _HOUSE_STYLE):
            rules = option.with_value(rules, option.get(preset))
        return _with_preset_name(rules, value)


class _GuidelineDetail(Option):
    """An option whose `key` names a field of `Guideline`."""

    def get(self, rules: Rules) -> Any:
        return getattr(rules.guideline, self.key)

    def with_value(self, rules: Rules, value: Any) -> Rules:
        for category, _ in value if self.key == "masks" else ():
            if category not in (known := get_args(Category)):
                text = Message("“{text}” is not one of: {known}", text=category, known=", ".join(known))
                raise InputError("bad_option", text)
        # Whoever lists spellings or speakers wants them checked.
        preset = "general" if value and rules.guideline.preset == "none" else rules.guideline.preset
        return replace(rules, guideline=replace(rules.guideline, preset=preset, **{self.key: value}))


def _with_preset_name(rules: Rules, name: str) -> Rules:
    return replace(rules, guideline=replace(rules.guideline, preset=name))


def _guideline_detail(key: str, kind: OptionKind, label: Message, help: Message) -> Option:
    return _GuidelineDetail(key, "guideline", kind, label, help, has_flag=False)


_HOUSE_STYLE = ("dual_order", "numbers_in_pairs", "tags", "characters", "masks")
PRESETS_FOLDER = Path(__file__).with_name("guidelines")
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
        "list_unscored",
        "scope",
        "switch",
        Message("List unscored differences"),
        Message("Differences of spacing, punctuation and notation are listed, to be settled. No figure changes."),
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
        {"numbers": Message("Changed number"), "terms": Message("Missed term"), "names": Message("Swapped names")}
        | {kind: detector.label for kind, detector in CHECKS.items()},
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
    _Preset(
        "guideline",
        "guideline",
        "choice",
        Message("Guideline"),
        Message(
            "Check brackets, speakers, turns and unmasked personal data, but not names or addresses. "
            "ETRI and NIKL are starting points that follow second-hand descriptions."
        ),
        {
            "none": Message("Only without a reference"),
            "general": Message("General"),
            "etri": Message("ETRI (AI Hub)"),
            "nikl": Message("NIKL"),
        },
    ),
    Option(
        "dual_order",
        "guideline",
        "choice",
        Message("Dual notation"),
        Message("Which half of a pair comes first. Reading marks as written or spoken follows it too."),
        {
            "any": Message("Any order, not checked"),
            "written_first": Message("Written first: (3시)/(세 시)"),
            "spoken_first": Message("Spoken first: (세 시)/(3시)"),
        },
    ),
    _guideline_detail(
        "numbers_in_pairs",
        "switch",
        Message("Digits only in dual notation"),
        Message("Report digits that stand outside a pair."),
    ),
    _guideline_detail("tags", "signs", Message("Allowed tags"), Message("Report any other tag. … stands for words.")),
    _guideline_detail(
        "characters",
        "signs",
        Message("Allowed characters"),
        Message("Report any other character. Write a range as 가-힣."),
    ),
    _guideline_detail(
        "masks",
        "pairs",
        Message("Masking tags"),
        Message("The tag that replaces a phone, card, resident_number or email, in place of asterisks."),
    ),
    _guideline_detail("speakers", "lines", Message("Speaker list"), Message("Report any other speaker. One a line.")),
    _guideline_detail(
        "spellings",
        "pairs",
        Message("Wrong and right spellings"),
        Message("A wrong spelling is a whole word with any particles. Write *됬* to find it inside words too."),
    ),
    _guideline_detail(
        "longest_seconds", "seconds", Message("Longest segment in seconds"), Message("Zero sets no limit.")
    ),
    _guideline_detail(
        "longest_characters", "count", Message("Longest segment in characters"), Message("Zero sets no limit.")
    ),
)

OPTIONS = {option.key: option for option in _DECLARED}


RULES_FILE_SUFFIX = ".cpcer-rules"
RULES_FILE_FORMAT = 1
_SIGNATURE = "cpcer_rules"
_LIMITS = ("threshold", "min_accuracy")


def rules_to_rows(rules: Rules) -> list[list[str]]:
    """Return the rules as rows. Defaults are written too, so a file keeps its meaning if a default changes."""
    rows = [["name", rules.name]] if rules.name else []
    return rows + [[option.key, *cells] for option in stated_options(rules) for cells in option.to_rows(rules)]


def stated_options(rules: Rules) -> list[Option]:
    """Return the options that a file or a report states: all that bear on the result, and a guideline if it is set."""
    of_guideline = [option for option in OPTIONS.values() if option.section == "guideline"]
    has_guideline = any(option.is_set(rules) for option in of_guideline)
    options = [option for option in OPTIONS.values() if option.key != "list_unscored" or rules.list_unscored]
    return [option for option in options if has_guideline or option.section != "guideline"]


@cache
def preset_rules(name: str) -> Rules:
    """Return the rules in a guideline's preset, which is a rules file that comes with the program."""
    if name == "none":
        return DEFAULT_RULES
    rows = _below_signature(read_rows(PRESETS_FOLDER / f"{name}{RULES_FILE_SUFFIX}", ",")[None])
    return _with_preset_name(rules_from_rows(row for row in rows if row[1][0] != "guideline"), name)


def rules_from_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Rules:
    """Build rules from numbered rows. An unknown key is refused, since skipping it could pass a bad file."""
    lines: dict[str, list[int]] = {}
    values: dict[str, list[list[str]]] = {}
    for line, (key, *cells) in rows:
        lines.setdefault(_option_key(key), []).append(line)
        values.setdefault(_option_key(key), []).append([cell for cell in cells if cell])
    rules = Rules(name=" ".join(chain.from_iterable(values.pop("name", []))))
    limits = [key for key in _LIMITS if any(values.get(key, []))]
    if len(limits) > 1:
        text = Message("The limit is given both as an error rate and as an accuracy. Keep one.")
        raise InputError("two_limits", text, lines[limits[1]][0])
    # The preset comes first, wherever its row stands, so that the other rows change it.
    for key in sorted(values, key=lambda key: key != "guideline"):
        if key not in OPTIONS:
            text = Message("“{name}” is not a rule that this version knows.", name=key)
            raise InputError("unknown_rule", text, lines[key][0])
        if key in limits or key not in _LIMITS:
            rules = _with_rows(rules, OPTIONS[key], values[key], lines[key])
    if "guideline" in values:  # A guideline that is switched off keeps its lists.
        rules = _with_preset_name(rules, OPTIONS["guideline"].from_rows(values["guideline"]))
    return rules


def _with_rows(rules: Rules, option: Option, rows: OptionRows, lines: Sequence[int]) -> Rules:
    """Set an option from its rows. An error names the line of the first row that cannot be accepted."""

    def error_in(count: int) -> InputError | None:
        try:
            option.with_value(rules, option.from_rows(rows[:count]))
        except InputError as error:
            return InputError(error.code, error.text, lines[count - 1])
        return None

    try:
        return option.with_value(rules, option.from_rows(rows))
    except InputError as error:
        counts = range(1, len(rows) + 1)
        raise error_in(counts[bisect_left(counts, True, key=lambda count: bool(error_in(count)))]) or error from None


def read_rules(path: Path) -> Rules:
    """Read a rules file. Rules without a name are named after the file."""
    protect_inputs([path])
    rows = [(line, list(filter(None, cells))) for sheet in read_rows(path).values() for line, cells in sheet]
    try:
        rules = rules_from_rows(_below_signature(rows))
    except InputError as error:
        raise error_with_file_name(path, error) from None
    return rules if rules.name else replace(rules, name=path.stem)


def write_rules(rules: Rules, path: Path) -> None:
    """Write a rules file. It may replace another rules file, but no other input."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [["cpcer-rules", str(RULES_FILE_FORMAT)], *([*map(escape_formula, row)] for row in rules_to_rows(rules))]
    )
    data = text.getvalue().encode("utf-8-sig", "replace")
    write_safely(
        path,
        lambda draft: draft.write_bytes(data),
        may_replace=path if path.suffix.lower() == RULES_FILE_SUFFIX else None,
    )


def _option_key(cell: str) -> str:
    return "_".join(unicodedata.normalize("NFKC", cell).lower().replace("-", " ").split())


def _below_signature(rows: NumberedRows) -> NumberedRows:
    for index, (line, cells) in enumerate(rows):
        if _option_key(cells[0]) == _SIGNATURE and len(cells) > 1:
            if cells[1].removesuffix(".0") != str(RULES_FILE_FORMAT):
                text = Message("These rules come from a newer version of the program, which is needed to use them.")
                raise InputError("newer_rules", text, line)
            return [
                (n, [*map(unescape_formula, cells)]) for n, cells in rows[index + 1 :] if not cells[0].startswith("#")
            ]
    raise InputError("not_rules", Message("This is not a rules file: it has no row “cpcer-rules,1”."))
