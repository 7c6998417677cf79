"""A running peer, as screens and outside bots hold it: snapshots out, intents and commands in."""

import math
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from random import Random

import trio
from msgspec.structs import replace

from p2pwild.i18n.note import Note
from p2pwild.lobby.consent import Consent
from p2pwild.node import commands as cmd
from p2pwild.node.commands import carry_out
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.node import LEAVE_WAIT_S, Node
from p2pwild.rules.cards import MIN_SEATS
from p2pwild.rules.charter import COLOURS, Player
from p2pwild.rules.events import Event
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.text import MAX_TITLE_CHARS, tidy
from p2pwild.runtime.config import DEFAULT_TABLE, Config
from p2pwild.runtime.event_loop import EventLoop
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.profile import Profile, default_home
from p2pwild.views import build_snapshot
from p2pwild.views.snapshot import LobbyView, Snapshot, TableListing

FOLLOW_WAIT_S = 60.0  # how long a typed address may take to lead to its table
FAREWELL_S = LEAVE_WAIT_S + 0.1


class Peer:
    """Open one with `open_peer`."""

    def __init__(self, config: Config, store: DiskStore) -> None:
        self.config = config
        self.store = store
        self.folder = store.profile.folder
        self.records = store.profile.records
        self.node = _make_node(config, store)
        self.engine = EventLoop(config, self.node, store)
        self.mesh = self.engine.mesh
        self._settings = store.profile.settings
        self._room: tuple[int, tuple[TableListing, ...], LobbyView | None] = (-1, (), None)

    @property
    def version(self) -> int:
        return self.engine.version

    @property
    def players(self) -> tuple[Player, ...]:
        return tuple(self.node.crew.players.values())

    @property
    def dozing(self) -> set[str]:
        """The ids of this peer's players who are dozing."""
        return set(self.node.crew.dozing)

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.mesh.addresses

    @property
    def language(self) -> str | None:
        return self._settings.language

    @property
    def events(self) -> Sequence[Event]:
        """The final events of the game on screen."""
        return self.node.seats.game.table.events if self.node.seats else ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.store.notes, *build_snapshot.lobby_notes(self.node), *self.engine.advice)

    async def changed(self, since: int) -> None:
        """Returns once `version` is past `since`."""
        await self.engine.changed(since)

    def snapshot(self, player: str | None = OWNER) -> Snapshot:
        """What one of this peer's players may see. With None, what anybody may."""
        node, seats = self.node, self.node.seats
        owner = node.crew.players[OWNER]
        record = str(self.store.record) if self.store.record and seats and seats.numbers else None
        player = player if player in node.crew.players else None
        if self._room[0] != node.lobby.changes:
            lobby = build_snapshot.lobby_view(node, self.store.profile.friends)
            self._room = (node.lobby.changes, build_snapshot.tables(node), lobby)
        return Snapshot(
            stage="game" if seats else "lobby" if node.lobby.seated else "home",
            name=owner.name,
            colour=owner.colour,
            language=self.language,
            addresses=self.addresses,
            tables=self._room[1],
            lobby=self._room[2],
            game=build_snapshot.game_view(seats, player, record, trio.current_time())
            if seats
            else None,
            notes=self.notes,
        )

    def play(self, intent: Intent, player: str = OWNER) -> None:
        """Raises `Refused`, as `command` and `add_guest` do."""
        seats = self.node.seats
        if seats is None or player not in seats.numbers or player not in self.node.crew.players:
            raise Refused("not_seated")
        seats.play(seats.numbers[player], intent, trio.current_time())
        self.engine.moved()

    def command(self, command: cmd.Command) -> None:
        if isinstance(command, cmd.SetProfile):
            self._set_profile(command)
        elif isinstance(command, cmd.Connect):
            self._connect(command.address, 0 if self.node.running else FOLLOW_WAIT_S)
        else:
            carry_out(self.node, command, trio.current_time())
            if isinstance(command, cmd.Join | cmd.Practise | cmd.Leave):
                self.engine.changed_table()
        self.engine.stir()

    def add_guest(self, name: str, colour: int | None) -> str:
        player = self.node.crew.add_guest(name, colour)
        self.engine.stir()
        return player

    def doze(self, player: str, dozing: bool) -> None:
        crew = self.node.crew
        if player in crew.players and dozing != (player in crew.dozing):
            crew.dozing ^= {player}
            self.engine.stir()

    def _start(self) -> None:
        """Take back a seat from the journal, or do as the configuration says."""
        config, node = self.config, self.node
        if self._settings.port != self.mesh.port:
            self._settings.port = self.mesh.port
            self.store.save_profile()
        if saved := self.store.load():
            node.resume(saved.charter, saved.seed, saved.entries, trio.current_time())
            for key, addresses in saved.addresses.items():
                self.mesh.hint(key, addresses)
        elif config.table or config.headless or config.bots or config.players:
            node.sit(tidy(config.table or "", MAX_TITLE_CHARS) or DEFAULT_TABLE)
            for _ in range(config.bots):
                node.crew.add_bot(None, "normal")
        for address in config.connect:
            self._connect(address, 0 if config.table or saved else math.inf)
        self.engine.turn()

    async def _farewell(self) -> None:
        """Leave any game on purpose, and let the last frames out.

        A paused game cannot be told, so its journal stays, and the same command resumes it.
        """
        game = self.node.running
        if game and not game.timers.paused:
            self.command(cmd.Leave())
            with trio.move_on_after(FAREWELL_S):
                while self.node.running:
                    await self.changed(self.version)
        await self.mesh.flush()

    def _connect(self, address: str, follow_s: float) -> None:
        self.engine.follow(follow_s)
        try:
            self.mesh.connect(address)
        except ValueError:
            raise Refused("bad_address") from None

    def _set_profile(self, command: cmd.SetProfile) -> None:
        settings, players = self._settings, self.node.crew.players
        if command.name is not None:
            if not tidy(command.name):
                raise Refused("bad_name")
            settings.name = tidy(command.name)
            players[OWNER] = replace(players[OWNER], name=settings.name)
        if command.colour is not None:
            settings.colour = command.colour % len(COLOURS)
            players[OWNER] = replace(players[OWNER], colour=settings.colour)
        if command.language is not None:
            settings.language = tidy(command.language) or None
        self.store.save_profile()


def _make_node(config: Config, store: DiskStore) -> Node:
    settings, identity = store.profile.settings, store.profile.identity
    colour = identity.key[0] % len(COLOURS) if settings.colour is None else settings.colour
    user = os.environ.get("USER") or os.environ.get("USERNAME") or ""
    name = tidy(config.name or "")
    fallback = "Bot" if config.headless else tidy(settings.name or user.capitalize()) or "Player"
    owner = Player(OWNER, name or fallback, colour, "bot" if config.headless else "person")
    crew = LocalPlayers(owner, Random(), config.pace)
    if config.strategy:
        driver = crew.drive_owner(config.strategy)
        crew.players[OWNER] = replace(owner, name=name or driver.name)
    consent = Consent(config.options, config.players or (MIN_SEATS if config.headless else None))
    return Node(identity, crew, consent, store, os.urandom, config.schemes, config.make_game)


@asynccontextmanager
async def open_peer(config: Config) -> AsyncIterator[Peer]:
    """Run a peer. Raises `StorageError` or `CannotListen`, perhaps inside an exception group."""
    kind = "bot" if config.headless else "player"
    with (
        closing(Profile(config.home or default_home(), kind, config.command)) as profile,
        closing(DiskStore(profile, config.record, config.resumable)) as store,
    ):
        peer = Peer(config, store)
        # Shielded, so that Ctrl-C stops the screens first and the peer can still say goodbye.
        machinery = trio.CancelScope(shield=True)
        started, stopped = trio.Event(), trio.Event()

        async def run() -> None:
            try:
                with machinery:
                    async with trio.open_nursery() as nursery:
                        await nursery.start(peer.mesh.run)
                        peer._start()
                        started.set()
                        await peer.engine.run()
            finally:
                stopped.set()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(run)
            try:
                await started.wait()
                yield peer
            finally:
                if started.is_set() and not stopped.is_set():
                    with trio.CancelScope(shield=True):
                        await peer._farewell()
                machinery.cancel()
