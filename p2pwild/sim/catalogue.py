"""Cheats and reveal schemes by name, from somebody's Python file, or as their own classes."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import get_args

from p2pwild.card_protocol.reveal import MAX_ROUNDS, SCHEMES, Promise, Reveal
from p2pwild.errors import UsageError
from p2pwild.plugins.classes import give_name, load_plugin
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.text import slug
from p2pwild.sim.cheats.cheat import VERDICTS, Cheat
from p2pwild.sim.cheats.gallery import GALLERY
from p2pwild.sim.gradual import Gradual
from p2pwild.sim.mistakes import own_code

CheatSpec = str | os.PathLike[str] | type[Cheat]
SchemeSpec = str | os.PathLike[str] | type[Reveal] | Reveal

LAB_SCHEMES: Mapping[str, Reveal] = {**SCHEMES, Gradual.name: Gradual()}


def find_cheats(specs: CheatSpec | Sequence[CheatSpec]) -> tuple[type[Cheat], ...]:
    """One cheat or several. "none" is no cheat."""
    listed = list(specs) if isinstance(specs, list | tuple) else [specs]
    if "none" in listed and len(set(listed)) > 1:
        raise UsageError("the cheat 'none' cannot be joined by another")
    return tuple(find_cheat(spec) for spec in listed if spec != "none")


def find_cheat(spec: object) -> type[Cheat]:
    if isinstance(spec, str | os.PathLike):
        spec = GALLERY.get(os.fspath(spec)) or _cheat_in(os.fspath(spec))
    if not (isinstance(spec, type) and issubclass(spec, Cheat)):
        raise UsageError(
            f"{spec!r} is no cheat; give a name, a .py file or a class that extends "
            "p2pwild.sim.Cheat"
        )
    give_name(spec, spec.__name__)
    if spec.copies != "quorum" and not _within(spec.copies, 1, MAX_SEATS - 1):
        raise UsageError(f"{spec.name}: copies must be 1 to {MAX_SEATS - 1}, or 'quorum'")
    if not _within(spec.table_size, 2, MAX_SEATS):
        raise UsageError(f"{spec.name}: table_size must be 2 to {MAX_SEATS}")
    if spec.verdict not in VERDICTS:
        known = ", ".join(VERDICTS)
        raise UsageError(f"{spec.name}: there is no verdict {spec.verdict!r}; choose from {known}")
    return spec


def find_scheme(spec: object) -> Reveal:
    if isinstance(spec, str | os.PathLike):
        return LAB_SCHEMES.get(os.fspath(spec)) or _scheme_in(os.fspath(spec))
    if isinstance(spec, type) and issubclass(spec, Reveal):
        spec = _make(spec, spec.__name__)
    if not isinstance(spec, Reveal):
        raise UsageError(
            f"{spec!r} is no reveal scheme; give a name, a .py file or a class that extends "
            "p2pwild.sim.Reveal"
        )
    return spec if spec in SCHEMES.values() else _checked(spec, type(spec).__name__)


@cache
def _cheat_in(path: str) -> type[Cheat]:
    return load_plugin(path, Cheat, "cheat", GALLERY)


@cache
def _scheme_in(path: str) -> Reveal:
    return _checked(_make(load_plugin(path, Reveal, "reveal scheme", LAB_SCHEMES), path), path)


def _make(kind: type[Reveal], source: str) -> Reveal:
    for scheme in SCHEMES.values():
        if type(scheme) is kind:
            return scheme
    if kind.__abstractmethods__:
        lacking = ", ".join(f"{name}()" for name in sorted(kind.__abstractmethods__))
        raise UsageError(f"{source}: the reveal scheme still needs {lacking}")
    return own_code(source, "__init__", kind)


def _checked(scheme: Reveal, source: str) -> Reveal:
    if type(scheme) in map(type, SCHEMES.values()) and not vars(scheme):
        return SCHEMES[scheme.name]
    give_name(type(scheme), type(scheme).__name__)
    if scheme.name in SCHEMES:  # a charter names its scheme. A cheat may share a built-in's name.
        raise UsageError(f"{source}: the name '{scheme.name}' is taken by a built-in reveal scheme")
    if scheme.name != slug(str(scheme.name)):
        raise UsageError(f"{source}: a name has only lower-case letters, digits and hyphens")
    if not _within(scheme.rounds, 1, MAX_ROUNDS):
        raise UsageError(f"{source}: rounds must be 1 to {MAX_ROUNDS}")
    known, claimed = get_args(Promise), scheme.promises
    if not isinstance(claimed, Collection) or not all(promise in known for promise in claimed):
        raise UsageError(f"{source}: promises must be a list of any of {', '.join(known)}")
    return scheme


def _within(value: object, least: int, most: int) -> bool:
    return isinstance(value, int) and least <= value <= most
