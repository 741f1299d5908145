"""Read the XML files of two annotation tools: ELAN (.eaf) and Transcriber (.trs)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cpcer_desktop.formats.parse_context import NOTE, Line, ParseContext
from cpcer_desktop.formats.research.tiers import LAYER, Tier, add_tiers, report_omitted_tier
from cpcer_desktop.formats.signatures import ELAN_ROOT, TRANSCRIBER_ROOT
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.formats.xml_tree import XmlNode, XmlText, parse_xml, texts_to_lines, written_attribute
from cpcer_desktop.scoring.transcript import Utterance

_TimeRange = tuple[float | None, float | None]


def read_elan(context: ParseContext) -> None:
    """Read the top-level tiers of an ELAN file. A tier with a parent translates or subdivides its parent's speech."""
    root = parse_xml(context, ELAN_ROOT)
    spans = _annotation_times(context, root)
    wanted = dict(context.options.columns).get("text")
    tiers = [(node, _elan_tier(context, node, spans)) for node in root.find("TIER")]
    tiers = [(node, tier) for node, tier in tiers if tier.intervals]
    chosen = [tier for number, (_, tier) in enumerate(tiers, 1) if wanted in (tier.name, str(number))]
    scored = chosen or [tier for node, tier in tiers if "PARENT_REF" not in node.attributes]
    parents = {tier.name for tier in scored}
    for node, tier in tiers:
        if tier.name not in parents:
            context.omit(
                (line for value in node.find("ANNOTATION_VALUE") for line in texts_to_lines(value.texts())), LAYER
            )
    add_tiers(context, scored)
    context.columns = tuple(tier.name for _, tier in tiers)
    if not chosen:
        _report_speech_in_child_tier(context, [(node.attributes.get("PARENT_REF"), tier) for node, tier in tiers])


def _report_speech_in_child_tier(context: ParseContext, tiers: list[tuple[str | None, Tier]]) -> None:
    """Add a notice if a top tier is empty or only numbers the sentences, so that its child may hold the speech."""
    worded = {tier.name for _, tier in tiers if any(not interval.text[-1].isdigit() for interval in tier.intervals)}
    for parent, tier in tiers:
        if parent is not None and parent not in worded:
            report_omitted_tier(context, tier)


def _annotation_times(context: ParseContext, root: XmlNode) -> dict[str | None, _TimeRange]:
    """Return each annotation's times by its id.

    A time slot may have no value, and a reference has its parent's times.
    """
    slots: dict[str | None, float | None] = {}
    for slot in root.find("TIME_SLOT"):
        if (written := slot.attributes.get("TIME_VALUE")) is not None:
            slots[slot.attributes.get("TIME_SLOT_ID")] = seconds = parse_time(written, 1000)
            if seconds is None:
                context.report_unreadable_time(written, slot.line)
    spans: dict[str | None, _TimeRange] = {}
    for get in (node.attributes.get for node in root.find("ALIGNABLE_ANNOTATION")):
        spans[get("ANNOTATION_ID")] = slots.get(get("TIME_SLOT_REF1")), slots.get(get("TIME_SLOT_REF2"))
    for get in (node.attributes.get for node in root.find("REF_ANNOTATION")):
        spans[get("ANNOTATION_ID")] = spans.get(get("ANNOTATION_REF"), (None, None))
    return spans


def _elan_tier(context: ParseContext, node: XmlNode, spans: dict[str | None, _TimeRange]) -> Tier:
    participant = node.attributes.get("PARTICIPANT", "").strip() or None
    label = written_attribute(context, node, "PARTICIPANT" if participant else "TIER_ID")
    name = node.attributes.get("TIER_ID", "")
    return Tier(name, list(_elan_intervals(context, node, spans)), label=label, participant=participant)


def _elan_intervals(context: ParseContext, tier: XmlNode, spans: dict[str | None, _TimeRange]) -> Iterator[Utterance]:
    for annotation in (child for wrapper in tier.find("ANNOTATION") for child in wrapper.children()):
        if lines := texts_to_lines(annotation.texts()):
            yield context.make_utterance(
                lines, None, *spans.get(annotation.attributes.get("ANNOTATION_ID"), (None, None))
            )


@dataclass
class _SpeakerText:
    """The text of one of a turn's speakers, who is identified by an index into the turn's list of speakers."""

    speaker_index: int
    texts: list[XmlText] = field(default_factory=list)


def read_transcriber(context: ParseContext) -> None:
    """Read a Transcriber file, in which `Sync` divides a turn in time and `Who` among simultaneous speakers."""
    root = parse_xml(context, TRANSCRIBER_ROOT)
    names = {}
    for speaker in root.find("Speaker"):
        names[speaker.attributes.get("id")] = speaker.attributes.get("name")
        context.record_spans(label=written_attribute(context, speaker, "name"))
    for turn in root.find("Turn"):
        written = written_attribute(context, turn, "speaker")
        ids = [written.part(*id.span()) for id in re.finditer(r"\S+", written.text)] if written else []
        segments = _turn_segments(context, turn)
        times = [_time_attribute(context, node, "startTime" if node is turn else "time") for node, _ in segments]
        ends = [*(seconds for seconds, _ in times[1:]), _time_attribute(context, turn, "endTime")[0]]
        for (_, speaker_texts), (start, place), end in zip(segments, times, ends, strict=True):
            for speaker_text in speaker_texts:
                if lines := texts_to_lines(speaker_text.texts):
                    label = ids[speaker_text.speaker_index] if 0 <= speaker_text.speaker_index < len(ids) else None
                    name = (names.get(label.text) or label.text) if label else None
                    context.add_lines(lines, name, start, end, label=label, times=[place])


def _turn_segments(context: ParseContext, turn: XmlNode) -> list[tuple[XmlNode, list[_SpeakerText]]]:
    """Return the speech from the turn's start and from each `Sync` on, with the element that gives its time."""
    segments = [(turn, [_SpeakerText(0)])]
    for item in turn.content:
        speaker_texts = segments[-1][1]
        if isinstance(item, XmlText):
            speaker_texts[-1].texts.append(item)
        elif item.name == "Sync":
            segments.append((item, [_SpeakerText(0)]))
        elif item.name == "Who":
            number = item.attributes.get("nb", "")
            speaker_texts.append(_SpeakerText(int(number) - 1 if re.fullmatch("[0-9]{1,3}", number) else -1))
        elif description := item.attributes.get("desc"):  # a noise, an event or a comment
            context.omit([Line(item.line, 0, description)], NOTE)
        else:
            speaker_texts[-1].texts += item.texts()
    return segments


def _time_attribute(context: ParseContext, node: XmlNode, name: str) -> tuple[float | None, Line | None]:
    if not (written := written_attribute(context, node, name)):
        return None, None
    if (seconds := parse_time(written.text)) is None:
        context.report_unreadable_time(written.text, written.number)
    return seconds, written
