"""A running peer: one node, joined to the mesh, trio's clock and the disk."""

import math
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from random import Random

import trio
from msgspec.structs import replace

from p2pwild.lobby.consent import Consent
from p2pwild.lobby.presence import MAX_ADDRESSES
from p2pwild.net.mesh import Mesh
from p2pwild.peer import commands as cmd
from p2pwild.peer import present
from p2pwild.peer.advice import advise
from p2pwild.peer.config import DEFAULT_TABLE, Config
from p2pwild.peer.crew import Crew
from p2pwild.peer.desk import carry_out
from p2pwild.peer.files import StorageError
from p2pwild.peer.game import Game
from p2pwild.peer.journal import DamagedJournal
from p2pwild.peer.node import LEAVE_WAIT_S, Node
from p2pwild.peer.profile import Profile, default_home
from p2pwild.peer.snapshot import OWNER, LobbyView, Note, Snapshot, TableListing
from p2pwild.peer.store import DiskStore
from p2pwild.rules.cards import MIN_SEATS
from p2pwild.rules.charter import COLOURS, Player
from p2pwild.rules.events import Event
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.text import MAX_TITLE_CHARS, folded, tidy

ADVISE_EVERY_S = 1.0
FOLLOW_WAIT_S = 60.0  # how long a typed address may take to lead to its table
FAREWELL_S = LEAVE_WAIT_S + 0.1


class Peer:
    """What a screen or an outside bot holds. Open one with `open_peer`."""

    def __init__(self, config: Config, profile: Profile, store: DiskStore) -> None:
        self.config = config
        self.folder = profile.folder
        self.records = profile.records
        self.version = 0
        self.store = store
        self.node = _make_node(config, profile, store)
        self.mesh = Mesh(
            profile.identity,
            self,
            interface=config.interface,
            port=config.port,
            preferred_port=profile.settings.port,
            mdns=config.mdns,
        )
        self.taps: list[Callable[[bool, bytes, bytes], None]] = []  # sent?, key, frame
        self._profile = profile
        self._wake = trio.Event()
        self._changed = trio.Event()
        self._stamp: object = None
        self._shown = -1
        self._screens_first = False
        self._room: tuple[int, tuple[TableListing, ...], LobbyView | None] = (-1, (), None)
        self._start_notes = [Note("note.file_damaged", {"path": str(p)}) for p in profile.set_aside]
        self._advice: tuple[Note, ...] = ()
        self._advise_at = -math.inf
        self._company_at = trio.current_time()
        self._follow: set[bytes] = set()  # typed addresses' peers, whose table is to be joined
        self._follow_until = -math.inf
        self._game: Game | None = None
        self._lobby_changes = -1

    # What screens and bots use

    @property
    def players(self) -> tuple[Player, ...]:
        return tuple(self.node.crew.players.values())

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.mesh.addresses

    @property
    def events(self) -> Sequence[Event]:
        return self.node.seats.game.table.events if self.node.seats else ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return (
            *self._start_notes,
            *self.store.notes,
            *present.lobby_notes(self.node),
            *self._advice,
        )

    @property
    def language(self) -> str | None:
        return self._profile.settings.language

    @property
    def lingering(self) -> bool:
        """Whether others may still need this peer's help to finish the last game."""
        return bool(self.node.last and self.node.last.lingering(trio.current_time()))

    def snapshot(self, player: str | None = OWNER) -> Snapshot:
        node, seats = self.node, self.node.seats
        owner = node.crew.players[OWNER]
        record = str(self.store.record) if self.store.record and seats and seats.numbers else None
        player = player if player in node.crew.players else None
        if self._room[0] != node.lobby.changes:
            lobby = present.lobby_view(node, self._profile.friends)
            self._room = (node.lobby.changes, present.tables(node), lobby)
        return Snapshot(
            stage="game" if seats else "lobby" if node.lobby.seated else "home",
            name=owner.name,
            colour=owner.colour,
            language=self.language,
            addresses=self.addresses,
            tables=self._room[1],
            lobby=self._room[2],
            game=present.game_view(seats, player, record, trio.current_time()) if seats else None,
            notes=self.notes,
        )

    async def changed(self, since: int) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.version > since:
            await trio.lowlevel.cancel_shielded_checkpoint()
        while self.version <= since:
            await self._changed.wait()

    def play(self, intent: Intent, player: str = OWNER) -> None:
        seats = self.node.seats
        if seats is None or player not in seats.numbers or player not in self.node.crew.players:
            raise Refused("not_seated")
        seats.play(seats.numbers[player], intent, trio.current_time())
        with suppress(StorageError):  # the next turn meets the same error, and stops the peer
            self._send(self.node.flush())
        self._show()
        self._wake.set()

    def command(self, command: cmd.Command) -> None:
        if isinstance(command, cmd.SetProfile):
            self._set_profile(command)
        elif isinstance(command, cmd.Connect):
            self._connect(command.address, follow=not self.node.running)
        else:
            carry_out(self.node, command, trio.current_time())
            if isinstance(command, cmd.Join | cmd.Practise | cmd.Leave):
                self._company_at, self._advice = trio.current_time(), ()
                self._follow_until = -math.inf
        self._stir()

    def add_guest(self, name: str, colour: int | None) -> str:
        player = self.node.crew.add_guest(name, colour)
        self._stir()
        return player

    def doze(self, player: str, dozing: bool) -> None:
        crew = self.node.crew
        if dozing and player in crew.players:
            crew.dozing.add(player)
        else:
            crew.dozing.discard(player)
        self._wake.set()

    # What the mesh calls

    def link_up(self, key: bytes, typed: bool) -> None:
        self.node.links.link_up(key)
        if typed:
            self._follow.add(key)
        self._wake.set()

    def link_down(self, key: bytes) -> None:
        self.node.links.link_down(key)
        self._follow.discard(key)
        self._wake.set()

    def received(self, key: bytes, frame: bytes) -> None:
        for tap in self.taps:
            tap(False, key, frame)
        if self.node.links.receive(key, frame, trio.current_time()):
            self._wake.set()
            self._show()

    def net_changed(self) -> None:
        self._advise_at = -math.inf
        self._wake.set()

    # Running

    def start(self) -> None:
        """Take back a seat from the journal, or do as the configuration says."""
        config, node = self.config, self.node
        if self._profile.settings.port != self.mesh.port:
            self._profile.settings.port = self.mesh.port
            self._save_profile()
        try:
            saved = self.store.load()
        except DamagedJournal as damaged:
            saved = None
            self._start_notes.append(Note("note.journal_damaged", {"path": str(damaged)}))
        if saved:
            node.resume(saved.charter, saved.seed, saved.entries, trio.current_time())
            for key, addresses in saved.addresses.items():
                self.mesh.hint(key, addresses)
        elif config.table or config.headless or config.bots or config.players:
            node.sit(tidy(config.table or "", MAX_TITLE_CHARS) or DEFAULT_TABLE)
            for _ in range(config.bots):
                node.crew.add_bot(None, "normal")
        for address in config.connect:
            self._connect(address, follow=not config.table and not saved)
        self._turn()

    async def run(self) -> None:
        while True:
            with trio.move_on_at(self.node.deadline(trio.current_time())):
                await self._wake.wait()
            if self._screens_first:  # a call is drawn before the votes on it are signed
                self._screens_first = False
                await trio.lowlevel.checkpoint()
            self._wake = trio.Event()
            self._turn()

    async def farewell(self) -> None:
        """Leave any game on purpose, and let the last frames out.

        A paused game cannot be told, so its journal stays, and the same command resumes it.
        """
        game = self.node.running
        if game and not game.patience.paused:
            self.command(cmd.Leave())
            with trio.move_on_after(FAREWELL_S):
                while self.node.running:
                    await self.changed(self.version)
        await self.mesh.flush()

    def _turn(self) -> None:
        node, now = self.node, trio.current_time()
        if now >= self._advise_at:
            self._look_around(now)
        if self._follow and now < self._follow_until:
            self._follow_typed_address()
        self._send(node.step(now))
        for presence in node.lobby.news:
            self.mesh.hint(presence.key, presence.addresses)
        node.lobby.news.clear()
        self._keep_track()
        self._show()
        game = node.seats.game if node.seats else None
        stamp = (
            node.lobby.changes,
            self._advice,
            self.lingering,
            game and (game.id, game.table.result),
            game and (present.waits(game, now), present.is_stuck(game, now)),
        )
        if stamp != self._stamp:
            self._stamp = stamp
            self._bump()

    def _show(self) -> None:
        """Wake the screens if an action has been heard, or has become final."""
        seats = self.node.seats
        if seats and self._shown != seats.game.order.pool.changes:
            self._shown = seats.game.order.pool.changes
            self._screens_first = not self.config.strategy
            self._bump()

    def _send(self, frames: list[tuple[bytes, bytes]]) -> None:
        for key, frame in frames:
            self.mesh.send(key, frame)
            for tap in self.taps:
                tap(True, key, frame)

    def _look_around(self, now: float) -> None:
        node = self.node
        self._advise_at = now + ADVISE_EVERY_S
        node.lobby.update(addresses=self.addresses[:MAX_ADDRESSES])
        busy = node.running and not node.running.patience.paused
        if busy or not node.lobby.me.table or len(node.lobby.roster.here) > 1:
            self._company_at = now
        quiet = busy or node.lobby.practice
        self._advice = () if quiet else advise(self.mesh.report(), now - self._company_at)

    def _follow_typed_address(self) -> None:
        lobby = self.node.lobby
        for key in sorted(self._follow):
            presence = lobby.directory[key]
            if presence and tidy(presence.table) and not self.node.running:
                self._follow_until = -math.inf
                if folded(presence.table) != folded(lobby.me.table):
                    carry_out(self.node, cmd.Join(presence.table), trio.current_time())
                return

    def _keep_track(self) -> None:
        """Keep the mesh, the journal's addresses and the list of friends in step with the game."""
        game, lobby = self.node.running, self.node.lobby
        if game is not self._game:
            self.mesh.prefer(game.keys if game else ())
            if self._game and self._game.table.result:
                self._remember_friends(self._game)
            self._game = game
            self._start_notes.clear()
        if game and lobby.changes != self._lobby_changes:
            self._lobby_changes = lobby.changes
            known = filter(None, (lobby.directory[key] for key in game.keys))
            self.store.keep_addresses({presence.key: presence.addresses for presence in known})

    def _remember_friends(self, game: Game) -> None:
        for member in game.signed.charter.members:
            presence = self.node.lobby.directory[member.key]
            if member.key != self.node.identity.key:
                # The charter may have numbered a name, and it is the name as given that returns.
                self._profile.friends.remember(member.key, (presence or member).players[0])
        if self._profile.friends.names:
            self._save_profile()

    def _connect(self, address: str, follow: bool) -> None:
        try:
            self.mesh.connect(address)
        except ValueError:
            raise Refused("bad_address") from None
        if follow:
            self._follow.clear()
            patient = address in self.config.connect
            self._follow_until = math.inf if patient else trio.current_time() + FOLLOW_WAIT_S

    def _set_profile(self, command: cmd.SetProfile) -> None:
        settings, players = self._profile.settings, self.node.crew.players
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
        self._save_profile()

    def _save_profile(self) -> None:
        try:
            self._profile.save()
        except OSError as error:
            self.store.not_saved(self.folder, error)

    def _stir(self) -> None:
        self.node.lobby.update(players=self.players)
        self._wake.set()
        self._bump()

    def _bump(self) -> None:
        self.version += 1
        self._changed.set()
        self._changed = trio.Event()


def _make_node(config: Config, profile: Profile, store: DiskStore) -> Node:
    settings, key = profile.settings, profile.identity.key
    colour = key[0] % len(COLOURS) if settings.colour is None else settings.colour
    user = os.environ.get("USER") or os.environ.get("USERNAME") or ""
    name = tidy(config.name or "")
    fallback = "Bot" if config.headless else tidy(settings.name or user.capitalize()) or "Player"
    owner = Player(OWNER, name or fallback, colour, "bot" if config.headless else "person")
    crew = Crew(owner, Random(), config.pace)
    if config.strategy:
        driver = crew.drive_owner(config.strategy)
        crew.players[OWNER] = replace(owner, name=name or driver.name)
    players = config.players or (MIN_SEATS if config.headless else None)
    consent = Consent(config.options, players)
    return Node(
        profile.identity, crew, consent, store, os.urandom, config.schemes, config.make_game
    )


@asynccontextmanager
async def open_peer(config: Config) -> AsyncIterator[Peer]:
    """Run a peer. Raises `StorageError` or `CannotListen`, perhaps inside an exception group."""
    with ExitStack() as stack:
        kind = "bot" if config.headless else "player"
        profile = Profile(config.home or default_home(), kind, config.command)
        stack.callback(profile.close)
        store = DiskStore(profile, config.record)
        stack.callback(store.close)
        peer = Peer(config, profile, store)
        # Shielded, so that Ctrl-C stops the screens first and the peer can still say goodbye.
        machinery = trio.CancelScope(shield=True)
        started, stopped = trio.Event(), trio.Event()

        async def run() -> None:
            try:
                with machinery:
                    async with trio.open_nursery() as nursery:
                        await nursery.start(peer.mesh.run)
                        peer.start()
                        started.set()
                        await peer.run()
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
                        await peer.farewell()
                machinery.cancel()
