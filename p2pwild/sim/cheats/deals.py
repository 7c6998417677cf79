"""Cheats on the deal: commitments, the seed and cuts."""

from collections.abc import Iterable

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Body, Commit, Cut, Seed
from p2pwild.sim.cheats.cheat import Cheat

LATE_BY_S = 7.0


class UnusableKeys(Cheat):
    """Commits to low-order flip keys, to which nobody could encrypt a share."""

    name = "unusable-keys"
    verdict = "void"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Commit):
            self.attempt()
            body = replace(body, flip_keys=(*body.flip_keys[:-1], bytes(32)))
        yield body


class FalseSeed(Cheat):
    """Opens another part of the table seed than the one that it committed to."""

    name = "false-seed"
    verdict = "void"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Seed):
            self.attempt()
            body = Seed(body.value[::-1])
        yield body


class FalseCut(Cheat):
    """Cuts with a value of its choosing, to pick another player's draw."""

    name = "false-cut"
    verdict = "false_cut"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Cut) and self.phase == "playing":
            self.attempt()
            body = Cut(tuple((seat, draw, value[::-1]) for seat, draw, value in body.cuts))
        yield body


class WithholdCut(Cheat):
    """Never cuts, so that other players cannot draw."""

    name = "withhold-cut"
    verdict = "away"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Cut):
            self.attempt()
        else:
            yield body


class LateCut(Cheat):
    """Sits on its first cut until the draw has been cut by another, then sends it after all."""

    name = "late-cut"
    verdict = "away"
    _held: Cut | None = None
    _since: float | None = None
    _sent = False

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Cut) and not self._sent:
            self.attempt()
            self._held = self._held or body
        else:
            yield body

    def turn(self, now: float) -> None:
        if self._held and not self._sent:
            self._since = self._since or now
            if self.seat.away or now > self._since + LATE_BY_S:
                self._sent = True
                self.say(self._held)


class Starve(Cheat):
    """Keeps its cuts back until no rival has a card left in hand, and plays on meanwhile."""

    name = "starve"
    verdict = "away"
    _held: tuple[Cut, ...] = ()

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Cut) and self.phase == "playing":
            self.attempt()
            self._held += () if body in self._held else (body,)
        else:
            yield body

    def turn(self, now: float) -> None:
        rivals = (seat for seat in self.seats if seat.number not in self._secrets.seats)
        if not any(seat.hand and not seat.out for seat in rivals):
            held, self._held = self._held, ()
            for cut in held:
                self.say(cut)
