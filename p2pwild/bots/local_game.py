"""The game with all packs in one process: the real rules, with no cryptography and no network."""

from collections.abc import Sequence
from operator import itemgetter
from random import Random

from msgspec.structs import replace

from p2pwild.rules.board import Board
from p2pwild.rules.cards import FULL_PACK, Creature
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.events import Ending, Result
from p2pwild.rules.intents import Call, Discard, Intent, Offer, Refused, SelfFlip, Withdraw
from p2pwild.rules.pace import Pace
from p2pwild.rules.scoring import result
from p2pwild.rules.view import Card, Meet, View


def _shuffled_pack(rng: Random) -> list[Card]:
    """Drawn from the end. A card's id is the number of its draw."""
    places = [rng.random() for _ in FULL_PACK]
    creatures = map(itemgetter(1), sorted(zip(places, FULL_PACK, strict=True)))
    return list(map(Card, reversed(range(len(FULL_PACK))), creatures))


class LocalGame:
    """Owns a board and every seat's cards. It starts dealt, and a meet flips as it locks."""

    def __init__(self, players: Sequence[Player], options: Options, rng: Random) -> None:
        self.board = Board(players, options)
        seats = range(len(players))
        self._packs = [_shuffled_pack(rng) for _ in seats]
        self._objectives = [rng.choice(options.deck) if options.deck else None for _ in seats]
        self._hands: list[dict[int, Card]] = [{} for _ in seats]
        self._called = [0 for _ in seats]
        self._pace = Pace(len(players), options)
        self._calls = 0
        for seat in seats:
            self._refill(seat)
            self.board.ready(seat)

    def view(self, seat: int, now: float) -> View:
        board, hand = self.board, tuple(self._hands[seat].values())
        called = self._called[seat] if board.seats[seat].call else None
        view = board.view(self._pace, now, seat, hand, called, self._objectives[seat])
        return replace(view, phase="over") if board.ending else view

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
        self._pace.check(self.board.seats[seat], False, now)
        self._calls += 1
        self.board.call(seat, self._calls, sound)
        self._called[seat] = card
        self._pace.called_at[seat] = now

    def _offer(self, seat: int, offer: Offer, now: float) -> None:
        theirs, card = self.board.plan_offer(seat, self._called[seat], offer)
        if card is not None:
            self._call(seat, card, theirs.sound, now)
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
        self._pace.met(meet.seats, now)

    def _lose(self, seat: int, intent: Discard | SelfFlip, now: float) -> None:
        creature = self._creature(seat, intent.card)
        self._pace.check(self.board.seats[seat], True, now)
        if isinstance(intent, Discard):
            self.board.discard(seat, intent.card)
        else:
            self.board.self_flip(seat, intent.card, creature)
        self._pace.discarded(seat, now)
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
