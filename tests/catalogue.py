"""The source's translatable strings. `python -m tests.catalogue` brings the Korean catalogue up to date."""

import ast
from pathlib import Path

import polib

PACKAGE = Path(__file__).parents[1] / "cpcer_desktop"
CATALOGUE = PACKAGE / "locale" / "ko.po"


def source_strings():
    """Each string with the first file that has it."""
    found = {}
    # Not Babel: on Python 3.11 it misses calls inside f-strings.
    for file in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            is_translation = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "Message")
            if is_translation and isinstance(node.args[0], ast.Constant):
                found.setdefault(node.args[0].value, file.relative_to(PACKAGE).as_posix())
    return found


def update():
    known = {entry.msgid: entry.msgstr for entry in polib.pofile(str(CATALOGUE))}
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = {"Language": "ko", "Content-Type": "text/plain; charset=UTF-8"}
    for text, file in sorted(source_strings().items(), key=lambda item: item[::-1]):
        catalogue.append(polib.POEntry(msgid=text, msgstr=known.get(text, ""), occurrences=[(file, "")]))
    catalogue.save(str(CATALOGUE), newline="\n")
    print(f"{len(catalogue.untranslated_entries())} entries of {CATALOGUE.name} need translating.")


if __name__ == "__main__":
    update()
