"""Convert a pair's corrections and heard spans to and from their record in a work file."""

from cpcer_desktop.project.storage import records
from cpcer_desktop.review.draft import Line, Remark
from cpcer_desktop.review.proofreading import Proofreading, merged_spans


def proofreading_record(work: Proofreading) -> records.Proofreading:
    lines = [
        records.CorrectedLine(*line[:7], [records.CorrectionRemark(*remark) for remark in line.remarks], line.following)
        for line in work.edits
    ]
    return records.Proofreading(lines, list(work.played), list(work.spot_checks), work.duration, work.is_declared_heard)


def proofreading_from(record: records.Proofreading) -> Proofreading:
    """Return the stored work, or raise `ValueError` if a line is not one line of text."""
    edits = []
    for line in record.lines:
        if any(character.isspace() and character != " " for character in line.text):
            raise ValueError("a corrected line holds a line break")
        remarks = tuple(Remark(each.kind, each.start, each.end, each.category, each.note) for each in line.remarks)
        place = line.utterance, line.start, line.delivered
        edits.append(Line(*place, line.text, line.speaker, line.opens_turn, line.time, remarks, line.following))
    played, spot_checks = merged_spans(record.played), merged_spans(record.spot_checks)
    return Proofreading(tuple(edits), played, spot_checks, record.duration, record.is_declared_heard)
