"""The command that starts a program bot, and advice for somebody who named its file instead."""

import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from p2pwild.plugins.loading import compile_file
from p2pwild.plugins.shipping import located
from p2pwild.plugins.supervisor import BadPlugin

_RUN_WITH = {
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".ts": "deno run",
    ".py": "python",
    ".rb": "ruby",
    ".pl": "perl",
    ".php": "php",
    ".lua": "lua",
    ".r": "Rscript",
    ".jl": "julia",
    ".sh": "sh",
    ".go": "go run",
    ".java": "java",
    ".jar": "java -jar",
}


def check_program(command: str) -> list[str]:
    """A command line as the arguments to run, with no shell. Raises `BadPlugin`."""
    first, *rest = map(_located, _words(command))
    found = shutil.which(first)
    if found is None:
        advice = f"; try {_flag_for(first)}" if os.path.isfile(first) else ""
        raise BadPlugin(f"cannot run {first!r}: no such program, or it is not executable{advice}")
    return [found, *rest]


def files_of(command: str) -> list[str]:
    """The files that it names, for a cluster. A program given by its full path must be there."""
    first, *rest = _words(command)
    portable = os.path.dirname(first) and not os.path.isabs(first)
    return [word for word in ([first, *rest] if portable else rest) if os.path.isfile(word)]


def check_is_python(typed: str) -> None:
    """Raises `BadPlugin` with what to do, if what was given as a bot's file is a program."""
    path = Path(typed)
    if not os.path.isfile(typed):
        with suppress(IndexError):
            if not os.path.exists(typed) and " " in typed and shutil.which(typed.split()[0]):
                raise BadPlugin(f'{typed!r} is a command, not a file: use --program "{typed}"')
    elif path.suffix.lower() != ".py" and (path.suffix.lower() in _RUN_WITH or not _parses(path)):
        raise BadPlugin(
            f"{typed} is not a Python bot; to run it as a program, use {_flag_for(typed)}"
        )


def _parses(path: Path) -> bool:
    try:
        compile_file(path)
    except BadPlugin:
        return False
    return True


def _flag_for(file: str) -> str:
    runner = _RUN_WITH.get(Path(file).suffix.lower())
    if runner is None and os.access(file, os.X_OK):
        file = os.path.join(os.curdir, file) if not os.path.dirname(file) else file
    elif runner is None:
        runner = "INTERPRETER"
    word = f"'{file}'" if " " in file else file
    return f'--program "{runner} {word}"' if runner else f'--program "{word}"'


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # There, a backslash is part of a path.
    try:
        words = list(lexer)
    except ValueError as error:
        raise BadPlugin(f"cannot read the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise BadPlugin("the program's command is empty")
    return words


def _located(word: str) -> str:
    """On a cluster's worker, the copy of the file that this word names."""
    copy = located(Path(word))
    if copy == Path(word):
        return word
    copy.chmod(0o700)  # It may be the program itself, and a copy has lost its mode.
    return str(copy)
