"""Files that were once misread, each with its right reading."""

import json
import re

import pytest

from tests.formats.helpers import DATA, read

CASES = [case for name in ("reading", "labels") for case in json.loads((DATA / f"{name}.json").read_text("utf-8"))]


def by_turn(turns):
    """Who says which letters, whatever the labels, the spacing and the cuts between one speaker's utterances."""
    numbers, merged = {}, []
    for speaker, text in turns:
        number, letters = numbers.setdefault(speaker, len(numbers)), re.sub(r"[\W_]", "", text)
        if merged and merged[-1][0] == number:
            letters = merged.pop()[1] + letters
        merged.append((number, letters))
    return merged


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, tmp_path):
    (path := tmp_path / case["file"]).write_bytes(case["content"].encode(case.get("encoding", "utf-8")))
    document = read(path)
    assert len(document.recordings) == case.get("recordings", 1)
    utterances, notices = document.recordings[0].in_scoring_order(), document.recordings[0].notices
    if "turns" in case:
        assert by_turn((u.speaker, u.text) for u in utterances) == by_turn(case["turns"])
    if "starts" in case:
        assert set(case["starts"]) <= {utterance.start for utterance in utterances}
    if case.get("quiet"):
        assert notices == ()
    if case["name"] != "stenographers' dashes with roles":  # Its lines repeat as those of live captions do.
        assert "unread_structure" not in [notice.code for notice in notices]
