"""Objective decks from TOML files, the built-in one included."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec

from p2pwild.rules.charter import Objective


class BadDeck(ValueError):
    """A deck file that cannot be used. The message names the card and the cause."""


def parse_deck(data: bytes) -> tuple[Objective, ...]:
    return msgspec.convert(tomllib.loads(data.decode())["objective"], tuple[Objective, ...])


@cache
def built_in_deck() -> tuple[Objective, ...]:
    return parse_deck(files(__package__).joinpath("objectives.toml").read_bytes())
