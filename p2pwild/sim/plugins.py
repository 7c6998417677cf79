"""Cheats and reveal schemes by name, or from somebody's Python file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from p2pwild.bots.loading import load_classes
from p2pwild.bots.supervisor import BadBot
from p2pwild.card_protocol.reveal import SCHEMES, Reveal
from p2pwild.errors import UsageError
from p2pwild.rules.text import slug
from p2pwild.sim.cheat import Cheat
from p2pwild.sim.cheats import GALLERY


@cache
def find_cheat(spec: str) -> type[Cheat]:
    return GALLERY[spec] if spec in GALLERY else _load(spec, Cheat, "cheat", GALLERY)


@cache
def find_scheme(spec: str) -> Reveal:
    if spec in SCHEMES:
        return SCHEMES[spec]
    kind = _load(spec, Reveal, "reveal scheme", SCHEMES)
    if kind.name in SCHEMES:  # a charter names its scheme. A cheat may share a built-in's name.
        raise UsageError(f"{spec}: the name '{kind.name}' is taken by a built-in reveal scheme")
    try:
        scheme: Reveal = kind()
    except TypeError as error:
        raise UsageError(f"{spec}: {error}") from None
    return scheme


def _load(spec: str, base: type, what: str, known: Mapping[str, object]) -> type[Any]:
    """The file's last subclass of `base`, named after the file unless it has its own `name`."""
    path = Path(spec)
    if path.suffix != ".py":
        raise UsageError(
            f"there is no {what} {spec!r}; give a .py file or one of {', '.join(known)}"
        )
    try:
        kinds = load_classes(path, base)
    except BadBot as error:
        raise UsageError(str(error)) from None
    if not kinds:
        raise UsageError(f"{spec}: it needs a class that extends p2pwild.sim.{base.__name__}")
    kind = kinds[-1]
    kind.name = slug(vars(kind).get("name", path.stem))
    return kind
