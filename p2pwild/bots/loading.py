"""Loads a plug-in from somebody's Python file: a bot, a cheat or a reveal scheme."""

import io
import linecache
import sys
import tokenize
from pathlib import Path
from types import ModuleType
from typing import Any

from p2pwild.bots.base import Bot
from p2pwild.bots.shipping import located
from p2pwild.bots.supervisor import MAX_LOAD_S, BadBot, Supervisor, error_report
from p2pwild.rules.text import encoding_of

MAX_FILE_BYTES = 16 * 1024 * 1024


def read_source(path: Path) -> str:
    """The file's text, however an editor saved it. Runs none of it."""
    try:
        if not path.is_file():
            raise BadBot(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadBot(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise BadBot(f"{path}: a Python file may hold {MAX_FILE_BYTES >> 20} MiB at most")
    try:
        # A file with no byte order mark may declare its encoding in a comment.
        encoding = encoding_of(data, "") or tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        text = data.decode(encoding)
    except (SyntaxError, UnicodeError, LookupError):
        text = "\0"
    if "\0" in text:
        raise BadBot(f"{path}: this is not Python text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load_classes(path: Path, base: type) -> list[type[Any]]:
    """Run the file, and return its own subclasses of `base`, in order. Raises `BadBot`."""
    path = located(path)
    source, filename = read_source(path), str(path.resolve())
    # Its own name could be that of a real module, and "__main__" would run its script part.
    module = ModuleType(f"p2pwild_plugin_{len(sys.modules)}")
    module.__file__ = filename
    sys.modules[module.__name__] = module
    sys.path.append(str(path.resolve().parent))
    linecache.cache[filename] = len(source), None, source.splitlines(keepends=True), filename
    try:
        exec(compile(source, filename, "exec"), vars(module))
    except Exception as error:
        raise BadBot(error_report(str(path), error)) from None
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return [it for it in classes if issubclass(it, base) and it.__module__ == module.__name__]


def load_bot(path: Path, supervisor: Supervisor) -> type[Bot]:
    """Run the file, and return its one bot. Classes that the file itself extends do not count."""
    kinds: set[type[Bot]] = set(supervisor.run(str(path), MAX_LOAD_S, load_classes, path, Bot))
    leaves = [kind for kind in kinds if not any(kind in other.__mro__[1:] for other in kinds)]
    if not leaves:
        raise BadBot(f"{path}: no bot here; it needs a class that extends p2pwild.Bot")
    if len(leaves) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in leaves))
        raise BadBot(f"{path}: one bot a file, please; this has {names}")
    if leaves[0].play is Bot.play:
        raise BadBot(f"{path}: {leaves[0].__name__} needs a play(self, view) method")
    return leaves[0]
