from dataclasses import replace
from pathlib import Path

import pytest

from cpcer_desktop.project.inspection import Inspector
from cpcer_desktop.project.pair import ListeningState, Pair
from cpcer_desktop.review.recording_times import sync_point_in
from tests.audio.speech import Talk, untimed

TALK = Talk()
WORDS = TALK.words


def text_of(words):
    return "\n".join(utterance.text for utterance in untimed(words).utterances)


def pair_of(words, analysis, reference=None):
    pair = Pair()
    pair.edit("hyp", text_of(words))
    if reference:
        pair.edit("ref", text_of(reference))
    pair.set_listening(ListeningState(Path("talk.wav")))
    pair.set_analysis(analysis and replace(analysis, file_name="talk.wav"))
    return pair


def result_of(pair):
    return Inspector().inspect(pair.job()).to_result()


@pytest.mark.parametrize(("stop", "severity", "result"), [(108, "hint", "pass"), (130, "error", "fail")])
def test_missing_speech_is_an_error_from_ten_seconds(stop, severity, result):
    checked = result_of(pair_of(WORDS[:100] + WORDS[stop:], TALK.analysis()))
    (finding,) = checked.findings
    assert (finding.kind, finding.severity, finding.hypothesis_line) == ("missing_speech", severity, 10)
    assert (finding.end - finding.start >= 10, checked.result) == (severity == "error", result)


def test_text_without_speech_is_a_warning():
    checked = result_of(pair_of(WORDS[:100] + Talk(seed=2).words[:25] + WORDS[100:], TALK.analysis()))
    (finding,) = checked.findings
    assert (finding.kind, finding.severity, finding.hypothesis_line) == ("text_without_speech", "warning", 11)
    assert (str(finding.message), checked.result) == (
        "These 25 words, up to line 13, were not found in the recording.",
        "pass",
    )


def test_taking_the_suggestions_gives_what_was_said():
    typed = [*WORDS[:52], WORDS[52][:-1] + "를", *WORDS[53:]]
    findings = result_of(pair_of(typed[:125] + typed[127:], TALK.analysis(typed=typed))).findings
    text = text_of(typed[:125] + typed[127:])
    for finding in reversed(findings):
        text = text[: finding.place.start] + finding.suggestion + text[finding.place.end :]
    assert (text.split(), sorted(finding.rank for finding in findings)) == (WORDS, [1, 2])
    assert findings[0].start == pytest.approx(TALK.starts[52], abs=0.01)


def test_a_file_cannot_pass_before_its_own_recording_is_analyzed():
    pair = pair_of(WORDS, TALK.quick)
    assert result_of(pair).result == "pass"
    pair.set_listening(replace(pair.listening, recording=Path("other.wav")))
    assert result_of(pair).result == "undecided"


def test_a_sync_point_follows_its_words_through_an_edit():
    pair = pair_of(WORDS, TALK.quick)
    pair.set_listening(replace(pair.listening, sync_points=(sync_point_in(untimed(WORDS), 10, 0, 90.0),)))
    pair.edit("hyp", text_of(WORDS[3:]))
    assert Inspector().inspect(pair.job()).review_list.context.word_times.words[97].start == 90


def test_errors_against_a_reference_get_their_times_without_scoring_again():
    pair, inspector = pair_of([*WORDS[:150], "틀림", *WORDS[151:]], None, reference=WORDS), Inspector()
    before = inspector.inspect(pair.job())
    pair.set_result(before.to_result())
    pair.set_analysis(replace(TALK.analysis(), file_name="talk.wav"))
    after = inspector.inspect(pair.job())
    (error,) = after.findings
    assert (before.findings[0].start, pair.state, after.score is before.score) == (None, "stale", True)
    assert (error.start, error.end) == pytest.approx((TALK.starts[150], TALK.heard[150].end), abs=0.01)
    assert (error.id, error.time_basis) == (before.findings[0].id, "recording")
