from itertools import product

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from cpcer_desktop.scoring.notation.spellings import OneOf, nearest_spellings

spellings = st.recursive(
    st.text("abc", max_size=3),
    lambda inner: st.lists(inner, min_size=1, max_size=3).flatmap(lambda p: st.sampled_from([tuple(p), OneOf(*p)])),
    max_leaves=6,
)


def spelled_out(part):
    if isinstance(part, str):
        return {part}
    if isinstance(part, OneOf):
        return set().union(*map(spelled_out, part.options))
    return set(map("".join, product(*map(spelled_out, part))))


@given(st.lists(spellings, max_size=3), st.text("abc", max_size=8))
def test_no_listed_spelling_is_nearer(parts, target):
    texts = nearest_spellings(parts, target, str)
    assert all(text in spelled_out(part) for text, part in zip(texts, parts, strict=True))
    least = min(Levenshtein.distance(text, target) for text in spelled_out(tuple(parts)))
    assert Levenshtein.distance("".join(texts), target) == least
