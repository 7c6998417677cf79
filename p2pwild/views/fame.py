"""The hall of fame: what people have done in all the games that this computer has records of."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from p2pwild.evening.tallies import add
from p2pwild.i18n.note import Note
from p2pwild.lobby.match_report import Played
from p2pwild.rules.charter import Player, Tally
from p2pwild.rules.text import folded

MAX_FAMOUS = 10


class HallOfFame(Struct, frozen=True):
    """The people with most wins, best first, and the holders of a few records."""

    players: tuple[Player, ...]
    feats: tuple[Note, ...]


def hall_of_fame(games: Iterable[Played]) -> HallOfFame:
    """`games` come newest first. People go by name, since a guest's key lasts one evening."""
    totals: dict[str, Player] = {}
    best_score: dict[str, int] = {}
    eats: Counter[str] = Counter()
    for game in {game.game: game for game in games}.values():  # a game may have several records
        names = [folded(it.player.name) for it in game.entrants]
        for name, player in zip(names, (it.player for it in game.entrants), strict=True):
            if player.kind != "bot" and player.tally.games:
                totals[name] = add(totals[name], player.tally) if name in totals else player
                best_score[name] = max(best_score.get(name, 0), player.tally.points)
        for meet in game.meets:
            for seat, card, other in zip(meet.seats, meet.cards, meet.cards[::-1], strict=True):
                if card.prey is other and game.entrants[seat].player.kind != "bot":
                    eats[names[seat]] += 1
    ranked = sorted(totals, key=lambda name: _standing(totals[name].tally))
    lies = {name: it.tally.meets - it.tally.honest for name, it in totals.items()}
    feats = []
    for feat, counts in ("score", best_score), ("eats", eats), ("lies", lies):
        holder = max(ranked, key=counts.__getitem__, default=None)
        if holder is not None and counts[holder]:
            values = {"name": totals[holder].name, "number": str(counts[holder])}
            feats.append(Note(f"fame.{feat}", values))
    return HallOfFame(tuple(totals[name] for name in ranked[:MAX_FAMOUS]), tuple(feats))


def _standing(tally: Tally) -> tuple[int, int]:
    return -tally.wins, -tally.points
