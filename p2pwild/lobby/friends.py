"""The keys of people played with, so that a known name with a new key stands out."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from p2pwild.rules.charter import Player
from p2pwild.rules.text import folded

MAX_FRIENDS = 2_000  # the longest unseen are forgotten first
MAX_ADDRESSED = 16

# "renamed" is a friend under the name of another.
Acquaintance = Literal["stranger", "known", "renamed", "new_key"]


class Friends(Struct):
    """The contents of `friends.json`."""

    format: int = 1
    names: dict[str, str] = {}  # by key, in hex
    addresses: dict[str, tuple[str, ...]] = {}  # the same, for the latest few

    def judge(self, key: bytes, owner: Player) -> tuple[Acquaintance, str]:
        """Also gives the name under which that key, or else that name, is known."""
        name, known_as = folded(owner.name), self.names.get(key.hex())
        namesake = next((other for other in self.names.values() if folded(other) == name), None)
        if known_as is None:
            return ("new_key", namesake) if namesake else ("stranger", "")
        return "renamed" if namesake and folded(known_as) != name else "known", known_as

    def last_seen(self) -> Iterator[tuple[bytes, tuple[str, ...]]]:
        for key, addresses in list(self.addresses.items())[-MAX_ADDRESSED:]:
            with suppress(ValueError):  # the file has been edited
                yield bytes.fromhex(key), addresses

    def remember(self, key: bytes, owner: Player, addresses: tuple[str, ...] = ()) -> None:
        if owner.kind == "person":
            self.names.pop(key.hex(), None)
            self.names[key.hex()] = owner.name
            self.names = dict(list(self.names.items())[-MAX_FRIENDS:])
        if owner.kind == "person" and addresses:
            self.addresses.pop(key.hex(), None)
            self.addresses[key.hex()] = addresses
            self.addresses = dict(list(self.addresses.items())[-MAX_ADDRESSED:])
