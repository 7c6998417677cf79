"""Cheats with cards: packs, calls and releases."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec.structs import replace

from p2pwild.card_protocol.actions import Audit, Body, Call, Offer, PackProof, Release, Withdraw
from p2pwild.rules.cards import PACK_SIZE, Creature
from p2pwild.sim.cheats.cheat import Cheat, Verdict


class SwapCard(Cheat):
    """Calls with one card, then releases another creature in its place."""

    name = "swap-card"
    verdict = "false_card"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release):
            self.attempt()
            creature, salt = self.opening(body.seat, body.slot)
            body = self.release(body.seat, body.meet, body.slot, (creature.predator, salt))
        yield body


class SwapSlot(Cheat):
    """Calls with one card, then releases the other card in its hand."""

    name = "swap-slot"
    verdict = "foul"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release):
            others = [slot for slot in self.seats[body.seat].hand if slot != body.slot]
            if others:
                self.attempt()
                body = self.release(
                    body.seat, body.meet, others[0], self.opening(body.seat, others[0])
                )
        yield body


class StackedPack(Cheat):
    """Commits to a pack with four megalotaurs in it, and no skeevil."""

    name = "stacked-pack"
    verdict: ClassVar[Verdict] = "void"

    def pack(self, cards: list[Creature]) -> list[Creature]:
        self.attempt()
        return [Creature.MEGALOTAUR if card is Creature.SKEEVIL else card for card in cards]


class StackedSideSeat(StackedPack):
    """Stacks only its last seat's pack, and never opens it, so that its first can still win."""

    name = "stacked-side-seat"
    _packs = 0

    def pack(self, cards: list[Creature]) -> list[Creature]:
        self._packs += 1
        return super().pack(cards) if self._packs == len(self._secrets.seats) else cards

    def act(self, body: Body) -> Iterable[Body]:
        if not (isinstance(body, Audit) and body.seat == self._secrets.seats[-1]):
            yield body


class TwoFacedPack(StackedPack):
    """Proves a true pack, but seals the hashes of a stacked one, and plays those."""

    name = "two-faced-pack"
    verdict = "false_card"
    _true_packs: tuple[list[Creature], ...] = ()

    def pack(self, cards: list[Creature]) -> list[Creature]:
        self._true_packs += (cards,)
        return super().pack(cards)

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, PackProof):
            body = self.prove(body.seat, self._true_packs[body.seat - self.seat.number])
        yield body


class NotInHand(Cheat):
    """Calls with a card that it has not drawn, and releases that."""

    name = "not-in-hand"
    verdict = "foul"
    _slot: int | None = None
    _released: int | None = None

    def wrong_slot(self) -> int | None:
        return next(slot for slot in range(PACK_SIZE) if slot not in self.seat.hand)

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Call) and body.seat == self.seat.number:
            self._slot = self.wrong_slot()
            if self._slot is not None:
                body = self.call(body.seat, self._slot, body.sound)
        if not (isinstance(body, Withdraw) and self._slot is not None):
            yield body

    def turn(self, now: float) -> None:
        seat = self.seat
        if self._slot is not None and seat.meet not in (None, self._released) and self.meet:
            self.attempt()
            self._released = self.meet.number
            opening = self.opening(seat.number, self._slot)
            self.say(self.release(seat.number, self.meet.number, self._slot, opening))


class PlayTwice(NotInHand):
    """Plays its first card again and again."""

    name = "play-twice"
    _first: int | None = None

    def wrong_slot(self) -> int | None:
        return None if self._first in self.seat.hand else self._first

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Release) and body.seat == self.seat.number and self._first is None:
            self._first = body.slot
        return super().act(body)


class TwoMeets(Cheat):
    """Once in a meet, calls with its other card and offers to meet everybody else."""

    name = "two-meets"
    _tried: int | None = None

    def turn(self, now: float) -> None:
        if self.seat.meet not in (None, self._tried):
            self._tried = self.seat.meet
            self.court_everybody()

    def court_everybody(self) -> None:
        self.attempt()
        me = self.seat
        for other in self.seats:
            if other.number != me.number:
                call, number = other.call, self.next_number
                sound = call.sound if call else Creature.SNERLEP
                self.say(self.call(me.number, me.hand[-1] if me.hand else 0, sound))
                self.say(Offer(me.number, number, other.number, call.id if call else 0))


class MeetAfterSunset(TwoMeets):
    """Calls and offers after the game has ended."""

    name = "after-sunset"

    def turn(self, now: float) -> None:
        pass

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Audit):
            self.court_everybody()
        yield body


class SkipAudit(Cheat):
    """Never opens its pack at the end."""

    name = "skip-audit"
    verdict = "unaudited"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Audit):
            self.attempt()
        else:
            yield body


class OtherObjective(Cheat):
    """Opens another secret at the audit, to claim a better Objective."""

    name = "other-objective"
    verdict = "false_objective"

    def act(self, body: Body) -> Iterable[Body]:
        if isinstance(body, Audit):
            self.attempt()
            body = replace(body, objective=body.objective[::-1])
        yield body
