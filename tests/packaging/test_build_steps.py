import ast
import hashlib
import os
import re
import shutil
import struct
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import archives
import bundle_trial
import contents
import icons
import installer
import licences
import network_trial
import pytest
from project import NAME, PACKAGE, PACKAGING, VERSION, StepError, four_numbers
from PySide6.QtGui import QImage


def make_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name, encoding="utf-8")


@pytest.mark.parametrize(
    ("version", "numbers"), [("1.0.0", (1, 0, 0, 0)), ("1.2rc1", (1, 2, 0, 0)), ("2.10.3.dev4", (2, 10, 3, 0))]
)
def test_windows_version_numbers(version, numbers):
    assert four_numbers(version) == numbers


def test_uninstalling_names_each_file_before_its_folder(tmp_path):
    make_files(tmp_path, "app.exe", "lib/a$b.dll", "lib/deep/c.dll")
    assert installer.removal_script(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\lib\deep\c.dll"',
        r'RMDir "$INSTDIR\lib\deep"',
        r'Delete "$INSTDIR\lib\a$$b.dll"',
        r'RMDir "$INSTDIR\lib"',
        r'Delete "$INSTDIR\app.exe"',
    ]


def test_sums_list_this_versions_downloads(tmp_path):
    name = f"{NAME}-{VERSION}-windows-x64-setup.exe"
    make_files(tmp_path, name, f"{NAME}/cpcer", f"{NAME}-0.0.1-old.zip")
    archives.write_sums(tmp_path)
    assert (tmp_path / "SHA256SUMS").read_text() == f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n"


def test_every_module_and_data_file_is_collected(tmp_path):
    package = tmp_path / "app"
    make_files(package, "__init__.py", "__main__.py", "gui/lazy.py", "gui/help/ko.md", "gui/__pycache__/lazy.pyc")
    assert contents.package_modules(package) == ["app", "app.gui.lazy"]
    assert contents.package_data(package) == [(str(package / "gui/help/ko.md"), str(Path("app/gui/help")))]


def test_the_program_imports_nothing_that_the_bundle_leaves_out():
    nodes = [node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        f"{node.module}.{alias.name}" for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    ]
    prefixes = tuple(f"{module}." for module in contents.EXCLUDED_MODULES)
    assert [name for name in names if f"{name}.".startswith(prefixes)] == []


def test_the_icon_file_holds_each_size():
    data = icons.ico(PACKAGE / "gui" / "icon.svg")
    assert struct.unpack_from("<3H", data) == (0, 1, len(icons.ICO_SIZES))
    for index, size in enumerate(icons.ICO_SIZES):
        length, offset = struct.unpack_from("<2I", data, 14 + 16 * index)
        image = QImage.fromData(data[offset : offset + length])
        assert (image.width(), image.pixelColor(0, 0).alpha()) == (size, 0)
        assert image.pixelColor(size // 2, size // 2).alpha() == 255


def test_licences_are_those_of_the_shipped_files(tmp_path, capsys):
    import rapidfuzz
    from PySide6 import QtCore

    make_files(tmp_path, "stray.so")
    shipped = [rapidfuzz.__file__, QtCore.__file__, shutil.__file__, str(PACKAGE / "i18n.py"), tmp_path / "stray.so"]
    (tmp_path / "out").mkdir()
    texts = {path.stem.lower(): path.read_text("utf-8") for path in licences.write_licences(shipped, tmp_path / "out")}
    assert texts.keys() == {"python", "qt and pyside6", "rapidfuzz"}
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts["qt and pyside6"]
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in texts["python"]
    assert "stray.so" in capsys.readouterr().err


def test_a_bundle_is_refused_for_a_missing_file_or_a_needless_one(tmp_path):
    with pytest.raises(StepError, match="NanumGothic"):
        bundle_trial.check_contents(tmp_path, "win32")
    make_files(tmp_path, *(pattern.replace("*", "x") for pattern in bundle_trial._REQUIRED))
    bundle_trial.check_contents(tmp_path, "win32")
    make_files(tmp_path, "PySide6/plugins/tls/qschannelbackend.dll")
    with pytest.raises(StepError, match="tls"):
        bundle_trial.check_contents(tmp_path, "win32")


@pytest.mark.skipif(sys.platform != "linux", reason="a desktop entry is for Linux")
def test_the_menu_entry_points_at_the_folder_and_can_be_removed(tmp_path):
    folder = shutil.copytree(PACKAGING / "linux", tmp_path / "채점 100% $x")
    make_files(folder, f"{NAME}.png")
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "data")}
    subprocess.run([folder / "add-to-menu.sh"], env=environment, check=True)
    lines = (tmp_path / "data/applications" / f"{NAME}.desktop").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("Exec")] == [rf'Exec="{tmp_path}/채점 100%% \\$x/{NAME}" %F']
    assert "MimeType=application/x-cpcer;" in lines
    assert '<glob pattern="*.cpcer"/>' in (tmp_path / "data/mime/packages" / f"{NAME}.xml").read_text("utf-8")
    subprocess.run([folder / "add-to-menu.sh", "--remove"], env=environment, check=True)
    files = (path for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert [path for path in files if "cpcer" in path.name or b"cpcer" in path.read_bytes()] == []


def test_ffmpeg_has_a_notice_of_its_own_with_its_version(tmp_path):
    import PySide6

    library = next(Path(PySide6.__file__).parent.rglob("*avutil[-.]*"))
    (text,) = (path.read_text("utf-8") for path in licences.write_licences([library], tmp_path) if "FF" in path.name)
    assert re.search(r"releases/ffmpeg-\d[\d.]+\.tar", text)
    assert "Version 2.1, February 1999" in text


def test_the_lgpl_notices_name_the_exact_sources(tmp_path):
    from lxml import etree
    from PySide6 import QtCore

    paths = licences.write_licences([etree.__file__, QtCore.__file__], tmp_path)
    texts = {path.stem: path.read_text("utf-8") for path in paths}
    assert f"qt-everywhere-src-{QtCore.qVersion()}.tar.xz" in texts["Qt and PySide6"]
    assert re.search(r"libiconv-1\.\d\d\.tar", texts["libiconv"])
    assert "Version 2.1, February 1999" in texts["libiconv"]


def test_the_model_and_its_runtime_have_their_licences(speech_model, tmp_path):
    shipped = [speech_model / "model.bin", *(find_spec(name).origin for name in ("ctranslate2", "tokenizers"))]
    texts = {path.stem: path.read_text("utf-8") for path in licences.write_licences(shipped, tmp_path)}
    assert all("Permission is hereby granted" in texts[name] for name in ("Whisper", "CTranslate2"))
    assert all("Apache License" in texts[name] for name in ("Whisper", "tokenizers"))


def test_a_bundle_whose_self_test_skips_the_model_is_refused():
    bundle_trial.check_self_test("ok     the speech model aligns it\n")
    with pytest.raises(StepError, match="skipped"):
        bundle_trial.check_self_test("the speech model aligns it: skipped, because no speech model is installed\n")


def test_a_trace_must_show_the_screens_socket_and_no_internet_one():
    screen = "7 socket(AF_UNIX, SOCK_STREAM, 0) = 5\n"
    network_trial.check_trace(screen)
    for trace, words in (("", "no socket at all"), (f"{screen}8 socket(AF_INET6, SOCK_DGRAM, 0) = 6", "AF_INET6")):
        with pytest.raises(StepError, match=words):
            network_trial.check_trace(trace)
