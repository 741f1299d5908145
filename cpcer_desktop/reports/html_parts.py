"""Render tables and alignments as HTML.

They make up most of a large page, and a template would take many times as long.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import Any

from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.cell_text import cell_texts, joint_texts
from cpcer_desktop.reports.table import Column, Table, plain_style
from cpcer_desktop.review.aligned_text import FORGIVEN, WRONG_SPEAKER, AlignedCell, AlignedText, joined_aligned_text
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.scoring.alignment import CORRECT
from cpcer_desktop.scoring.result import Score

_LONGEST_UNBROKEN = 10


def text_html(text: str) -> str:
    """Return text escaped for HTML, with its control characters made visible."""
    return escape(wording.printable(text), quote=False)


def table_html(table: Table, items: Iterable[Any] | None = None) -> Iterator[str]:
    """Yield the HTML of a table. It uses attributes for layout, because Qt's rich text supports little CSS."""
    alignments = [' align="right"' if column.is_number else ' align="left"' for column in table.columns]
    titles = (
        f"<th{alignment}>{text_html(column.title)}</th>"
        for column, alignment in zip(table.columns, alignments, strict=True)
    )
    yield f'<table class="list {table.key}" width="100%" cellspacing="0"><thead><tr>{"".join(titles)}</tr></thead>\n'
    cells = list(map(_cell_writer, table.columns))
    for item in table.items() if items is None else items:
        yield f"<tr>{''.join([cell(item) for cell in cells])}</tr>\n"
    if table.total is not None:
        yield f'<tr class="total">{"".join([cell(table.total) for cell in cells])}</tr>\n'
    yield "</table>\n"


def _cell_writer(column: Column) -> Callable[[Any], str]:
    text_of, look, is_number = column.text, column.look, column.is_number
    unbroken = _LONGEST_UNBROKEN * (1 if column.weight else 2)

    def cell(item: Any) -> str:
        if not (text := text_of(item)):
            return "<td></td>"
        layout = ' align="right"' if is_number else " nowrap" * (len(text) <= unbroken)
        tone = "" if look is plain_style else f' class="{look(item).tone}"'
        return f"<td{layout}{tone}>{escape(text, False)}</td>"

    return cell


def alignment_html(score: Score, findings: ErrorBreakdown) -> str:
    """Return the HTML of the speaker map and of the alignment behind the plain rate."""
    aligned = joined_aligned_text(score.alignments, findings.misattributed)
    return "".join([*_speaker_map_html(score, findings.confusion), *_alignment_rows_html(score, aligned)])


def _speaker_map_html(score: Score, confusion: dict[tuple[str, str], int]) -> Iterator[str]:
    spoken = {pair.reference: pair.counts.length for pair in score.speakers if pair.reference is not None}
    hypotheses = [pair.hypothesis for pair in score.speakers if pair.hypothesis is not None]
    if max(len(spoken), len(hypotheses)) < 2:
        return
    yield f'<table class="map"><tr><th>{tr("Speaker map")}</th>'
    yield from (f"<th>{text_html(wording.speaker_name(name))}</th>" for name in hypotheses)
    for reference, length in spoken.items():
        yield f"</tr><tr><th>{text_html(wording.speaker_name(reference))}</th>"
        for hypothesis in hypotheses:
            count = confusion.get((reference, hypothesis), 0)
            yield f'<td style="--heat:{0.04 + 0.45 * count / (length or 1):.2f}">{count or ""}</td>'
    yield "</tr></table>\n"


def _alignment_rows_html(score: Score, aligned: AlignedText) -> Iterator[str]:
    segments = list(score.excerpt.stretches if score.excerpt else ())
    for row in aligned.rows:
        while segments and segments[0].point < row.end:
            yield f'<p class="cut">{text_html(wording.segment_text(segments.pop(0)))}</p>\n'
        if row.opens_utterance:
            utterance = aligned.heading(row)[1]
            speaker = text_html(utterance.speaker or utterance.id or "")
            yield f'<div class="row"><div class="who"><b>{speaker}</b> {wording.clock_text(utterance.start)}</div><div>'
        else:
            yield '<div class="row continued"><div class="who"></div><div>'
        yield _alignment_cells_html(aligned.cells(row))
        if spans := aligned.wrong_speakers(row):
            notes = wording.wrong_speaker_notes(spans, score.speakers)
            yield from (f' <span class="note">{text_html(note)}</span>' for note in notes)
        yield "</div></div>\n"


def _alignment_cells_html(cells: Sequence[AlignedCell]) -> str:
    """Text that both files have alike is printed once. Anything else has the reference above the hypothesis."""
    pieces = []
    for cell in cells:
        pieces.append(" " * cell.gap)
        joints = cell.signs
        if joints[0] == joints[1]:
            pieces.append(text_html(joints[0]))
        else:
            pieces.append(_stacked("C", *joint_texts(cell)))
        if cell.ref != cell.hyp or cell.kind not in (CORRECT, WRONG_SPEAKER, FORGIVEN):
            pieces.append(_stacked("C" if cell.kind == CORRECT else cell.kind, *cell_texts(cell)))
        elif cell.kind == CORRECT:
            pieces.append(text_html(cell.ref))
        else:
            pieces.append(f'<i class="{cell.kind}">{text_html(cell.ref)}</i>')
    return "".join(pieces)


def _stacked(kind: str, ref: str, hyp: str) -> str:
    return f'<i class="{kind}">{escape(ref, False) or "&nbsp;"}<br>{escape(hyp, False) or "&nbsp;"}</i>'
