"""From keys to moves, with the guards against a key that was meant for something else.

A terminal reports no key's release, and people answer what they saw a moment ago. So a key is
bound to the card and the call on screen, and is dropped if those have only just changed.
"""

import math

from p2pwild.rules.cards import Creature
from p2pwild.rules.intents import Call, Discard, Intent, Offer, Refused, Withdraw
from p2pwild.rules.view import Calling, Card, View
from p2pwild.terminal.context import ScreenContext
from p2pwild.views import controls

SOUND_KEYS = dict(zip("asdfg", Creature, strict=True))
CALL_GUARD_S = 0.4
CARD_GUARD_S = 0.3  # about the time that anybody takes to notice another card
FIRST_REPEAT_S = 0.7  # the longest that keyboards usually wait before a held key repeats
DISCARD_WINDOW_S = 2.0
PEEK_S = 0.8  # outlasts the wait for a repeat, so that holding the key keeps the cards up


class MoveKeys:
    """Owns my hand as drawn: each card's place, the chosen one, and whether they are hidden.

    It also keeps the times at which calls and cards changed, for the guards.
    """

    def __init__(self, context: ScreenContext, view: View) -> None:
        self.context = context
        self.view = view
        self.facts = controls.facts(view)
        self.places: list[Card | None] = []  # a card keeps its place on screen while it is held
        self.chosen: Card | None = None
        self.hiding = False
        self._peek_until = -math.inf
        self._calls: dict[int, tuple[Calling | None, float]] = {}  # and since when on screen
        self._card_changed = -math.inf
        self._last_move = ("", -math.inf)
        self._pending_discard: tuple[Card | None, float] = (None, -math.inf)

    def update(self, view: View) -> None:
        self.view, self.facts, now = view, controls.facts(view), self.context.now
        self.places = [card if card in view.hand else None for card in self.places]
        for card in view.hand:
            if card not in self.places:
                at = self.places.index(None) if None in self.places else len(self.places)
                self.places[at : at + 1] = [card]
        if self.chosen not in view.hand:
            self.chosen = next((it for it in view.hand if it.id == self.facts.default_card), None)
            self._card_changed = now
        for seat in view.seats:
            if self._calls.get(seat.number, (None,))[0] != seat.call:
                self._calls[seat.number] = (seat.call, now)

    @property
    def hidden(self) -> bool:
        return self.hiding and not self.context.before(self._peek_until)

    @property
    def pending_discard(self) -> Card | None:
        """The card that one more X would discard."""
        card, until = self._pending_discard
        return card if card == self.chosen and self.context.before(until) else None

    def hide(self) -> None:
        self.hiding, self._peek_until = not self.hiding, -math.inf

    def peek(self) -> None:
        self._peek_until = self.context.now + PEEK_S

    def choose(self, step: int) -> None:
        held = [card for card in self.places if card]
        if self.chosen:
            self.chosen = held[(held.index(self.chosen) + step) % len(held)]
            self._cancel_discard()

    def call(self, sound: Creature) -> None:
        if card := self._card_for(sound):
            self._play(Call(card.id, sound))

    def offer(self, seat: int) -> None:
        card = self._card_for(str(seat))
        if card is None:
            return
        call, since = self._calls.get(seat, (None, -math.inf))
        if call is None:
            raise Refused("not_calling" if self.view.seats[seat].meet is None else "taken")
        if self.context.now - since < CALL_GUARD_S:
            raise Refused("call_changed")
        self._play(Offer(seat, card.id, call.id))

    def withdraw(self) -> None:
        if self.pending_discard:
            self._cancel_discard()
        else:
            self._play(Withdraw())

    def discard(self) -> None:
        """The first X asks and the second does it, so holding X down works too."""
        pending_discard, card = self.pending_discard, self._card_for("x")
        if card and card == pending_discard:
            self._play(Discard(card.id))
        elif card:
            self._pending_discard = (card, self.context.now + DISCARD_WINDOW_S)

    def _play(self, intent: Intent) -> None:
        if not controls.is_redundant(self.view, intent):
            self.context.peer.play(intent)

    def _cancel_discard(self) -> None:
        self._pending_discard = (None, -math.inf)

    def _card_for(self, move: str) -> Card | None:
        """The chosen card, unless this key was pressed, or held, for the one before it."""
        now = self.context.now
        (last, last_at), self._last_move = self._last_move, (move, now)
        self._cancel_discard()
        held = move == last and last_at <= self._card_changed and now - last_at < FIRST_REPEAT_S
        if self.chosen is None:
            raise Refused("no_such_card")
        if held or now - self._card_changed < CARD_GUARD_S:
            self.context.flash(self.context.say("card_changed"), 1.0)
            return None
        return self.chosen
