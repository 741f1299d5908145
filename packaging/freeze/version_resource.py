"""What Windows shows under Properties > Details."""

from project import NAME, VERSION, four_numbers
from PyInstaller.utils.win32 import versioninfo as info

_ENGLISH, _UNICODE = 0x0409, 1200


def version_resource(name: str, description: str) -> info.VSVersionInfo:
    texts = {
        "FileDescription": description,
        "FileVersion": VERSION,
        "InternalName": name,
        "OriginalFilename": f"{name}.exe",
        "ProductName": NAME,
        "ProductVersion": VERSION,
    }
    table = info.StringTable(f"{_ENGLISH:04X}{_UNICODE:04X}", [info.StringStruct(*item) for item in texts.items()])
    return info.VSVersionInfo(
        ffi=info.FixedFileInfo(filevers=four_numbers(VERSION), prodvers=four_numbers(VERSION)),
        kids=[info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [_ENGLISH, _UNICODE])])],
    )
