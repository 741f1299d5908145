"""One folder with the windowed and the console program. Run by `bootstrap.py build` and `build-windows`."""

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_delvewheel_libs_directory, collect_dynamic_libs, collect_submodules

HERE = Path(SPECPATH)
sys.path[:0] = [str(HERE), str(HERE.parent)]

import contents
import icons
from licences import write_licences
from project import NAME, PACKAGE, ROOT, empty_folder
from third_party import FONTS, NOTICES

WORK = Path(workpath)
START = HERE / "start"
ON_WINDOWS = sys.platform == "win32"

icons.write_all(PACKAGE / "gui" / "icon.svg", WORK)

# Without these two, rapidfuzz silently falls back to pure Python.
datas, binaries = collect_delvewheel_libs_directory("rapidfuzz")
rapidfuzz_modules = collect_submodules("rapidfuzz", filter=lambda name: "__pyinstaller" not in name)
binaries += collect_dynamic_libs("ctranslate2")  # On Windows it loads whichever DLLs lie in its folder.

analysis = Analysis(
    [str(script) for script in sorted(START.glob("*.py"))],
    pathex=[str(ROOT)],
    binaries=binaries,
    datas=datas + contents.package_data(PACKAGE),
    hiddenimports=[*contents.package_modules(PACKAGE), *rapidfuzz_modules, "ctranslate2.specs", "PySide6.QtSvg"],
    hookspath=[str(HERE / "hooks")],
    excludes=contents.EXCLUDED_MODULES,
)
files = list(filter(contents.is_wanted, analysis.binaries + analysis.datas))
sources = [source for _name, source, _kind in files + analysis.pure + analysis.scripts]
licences = write_licences(sources, empty_folder(WORK / "licences"))
files += contents.bundled("licences", licences + sorted(NOTICES.iterdir()))
files += contents.bundled("fonts", sorted(FONTS.iterdir()))

archive = PYZ(analysis.pure)


def program(name, description, script_names, console):
    ours = {script.stem for script in START.glob("*.py")}
    by_name = {entry[0]: entry for entry in analysis.scripts}
    scripts = [entry for entry in analysis.scripts if entry[0] not in ours] + [by_name[stem] for stem in script_names]
    resources = {}
    if ON_WINDOWS:
        from version_resource import version_resource

        resources = {"icon": str(WORK / "icon.ico"), "version": version_resource(name, description)}
    # UTF-8 mode keeps Korean paths readable where no locale is set.
    options = [] if ON_WINDOWS else [("X utf8", None, "OPTION")]
    return EXE(archive, scripts, options, name=name, console=console, exclude_binaries=True, upx=False, **resources)


hooks = ["linux_hook"] * (sys.platform == "linux") + ["wine_hook"] * ON_WINDOWS
COLLECT(
    program(NAME, NAME, hooks + ["window"], console=False),
    program("cpcer", f"{NAME} command line", hooks + ["console"], console=True),
    files,
    name=NAME,
    upx=False,
)
