"""The game with all packs in one process: the real rules, with no cryptography and no network."""

from collections.abc import Sequence
from operator import itemgetter
from random import Random

from p2pwild.rules.board import Board
from p2pwild.rules.cards import FULL_PACK, Creature
from p2pwild.rules.charter import RELAXED_REST_S, Options, Player
from p2pwild.rules.events import Ending, Result
from p2pwild.rules.intents import Call, Discard, Intent, Offer, Refused, SelfFlip, Withdraw
from p2pwild.rules.scoring import result
from p2pwild.rules.view import Card, Meet, View


def _shuffled_pack(rng: Random) -> list[Card]:
    """Drawn from the end. A card's id is the number of its draw."""
    places = [rng.random() for _ in FULL_PACK]
    creatures = map(itemgetter(1), sorted(zip(places, FULL_PACK, strict=True)))
    return list(map(Card, reversed(range(len(FULL_PACK))), creatures))


class LocalGame:
    """Dealt and under way as soon as it is made. A meet flips the moment that it locks."""

    def __init__(self, players: Sequence[Player], options: Options, rng: Random) -> None:
        self.board = Board(players, options)
        seats = range(len(players))
        self._packs = [_shuffled_pack(rng) for _ in seats]
        self._objectives = [rng.choice(options.deck) if options.deck else None for _ in seats]
        self._hands: list[dict[int, Card]] = [{} for _ in seats]
        self._called = [0 for _ in seats]
        self._called_at = [0.0 for _ in seats]
        self._may_call_at = [0.0 for _ in seats]
        self._may_discard_at = [0.0 for _ in seats]
        self._calls = 0
        for seat in seats:
            self._refill(seat)
            self.board.ready(seat)

    def view(self, seat: int, now: float) -> View:
        board = self.board
        return View(
            seat,
            tuple(self._hands[seat].values()),
            self._called[seat] if board.seats[seat].call else None,
            self._objectives[seat],
            "over" if board.ending else "playing",
            tuple(board.seats),
            (),
            board.history,
            board.watering_hole,
            board.ending,
            board.options,
            now,
            tuple(self._called_at),
            self._may_call_at[seat],
            self._may_discard_at[seat],
        )

    def play(self, seat: int, intent: Intent, now: float) -> None:
        """Make a move, or raise `Refused` and change nothing."""
        if type(intent) is Offer:  # On these classes, a failing `isinstance` is slow.
            self._offer(seat, intent, now)
        elif type(intent) is Call:
            self._call(seat, intent.card, intent.sound, now)
        elif isinstance(intent, Withdraw):
            self.board.withdraw(seat)
        elif isinstance(intent, Discard | SelfFlip):
            self._lose(seat, intent, now)
        else:
            raise Refused("already_ready")

    def result(self) -> Result:
        """The scores as they stand. A game that has not ended counts as adjourned."""
        ending: Ending = self.board.ending or "adjourned"
        return result(self.board, ending, ["audited"] * len(self._hands), self._objectives)

    def _call(self, seat: int, card: int, sound: Creature, now: float) -> None:
        self._creature(seat, card)
        if now < self._may_call_at[seat]:
            raise Refused("resting")
        self._calls += 1
        self.board.call(seat, self._calls, sound)
        self._called[seat] = card
        self._called_at[seat] = now

    def _offer(self, seat: int, offer: Offer, now: float) -> None:
        seats = self.board.seats
        if offer.seat == seat or not 0 <= offer.seat < len(seats):
            raise Refused("no_such_seat")
        theirs, mine = seats[offer.seat].call, seats[seat].call
        if theirs is None:
            raise Refused("not_calling")
        if offer.call is not None and offer.call != theirs.id:
            raise Refused("call_changed")
        if offer.card is not None and not (
            mine and mine.sound is theirs.sound and self._called[seat] == offer.card
        ):
            self._call(seat, offer.card, theirs.sound, now)
        meet = self.board.offer(seat, offer.seat, theirs.id)
        if meet:
            self._flip(meet, now)

    def _flip(self, meet: Meet, now: float) -> None:
        board, called, hands = self.board, self._called, self._hands
        a, b = meet.seats
        board.release(a, called[a])
        board.release(b, called[b])
        board.flip(meet.number, (hands[a][called[a]].creature, hands[b][called[b]].creature))
        for seat in meet.seats:
            self._refill(seat, called[seat])
            if board.options.relaxed:
                self._may_call_at[seat] = now + RELAXED_REST_S

    def _lose(self, seat: int, intent: Discard | SelfFlip, now: float) -> None:
        creature = self._creature(seat, intent.card)
        if now < self._may_discard_at[seat]:
            raise Refused("discard_pace")
        if isinstance(intent, Discard):
            self.board.discard(seat, intent.card)
        else:
            self.board.self_flip(seat, intent.card, creature)
        self._may_discard_at[seat] = now + self.board.options.discard_pace_s
        self._refill(seat, intent.card)

    def _creature(self, seat: int, card: int) -> Creature:
        held = self._hands[seat].get(card)
        if held is None:
            raise Refused("no_such_card")
        return held.creature

    def _refill(self, seat: int, spent: int = -1) -> None:
        hand, pack = self._hands[seat], self._packs[seat]
        hand.pop(spent, None)
        while self.board.may_draw(seat):
            card = pack.pop()
            self.board.draw(seat, card.id)
            hand[card.id] = card
