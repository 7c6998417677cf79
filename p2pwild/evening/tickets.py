"""Tickets for the line of players who want a seat. They count up, since peers share no clock."""

from collections.abc import Sequence

from p2pwild.lobby.presence import LAST_TICKET, Party, Presence
from p2pwild.rules.charter import Charter


def tickets_on_arrival(me: Party, others: Sequence[Presence]) -> dict[str, int]:
    """This peer's tickets, with one at the back for each person who wants a seat and has none."""
    held = [me.tickets, *(it.tickets for it in others)]
    last = max((ticket for it in held for ticket in it.values()), default=0)
    tickets = {}
    for player in me.players:
        if player.id in me.sitting_out or player.kind == "bot":
            continue
        if player.id not in me.tickets:
            last = min(last + 1, LAST_TICKET)
        tickets[player.id] = me.tickets.get(player.id, last)
    return tickets


def tickets_after_game(me: Presence, here: Sequence[Presence], charter: Charter) -> dict[str, int]:
    """All who played get the same one, at the back, whichever of their peers finishes first."""
    played = {(it.key, player.id) for it in charter.members for player in it.players}
    back = max(
        (
            ticket + (it.playing == me.playing or (it.key, player) not in played)
            for it in here
            for player, ticket in it.tickets.items()
        ),
        default=1,
    )
    return {
        player.id: min(back, LAST_TICKET) for player in me.players if (me.key, player.id) in played
    }
