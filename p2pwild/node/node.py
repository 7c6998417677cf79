"""A whole peer with no I/O: its lobby, its game and its players, behind frames and a clock.

The live peer and the simulator both drive this. Give `links` what arrives, call `step` by
`deadline`, and send what it returns. By then, all that those frames rest on is in the store.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from p2pwild.card_protocol.record import write_record
from p2pwild.consensus.messages import Entry
from p2pwild.crypto.keys import Identity
from p2pwild.i18n.note import Note
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.lobby import Lobby
from p2pwild.node import abort_policy
from p2pwild.node.game import Game, GameMaker, Parts, Start
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.player_session import PlayerSession
from p2pwild.node.router import Router
from p2pwild.node.spectator import Spectator
from p2pwild.node.tallies import players_after
from p2pwild.node.wire import AskCharter
from p2pwild.rules.charter import SignedCharter, Tally

GIVE_UP_AFTER_S = 60.0  # for a peer of bots alone; people wait as long as they like
LEAVE_WAIT_S = 1.5


class Store(Protocol):
    """A journal. What it is given must be durable before any frame of that step is sent."""

    def begin(self, signed: SignedCharter, seed: bytes) -> None: ...

    def append(self, entries: Sequence[Entry]) -> None: ...

    def finish(self, record: Iterable[bytes] | None) -> None:
        """Keep the record, if there was a game to record, and then drop the journal."""


class Node:
    def __init__(
        self,
        identity: Identity,
        crew: LocalPlayers,
        consent: Consent,
        store: Store,
        entropy: Callable[[int], bytes],
        parts: Parts,
        make_game: GameMaker = Game,
    ) -> None:
        self.identity = identity
        self.crew = crew
        self.schemes = schemes = parts.schemes
        self._parts = parts
        self.headless = crew.players[OWNER].kind == "bot"  # plays one game, and never watches
        self.lobby = Lobby(identity, tuple(crew.players.values()), consent, entropy, schemes)
        self.links = Router(self.lobby, self._games, self._watch)
        self.seats: PlayerSession | None = (
            None  # the game on screen: running, watched or just ended
        )
        self.running: Game | None = None  # the game that this peer is playing in
        self.last: Game | None = None  # kept to help those who missed its end
        self.setback: Note | None = None  # why the last set-up came to nothing
        self.tallies: dict[tuple[bytes, str], Tally] = {}  # as this peer saw them earned
        self._store = store
        self._entropy = entropy
        self._make_game = make_game
        self._onlooker = Spectator(self.lobby)
        self._leave_by = math.inf

    @property
    def watching(self) -> Game | None:
        game = self.seats.game if self.seats else None
        return game if game and game.me is None and not game.table.result else None

    def deadline(self, now: float) -> float:
        live = (g for g in self._games() if g is not self.last or g.lingering(now))
        return min(
            self.lobby.deadline,
            self.crew.deadline,
            self._leave_by,
            *(g.order.deadline for g in live),
        )

    def resume(
        self, signed: SignedCharter, seed: bytes, journal: Iterable[Entry], now: float
    ) -> None:
        charter = signed.charter
        self.crew.restore(charter.members[charter.keys.index(self.identity.key)].players)
        self._enter(signed, seed, journal, now)

    def sit(self, table: str) -> None:
        self.seats = self.setback = self._onlooker.seen = None
        self.lobby.join(table)

    def leave(self, now: float) -> None:
        """Go home. From a game, that takes a moment, in which this peer's packs are opened."""
        if self.running and self.running.secrets:
            self.running.leaving.update(self.running.secrets.seats)
            self._leave_by = min(self._leave_by, now + LEAVE_WAIT_S)
        else:
            self.crew.go_home()
            self.sit("")

    def step(self, now: float) -> list[tuple[bytes, bytes]]:
        """Do all that can be done now. Returns the frames to send."""
        lobby = self.lobby
        lobby.update(players=tuple(self.crew.players.values()))
        if not self.running and (signed := lobby.step(now)):
            seed = self._entropy(32)
            self._store.begin(signed, seed)
            self._enter(signed, seed, (), now)
        if self.running and self.seats:
            self._play(self.running, self.seats, now)
        elif not self.headless:
            self._look_on(now)
        if self.running:
            lobby.step(now)
        if self.last and self.last.lingering(now):
            self.last.step(now)
        return self.flush()

    def flush(self) -> list[tuple[bytes, bytes]]:
        """Journal what has been signed, and then hand over what is to be sent."""
        if self.running and self.running.order.writes:
            self._store.append(self.running.order.writes)
            self.running.order.writes.clear()
        return self.links.frames()

    def _games(self) -> list[Game]:
        return [game for game in (self.running, self.watching, self.last) if game]

    # Playing

    def _enter(
        self, signed: SignedCharter, seed: bytes, journal: Iterable[Entry], now: float
    ) -> None:
        self.running = self._make_game(
            Start(signed, now, self.identity, seed, journal), self._parts
        )
        self.seats = PlayerSession(self.running)
        self.lobby.enter(signed)
        self.crew.begin()
        self.links.replay_early(now)

    def _play(self, game: Game, seats: PlayerSession, now: float) -> None:
        game.leaving.update(n for who, n in seats.numbers.items() if who not in self.crew.players)
        game.step(now)
        signed = game.order.next_seq
        self.crew.play(seats, now)
        if signed != game.order.next_seq:
            game.step(now)
            self.crew.notice(seats, now)
        leaving, directory = self._leave_by < math.inf, self.lobby.directory
        gives_up = (
            (leaving and (now >= self._leave_by or game.has_left))
            or (self.headless and game.timers.stalled_s(now) > GIVE_UP_AFTER_S)
            or abort_policy.deserted(game, directory, now)
        )
        if game.table.phase != "setup":
            self.setback = None
            self.lobby.update(dealt=game.id)
            if gives_up or game.table.result:
                self._conclude(game, seats, now)
        elif gives_up or leaving or abort_policy.setup_failed(game, directory, now):
            self._call_off(game, now)
        if leaving and not self.running:
            self._leave_by = math.inf
            self.leave(now)

    def _call_off(self, game: Game, now: float) -> None:
        self.setback = abort_policy.explain(game, self.lobby.directory)
        for peer in game.table.expelled.keys() - {game.me}:
            self.lobby.leave_off(game.keys[peer], True)
        self._close(game, None, now)
        self.last = game if game.table.void else self.last
        self.seats = None
        self.lobby.come_back(finished=False)

    def _conclude(self, game: Game, seats: PlayerSession, now: float) -> None:
        result = game.table.stop("abandoned")
        game.step(now)  # retires the order, and signs nothing
        log, fork = game.order.chain.log.values(), game.order.fork
        self._close(game, write_record(game.signed, log, fork, result.ending, self.identity), now)
        players = players_after(game.table)
        self.tallies = {
            (game.keys[peer], player.id): player.tally
            for peer, player in zip(game.table.owners, players, strict=True)
        }
        self.crew.end(seats, players, now)
        self.last, self._onlooker.seen = game, game.id
        self.lobby.consent.withdraw()
        self.lobby.come_back(result.finished)
        if self.headless:
            self.lobby.join("")

    def _close(self, game: Game, record: Iterable[bytes] | None, now: float) -> None:
        self._store.append(game.order.writes)  # so that a failed record loses nothing
        game.order.writes.clear()
        self._store.finish(record)
        self.links.post(game)
        self.running = None
        self.crew.rest()
        self.lobby.deadline = now

    # Watching

    def _look_on(self, now: float) -> None:
        if game := self.watching:
            game.step(now)
            game.order.writes.clear()  # a spectator keeps no journal
            if not game.table.result and self._onlooker.lost(game.id, now):
                self.seats = self._onlooker.seen = None
        elif self._free_to_watch() and (host := self._onlooker.whom_to_ask(now)):
            self.links.send(host.key, host.playing, AskCharter())

    def _free_to_watch(self) -> bool:
        """A player's own end screen stays until they leave it."""
        return not self.watching and not (self.seats and self.seats.numbers)

    def _watch(self, signed: SignedCharter, now: float) -> bool:
        known = signed.charter.options.reveal in self.schemes
        if not (known and self._free_to_watch() and self._onlooker.accepts(signed, now)):
            return False
        self.seats = PlayerSession(Game(Start(signed, now), self._parts))
        return True
