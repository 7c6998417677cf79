"""One simulated machine: a real node, and a disk that outlives it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from p2pwild.consensus.messages import Entry
from p2pwild.crypto.keys import Identity
from p2pwild.evening.saved import SavedEvening
from p2pwild.node import effects as fx
from p2pwild.node.commands import RecordRead
from p2pwild.node.game import Game
from p2pwild.node.node import Node
from p2pwild.views.status import Status


@dataclass
class MemoryDisk:
    """What a node has written. As on a real disk, a crash loses the writes that are under way."""

    start: fx.BeginJournal | None = None
    entries: list[Entry | fx.Addresses] = field(default_factory=list)
    records: dict[bytes, list[bytes]] = field(default_factory=dict)  # by game
    saved: list[list[bytes]] = field(default_factory=list)  # with those that were replaced
    evening: SavedEvening | None = None
    slow: bool = False  # or each write is done at once
    under_way: list[fx.Write] = field(default_factory=list)
    read: list[RecordRead] = field(default_factory=list)  # for the node
    done: int = 0  # of the present node's writes

    @property
    def record(self) -> list[bytes] | None:
        return next(reversed(self.records.values()), None)

    def finish(self, count: int) -> None:
        """The first so many of those under way."""
        writes, self.under_way = self.under_way[:count], self.under_way[count:]
        self.done += len(writes)
        for write in writes:
            match write:
                case fx.BeginJournal():
                    self.start, self.entries = write, []
                case fx.Append(entries):
                    self.entries += entries
                case fx.DropJournal():
                    self.start, self.entries = None, []
                case fx.SaveRecord(game, lines):
                    self.records[game] = lines
                    self.saved.append(lines)
                case fx.ReadRecord(game):
                    self.read.append(RecordRead(game, b"".join(self.records.get(game, ()))))
                case fx.SaveEvening(evening):
                    self.evening = evening


@dataclass(eq=False)
class Host:
    """Owns what outlasts a crash: the key and the disk. `node` is None while it is down."""

    number: int
    identity: Identity
    rng: Random
    start: "Callable[[Host], Node]"  # makes its node, from what the disk holds
    disk: MemoryDisk = field(default_factory=MemoryDisk)
    node: Node | None = None
    status: Status | None = None
    game: Game | None = None  # the last that a stage made for it
    life: int = 0  # counts crashes, since frames to an earlier life are lost
    wake_at: float = 0.0
    paused_until: float = 0.0
    disk_busy: bool = False
    left: bool = False  # on purpose, so its record stops there
    down: int = 0  # how many faults keep it off

    @property
    def finished(self) -> bool:
        return bool(self.disk.records)

    @property
    def saves_a_record(self) -> bool:
        return any(isinstance(it, fx.SaveRecord) for it in self.disk.under_way)

    @property
    def running(self) -> Game | None:
        return self.game if self.status and self.status.members else None

    def boot(self) -> None:
        self.node = self.start(self)
        self.status = Status(self.node)

    def crash(self) -> None:
        """Any first part of the writes under way may have reached the disk."""
        self.node, self.status, self.life, self.down = None, None, self.life + 1, self.down + 1
        if self.disk.under_way:
            self.disk.finish(self.rng.choice((0, self.rng.randrange(len(self.disk.under_way)))))
        self.disk.read.clear()
        self.disk.under_way, self.disk.done, self.disk_busy = [], 0, False
