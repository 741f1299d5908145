"""How a file was read, as tables."""

from cpcer_desktop.formats import Document
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports.table import Column, Table


def utterances_table(document: Document) -> Table:
    rows = [[r.id, u.line, u.id, u.start, u.end, u.speaker, u.text] for r in document.recordings for u in r.utterances]
    columns = [
        Column(tr("Recording"), for_record=len(document.recordings) == 1),
        Column(tr("Line"), "count"),
        Column("ID"),
        Column(tr("Start"), "time"),
        Column(tr("End"), "time"),
        Column(tr("Speaker")),
        Column(tr("Text")),
    ]
    columns = [
        column._replace(for_record=column.for_record or (bool(rows) and all(row[index] is None for row in rows)))
        for index, column in enumerate(columns)
    ]
    return Table(tr("Utterances"), columns, lambda: rows)


def omitted_table(document: Document) -> Table:
    rows = [[item.line, str(item.reason), " ".join(item.text.split())] for item in document.omitted]
    return Table(tr("Left out"), [Column(tr("Line"), "count"), Column(tr("Reason")), Column(tr("Text"))], lambda: rows)
