"""Which files of a corrected delivery stand for which of the last one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from cpcer_desktop.work.pairing.inputs import Input
from cpcer_desktop.work.pairing.keys import bare_key, copy_numbers, file_key, folder_keys, folders_agree, key_of


def match_round(names: Sequence[str], inputs: Sequence[Input]) -> dict[int, Input]:
    """By the index of the name that each file takes the place of. Where several compete, none does."""
    old_folders = {folder for name in names for folder in folder_keys(name)[-1:]}
    namesakes = Counter(map(_in_its_folder, names)), Counter(_in_its_folder(item.name) for item in inputs)

    def is_certain(name: str, item: Input) -> bool:
        folders = folder_keys(item.name)
        if not folders and old_folders.intersection(parent := folder_keys(f"{item.path.parent.name}/")):
            folders = parent
        if not folders_agree(folder_keys(name), folders):
            return False
        shorter, longer = sorted([copy_numbers(name), copy_numbers(item.name)], key=len)
        # A second download adds a number, but among numbered files the number tells the recordings apart.
        is_alone = namesakes[0][_in_its_folder(name)] == namesakes[1][_in_its_folder(item.name)] == 1
        return shorter == longer or (is_alone and longer[: len(shorter)] == shorter)

    matched: dict[int, Input] = {}
    keys_with_folder = _numbered_in_its_folder, _in_its_folder
    keys: tuple[Callable[[str], str], ...] = (key_of, *keys_with_folder, file_key, _numbered, bare_key)
    for key in keys:
        groups: defaultdict[str, tuple[list[int], list[Input]]] = defaultdict(lambda: ([], []))
        taken = set(matched.values())
        for index, name in enumerate(names):
            if index not in matched:
                groups[key(name)][0].append(index)
        for item in inputs:
            if item not in taken:
                # One transcriber's folder, given on its own, is no part of its files' names.
                name = f"{item.path.parent.name}/{item.name}" if key in keys_with_folder else item.name
                groups[key(name)][1].append(item)
        matched |= {
            old[0]: new[0]
            for old, new in groups.values()
            if len(old) == len(new) == 1 and is_certain(names[old[0]], new[0])
        }
    return matched


def _numbered(name: str) -> str:
    return f"{bare_key(name)}/{copy_numbers(name)}"


def _numbered_in_its_folder(name: str) -> str:
    return f"{_in_its_folder(name)}/{copy_numbers(name)}"


def _in_its_folder(name: str) -> str:
    *folders, _ = name.split("/")
    return f"{bare_key(''.join(folders[-1:]))}/{bare_key(name)}"
