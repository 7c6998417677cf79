"""How a peer is to start: the command line's flags, as data."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

from p2pwild.crypto.encoding import encode
from p2pwild.i18n.note import Note
from p2pwild.node.game import Game, GameMaker
from p2pwild.rules.charter import Options
from p2pwild.rules.text import folded

DEFAULT_TABLE = "Wild"


@dataclass(frozen=True)
class Config:
    """Everything that is fixed when a peer starts."""

    name: str | None = None
    table: str | None = None
    players: int | None = None
    bots: int = 0
    options: Options = field(default_factory=Options)  # those to ask the table for
    port: int | None = None
    interface: str | None = None
    connect: tuple[str, ...] = ()
    mdns: bool = True
    pace: float | None = None
    record: Path | None = None
    home: Path | None = None
    resumable: bool = True  # False journals no moves, for a home that is thrown away
    headless: bool = False  # the owner's seat is a bot's, and the peer plays one game
    strategy: str | None = None  # None leaves a headless seat to be played through `Peer.play`
    not_profiles: tuple[Path, ...] = ()  # whose unfinished games are somebody else's
    notes: tuple[Note, ...] = ()  # from the peer whose place this one takes
    make_game: GameMaker = Game

    @property
    def command(self) -> str:
        """Equal for two runs of one command, which is how a killed peer finds its journal."""
        who = (
            folded(self.table or ""),
            self.name,
            self.strategy,
            self.port or None,
            self.interface,
        )
        # Journals on disk are named by this, so it must not change with the protocol version.
        return hashlib.sha256(encode(("journal", *who))).hexdigest()[:12]
