"""Count the errors that the inspector corrected in a segment, and take such corrections from a table."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.formats import clean_text
from cpcer_desktop.formats.tables.cells import refuse_excel_errors
from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message, in_every_language
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.sample.draw import Revision, Segment
from cpcer_desktop.project.sample.segments import split_words
from cpcer_desktop.project.user_tables import read_tables, unescape_formula
from cpcer_desktop.review.analysis import Analysis
from cpcer_desktop.review.corrected_transcript import CorrectedTranscript
from cpcer_desktop.review.draft import Position
from cpcer_desktop.review.identity import compare_rounds
from cpcer_desktop.review.masked_words import unmasked_draft
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.word_diff import moved_offset
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.result import Metrics, Score
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.transcript import Transcript, Utterance

COLUMN_NAMES = {"id": Message("ID"), "text": Message("Text")}
_OTHER_COLUMN_NAMES = {"아이디": "id", "텍스트": "text"}
_SPARE_WORDS = 10


class SegmentScore(NamedTuple):
    """A segment's counts, and those of its faults that the rules fail on."""

    metrics: Metrics
    faults: frozenset[str]


def score_segment(segment: Segment, rules: Rules) -> SegmentScore:
    """Score the delivered text of a segment against its corrected text."""
    return _score_segment(segment, replace(rules, threshold=None, name=""))


@lru_cache(maxsize=8192)
def _score_segment(segment: Segment, rules: Rules) -> SegmentScore:
    draft = unmasked_draft(segment.draft, rules.masking_tags)
    corrected, delivered = CorrectedTranscript(draft).transcript.utterances, draft.transcript.utterances
    score = _score(corrected, delivered, rules)
    cp = score.plain
    # Speakers are compared by name. Matching them within one segment would forgive giving all of it to another person.
    if draft.transcript.speakers and any(change.kind == "speaker" for change in draft.changes):
        cp = Counts()
        for speaker in {utterance.speaker for utterance in (*corrected, *delivered)}:
            ref, hyp = ([part for part in side if part.speaker == speaker] for side in (corrected, delivered))
            cp += _score(ref, hyp, rules).plain
    faults: frozenset[str] = frozenset()
    if rules.fail_on and segment.edits:
        analysis = Analysis(score, rules.terms)
        found = {"numbers": analysis.changed_numbers, "terms": analysis.term_counts and analysis.term_counts.missed}
        faults = frozenset(fault for fault, evidence in found.items() if evidence and fault in rules.fail_on)
    return SegmentScore(Metrics(score.plain, cp), faults)


def _score(ref: Iterable[Utterance], hyp: Iterable[Utterance], rules: Rules) -> Score:
    settings = replace(rules.settings, excerpt=False, by_utterance=False, timed=False, speakers_by_name=False)
    sides = (Transcript(tuple(Utterance(utterance.text) for utterance in side)) for side in (ref, hyp))
    return Scorer().score(next(sides), next(sides), settings)


def with_corrected_text(segment: Segment, text: str) -> Segment:
    """Return the segment as checked, with `text` as what was said. Each word stays with the speaker that it had."""
    draft = segment.draft
    text = " ".join(_without_labels(clean_text(text), draft.speakers, segment.text).split())
    if text == " ".join(" ".join(line.text for line in draft.lines).split()):
        return replace(segment, is_checked=True)
    # The delivered words show best whose the new ones are, but turns and notes from the window must stay.
    if not any(draft.is_edited(line._replace(text=line.delivered)) for line in draft.lines):
        draft = replace(segment, edits=()).draft
    parts = [" ".join(line.text.split()) for line in draft.lines]
    gaps = [0, *(index for index, character in enumerate(text) if character == " "), len(text)]
    edges = [0]
    for end in accumulate(len(part) + 1 for part in parts[:-1]):
        offset = moved_offset(" ".join(parts), text, end - 1)
        edges.append(max(min((abs(gap - offset), gap) for gap in gaps)[1], edges[-1]))
    for index, (start, end) in enumerate(pairwise([*edges, len(text)])):
        if (words := text[start:end].strip()) != parts[index]:
            draft = draft.replace(Position(index, 0), Position(index, len(draft.lines[index].text)), words)
    return replace(segment, edits=draft.edits, is_checked=True)


def _without_labels(text: str, speakers: Iterable[str], delivered: str) -> str:
    """Remove the speakers' labels, such as `고객:` and `[고객]`, unless the delivered speech holds them too."""
    for name in map(re.escape, sorted(speakers, key=len, reverse=True)):
        label = re.compile(rf"(?<!\S)(?:{name} ?:|\[{name}\]:?)")
        if not label.search(delivered):
            text = label.sub(" ", text)
    return text


def read_corrections(path: Path) -> dict[str, str]:
    """Return the text of each segment in a table, by its id. An empty text means that nothing was said."""
    columns = {name_key(text): key for key, name in COLUMN_NAMES.items() for text in (key, *in_every_language(name))}
    columns |= _OTHER_COLUMN_NAMES

    def keys(header: list[str]) -> list[str | None]:
        return [columns.get(name_key(cell)) for cell in header]

    tables = list(read_tables(path, lambda cells: {"id", "text"} <= set(keys(cells))))
    texts: dict[str, tuple[int, str]] = {}
    try:
        if not tables:
            raise InputError("no_header", Message("A table of corrections needs a header row with “id” and “text”."))
        for header, rows in tables:
            if keys(header).count("text") > 1:
                raise InputError(
                    "two_columns", Message("The table has two columns for “text”. Keep the corrected one.")
                )
            id_column, text_column = map(keys(header).index, ("id", "text"))
            width = max(column for column, title in enumerate(header, 1) if title)
            for line, cells in rows:
                segment_id, text = name_key(cells[id_column]), unescape_formula(cells[text_column])
                refuse_excel_errors([text], line)
                if any(cells[width:]):
                    message = Message("This row has more cells than the header. Put text with a comma in quotes.")
                    raise InputError("extra_cells", message, line)
                if text and not segment_id:
                    raise InputError("no_id", Message("This row has a text but no id."), line)
                if segment_id and (first := texts.setdefault(segment_id, (line, text)))[1] != text:
                    message = Message("This row and row {other} correct one segment differently.", other=first[0])
                    raise InputError("two_corrections", message, line)
    except InputError as error:
        raise error_with_file_name(path, error) from None
    return {segment_id: text for segment_id, (_, text) in texts.items()}


def compare_deliveries(
    name: str, segments: Sequence[Segment], before: Transcript, after: Transcript, rules: Rules
) -> Revision:
    """Tell what the corrected delivery of a file did inside the segments that were checked, and outside them."""
    words = split_words(before)
    old, new = (
        [transcript.utterances[word.utterance].text[word.offset : word.end_offset] for word in split_words(transcript)]
        for transcript in (before, after)
    )
    ranks = {word[:2]: rank for rank, word in enumerate(words)}
    blocks = Levenshtein.opcodes(old, new).as_list()
    equal = [(i + step, j + step) for tag, i, end, j, _ in blocks if tag == "equal" for step in range(end - i)]
    anchors = [(-1, -1), *equal, (len(old), len(new))]

    def counterparts(rank: int) -> range:
        """Return where the gap before an old word can be among the new words."""
        following = bisect_left(anchors, (min(rank, len(old)), -1))
        return range(anchors[following - 1][1] + 1, anchors[following][1] + 1)

    old_outside = set(range(len(old))).difference(rank for rank, _ in equal)
    new_outside = set(range(len(new))).difference(rank for _, rank in equal)
    fixed = remaining = introduced = 0
    for segment in segments:
        assert segment.placement
        starts = [ranks[passage[:2]] for passage in segment.passages if passage[:2] in ranks]
        first = min(starts, default=segment.placement.words[0])
        stop = first + segment.placement.words[1] - segment.placement.words[0]
        corrected = CorrectedTranscript(segment.draft).transcript.utterances
        right = " ".join(utterance.text for utterance in corrected)
        start, end = _closest_run(new, counterparts(first), counterparts(stop), right)
        old_outside.difference_update(range(first, stop))
        new_outside.difference_update(range(start, end))
        texts = segment.text, " ".join(new[start:end])
        earlier, later = (list_errors(_score(corrected, [Utterance(text)], rules)) for text in texts)
        changes = compare_rounds(earlier, later)
        fixed, introduced = fixed + len(changes.fixed), introduced + len(changes.introduced)
        remaining += len(changes.remaining) + len(changes.regrouped)
    outside = max(len(old_outside), len(new_outside))
    return Revision(name, tuple(segments), fixed, remaining, introduced, outside)


def _closest_run(words: Sequence[str], starts: range, ends: range, text: str) -> tuple[int, int]:
    """Return the run of words that is most like a text. It is looked for among runs of about the text's length."""
    count = len(text.split())
    runs = (
        (start, end)
        for start in starts
        for end in range(max(start, ends.start), min(start + 2 * count + _SPARE_WORDS, ends.stop))
    )
    return min(
        runs, key=lambda run: Levenshtein.distance(" ".join(words[slice(*run)]), text), default=(starts[-1], ends[0])
    )
