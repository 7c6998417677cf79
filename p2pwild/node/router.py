"""Frames in and out: hands each message to the lobby or a game, and meters what senders cost."""

from collections.abc import Callable, Sequence

from p2pwild.consensus.messages import Blocks, Fetch, Heartbeat, Message, Vote, Watch
from p2pwild.crypto.encoding import Malformed
from p2pwild.lobby.lobby import Lobby
from p2pwild.lobby.presence import Announcement
from p2pwild.node.game import Game
from p2pwild.node.rate_limits import LinkBudget
from p2pwild.node.wire import AskCharter, Frame, Wire, read_frame, write_frames
from p2pwild.rules.charter import SignedCharter

MAX_EARLY_FRAMES = 16  # from each peer, for a game whose last signature is still on its way
ITEMS_PER_CHECK = 4  # sending this many blocks or actions costs about one signature check


class Router:
    """Owns each link's budget, the frames that came early, and the messages waiting to go."""

    def __init__(
        self,
        lobby: Lobby,
        games: Callable[[], Sequence[Game]],
        take_charter: Callable[[SignedCharter, float], bool],
    ) -> None:
        self._lobby = lobby
        self._games = games
        self._take_charter = take_charter
        self._budgets: dict[bytes, LinkBudget] = {}
        self._outsiders = LinkBudget(
            b""
        )  # shared by all who are not in the game, since keys are free
        self._early: dict[bytes, list[Frame]] = {}
        self._outbox: dict[tuple[bytes, bytes | None], list[Wire]] = {}

    def link_up(self, key: bytes) -> None:
        self._budgets.setdefault(key, LinkBudget(key))
        self._lobby.link_up(key)
        for game in self._games():
            if key in game.keys:
                game.consensus.resend(game.keys.index(key))

    def link_down(self, key: bytes) -> None:
        self._budgets.pop(key, None)
        self._early.pop(key, None)
        self._lobby.link_down(key)

    def receive(self, sender: bytes, data: bytes | Frame, now: float) -> bool:
        """Take a frame from a link. False if it is routine, and no `step` is needed for it."""
        budget = self._budgets.get(sender)
        if budget is None or not budget.open(now):
            return False
        try:
            return self._route(
                sender, budget, data if isinstance(data, Frame) else read_frame(data), now
            )
        except Malformed as error:
            budget.bad(str(error), now)
            return True

    def replay_early(self, now: float) -> None:
        early, self._early = self._early, {}
        for sender, frames in early.items():
            for frame in frames:
                self.receive(sender, frame, now)

    def send(self, key: bytes, game: bytes | None, message: Wire) -> None:
        self._outbox.setdefault((key, game), []).append(message)

    def post(self, game: Game) -> None:
        for to, message in game.drain():
            for key in game.keys if to is None else (game.keys[to],):
                self.send(key, game.id, message)

    def frames(self) -> list[tuple[bytes, bytes]]:
        """All that is waiting to go, each frame with the key of its link."""
        for key, announcement in self._lobby.outbox:
            self.send(key, None, announcement)
        self._lobby.outbox.clear()
        for game in self._games():
            self.post(game)
        outbox, self._outbox = self._outbox, {}
        found = []
        last: tuple[bytes | None, list[Wire]] | None = None
        encoded: list[bytes] = []
        for (key, about), messages in outbox.items():
            if key in self._budgets:
                if last != (about, messages):  # a broadcast is encoded once
                    last, encoded = (about, messages), list(write_frames(about, messages))
                found += [(key, frame) for frame in encoded]
        return found

    def _route(self, sender: bytes, budget: LinkBudget, frame: Frame, now: float) -> bool:
        games = self._games()
        game = next((game for game in games if game.id == frame.game), None)
        signed = self._lobby.me.signed
        if game is None and signed and frame.game == signed[0]:
            early = self._early.setdefault(sender, [])
            if len(early) < MAX_EARLY_FRAMES and sender in self._lobby.roster.places:
                early.append(frame)
            return False
        member = any(sender in game.keys for game in games)
        payer = budget if member or not (game or self._lobby.me.playing) else self._outsiders
        needs_step = False
        for message in frame.messages:
            if isinstance(message, Announcement):
                if self._lobby.is_new(sender, message, now) and _pay_for_request(
                    budget, payer, now
                ):
                    self._lobby.receive(sender, message, now)
                    needs_step = True
            elif isinstance(message, SignedCharter):
                needs_step |= _pay_for_request(budget, payer, now) and self._take_charter(
                    message, now
                )
            elif game is None:
                budget.note("it belongs to a game that this peer is not in")
            elif isinstance(message, AskCharter | Watch | Fetch):
                welcome = sender in game.keys or game.signed.charter.options.spectators
                if welcome and _pay_for_request(budget, payer, now):
                    needs_step |= self._answer(sender, payer, game, message)
            elif sender in game.keys:
                needs_step |= _deliver(game, game.keys.index(sender), budget, message, now)
            else:
                raise Malformed("its sender is not in this game")
        return needs_step

    def _answer(
        self, to: bytes, payer: LinkBudget, game: Game, question: AskCharter | Watch | Fetch
    ) -> bool:
        answers: Sequence[Wire]
        answers = (
            [game.signed] if isinstance(question, AskCharter) else game.consensus.answers(question)
        )
        for answer in answers:
            self.send(to, game.id, answer)
            if isinstance(answer, Blocks):
                payer.charge(sum(1 + len(b.actions) for b in answer.blocks) // ITEMS_PER_CHECK)
        return bool(answers)


def _pay_for_request(budget: LinkBudget, payer: LinkBudget, now: float) -> bool:
    allowed = payer.open(now) and budget.chore(now)
    payer.charge(allowed)
    return allowed


def _deliver(game: Game, sender: int, budget: LinkBudget, message: Message, now: float) -> bool:
    consensus, committee = game.consensus, game.table.committee
    before = committee.checks
    try:
        consensus.receive(sender, message, now)
    finally:
        budget.charge(committee.checks - before)
    if consensus.outbox or consensus.writes or consensus.retired:
        return True
    # A heartbeat, or a vote that completes no certificate, gives a peer nothing to do.
    return not isinstance(message, Heartbeat | Vote) or bool(consensus.proofs)
