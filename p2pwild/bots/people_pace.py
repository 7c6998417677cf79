"""How a bot on easy or normal keeps to the people's pace.

The *pace* is the number of meets of the slowest person who is playing, and a bot tries never to
pass it. Bots meet each other only to catch up, so they stop when the people do. A bot that has
caught up saves itself for the slowest person, which also steers the quicker ones to that person.
All of this follows from public facts, so bots on different laptops agree without talking.
"""

from p2pwild.rules.view import Seat, View

IDLE_AFTER_S = 90.0  # a person who has made no move for this long no longer sets the pace
GONE_AFTER_S = 300.0  # a person who has been away for this long is no longer waited for
KEPT_WAITING_S = 60.0  # nor, after this, are absent people while one who is here has no cards
HOLD_BACK_S = 15.0  # for each meet that a bot would be ahead, and each person who could step in
MAX_HOLD_BACK_S = 60.0
FAR_BEHIND = 2  # meets


class Manners:
    """Owns what one bot has seen of the people in one game: when each last moved, or was linked.

    With no `people` it forbids nothing, and every wait is 0.
    """

    def __init__(self, people: list[int]) -> None:
        self.waiting = bool(people)  # for a person; if not, the bots finish the game by themselves
        self._people = people
        self._clock_s = 0.0  # leaves out pauses
        self._seen: dict[int, Seat] = {}
        self._moved_at = dict.fromkeys(people, 0.0)
        self._linked_at = dict.fromkeys(people, 0.0)
        self._nobody_stranded_at = 0.0
        self._playing: list[Seat] = []
        self._pace = 0
        self._choosing = False  # whether a person may be reaching for some call

    def look(self, view: View, passed_s: float) -> None:
        """Take in the table, this long after the last look."""
        if not self._people:
            return
        self._clock_s = now = self._clock_s + passed_s
        people = [view.seats[number] for number in self._people]
        for seat in people:
            if _has_moved(self._seen.get(seat.number, seat), seat):
                self._moved_at[seat.number] = now
            if not seat.away:
                self._linked_at[seat.number] = now
            self._seen[seat.number] = seat
        here = [seat for seat in people if not (seat.out or seat.away or seat.dozing)]
        able = [seat for seat in here if seat.has_cards]
        if able or not here:
            self._nobody_stranded_at = now
        self.waiting = now - self._nobody_stranded_at < KEPT_WAITING_S and any(
            seat.has_cards and now - self._linked_at[seat.number] < GONE_AFTER_S for seat in people
        )
        self._playing = [it for it in able if now - self._moved_at[it.number] < IDLE_AFTER_S]
        self._pace = min([seat.meets for seat in self._playing], default=0)
        engaged = {number for it in view.seats for to in it.offers for number in (it.number, to)}
        self._choosing = any(it.meet is None and it.number not in engaged for it in self._playing)

    def may_accept(self, mine: Seat, bot: Seat) -> bool:
        """Whether I may meet this other bot. A last card is kept for a meet with a person."""
        last_card = min(mine.pack + len(mine.hand), bot.pack + len(bot.hand)) <= 1
        return not self.waiting or (mine.meets < self._pace and not last_card)

    def may_court(self, mine: Seat, bot: Seat) -> bool:
        """It takes two calls off the table, so it is best done while the people are busy."""
        if self._choosing and self._pace - mine.meets < FAR_BEHIND:
            return False
        return self.may_accept(mine, bot) and self.may_accept(bot, mine)

    def leave_s(self, mine: Seat, person: Seat) -> float:
        """How long I leave this person's call for the other people to answer."""
        others = [seat.meets for seat in self._playing if seat.number != person.number]
        if not others or person.meets < min(others):
            return 0.0
        ahead = max(mine.meets + 1 - min(others), 0)
        return min(ahead * len(others) * HOLD_BACK_S, MAX_HOLD_BACK_S)

    def hesitate_s(self, mine: Seat, suitor: Seat) -> float:
        """How long this person's offer waits, in case a slower person wants my call."""
        return self.leave_s(mine, suitor) if suitor.meets > self._pace else 0.0

    def rest_s(self, mine: Seat) -> float:
        """How long after my last meet I make no call, so as not to invite whom I would put off.

        But somebody who is far behind needs a call to answer.
        """
        if any(seat.meets - self._pace >= FAR_BEHIND for seat in self._playing):
            return min(self.leave_s(mine, seat) for seat in self._playing)
        return max([self.leave_s(mine, seat) for seat in self._playing], default=0.0)


def _has_moved(before: Seat, after: Seat) -> bool:
    """A call or an offer that has merely gone may be another player's doing."""
    return (
        (after.call is not None and after.call != before.call)
        or len(after.offers) > len(before.offers)
        or (after.meets, after.face_down) != (before.meets, before.face_down)
        or (before.dozing and not after.dozing)
    )
