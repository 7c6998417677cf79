"""A table's match as screens show it: the standings, what is at stake, and the finale."""

from collections.abc import Sequence

from msgspec.structs import replace

from p2pwild.evening.match import standings
from p2pwild.i18n.note import Note
from p2pwild.lobby.roster import Who
from p2pwild.node.node import Node
from p2pwild.rules.charter import Player
from p2pwild.views.awards import awards, nemeses
from p2pwild.views.snapshot import Finale, GuessRow, MatchRow, MatchView


def match_view(node: Node) -> MatchView | None:
    if not node.lobby.seated:
        return None
    match, wins = node.evening.match, node.lobby.setting.match_wins
    here, me = node.lobby.roster.everybody, node.identity.key

    def as_now(who: Who, player: Player) -> Player:
        return replace(player, name=here.get(who, player).name)

    games = [game for game in match.games.values() if game.entrants]
    players = {who: as_now(who, it) for who, it in standings(games).items()}
    ranks = [(it.tally.wins, it.tally.points) for it in players.values()]
    rows = tuple(
        MatchRow(it, 1 + ranks.index(rank), who[0] == me, who not in here)
        for (who, it), rank in zip(players.items(), ranks, strict=True)
    )
    guessers = sorted(match.guessers.items(), key=lambda it: (-it[1].score.right, it[1].score.made))
    bench = tuple(
        GuessRow(as_now(who, it.player), it.score.right, it.score.made, who[0] == me)
        for who, it in guessers
    )
    if match.is_over(wins):
        finale = Finale(_tie(rows), awards(games, players), nemeses(games, players))
        return MatchView(wins, len(games), rows, (), bench, finale)
    return MatchView(wins, len(games), rows, _stakes(rows, wins, len(games) + 1), bench, None)


def _names(rows: Sequence[MatchRow]) -> str:
    return ", ".join(row.player.name for row in rows)


def _stakes(rows: Sequence[MatchRow], wins: int, game: int) -> tuple[Note, ...]:
    if not wins:
        return (Note("match.stakes.endless", {"game": str(game)}),)
    stakes = Note("match.stakes", {"game": str(game), "count": str(wins)})
    close = [row for row in rows if 0 < row.player.tally.wins == wins - 1 and not row.gone]
    return (stakes, Note("match.point", {"names": _names(close)})) if close else (stakes,)


def _tie(rows: Sequence[MatchRow]) -> Note | None:
    """How the first place was decided, if not by wins alone."""
    first = rows[0].player.tally
    level = [row for row in rows if row.player.tally.wins == first.wins]
    if len(level) == 1:
        return None
    if level[1].rank == 1:
        return Note("match.tie.shared", {"names": _names([it for it in level if it.rank == 1])})
    points = {"points": str(first.points), "other": str(level[1].player.tally.points)}
    return Note("match.tie", {"names": _names(level), "name": level[0].player.name, **points})
