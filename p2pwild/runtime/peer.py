"""A running peer, as screens and outside bots hold it: snapshots out, intents and commands in."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import trio
from msgspec.structs import replace

from p2pwild.card_protocol.public import Table
from p2pwild.i18n import LANGUAGES, Words
from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import Presence
from p2pwild.node import commands as cmd
from p2pwild.node.commands import carry_out
from p2pwild.node.local_players import OWNER
from p2pwild.node.node import Node
from p2pwild.node.states import State
from p2pwild.rules.charter import COLOURS, Player
from p2pwild.rules.events import Event, Result
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.text import tidy
from p2pwild.runtime.config import Config
from p2pwild.runtime.event_loop import EventLoop
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.machine import this_machine
from p2pwild.storage.profile import RUNNING_FILE, Running, running_players
from p2pwild.views.lobby_view import lobby_notes
from p2pwild.views.prospect import speaks_for_peer
from p2pwild.views.snapshot import SeatClaim, Snapshot
from p2pwild.views.snapshots import Snapshots


class Peer:
    """The facade over a node, its store and its event loop. `lifetime` opens and runs it."""

    def __init__(
        self, config: Config, store: DiskStore, node: Node, loop: EventLoop, claim: SeatClaim | None
    ) -> None:
        self.config = config
        self.store = store
        self.records = store.profile.records
        self.loop = loop
        self.mesh = loop.mesh
        self.claim = claim  # until it is answered, this peer is not on the network
        self.ended = trio.Event()
        self.successor: Config | None = None
        self._node = node
        self._settings = store.profile.settings
        self._snapshots = Snapshots(node, store.profile.friends)
        home = self.records.parent
        self._neighbours = {} if config.headless else running_players(home)

    @property
    def folder(self) -> Path:
        return self.store.profile.folder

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
        once = () if self._node.last else self.config.notes
        at_home = self._neighbour_notes() if self.state is State.HOME else []
        return (*once, *self.store.notes, *at_home, *lobby_notes(self._node), *self.loop.advice)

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
        return replace(
            seen,
            language=self.language,
            addresses=self.addresses,
            notes=self.notes,
            claim=self.claim,
        )

    def play(self, intent: Intent, player: str = OWNER) -> None:
        """Raises `Refused`, as `command` and `add_guest` do."""
        session = self._node.session
        if session is None or player not in session.numbers or player not in self._node.players:
            raise Refused("not_seated")
        session.play(session.numbers[player], intent, trio.current_time())
        self.loop.moved()

    def command(self, command: cmd.Command) -> None:
        match command:
            case cmd.Quit():
                self.end()
            case cmd.SetProfile():
                self._set_profile(command)
            case cmd.ClaimSeat(mine) if self.claim:
                self._answer_claim(self.claim, mine)
            case _ if self.claim or isinstance(command, cmd.ClaimSeat):
                raise Refused("not_seated")
            case cmd.Connect(address):
                try:
                    self.loop.connect(address)
                except ValueError:
                    raise Refused("bad_address") from None
            case _:
                carry_out(self._node, command, trio.current_time())
                if isinstance(command, cmd.Join | cmd.Practise | cmd.Leave | cmd.NewEvening):
                    self.loop.changed_table()
        self._changed_by_player()

    def may_command(self, player: str, command: cmd.Command) -> bool:
        """A guest may do a few things for themselves, or for a laptop whose owner sits out."""
        if isinstance(command, cmd.SetReady | cmd.Rematch):
            return speaks_for_peer(self._node, player)
        if isinstance(command, cmd.Hurry):
            return self._node.session is not None and player in self._node.session.numbers
        own = isinstance(command, cmd.SitOut | cmd.Guess) and command.player == player
        return player == OWNER or own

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

    def read_rules(self, player: str, reading: bool) -> None:
        players = self._node.players
        if player in players and reading != (player in players.reading_rules):
            players.read_rules(player, reading)
            self.loop.commanded()

    def speak(self, words: Words) -> None:
        """An owner who has given no name is called "Player" in the language of their screen."""
        unnamed = {Words(it).say("term.player") for it in LANGUAGES} - {self._settings.name}
        name, players = words.say("term.player"), self._node.players
        if not self.config.name and players[OWNER].name in unnamed - {name}:
            players.change(OWNER, name=name)
            self.loop.commanded()

    def show_as_running(self, origin: str = "", key: str = "") -> None:
        """Tell a second start of p2pwild where this one's screen is."""
        self.store.write(
            RUNNING_FILE, Running(self.players[0].name, self.config.command, origin, key)
        )

    def _neighbour_notes(self) -> list[Note]:
        return [
            Note(
                f"note.running.{'page' if it.origin else 'terminal'}",
                {"name": it.name, "at": it.origin},
            )
            for folder, it in self._neighbours.items()
            if it and (folder / RUNNING_FILE).exists()
        ]

    def _changed_by_player(self) -> None:
        if not self.claim:
            self._node.evening.save_if_allowed(trio.current_time())
        self.loop.commanded()

    def end(self, successor: Config | None = None) -> None:
        """Ask `run_peers` to stop this peer, and perhaps to start another in its place."""
        self.successor = successor
        self.ended.set()

    def take_new_key(self, why: str) -> None:
        self.store.restore()
        self.store.profile.renew_identity()
        self.end(dataclasses.replace(self.config, notes=(Note(why),)))

    def _answer_claim(self, claim: SeatClaim, mine: bool) -> None:
        config = self.config
        if mine:
            self._settings.command, self._settings.machine = config.command, this_machine().id
            self.store.save_profile()
            self.end(config)
        elif claim.machine is not None:  # which keeps the key, and the seat with it
            self.take_new_key("note.new_key.copied")
        else:
            self.end(dataclasses.replace(config, not_profiles=(*config.not_profiles, self.folder)))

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
            self.speak(Words(settings.language))
        self.store.save_profile()
