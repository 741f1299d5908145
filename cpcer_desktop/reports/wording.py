"""How numbers, settings and names are put into words, the same in the window and in every report."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from cpcer_desktop.core.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.core.analysis.aligned_text import FORGIVEN, WRONG_SPEAKER
from cpcer_desktop.core.analysis.frequent import Change
from cpcer_desktop.core.analysis.wrong_speakers import Misattribution, by_turn
from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.problems import InputError, Notice
from cpcer_desktop.core.result import SpeakerPair, Stretch
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.core.statistics import Interval
from cpcer_desktop.core.timing import DiarizationErrors
from cpcer_desktop.formats import FORMAT_NAMES, Document, encoding_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.work.about import About
from cpcer_desktop.work.options import OPTIONS, Option
from cpcer_desktop.work.rules import Rules, format_percent

DASH = "–"
KIND_NAMES = {
    SUBSTITUTION: Message("Substitution"),
    DELETION: Message("Deletion"),
    INSERTION: Message("Insertion"),
    WRONG_SPEAKER: Message("Wrong speaker"),
    FORGIVEN: Message("Forgiven notation"),
}
_NOBODY = About()
_ALWAYS_NAMED = ("unit", "normalization")
_LIMITS = ("threshold", "min_accuracy", "judge", "decide_by", "fail_on")
_QUOTED_CHARACTERS = 14
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Control characters as visible symbols: terminals obey them and spreadsheets reject them."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit].rstrip(" …") + "…"


def unit_name(settings: Settings) -> str:
    return str(OPTIONS["unit"].choices[settings.unit])


def metric_name(settings: Settings, prefix: str = "") -> str:
    return prefix + ("CER" if settings.unit == "char" else "WER")


def hundredths(fraction: float, digits: int = 2) -> Decimal:
    """A fraction in percent, with halves rounded up as spreadsheets do."""
    rounded = Decimal(f"{fraction * 100:.10f}").quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)
    return rounded or abs(rounded)  # never -0.00


def percent(rate: float | None) -> str:
    return DASH if rate is None else f"{hundredths(rate)}%"


def points(difference: float | None) -> str:
    if difference is None:
        return DASH
    rounded = hundredths(difference)
    return f"{rounded:+}%p" if rounded else "0.00%p"


def percent_range(interval: Interval | None) -> str:
    return DASH if interval is None else f"{percent(interval[0])} ~ {percent(interval[1])}"


def threshold_text(threshold: Fraction) -> str:
    return f"{format_percent(threshold)}%"


def p_value_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def clock(seconds: float | None, with_hours: bool = False) -> str:
    if seconds is None:
        return ""
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return "-" * (seconds <= -1) + f"{hours}:" * bool(hours or with_hours) + f"{minute:02}:{second:02}"


def length_text(length: int, settings: Settings) -> str:
    return tr("{count:,} chars", count=length) if settings.unit == "char" else tr("{count:,} words", count=length)


def errors_text(counts: Counts, settings: Settings) -> str:
    return tr("Errors {errors:,} / {length}", errors=counts.errors, length=length_text(counts.length, settings))


def split_text(counts: Counts) -> str:
    return tr(
        "Sub {substitutions:,} · Del {deletions:,} · Ins {insertions:,}",
        substitutions=counts.substitutions,
        deletions=counts.deletions,
        insertions=counts.insertions,
    )


def diarization_texts(der: DiarizationErrors) -> tuple[str, str]:
    return (
        tr("Missed {missed:,.1f} · False alarm {false_alarm:,.1f}", missed=der.missed, false_alarm=der.false_alarm),
        tr("Confusion {confusion:,.1f} / {total:,.1f} s", confusion=der.confusion, total=der.total),
    )


def speaker_name(speaker: str | None) -> str:
    return tr("(no partner)") if speaker is None else printable(speaker) or tr("(unnamed)")


def group_name(name: str) -> str:
    return printable(name) or tr("(no label)")


def speaker_pair_text(pair: SpeakerPair) -> str:
    return f"{speaker_name(pair.reference)} ↔ {speaker_name(pair.hypothesis)}"


def change_text(change: Change) -> str:
    return printable(f"{change[0] or DASH} → {change[1] or DASH}")


def stretch_text(stretch: Stretch) -> str:
    text = tr("Excerpt: lines {first:,} to {last:,}", first=stretch.first_line, last=stretch.last_line)
    return text if stretch.start is None else f"{text} ({clock(stretch.start)} ~ {clock(stretch.end)})"


def _option_text(option: Option, rules: Rules) -> str:
    value = option.get(rules)
    if option.kind == "switch":
        return str(option.label)
    if option.kind == "choice":
        chosen = option.choices[value]
        return str(chosen) if option.section != "contract" else f"{option.label}: {chosen}"
    if option.kind == "choices":
        value = ", ".join(str(name) for key, name in option.choices.items() if key in value)
    elif option.kind == "words":
        value = printable(", ".join(value))
    elif option.kind == "percent":
        value = threshold_text(value)
    elif option.kind == "seconds":
        value = f"{value:g}"
    else:
        return tr("{list}: {count:,}", list=option.label, count=len(value))
    return f"{option.label}: {value}"


def counting_parts(rules: Rules) -> list[str]:
    """All that shaped the counts: the three options that are always in view, and every other that is set."""
    parts = [_option_text(OPTIONS[key], rules) for key in _ALWAYS_NAMED]
    parts += [] if rules.settings.drop_fillers else [tr("Fillers kept")]
    for option in OPTIONS.values():
        # A list or a collar is part of the result even at its default.
        applies = OPTIONS[option.needs].get(rules) if option.needs else option.is_set(rules)
        parts += [_option_text(option, rules)] if applies and option.key not in (*_ALWAYS_NAMED, *_LIMITS) else []
    return parts


def contract_parts(rules: Rules) -> list[str]:
    parts = []
    if rules.threshold is not None:
        metric = metric_name(rules.settings, "cp" if rules.judge == "cp" else "")
        parts.append(f"{limit_text(rules)} ({metric})")
    if rules.fail_on:
        parts.append(_option_text(OPTIONS["fail_on"], rules))
    if rules.has_contract and rules.decide_by == "estimate":
        parts.append(tr("Decided by the sample’s own figure"))
    return parts


def limit_text(rules: Rules) -> str:
    """As it was typed."""
    if rules.threshold is None:
        return ""
    if rules.as_accuracy:
        return tr("Accuracy at least {limit}", limit=threshold_text(100 - rules.threshold))
    return tr("Error rate at most {limit}", limit=threshold_text(rules.threshold))


def rules_text(rules: Rules) -> str:
    text = " · ".join([*counting_parts(rules), *contract_parts(rules)])
    return f"{printable(rules.name)}: {text}" if rules.name else text


def format_text(document: Document) -> str:
    name = str(FORMAT_NAMES[document.format])
    parts = [document.container.upper(), name] if document.container else [name]
    return " · ".join([*parts, *([encoding_name(document.encoding)] if document.encoding else [])])


def problem_text(problem: InputError | Notice, about: About = _NOBODY) -> str:
    return printable(f"{about.side_name(problem.side)}: {problem}" if problem.side else str(problem))


def token_text(text: str) -> str:
    """One side of an error: a dash for nothing, and a visible space."""
    return printable(text).replace(" ", "␣") or DASH


def receiver_name(speaker: str | None, speakers: Sequence[SpeakerPair]) -> str:
    """A speaker of the hypothesis, under its partner's name: “4” says nothing to a reader."""
    partner = next((pair.reference for pair in speakers if pair.hypothesis == speaker), None)
    return speaker_name(speaker) if partner in (None, speaker) else f"{speaker_name(partner)}({speaker_name(speaker)})"


def wrong_speaker_notes(spans: Sequence[Misattribution], speakers: Sequence[SpeakerPair]) -> list[str]:
    notes = []
    for span in by_turn(spans):
        notes.append(
            tr(
                "“{text}”: said by {speaker}, given to {receiver}",
                text=printable(clipped(span.text, _QUOTED_CHARACTERS)),
                speaker=speaker_name(span.reference_speaker),
                receiver=receiver_name(span.hypothesis_speaker, speakers),
            )
        )
    return notes
