"""A table's match, as one peer has it: its games, its standings, and the bench's scores.

A match is a set of games, so peers bring each other up to date by passing on those that another
lacks. A peer counts a game that it saw from its own log, and takes the table's word for the rest.
"""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from p2pwild.card_protocol.public import PublicGame
from p2pwild.evening.tallies import add, earned
from p2pwild.lobby.match_report import (
    MATCH_NUMBERS,
    MAX_GAMES,
    MAX_GAMES_TOLD,
    MAX_GUESSERS,
    TAG_BYTES,
    Entrant,
    Guessed,
    MatchReport,
    Played,
    Shown,
)
from p2pwild.lobby.presence import Presence
from p2pwild.lobby.roster import Who
from p2pwild.rules.charter import MAX_COUNT, Player, Tally


class Guesser(Struct, frozen=True):
    """Somebody who has guessed from the bench, and their score."""

    key: bytes
    player: Player
    score: Guessed


class SavedMatch(Struct, frozen=True):
    """A match, as it is stored."""

    number: Annotated[int, Meta(ge=0, lt=MATCH_NUMBERS)] = 0
    games: Annotated[tuple[Played, ...], Meta(max_length=MAX_GAMES)] = ()
    ended: bool = False
    begun: bytes = b""
    guessers: tuple[Guesser, ...] = ()


def played(table: PublicGame) -> Played:
    """What a match keeps of a finished game."""
    charter = table.charter
    entrants = tuple(
        Entrant(charter.keys[peer], replace(player, tally=gain))
        for peer, player, gain in zip(charter.owners, charter.players, earned(table), strict=True)
    )
    meets = tuple(
        Shown(met.seats, met.call, (a, b))
        for met in table.board.history
        for a, b in [met.cards]
        if a and b and met.outcome != "forfeit"
    )
    return Played(table.game[:TAG_BYTES], entrants, meets)


def standings(games: Iterable[Played]) -> dict[Who, Player]:
    """Everybody who has played, with their totals: by wins, and then by points."""
    found: dict[Who, Player] = {}
    for game in games:
        for it in game.entrants:
            before = found.get(who := (it.key, it.player.id))
            found[who] = add(it.player, before.tally if before else Tally())
    ranked = sorted(found, key=lambda who: (-found[who].tally.wins, -found[who].tally.points, who))
    return {who: found[who] for who in ranked if found[who].tally.games}


class Match:
    """Owns the games of one table's present match, and the scores of those who guessed in it."""

    def __init__(self, me: bytes, saved: SavedMatch | None = None) -> None:
        self._me = me
        self._load(saved or SavedMatch())

    def _load(self, saved: SavedMatch) -> None:
        self.number = saved.number
        self.games = {game.game: game for game in saved.games}
        self.ended = saved.ended
        self.guessers = {(it.key, it.player.id): it for it in saved.guessers}
        self._begun = saved.begun  # the game on now, which will count in this match

    @property
    def saved(self) -> SavedMatch:
        games, guessers = tuple(self.games.values()), tuple(self.guessers.values())
        return SavedMatch(self.number, games, self.ended, self._begun, guessers)

    def is_over(self, wins_needed: int) -> bool:
        leader = next(iter(standings(self.games.values()).values()), None)
        if leader is None:
            return False
        return self.ended or len(self.games) == MAX_GAMES or 0 < wins_needed <= leader.tally.wins

    def begin(self, game: bytes, wins_needed: int) -> None:
        """This peer plays in a game, which opens the next match if this one is over."""
        if game != self._begun and self.is_over(wins_needed):
            self._load(SavedMatch((self.number + 1) % MATCH_NUMBERS))
        self.watch(game)

    def watch(self, game: bytes) -> None:
        self._begun = game

    def end(self) -> None:
        self.ended = True

    def count(self, table: PublicGame) -> None:
        if table.game == self._begun:
            self._enter(played(table))

    def take_back(self, game: bytes) -> None:
        """It stays listed, so that nobody tells it again."""
        if (tag := game[:TAG_BYTES]) in self.games:
            self.games[tag] = Played(tag)

    def score_guess(self, player: Player, right: bool) -> None:
        before = self.guessers.get((self._me, player.id))
        score = before.score if before else Guessed()
        if score.made < MAX_COUNT:
            self._enter_guesser(self._me, player, Guessed(score.right + right, score.made + 1))

    def hear(self, presence: Presence) -> None:
        report = presence.match
        if report is None or (report.number - self.number) % MATCH_NUMBERS >= MATCH_NUMBERS // 2:
            return
        if report.number != self.number:
            same_game = presence.playing == self._begun
            self._load(SavedMatch(report.number, begun=self._begun if same_game else b""))
        self.ended |= report.ended and bool(report.games)
        for game in report.told:
            if game.game not in self.games:
                self._enter(game)
        for player in presence.players:
            score = report.guessed.get(player.id)
            if score and score.right <= score.made:
                self._enter_guesser(presence.key, player, score)

    def report(self, others: Iterable[Presence]) -> MatchReport:
        """It tells each of these peers one game that they lack, until they lack none."""
        told = {}
        for report in (it.match for it in others if it.match and it.match.number == self.number):
            if lacked := next((tag for tag in self.games if tag not in report.games), None):
                told[lacked] = self.games[lacked]
        return MatchReport(
            self.number,
            tuple(self.games),
            self.ended,
            tuple(told.values())[:MAX_GAMES_TOLD],
            {player: it.score for (key, player), it in self.guessers.items() if key == self._me},
        )

    def _enter(self, game: Played) -> None:
        if game.game in self.games or len(self.games) < MAX_GAMES:
            self.games[game.game] = game

    def _enter_guesser(self, key: bytes, player: Player, score: Guessed) -> None:
        if (key, player.id) in self.guessers or len(self.guessers) < MAX_GUESSERS:
            self.guessers[key, player.id] = Guesser(key, replace(player, tally=Tally()), score)
