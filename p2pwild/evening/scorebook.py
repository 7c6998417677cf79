"""An evening's totals, for everybody who has played in it, whether or not they are still here."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import astuple, replace

from p2pwild.card_protocol.public import PublicGame
from p2pwild.evening.tallies import add, earned
from p2pwild.lobby.presence import MAX_SCORES_TOLD, MAX_UNSCORED, Presence, Scores
from p2pwild.lobby.roster import Who
from p2pwild.rules.cards import MAX_SEATS, PACK_SIZE
from p2pwild.rules.charter import MAX_POINTS, Player, Tally

MAX_OTHERS = 256  # other peers' players; past it, the first to be listed is forgotten
MAX_GAMES_KEPT = 32  # whose scores can still be told to a peer that missed their end
_MOST = Tally(1, 1, 2 * PACK_SIZE * MAX_SEATS + MAX_POINTS, PACK_SIZE, PACK_SIZE)  # in one game


class Unscored(Struct, frozen=True):
    """A game whose end this peer did not see: its peers, and this one's players in it."""

    game: bytes
    keys: tuple[bytes, ...]
    players: tuple[Player, ...]


class SavedScores(Struct, frozen=True):
    """A scorebook, as it is stored."""

    players: tuple[tuple[bytes, Player], ...] = ()  # own ones under no key, since that may change
    games: tuple[tuple[Scores, ...], ...] = ()
    unscored: tuple[Unscored, ...] = ()


class Scorebook:
    """Owns the totals, the latest games that they count, and the games still to be counted."""

    def __init__(self, me: bytes, saved: SavedScores | None = None) -> None:
        saved = saved or SavedScores()
        self.players: dict[Who, Player] = {(key or me, it.id): it for key, it in saved.players}
        self._me = me
        self._games = {scores[0].game: scores for scores in saved.games if scores}
        self._unscored = {it.game: it for it in saved.unscored[-MAX_UNSCORED:]}

    @property
    def saved(self) -> SavedScores:
        players = tuple(
            (b"" if key == self._me else key, player) for (key, _), player in self.players.items()
        )
        return SavedScores(players, tuple(self._games.values()), tuple(self._unscored.values()))

    @property
    def unscored(self) -> tuple[bytes, ...]:
        return tuple(self._unscored)

    def with_totals(self, player: Player) -> Player:
        """One of this peer's own players."""
        known = self.players.get((self._me, player.id))
        return replace(player, tally=known.tally) if known else player

    def count(self, table: PublicGame) -> None:
        """Add a finished game, once however often it is resumed and finished again."""
        if table.game in self._games:
            return
        by_seat, scores = iter(earned(table)), []
        for member in table.charter.members:
            gains = {player.id: next(by_seat) for player in member.players}
            scores.append(Scores(table.game, member.key, gains))
            for player in member.players:
                before = self.with_totals(player) if member.key == self._me else player
                self._enter(member.key, add(before, gains[player.id]))
        self._mark_counted(table.game, tuple(scores))

    def take_back(self, game: bytes) -> None:
        """Undo a game that turned out to have forked."""
        for scores in self._games.pop(game, ()):
            for player, gain in scores.earned.items():
                if known := self.players.get((scores.key, player)):
                    self._enter(scores.key, add(known, gain, -1))

    def expect(self, table: PublicGame) -> None:
        """Ask the others for the scores of a game that they may have finished without this peer."""
        charter = table.charter
        me = charter.keys.index(self._me)
        if len(charter.keys) > 1 and not table.has_left(me) and table.game not in self._games:
            self._unscored[table.game] = Unscored(
                table.game, charter.keys, charter.members[me].players
            )
            self._unscored = dict(list(self._unscored.items())[-MAX_UNSCORED:])

    def follow(self, own: Iterable[Player]) -> None:
        """Keep up with the names and colours of this peer's own players."""
        for player in own:
            self._enter(self._me, self.with_totals(player))

    def hear(self, presence: Presence) -> None:
        """Take in what a peer says of its players' totals, and of games that this one missed."""
        settled = not presence.playing and not presence.unscored
        for player in presence.players:
            known = self.players.get((presence.key, player.id))
            if known is None:
                if len(self.players) < MAX_OTHERS:
                    self._enter(presence.key, player)
            else:
                ahead = player.tally.games - known.tally.games
                newer = ahead > 0 or (ahead < 0 and settled)
                self._enter(presence.key, player if newer else replace(player, tally=known.tally))
        for scores in presence.scores:
            missed = self._unscored.get(scores.game)
            if missed and scores.key == self._me and presence.key in missed.keys:
                self._count_late(missed, scores)

    def answers(self, presences: Iterable[Presence]) -> tuple[Scores, ...]:
        """The scores that these peers lack."""
        return tuple(
            scores
            for presence in presences
            for game in (*presence.unscored, presence.playing)
            for scores in self._games.get(game or b"", ())
            if scores.key == presence.key
        )[:MAX_SCORES_TOLD]

    def disputes(self, presence: Presence) -> list[Player]:
        """A peer's players whose totals are not those that this one saw them earn."""
        return [
            player
            for player in presence.players
            if (seen := self.players.get((presence.key, player.id)))
            and seen.tally.games == player.tally.games
            and seen.tally != player.tally
        ]

    def _count_late(self, missed: Unscored, scores: Scores) -> None:
        gains = [scores.earned.get(player.id, Tally()) for player in missed.players]
        if all(a <= b for it in gains for a, b in zip(astuple(it), astuple(_MOST), strict=True)):
            self._mark_counted(missed.game, (scores,))
            for player, gain in zip(missed.players, gains, strict=True):
                self._enter(self._me, add(self.with_totals(player), gain))

    def _mark_counted(self, game: bytes, scores: tuple[Scores, ...]) -> None:
        self._games = dict([*self._games.items(), (game, scores)][-MAX_GAMES_KEPT:])
        self._unscored.pop(game, None)

    def _enter(self, key: bytes, player: Player) -> None:
        if not player.tally.games:
            self.players.pop((key, player.id), None)
            return
        self.players[key, player.id] = player
        if len(self.players) > MAX_OTHERS:
            others = [who for who in self.players if who[0] != self._me]
            for who in others[:-MAX_OTHERS]:
                del self.players[who]
