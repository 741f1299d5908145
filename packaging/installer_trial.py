"""Under Wine: upgrade an older installation, run the program, uninstall it."""

import shutil
import tempfile
from pathlib import Path

from bundle_trial import AWKWARD_FOLDER, EXAMPLE, check_example_score, check_self_test, expect
from installer import write_installer
from project import NAME, ROOT, VERSION, StepError, say
from wine import PREFIX, Wine, windows_path

_DRIVE = PREFIX / "drive_c"
_FOLDER = _DRIVE / AWKWARD_FOLDER
_OLD_FILE = Path("_internal", "retired", "old.dll")
_USER_FILES = {Path("정답.txt"), Path("_internal", "notes.txt")}
_OLD_SETTINGS = ROOT / "tests" / "data" / "stored" / "settings-1.json"
_WINDOWS_VERSION = r"HKLM\Software\Microsoft\Windows NT\CurrentVersion"
_BUILD_OF_1803 = "17134"


def try_installer(wine: Wine, setup: Path, bundle: Path, artwork: Path) -> None:
    shutil.rmtree(_FOLDER, ignore_errors=True)
    _try_old_windows(wine, setup)
    say(f"Installing an older version into C:\\{AWKWARD_FOLDER}, then upgrading it")
    _install_older_version(wine, artwork)
    for name in _USER_FILES:
        (_FOLDER / name).touch()
    settings = next(_DRIVE.glob("users/*/AppData/Local")) / NAME / "settings.json"
    settings.parent.mkdir(exist_ok=True)
    shutil.copy(_OLD_SETTINGS, settings)
    wine.run(setup, "/S")
    uninstaller = Path(f"uninstall-{NAME}.exe")
    wrong = _files(_FOLDER) ^ (_files(bundle) | _USER_FILES | {uninstaller})
    expect(not wrong, f"After the upgrade, these files are missing or left over: {sorted(map(str, wrong))[:10]}")
    expect(len(_shortcuts()) == 2, "The Start menu or the desktop has no shortcut.")
    expect(f'"DisplayVersion"="{VERSION}"' in _registry(wine), "The list of installed apps lacks this version.")
    opening = f'{NAME}.exe\\" \\"%1'
    expect("Classes\\\\.cpcer]" in _registry(wine) and opening in _registry(wine), "Nothing opens *.cpcer files.")

    say("Running the installed program")
    check_example_score(wine.run(_FOLDER / "cpcer.exe", "score", *map(windows_path, EXAMPLE), "--json"))
    check_self_test(wine.run(_FOLDER / f"{NAME}.exe", "--self-test"))

    wine.run(_FOLDER / uninstaller, "/S")
    expect(f"Uninstall\\\\{NAME}" not in _registry(wine), "Uninstalling left the entry in the list of installed apps.")
    expect(_files(_FOLDER) == _USER_FILES, "Uninstalling must leave exactly the user's own files.")
    expect(not _shortcuts(), "Uninstalling left a shortcut.")
    expect(".cpcer]" not in _registry(wine), "Uninstalling left *.cpcer files with a program that is gone.")
    expect(settings.read_bytes() == _OLD_SETTINGS.read_bytes(), "The settings of 1.0.0 were not kept.")
    settings.unlink()
    shutil.rmtree(_FOLDER)
    say("Uninstalling left only the user's own files and settings")


def _try_old_windows(wine: Wine, setup: Path) -> None:
    for name in ("CurrentBuild", "CurrentBuildNumber"):
        wine.run("reg", "add", _WINDOWS_VERSION, "/v", name, "/d", _BUILD_OF_1803, "/f")
    try:
        wine.run(setup, "/S", *f"/D=C:\\{AWKWARD_FOLDER}".split())
    except StepError as error:
        expect("status 2" in str(error), str(error))
    finally:
        wine.run("winecfg", "-v", "win10")
    expect(not _FOLDER.exists(), "The installer accepted a Windows 10 from before version 1809.")
    say("The installer refuses Windows 10 version 1803")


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
