"""Background tasks that look into files: open a transcript, preview it, and find test sets and recordings.

Any of these can be slow, so the window runs them in a child process.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cpcer_desktop.formats import (
    AmbiguousColumnsError,
    Document,
    ReadOptions,
    RoleSpans,
    Source,
    clean_text,
    is_audio,
    load_source,
    read_source,
)
from cpcer_desktop.formats.file_survey import survey_file
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.template_inference import propose_template
from cpcer_desktop.project.file_names import find_recording
from cpcer_desktop.project.inputs import LoadedTestSet, open_test_set
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.scoring.problems import InputError


class OpenedTranscript(NamedTuple):
    """A file opened for one side of a pair.

    If it is a table with a reference column and one result column, `test_set` holds both sides.
    """

    side: PairSide
    test_set: tuple[PairSide, PairSide] | None = None
    has_several_results: bool = False


def open_transcript(requested: PairSide) -> OpenedTranscript:
    """Load one side's file, and check whether it is a test set."""
    assert requested.origin
    source = requested.origin.load()
    side = replace(requested, source=source, is_withheld=False)
    test_set = None
    if not (requested.options.columns or requested.options.format):
        with suppress(AmbiguousColumnsError):  # The user is asked for the columns when the file is parsed.
            test_set = find_test_set(source, requested.options)
    if test_set is None or len(test_set.results) > 1:
        return OpenedTranscript(side, has_several_results=test_set is not None)
    table = open_test_set(requested.origin.path, requested.options)
    return OpenedTranscript(side, (PairSide.from_input(table.reference), PairSide.from_input(*table.results.values())))


def locate_recording(
    chosen: Path | None, transcripts: Sequence[Path], recording_id: str | None, folder: Path | None
) -> Path | None:
    """Return the chosen recording, or one found by name if it has moved or none was chosen.

    A chosen recording that cannot be found is still returned, so that the player can name it in its message.
    """
    if chosen and chosen.exists():
        return chosen
    moved = find_recording([*transcripts[:1], chosen], chosen.stem, folder) if chosen else None
    return moved or (find_recording(transcripts, recording_id, folder) if transcripts else None) or chosen


def count_recordings(folder: Path) -> int:
    """Count the audio files in a folder and its subfolders, ignoring hidden files."""
    return sum(is_audio(file) and file.name[0] != "." for file in folder.rglob("*"))


def first_folder_with_recordings(paths: Sequence[Path]) -> tuple[Path, int] | None:
    """Return the first of these folders that holds recordings, with their number."""
    return next(((path, count) for path in paths if path.is_dir() and (count := count_recordings(path))), None)


def try_open_test_set(path: Path) -> LoadedTestSet | None:
    """Open a test set, or return `None` if the file is not one. A damaged test set raises `InputError`."""
    try:
        return open_test_set(path.absolute())
    except InputError as error:
        if error.code == "no_test_set":
            return None
        raise


def separate_test_sets(paths: Sequence[Path]) -> tuple[dict[Path, int], list[Path]]:
    """Return the test sets among `paths`, each with its number of result columns, and the other paths.

    The other paths leave out recordings, and are empty if there is no test set.
    """
    tables = {path: count for path in paths if not path.is_dir() and (count := _count_results(path))}
    return tables, [path for path in paths if tables and path not in tables and not _holds_audio(path)]


def _count_results(path: Path) -> int:
    """Return a test set's number of result columns, or 0 for any other file.

    An unreadable file also gives 0, since its error is reported when it is opened.
    """
    with suppress(InputError):
        if not is_audio(path) and survey_file(path).is_test_set:
            return len(open_test_set(path).results)
    return 0


def _holds_audio(path: Path) -> bool:
    return bool(count_recordings(path)) if path.is_dir() else is_audio(path)


class ParsePreview(NamedTuple):
    """The result of a trial parse. `text` is set even if parsing failed, so the user can define a layout on it."""

    text: str
    options: ReadOptions
    document: Document | InputError
    highlights: RoleSpans | None = None


def preview_parse(origin: Path | Source, options: ReadOptions, proposes: bool) -> ParsePreview:
    """Parse a file or text with these options. If `proposes`, first try to guess a layout template."""
    source = load_source(origin, options) if isinstance(origin, Path) else origin
    text = clean_text(source.text)
    if proposes and (layout := propose_template(text)):
        options = replace(options, layout=layout, format=None)
    try:
        document = read_source(source, options)
    except InputError as error:
        return ParsePreview(text, options, error)
    return ParsePreview(text, options, document, RoleSpans(document))
