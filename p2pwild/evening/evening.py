"""An evening: all that outlasts one game, and is stored so that it outlasts the process too."""

import math
from collections.abc import Callable, Iterable
from typing import Annotated

from msgspec import Meta, Struct

from p2pwild.card_protocol.public import PublicGame
from p2pwild.crypto.encoding import Bytes32
from p2pwild.evening.bulletin import Bulletin
from p2pwild.evening.local_players import OWNER, Bots, LocalPlayers, SavedPeople
from p2pwild.evening.match import Match, SavedMatch
from p2pwild.evening.scorebook import SavedScores, Scorebook
from p2pwild.evening.tickets import tickets_after_game, tickets_on_arrival
from p2pwild.i18n.note import Note
from p2pwild.lobby.lobby import Lobby, Remembered, setting_hash
from p2pwild.lobby.presence import MAX_KEYS_LISTED, Party, Presence, Setting, Tickets
from p2pwild.net.token_bucket import Rate, TokenBucket
from p2pwild.rules.charter import Player, Title
from p2pwild.rules.text import folded

KEEP_PLACES_S = 60.0  # for a peer that has left the table, perhaps by a slip of the finger
MAX_TABLES_KEPT = 8
MAX_OUTDATED = 32
SAVES = Rate(2, 30)  # so that another peer's changes cannot keep this one's disk busy


class KeptTable(Struct, frozen=True):
    """A table as this peer last had it."""

    name: Title
    setting: Setting
    left_off: Annotated[tuple[Bytes32, ...], Meta(max_length=MAX_KEYS_LISTED)] = ()
    tickets: Tickets = {}
    bots: Bots = ()
    outdated: tuple[bytes, ...] = ()  # the hashes of settings that this one has replaced
    match: SavedMatch = SavedMatch()


class SavedEvening(Struct, frozen=True):
    """An evening, as it is stored."""

    id: str
    people: SavedPeople
    scores: SavedScores
    tables: tuple[KeptTable, ...]  # the latest is last
    at_table: bool


class Evening:
    """Owns the scorebook, the match, the announcements, and each table that this peer has sat at.

    It reads the lobby and never writes to it: what it has to say is in `party`. This much is all
    that a bot's peer needs. A person's has a `SharedEvening`.
    """

    def __init__(
        self, lobby: Lobby, players: LocalPlayers, entropy: Callable[[int], bytes]
    ) -> None:
        self.id = ""
        self.version = 0  # rises whenever the totals or the match may have changed
        self.scores = Scorebook(lobby.me.key)
        self.match = Match(lobby.me.key)
        self.bulletin = Bulletin(lobby.me)
        self._lobby = lobby
        self._players = players
        self._entropy = entropy
        self._practice_scores = Scorebook(lobby.me.key)
        self._tables: dict[str, KeptTable] = {}
        self._tickets: Tickets = {}

    @property
    def book(self) -> Scorebook:
        """The one that counts at the present table. Practice is no part of the evening."""
        return self._practice_scores if self._lobby.practice else self.scores

    @property
    def last_table(self) -> str:
        return self._lobby.me.table or next((it.name for it in reversed(self._tables.values())), "")

    @property
    def own_players(self) -> list[Player]:
        """All of this peer's who have totals, even if they have left."""
        me = self._lobby.me.key
        return [it for (key, _), it in self.scores.players.items() if key == me]

    @property
    def party(self) -> Party:
        players = self._players
        # Whoever goes off to practise does not wait for guests who have put their phones away.
        absent = players.dozing - {OWNER} if self._lobby.practice else set()
        return Party(
            tuple(map(self.book.with_totals, players.all)),
            {id: ticket for id, ticket in self._tickets.items() if id in players},
            tuple(sorted(players.sitting_out | absent)),
            tuple(sorted(players.dozing)),
            self.scores.unscored,
            (),
            None,
        )

    @property
    def match_is_over(self) -> bool:
        return self.match.is_over(self._lobby.me.setting.match_wins)

    # What only a `SharedEvening` does

    def hear(self, now: float) -> None:
        """Take in what the other peers say."""

    def unsaved(self, now: float, urgent: bool = False) -> SavedEvening | None:
        """The evening, if it is to be stored now."""
        return None

    # Coming and going

    def restore(self, saved: SavedEvening) -> None:
        self.id, self.scores = saved.id, Scorebook(self._lobby.me.key, saved.scores)
        self._tables = {folded(table.name): table for table in saved.tables}
        self._players.restore(saved.people)
        self.version += 1

    def start_anew(self) -> None:
        """From home: forget the tables, the guests and all totals."""
        self.restore(SavedEvening(self._entropy(8).hex(), SavedPeople(), SavedScores(), (), False))

    def move(self, table: str) -> Remembered | None:
        """Just before the lobby does. Gives what the lobby is to bring to that table.

        Bots move from one table to another, and otherwise stay behind to be come back to.
        """
        me, players = self._lobby.me, self._players
        self._keep_table()
        kept = self._tables.get(folded(table))
        bots = players.seated_bots if table and me.table else ()
        self._tickets = kept.tickets if kept else {}
        self._practice_scores = Scorebook(me.key)
        self.match = Match(me.key, kept.match if kept else None)
        players.seat_bots(bots or (kept.bots if kept else ()))
        self.version += 1
        return Remembered(kept.setting, kept.left_off, kept.outdated) if kept else None

    def _keep_table(self) -> None:
        me, setting = self._lobby.me, self._lobby.setting_to_keep
        if not me.table:
            return
        before = self._tables.pop(folded(me.table), None)
        outdated = before.outdated if before else ()
        if before and 0 < before.setting.version < setting.version:
            outdated = (*outdated, setting_hash(before.setting))[-MAX_OUTDATED:]
        bots = self._players.seated_bots
        self._tables[folded(me.table)] = KeptTable(
            me.table, setting, me.left_off, me.tickets, bots, outdated, self.match.saved
        )
        self._tables = dict(list(self._tables.items())[-MAX_TABLES_KEPT:])

    # Games

    def begin(self, game: bytes) -> None:
        """This peer has been dealt in."""
        self.match.begin(game, self._lobby.me.setting.match_wins)
        self.version += 1

    def end_match(self, announced: bool) -> None:
        self.match.end()
        if announced:
            self.bulletin.announce(Note("news.match.ended", {"by": self._lobby.me.name}))
        self.version += 1

    def score_guesses(self, results: Iterable[tuple[str, bool]]) -> None:
        for player, right in results:
            if player in self._players:
                self.match.score_guess(self._players[player], right)
                self.version += 1

    def count(self, table: PublicGame) -> None:
        """A game that this peer played in has a result, perhaps that it was abandoned."""
        lobby = self._lobby
        self.count_seen(table)
        if table.result and table.result.ending == "abandoned":
            self.book.expect(table)
        self._tickets = self._tickets | tickets_after_game(
            lobby.me, lobby.roster.here, table.charter
        )
        self.version += 1

    def count_seen(self, table: PublicGame) -> None:
        """A game that this peer has watched, or found the record of."""
        if table.result and table.result.finished:
            self.book.count(table)
            self.match.count(table)
            self.version += 1

    def take_back(self, game: bytes) -> None:
        self.book.take_back(game)
        self.match.take_back(game)
        self.version += 1


class SharedEvening(Evening):
    """An evening that takes a place in line, trades totals and games with others, and is stored."""

    def __init__(
        self, lobby: Lobby, players: LocalPlayers, entropy: Callable[[int], bytes]
    ) -> None:
        super().__init__(lobby, players, entropy)
        self.id = entropy(8).hex()
        self._at_table_at = self._now = -math.inf
        self._heard: object = None  # all that `hear` last worked from
        self._saved: SavedEvening | None = None
        self._saved_from: object = None
        self._saves = TokenBucket(SAVES)

    @property
    def party(self) -> Party:
        lobby = self._lobby
        return super().party._replace(
            scores=self.scores.answers(lobby.directory.presences()),
            match=self.match.report(lobby.voiced) if lobby.me.table else None,
        )

    def move(self, table: str) -> Remembered | None:
        kept = super().move(table)
        if self._now - self._at_table_at > KEEP_PLACES_S:
            self._tickets = {}
        return kept

    def hear(self, now: float) -> None:
        lobby = self._lobby
        if lobby.me.table or self._now == -math.inf:
            self._at_table_at = now
        self._now, settled = now, lobby.has_settled(now)
        source = (lobby.directory.version, lobby.me.left_off, self._players.version, settled)
        if self._heard == (source, self.version):
            return
        self.scores.follow(self._players.all)
        for presence in lobby.voiced:
            self.scores.hear(presence)
            self._hear_match(presence)
        others = [it for it in lobby.roster.here if it is not lobby.me]
        if lobby.me.table and (settled or others):
            self._tickets = tickets_on_arrival(super().party, others)
        self.version += 1
        self._heard = (source, self.version)

    def _hear_match(self, presence: Presence) -> None:
        may_end = presence.match and presence.match.ended and not self.match.ended
        news = may_end and not self.match_is_over
        self.match.hear(presence)
        if news and self.match.ended:
            self.bulletin.announce(Note("news.match.ended", {"by": presence.name}))

    def unsaved(self, now: float, urgent: bool = False) -> SavedEvening | None:
        source = (self.version, self._players.version, self._lobby.me)
        if source == self._saved_from or not (urgent or self._saves.has_token(now)):
            return None
        self._saved_from = source
        self._keep_table()
        tables, at_table = tuple(self._tables.values()), bool(self._lobby.me.table)
        saved = SavedEvening(self.id, self._players.people, self.scores.saved, tables, at_table)
        if saved == self._saved:
            return None
        self._saved = saved
        self._saves.charge(1)
        return saved

    def restore(self, saved: SavedEvening) -> None:
        super().restore(saved)
        self._saved = saved if saved.people.owner else None  # a new one has yet to be stored
