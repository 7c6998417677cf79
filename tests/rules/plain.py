"""A board played with open cards, for tests of the rules."""

from itertools import count

from p2pwild.rules.board import Board
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Options, Player
from p2pwild.rules.scoring import result

LETTERS = dict(zip("MSFWK", Creature, strict=True))  # K is the skeevil
M, S, F, W, K = LETTERS.values()


class Game:
    """A board that draws by itself, and whose cards are whatever a test says at the flip."""

    def __init__(self, seats=4, *, ready=True, names=(), **options):
        names = names or [f"P{n}" for n in range(seats)]
        players = [Player("owner", name, n, "person") for n, name in enumerate(names)]
        self.board = Board(players, Options(**options))
        self.seats = self.board.seats
        self.ids = count()
        self.deal()
        for seat in range(len(names) if ready else 0):
            self.board.ready(seat)

    def deal(self):
        for seat in range(len(self.seats)):
            while self.board.may_draw(seat):
                self.board.draw(seat, next(self.ids))

    def call(self, seat, sound):
        self.board.call(seat, next(self.ids), sound)

    def offer(self, seat, to):
        return self.board.offer(seat, to, self.seats[to].call.id)

    def lock(self, a, b, sound=S):
        self.call(a, sound)
        self.call(b, sound)
        self.offer(a, b)
        return self.offer(b, a)

    def release(self, *seats):
        for seat in seats:
            self.board.release(seat, self.seats[seat].hand[0])

    def flip(self, meet, cards):
        self.release(*(seat for seat in meet.seats if self.board.unreleased(seat)))
        self.board.flip(meet.number, cards)
        self.deal()
        return self.board.history[-1]

    def meet(self, a, b, letters):
        """`letters` are a's card, b's card and the call, as in "MSS"."""
        first, second, call = (LETTERS[letter] for letter in letters)
        return self.flip(self.lock(a, b, call), (first, second) if a < b else (second, first))

    def discard(self, seat, times=1):
        for _ in range(times):
            self.board.discard(seat, self.seats[seat].hand[0])
            self.deal()

    def result(self, objectives=(), standing=(), ending=None):
        """Score the game. Seats beyond those given have no Objective, and are audited."""
        seats = len(self.seats)
        return result(
            self.board,
            ending or self.board.ending or "adjourned",
            [*standing, *["audited"] * seats][:seats],
            [*objectives, *[None] * seats][:seats],
        )
