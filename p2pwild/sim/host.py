"""One simulated machine: a real node, and a journal that outlives it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from p2pwild.bots.catalogue import BotSettings
from p2pwild.card_protocol.public import Table
from p2pwild.consensus.messages import Entry
from p2pwild.crypto.keys import Identity
from p2pwild.node.evening import SavedEvening
from p2pwild.node.game import Start
from p2pwild.node.node import Node
from p2pwild.rules.charter import Player, SignedCharter


@dataclass
class MemoryStore:
    """A node's `Store` in memory. As on a disk, only what was synced survives a crash."""

    start: tuple[SignedCharter, bytes, dict[str, BotSettings]] | None = None
    entries: list[Entry] = field(default_factory=list)
    unsynced: list[Entry] = field(default_factory=list)
    records: list[list[bytes]] = field(default_factory=list)
    evening: SavedEvening | None = None
    slow: bool = False  # a sync is then done only at `end_sync`
    asked: int = 0
    synced: int = 0
    syncing: list[tuple[int, list[Entry]]] = field(default_factory=list)  # with their numbers

    @property
    def record(self) -> list[bytes] | None:
        return self.records[-1] if self.records else None

    def resume(self, node: Node, now: float) -> None:
        if self.evening:
            node.evening.restore(self.evening)
        if self.start:
            signed, seed, bots = self.start
            node.resume(Start(signed, now, seed, list(self.entries)), bots)

    def begin(self, signed: SignedCharter, seed: bytes, bots: Mapping[str, BotSettings]) -> None:
        self.start, self.entries = (signed, seed, dict(bots)), []

    def append(self, entries: Sequence[Entry]) -> None:
        self.unsynced += entries

    def start_sync(self) -> int:
        if self.unsynced:
            self.asked += 1
            self.syncing.append((self.asked, self.unsynced))
            self.unsynced = []
            if not self.slow:
                self.end_sync(self.asked)
        return self.asked

    def end_sync(self, number: int) -> None:
        while self.syncing and self.syncing[0][0] <= number:
            self.synced, entries = self.syncing.pop(0)
            self.entries += entries

    def sync(self) -> None:
        self.end_sync(self.start_sync())

    def lose_unsynced(self) -> None:
        self.unsynced, self.syncing, self.synced = [], [], self.asked

    def keep_addresses(self, addresses: Mapping[bytes, tuple[str, ...]]) -> None:
        """Simulated hosts are linked by the world, and have none."""

    def finish(self, record: Iterable[bytes] | None) -> None:
        self.start, self.entries = None, []
        self.records += [] if record is None else [list(record)]

    def rewrite_record(self, record: Iterable[bytes]) -> None:
        self.records[-1] = list(record)

    def keep_evening(self, evening: SavedEvening) -> None:
        self.evening = evening

    def keep_friends(self, owners: Iterable[tuple[bytes, Player]]) -> None:
        """Bots keep none."""


@dataclass(eq=False)
class Host:
    """Owns what outlasts a crash: the key and the store. `node` is None while it is down."""

    number: int
    identity: Identity
    rng: Random
    start: "Callable[[Host], Node]"  # makes its node, from what the store holds
    store: MemoryStore = field(default_factory=MemoryStore)
    node: Node | None = None
    life: int = 0  # counts crashes, since frames to an earlier life are lost
    wake_at: float = 0.0
    paused_until: float = 0.0
    disk_busy: bool = False
    ended: Table | None = None  # of the game in its record, which its node may have forgotten
    left: bool = False  # on purpose, so its record stops there
    down: int = 0  # how many faults keep it off

    @property
    def finished(self) -> bool:
        return self.store.record is not None

    def crash(self) -> None:
        self.node, self.life, self.down = None, self.life + 1, self.down + 1
        self.store.lose_unsynced()
