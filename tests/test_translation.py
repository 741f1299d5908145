from string import Formatter

import polib
import pytest

from cpcer_desktop.i18n import Message, set_language, system_language
from tests.catalogue import CATALOGUE, source_strings

KOREAN = {entry.msgid: entry.msgstr for entry in polib.pofile(str(CATALOGUE))}


def fields(template):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}


def test_every_string_has_a_korean_entry_and_no_entry_is_unused():
    assert {text for text, korean in KOREAN.items() if korean} == set(source_strings())


def test_translations_keep_their_fields():
    assert [text for text, korean in KOREAN.items() if fields(text) != fields(korean)] == []


def test_a_message_follows_the_language_and_leaves_its_values_alone():
    message = Message("Saved “{name}”.", name="{x}")
    set_language("ko")
    assert str(message) == "“{x}” 파일을 저장했습니다."


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows is asked directly")
@pytest.mark.parametrize(("name", "language"), [("ko_KR.UTF-8", "ko"), ("de_DE", "en")])
def test_korean_systems_get_korean(monkeypatch, name, language):
    monkeypatch.setenv("LANGUAGE", name)
    assert system_language() == language
