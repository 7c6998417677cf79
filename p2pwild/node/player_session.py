"""A game as its players have it: views out, intents in. This is all that screens and bots touch."""

from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.moves import apply_move, sketch
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.messages import MAX_ACTIONS_PER_PEER
from p2pwild.node.game import Game
from p2pwild.rules import intents
from p2pwild.rules.board import Board
from p2pwild.rules.charter import RELAXED_REST_S
from p2pwild.rules.intents import Intent, Refused
from p2pwild.rules.view import Card, Meet, View

COUNTDOWN_S = 3.0
MAX_PENDING_MOVES = 64
ACTIONS_KEPT_FOR_DUTIES = 2_000


class PlayerSession:
    def __init__(self, game: Game) -> None:
        self.game = game
        table = game.table
        mine = game.secrets.seats if game.secrets else ()
        self.numbers = {table.charter.players[seat].id: seat for seat in mine}
        self.board = table.board
        self.changes = 0
        self._seen: tuple[object, ...] = ()
        self._pool_changes = -1
        self._calls: dict[int, tuple[int, float]] = {}  # each seat's call, and when it was heard
        self._meets_seen = len(table.board.history)
        people = any(player.kind != "bot" for player in table.charter.players)
        self._countdown = people and table.phase in ("setup", "reading")
        self._may_call_at = [0.0] * len(table.owners)
        self._may_discard_at = [0.0] * len(table.owners)

    def refresh(self, now: float) -> None:
        """Take in whatever has been heard or become final. `changes` rises if players can tell."""
        table, pool = self.game.table, self.game.order.pool
        if self._pool_changes == pool.changes:
            return
        self._pool_changes = pool.changes
        in_play = table.phase in ("reading", "playing")
        self.board = board = sketch(table.board, table.owners, pool.pending() if in_play else ())
        if self._countdown and table.phase == "playing":
            self._countdown = False
            self._may_call_at = [now + COUNTDOWN_S] * len(table.owners)
            self._may_discard_at = self._may_call_at.copy()
        for met in board.history[self._meets_seen :] if board.options.relaxed else ():
            for number in met.seats:
                self._may_call_at[number] = now + RELAXED_REST_S
        self._meets_seen = len(board.history)
        for seat in board.seats:
            if seat.call and self._calls.get(seat.number, (-1,))[0] != seat.call.id:
                self._calls[seat.number] = (seat.call.id, now)
        seen = (table.phase, *board.seats)
        if seen != self._seen:
            self._seen = seen
            self.changes += 1

    def view(self, me: int | None, now: float, early_cards: bool = False) -> View:
        """With `early_cards`, a meet's cards show once enough flips are heard."""
        self.refresh(now)
        board, table, secrets = self.board, self.game.table, self.game.secrets
        meets = tuple(board.meets.values())
        public = View(
            None,
            (),
            None,
            None,
            table.phase,
            tuple(board.seats),
            tuple(map(self._with_cards, meets)) if early_cards else meets,
            board.history,
            board.watering_hole,
            table.result.ending if table.result else table.board.ending,
            board.options,
            now,
            tuple(self._calls.get(seat.number, (0, now))[1] for seat in board.seats),
            min(self._may_call_at),
        )
        if me is None or secrets is None:
            return public
        return replace(
            public,
            me=me,
            hand=tuple(Card(slot, secrets.packs[me][slot]) for slot in board.seats[me].hand),
            called=self._called(secrets, me),
            objective=secrets.objective(me),
            may_call_at=self._may_call_at[me],
            may_discard_at=self._may_discard_at[me],
        )

    def play(self, seat: int, intent: Intent, now: float) -> None:
        """Sign and send a move, or raise `Refused` and do nothing at all."""
        game, order = self.game, self.game.order
        if game.secrets is None or seat in game.leaving:
            raise Refused("not_seated")
        if game.table.phase != ("reading" if isinstance(intent, intents.Ready) else "playing"):
            raise Refused("not_playing")
        self._check_budget()
        self.refresh(now)
        moves = self._moves(game.secrets, seat, intent, now)
        trial: Board = self.board.sketch()
        for seq, move in enumerate(moves, order.next_seq):
            apply_move(trial, seq, move)
        for move in moves:
            game.submit(move)
        if isinstance(intent, intents.Discard | intents.SelfFlip):
            self._may_discard_at[seat] = now + trial.options.discard_pace_s

    def doze(self, seat: int, dozing: bool) -> None:
        self._check_budget()
        self.game.submit(act.Doze(seat, dozing))

    def _check_budget(self) -> None:
        """Moves must never use up the numbers that this peer's duties need."""
        order = self.game.order
        waiting = order.next_seq - order.pool.next_seq[order.me or 0]
        spent = order.next_seq >= MAX_ACTIONS_PER_PEER - ACTIONS_KEPT_FOR_DUTIES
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
        if now < (self._may_discard_at if losing else self._may_call_at)[seat]:
            started = self.board.seats[seat].meets or self.board.seats[seat].face_down
            raise Refused(("discard_pace" if losing else "resting") if started else "countdown")
        match intent:
            case intents.Call():
                return [secrets.call(seat, self.game.order.next_seq, intent.card, intent.sound)]
            case intents.Offer():
                return self._offer(secrets, seat, intent)
            case intents.Discard():
                return [act.Discard(seat, intent.card)]
            case intents.SelfFlip():
                return [act.SelfFlip(seat, intent.card, secrets.opening(seat, intent.card))]

    def _offer(self, secrets: Secrets, seat: int, intent: intents.Offer) -> list[act.Move]:
        seats, seq = self.board.seats, self.game.order.next_seq
        if intent.seat == seat or not 0 <= intent.seat < len(seats):
            raise Refused("no_such_seat")
        if seats[seat].meet is not None:
            raise Refused("locked")
        mine, theirs = seats[seat].call, seats[intent.seat].call
        if theirs is None:
            raise Refused("not_calling" if seats[intent.seat].meet is None else "taken")
        if intent.call not in (None, theirs.id):
            raise Refused("call_changed")
        standing = (self._called(secrets, seat), mine.sound if mine else None)
        if intent.card is not None and standing != (intent.card, theirs.sound):
            call = secrets.call(seat, seq, intent.card, theirs.sound)
            return [call, act.Offer(seat, seq, intent.seat, theirs.id)]
        if mine is None:
            raise Refused("no_call")
        return [act.Offer(seat, mine.id, intent.seat, theirs.id)]

    def _called(self, secrets: Secrets, seat: int) -> int | None:
        it = self.board.seats[seat]
        if it.call is None and it.meet is None:
            return None
        action = self.game.order.pool.known(secrets.peer, self.board.last_call[seat])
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
        for action in self.game.order.pool.pending():
            body = act.read(action.body)
            if (
                isinstance(body, act.Flip)
                and (body.meet, body.context) == (meet.number, sealed.id)
                and table.scheme.accepts(sealed.context, action.peer, body.value)
            ):
                flips.setdefault(action.peer, body.value)
        cards = sealed.cards(meet, table.deal, flips)
        # Whether a card fails to open depends on which flips the log takes first.
        return replace(meet, cards=cards) if cards and None not in cards else meet
