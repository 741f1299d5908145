"""The licence texts of exactly what is shipped: each file in the bundle is traced to the package that owns it."""

import ctypes
import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from project import PACKAGE, PACKAGING, ROOT, StepError
from third_party import debian_copyright

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
_FFMPEG_LIBRARY = re.compile(r"(lib)?(avcodec|avformat|avutil|swresample|swscale)[-.]")
_QT_DISTRIBUTIONS = {"pyside6_addons", "pyside6_essentials", "shiboken6"}

# A component's name, its licence text, and the shipped files that it accounts for.
Claim = tuple[str, str, set[Path]]


def write_licences(shipped: Iterable[str], folder: Path) -> list[Path]:
    """Writes one `<component>.txt` for each owner of the `shipped` source files."""
    unclaimed = {Path(source).resolve() for source in shipped if source and Path(source).is_file()}
    texts = {}
    for find_owners in (_ffmpeg, _libiconv, _speech_model, _distributions, _conda_packages, _python, _debian_packages):
        for name, text, files in list(find_owners(unclaimed)):
            if not text.strip():
                raise StepError(f"{name} is in the bundle, but its package has no licence text.")
            texts[name] = text
            unclaimed -= files
    for path in sorted(path for path in unclaimed if not path.is_relative_to(ROOT)):
        print(f"WARNING: no licence text was found for {path}", file=sys.stderr)
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return sorted(folder.iterdir())


def _joined(files: Iterable[Path]) -> str:
    return "\n\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)


def _notice(*names: str, **values: str) -> str:
    """Return the first of our own texts with `values` filled in, followed by the licences that it refers to."""
    first, *licences = (PACKAGING / "licences" / f"{name}.txt" for name in names)
    return f"{_joined([first]).format(**values)}\n\n{_joined(licences)}"


def _ffmpeg(shipped: set[Path]) -> Iterator[Claim]:
    """It comes inside PySide6's wheel, without a word of its licence."""
    files = {path for path in shipped if _FFMPEG_LIBRARY.match(path.name)}
    for path in (path for path in files if "avutil" in path.name):
        version = re.search(rb"FFmpeg version n?(\d[\d.]*)", binary := path.read_bytes())
        if not version or b"libavutil license: LGPL version 2.1" not in binary:
            raise StepError(f"{path} is not the LGPL build of FFmpeg that its notice describes.")
        options = re.search(rb"\0(--[ -~]*--enable-shared[ -~]*)", binary)
        configuration = options[1].decode() if options else "(not recorded in the libraries)"
        yield "FFmpeg", _notice("FFmpeg", "LGPL-2.1", version=version[1].decode(), options=configuration), files


def _libiconv(shipped: set[Path]) -> Iterator[Claim]:
    """It is linked into lxml's wheels, whose notice has neither its version nor its licence's text."""
    if not any(path.parent.name == "lxml" for path in shipped):
        return
    from lxml import etree

    major, minor = etree.ICONV_COMPILED_VERSION
    if not major:  # Only the Windows wheel states the version there.
        major, minor = divmod(ctypes.c_int.in_dll(ctypes.CDLL(etree.__file__), "_libiconv_version").value, 256)
    text = _notice("libiconv", "LGPL-2.1", version=f"{major}.{minor}", lxml_version=etree.__version__)
    yield "libiconv", text, set()


def _speech_model(shipped: set[Path]) -> Iterator[Claim]:
    if files := {path for path in shipped if path.parent == (PACKAGE / "model").resolve()}:
        yield "Whisper", _notice("Whisper", "MIT", "Apache-2.0"), files


def _qt_notice(version: str) -> str:
    from PySide6.QtCore import qVersion

    series = qVersion().rpartition(".")[0]
    return _notice("Qt", "LGPL-3.0", "GPL-3.0", version=version, qt_version=qVersion(), qt_series=series)


def _rust_libraries(paths: Iterable[Path]) -> str:
    """List the components in a wheel's bill of materials, with their authors and licences."""
    bills = (json.loads(path.read_bytes()) for path in paths if path.parent.name == "sboms")
    lines = []
    for component in (component for bill in bills for component in bill["components"]):
        terms = ", ".join(licence.get("expression", "") for licence in component.get("licenses", ()))
        lines.append(f"{component['name']} {component['version']}: {terms}. {component.get('author', '')}")
    return "\n".join(lines)


def _distributions(shipped: set[Path]) -> Iterator[Claim]:
    names = {path.name for path in shipped}  # Resolving every path of every wheel takes minutes under Wine.
    for distribution in metadata.distributions():
        paths = [Path(str(file.locate())) for file in distribution.files or ()]
        if not (files := shipped.intersection(path.resolve() for path in paths if path.name in names)):
            continue
        name, version = distribution.name, distribution.version
        # The wheels of Qt and of the speech runtime carry no licence text.
        if name.lower().replace("-", "_") in _QT_DISTRIBUTIONS:
            yield "Qt and PySide6", _qt_notice(version), files
        elif name == "ctranslate2":
            yield "CTranslate2", _notice("CTranslate2", "MIT", version=version), files
        elif name == "tokenizers":
            yield name, f"{_notice(name, 'Apache-2.0', 'MIT', version=version)}\n{_rust_libraries(paths)}\n", files
        else:
            in_metadata = (path for path in paths if any(part.endswith(".dist-info") for part in path.parts))
            texts = (path for path in in_metadata if _LICENCE_FILE.search(str(path).rpartition(".dist-info")[2]))
            yield name, _joined(texts), files


def _conda_packages(shipped: set[Path]) -> Iterator[Claim]:
    """The libraries beside a conda Python. wine.py keeps their licences in conda-licences/."""
    prefix = Path(sys.base_prefix)
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        folder = prefix / "conda-licences" / package["name"]
        files = shipped.intersection((prefix / name).resolve() for name in package["files"])
        if files and folder.is_dir() and package["name"] != "python":
            texts = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() not in {".docx", ".rtf"})
            yield package["name"], _joined(filter(Path.is_file, texts)), files


def _python(shipped: set[Path]) -> Iterator[Claim]:
    prefix, library = Path(sys.base_prefix).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    home = library if prefix == Path("/usr") else prefix
    candidates = [library / "LICENSE.txt", prefix / "LICENSE.txt", prefix / "LICENSE_PYTHON.txt"]
    text = _joined([path for path in candidates if path.is_file()][:1])
    yield "Python", text, {path for path in shipped if path.is_relative_to(home)}


def _debian_packages(shipped: set[Path]) -> Iterator[Claim]:
    if not shutil.which("dpkg-query"):
        return
    for path in (path for path in shipped if not path.is_relative_to(ROOT)):
        # dpkg may know /usr/lib/x as /lib/x.
        query = ["dpkg-query", "--search", str(path), str(path).removeprefix("/usr")]
        if answer := subprocess.run(query, capture_output=True, text=True, check=False).stdout:
            package = answer.partition(":")[0]
            yield package, debian_copyright(Path("/usr/share/doc", package, "copyright")), {path}
