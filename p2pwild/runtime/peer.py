"""A running peer, as screens and outside bots hold it: snapshots out, intents and commands in."""

import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from random import Random

import trio
from msgspec.structs import replace

from p2pwild.card_protocol.public import Table
from p2pwild.i18n import Words
from p2pwild.i18n.note import Note
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.presence import Presence
from p2pwild.node import commands as cmd
from p2pwild.node.abort_policy import LEAVE_WAIT_S, MAX_STAY_S
from p2pwild.node.commands import carry_out
from p2pwild.node.game import Parts
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.node import Node
from p2pwild.node.states import State
from p2pwild.rules.cards import MIN_SEATS
from p2pwild.rules.charter import COLOURS, Player
from p2pwild.rules.events import Event, Result
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.text import tidy
from p2pwild.runtime.config import Config
from p2pwild.runtime.event_loop import EventLoop
from p2pwild.runtime.resuming import pick_up, sit_down
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.profile import Profile, default_home
from p2pwild.views.lobby_view import lobby_notes
from p2pwild.views.prospect import speaks_for_peer
from p2pwild.views.snapshot import Snapshot
from p2pwild.views.snapshots import Snapshots

CHECK_EVENING_EVERY_S = 5.0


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
        self._snapshots = Snapshots(self._node, store.profile.friends)
        self._name = self._node.players[OWNER].name  # as asked for, until a resumed seat is claimed
        self.disowned = trio.Event()  # the player has said that this profile is somebody else's

    @property
    def version(self) -> int:
        return self.loop.version

    @property
    def players(self) -> tuple[Player, ...]:
        return self._node.players.all

    @property
    def evening_id(self) -> str:
        return self._node.evening.id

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
        return (*self.store.notes, *lobby_notes(self._node), *self.loop.advice)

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
        record = str(self.store.record) if self.store.record else None
        seen = self._snapshots.of(player, trio.current_time(), record)
        return replace(seen, language=self.language, addresses=self.addresses, notes=self.notes)

    def play(self, intent: Intent, player: str = OWNER) -> None:
        """Raises `Refused`, as `command` and `add_guest` do."""
        session = self._node.session
        seated = session and player in session.numbers and player in self._node.players
        if session is None or not seated or self._node.unclaimed:
            raise Refused("not_seated")
        session.play(session.numbers[player], intent, trio.current_time())
        self.loop.moved()

    def command(self, command: cmd.Command) -> None:
        node = self._node
        if isinstance(command, cmd.SetProfile):
            self._set_profile(command)
        elif isinstance(command, cmd.Connect):
            try:
                self.loop.connect(command.address)
            except ValueError:
                raise Refused("bad_address") from None
        elif command == cmd.ClaimSeat(mine=False) and node.unclaimed:
            self.disowned.set()
        else:
            carry_out(node, command, trio.current_time())
            if isinstance(command, cmd.Join | cmd.Practise | cmd.Leave | cmd.NewEvening):
                self.loop.changed_table()
        self._settle_in()
        self._changed_by_player()

    def may_command(self, player: str, command: cmd.Command) -> bool:
        """A guest may do a few things for themselves, or for a laptop whose owner sits out."""
        if isinstance(command, cmd.SetReady | cmd.Rematch):
            return speaks_for_peer(self._node, player)
        if isinstance(command, cmd.Hurry):
            return self._node.session is not None and player in self._node.session.numbers
        return player == OWNER or (isinstance(command, cmd.SitOut) and command.player == player)

    def add_guest(self, name: str, colour: int | None) -> str:
        player = self._node.players.add_guest(name, colour, self._node.evening.own_players)
        self._changed_by_player()
        return player

    def rename_guest(self, guest: str, name: str) -> None:
        self._node.players.rename(guest, name)
        self._changed_by_player()

    def doze(self, player: str, dozing: bool) -> None:
        self._node.players.doze(player, dozing)
        self.loop.commanded()

    def _changed_by_player(self) -> None:
        self._node.evening.save_if_allowed(trio.current_time())
        self.loop.commanded()

    def _start(self) -> None:
        config, node = self.config, self._node
        saved = pick_up(node, self.store, config, trio.current_time())
        for key, addresses in saved.addresses.items() if saved else ():
            self.mesh.hint(key, addresses)
        if node.unclaimed and node.session and OWNER in node.session.numbers:
            seat = node.session.board.seats[node.session.numbers[OWNER]]
            node.players.change(OWNER, name=seat.player.name)
        self._settle_in()
        self.loop.typed.given(config.connect, follow=not (config.table or saved))
        for address in config.connect:
            self.mesh.connect(address)
        node.evening.save()
        self.loop.step()

    def _settle_in(self) -> None:
        """Make the profile this command's, unless its unfinished game may be somebody else's."""
        settings, mine = self._settings, (self.mesh.port, self.config.command)
        if not self._node.unclaimed and (settings.port, settings.command) != mine:
            settings.port, settings.command = mine
            self._node.players.change(OWNER, name=self._name)
            self.store.save_profile()

    async def _follow_resumed_game(self) -> None:
        """If it turns out to be over, do as the command says, and keep the explanation."""
        node, game = self._node, self._node.running
        while game and node.running is game:
            await self.changed(self.version)
        self._settle_in()
        if game and node.state is State.LOBBY and (setback := node.setback):
            sit_down(node, self.config, node.lobby.me.table)
            node.setback = setback
            self.loop.commanded()

    async def _end_silent_evenings(self) -> None:
        while not self.config.headless:
            await trio.sleep(CHECK_EVENING_EVERY_S)
            if self.store.evening_is_over and not self._node.running:
                self.command(cmd.NewEvening())
                sit_down(self._node, self.config, "")

    async def _shut_down(self) -> None:
        """Leave any game on purpose, and let the last frames out.

        A paused game cannot be told, so its journal stays, and the same command resumes it.
        """
        if self._node.running and not self.paused and not self._node.unclaimed:
            self.command(cmd.GiveUp())
            if not await self._out_of_game_within(LEAVE_WAIT_S + 0.5):
                print(Words(self.language).say("cli.staying"), file=sys.stderr, flush=True)
                await self._out_of_game_within(MAX_STAY_S)
        self._node.evening.save()
        await self.mesh.flush()

    async def _out_of_game_within(self, seconds: float) -> bool:
        with trio.move_on_after(seconds):
            while self._node.running:
                await self.changed(self.version)
        return not self._node.running

    def _set_profile(self, command: cmd.SetProfile) -> None:
        settings, players = self._settings, self._node.players
        if command.name is not None:
            if not tidy(command.name):
                raise Refused("bad_name")
            settings.name = self._name = tidy(command.name)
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
        closing(
            Profile(config.home or default_home(), kind, config.command, config.not_profiles)
        ) as profile,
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
                        nursery.start_soon(peer._follow_resumed_game)
                        nursery.start_soon(peer._end_silent_evenings)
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
