from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from cpcer_desktop.scoring.notation.respelling import compose_respellings
from cpcer_desktop.scoring.tokens import Respelling


def respell(text, respellings):
    for start, end, spelling in reversed(respellings):
        text = text[:start] + spelling + text[end:]
    return text


def draw_respellings(data, text):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    spellings = st.none() | st.text("XYZ", max_size=3)
    return [Respelling(*ends, new) for ends in pairwise(cuts) if (new := data.draw(spellings)) is not None]


@given(st.data())
def test_composing_equals_respelling_twice(data):
    written = "abcdefgh"
    earlier = draw_respellings(data, written)
    respelled = respell(written, earlier)
    later = draw_respellings(data, respelled)
    composed = compose_respellings(earlier, respelled, later)
    assert respell(written, composed) == respell(respelled, later)
    assert all(first.end <= second.start for first, second in pairwise(composed))
