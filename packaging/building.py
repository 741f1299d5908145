"""The steps of `build` and `build-windows`."""

import sys
from pathlib import Path

import archives
import bundle_trial
import environment
import installer
import speech_model
import system_packages
import third_party
import wine
from installer_trial import try_installer
from project import BUILD, DIST, NAME, PACKAGING, VERSION, run, say

SPEC = PACKAGING / "freeze" / f"{NAME}.spec"
# Apart from .venv, or PyInstaller would follow optional imports into the test tools.
FREEZER = environment.Environment(BUILD / "venv")
_MOST_INSTALLER_MEGABYTES = 170


def build() -> None:
    if sys.platform == "win32":
        installer.find_makensis()
    python_library = system_packages.for_this_python("libpython{}")
    # A library that is missing here would be missing from the bundle.
    needed = [*system_packages.QT, *system_packages.VIRTUAL_SCREEN, *python_library, "binutils", "strace"]
    system_packages.ensure(needed, required=True)
    FREEZER.ensure(environment.FREEZER)
    speech_model.ensure(FREEZER)
    third_party.gather(FREEZER.python)

    say("Freezing")
    work, bundle = BUILD / sys.platform, DIST / NAME
    run(FREEZER.python, *_freezing(SPEC, work, DIST))
    bundle_trial.check_contents(bundle, sys.platform)
    if sys.platform == "linux":
        archives.add_menu_entry(bundle, work / NAME / "icon.png")
    bundle_trial.try_bundle(bundle)
    if sys.platform == "win32":
        _pack_for_windows(bundle, work / NAME)
    else:
        archives.write_tar(bundle)
    _finish()


def build_windows() -> None:
    wine.require_host()
    speech_model.ensure(FREEZER)
    third_party.gather(FREEZER.python)
    work = BUILD / "wine"
    bundle, artwork = work / "dist" / NAME, work / NAME
    with wine.session(FREEZER.python) as windows:
        say("Freezing under Wine; this takes a few minutes")
        print(windows.python(*_freezing(*map(wine.windows_path, (SPEC, work, bundle.parent)))), end="")
        bundle_trial.check_contents(bundle, "win32")
        try_installer(windows, _pack_for_windows(bundle, artwork), bundle, artwork)
    _finish()


def _freezing(spec: object, work: object, output: object) -> list[object]:
    return ["-m", "PyInstaller", "-y", "--clean", "--log-level=WARN", "--workpath", work, "--distpath", output, spec]


def _pack_for_windows(bundle: Path, artwork: Path) -> Path:
    say("Making the installer and the portable zip")
    DIST.mkdir(exist_ok=True)
    setup = DIST / f"{archives.WINDOWS}-setup.exe"
    installer.write_installer(bundle, artwork, VERSION, setup)
    size = setup.stat().st_size / 1e6
    bundle_trial.expect(size <= _MOST_INSTALLER_MEGABYTES, f"The installer has grown to {size:.1f} MB.")
    archives.write_portable_zip(bundle)
    return setup


def _finish() -> None:
    for path in archives.write_sums(DIST):
        say(f"{path}  {path.stat().st_size / 1e6:.1f} MB")
