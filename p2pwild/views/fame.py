"""The hall of fame: what people have done in all the games that this computer has records of."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from p2pwild.evening.played import Played, add
from p2pwild.i18n.note import Note
from p2pwild.lobby.roster import Who
from p2pwild.rules.charter import Player, Tally

MAX_FAMOUS = 10


class HallOfFame(Struct, frozen=True):
    """The people with most wins, best first, and the holders of a few records."""

    players: tuple[Player, ...]
    feats: tuple[Note, ...]


def hall_of_fame(games: Iterable[Played]) -> HallOfFame:
    """`games` come newest first. A person is a key and a player id, under their latest name."""
    totals: dict[Who, Player] = {}
    best_score: dict[Who, int] = {}
    eats: Counter[Who] = Counter()
    for game in {game.game: game for game in games}.values():  # a game may have several records
        seats = [it.who for it in game.entrants]
        for who, player in zip(seats, (it.player for it in game.entrants), strict=True):
            if player.kind != "bot" and player.tally.games:
                totals[who] = add(totals[who], player.tally) if who in totals else player
                best_score[who] = max(best_score.get(who, 0), player.tally.points)
        for meet in game.meets:
            for seat, card, other in zip(meet.seats, meet.cards, meet.cards[::-1], strict=True):
                if card.prey is other and game.entrants[seat].player.kind != "bot":
                    eats[seats[seat]] += 1
    ranked = sorted(totals, key=lambda who: _standing(totals[who].tally))
    lies = {who: it.tally.meets - it.tally.honest for who, it in totals.items()}
    feats = []
    for feat, counts in ("score", best_score), ("eats", eats), ("lies", lies):
        holder = max(ranked, key=counts.__getitem__, default=None)
        if holder is not None and counts[holder]:
            values = {"name": totals[holder].name, "number": str(counts[holder])}
            feats.append(Note(f"fame.{feat}", values))
    return HallOfFame(tuple(totals[who] for who in ranked[:MAX_FAMOUS]), tuple(feats))


def _standing(tally: Tally) -> tuple[int, int]:
    return -tally.wins, -tally.points
