"""The bench's game: guessing whether a standing call is true.

A guess never leaves its guesser's peer. Only the score does, and that changes when the meet of
the very call that was guessed at has flipped. So no player can learn anything from the bench.
"""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from p2pwild.rules.board import Board
from p2pwild.rules.intents import Refused


class _Guess(NamedTuple):
    """One person's guess at one call."""

    player: str
    seat: int
    call: int


class GuessResult(Struct, frozen=True):
    """How a guess at the call of this seat, in this meet, came out."""

    meet: int
    seat: int
    right: bool


class Guesses:
    """Owns the guesses that one peer's people have made in one game, and their results."""

    def __init__(self) -> None:
        self.results: dict[str, list[GuessResult]] = {}  # by player id
        self._open: dict[_Guess, bool] = {}  # true for "it is a bluff"
        self._meets_scored = 0

    def make(self, player: str, seat: int, call: int, bluff: bool, board: Board) -> None:
        """It can be changed for as long as the call stands."""
        if not 0 <= seat < len(board.seats):
            raise Refused("no_such_seat")
        standing = board.seats[seat].call
        if standing is None or standing.id != call:
            raise Refused("call_changed")
        self._open[_Guess(player, seat, call)] = bluff

    def of(self, player: str, board: Board) -> tuple[bool | None, ...]:
        """By seat: this person's guess at its standing call, or at that of its locked meet."""
        return tuple(
            self._open.get(_Guess(player, seat.number, board.last_call[seat.number]))
            if seat.call or seat.meet is not None
            else None
            for seat in board.seats
        )

    def score(self, final: Board) -> Iterator[tuple[str, bool]]:
        """Each guesser whom a new meet has proved right, or wrong."""
        meets, self._meets_scored = final.history[self._meets_scored :], len(final.history)
        for met in meets:
            calls = final.locked_calls[met.number]
            for seat, call, card in zip(met.seats, calls, met.cards, strict=True):
                for guess in [it for it in self._open if (it.seat, it.call) == (seat, call)]:
                    right = self._open.pop(guess) == (card is not met.call)
                    if card is not None:
                        results = self.results.setdefault(guess.player, [])
                        results.append(GuessResult(met.number, seat, right))
                        yield guess.player, right
        if self._open:
            self._open = {
                it: b for it, b in self._open.items() if it.call >= final.last_call[it.seat]
            }
