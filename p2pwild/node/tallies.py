"""Adds a finished game to its players' running totals."""

from msgspec.structs import replace

from p2pwild.card_protocol.public import Table
from p2pwild.rules.charter import MAX_COUNT, Player, Tally


def players_after(table: Table) -> tuple[Player, ...]:
    """The players, with this game added to their totals if it finished."""
    result = table.result
    if result is None or not result.finished:
        return table.charter.players
    players = []
    for seat in table.board.seats:
        before = seat.player.tally
        totals = (
            before.games + 1,
            before.wins + (seat.number in result.winners),
            before.points + result.scores[seat.number],
            before.meets + seat.meets,
            before.honest + seat.honest,
        )
        players.append(replace(seat.player, tally=Tally(*(min(n, MAX_COUNT) for n in totals))))
    return tuple(players)
