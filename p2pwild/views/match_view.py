"""A table's match as screens show it: the standings, what is at stake, and the finale."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from p2pwild.evening.ledger import Chain
from p2pwild.evening.played import has_champion, standings
from p2pwild.i18n.note import Note
from p2pwild.lobby.roster import Who
from p2pwild.node.node import Node
from p2pwild.rules.charter import Player
from p2pwild.views.awards import awards, nemeses
from p2pwild.views.snapshot import Finale, GuessRow, MatchRow, MatchView


def match_view(node: Node) -> MatchView | None:
    if not node.lobby.seated:
        return None
    evening, lobby = node.evening, node.lobby
    here, me, wins = lobby.roster.everybody, node.identity.key, lobby.me.setting.match_wins

    def as_now(who: Who, player: Player) -> Player:
        return replace(player, name=here.get(who, player).name)

    chain, tip, unsettled = evening.chain, evening.follower.tip, bool(evening.awaited)
    games = chain.counted(skip=unsettled, match_only=True)
    over = not unsettled and (
        chain.match_is_won or (evening.ended and evening.follower.proposal == tip)
    )
    if (opening := evening.opening_match).games:
        games = list(opening.games)
        over = opening.ended or has_champion(games, wins)
    on = node.session.game if node.session else None
    if on and (node.running or evening.follower.expects(on.id)):
        terms = on.table.charter.terms
        if terms.previous == tip:
            games, over = [] if terms.begins else games, False  # the next game is on
    players = {who: as_now(who, it) for who, it in standings(games).items()}
    ranks = [(it.tally.wins, it.tally.points) for it in players.values()]
    rows = tuple(
        MatchRow(it, 1 + ranks.index(rank), who[0] == me, who not in here)
        for (who, it), rank in zip(players.items(), ranks, strict=True)
    )
    guessers = sorted(evening.guessers.values(), key=lambda it: (-it.right, it.made))
    bench = tuple(
        GuessRow(as_now((me, it.player.id), it.player), it.right, it.made, True) for it in guessers
    ) or tuple(GuessRow(it.player, it.score.right, it.score.made, False) for it in opening.guessers)
    if over and rows:
        finale = Finale(_tie(rows), awards(games, players), nemeses(games, players))
        return MatchView(wins, len(games), rows, (), bench, finale)
    stakes = (*_stakes(rows, wins, len(games) + 1), *_stopped(chain))
    ending = tuple(
        lobby.roster.name_of(it) for it in lobby.roster.here if it.ends and it.tip == tip
    )
    return MatchView(wins, len(games), rows, stakes, bench, None, ending)


def _stopped(chain: Chain) -> Iterator[Note]:
    """Silence can void a game, so the match shows whose it was, and how the game stood."""
    for game in (it for it in chain.chapters[:1] if it.silent):
        names = (it.player.name for it in game.played.entrants)
        scores = ", ".join(f"{name} ({n})" for name, n in zip(names, game.scores, strict=True))
        yield Note("match.stopped", {"names": ", ".join(game.silent), "scores": scores})


def _names(rows: Sequence[MatchRow]) -> str:
    return ", ".join(row.player.name for row in rows)


def _stakes(rows: Sequence[MatchRow], wins: int, game: int) -> tuple[Note, ...]:
    if not wins:
        return (Note("match.stakes.endless", {"game": str(game)}),)
    stakes = Note("match.stakes", {"game": str(game), "count": str(wins)})
    close = [row for row in rows if row.player.tally.wins >= max(1, wins - 1) and not row.gone]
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
