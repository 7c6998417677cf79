"""A game's events as sentences, in the second person for the seat that hears them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from p2pwild.rules import events as ev
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Player


@dataclass(frozen=True)
class EventWording:
    """Words events for one listener: seat `me` of these players, or with None a spectator."""

    say: Callable[..., str]
    join: Callable[[Sequence[str]], str]
    players: Sequence[Player]
    me: int | None

    def news(self, event: ev.Event) -> str | None:
        """The events that change the game."""
        match event:
            case ev.Began():
                return self.say("tell.begin")
            case ev.Met(outcome="avoid"):
                return f"{self._met(event)} {self.reason(event)}"
            case ev.Met():
                return self._met(event)
            case ev.FaceDown(seat, why, card):
                return self._about(why, [seat], card=self._creature(card))
            case ev.WentAway(seats, duty):
                return self._about("away", seats, duty=self.say(f"duty.{duty}"))
            case ev.CameBack(seats):
                return self._about("back", seats)
            case ev.Dozed(seat, dozing):
                return self._about("doze" if dozing else "wake", [seat])
            case ev.Paused(seat, paused):
                return self._about("pause" if paused else "play_on", [seat])
            case ev.Left(seat):
                return self._about("leave", [seat])
            case ev.Expelled(seats, why):
                return self._about("expelled", seats, offence=self.say(f"offence.{why}"))
            case ev.Ended("sunset", seats) if seats:
                return self._about("sunset", seats)
            case ev.Ended(ending):
                return self.say(f"ending.{ending}.text")
            case ev.Result(winners=winners, scores=scores) if winners:
                key = "win" if len(winners) == 1 else "shared_win"
                return self._about(key, winners, score=scores[winners[0]])
            case ev.Result():
                return self.say("tell.no_winner")
        return None

    def chatter(self, event: ev.Event) -> str | None:
        """The events that a table shows at a glance, for whoever cannot see one."""
        match event:
            case ev.Started(names=names):
                return self.say("tell.start", names=self.join(names))
            case ev.Seeded():
                return self.say("tell.seed")
            case ev.Readied(seat):
                return self._about("ready", [seat])
            case ev.Called(seat, call):
                return self._about("call", [seat], sound=self.say(f"sound.{call}"))
            case ev.Withdrew(seat):
                return self._about("withdraw", [seat])
            case ev.Offered(seat, to):
                return self._between("offer", seat, to)
            case ev.Locked(seats=seats):
                return self._about("lock", seats)
        return None

    def reason(self, met: ev.Met) -> str:
        if met.outcome != "avoid":
            return self._met(met)
        liars = [seat for seat, card in zip(met.seats, met.cards, strict=True) if card != met.call]
        if len(liars) == 1:
            return self._about("avoid.one_lied", liars)
        return self.say(f"tell.avoid.{'twins' if len(set(met.cards)) == 1 else 'both_lied'}")

    def _met(self, met: ev.Met) -> str:
        # Side `a` is the one that takes the cards, or else the listener's.
        leader = self.me if met.taker is None else met.taker
        a, b = (1, 0) if met.seats[1] == leader else (0, 1)
        card = met.cards[a]
        kind: str = met.outcome
        if kind == "forfeit" and met.taker is None:
            return self.say("tell.void", names=self._names(met.seats))
        if kind == "eat" and card is met.call:
            kind = "eat_honest"
        elif kind == "eat" and card is met.call.predator.predator:
            kind = "double_cross"
        return self._between(
            kind,
            met.seats[a],
            met.seats[b],
            call=self.say(f"call.{met.call}"),
            card=self._creature(card),
            other_card=self._creature(met.cards[b]),
        )

    def _about(self, key: str, seats: Sequence[int], **values: object) -> str:
        """Verbs agree with their subject, so a text may have a `.you` and a `.many` form."""
        form = ".many" if len(seats) > 1 else ".you" if self.me in seats else ""
        names = self._names(seats)
        text = self.say(f"tell.{key}{form}", name=names, names=names, **values)
        return text[0].upper() + text[1:] if self.me in seats else text

    def _between(self, key: str, seat: int, other: int, **values: object) -> str:
        form = ".you" if seat == self.me else ".to_you" if other == self.me else ""
        name, other_name = self.players[seat].name, self.players[other].name
        return self.say(f"tell.{key}{form}", name=name, other=other_name, **values)

    def _names(self, seats: Sequence[int]) -> str:
        mine = [self.say("tell.you")] if self.me in seats else []
        return self.join(mine + [self.players[seat].name for seat in seats if seat != self.me])

    def _creature(self, card: Creature | None) -> str:
        return self.say(f"creature.{card or 'unknown'}")
