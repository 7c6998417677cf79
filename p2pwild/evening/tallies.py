"""What a finished game adds to its players' running totals."""

from msgspec.structs import astuple, replace

from p2pwild.card_protocol.public import PublicGame
from p2pwild.rules.charter import MAX_COUNT, Player, Tally


def earned(table: PublicGame) -> tuple[Tally, ...]:
    """By seat. A game counts only if it finished, and only for those who did not leave it."""
    result = table.result
    return tuple(
        Tally(1, int(n in result.winners), result.scores[n], seat.meets, seat.honest)
        if result and result.finished and n not in (result.left or ())
        else Tally()
        for n, seat in enumerate(table.board.seats)
    )


def add(player: Player, more: Tally, sign: int = 1) -> Player:
    sums = (a + sign * b for a, b in zip(astuple(player.tally), astuple(more), strict=True))
    return replace(player, tally=Tally(*(max(0, min(n, MAX_COUNT)) for n in sums)))


def players_after(table: PublicGame) -> tuple[Player, ...]:
    return tuple(map(add, table.charter.players, earned(table)))
