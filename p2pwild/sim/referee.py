"""Knows everybody's secrets, and checks the promises after every step of a simulated game."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.committee import contradict
from p2pwild.consensus.messages import Action, Message, Proposal, Vote
from p2pwild.node.game import Game, Parts, Start
from p2pwild.rules import events as ev
from p2pwild.rules.cards import COPIES, PACK_SIZE


class Broken(AssertionError):
    """A promise did not hold."""

    def __init__(self, promise: str, how: str) -> None:
        super().__init__(f"{promise}: {how}")
        self.promise = promise


class Referee:
    """Owns a table of its own for one game, which follows the first log that any peer finalizes."""

    def __init__(
        self, table: Table, cheater: bytes | None, excused: Callable[[bytes], bool]
    ) -> None:
        """`excused` says whether a fault could just now have made the peer with some key late."""
        self._excused = excused
        self.table = table
        keys = table.charter.keys
        self.cheater = keys.index(cheater) if cheater in keys else None
        self.secrets: dict[int, Secrets] = {}
        self.forked = False
        self.signed_at: dict[tuple[int, int], float] = {}
        self.agreed_at: dict[int, float] = {}  # when each meet's second offer was signed
        self._log: list[bytes] = []
        self._votes: dict[tuple[int, int], list[Vote]] = {}
        self._actions: dict[tuple[int, int], str] = {}
        self._owed_at_lock: dict[int, dict[tuple[int, int], int]] = {}  # by meet: draws, cutters
        self._left_early: set[int] = set()
        self._called: dict[int, int | None] = {}

    def check_body(self, game: Game, body: act.Body) -> None:
        """Secret and Fair deal: an honest peer opens nothing before its final log says so."""
        table, me = game.table, game.me
        match body:
            case act.Seed():
                due = table.deal.committed
            case act.Cut():
                due = all(table.deal.cutters.get(cut[:2]) == me for cut in body.cuts)
            case act.Release():
                due = table.board.seats[body.seat].meet == body.meet
            case act.Flip():
                due = None not in table.board.meets[body.meet].released
            case act.Audit():
                due = table.board.phase == "audit" or body.seat in game.leaving
            case _:
                due = True
        if not due:
            raise Broken("Secret", f"peer {me} sent a {type(body).__name__} too soon")

    def check_message(self, game: Game, message: Message) -> None:
        """Accountable: an honest peer never signs what would be proof against it."""
        if isinstance(message, Proposal):
            block, committee = message.block, game.table.committee
            at, leader = committee.block_hash(block), committee.leader(block.view)
            message = Vote("propose", block.view, at, leader, message.signature)
        if isinstance(message, Vote) and message.peer == game.me:
            earlier = self._votes.setdefault((message.peer, message.view), [])
            if any(contradict(vote, message) for vote in earlier):
                raise Broken(
                    "Accountable", f"honest peer {game.me} voted twice in view {message.view}"
                )
            earlier += [] if message in earlier else [message]
        elif isinstance(message, Action) and message.peer == game.me:
            first = self._actions.setdefault((message.peer, message.seq), message.body)
            if first != message.body:
                raise Broken(
                    "Accountable", f"honest peer {game.me} used number {message.seq} twice"
                )

    def check_log(self, game: Game, known: int) -> None:
        """One history: the blocks that an honest peer holds as final, past its first `known`."""
        if set(game.table.expelled).union(game.consensus.proofs) - {self.cheater}:
            raise Broken("Accountable", "an honest peer was convicted")
        log = game.consensus.chain.log
        if len(log) == known:
            return
        for height, (at, final) in enumerate(islice(log.items(), known, None), known):
            if height < len(self._log):
                self.forked |= self._log[height] != at
            elif not self.forked:
                self._log.append(at)
                for action in final.block.actions:
                    self._apply(action)
        if self.forked and not (len(self.table.peers) == 3 and self.cheater is not None):
            raise Broken("One history", "two honest peers hold different final logs")

    def _apply(self, action: Action) -> None:
        table = self.table
        told, had_ended = len(table.events), table.board.ending is not None
        table.apply(action)
        for event in table.events[told:]:
            if isinstance(event, ev.Called):
                call, owner = table.calls[event.seat], self.secrets[table.owners[event.seat]]
                self._called[event.seat] = owner.slot_behind(event.seat, call.id, call.card)
            elif isinstance(event, ev.Locked):
                self.agreed_at[event.number] = self.signed_at.get((action.peer, action.seq), 0.0)
                self._owed_at_lock[event.number] = dict(table.deal.cutters)
            elif isinstance(event, ev.Released):
                self._check_release(event)
            elif isinstance(event, ev.Left) and not had_ended:
                self._left_early.add(event.seat)
            elif isinstance(event, ev.Seeded):
                self._check_packs()
            elif isinstance(event, ev.WentAway):
                self._check_lapse(event)
            elif isinstance(event, ev.Met):
                self._check_meet(event)
            elif isinstance(event, ev.Result):
                self._check_result(event)
        if len(table.events) > told:
            self._check_cards()

    def _check_packs(self) -> None:
        """No pack in play is stacked: of the cards that would open, no creature has a third."""
        for seat, peer in enumerate(self.table.owners):
            openings = (self.secrets[peer].opening(seat, slot) for slot in range(PACK_SIZE))
            opens = partial(self.table.deal.opens, seat)
            copies = Counter(card[0] for slot, card in enumerate(openings) if opens(slot, card))
            if max(copies.values(), default=0) > COPIES:
                raise Broken("True packs", f"seat {seat} was dealt from a stacked pack")

    def _check_lapse(self, away: ev.WentAway) -> None:
        """No honest peer lapses on a healthy network."""
        peer = self.table.owners[away.seats[0]]
        if peer != self.cheater and not self._excused(self.table.charter.keys[peer]):
            raise Broken("No host", f"honest peer {peer}'s {away.duty} lapsed on a healthy network")

    def _check_release(self, released: ev.Released) -> None:
        """Nobody starves a rival: a peer does not meet while it keeps an older draw back."""
        table, peer = self.table, self.table.owners[released.seat]
        kept_back = self._owed_at_lock[released.number].items() & table.deal.cutters.items()
        plays_on = peer not in table.expelled and not table.board.ending
        if plays_on and any(cutter == peer for _, cutter in kept_back):
            raise Broken("Fair deal", f"peer {peer} played on while it kept a rival's draw back")

    def _check_meet(self, met: ev.Met) -> None:
        for seat, card in zip(met.seats, met.cards, strict=True):
            peer, slot = self.table.owners[seat], self._called[seat]
            if card is None and peer != self.cheater:
                raise Broken("Fair meet", f"honest seat {seat}'s card did not open")
            if card and (slot is None or self.secrets[peer].packs[seat][slot] is not card):
                raise Broken("Bound", f"seat {seat} showed a card that was not behind its call")
        cheats = [seat for seat in met.seats if self.table.owners[seat] in self.table.expelled]
        if None in met.cards and (met.outcome != "forfeit" or not cheats or met.taker in cheats):
            raise Broken("Fair meet", "a card stayed hidden, and its owner did not forfeit")

    def _check_cards(self) -> None:
        table, board = self.table, self.table.board
        held = sum(s.pack + len(s.hand) + len(s.den) + s.face_down for s in board.seats)
        if held + len(board.watering_hole) != PACK_SIZE * len(board.seats):
            raise Broken("Bound", "a card was made or lost")
        meeting = [seat for meet in board.meets.values() for seat in meet.seats]
        if len(meeting) != len(set(meeting)):
            raise Broken("Bound", "a seat is in two meets")
        if any(table.owners[seat] == peer for (seat, _), peer in table.deal.cutters.items()):
            raise Broken("Fair deal", "a peer cuts its own draw")

    def _check_result(self, result: ev.Result) -> None:
        for seat in result.winners:
            if result.standing[seat] != "audited" or seat in self._left_early:
                raise Broken("Accountable", f"seat {seat} won, though it was expelled or had left")

    def got_away(self, seen: Iterable[int]) -> list[int]:
        """The meets in which the cheat read the other card, hid its own, and was not expelled."""
        board = self.table.board
        flipped = {met.number for met in board.history}
        if self.cheater in self.table.expelled:
            return []
        return [number for number in seen if number not in flipped and number not in board.meets]


class RefereedGame(Game):
    """An honest peer, which shows its referee all that it signs."""

    def __init__(self, referee: Referee, start: Start, parts: Parts) -> None:
        super().__init__(start, parts)
        self._referee = referee
        self._known = 0

    def submit(self, body: act.Body) -> None:
        self._referee.check_body(self, body)
        super().submit(body)

    def drain(self) -> list[tuple[int | None, Message]]:
        outbox = super().drain()
        for _, message in outbox:
            self._referee.check_message(self, message)
        self._referee.check_log(self, self._known)
        self._known = len(self.consensus.chain.log)
        return outbox
