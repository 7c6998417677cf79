"""Cheats and reveal schemes by name, or from somebody's Python file."""

import sys
import traceback
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from p2pwild.bots.guard import BadBot
from p2pwild.bots.loading import read_source
from p2pwild.card_protocol.reveal import SCHEMES, Reveal
from p2pwild.rules.text import slug
from p2pwild.sim.cheat import Cheat
from p2pwild.sim.cheats import GALLERY


class BadPlugin(Exception):
    """A name or a file that gives no cheat or scheme. The message says why."""


@cache
def find_cheat(spec: str) -> type[Cheat]:
    return GALLERY[spec] if spec in GALLERY else _load(spec, Cheat, "cheat", GALLERY)


@cache
def find_scheme(spec: str) -> Reveal:
    if spec in SCHEMES:
        return SCHEMES[spec]
    kind = _load(spec, Reveal, "reveal scheme", SCHEMES)
    try:
        scheme: Reveal = kind()
    except TypeError as error:
        raise BadPlugin(f"{spec}: {error}") from None
    return scheme


def _load(spec: str, base: type, what: str, known: Mapping[str, object]) -> type[Any]:
    path = Path(spec)
    if path.suffix != ".py":
        raise BadPlugin(
            f"there is no {what} {spec!r}; give a .py file or one of {', '.join(known)}"
        )
    module = ModuleType(f"p2pwild_plugin_{len(sys.modules)}")
    sys.modules[module.__name__] = module
    try:
        exec(compile(read_source(path), str(path), "exec"), vars(module))
    except BadBot as error:
        raise BadPlugin(str(error)) from None
    except Exception as error:
        below_us = error.__traceback__ and error.__traceback__.tb_next
        raise BadPlugin(
            "".join(traceback.format_exception(None, error, below_us)).strip()
        ) from None
    kinds = [
        value
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, base)
        and value.__module__ == module.__name__
    ]
    if not kinds:
        raise BadPlugin(f"{spec}: it needs a class that extends p2pwild.sim.{base.__name__}")
    kind: Any = kinds[-1]
    kind.name = slug(vars(kind).get("name", path.stem))
    if kind.name in known:
        raise BadPlugin(f"{spec}: the name '{kind.name}' is taken by a built-in {what}")
    return kinds[-1]
