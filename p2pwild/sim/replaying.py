"""How a command names what a `Recipe` was given in Python, and when it cannot."""

import inspect
import linecache
import os
from contextlib import suppress

_PLAIN = (str, int, float, os.PathLike)


def typed(value: object) -> str:
    """A class goes by its name if it is built in, and else by its file and its own name."""
    if isinstance(value, _PLAIN):
        return str(value)
    kind = value if isinstance(value, type) else type(value)
    if _built_in(kind):
        return str(getattr(kind, "name", kind.__name__))
    return f"{_file_of(kind) or 'FILE.py'}:{kind.__name__}"


def obstacle(value: object) -> str | None:
    """Why `typed` would not give just this cheat, scheme or order."""
    if isinstance(value, _PLAIN):
        return None
    kind = value if isinstance(value, type) else type(value)
    name, file = kind.__name__, _file_of(kind)
    if value is not kind and getattr(value, "__dict__", None):
        return f"cannot replay: no command gives this {name} its attributes"
    if _built_in(kind):
        return None
    if not file or getattr(inspect.getmodule(kind), name, None) is not kind:
        return f"cannot replay until {name} is at the top level of a .py file"
    if kind.__module__ == "__main__" and "__main__" not in "".join(linecache.getlines(file)):
        return 'this runs your script again, unless its work is under: if __name__ == "__main__"'
    return None


def _built_in(kind: type) -> bool:
    return kind.__module__.startswith("p2pwild.")


def _file_of(kind: type) -> str | None:
    with suppress(TypeError, OSError):  # it was typed at a prompt
        if (file := inspect.getfile(kind)).endswith(".py"):
            return file
    return None
