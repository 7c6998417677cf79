"""When to stop waiting for a game that cannot go on, and whom to name for it."""

from p2pwild.consensus.reach import UNREACHABLE_S
from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import Directory, Presence
from p2pwild.node.duty_timers import SETUP_TIMEOUT_S
from p2pwild.node.game import Game

GIVE_UP_AFTER_S = 60.0  # for a bot's peer
DESERTED_AFTER_S = 20.0  # peers that have finished answer a straggler well within this
OVER_AFTER_S = 1.0  # instead, if none of them can tell the ending
LEAVE_WAIT_S = 1.5  # for a result that is about to come, or a quorum that is about to return
MAX_STAY_S = 30.0  # for a leaver whom the quorum needs: a meet and an audit can both lapse in this


class AbortPolicy:
    """Owns the clocks by which this peer gives up one game. Only `update` changes them."""

    def __init__(
        self, game: Game, directory: Directory, now: float, resumed: bool, recorded: bool
    ) -> None:
        """With `recorded`, a record of the game's end has been found."""
        self.resumed = resumed
        self._recorded = recorded
        self._game = game
        self._directory = directory
        self._started_at = self._viable_at = now

    def update(self, now: float) -> None:
        """A game is deserted if so many have moved on that no quorum is left, and none answers."""
        game = self._game
        spare = len(game.keys) - game.table.committee.quorum
        unanswered = game.timers.paused and not game.consensus.chain.finalizing
        if not unanswered or not (self._recorded or len(self._moved_on()) > spare):
            self._viable_at = now

    def deserted(self, now: float) -> bool:
        if now - self._viable_at <= OVER_AFTER_S:
            return False
        game = self._game
        helped = any(it.finished == game.id for it in self._moved_on().values())
        patient = helped or not (self.resumed or (game.table.deal.seed and self.moves_on))
        return not patient or now - self._viable_at > DESERTED_AFTER_S

    @property
    def moves_on(self) -> bool:
        """Whether a deserted game makes way for the lobby, rather than for an end screen."""
        return True

    def gives_up(self, now: float) -> bool:
        """People wait as long as they like."""
        return False

    def is_confirmed(self, now: float) -> bool:
        """Whether the game is known to be alive, and so worth showing to spectators."""
        tried = now - self._started_at > UNREACHABLE_S and not self._game.timers.paused
        return tried or not self.resumed

    def may_go(self, waited_s: float) -> bool:
        """Whether a peer that asked to leave this long ago can go without stranding the others."""
        game, table = self._game, self._game.table
        if game.timers.paused or waited_s >= MAX_STAY_S:
            return waited_s >= LEAVE_WAIT_S
        opened = all(table.board.seats[n].out or n in table.audits for n in game.leaving)
        needed = len(game.timers.staying - {game.me}) < table.committee.quorum
        if len(game.keys) == 1:  # nobody else needs it scored
            return waited_s >= LEAVE_WAIT_S or (opened and not table.board.ending)
        return opened and not needed and (not table.board.ending or waited_s >= LEAVE_WAIT_S)

    def setup_failed(self, now: float) -> bool:
        game, table = self._game, self._game.table
        late = now - self._started_at > SETUP_TIMEOUT_S
        if table.void or not table.deal.committed:
            return table.void or late or bool(self._walked_out())
        # My part of the seed is out, so the last peer could deal as soon as I had gone. Only the
        # log may call the game off now, unless it is stuck and the rest are no quorum without me.
        quorum = table.committee.quorum
        stuck = game.timers.paused or quorum == len(game.keys)
        unseen = len(game.keys) - len(game.timers.reachable)
        return late and stuck and unseen < quorum and not game.consensus.chain.notarized

    def explain(self) -> Note:
        """Whom to name for a set-up that failed."""
        table = self._game.table
        blamed = (
            table.expelled
            or table.away
            or self._walked_out()
            or set(table.peers) - self._game.timers.reachable
            or {duty.peer for duty in table.duties()}
        )
        names = ", ".join(table.charter.names[peer] for peer in sorted(blamed))
        key = "note.setup_cheat" if table.expelled else "note.setup_stalled"
        return Note(key, {"names": names})

    def _moved_on(self) -> dict[int, Presence]:
        """The peers that themselves say that they are no longer in it. A relay may be old."""
        return {
            peer: presence
            for peer, member in enumerate(self._game.signed.charter.members)
            if (presence := self._directory.direct(member.key)) and presence.nonce != member.nonce
        }

    def _walked_out(self) -> list[int]:
        return [peer for peer, it in self._moved_on().items() if it.dealt != self._game.id]


class BotsAbortPolicy(AbortPolicy):
    """For a peer with nobody at it to give up, whose first ending is its last."""

    @property
    def moves_on(self) -> bool:
        return self.resumed

    def gives_up(self, now: float) -> bool:
        return self._game.timers.stalled_s(now) > GIVE_UP_AFTER_S
