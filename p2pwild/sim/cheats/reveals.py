"""Cheats on the reveal: to see the other card, and keep one's own hidden."""

from collections.abc import Iterable

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Body, Flip, Release
from p2pwild.consensus.messages import Message
from p2pwild.sim.cheats.cheat import Cheat


class NeverRelease(Cheat):
    """Locks a meet, lets its partner release, and does not. It tries this twice."""

    name = "never-release"
    verdict = "foul"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release) and self.attempts < 2:
            self.attempt()
        else:
            yield body


class GarbageToAll(Cheat):
    """Releases shares that nobody can open."""

    name = "garbage-to-all"
    verdict = "false_card"

    def victims(self) -> list[int]:
        return self.others

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release) and body.parcel:
            self.attempt()
            spoilt = (e[::-1] if p in self.victims() else e for p, e in enumerate(body.parcel))
            body = replace(body, parcel=tuple(spoilt))
        yield body


class GarbageToOne(GarbageToAll):
    """Spoils one peer's share. That goes unseen until that peer's key is among the first."""

    name = "garbage-to-one"

    def victims(self) -> list[int]:
        return self.others[:1]


class PeekAndWithhold(Cheat):
    """Waits to see its partner's card, and never flips its own. It tries this three times."""

    name = "peek-and-withhold"

    def act(self, body: Body) -> Iterable[Body]:
        mine = isinstance(body, Flip) and body.meet == self.seat.meet
        if mine and self.attempts < 3 and self._in_last_round():
            self.attempt()
        else:
            yield body

    def _in_last_round(self) -> bool:
        table = self._game.table
        return self.meet is not None and table.meets[self.meet.number].last_round


class PeekAndVanish(PeekAndWithhold):
    """Waits to see its partner's card, and then falls silent for good."""

    name = "peek-and-vanish"
    verdict = "unaudited"

    def send(self, to: int, message: Message) -> Iterable[Message]:
        if not self.seen:
            yield message


class FalseFlip(Cheat):
    """Publishes a flip key that is not the one that it committed to."""

    name = "false-flip"
    verdict = "false_flip"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Flip):
            self.attempt()
            body = replace(body, value=body.value[::-1])
        yield body
