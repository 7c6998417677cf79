"""A game as its players have it: views out, intents in."""

from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.moves import apply_move, predict
from p2pwild.card_protocol.public import MAX_PAUSES
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.messages import MAX_ACTIONS_PER_PEER
from p2pwild.evening.guesses import Guesses
from p2pwild.node.game import Game
from p2pwild.rules import intents
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.pace import Pace
from p2pwild.rules.view import Card, Meet, View

MAX_PENDING_MOVES = 64
ACTIONS_KEPT_FOR_DUTIES = 2_000


class PlayerSession:
    """Owns the board that players see, which has pending moves laid over the final one."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.guesses = Guesses()
        table = game.table
        mine = game.secrets.seats if game.secrets else ()
        self.numbers = {table.charter.players[seat].id: seat for seat in mine}  # by player id
        self.board = table.board
        self._drawn_from: object = None
        self._pace = Pace(len(table.owners), table.charter.options)
        self._calls_timed = [-1] * len(table.owners)
        self._meets_timed = len(table.board.history)
        self._countdown = table.phase in ("setup", "reading")

    @property
    def warm_up(self) -> tuple[float, ...]:
        return self._pace.warm_up

    def refresh(self, now: float) -> None:
        """Take in whatever has been heard or become final."""
        table, pace = self.game.table, self._pace
        if self._drawn_from == (moves := self.game.moves):
            return
        self._drawn_from = moves
        pending = moves.pending if table.in_play and table.paused_by is None else ()
        self.board = board = predict(table.board, table.owners, pending)
        if self._countdown and table.phase == "playing":
            self._countdown = False
            # A spectator may be catching up with a game that began long ago.
            pace.begin(table.charter, now, late=self.game.me is None and max(board.last_call) >= 0)
        for met in board.history[self._meets_timed :]:
            pace.met(met.seats, now)
        self._meets_timed = len(board.history)
        for seat in board.seats:
            if seat.call and self._calls_timed[seat.number] != seat.call.id:
                self._calls_timed[seat.number], pace.called_at[seat.number] = seat.call.id, now

    def view(self, me: int | None, now: float, early_cards: bool = False) -> View:
        """With `early_cards`, a meet's cards show once enough flips are heard."""
        self.refresh(now)
        board, secrets = self.board, self.game.secrets
        if me is None or secrets is None:
            view = board.view(self._pace, now)
        else:
            hand = tuple(Card(slot, secrets.packs[me][slot]) for slot in board.seats[me].hand)
            called = self._called(secrets, me)
            view = board.view(self._pace, now, me, hand, called, secrets.objective(me))
        if early_cards:
            view = replace(view, meets=tuple(map(self._with_cards, view.meets)))
        return self.game.table.complete(view)

    def play(self, seat: int, intent: Intent, now: float) -> None:
        """Sign and send a move, or raise `Refused` and do nothing at all."""
        game, consensus = self.game, self.game.consensus
        if game.secrets is None or seat in game.leaving:
            raise Refused("not_seated")
        if game.table.phase != ("reading" if isinstance(intent, intents.Ready) else "playing"):
            raise Refused("not_playing")
        if game.table.paused_by is not None and not isinstance(intent, intents.Withdraw):
            raise Refused("paused")
        self._check_budget()
        self.refresh(now)
        moves = self._moves(game.secrets, seat, intent, now)
        trial = self.board.copy()
        for seq, move in enumerate(moves, consensus.next_seq):
            apply_move(trial, seq, move)
        for move in moves:
            game.submit(move)
        if isinstance(intent, intents.Discard | intents.SelfFlip):
            self._pace.discarded(seat, now)

    def guess(self, player: str, seat: int, call: int, bluff: bool, now: float) -> None:
        """Not for anybody who was dealt in: they know cards that the bench does not."""
        if player in self.numbers:
            raise Refused("not_on_bench")
        self.refresh(now)
        self.guesses.make(player, seat, call, bluff, self.board)

    def pause(self, seat: int, paused: bool) -> None:
        table = self.game.table
        if table.phase != "playing" or table.board.seats[seat].out:
            raise Refused("not_playing")
        if paused and table.pauses[table.owners[seat]] == MAX_PAUSES:
            raise Refused("no_pauses_left")
        self._check_budget()
        self.game.submit(act.Pause(seat, paused))

    def doze(self, seat: int, dozing: bool) -> None:
        self._check_budget()
        self.game.submit(act.Doze(seat, dozing))

    def _check_budget(self) -> None:
        """Moves must never use up the numbers that this peer's duties need."""
        consensus = self.game.consensus
        waiting = consensus.next_seq - consensus.pool.next_seq[consensus.me or 0]
        spent = consensus.next_seq >= MAX_ACTIONS_PER_PEER - ACTIONS_KEPT_FOR_DUTIES
        if spent or waiting >= MAX_PENDING_MOVES:
            raise Refused("too_many_moves")

    def _moves(self, secrets: Secrets, seat: int, intent: Intent, now: float) -> list[act.Move]:
        if isinstance(intent, intents.Ready):
            if not self.game.dealt(seat):
                raise Refused("not_dealt")
            return [act.Ready(seat)]
        if isinstance(intent, intents.Withdraw):
            return [act.Withdraw(seat)]
        if intent.card is not None and intent.card not in self.board.seats[seat].hand:
            raise Refused("no_such_card")
        losing = isinstance(intent, intents.Discard | intents.SelfFlip)
        self._pace.check(self.board.seats[seat], losing, now)
        match intent:
            case intents.Call():
                return [secrets.call(seat, self.game.consensus.next_seq, intent.card, intent.sound)]
            case intents.Offer():
                return self._offer(secrets, seat, intent)
            case intents.Discard():
                return [act.Discard(seat, intent.card)]
            case intents.SelfFlip():
                return [act.SelfFlip(seat, intent.card, secrets.opening(seat, intent.card))]

    def _offer(self, secrets: Secrets, seat: int, intent: intents.Offer) -> list[act.Move]:
        theirs, card = self.board.plan_offer(seat, self._called(secrets, seat), intent)
        mine, seq = self.board.seats[seat].call, self.game.consensus.next_seq
        if card is not None:
            call = secrets.call(seat, seq, card, theirs.sound)
            return [call, act.Offer(seat, seq, intent.seat, theirs.id)]
        if mine is None:
            raise Refused("no_call")
        return [act.Offer(seat, mine.id, intent.seat, theirs.id)]

    def _called(self, secrets: Secrets, seat: int) -> int | None:
        it = self.board.seats[seat]
        if it.call is None and it.meet is None:
            return None
        action = self.game.consensus.pool.known(secrets.peer, self.board.last_call[seat])
        call = act.read(action.body) if action else None
        if action and isinstance(call, act.Call):
            return secrets.slot_behind(seat, action.seq, call.card)
        return None

    def _with_cards(self, meet: Meet) -> Meet:
        table = self.game.table
        sealed = table.meets.get(meet.number)
        if sealed is None or None in meet.released:
            return meet
        flips = dict(sealed.flips)
        for peer, body in self.game.heard(act.Flip):
            ours = (body.meet, body.context) == (meet.number, sealed.round_id)
            if ours and table.scheme.accepts(sealed.context, peer, body.value):
                flips.setdefault(peer, body.value)
        for peer in table.peers:
            key = self.game.flip_keys.get((meet.number, peer))
            if key and peer not in flips and table.scheme.accepts(sealed.context, peer, key):
                flips[peer] = key
        cards = sealed.cards(meet, table.deal, flips)
        # Whether a card fails to open depends on which flips the log takes first.
        return replace(meet, cards=cards) if cards and None not in cards else meet
