"""The command `align`, which gives every written word its time in the recording."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from cpcer_desktop.audio.model_folder import check_model, default_model, model_hint
from cpcer_desktop.cli import output
from cpcer_desktop.cli.flags import read_options_from_arguments, rules_from_arguments
from cpcer_desktop.formats import read_file
from cpcer_desktop.formats.safe_write import check_destination, protect_inputs, write_safely
from cpcer_desktop.formats.times import format_clock
from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_names import file_display_name, name_key
from cpcer_desktop.project.recordings import analyze_recording, hear_recording
from cpcer_desktop.reports import json_data, timed_words, wording
from cpcer_desktop.review.detection import DetectorContext
from cpcer_desktop.review.recording_times import AnalyzedRecording
from cpcer_desktop.review.sound_checks import SOUND_CHECKS
from cpcer_desktop.scoring.problems import InputError, Notice
from cpcer_desktop.scoring.transcript import Transcript

_METHODS = {
    "given": Message("The times are the transcript’s own, where it has them."),
    "pauses": Message("The times are estimated from the pauses."),
    "model": Message("The times come from the speech model."),
}


def model_from_arguments(arguments: Namespace) -> tuple[Path | None, list[Notice]]:
    """Return the model that `--model` chooses, and the notice that says how to add one if there is none."""
    if arguments.model is None:
        model = default_model()
        return model, [] if model else [Notice("no_model", model_hint())]
    if arguments.model.lower() == "none":
        return None, []
    check_model(Path(arguments.model))
    return Path(arguments.model), []


def run_align(arguments: Namespace) -> int:
    """Print or save the times of a transcript's words, and return the exit status."""
    protect_inputs([arguments.transcript, arguments.recording])
    if arguments.output:
        if arguments.output.suffix.lower() not in timed_words.SUBTITLE_SUFFIXES:
            text = Message(
                "The name of a subtitle file must end in .srt or .vtt: “{name}”.", name=arguments.output.name
            )
            raise InputError("unknown_format", text)
        check_destination(arguments.output)
    model, notices = model_from_arguments(arguments)
    transcript = _read_transcript(arguments)
    if all(utterance.word_times for utterance in transcript.utterances):
        model, notices = None, []

    with output.progress_bar(tr("Listening…")) as progress:
        if model:
            from cpcer_desktop.audio.recognizer import Recognizer

            recognizer = Recognizer(model)
            analysis = hear_recording(recognizer, arguments.recording, arguments.pcm_rate, transcript, None, progress)
        else:
            analysis = analyze_recording(arguments.recording, arguments.pcm_rate)
    if analysis.problem and analysis.is_unreadable:
        raise error_with_file_name(arguments.recording, InputError("unreadable_recording", analysis.problem))
    context = DetectorContext(
        transcript, rules_from_arguments(arguments).settings, recording=AnalyzedRecording(analysis)
    )
    alignment = context.word_times
    assert alignment
    notices += transcript.notices
    notices += [Notice("damaged_recording", analysis.problem)] if analysis.problem else []
    notices += _mismatch_notices(context)

    output.print_notices(map(output.text_with_flag_hint, notices))
    if arguments.output:
        content = timed_words.subtitles(alignment, arguments.output.suffix).encode(errors="replace")
        write_safely(arguments.output, lambda draft: draft.write_bytes(content))
    if arguments.json:
        output.print_json(
            timed_words.alignment_data(alignment) | {"notices": list(map(json_data.problem_data, notices))}
        )
        return output.EXIT_DONE
    for cue in () if arguments.output else timed_words.cues_of(alignment):
        spoken = f"{cue.speaker}: {cue.text}" if cue.speaker else cue.text
        print(format_clock(cue.start), format_clock(cue.end), wording.printable(spoken), sep="  ")
    print(_METHODS[alignment.method], file=sys.stderr)
    return output.EXIT_DONE


def _read_transcript(arguments: Namespace) -> Transcript:
    """Read the transcript. Of a file with several recordings, take the one that is named like the recording."""
    rules = rules_from_arguments(arguments)
    options = read_options_from_arguments(arguments, "hyp")
    try:
        document = read_file(
            arguments.transcript, replace(options, speakers=not rules.no_speakers, known_layouts=rules.layouts)
        )
        name = name_key(file_display_name(arguments.recording))
        named = [recording for recording in document.recordings if name_key(recording.id or "") == name]
        transcript = named[0] if named else document.transcript
        if not any(utterance.text.strip() for utterance in transcript.utterances):
            raise InputError("empty_hypothesis", Message("The transcript has no speech."))
    except InputError as error:
        error.side = None
        raise error_with_file_name(arguments.transcript, error) from None
    return transcript


def _mismatch_notices(context: DetectorContext) -> list[Notice]:
    """Return a notice for each long passage in which the text and the sound part, since times there mean little."""
    utterances = context.transcript.utterances
    return [
        Notice(
            detector.kind, found.message, found.place and utterances[found.place.utterance].line_at(found.place.start)
        )
        for detector in SOUND_CHECKS
        if detector.severity != "hint"
        for found in detector.find(context)
        if found.severity != "hint"
    ]
