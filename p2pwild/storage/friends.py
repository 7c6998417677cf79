"""The keys of people played with, so that a known name with a new key stands out."""

from typing import Literal

from msgspec import Struct

from p2pwild.rules.charter import Player
from p2pwild.rules.text import folded

MAX_FRIENDS = 2_000  # the longest unseen are forgotten first


class Friends(Struct):
    """The contents of `friends.json`."""

    format: int = 1
    names: dict[str, str] = {}  # by key, in hex

    def judge(self, key: bytes, owner: Player) -> Literal["stranger", "known", "new_key"]:
        name = folded(owner.name)
        known_as = self.names.get(key.hex())
        if known_as is not None and folded(known_as) == name:
            return "known"
        if any(folded(other) == name for other in self.names.values()):
            return "new_key"
        return "stranger" if known_as is None else "known"

    def remember(self, key: bytes, owner: Player) -> None:
        if owner.kind == "person":
            self.names.pop(key.hex(), None)
            self.names[key.hex()] = owner.name
            self.names = dict(list(self.names.items())[-MAX_FRIENDS:])
