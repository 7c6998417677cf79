"""A whole peer with no I/O: its lobby, its game and its players, behind frames and a clock.

The live peer and the simulator both drive this. Give it what arrives, call `step` by `deadline`,
and send what `step` returns. By then, everything that those frames rest on is in the store.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from p2pwild.crypto.encoding import Malformed
from p2pwild.crypto.keys import Identity
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.lobby import Lobby
from p2pwild.lobby.presence import Announcement
from p2pwild.order.agreement import game_id, valid_charter
from p2pwild.order.messages import Entry, Fetch, Heartbeat, Watch
from p2pwild.peer.crew import Crew
from p2pwild.peer.game import Game
from p2pwild.peer.gate import Gate
from p2pwild.peer.seats import Seats
from p2pwild.peer.snapshot import OWNER, Note
from p2pwild.peer.summary import players_after
from p2pwild.peer.wire import AskCharter, Frame, Wire, read_frame, write_frames
from p2pwild.rules.charter import SignedCharter, Tally
from p2pwild.table.record import write_record
from p2pwild.table.reveal import SCHEMES, Reveal

SETUP_TIMEOUT_S = 15.0
GIVE_UP_AFTER_S = 60.0  # for a peer of bots alone; people wait as long as they like
LEAVE_WAIT_S = 1.5
ASK_TO_WATCH_EVERY_S = 1.0
WATCH_GRACE_S = 3.0
MAX_EARLY_FRAMES = 16  # from each peer, for a game whose last signature is still on its way

GameMaker = Callable[
    [SignedCharter, Identity | None, bytes, Mapping[str, Reveal], float, Iterable[Entry]], Game
]


class Store(Protocol):
    """A journal. Each method returns only when its effect is durable."""

    def begin(self, signed: SignedCharter, seed: bytes) -> None: ...

    def append(self, entries: Sequence[Entry]) -> None: ...

    def finish(self, record: Iterable[bytes] | None) -> None:
        """Keep the record, if there was a game to record, and then drop the journal."""


class Node:
    def __init__(
        self,
        identity: Identity,
        crew: Crew,
        consent: Consent,
        store: Store,
        entropy: Callable[[int], bytes],
        schemes: Mapping[str, Reveal] = SCHEMES,
        make_game: GameMaker = Game,
    ) -> None:
        self.identity = identity
        self.crew = crew
        self.schemes = schemes
        self.headless = crew.players[OWNER].kind == "bot"  # plays one game, and never watches
        self.lobby = Lobby(identity, tuple(crew.players.values()), consent, entropy, schemes)
        self.seats: Seats | None = None  # the game on screen: running, watched or just ended
        self.running: Game | None = None  # the game that this peer is playing in
        self.last: Game | None = None  # kept to help those who missed its end
        self.setback: Note | None = None  # why the last set-up came to nothing
        self.tallies: dict[tuple[bytes, str], Tally] = {}  # as this peer saw them earned
        self._store = store
        self._entropy = entropy
        self._make_game = make_game
        self._gates: dict[bytes, Gate] = {}
        self._early: dict[bytes, list[Frame]] = {}
        self._outbox: dict[tuple[bytes, bytes | None], list[Wire]] = {}
        self._leave_by = math.inf
        self._asked: tuple[bytes | None, float] = (None, -math.inf)
        self._watched: bytes | None = None
        self._watched_live_at = 0.0

    @property
    def watching(self) -> Game | None:
        game = self.seats.game if self.seats else None
        return game if game and game.me is None and not game.table.result else None

    def deadline(self, now: float) -> float:
        times = [self.lobby.deadline, self.crew.deadline, self._leave_by]
        return min(times + [game.order.deadline for game in self._live_games(now)])

    def resume(
        self, signed: SignedCharter, seed: bytes, journal: Iterable[Entry], now: float
    ) -> None:
        charter = signed.charter
        self.crew.restore(charter.members[charter.keys.index(self.identity.key)].players)
        self._enter(signed, seed, journal, now)

    def leave(self, now: float) -> None:
        """Go home. From a game, that takes a moment, in which this peer's packs are opened."""
        if self.running and self.running.secrets:
            self.running.leaving.update(self.running.secrets.seats)
            self._leave_by = min(self._leave_by, now + LEAVE_WAIT_S)
        else:
            self.crew.go_home()
            self.sit("")

    def sit(self, table: str) -> None:
        self.seats = self.setback = self._watched = None
        self.lobby.join(table)

    # The network

    def link_up(self, key: bytes) -> None:
        self._gates.setdefault(key, Gate(key))
        self.lobby.link_up(key)
        if self.running and key in self.running.keys:
            self.running.order.resend(self.running.keys.index(key))

    def link_down(self, key: bytes) -> None:
        self._gates.pop(key, None)
        self._early.pop(key, None)
        self.lobby.link_down(key)

    def receive(self, sender: bytes, data: bytes, now: float) -> bool:
        """Take a frame from a link. False if it is routine, and no `step` is needed for it."""
        gate = self._gates.get(sender)
        if gate is None or not gate.open(now):
            return False
        try:
            return self._take(sender, gate, read_frame(data), now)
        except Malformed as error:
            gate.bad(str(error), now)
            return True

    def _take(self, sender: bytes, gate: Gate, frame: Frame, now: float) -> bool:
        games = (self.running, self.watching, self.last)
        game = next((game for game in games if game and game.id == frame.game), None)
        signed = self.lobby.me.signed
        if game is None and signed and frame.game == signed[0]:
            early = self._early.setdefault(sender, [])
            if len(early) < MAX_EARLY_FRAMES and sender in self.lobby.roster.places:
                early.append(frame)
            return False
        stirred = False
        for message in frame.messages:
            if isinstance(message, Announcement):
                if self.lobby.is_news(sender, message, now) and gate.chore(now):
                    self.lobby.receive(sender, message, now)
                    stirred = True
            elif isinstance(message, SignedCharter):
                if gate.chore(now):
                    stirred |= self._watch(message, now)
            elif game is None:
                gate.note("it belongs to a game that this peer is not in")
            elif isinstance(message, AskCharter | Watch | Fetch):
                if self._may_watch(sender, game) and gate.chore(now):
                    answers = (
                        [game.signed]
                        if isinstance(message, AskCharter)
                        else game.order.answers(message)
                    )
                    self._outbox.setdefault((sender, game.id), []).extend(answers)
                    stirred |= bool(answers)
            elif sender in game.keys:
                checks = game.table.committee.checks
                try:
                    game.receive(game.keys.index(sender), message, now)
                finally:
                    gate.charge(game.table.committee.checks - checks)
                routine = isinstance(message, Heartbeat) and game is self.running
                stirred |= not routine or bool(game.order.outbox)
            else:
                raise Malformed("its sender is not in this game")
        return stirred

    def _may_watch(self, key: bytes, game: Game) -> bool:
        welcome = game.signed.charter.options.spectators and key not in self.lobby.me.left_off
        return key in game.keys or welcome

    # Progress

    def step(self, now: float) -> list[tuple[bytes, bytes]]:
        """Returns the frames to send, each with the key of its link."""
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
        for key, announcement in lobby.outbox:
            self._outbox.setdefault((key, None), []).append(announcement)
        lobby.outbox.clear()
        for game in (self.last, self.watching):
            if game and game in self._live_games(now):
                game.step(now)
                game.order.writes.clear()
        for game in (self.running, self.last, self.watching):
            if game:
                self._post(game)
        outbox, self._outbox = self._outbox, {}
        return [
            (key, frame)
            for (key, about), messages in outbox.items()
            if messages and key in lobby.links
            for frame in write_frames(about, messages)
        ]

    def _live_games(self, now: float) -> list[Game]:
        games = [game for game in (self.running, self.watching) if game]
        return [*games, self.last] if self.last and self.last.lingering(now) else games

    def _post(self, game: Game) -> None:
        for to, message in game.drain():
            for key in game.keys if to is None else (game.keys[to],):
                self._outbox.setdefault((key, game.id), []).append(message)

    def _enter(
        self, signed: SignedCharter, seed: bytes, journal: Iterable[Entry], now: float
    ) -> None:
        game = self.running = self._make_game(
            signed, self.identity, seed, self.schemes, now, journal
        )
        self.seats = Seats(game)
        self.lobby.enter(signed)
        self.crew.begin()
        early, self._early = self._early, {}
        for sender, frames in early.items():
            try:
                for frame in frames:
                    self._take(sender, self._gates[sender], frame, now)
            except Malformed as error:
                self._gates[sender].bad(str(error), now)

    def _play(self, game: Game, seats: Seats, now: float) -> None:
        table = game.table
        game.leaving.update(
            n for player, n in seats.numbers.items() if player not in self.crew.players
        )
        game.step(now)
        signed = game.order.next_seq
        self.crew.play(seats, now)
        if signed != game.order.next_seq:
            game.step(now)
            self.crew.notice(seats, now)
        if game.order.writes:
            self._store.append(game.order.writes)
            game.order.writes.clear()
        leaving = self._leave_by < math.inf
        left = leaving and (
            now >= self._leave_by
            or (game.me is not None and table.gone(game.me) and not table.board.ending)
        )
        gives_up = left or (self.headless and game.patience.stalled_s(now) > GIVE_UP_AFTER_S)
        if table.phase == "setup":
            if gives_up or leaving or table.void or self._setup_failed(game, now):
                self._call_off(game, now)
        else:
            self.setback = None
            self.lobby.update(dealt=game.id)
            if gives_up or table.result:
                self._conclude(game, seats, now)
        if leaving and not self.running:
            self._leave_by = math.inf
            self.leave(now)

    def _walked_out(self, game: Game) -> list[int]:
        """The peers that are back in the lobby without having seen this game dealt."""
        return [
            peer
            for peer, member in enumerate(game.signed.charter.members)
            if (presence := self.lobby.directory[member.key])
            and presence.nonce != member.nonce
            and presence.dealt != game.id
        ]

    def _setup_failed(self, game: Game, now: float) -> bool:
        walked, late = self._walked_out(game), now - game.started_at > SETUP_TIMEOUT_S
        if not game.table.deal.committed:
            return late or bool(walked)
        # My part of the seed is out, so the others may have dealt. Cut off, I cannot tell.
        return late and (
            bool(walked) or (not game.patience.paused and not game.order.chain.finalizing)
        )

    def _call_off(self, game: Game, now: float) -> None:
        table = game.table
        absent = set(table.peers) - game.patience.reachable
        blamed = (
            table.expelled or self._walked_out(game) or absent or [d.peer for d in table.duties()]
        )
        names = ", ".join(table.charter.members[peer].players[0].name for peer in sorted(blamed))
        self.setback = Note(
            "note.setup_cheat" if table.void else "note.setup_stalled", {"names": names}
        )
        for peer in table.expelled:
            self.lobby.leave_off(game.keys[peer], True)
        self._store.finish(None)
        self._post(game)
        self.last = game if table.void else self.last
        self.running = self.seats = None
        self.crew.rest()
        self.lobby.come_back(finished=False)
        self.lobby.deadline = now

    def _conclude(self, game: Game, seats: Seats, now: float) -> None:
        result = game.table.stop("abandoned")
        game.step(now)  # retires the order, and signs nothing
        log = game.order.chain.log.values()
        self._store.finish(
            write_record(game.signed, log, game.order.fork, result.ending, self.identity)
        )
        players = players_after(game.table)
        self.tallies = {
            (game.keys[peer], player.id): player.tally
            for peer, player in zip(game.table.owners, players, strict=True)
        }
        self.crew.end(seats, players, now)
        self.running, self.last, self._watched = None, game, game.id
        self.lobby.consent.withdraw()
        self.lobby.come_back(result.finished)
        self.lobby.deadline = now
        if self.headless:
            self.lobby.join("")

    # Watching

    def _look_on(self, now: float) -> None:
        """A latecomer watches the game that its table is playing."""
        hosts = [p for p in self.lobby.roster.here if p.playing and p.playing == p.dealt]
        if watching := self.watching:
            if any(presence.playing == watching.id for presence in hosts):
                self._watched_live_at = now
            elif now - self._watched_live_at > WATCH_GRACE_S:
                self.seats = self._watched = None
            return
        for presence in hosts:
            fresh = presence.playing != self._watched and presence.key in self.lobby.links
            if (
                fresh
                and presence.setting.options.spectators
                and now - self._asked[1] > ASK_TO_WATCH_EVERY_S
            ):
                self._asked = (presence.playing, now)
                self._outbox.setdefault((presence.key, presence.playing), []).append(AskCharter())

    def _watch(self, signed: SignedCharter, now: float) -> bool:
        game = game_id(signed.charter)
        if self.running or self.watching or game != self._asked[0] or not self.lobby.me.table:
            return False
        if not valid_charter(signed) or signed.charter.options.reveal not in self.schemes:
            raise Malformed("a charter is wrongly signed, or names an unknown reveal scheme")
        self.seats = Seats(Game(signed, None, b"", self.schemes, now))
        self._asked, self._watched, self._watched_live_at = (None, now), game, now
        return True
