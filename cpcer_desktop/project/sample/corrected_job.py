"""Carry the corrections of a sample's segments into the whole transcripts, so that these can be saved with them."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from cpcer_desktop.project.sample.draw import Sample, Segment, fingerprint_of
from cpcer_desktop.project.scoring_job import ScoringJob, SideReader
from cpcer_desktop.review.draft import Draft, Line, Position
from cpcer_desktop.review.word_diff import replacements


def with_sample_corrections(job: ScoringJob, sample: Sample) -> ScoringJob:
    """Return the job as if its segments had been corrected by proofreading. A file that has changed since stays."""
    segments = sorted((item for item in sample.corrected_segments(job.name) if item.edits), key=attrgetter("index"))
    if not (segments and job.can_proofread):
        return job
    parsed = SideReader().read(job, "hyp")
    if fingerprint_of(job, parsed.source.sha256) != sample.file_by_name[job.name].fingerprint:
        return job
    draft = Draft.of(parsed.transcript, job.proofreading.edits)
    clock_offset = job.recording.align(parsed.transcript).offset if job.recording else 0.0
    for segment in segments:
        draft = _with_turns(draft, segment) if segment.passages else _with_untyped_speech(draft, segment, clock_offset)
    # All places are found first and replaced from the end, so that no replacement moves another.
    places = [place for segment in segments for place in _replaced_words(draft, segment)]
    places.sort(key=lambda place: place[:2])
    for start, end, text in reversed(places):
        draft = draft.replace(start, end, text)
    return replace(job, proofreading=replace(job.proofreading, edits=draft.edits))


def _edited_lines(segment: Segment) -> Iterator[tuple[Line, Line]]:
    """Yield each edited line of a segment, together with the same line at its place in the whole transcript."""
    draft = segment.draft
    for line in filter(draft.is_edited, draft.lines if segment.passages else ()):
        passage = segment.passages[line.utterance]
        yield line, line._replace(utterance=passage.utterance, start=passage.offset + line.start)


def _with_turns(draft: Draft, segment: Segment) -> Draft:
    """Add, split, join and reassign turns as the segment does. The speech around the segment keeps its speaker."""
    part = segment.draft
    for line, placed in _edited_lines(segment):
        if part.is_added(line):
            draft = _with_added_turn(draft, placed)
            continue
        is_reassigned = line.speaker != part.source(line).speaker
        if is_reassigned:
            draft, _ = _turn_at(draft, placed.utterance, placed.end)
        if is_reassigned or line.opens_turn != part.opened_turn(line):
            draft, index = _turn_at(draft, placed.utterance, placed.start)
            if index < len(draft.lines):
                draft = draft.assign(index, line.speaker) if line.opens_turn else draft.join(index)[0]
    return draft


def _with_untyped_speech(draft: Draft, segment: Segment, clock_offset: float) -> Draft:
    """Add what was typed into a segment that was delivered without words, between its neighbours."""
    assert segment.placement
    before, after, start = segment.placement.before, segment.placement.after, segment.placement.start
    utterance, offset, speaker = 0, 0, None
    if before:
        utterance, offset, speaker = before[-1].utterance, before[-1].offset + len(before[-1].text), before[-1].speaker
    elif after:
        utterance, offset, speaker = after[0].utterance, after[0].offset, after[0].speaker
    time = None if start is None else max(start - clock_offset, 0.0)
    for line in segment.draft.lines:
        draft = _with_added_turn(draft, Line(utterance, offset, "", line.text, line.speaker or speaker, True, time))
    return draft


def _with_added_turn(draft: Draft, line: Line) -> Draft:
    if not line.text.strip():
        return draft
    draft, index = _turn_at(draft, line.utterance, line.start)
    while index < len(draft.lines) and draft.is_added(draft.lines[index]):
        index += 1
    added = draft.add_turn(index, line.speaker, line.time)
    if added is draft:  # No turn can be added beside an empty one, which takes the words itself.
        index = max(index - 1, 0)
    text = added.lines[index].text
    return added.replace(Position(index, 0), Position(index, len(text)), f"{text} {line.text}".strip())


def _turn_at(draft: Draft, utterance: int, offset: int) -> tuple[Draft, int]:
    """Let a turn begin with the first word after a delivered offset, and return the index of its line."""
    position = draft.position_of(utterance, offset)
    if not draft.lines[position.line].text[position.offset :].strip():
        position = Position(position.line + 1, 0)
    if position.line == len(draft.lines):
        return draft, position.line
    line = draft.lines[position.line]
    if line.opens_turn and not line.text[: position.offset].strip():
        return draft, position.line
    draft, position = draft.split(position)
    return draft, position.line


def _replaced_words(draft: Draft, segment: Segment) -> Iterator[tuple[Position, Position, str]]:
    """Yield the segment's changes of words. Words that were corrected or masked in the whole transcript stay so."""
    for _, line in _edited_lines(segment):
        for run in replacements(line.delivered, line.text) if line.delivered else ():
            typed = line.delivered[run.old_start : run.old_end]
            is_at_end = run.old_start == len(line.delivered)
            start = draft.position_of(line.utterance, line.start + run.old_start, is_end=is_at_end)
            end = draft.position_of(line.utterance, line.start + run.old_end, is_end=True) if typed else start
            if start <= end and draft.text_between(start, end).split() == typed.split():
                yield start, end, line.text[run.new_start : run.new_end]
