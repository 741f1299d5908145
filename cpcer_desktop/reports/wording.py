"""Put numbers, settings and names into words, in the same way for the window and every report."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from cpcer_desktop.formats import FORMAT_NAMES, Document, encoding_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.options import OPTIONS, Option
from cpcer_desktop.project.rules import ReportMetadata, Rules, format_percent
from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER
from cpcer_desktop.review.differences import WordChange
from cpcer_desktop.review.guideline import Guideline
from cpcer_desktop.review.wrong_speakers import Misattribution, merge_by_turn
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError, Notice
from cpcer_desktop.scoring.result import DiarizationErrors, ScoredSegment, SpeakerPair
from cpcer_desktop.scoring.settings import Settings
from cpcer_desktop.scoring.statistics import Interval

DASH = "–"
KIND_NAMES = {
    SUBSTITUTION: Message("Substitution"),
    DELETION: Message("Deletion"),
    INSERTION: Message("Insertion"),
    WRONG_SPEAKER: Message("Wrong speaker"),
    FORGIVEN: Message("Forgiven notation"),
}
_DEFAULT_METADATA = ReportMetadata()
_ALWAYS_NAMED = ("unit", "normalization")
_SCORING_SECTIONS = ("tokens", "notation", "scope", "timing")
_LIMITS = ("threshold", "min_accuracy", "judge", "decide_by", "fail_on")
_QUOTED_CHARACTERS = 14
_UNPRINTABLE = regex("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Replace control characters by visible symbols, since terminals obey them and spreadsheets reject them."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: chr(0x2400 + ord(match[0])) if match[0] < " " else "\ufffd", text)


def truncate(text: str, limit: int) -> str:
    """Cut text to `limit` characters, adding an ellipsis if it was longer."""
    return text if len(text) <= limit else text[:limit].rstrip(" …") + "…"


def unit_name(settings: Settings) -> str:
    """Return the name of the scoring unit: characters or words."""
    return str(OPTIONS["unit"].choices[settings.unit])


def metric_name(settings: Settings, prefix: str = "") -> str:
    """Return CER or WER, according to the unit, with a prefix such as `cp`."""
    return prefix + ("CER" if settings.unit == "char" else "WER")


def rounded_percent(fraction: float, digits: int = 2) -> Decimal:
    """Return a fraction as a percentage, rounding halves up as spreadsheets do."""
    rounded = Decimal(f"{fraction * 100:.10f}").quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)
    return rounded or abs(rounded)  # never -0.00


def percent(rate: float | None) -> str:
    """Format a rate as a percentage, or as a dash for `None`."""
    return DASH if rate is None else f"{rounded_percent(rate)}%"


def percentage_points(difference: float | None) -> str:
    """Format a difference between rates in signed percentage points, or as a dash for `None`."""
    if difference is None:
        return DASH
    rounded = rounded_percent(difference)
    return f"{rounded:+}%p" if rounded else "0.00%p"


def percent_range(interval: Interval | None) -> str:
    """Format an interval of rates as two percentages, or as a dash for `None`."""
    return DASH if interval is None else f"{percent(interval[0])} ~ {percent(interval[1])}"


def threshold_text(threshold: Fraction) -> str:
    return f"{format_percent(threshold)}%"


def p_value_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def clock_text(seconds: float | None, with_hours: bool = False) -> str:
    """Format seconds as `mm:ss` or `h:mm:ss`, or as an empty string for `None`."""
    if seconds is None:
        return ""
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return "-" * (seconds <= -1) + f"{hours}:" * bool(hours or with_hours) + f"{minute:02}:{second:02}"


def length_text(length: int, settings: Settings) -> str:
    return tr("{count:,} chars", count=length) if settings.unit == "char" else tr("{count:,} words", count=length)


def errors_text(counts: Counts, settings: Settings) -> str:
    return (
        tr("Wrong chars {errors:,} / {length:,}", errors=counts.errors, length=counts.length)
        if settings.unit == "char"
        else tr("Wrong words {errors:,} / {length:,}", errors=counts.errors, length=counts.length)
    )


def edit_counts_text(counts: Counts) -> str:
    """Return the numbers of substitutions, deletions and insertions as one line."""
    return tr(
        "Sub {substitutions:,} · Del {deletions:,} · Ins {insertions:,}",
        substitutions=counts.substitutions,
        deletions=counts.deletions,
        insertions=counts.insertions,
    )


def diarization_texts(der: DiarizationErrors) -> tuple[str, str]:
    """Return two lines with the parts of the diarization error, in seconds."""
    return (
        tr("Missed {missed:,.1f} · False alarm {false_alarm:,.1f}", missed=der.missed, false_alarm=der.false_alarm),
        tr("Confusion {confusion:,.1f} / {total:,.1f} s", confusion=der.confusion, total=der.total),
    )


def speaker_name(speaker: str | None) -> str:
    """Return a speaker's name for display. `None` means no mapped speaker, and an empty name an unnamed one."""
    return tr("(no partner)") if speaker is None else printable(speaker) or tr("(unnamed)")


def group_name(name: str) -> str:
    """Return a group's name for display, with a placeholder for the group that has no label."""
    return printable(name) or tr("(no label)")


def speaker_pair_text(pair: SpeakerPair) -> str:
    return f"{speaker_name(pair.reference)} ↔ {speaker_name(pair.hypothesis)}"


def change_text(change: WordChange) -> str:
    """Return a change as “reference → hypothesis”, with a dash for an empty side."""
    return printable(f"{change[0] or DASH} → {change[1] or DASH}")


def segment_text(segment: ScoredSegment) -> str:
    """Return the lines and times of one segment of an excerpt."""
    text = tr("Excerpt: lines {first:,} to {last:,}", first=segment.first_line, last=segment.last_line)
    return text if segment.start is None else f"{text} ({clock_text(segment.start)} ~ {clock_text(segment.end)})"


def _option_text(option: Option, rules: Rules) -> str:
    value = option.get(rules)
    if option.kind == "switch":
        return str(option.label) if value else tr("{rule}: off", rule=option.label)
    if option.kind == "choice":
        chosen = option.choices[value]
        return str(chosen) if option.section not in ("contract", "guideline") else f"{option.label}: {chosen}"
    if option.kind == "choices":
        value = ", ".join(str(name) for key, name in option.choices.items() if key in value)
    elif option.kind == "words":
        value = printable(", ".join(value))
    elif option.kind == "percent":
        value = threshold_text(value)
    elif option.kind in ("seconds", "count"):
        value = f"{value:g}"
    else:
        return tr("{list}: {count:,}", list=option.label, count=len(value))
    return f"{option.label}: {value}"


def scoring_option_texts(rules: Rules) -> list[str]:
    """Return a text for each option that affected the counts: the three main ones, and any other that is set."""
    parts = [_option_text(OPTIONS[key], rules) for key in _ALWAYS_NAMED]
    parts += [] if rules.settings.drop_fillers else [tr("Fillers kept")]
    for option in OPTIONS.values():
        # A list or a collar is part of the result even at its default.
        applies = OPTIONS[option.needs].get(rules) if option.needs else option.is_set(rules)
        applies = applies and (rules.guideline.preset != "none" or option.section != "guideline" or option.has_flag)
        parts += [_option_text(option, rules)] if applies and option.key not in (*_ALWAYS_NAMED, *_LIMITS) else []
    return parts


def acceptance_rule_texts(rules: Rules) -> list[str]:
    """Return a text for the limit and one for the faults that fail a file, where these are set."""
    parts = []
    if rules.threshold is not None:
        metric = metric_name(rules.settings, "cp" if rules.judge == "cp" else "")
        parts.append(f"{limit_text(rules)} ({metric})")
    if rules.fail_on:
        parts.append(_option_text(OPTIONS["fail_on"], rules))
    if rules.has_pass_criteria and rules.decide_by == "estimate":
        parts.append(tr("Decided by the sample’s own figure"))
    return parts


def limit_text(rules: Rules) -> str:
    """Return the limit as the user stated it, either as an accuracy or as an error rate."""
    if rules.threshold is None:
        return ""
    if rules.as_accuracy:
        return tr("Accuracy at least {limit}", limit=threshold_text(100 - rules.threshold))
    return tr("Error rate at most {limit}", limit=threshold_text(rules.threshold))


def rules_text(rules: Rules) -> str:
    """Return the scoring options and the acceptance rule as one line."""
    text = " · ".join([*scoring_option_texts(rules), *acceptance_rule_texts(rules)])
    return f"{printable(rules.name)}: {text}" if rules.name else text


def check_rules_text(rules: Rules) -> str:
    """Return the rules of a check as one line. The options that only affect a score are left out."""
    options = [option for option in OPTIONS.values() if option.section not in _SCORING_SECTIONS]
    if rules.guideline.preset == "none":  # A check then goes by the general guideline, and leaves the lists aside.
        rules = replace(rules, guideline=Guideline(preset="general"))
    parts = [_option_text(option, rules) for option in options if option.is_set(rules)]
    return " · ".join(filter(None, [printable(rules.name), *parts]))


def document_format_text(document: Document) -> str:
    """Return a document's container, format and encoding as one line."""
    name = str(FORMAT_NAMES[document.format])
    parts = [document.container.upper(), name] if document.container else [name]
    return " · ".join([*parts, *([encoding_name(document.encoding)] if document.encoding else [])])


def problem_text(problem: InputError | Notice, metadata: ReportMetadata = _DEFAULT_METADATA) -> str:
    """Return the message of an error or a notice, preceded by the name of its side."""
    return printable(f"{metadata.side_name(problem.side)}: {problem}" if problem.side else str(problem))


def token_text(text: str) -> str:
    """Return one side of an error for display, with visible spaces and a dash for nothing."""
    return printable(text).replace(" ", "␣") or DASH


def hyp_speaker_name(speaker: str | None, speakers: Sequence[SpeakerPair]) -> str:
    """Return a hypothesis speaker's name after that of its mapped speaker, since “4” alone tells a reader nothing."""
    mapped_speaker = next((pair.reference for pair in speakers if pair.hypothesis == speaker), None)
    return (
        speaker_name(speaker)
        if mapped_speaker in (None, speaker)
        else f"{speaker_name(mapped_speaker)}({speaker_name(speaker)})"
    )


def wrong_speaker_notes(spans: Sequence[Misattribution], speakers: Sequence[SpeakerPair]) -> list[str]:
    """Return a note for each misattributed turn that says who spoke and who it was given to."""
    notes = []
    for span in merge_by_turn(spans):
        notes.append(
            tr(
                "“{text}”: said by {speaker}, given to {receiver}",
                text=printable(truncate(span.text, _QUOTED_CHARACTERS)),
                speaker=speaker_name(span.reference_speaker),
                receiver=hyp_speaker_name(span.hypothesis_speaker, speakers),
            )
        )
    return notes
