"""A running peer, as screens and outside bots hold it: snapshots out, intents and commands in."""

import math
import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from random import Random

import trio

from p2pwild.card_protocol.public import Table
from p2pwild.i18n import Words
from p2pwild.i18n.note import Note
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.presence import Presence
from p2pwild.node import commands as cmd
from p2pwild.node.abort_policy import LEAVE_WAIT_S, MAX_STAY_S
from p2pwild.node.commands import carry_out
from p2pwild.node.game import Parts, Start
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.node import Node
from p2pwild.node.states import State
from p2pwild.rules.cards import MIN_SEATS
from p2pwild.rules.charter import COLOURS, Player
from p2pwild.rules.events import Event, Result
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.text import MAX_TITLE_CHARS, tidy
from p2pwild.runtime.config import DEFAULT_TABLE, Config
from p2pwild.runtime.event_loop import EventLoop
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.profile import Profile, default_home
from p2pwild.views import build_snapshot
from p2pwild.views.snapshot import LobbyView, Snapshot, TableListing

FOLLOW_WAIT_S = 60.0  # how long a typed address may take to lead to its table


class Peer:
    """The facade over a node, its store and its event loop. Open one with `open_peer`."""

    def __init__(self, config: Config, store: DiskStore) -> None:
        self.config = config
        self.store = store
        self.folder = store.profile.folder
        self.records = store.profile.records
        self._node = _make_node(config, store)
        self.loop = EventLoop(config, self._node, store.profile.settings.port)
        self.mesh = self.loop.mesh
        self._settings = store.profile.settings
        self._lobby_views: tuple[object, tuple[TableListing, ...], LobbyView | None] = (
            None,
            (),
            None,
        )

    @property
    def version(self) -> int:
        return self.loop.version

    @property
    def players(self) -> tuple[Player, ...]:
        return self._node.players.all

    @property
    def dozing(self) -> set[str]:
        """The ids of this peer's players who are dozing."""
        return set(self._node.players.dozing)

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.mesh.addresses

    @property
    def language(self) -> str | None:
        return self._settings.language

    @property
    def events(self) -> Sequence[Event]:
        """The final events of the game on screen."""
        return self._node.session.game.table.events if self._node.session else ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.store.notes, *build_snapshot.lobby_notes(self._node), *self.loop.advice)

    @property
    def state(self) -> State:
        return self._node.state

    @property
    def paused(self) -> bool:
        return self._node.paused

    @property
    def lingering(self) -> bool:
        """Whether others may still need this peer's help to finish the last game."""
        return self._node.lingering(trio.current_time())

    @property
    def presences(self) -> list[Presence]:
        """This peer's own, and then all that it has heard."""
        return [self._node.lobby.me, *self._node.lobby.directory.presences()]

    @property
    def table(self) -> Table | None:
        """The public half of the game on screen or, with none, of the last one played."""
        game = self._node.session.game if self._node.session else self._node.last
        return game.table if game else None

    @property
    def result(self) -> Result | None:
        """That of the last game played."""
        return self._node.last.table.result if self._node.last else None

    async def changed(self, since: int) -> None:
        """Returns once `version` is past `since`."""
        await self.loop.changed(since)

    def snapshot(self, player: str | None = OWNER) -> Snapshot:
        """What one of this peer's players may see. With None, what anybody may."""
        node, session = self._node, self._node.session
        owner = node.players[OWNER]
        record = (
            str(self.store.record) if self.store.record and session and session.numbers else None
        )
        player = player if player in node.players else None
        if self._lobby_views[0] != (status := node.lobby.status):
            lobby = build_snapshot.lobby_view(node, self.store.profile.friends)
            self._lobby_views = (status, build_snapshot.tables(node), lobby)
        return Snapshot(
            stage="game" if session else "lobby" if node.lobby.seated else "home",
            name=owner.name,
            colour=owner.colour,
            language=self.language,
            addresses=self.addresses,
            tables=self._lobby_views[1],
            lobby=self._lobby_views[2],
            game=build_snapshot.game_view(session, player, record, trio.current_time())
            if session
            else None,
            notes=self.notes,
        )

    def play(self, intent: Intent, player: str = OWNER) -> None:
        """Raises `Refused`, as `command` and `add_guest` do."""
        session = self._node.session
        if session is None or player not in session.numbers or player not in self._node.players:
            raise Refused("not_seated")
        session.play(session.numbers[player], intent, trio.current_time())
        self.loop.moved()

    def command(self, command: cmd.Command) -> None:
        if isinstance(command, cmd.SetProfile):
            self._set_profile(command)
        elif isinstance(command, cmd.Connect):
            self._connect(command.address, 0 if self._node.running else FOLLOW_WAIT_S)
        else:
            carry_out(self._node, command, trio.current_time())
            if isinstance(command, cmd.Join | cmd.Practise | cmd.Leave):
                self.loop.changed_table()
        self.loop.commanded()

    def add_guest(self, name: str, colour: int | None) -> str:
        player = self._node.players.add_guest(name, colour)
        self.loop.commanded()
        return player

    def doze(self, player: str, dozing: bool) -> None:
        self._node.players.doze(player, dozing)
        self.loop.commanded()

    def _start(self) -> None:
        """Take back a seat from the journal, or do as the configuration says."""
        config, node = self.config, self._node
        if self._settings.port != self.mesh.port:
            self._settings.port = self.mesh.port
            self.store.save_profile()
        if saved := self.store.load():
            now = trio.current_time()
            node.resume(Start(saved.charter, now, saved.seed, saved.entries), saved.bots)
            for key, addresses in saved.addresses.items():
                self.mesh.hint(key, addresses)
        elif config.table or config.headless or config.bots or config.players:
            node.join(tidy(config.table or "", MAX_TITLE_CHARS) or DEFAULT_TABLE)
            for _ in range(config.bots):
                node.players.add_bot(None, "normal")
        for address in config.connect:
            self._connect(address, 0 if config.table or saved else math.inf)
        self.loop.step()

    async def _shut_down(self) -> None:
        """Leave any game on purpose, and let the last frames out.

        A paused game cannot be told, so its journal stays, and the same command resumes it.
        """
        if self._node.running and not self.paused:
            self.command(cmd.Leave())
            if not await self._out_of_game_within(LEAVE_WAIT_S + 0.5):
                print(Words(self.language).say("cli.staying"), file=sys.stderr, flush=True)
                await self._out_of_game_within(MAX_STAY_S)
        await self.mesh.flush()

    async def _out_of_game_within(self, seconds: float) -> bool:
        with trio.move_on_after(seconds):
            while self._node.running:
                await self.changed(self.version)
        return not self._node.running

    def _connect(self, address: str, follow_s: float) -> None:
        self.loop.follow(follow_s)
        try:
            self.mesh.connect(address)
        except ValueError:
            raise Refused("bad_address") from None

    def _set_profile(self, command: cmd.SetProfile) -> None:
        settings, players = self._settings, self._node.players
        if command.name is not None:
            if not tidy(command.name):
                raise Refused("bad_name")
            settings.name = tidy(command.name)
            players.change(OWNER, name=settings.name)
        if command.colour is not None:
            settings.colour = command.colour % len(COLOURS)
            players.change(OWNER, colour=settings.colour)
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
    players = LocalPlayers(owner, Random(), config.pace)
    if config.strategy:
        driver = players.drive_owner(config.strategy)
        players.change(OWNER, name=name or driver.name)
    consent = Consent(config.options, config.players or (MIN_SEATS if config.headless else None))
    return Node(identity, players, consent, store, os.urandom, Parts(), config.make_game)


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
        peer_scope = trio.CancelScope(shield=True)
        started, stopped = trio.Event(), trio.Event()

        async def run() -> None:
            try:
                with peer_scope:
                    async with trio.open_nursery() as nursery:
                        await nursery.start(peer.mesh.run)
                        peer._start()
                        started.set()
                        await peer.loop.run()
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
                        await peer._shut_down()
                peer_scope.cancel()
