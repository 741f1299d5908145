"""From a file in any format, through its errors, to the corrected file."""

import random

import pytest

from cpcer_desktop import ReadOptions, Settings, Transcript, score
from cpcer_desktop.formats import Source, load_source, read_source
from cpcer_desktop.formats.writers.source_editor import apply_corrections
from cpcer_desktop.formats.writers.txt_writer import as_txt
from cpcer_desktop.review.corrections import corrections_from_verdicts
from cpcer_desktop.review.review_list import list_errors
from tests.formats.helpers import INDEX, SAMPLES
from tests.review.test_review_properties import random_pair


def corrected(reference, source, settings):
    """The score of the hypothesis's text once every error in it is put right."""
    result = score(reference, read_source(source).transcript, settings)
    errors = list_errors(result)
    made = corrections_from_verdicts(result, errors, {error.id: "wrong" for error in errors}, "hyp")
    return score(reference, read_source(Source(apply_corrections(source, ReadOptions(), made))).transcript, settings)


@pytest.mark.parametrize("name", [name for name in INDEX if not name.endswith(".docx")])
def test_every_format_can_be_corrected(name):
    source = load_source(SAMPLES / name)
    changes = ("회의를", "새 회의를"), ("이미 ", ""), ("안건부터", "의제부터")
    said = []
    for utterance in read_source(source).transcript.in_scoring_order():
        text = utterance.text
        for old, new in changes:
            text = text.replace(old, new)
        said.append(utterance._replace(text=text, word_times=(), places=()))
    reference = Transcript(tuple(said))
    assert score(reference, read_source(source).transcript).plain.errors > 0
    after = corrected(reference, source, Settings())
    assert (after.plain.errors, after.cp.errors) == (0, 0)


@pytest.mark.parametrize("settings", [Settings(), Settings(unit="word"), Settings(normalization="none")])
def test_a_corrected_transcript_has_no_error_left(settings):
    for seed in range(80):
        reference, hypothesis = random_pair(random.Random(seed))
        if spoken := [utterance for utterance in hypothesis.utterances if utterance.text]:
            assert corrected(reference, Source(as_txt(spoken)), settings).plain.errors == 0, seed
