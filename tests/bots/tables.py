"""Plain games for the bots' tests, on a link with lag, with seats that a test plays itself."""

import heapq
from itertools import count
from math import inf
from random import Random

from p2pwild.bots.catalogue import STRATEGIES, make_driver
from p2pwild.bots.local_game import LocalGame
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.intents import Call, Offer, Refused


def new_game(kinds, seed=0, options=None, names=None):
    """`kinds` is a letter a seat: b for a bot, p for a person."""
    players = [
        Player(f"p{n}", names[n] if names else f"P{n}", n, "bot" if kind == "b" else "person")
        for n, kind in enumerate(kinds)
    ]
    return LocalGame(players, options or Options(), Random(seed))


def bot(pace=None, seed=0, strategy=None, difficulty="normal"):
    return make_driver(strategy or STRATEGIES[seed % 5], difficulty, pace, Random(seed))


class Table:
    """Drives the seats in `drivers`. As on a real link, a move lands `lag_s` after it is made, and
    a call made to match another stands even if that one has gone meanwhile."""

    def __init__(self, game, drivers, lag_s=0.0, jitter=True):
        self.game, self.drivers = game, drivers
        self.now = 0.0
        self.moves = []  # (time, seat, intent), as they would be logged
        self.refusals = []
        self.turns = 0
        rng = Random(1)
        self._lag = lambda: lag_s * (0.5 + rng.random() if jitter else 1)
        self._flying, self._order = [], count()
        for driver in drivers.values():
            driver.new_game()
            driver.changed(0.0)

    def play(self, seat, intent):
        self.game.play(seat, intent, self.now)
        for driver in self.drivers.values():
            driver.changed(self.now)

    def call(self, seat, sound=None):
        card = self.game.view(seat, self.now).hand[0]
        self.play(seat, Call(card.id, sound or card.creature))

    def run(self, until=20_000.0, stop=lambda: False):
        while not self.game.board.ending and not stop():
            waiting = {seat for _, _, seat, _ in self._flying}
            dues = [(d.due, seat) for seat, d in self.drivers.items() if seat not in waiting]
            due, seat = min(dues, default=(inf, 0))
            lands = self._flying[0][0] if self._flying else inf
            if min(due, lands) > until:
                self.now = until
                break
            self.now = max(self.now, min(due, lands))
            if lands <= due:
                self._land(*heapq.heappop(self._flying)[2:])
            else:
                self._turn(seat)
        return self

    def _turn(self, seat):
        self.turns += 1
        assert self.turns < 20_000, "the bots are spinning"
        view = self.game.view(seat, self.now)
        intent = self.drivers[seat].turn(view)
        if intent is None:
            return
        steps = [intent]
        if isinstance(intent, Offer) and intent.card is not None and view.seats[intent.seat].call:
            sound = view.seats[intent.seat].call.sound
            steps = [Call(intent.card, sound), Offer(intent.seat, None, intent.call)]
        self.moves += [(self.now, seat, step) for step in steps]
        heapq.heappush(self._flying, (self.now + self._lag(), next(self._order), seat, steps))

    def _land(self, seat, steps):
        for step in steps:
            try:
                self.play(seat, step)
            except Refused as refusal:
                # A lost race is a silent no-op in the log: its seat only sees the table change.
                self.refusals.append(refusal.reason)
                self.drivers[seat].changed(self.now)
