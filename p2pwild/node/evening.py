"""An evening: all that outlasts one game, and is stored so that it outlasts the process too."""

import math
from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct

from p2pwild.card_protocol.public import Table
from p2pwild.crypto.encoding import NO_GAME, Bytes32
from p2pwild.i18n.note import Note
from p2pwild.lobby.lobby import Lobby
from p2pwild.lobby.presence import MAX_KEYS_LISTED, Presence, Setting, Tickets
from p2pwild.lobby.roster import Roster, arrange
from p2pwild.net.token_bucket import Rate, TokenBucket
from p2pwild.node.bulletin import Bulletin
from p2pwild.node.line import tickets_after_game, tickets_on_arrival
from p2pwild.node.local_players import OWNER, Bots, LocalPlayers, SavedPeople
from p2pwild.node.match import Match, SavedMatch
from p2pwild.node.player_session import PlayerSession
from p2pwild.node.scorebook import SavedScores, Scorebook
from p2pwild.rules.charter import Player, Title
from p2pwild.rules.text import folded

ARRIVING_S = 2.0  # in which a peer that has just sat down hears whoever was there before it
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

    It puts this peer's players, their totals and their places in line into its presence.
    """

    def __init__(
        self,
        lobby: Lobby,
        players: LocalPlayers,
        save: Callable[[SavedEvening], None],
        entropy: Callable[[int], bytes],
    ) -> None:
        self.id = ""  # until there is something to save
        self.version = 0  # rises whenever the totals or the announcements may have changed
        self.scores = Scorebook(lobby.me.key)
        self.match = Match(lobby.me.key)
        self.bulletin = Bulletin(lobby.roster, lobby.me.setting)
        self._lobby = lobby
        self._players = players
        self._headless = players[OWNER].kind == "bot"  # which plays one game, and has no evening
        self._save = save
        self._entropy = entropy
        self._practice_scores = Scorebook(lobby.me.key)
        self._tables: dict[str, KeptTable] = {}
        self._kept: Setting | None = None  # from an earlier visit, until it is stood by
        self._arrived_at = math.inf
        self._at_table_at = math.inf  # when it last sat at one
        self._away_for_long = False
        self._reviewed: tuple[Roster | None, bool] = (None, False)
        self._saved: SavedEvening | None = None
        self._saves = TokenBucket(SAVES)
        self._save_due = False
        players.on_change = self._publish

    @property
    def book(self) -> Scorebook:
        """The one that counts at the present table. Practice is no part of the evening."""
        return self._practice_scores if self._lobby.practice else self.scores

    @property
    def last_table(self) -> str:
        return next((table.name for table in reversed(self._tables.values())), "")

    @property
    def own_players(self) -> list[Player]:
        """All of this peer's who have totals, even if they have left."""
        me = self._lobby.me.key
        return [it for (key, _), it in self.scores.players.items() if key == me]

    @property
    def _match_is_over(self) -> bool:
        return self.match.is_over(self._lobby.me.setting.match_wins)

    # Coming and going

    def restore(self, saved: SavedEvening) -> None:
        self.id, self._saved = saved.id, saved
        self.scores = Scorebook(self._lobby.me.key, saved.scores)
        self._tables = {folded(table.name): table for table in saved.tables}
        self._players.restore(saved.people)

    def start_anew(self) -> None:
        """From home: forget the tables, the guests and all totals."""
        self.id, self.scores, self._tables = "", Scorebook(self._lobby.me.key), {}
        self._players.restore(SavedPeople())
        self.save()

    def move(self, table: str, practice: bool) -> None:
        """Bots move from one table to another, and otherwise stay behind to be come back to."""
        lobby, players = self._lobby, self._players
        self._keep_table()
        kept = self._tables.get(folded(table))
        bots = players.seated_bots if table and lobby.me.table else ()
        lobby.join(table, practice, kept.setting if kept else None)
        lobby.update(
            left_off=kept.left_off if kept else (),
            tickets=kept.tickets if kept and not self._away_for_long else {},
        )
        self._practice_scores = Scorebook(lobby.me.key)
        self.match = Match(lobby.me.key, kept.match if kept else None)
        self._kept, self._arrived_at = kept.setting if kept else None, math.inf
        players.seat_bots(bots or (kept.bots if kept else ()))
        alone = arrange(lobby.me, [], None)  # so that whoever is there already is announced
        self.bulletin = Bulletin(alone, lobby.me.setting, self.bulletin.told)

    # Games

    def begin(self, game: bytes) -> None:
        """This peer has been dealt in."""
        self.match.begin(game, self._lobby.me.setting.match_wins)
        self._publish()

    def set_match_length(self, wins: int) -> None:
        """A match that has been won stays won."""
        if self._match_is_over:
            self.match.end()
        self._lobby.change_setting(match_wins=wins)
        self._publish()

    def end_match(self) -> None:
        self.match.end()
        self.bulletin.announce(Note("news.match.ended", {"by": self._lobby.me.name}))
        self._publish()

    def score_guesses(self, session: PlayerSession) -> None:
        """These are stored with the game's result, so that a guess costs a game no disk sync."""
        for player, right in session.guesses.score(session.game.table.board):
            if player in self._players:
                self.match.score_guess(self._players[player], right)
                self._report_match()

    def count(self, table: Table) -> None:
        """A game that this peer played in has a result, perhaps that it was abandoned."""
        lobby = self._lobby
        if table.result and table.result.finished:
            self.book.count(table)
            self.match.count(table)
        elif table.result and table.result.ending == "abandoned":
            self.book.expect(table)
        later = tickets_after_game(lobby.me, lobby.roster.here, table.charter)
        lobby.update(tickets=lobby.me.tickets | later)
        self._publish()
        self.save()

    def count_seen(self, table: Table) -> None:
        """A game that this peer has watched, or found the record of."""
        if table.result and table.result.finished:
            self.book.count(table)
            self.match.count(table)
            self._publish()

    def take_back(self, game: bytes) -> None:
        self.book.take_back(game)
        self.match.take_back(game)
        self._publish()

    # Keeping up

    def step(self, now: float) -> None:
        if self._headless:
            return
        lobby = self._lobby
        self._arrived_at = min(self._arrived_at, now)
        settled = now >= self._arrived_at + ARRIVING_S
        if lobby.me.table:
            self._at_table_at = now
        self._away_for_long = now - self._at_table_at > KEEP_PLACES_S
        if self._kept and ((outdated := self._is_outdated(lobby.me.setting)) or settled):
            if outdated or not lobby.me.setting.version:
                lobby.update(setting=self._kept)
            self._kept = None
        if lobby.roster is not self._reviewed[0] or settled != self._reviewed[1]:
            self._review(settled)
        if self._save_due:
            self.save_if_allowed(now)

    def save_if_allowed(self, now: float) -> None:
        self._save_due = True
        if self._saves.has_token(now):
            self.save()

    def save(self) -> None:
        """At once, if anything has changed."""
        if self._headless:
            return
        self._keep_table()
        self.id = self.id or self._entropy(8).hex()
        saved = SavedEvening(
            self.id,
            self._players.people,
            self.scores.saved,
            tuple(self._tables.values()),
            bool(self._lobby.me.table),
        )
        if saved != self._saved:
            self._save(saved)
            self._saves.charge(1)
        self._saved, self._save_due = saved, False

    def _review(self, settled: bool) -> None:
        lobby = self._lobby
        roster = lobby.roster
        if lobby.me.table:
            for presence in roster.here:
                if presence is lobby.me or roster.place_of(presence) != "left_off":
                    self.scores.hear(presence)
            for presence in self._voiced_others():
                self._hear_match(presence)
            if settled or len(roster.here) > 1:
                lobby.update(tickets=tickets_on_arrival(lobby.me, roster.here))
        self._publish()
        lobby.update(scores=self.scores.answers(lobby.directory.presences()))
        self.bulletin.update(lobby.roster, lobby.me.setting)
        self._reviewed = (lobby.roster, settled)

    def _publish(self) -> None:
        lobby, players = self._lobby, self._players
        # Whoever goes off to practise does not wait for guests who have put their phones away.
        absent = players.dozing - {OWNER} if lobby.practice else set()
        lobby.update(
            players=tuple(map(self.book.with_totals, players.all)),
            tickets={id: n for id, n in lobby.me.tickets.items() if id in players},
            sitting_out=tuple(sorted(players.sitting_out | absent)),
            dozing=tuple(sorted(players.dozing)),
            unscored=self.scores.unscored,
        )
        self._report_match()
        self._save_due = True

    def _voiced_others(self) -> list[Presence]:
        roster, me = self._lobby.roster, self._lobby.me.key
        return [it for it in roster.here if it.key != me and roster.place_of(it) != "left_off"]

    def _hear_match(self, presence: Presence) -> None:
        may_end = presence.match and presence.match.ended and not self.match.ended
        news = may_end and not self._match_is_over
        self.match.hear(presence)
        if news and self.match.ended:
            self.bulletin.announce(Note("news.match.ended", {"by": presence.name}))

    def _report_match(self) -> None:
        keeps_one = self._lobby.me.table and not self._headless
        self._lobby.update(match=self.match.report(self._voiced_others()) if keeps_one else None)
        self.version += 1

    def _is_outdated(self, setting: Setting) -> bool:
        kept = self._tables.get(folded(self._lobby.me.table))
        return kept is not None and _hash(setting) in kept.outdated

    def _keep_table(self) -> None:
        me = self._lobby.me
        if not me.table:
            return
        setting = self._kept if self._kept and not me.setting.version else me.setting
        before = self._tables.pop(folded(me.table), None)
        outdated = before.outdated if before else ()
        if before and 0 < before.setting.version < setting.version:
            outdated = (*outdated, _hash(before.setting))[-MAX_OUTDATED:]
        bots = self._players.seated_bots
        self._tables[folded(me.table)] = KeptTable(
            me.table, setting, me.left_off, me.tickets, bots, outdated, self.match.saved
        )
        self._tables = dict(list(self._tables.items())[-MAX_TABLES_KEPT:])


def _hash(setting: Setting) -> bytes:
    return NO_GAME.digest("setting", setting)[:8]
