"""Carries somebody's files to a machine that lacks them, and finds them again there."""

import ast
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from p2pwild.errors import UsageError

MAX_SHIPPED_BYTES = 64 * 1024 * 1024

_copies: dict[str, str] = {}  # in a process that plays a cluster's games: by the path as typed


class Shipped(NamedTuple):
    """One file, with the Python files beside it that it imports."""

    typed: str
    name: str
    contents: dict[str, bytes]  # by path from the file's folder, with forward slashes


def pack(files: Iterable[str]) -> tuple[Shipped, ...]:
    room = MAX_SHIPPED_BYTES
    found = []
    for typed in dict.fromkeys(files):
        main = Path(typed).resolve()
        contents: dict[str, bytes] = {}
        wanted = [main]
        while wanted:
            path = wanted.pop()
            if (name := path.relative_to(main.parent).as_posix()) not in contents:
                contents[name] = _read(path, room)
                room -= len(contents[name])
                wanted += _imported(contents[name], main.parent) if path.suffix == ".py" else []
        found.append(Shipped(Path(typed).as_posix(), main.name, contents))
    return tuple(found)


def unpack(shipment: Iterable[Shipped], folder: Path) -> dict[str, str]:
    """Write the files below a folder. Returns what `use_copies` takes."""
    copies = {}
    for number, (typed, main, contents) in enumerate(shipment):
        for name, data in contents.items():
            path = folder / str(number) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        copies[typed] = str(folder / str(number) / main)
    return copies


def use_copies(copies: Mapping[str, str]) -> None:
    _copies.update(copies)


def located(path: Path) -> Path:
    """Where this process finds a file that the user named: its copy, if it was shipped."""
    typed = path.as_posix()
    copy = _copies.get(typed) or _copies.get(typed.replace("\\", "/"))  # a client on Windows
    return Path(copy) if copy else path


def _read(path: Path, room: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(room + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > room:
        raise UsageError(f"a cluster is sent {MAX_SHIPPED_BYTES >> 20} MiB of files at most")
    return data


def _imported(source: bytes, folder: Path) -> Iterator[Path]:
    """The modules, and all of the packages, in a folder that some source imports."""
    for name in _top_level_imports(source):
        if (folder / f"{name}.py").is_file():
            yield folder / f"{name}.py"
        elif name != "p2pwild":  # a checkout of it may lie beside the file
            for inside, _, names in os.walk(folder / name):
                yield from (Path(inside, it) for it in names if it.endswith(".py"))


def _top_level_imports(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # loading it will say what is wrong
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
