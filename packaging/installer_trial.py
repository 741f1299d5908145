"""Under Wine: upgrade an older installation, run the program, uninstall it."""

import shutil
import tempfile
from pathlib import Path

from bundle_trial import AWKWARD_FOLDER, EXAMPLE, check_example_score, expect
from installer import write_installer
from project import NAME, VERSION, say
from wine import PREFIX, Wine, windows_path

_DRIVE = PREFIX / "drive_c"
_FOLDER = _DRIVE / AWKWARD_FOLDER
_OLD_FILE = Path("_internal", "retired", "old.dll")
_USER_FILES = {Path("정답.txt"), Path("_internal", "notes.txt")}


def try_installer(wine: Wine, setup: Path, bundle: Path, artwork: Path) -> None:
    shutil.rmtree(_FOLDER, ignore_errors=True)
    say(f"Installing an older version into C:\\{AWKWARD_FOLDER}, then upgrading it")
    _install_older_version(wine, artwork)
    for name in _USER_FILES:
        (_FOLDER / name).touch()
    wine.run(setup, "/S")
    uninstaller = Path(f"uninstall-{NAME}.exe")
    wrong = _files(_FOLDER) ^ (_files(bundle) | _USER_FILES | {uninstaller})
    expect(not wrong, f"After the upgrade, these files are missing or left over: {sorted(map(str, wrong))[:10]}")
    expect(len(_shortcuts()) == 2, "The Start menu or the desktop has no shortcut.")
    expect(f'"DisplayVersion"="{VERSION}"' in _registry(wine), "The list of installed apps lacks this version.")

    say("Running the installed program")
    check_example_score(wine.run(_FOLDER / "cpcer.exe", "score", *map(windows_path, EXAMPLE), "--json"))
    print(wine.run(_FOLDER / f"{NAME}.exe", "--self-test"), end="")

    wine.run(_FOLDER / uninstaller, "/S")
    expect(f"Uninstall\\\\{NAME}" not in _registry(wine), "Uninstalling left the entry in the list of installed apps.")
    expect(_files(_FOLDER) == _USER_FILES, "Uninstalling must leave exactly the user's own files.")
    expect(not _shortcuts(), "Uninstalling left a shortcut.")
    shutil.rmtree(_FOLDER)
    say("Uninstalling left only the user's own files")


def _install_older_version(wine: Wine, artwork: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bundle, setup = Path(scratch, "bundle"), Path(scratch, "older.exe")
        (bundle / _OLD_FILE).parent.mkdir(parents=True)
        (bundle / _OLD_FILE).touch()
        (bundle / f"{NAME}.exe").touch()
        write_installer(bundle, artwork, "0.0.1", setup)
        wine.run(setup, "/S", *f"/D=C:\\{AWKWARD_FOLDER}".split())  # NSIS takes the rest of the line, unquoted.
    expect((_FOLDER / _OLD_FILE).exists(), "The installer did not install into the folder given with /D.")


def _files(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def _shortcuts() -> list[Path]:
    places = ("Desktop", "AppData/Roaming/Microsoft/Windows/Start Menu/Programs")
    return [path for place in places for path in _DRIVE.glob(f"users/*/{place}/{NAME}.lnk")]


def _registry(wine: Wine) -> str:
    wine.wait()  # Wine saves the registry when its last program ends.
    return (PREFIX / "user.reg").read_text(encoding="utf-8")
