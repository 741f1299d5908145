"""List every notice code once, with its meaning and how the interfaces treat it.

docs/reference.md has the same meanings. A test keeps the source, this table and that page in step.
"""

from typing import NamedTuple

from cpcer_desktop.i18n import Message


class NoticeInfo(NamedTuple):
    """What all notices with one code have in common."""

    meaning: str
    flag: str | None = None
    """The flag that remedies it, in which `{side}` and `{side-}` stand for the side concerned."""
    alert: Message | None = None
    """Its name among a file's alerts, if it matters even when the file's rate passes."""
    is_serious: bool = False
    """Whether it makes the score meaningless, so that a banner shows it first."""
    doubts_labels: bool = False
    """Whether the speakers' names may be speech, which a report without text must then hide."""


NOTICES = {
    # Reading any file
    "broken_bytes": NoticeInfo("Some bytes are not UTF-8, and were read as “�”.", flag="--{side-}encoding"),
    "resembles_format": NoticeInfo(
        "Every word is scored as speech, but the lines resemble another format.",
        flag="--{side-}format",
        is_serious=True,
    ),
    "unread_structure": NoticeInfo(
        "Labels, times or other structure seem to have been read as speech, or nothing was read at all.",
        flag="--{side-}layout",
        alert=Message("Layout in doubt"),
        is_serious=True,
        doubts_labels=True,
    ),
    "unsaid_text": NoticeInfo("A line looks like a heading, a note or a stage direction, but is scored."),
    "title_left_out": NoticeInfo("A title above the first entry, or a heading that names no speaker, is not scored."),
    "layout_misfit": NoticeInfo("A line does not fit the taught layout, and is scored with the turn above."),
    "unreadable_time": NoticeInfo("A time could not be read, and was ignored."),
    "partial_times": NoticeInfo("Some utterances have no start time, so the file’s order is used."),
    "duplicate_ids": NoticeInfo("An utterance id occurs more than once, and every copy is scored."),
    "line_without_id": NoticeInfo("A line has no id, and was joined to the one above."),
    # Speakers
    "label_as_speech": NoticeInfo(
        "Something that is written like a label does not look like a name, so it is scored as speech."
    ),
    "sentence_label": NoticeInfo(
        "A label was read as a speaker, but may be speech.", flag="--no-speakers {side}", doubts_labels=True
    ),
    "many_speakers": NoticeInfo(
        "So many speakers were found that some labels may be speech.", flag="--no-speakers {side}", doubts_labels=True
    ),
    "unlabelled_text": NoticeInfo(
        "Text above the first label or turn heading is scored, although it names no speaker."
    ),
    "missing_speakers": NoticeInfo("Some utterances have no speaker, and are scored as one unnamed speaker."),
    "unknown_label": NoticeInfo(
        "A line of minutes starts with ○ but names no known speaker, and is scored with the turn above."
    ),
    "one_sided_speakers": NoticeInfo(
        "Only one side has speakers, so the rate with speakers says little.", flag="--no-speakers both"
    ),
    "swapped_names": NoticeInfo(
        "The best mapping gives a name that both sides use to another speaker.",
        flag="--speakers-by-name",
        is_serious=True,
    ),
    # Tables and JSON
    "columns_guessed": NoticeInfo(
        "No header or key is named like speech, so one was chosen by its content.", flag="--{side-}columns text=NAME"
    ),
    "header_as_text": NoticeInfo(
        "The first line looks like a column header, but is scored.", flag="--{side-}format", is_serious=True
    ),
    "outside_table": NoticeInfo("Text outside the table’s speech column is not scored."),
    "line_without_columns": NoticeInfo("A line has no columns, and was joined to the row above."),
    "speaker_from_above": NoticeInfo("A speaker’s cell holds no name, so its speech was given to the speaker above."),
    "sheet_left_out": NoticeInfo("A sheet has no table of speech, and is not scored."),
    "hidden_sheets": NoticeInfo("Hidden sheets were not read."),
    "speech_as_date": NoticeInfo("Excel turned the speech in some cells into dates."),
    "empty_column": NoticeInfo("Some columns of a test set are empty, and are not scored."),
    "missing_value": NoticeInfo(
        "A test set’s cell holds a placeholder for a missing value, which is scored as speech."
    ),
    "several_results": NoticeInfo(
        "A test set has several columns of results, and only one was scored.", flag="--{side-}columns text=NAME"
    ),
    "missing_text": NoticeInfo("Some JSON entries have no text, and were passed over."),
    "other_text_field": NoticeInfo(
        "The JSON has both `text` and `pred_text`, and `text` was read.", flag="--{side-}columns text=NAME"
    ),
    "unknown_key": NoticeInfo("The JSON lacks the key that was asked for, so the usual one was read."),
    "milliseconds_guessed": NoticeInfo(
        "The times have no unit, and were read as milliseconds because of the pace of the speech."
    ),
    "identical_channels": NoticeInfo(
        "Two audio channels hold the same speech. An exact copy is left out, and a near copy is scored."
    ),
    "failed_files": NoticeInfo("The service reports that some files of its batch failed, so they have no result."),
    # Documents, subtitles and research formats
    "tracked_changes": NoticeInfo("The document tracks changes, so deleted text may have been read."),
    "wrapped_words": NoticeInfo("Printed lines break inside words, so the spacing at their ends is uncertain."),
    "scanned_pages": NoticeInfo("Some pages of a PDF are pictures without text, and were not read."),
    "recognized_text": NoticeInfo(
        "The PDF is a scan whose text comes from OCR, and the mistakes of that count as errors."
    ),
    "mixed_columns": NoticeInfo("The lines of columns that stand side by side in a PDF got mixed."),
    "turned_text": NoticeInfo("Text that runs in another direction in a PDF is not scored."),
    "footnotes": NoticeInfo("A PDF’s footnotes and their numbers are scored as speech."),
    "unknown_letters": NoticeInfo("A PDF’s fonts do not name some of their letters, which were read as “�”."),
    "subtitle_languages": NoticeInfo(
        "The subtitles have several languages, and only one is scored.", flag="--{side-}subtitle-language"
    ),
    "tier_left_out": NoticeInfo("A tier of an annotation file is not scored.", flag="--{side-}columns text=NAME"),
    "tier_as_speaker": NoticeInfo("A tier names no participant, but is scored as a speaker."),
    "unscored_stretch": NoticeInfo(
        "An STM file marks a span as not to be scored, but the other side’s words there still count."
    ),
    # Sides that cover different speech
    "unrelated": NoticeInfo(
        "The two sides seem to be different recordings.", alert=Message("Another recording?"), is_serious=True
    ),
    "excerpt": NoticeInfo(
        "The reference covers only a part of the hypothesis, and the rest counts as insertions.",
        flag="--excerpt",
        alert=Message("Only a sample?"),
        is_serious=True,
    ),
    "incomplete": NoticeInfo("The hypothesis lacks a long passage.", alert=Message("Passage missing")),
    "repetition": NoticeInfo(
        "The hypothesis repeats a phrase many times, and the reference does not.", alert=Message("Repetition")
    ),
    "empty_reference": NoticeInfo("The reference has nothing to score, so there is no rate."),
    "empty_hypothesis": NoticeInfo("The hypothesis has no speech. Against a reference, everything counts as deleted."),
    "unmarked_gap": NoticeInfo("An excerpt seems to skip a part of the recording without saying so."),
    "excerpt_unmatched": NoticeInfo("Nothing in the hypothesis matches one of the excerpt’s segments."),
    "excerpt_moved": NoticeInfo("An excerpt was matched minutes away from where its times point."),
    "excerpt_repeated": NoticeInfo("An excerpt also matches another place, and its times decided between them."),
    "excerpt_splits_number": NoticeInfo("An excerpt is cut inside a number."),
    # Counting
    "discarded_letters": NoticeInfo(
        "The normalization discards a large share of the letters.", flag="--normalization letters"
    ),
    "marks_as_text": NoticeInfo("Transcription tags are scored as text.", flag="--markup either"),
    "unknown_mark": NoticeInfo(
        "Something looks like a transcription tag but is not a known one, so it is scored as text."
    ),
    "notation_held_back": NoticeInfo(
        "Some differences of notation still count, because forgiving them would raise one of the rates."
    ),
    "negative_cost": NoticeInfo(
        "The attribution cost is negative, because the sides order their speech differently or it overlaps."
    ),
    "joined_utterances": NoticeInfo(
        "Both sides list utterances by id, but they are aligned as one text.", flag="--by-utterance"
    ),
    "no_shared_ids": NoticeInfo("The sides share no utterance id, so their utterances are compared in file order."),
    "missing_ids": NoticeInfo("Some utterance ids are missing from the hypothesis, and count as deletions."),
    "extra_ids": NoticeInfo("Some utterance ids are missing from the reference, and count as insertions."),
    "blank_lines": NoticeInfo("Lines that are blank on one side only count as empty utterances there."),
    "no_start_times": NoticeInfo("Timing is not scored, because start times are missing."),
    "no_end_times": NoticeInfo("Timing is not scored, because end times are missing."),
    "end_before_start": NoticeInfo("Timing is not scored, because some utterances end before they start."),
    # Recordings
    "no_model": NoticeInfo("No speech model can be used, so only the pauses were. The message says how to add one."),
    "no_recording": NoticeInfo("The recordings of some files were not found, so only their text was checked."),
    "damaged_recording": NoticeInfo("A recording could be decoded only in part."),
    "unreadable_recording": NoticeInfo("A recording could not be decoded, so its transcript cannot pass."),
    "missing_speech": NoticeInfo("`cpcer align` met a long passage of speech that has no text."),
    "text_without_speech": NoticeInfo("`cpcer align` met a long passage of text that is not in the recording."),
    # Deliveries and reviews
    "swapped_files": NoticeInfo(
        "The names of the files or their folders say that the sides are swapped.", is_serious=True
    ),
    "same_file": NoticeInfo("Some files were scored against themselves."),
    "references_skipped": NoticeInfo("Files that are named as references were not checked."),
    "by_folder": NoticeInfo("The window found results in several folders, and says how it paired or grouped them."),
    "no_labels": NoticeInfo("The chosen grouping gave no file a label."),
    "no_terms": NoticeInfo("A missed term is to fail a file, but no terms are listed.", flag="--terms FILE"),
    "threshold_high": NoticeInfo(
        "The limit lets nearly everything pass, and was probably meant differently.", flag="--min-accuracy"
    ),
    "no_previous": NoticeInfo("The earlier delivery lacks some of the files."),
    "source_changed": NoticeInfo(
        "Some files have changed since the work file was saved, and the saved text is scored."
    ),
    "verdict_unmatched": NoticeInfo("Some verdicts match no finding for certain, and are not used."),
    "correction_replaced": NoticeInfo("Some rows of a corrections table took the place of earlier corrections."),
    "correction_unmatched": NoticeInfo(
        "Some rows of a corrections table match no segment of the sample, and were not used."
    ),
    "corrections_unmatched": NoticeInfo(
        "The transcript no longer has some proofread lines, so their corrections are kept aside."
    ),
    "partial_error_list": NoticeInfo(
        "With so many files, the report lists errors only for the worst and for those with verdicts.",
        flag="--list-errors",
    ),
}
