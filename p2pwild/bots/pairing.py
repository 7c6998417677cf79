"""How bots with almost no thinking time choose partners.

With no thinking time they would all rush the same call before seeing each other's moves. So they
queue, in the order in which they came free, and pair off from the front. Newcomers join at the back
and pairs leave together, so views that lag still agree on who is with whom.
"""

from p2pwild.rules.view import Seat, View

MAX_TIMEOUTS = 3  # after which the others plainly do not queue


class Pairing:
    """Owns one bot's wait for its partner in the queue, and how often that has timed out."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._wait: tuple[int | None, int] | None = None  # for which partner, after how many meets
        self._timeouts = 0
        self._given_up_at = -1  # my number of meets then
        self.until = 0.0

    def place(self, view: View) -> tuple[Seat | None, bool] | None:
        """My partner, and whether it is I who calls. None if queueing does not work just now."""
        mine = view.mine
        if self._timeouts >= MAX_TIMEOUTS or self._given_up_at == mine.meets:
            return None
        freed = {seat: order for order, met in enumerate(view.history) for seat in met.seats}
        queue = [seat for seat in view.seats if seat is mine or _queues(seat)]
        # Two who have just met take turns to be first.
        queue.sort(
            key=lambda s: (freed.get(s.number, -1), s.number * (-1) ** freed.get(s.number, 0))
        )
        place = queue.index(mine)
        partner = queue[place ^ 1] if place ^ 1 < len(queue) else None
        wait = partner.number if partner else None, mine.meets
        if wait != self._wait:
            self._wait, self.until = wait, view.now + self._patience_s
        if view.now >= self.until:
            self._timeouts += partner is not None
            self._given_up_at = mine.meets
            return None
        return partner, place % 2 == 0


def _queues(seat: Seat) -> bool:
    present = seat.has_cards and not (seat.away or seat.dozing)
    return present and seat.meet is None and seat.player.kind == "bot"
