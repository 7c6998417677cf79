"""A whole peer with no I/O: its lobby, its game and its players, behind frames and a clock.

The live peer and the simulator both drive it in the same way. Give `router` what arrives, call
`step` by `deadline`, send the frames that it returns, and ask `changes` what to draw again. All
that those frames rest on has been synced to the store by then. Any others are held back, so call
`step` again whenever a sync ends.
"""

import math
from collections.abc import Callable, Iterable, Mapping

from p2pwild.bots.catalogue import BotSettings
from p2pwild.card_protocol.actions import Adjourn
from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.record import write_record
from p2pwild.consensus.messages import Block, Certificate
from p2pwild.crypto.keys import Identity
from p2pwild.i18n.note import Note
from p2pwild.lobby.consent import Consent
from p2pwild.lobby.lobby import Lobby
from p2pwild.node.abort_policy import AbortPolicy
from p2pwild.node.evening import Evening
from p2pwild.node.game import Game, GameMaker, Parts, Start
from p2pwild.node.held_frames import Frames, HeldFrames
from p2pwild.node.local_players import OWNER, LocalPlayers
from p2pwild.node.player_session import PlayerSession
from p2pwild.node.playing import advance, heed_hurry
from p2pwild.node.router import Router
from p2pwild.node.spectator import Spectator
from p2pwild.node.states import TRANSITIONS, Change, State
from p2pwild.node.store import Store
from p2pwild.node.wire import AskCharter
from p2pwild.rules.charter import SignedCharter
from p2pwild.rules.events import Ending
from p2pwild.rules.intents import Refused

_IN_A_GAME = (State.PLAYING, State.LEAVING)
_ENDED = (State.FINISHED, State.WATCHED)


class Node:
    """Owns the peer's state, and the games that it plays and watches. Others only read them."""

    _abort: AbortPolicy  # of the running game

    def __init__(
        self,
        identity: Identity,
        players: LocalPlayers,
        consent: Consent,
        store: Store,
        entropy: Callable[[int], bytes],
        parts: Parts,
        make_game: GameMaker = Game,
    ) -> None:
        self.identity = identity
        self.players = players
        self.headless = players[OWNER].kind == "bot"  # plays one game, and never watches
        self.lobby = Lobby(identity, players.all, consent, entropy, parts.schemes)
        self.evening = Evening(self.lobby, players, store.keep_evening, entropy)
        self.router = Router(self.lobby, self._games, self._watch)
        self.state = State.HOME
        self.session: PlayerSession | None = None  # the game on screen
        self.last: Game | None = None  # kept to help those who missed its end
        self.setback: Note | None = None  # why the last game came to nothing
        self._store = store
        self._held = HeldFrames(store)
        self._signed_in_sync = 0  # the last one with anything that this peer signed
        self._entropy = entropy
        self._parts = parts
        self._make_game = make_game
        self._spectator = Spectator(self.lobby)
        self._left_at = 0.0
        self._stays_at_table = False  # once it has left its game
        self._reported: dict[Change, object] = {}

    @property
    def running(self) -> Game | None:
        """The game that this peer is playing in."""
        return self.session.game if self.session and self.state in _IN_A_GAME else None

    def _become(self, state: State, session: PlayerSession | None = None) -> None:
        if state not in TRANSITIONS[self.state]:
            raise RuntimeError(f"a node cannot go from {self.state.name} to {state.name}")
        self.state, self.session = state, session

    # What its driver calls

    def step(self, now: float) -> Frames:
        """Do all that can be done now. Returns the frames to send."""
        released = self.release(now) if self._held else []
        if not self.running:
            self.evening.step(now)  # places in line come first, since the roster rests on them
            self._step_lobby(now)
        if self.session and self.running:
            self._play(self.session, now)
        elif not self.headless:
            self._spectate(now)
        if self.session:
            self.evening.score_guesses(self.session)
        self.evening.step(now)
        if self.running:
            self._step_lobby(now)
        if self.last and self.last.lingering(now):
            self._linger(self.last, now)
        return released + self.flush(now)

    def flush(self, now: float) -> Frames:
        """Journal what has been signed, and hand over the frames that need wait no longer."""
        game = self.running
        if game and (entries := game.consensus.writes.copy()) and self._journal(game):
            sync = self._store.start_sync()
            if self._store.synced < sync and (ahead := game.ahead_of_sync(entries)):
                self._held.hold(self._signed_in_sync, self.router.frames_ahead(game, ahead), now)
            self._signed_in_sync = sync
        if frames := self.router.frames(now):  # others' blocks and certificates share this sync
            self._held.hold(self._store.start_sync(), frames, now)
        return self.release(now)

    def release(self, now: float) -> Frames:
        """Hand over the frames whose sync is done."""
        frames = self._held.release()
        if game := self.running:
            game.consensus.disk_waits.note(now, self._held.since)
        links = self.lobby.links
        return [frame for frame in frames if frame[0] in links]

    def deadline(self, now: float) -> float:
        live = (g for g in self._games() if g is not self.last or g.lingering(now))
        bots = self.players.deadline if self.running else math.inf
        return min(self.lobby.deadline, bots, *(g.consensus.deadline for g in live))

    def changes(self, now: float) -> set[Change]:
        """What differs since the last call. Values are compared, so no change can go unmarked."""
        game = self.session.game if self.session else None
        before, self._reported = (
            self._reported,
            {
                Change.STATE: (self.state, game, self.setback, self.lingering(now)),
                Change.LOBBY: (self.lobby.status, self.evening.version),
                Change.MOVES: game and game.moves,
                Change.DELAYS: game and game.timers.delays(now),
            },
        )
        return {change for change, value in self._reported.items() if value != before.get(change)}

    @property
    def has_new_moves(self) -> bool:
        """Whether `changes` would include the moves. This is much the cheaper question."""
        return (self.session and self.session.game.moves) != self._reported.get(Change.MOVES)

    def lingering(self, now: float) -> bool:
        """Whether others may still need this peer's help to finish the last game."""
        return self.last is not None and self.last.lingering(now)

    @property
    def members(self) -> tuple[bytes, ...]:
        """The keys of the running game's peers."""
        return self.running.keys if self.running else ()

    @property
    def paused(self) -> bool:
        """Whether the running game has no quorum within reach."""
        return self.running is not None and self.running.timers.paused

    # What its player asks for

    def resume(
        self, start: Start, bots: Mapping[str, BotSettings], record: Table | None = None
    ) -> None:
        """Take a seat back, after any `evening.restore`. A `record` shows that it is over."""
        charter, evening = start.signed.charter, self.evening
        known = bool(evening.id)
        evening.move(charter.table, practice=not charter.table)
        if not known or not charter.table:
            players = charter.members[charter.keys.index(self.identity.key)].players
            self.players.restore_from_game(players, bots, people_too=not known)
        self._enter(start._replace(identity=self.identity), resumed=True)
        if record:
            evening.count_seen(record)
            self._abort.recorded = True

    def join(self, table: str, practice: bool = False) -> None:
        """An empty name, outside practice, is home."""
        self._become(State.LOBBY if table or practice else State.HOME)
        self.setback = None
        self._spectator = Spectator(self.lobby)
        self.evening.move(table, practice)

    def leave(self, now: float, stay_at_table: bool = False) -> None:
        """Go home. From a game, that takes a moment, in which this peer's packs are opened."""
        self._stays_at_table = stay_at_table
        if self.state is State.PLAYING:
            self._become(State.LEAVING, self.session)
            self._left_at = now
        elif self.state is not State.LEAVING:
            self._depart()

    def back_to_lobby(self) -> None:
        self._become(State.LOBBY)

    def adjourn(self) -> None:
        game = self.running
        if game is None or not game.table.in_play:
            raise Refused("not_playing")
        if game.me not in game.table.adjourners:
            game.submit_once(Adjourn())

    def hurry(self) -> None:
        if self.running is None or self.running.table.phase != "reading":
            raise Refused("not_playing")
        self.lobby.update(hurry=True)

    def _depart(self) -> None:
        if self._stays_at_table and self.lobby.me.table:
            self.lobby.withdraw()
            self.back_to_lobby()
        else:
            self.join("")

    def _games(self) -> list[Game]:
        """Those that take messages."""
        games = [self.session.game] if self.session and self.state not in _ENDED else []
        return [*games, self.last] if self.last else games

    # Playing

    def _step_lobby(self, now: float) -> None:
        if signed := self.lobby.step(now):
            seed = self._entropy(32)
            self.evening.save()
            self._store.begin(signed, seed, self.players.bots)
            self._enter(Start(signed, now, seed, (), self.identity), resumed=False)

    def _enter(self, start: Start, resumed: bool) -> None:
        game = self._make_game(start, self._parts)
        self._become(State.PLAYING, self._session_of(game))
        self._abort = AbortPolicy(game, self.lobby.directory, self.headless, start.now, resumed)
        self.lobby.enter_game(start.signed)
        self.evening.begin(game.id)
        self.players.begin()
        self.router.replay_early(start.now)

    def _session_of(self, game: Game) -> PlayerSession:
        return PlayerSession(game, self.lobby.shouts(game.table.charter.players))

    def _play(self, session: PlayerSession, now: float) -> None:
        game, abort, leaving = session.game, self._abort, self.state is State.LEAVING
        advance(session, self.players, self.lobby, leaving, now)
        self._store.keep_addresses(self.lobby.directory.addresses(game.keys))
        abort.update(now)
        deserted = abort.deserted(now)
        done = deserted or abort.gives_up(now) or (leaving and abort.may_go(now - self._left_at))
        if done and not game.table.check_proofs():  # a false pack leaves no game to give up
            game.step(now)
        deserted = deserted and not game.table.void
        if game.table.phase != "setup":
            if game.table.result or (abort.is_confirmed(now) and not game.table.unchecked):
                self.setback = None
                self.lobby.update(dealt=game.id)
            if not done and not game.table.result:
                return
            self._conclude(session, now)
            if not (deserted and abort.resumed):  # `--players` holds for one game
                self.lobby.withdraw()
        elif done or leaving or abort.setup_failed(now):
            self._call_off(game)
        else:
            return
        if leaving:
            self._depart()
        elif deserted and (abort.resumed or not self.headless):
            self._become(State.LOBBY)
            self.setback = Note("note.game_over", {"table": game.signed.charter.table})
            self.last = None
        elif game.table.result:
            self._become(State.FINISHED, session)
            if self.headless:  # it has played its one game
                self.lobby.join("")
        else:
            self._become(State.LOBBY)

    def _call_off(self, game: Game) -> None:
        self.setback = self._abort.explain()
        for peer in game.table.expelled.keys() - {game.me}:
            self.lobby.leave_off(game.keys[peer], True)
        self._close(game, None)
        self.last = game if game.table.void else self.last
        self.lobby.leave_game(finished=False)

    def _conclude(self, session: PlayerSession, now: float) -> None:
        game, lobby = session.game, self.lobby
        result = game.table.stop("abandoned")
        game.step(now)  # stops its consensus, and signs nothing
        self.players.end(session, now)
        self._journal(game)
        self._store.sync()  # the totals must not count a game whose end could still be lost
        self.evening.count(game.table)
        self._close(game, self._record(game, result.ending))
        # The charter may have numbered a name, and it is the name as given that returns.
        self._store.keep_friends(
            (member.key, (lobby.directory[member.key] or member).players[0])
            for member in game.signed.charter.members
            if member.key != self.identity.key
        )
        self.last, self._spectator.seen = game, game.id
        lobby.leave_game(result.finished)

    def _linger(self, game: Game, now: float) -> None:
        """Help those who missed the end of the last game, and take its result back if it forked."""
        result = game.table.result
        game.step(now)
        game.consensus.writes.clear()  # its journal is closed, and it signs nothing
        if result and result is not game.table.result and game.secrets:
            self._store.rewrite_record(self._record(game, "forked"))
            self.evening.take_back(game.id)

    def _record(self, game: Game, ending: Ending) -> Iterable[bytes]:
        log, fork = game.consensus.chain.log.values(), game.consensus.fork
        return write_record(game.signed, log, fork, ending, self.identity)

    def _close(self, game: Game, record: Iterable[bytes] | None) -> None:
        self._journal(game)
        self._store.sync()  # so that a failed record loses nothing
        self._store.finish(record)
        self.router.post(game)

    def _journal(self, game: Game) -> bool:
        """Hand a game's new entries to the store. True if this peer signed any of them."""
        writes = game.consensus.writes
        signed = not all(isinstance(entry, Block | Certificate) for entry in writes)
        self._store.append(writes)
        writes.clear()
        return signed

    # Watching

    def _spectate(self, now: float) -> None:
        if self.state is State.WATCHING and self.session:
            game = self.session.game
            game.timers.assume_missing(self._spectator.missing(game))
            heed_hurry(game, self.lobby, now)
            game.step(now)
            game.consensus.writes.clear()  # a spectator keeps no journal
            if game.table.result:
                self.evening.count_seen(game.table)
                self._become(State.WATCHED, self.session)
            elif game.consensus.full:  # no real game is this big, so it is not asked for again
                self._become(State.LOBBY)
            elif self._spectator.lost(game.id, now):
                self._spectator.seen = None
                self._become(State.LOBBY)
        elif State.WATCHING in TRANSITIONS[self.state] and (
            source := self._spectator.whom_to_ask(now)
        ):
            self.router.send(source.key, source.playing, AskCharter())

    def _watch(self, signed: SignedCharter, now: float) -> bool:
        free = State.WATCHING in TRANSITIONS[self.state]
        known = signed.charter.options.reveal in self._parts.schemes
        if not (free and known and self._spectator.accepts(signed, now)):
            return False
        game = Game(Start(signed, now), self._parts)
        self._become(State.WATCHING, self._session_of(game))
        self.evening.match.watch(game.id)
        return True
