"""Move speech to another speaker in TextGrid, ELAN, Transcriber and TTML.

In these formats the speaker is a tier or an attribute, and not a label beside the words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, pairwise
from typing import NamedTuple

from cpcer_desktop.formats.document import DEFAULT_OPTIONS, Document, Source
from cpcer_desktop.formats.parse_context import ParseContext
from cpcer_desktop.formats.research.tiers import parse_textgrid
from cpcer_desktop.formats.writers.line_writer import TurnWriter
from cpcer_desktop.formats.writers.revisions import Revision, SpeakerPart, revise
from cpcer_desktop.formats.writers.splices import Splice, WordSplicer, apply_splices, not_writable_error
from cpcer_desktop.scoring.transcript import Utterance, source_range


class _Interval(NamedTuple):
    start: float
    end: float
    written: str


def rewrite_textgrid(text: str, document: Document, revisions: Iterable[Revision]) -> str:
    """Return a TextGrid in the long form, with reassigned speech moved to its new speaker's tier."""
    tiers = parse_textgrid(ParseContext(Source(text), DEFAULT_OPTIONS))
    tier_headers = [(tier.name, tier.is_points) for tier in tiers]
    tier_at = {
        _interval_position(interval): index
        for index, tier in enumerate(tiers)
        for interval in tier.intervals
        if interval.text
    }
    tier_of = {name: index for index, (name, _) in enumerate(tier_headers)}
    tier_of |= {
        interval.speaker or "": tier_at[_interval_position(interval)]
        for interval in document.transcript.utterances
        if not interval.word_times
    }
    revised = {_interval_position(revision.utterance): revision for revision in revisions}
    intervals = [
        [
            _Interval(
                interval.start or 0,
                interval.end or 0,
                text[slice(*source_range(interval.places))] if interval.text else "",
            )
            for interval in tier.intervals
            if not interval.text or _interval_position(interval) not in revised
        ]
        for tier in tiers
    ]
    for position, revision in revised.items():
        if revision.utterance.word_times:  # Its words are intervals of their own, often with phones below them.
            raise not_writable_error()
        for part in revision.parts():
            if (name := part.speaker or "") not in tier_of:
                tier_of[name] = len(tier_headers)
                tier_headers.append((name, False))
                intervals.append([])
            index = tier_at[position] if part.speaker == revision.utterance.speaker else tier_of[name]
            intervals[index].append(_Interval(part.start or 0, part.end or 0, _escape_quotes(" ".join(part.words))))
    times = [time or 0 for tier in tiers for interval in tier.intervals for time in (interval.start, interval.end)]
    return "\n".join(_textgrid_lines(tier_headers, intervals, min(0, *times), max(times))) + "\n"


def _interval_position(interval: Utterance) -> int:
    return source_range(interval.places)[0]


def _escape_quotes(text: str) -> str:
    return text.replace('"', '""')


def _fill_gaps(intervals: list[_Interval], start: float, end: float) -> list[_Interval]:
    """Return intervals that cover a tier from start to end. Raises `InputError` if spoken ones overlap."""
    spoken = sorted(interval for interval in intervals if interval.written)
    if any(interval.start >= interval.end for interval in spoken) or any(a.end > b.start for a, b in pairwise(spoken)):
        raise not_writable_error()
    by_start = {interval.start: interval for interval in spoken}
    covered: list[_Interval] = []
    for edge, following in pairwise(sorted({start, end, *(time for interval in intervals for time in interval[:2])})):
        if not covered or covered[-1].end <= edge:
            covered.append(by_start.get(edge, _Interval(edge, following, "")))
    return covered


def _textgrid_lines(
    tier_headers: list[tuple[str, bool]], tiers: list[list[_Interval]], start: float, end: float
) -> Iterator[str]:
    yield 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
    yield f"xmin = {start}\nxmax = {end}\ntiers? <exists>\nsize = {len(tier_headers)}\nitem []:"
    for number, ((name, is_points), intervals) in enumerate(zip(tier_headers, tiers, strict=True), 1):
        kind, entries = ("points", intervals) if is_points else ("intervals", _fill_gaps(intervals, start, end))
        fields = [f'class = "{"TextTier" if is_points else "IntervalTier"}"', f'name = "{_escape_quotes(name)}"']
        fields += f"xmin = {start}", f"xmax = {end}", f"{kind}: size = {len(entries)}"
        for entry_number, interval in enumerate(entries, 1):
            times = (
                (f"number = {interval.start}",) if is_points else (f"xmin = {interval.start}", f"xmax = {interval.end}")
            )
            text_field = f'{"mark" if is_points else "text"} = "{interval.written}"'
            fields += f"{kind} [{entry_number}]:", *(f"    {field}" for field in (*times, text_field))
        yield f"    item [{number}]:"
        yield from (f"        {field}" for field in fields)


_ANNOTATION = (
    '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{id}" TIME_SLOT_REF1="{id}s" TIME_SLOT_REF2="{id}e">'
    "<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>\n"
)


def _example_utterance(writer: TurnWriter, speaker: str | None) -> Utterance:
    """Return one of a speaker's utterances, which shows where and how the file names that speaker."""
    if not (
        example := next(
            (utterance for utterance in writer.utterances if utterance.speaker == speaker and utterance.label_spans),
            None,
        )
    ):
        raise not_writable_error()
    return example


def _speaker_id(writer: TurnWriter, speaker: str | None) -> str:
    return writer.text[slice(*_example_utterance(writer, speaker).label_spans[:2])]


def _splice_with_tags(writer: TurnWriter, revision: Revision, tags: Sequence[tuple[str, str]]) -> Splice:
    """Return a splice that keeps the words among their existing tags, and wraps each part in its new tags."""
    word_splicer, spans = WordSplicer(writer.text, revision.utterance, writer.escape), revision.spans
    start, end = writer.speech_span(revision.utterance)
    pieces: list[str] = []
    previous_end = None
    for part, (before, after) in zip(revision.parts(), tags, strict=True):
        among = range(min(part.slots, default=0), max(part.slots, default=0) + 1)
        part_span = word_splicer.position(spans[among[0]][0]), word_splicer.position(spans[among[-1]][1], is_end=True)
        between = re.findall("<[^<>]*>", writer.text[previous_end or start : part_span[0]])
        words = apply_splices(writer.text, word_splicer.splices(spans, part.slots, among), part_span)
        pieces += " " * bool(previous_end), *between, before, words, after
        previous_end = part_span[1]
    return Splice(start, end, "".join([*pieces, *re.findall("<[^<>]*>", writer.text[previous_end:end])]))


def ttml_splices(writer: TurnWriter, revisions: Mapping[int, Revision]) -> Iterator[Splice]:
    """Yield the splices that wrap reassigned speech in a `span` with the new speaker as its agent."""
    if not (agent := re.search(r"(?<=\s)[\w.-]+:agent(?=\s*=)", writer.text)):
        raise not_writable_error()
    for revision in revisions.values():
        tags = [
            (f'<span {agent[0]}="{_speaker_id(writer, part.speaker)}">', "</span>")
            if part.speaker != revision.utterance.speaker
            else ("", "")
            for part in revision.parts()
        ]
        yield _splice_with_tags(writer, revision, tags)


def transcriber_splices(writer: TurnWriter, revisions: Mapping[int, Revision]) -> Iterator[Splice]:
    """Yield the splices that split each Transcriber turn wherever its speaker now changes."""
    text = writer.text
    for tag, group in groupby(
        writer.utterances, lambda utterance: text.rfind("<Turn", 0, writer.speech_span(utterance)[0])
    ):
        utterances = list(group)
        if revisions.keys().isdisjoint(map(id, utterances)):
            continue
        revised = [revisions.get(id(utterance)) or revise(utterance, ()) for utterance in utterances]
        parts_by_revision = [revision.parts() for revision in revised]
        parts = [part for revision_parts in parts_by_revision for part in revision_parts]
        openings = dict(_turn_tags(writer, parts))
        yield Splice(tag, text.index(">", tag) + 1, openings.pop(id(parts[0])))
        for revision, (first, *others) in zip(revised, parts_by_revision, strict=True):
            if opening := openings.get(id(first)):
                if (sync := text.rfind("<Sync", tag, writer.speech_span(revision.utterance)[0])) < 0:
                    raise not_writable_error()
                yield Splice(sync, sync, f"</Turn>\n{opening}\n")
            tags = [(f'\n</Turn>\n{openings[id(part)]}\n<Sync time="{part.start}"/>\n', "") for part in others]
            yield _splice_with_tags(writer, revision, [("", ""), *tags])


def _turn_tags(writer: TurnWriter, parts: list[SpeakerPart]) -> Iterator[tuple[int, str]]:
    """Yield the opening `Turn` tag of each run of one speaker, with the `id()` of the run's first part."""
    firsts = [next(run) for _, run in groupby(parts, lambda part: part.speaker)]
    for part, end in zip(firsts, [*(part.start for part in firsts[1:]), parts[-1].end], strict=True):
        yield id(part), f'<Turn speaker="{_speaker_id(writer, part.speaker)}" startTime="{part.start}" endTime="{end}">'


def elan_splices(writer: TurnWriter, revisions: Mapping[int, Revision]) -> Iterator[Splice]:
    """Yield the splices that replace an ELAN annotation by one in the tier of each part's speaker.

    This is refused if other tiers depend on the annotation's tier, since they would lose their reference.
    """
    text, slots = writer.text, writer.text.find("</TIME_ORDER>")
    timed = [
        (utterance.speaker, utterance.start or 0, utterance.end or 0)
        for utterance in writer.utterances
        if id(utterance) not in revisions
    ]
    prefix = next(f"m{number}_" for number in count() if f'"m{number}_' not in text)
    for revision in revisions.values():
        speech, parts = writer.speech_span(revision.utterance)[0], revision.parts()
        if all(part.speaker == revision.utterance.speaker for part in parts):
            yield _splice_with_tags(writer, revision, [("", "")])
            continue
        start, end = text.rfind("<ANNOTATION>", 0, speech), text.find("</ANNOTATION>", speech)
        if min(start, end, slots) < 0 or _has_dependent_tiers(text, start):
            raise not_writable_error()
        yield Splice(start, end + len("</ANNOTATION>"))
        for part in parts:
            if part.start is None or part.end is None or part.start >= part.end:
                raise not_writable_error()
            timed.append((part.speaker, part.start, part.end))
            name = f"{prefix}{len(timed)}"
            for edge, time in ("s", part.start), ("e", part.end):
                yield Splice(slots, slots, f'<TIME_SLOT TIME_SLOT_ID="{name}{edge}" TIME_VALUE="{time * 1000:.0f}"/>\n')
            tier_end = text.find("</TIER>", writer.speech_span(_example_utterance(writer, part.speaker))[0])
            yield Splice(
                tier_end, tier_end, _ANNOTATION.format(id=name, text=writer.escape(" ".join(part.words), tier_end))
            )
    timed.sort(key=lambda annotation: (annotation[0] or "", *annotation[1:]))
    if any(annotation[0] == following[0] and annotation[2] > following[1] for annotation, following in pairwise(timed)):
        raise not_writable_error()  # The annotations of a tier may not overlap.


def _has_dependent_tiers(text: str, within: int) -> bool:
    tier = re.compile(r'TIER_ID=("[^"]*")').search(text, text.rfind("<TIER", 0, within))
    return not tier or f"PARENT_REF={tier[1]}" in text


XML_WRITERS = {"elan": elan_splices, "transcriber": transcriber_splices, "ttml": ttml_splices}
