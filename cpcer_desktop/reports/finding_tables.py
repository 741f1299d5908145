"""Build the tables of findings: the error list, notices, frequent errors, numbers and wrong speakers."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.batch_scoring import inspect_again
from cpcer_desktop.project.file_codes import FileCode, file_code
from cpcer_desktop.project.file_result import REPORTED_ERRORS, FileResult
from cpcer_desktop.project.inspection import masker_of
from cpcer_desktop.project.totals import Totals, frequent_errors
from cpcer_desktop.project.verdict_table import COLUMN_NAMES
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.score_tables import per_file_table
from cpcer_desktop.reports.table import PLAIN_STYLE, CellStyle, Column, Table, muted_style
from cpcer_desktop.review.categories import CATEGORY_LABELS, Category
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.differences import edit_kind_of, shortened
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.verdicts import NO_DECISION, VERDICT_NAMES, VERDICTS, Decision
from cpcer_desktop.review.wrong_speakers import merge_by_turn
from cpcer_desktop.scoring.result import SentenceScores, SpeakerPair

_KIND_NAMES = {key: detector.label for key, detector in DETECTORS.items()} | {"term": Message("Term")}


class FindingRow(NamedTuple):
    """One row of the error list. `is_new` is `None` if there was no earlier round."""

    name: str
    finding: Finding
    reference: str
    hypothesis: str
    decision: Decision = NO_DECISION
    sentence: str | None = None
    is_new: bool | None = None
    speakers: tuple[SpeakerPair, ...] = ()
    code: FileCode | None = None

    @property
    def category(self) -> Category | None:
        """Return the category that the reviewer chose, or else the one that the error's shape suggests."""
        return self.decision.category or self.finding.category

    @property
    def automatic_category(self) -> Category | None:
        return None if self.decision.category else self.finding.category


def finding_rows(file_result: FileResult, code: FileCode | None = None) -> list[FindingRow]:
    """Return a row for each of a file's findings, with its verdict and note."""
    name, is_judged, summary = file_result.job.name, bool(file_result.job.decisions), file_result.summary
    sentences, speakers = (summary.sentences, summary.speakers) if summary else (None, ())
    return [
        FindingRow(
            name,
            finding,
            *finding.shown,
            file_result.decision(finding.id) if is_judged else NO_DECISION,
            _sentence_id(finding, sentences) if sentences else None,
            finding.id in file_result.new if file_result.job.earlier else None,
            speakers,
            code,
        )
        for finding in file_result.findings
    ]


def returnable_rows(totals: Totals) -> Iterator[FindingRow]:
    """Yield the rows of all files, each with the code by which it finds its file again when it comes back."""
    for file_result in totals.file_results:
        if file_result.finding_count != 0:
            yield from finding_rows(file_result, file_code(file_result))


def _sentence_id(finding: Finding, sentences: SentenceScores) -> str:
    axis = finding.tokens[0][0] == finding.tokens[0][1]
    offsets = sentences.hyp_offsets if axis else sentences.ref_offsets
    return sentences.ids[min(bisect_right(offsets, finding.tokens[axis][0]), len(sentences)) - 1]


def errors_table(totals: Totals, with_text: bool = True) -> Table:
    """Return the error list, which a transcriber receives and can send back with verdicts."""
    metadata = totals.about
    ref, hyp = metadata.side_name("ref"), metadata.side_name("hyp")
    verdicts = {key: str(name) for key, name in VERDICT_NAMES.items()}
    categories: dict[Category | None, str] = {key: str(label) for key, label in CATEGORY_LABELS.items()}
    rounds = {True: tr("New"), False: tr("Remaining")}
    texts = [
        Column("ref", ref, attrgetter("reference"), weight=2),
        Column("hyp", hyp, attrgetter("hypothesis"), weight=2),
    ]
    of_checks = [Column("message", tr("What was found"), lambda row: str(row.finding.message or ""), weight=2)]
    columns = [
        Column("name", str(COLUMN_NAMES["name"]), attrgetter("name"), spreadsheet_only=len(totals.file_results) == 1),
        *[Column("sentence", tr("Sentence"), attrgetter("sentence"))] * totals.rules.settings.by_utterance,
        Column("time", tr("Time"), attrgetter("finding.start"), "time", look=muted_style),
        Column("speaker", tr("Speaker"), _speaker_text, weight=1),
        *texts * with_text,
        Column(
            "kind",
            tr("Kind"),
            _kind_formatter(),
            look=lambda row: CellStyle("warning") if row.finding.flags else PLAIN_STYLE,
        ),
        *of_checks * (totals.rules.chosen_guideline is not None),
        *[Column("round", tr("Since last round"), lambda row: rounds.get(row.is_new))] * bool(totals.previous),
        Column(
            "verdict",
            str(COLUMN_NAMES["verdict"]),
            lambda row: verdicts.get(row.decision.verdict),
            look=lambda row: (
                CellStyle(VERDICTS[verdict].tone, is_pill=True) if (verdict := row.decision.verdict) else PLAIN_STYLE
            ),
            choices=tuple(verdicts.values()),
        ),
        Column("note", str(COLUMN_NAMES["note"]), attrgetter("decision.note"), weight=2),
        Column("errors", tr("Errors"), lambda row: row.finding.edit_count or None, "count", spreadsheet_only=True),
        Column(
            "ref_line",
            tr("Line ({side})", side=ref),
            attrgetter("finding.reference_line"),
            "count",
            spreadsheet_only=True,
        ),
        Column("hyp_line", tr("Line ({side})", side=hyp), attrgetter("finding.hypothesis_line"), "count"),
        Column("id", str(COLUMN_NAMES["id"]), attrgetter("finding.id"), look=muted_style, spreadsheet_only=True),
        Column(
            "category",
            str(COLUMN_NAMES["category"]),
            lambda row: categories.get(row.category),
            spreadsheet_only=True,
        ),
        Column(
            "code",
            str(COLUMN_NAMES["code"]),
            lambda row: row.code and row.code.written(row.automatic_category),
            spreadsheet_only=True,
        ),
    ]
    return Table("errors", tr("Error list"), columns, lambda: returnable_rows(totals), size=totals.finding_count or 0)


def fixed_errors_table(totals: Totals) -> Table:
    """Return a table of the previous round's errors that are now fixed.

    Results do not keep these errors, so the files are scored again.
    """
    rows = []
    for file_result in totals.file_results:
        if file_result.summary and file_result.summary.previous and file_result.summary.previous.fixed:
            inspection = inspect_again(file_result)
            fixed = set(inspection.changes[-1].fixed)
            masker = masker_of(inspection.rounds[-2])
            errors = masker.findings([finding for finding in inspection.rounds[-2].findings if finding.id in fixed])
            speakers = masker.analysis.score.speakers
            rows += [FindingRow(file_result.job.name, finding, *finding.shown, speakers=speakers) for finding in errors]
    columns = errors_table(totals).with_only_columns("name", "time", "speaker", "ref", "hyp", "kind").columns
    return Table("fixed", tr("Errors that were fixed"), columns, lambda: rows)


def _speaker_text(row: FindingRow) -> str | None:
    finding = row.finding
    if finding.has_wrong_speaker(row.speakers):
        receiver = wording.hyp_speaker_name(finding.hypothesis_speaker, row.speakers)
        return tr(
            "{speaker}, given to {receiver}", speaker=wording.speaker_name(finding.reference_speaker), receiver=receiver
        )
    return finding.spoken_by(row.speakers) or finding.hypothesis_speaker


def _kind_formatter() -> Callable[[FindingRow], str]:
    names = {key: str(name) for key, name in _KIND_NAMES.items()}
    return lambda row: (
        " · ".join(map(names.__getitem__, flags)) if (flags := row.finding.flags) else names[row.finding.kind]
    )


_FREQUENT_ERRORS_PER_DELIVERY = 50


def notices_table(totals: Totals) -> Table:
    """Return a table of the notices of the total and of each file."""

    def items() -> Iterator[tuple[str, str]]:
        yield from (("", wording.problem_text(notice)) for notice in totals.notices)
        for file_result in totals.file_results:
            for notice in file_result.notices:
                yield file_result.job.name, wording.problem_text(notice, totals.about)

    columns = [
        Column("name", tr("Name"), itemgetter(0), weight=1, spreadsheet_only=len(totals.file_results) == 1),
        Column("notice", tr("Notice"), itemgetter(1), weight=4),
    ]
    return Table("notices", tr("Notices"), columns, items)


def frequent_errors_table(totals: Totals) -> Table:
    """Return a table of the most frequent errors in all files."""
    is_single, metadata = len(totals.file_results) == 1, totals.about
    items = frequent_errors(totals, REPORTED_ERRORS if is_single else _FREQUENT_ERRORS_PER_DELIVERY)
    columns = [
        Column("kind", tr("Kind"), lambda error: str(wording.KIND_NAMES[edit_kind_of(error.change)])),
        Column("ref", metadata.side_name("ref"), lambda error: error.change[0], weight=1),
        Column("hyp", metadata.side_name("hyp"), lambda error: error.change[1], weight=1),
        Column("count", tr("Count"), attrgetter("total"), "count"),
        Column("files", tr("Files"), lambda error: len(error.files), "count", spreadsheet_only=is_single),
        Column("context", tr("Context"), attrgetter("context"), weight=2, look=muted_style),
    ]
    return Table("frequent", tr("Frequent errors"), columns, lambda: items)


def changed_numbers_table(totals: Totals) -> Table:
    """Return a table of the numbers that differ between reference and hypothesis in each file."""

    def numbers(file_result: FileResult) -> list[object]:
        summary = file_result.summary
        return list(summary.breakdown.changed_numbers) if summary and summary.changed_numbers else []

    columns = [
        Column("time", tr("Turn at"), attrgetter("start"), "time"),
        Column("ref", totals.about.side_name("ref"), attrgetter("reference"), weight=1),
        Column("hyp", totals.about.side_name("hyp"), attrgetter("hypothesis"), weight=1),
        Column("remark", tr("Remark"), lambda number: tr("Not counted as an error") * number.scored_as_equal, weight=1),
    ]
    return per_file_table(totals, "numbers", tr("Changed numbers"), columns, numbers)


def wrong_speakers_table(totals: Totals) -> Table:
    """Return a table of the speech that was given to the wrong speaker in each file."""

    def turns(file_result: FileResult) -> list[object]:
        summary = file_result.summary
        return list(merge_by_turn(summary.breakdown.misattributed)) if summary and summary.wrong_speaker_places else []

    columns = [
        Column("time", tr("Turn at"), attrgetter("start"), "time"),
        Column("text", tr("Text"), lambda span: shortened(span.text), weight=1),
        Column("said_by", tr("Said by"), lambda span: wording.speaker_name(span.reference_speaker)),
        Column("given_to", tr("Given to"), lambda span: wording.speaker_name(span.hypothesis_speaker)),
    ]
    return per_file_table(totals, "wrong_speakers", tr("Wrong speakers"), columns, turns)


def confusion_table(totals: Totals) -> Table:
    """Return a table of how many tokens of each reference speaker went to each hypothesis speaker."""
    columns = [
        Column("ref", totals.about.side_name("ref"), lambda cell: wording.speaker_name(cell[0][0])),
        Column("hyp", totals.about.side_name("hyp"), lambda cell: wording.speaker_name(cell[0][1])),
        Column("count", wording.unit_name(totals.rules.settings), itemgetter(1), "count"),
    ]
    confusion = attrgetter("summary.breakdown.confusion")
    return per_file_table(
        totals, "confusion", tr("Speaker map"), columns, lambda file_result: confusion(file_result).items()
    )


def excerpts_table(totals: Totals) -> Table:
    """Return a table of the segments that were scored as an excerpt in each file."""
    columns = [
        Column("first_line", tr("First line"), attrgetter("first_line"), "count"),
        Column("last_line", tr("Last line"), attrgetter("last_line"), "count"),
        Column("start", tr("Start"), attrgetter("start"), "time"),
        Column("end", tr("End"), attrgetter("end"), "time"),
    ]
    excerpt = attrgetter("summary.excerpt")
    return per_file_table(
        totals,
        "excerpts",
        tr("Excerpts"),
        columns,
        lambda result: file_excerpt.stretches if (file_excerpt := excerpt(result)) else (),
    )
