"""What a node needs of a disk. The live peer has a real one, and the simulator one in memory."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from p2pwild.bots.catalogue import BotSettings
from p2pwild.consensus.messages import Entry
from p2pwild.node.evening import SavedEvening
from p2pwild.rules.charter import Player, SignedCharter


class Store(Protocol):
    """What outlives a node: the journal of its game, its records, its evening and its friends."""

    def begin(self, signed: SignedCharter, seed: bytes, bots: Mapping[str, BotSettings]) -> None:
        """Start a journal. This much is durable at once."""

    def append(self, entries: Sequence[Entry]) -> None:
        """A crash loses these, until they are synced."""

    def start_sync(self) -> int:
        """Begin to sync all that was appended. That is done once `synced` reaches this number."""

    @property
    def synced(self) -> int:
        """The number of the last sync that is done. They finish in order."""

    def sync(self) -> None:
        """Sync all that was appended, and wait for it."""

    def keep_addresses(self, addresses: Mapping[bytes, tuple[str, ...]]) -> None:
        """So that the game's peers find each other after all have died, even without mDNS."""

    def finish(self, record: Iterable[bytes] | None) -> None:
        """Keep the record, if there was a game to record, and then drop the journal."""

    def rewrite_record(self, record: Iterable[bytes]) -> None:
        """Put this in place of the last record kept."""

    def keep_evening(self, evening: SavedEvening) -> None:
        """In place of the last one. It is durable at once."""

    def keep_friends(self, owners: Iterable[tuple[bytes, Player]]) -> None: ...
