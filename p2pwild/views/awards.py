"""The finale's awards, worked out from the meets of a match's games."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from p2pwild.evening.played import Played
from p2pwild.i18n.note import Note
from p2pwild.lobby.roster import Who
from p2pwild.rules.cards import Creature
from p2pwild.rules.charter import Player
from p2pwild.views.snapshot import Award, Nemesis


class _Side(NamedTuple):
    """One meet, as one of its two players had it."""

    who: Who
    other: Who
    call: Creature
    card: Creature
    other_card: Creature

    @property
    def lied(self) -> bool:
        return self.card is not self.call

    @property
    def eaten(self) -> bool:
        return self.other_card.prey is self.card

    @property
    def mated(self) -> bool:
        return self.card is self.other_card is self.call

    @property
    def double_crossed(self) -> bool:
        """It ate a hunter of the creature that both had called."""
        return self.card.prey is self.other_card is self.call.predator


def _sides(games: Iterable[Played], players: Mapping[Who, Player]) -> Iterator[_Side]:
    for game in games:
        seats = [(it.key, it.player.id) for it in game.entrants]
        for meet in game.meets:
            (a, b), (first, second) = (seats[seat] for seat in meet.seats), meet.cards
            if a in players and b in players:
                yield _Side(a, b, meet.call, first, second)
                yield _Side(b, a, meet.call, second, first)


def awards(games: Iterable[Played], players: Mapping[Who, Player]) -> tuple[Award, ...]:
    """One that nobody has earned is left out. `players` are in order of their standing."""
    sides = list(_sides(games, players))
    meets = Counter(it.who for it in sides)
    lies = Counter(it.who for it in sides if it.lied)
    truths = meets - lies
    duped = Counter(it.who for it in sides if it.eaten and not it.lied)
    found = []
    if lies:
        liar = max(players, key=lambda who: (lies[who], -meets[who]))
        counts = {"count": str(lies[liar]), "meets": str(meets[liar])}
        found.append(Award("liar", players[liar], Note("award.liar.text", counts)))
    if truths:
        trusting = max(players, key=lambda who: (duped[who], truths[who], -meets[who]))
        note = Note("award.trusting.text", {"count": str(duped[trusting])})
        if not duped[trusting]:
            note = Note("award.trusting.safe", {"count": str(truths[trusting])})
        found.append(Award("trusting", players[trusting], note))
    return (*found, *_best_double_cross(sides, players))


def _best_double_cross(sides: list[_Side], players: Mapping[Who, Player]) -> Iterator[Award]:
    """That of the oldest friend, by how often the two had mated. Then the later, the better."""
    mated: Counter[tuple[Who, Who]] = Counter()
    best: tuple[int, _Side] | None = None
    for it in sides:
        mated[it.who, it.other] += it.mated
        if it.double_crossed and (best is None or mated[it.who, it.other] >= best[0]):
            best = mated[it.who, it.other], it
    if best:
        times, it = best
        key = "award.double_cross.friend" if times else "award.double_cross.text"
        note = Note(key, {"other": players[it.other].name})
        yield Award("double_cross", players[it.who], note, (it.card, it.other_card))


def nemeses(games: Iterable[Played], players: Mapping[Who, Player]) -> tuple[Nemesis, ...]:
    """Whoever ate each player most often. Of equals, whoever stands higher."""
    eaten = Counter((it.who, it.other) for it in _sides(games, players) if it.eaten)
    found = []
    for who, player in players.items():
        worst = max(players, key=lambda other: eaten[who, other])
        times = eaten[who, worst]
        found.append(Nemesis(player, players[worst] if times else None, times))
    return tuple(found)
