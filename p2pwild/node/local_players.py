"""The players that one peer seats: its owner, guests and bots, and their evening so far."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any

from msgspec.structs import replace

from p2pwild.bots.catalogue import BotSettings, make_driver, pick_strategy
from p2pwild.bots.difficulty import Difficulty
from p2pwild.bots.driver import Driver
from p2pwild.node.player_session import PlayerSession
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import COLOURS, Player, PlayerKind, Tally
from p2pwild.rules.intents import Refused
from p2pwild.rules.text import tidy

OWNER = "owner"  # the player id of whoever runs the peer


class LocalPlayers:
    """Owns this peer's players, which of them are dozing, and the drivers of its bots."""

    def __init__(self, owner: Player, rng: Random, pace: float | None) -> None:
        """`rng` is for the bots' choices alone. No secret of a game ever comes from it."""
        self.on_change: Callable[[], None] = lambda: None
        self.bots: dict[str, BotSettings] = {}  # by player id, as are the next three
        self.drivers: dict[str, Driver] = {}
        self.dozing: set[str] = set()
        self._players = {OWNER: owner}
        self._rng = rng
        self._pace = pace
        self._shown: object = None  # the table as the bots last saw it; None while they cannot move

    def __getitem__(self, player: str) -> Player:
        return self._players[player]

    def __contains__(self, player: str | None) -> bool:
        return player in self._players

    @property
    def all(self) -> tuple[Player, ...]:
        return tuple(self._players.values())

    @property
    def deadline(self) -> float:
        due = [driver.due for driver in self.drivers.values()] if self._shown else []
        return min(due, default=math.inf)

    def drive_owner(self, strategy: str) -> Driver:
        self.drivers[OWNER] = make_driver(strategy, "normal", self._pace, self._rng)
        return self.drivers[OWNER]

    def add_bot(self, strategy: str | None, difficulty: Difficulty) -> None:
        for _ in range(MAX_SEATS):  # look for a personality that is not here yet
            settings = BotSettings(strategy or pick_strategy(difficulty, self._rng), difficulty)
            driver = self._driver(settings)
            if all(player.name != driver.name for player in self.all):
                break
        player = self._add("bot", driver.name, None, "bot")
        self.bots[player], self.drivers[player] = settings, driver

    def add_guest(self, name: str, colour: int | None) -> str:
        # Never reused, so that a removed guest's id cannot lead to a later guest's cards.
        return self._add(f"guest-{self._rng.randbytes(6).hex()}", name, colour, "guest")

    def change(self, player: str, **fields: Any) -> None:
        self._players[player] = replace(self._players[player], **fields)
        self.on_change()

    def doze(self, player: str, dozing: bool) -> None:
        if player in self:
            (self.dozing.add if dozing else self.dozing.discard)(player)

    def remove(self, player: str) -> None:
        if player == OWNER or player not in self:
            raise Refused("no_such_player")
        del self._players[player]
        self.bots.pop(player, None)
        self.drivers.pop(player, None)
        self.dozing.discard(player)
        self.on_change()

    def restore(self, players: tuple[Player, ...], bots: Mapping[str, BotSettings]) -> None:
        """After a restart. Guests doze until they are heard from."""
        self._players = {player.id: player for player in players}
        self.bots = {player: settings for player, settings in bots.items() if player in self}
        self.drivers |= {player: self._driver(settings) for player, settings in self.bots.items()}
        self.dozing = {player.id for player in players if player.kind == "guest"}
        self.on_change()

    def go_home(self) -> None:
        """Bots stay behind, and the evening's totals start again."""
        for bot in list(self.bots):
            self.remove(bot)
        for player in self._players:
            self.change(player, tally=Tally())

    # In a game

    def begin(self) -> None:
        self._shown = None
        for driver in self.drivers.values():
            driver.new_game()

    def play(self, session: PlayerSession, now: float) -> None:
        """Give each bot that is due its turn, and tell the table who is dozing."""
        game = session.game
        session.refresh(now)
        if game.table.phase in ("reading", "playing") and not game.timers.paused:
            for player, number in session.numbers.items():
                seat = session.board.seats[number]
                if not seat.out and seat.dozing != (player in self.dozing):
                    with suppress(Refused):
                        session.doze(number, not seat.dozing)
        self.wake_bots(session, now)
        for player, driver in self.drivers.items() if self._shown else ():
            if player in session.numbers and now >= driver.due:
                intent = driver.turn(session.view(session.numbers[player], now))
                if intent is not None:
                    try:
                        session.play(session.numbers[player], intent, now)
                    except Refused as refusal:
                        driver.refused(intent, refusal)
                    self.wake_bots(session, now)

    def wake_bots(self, session: PlayerSession, now: float) -> None:
        """Let the bots know if what they can see has changed."""
        session.refresh(now)
        playing = session.game.table.phase == "playing" and not session.game.timers.paused
        before, self._shown = self._shown, tuple(session.board.seats) if playing else None
        for player, driver in self.drivers.items() if playing and self._shown != before else ():
            if player in session.numbers:
                driver.changed(now)

    def end(self, session: PlayerSession, players: tuple[Player, ...], now: float) -> None:
        """Keep each seat's colour and new totals. `players` are the whole table's."""
        for player, number in session.numbers.items():
            if player in self:  # unless it was removed during the game
                self.change(player, colour=players[number].colour, tally=players[number].tally)
            if player in self.drivers:
                self.drivers[player].game_over(session.view(number, now))

    def take_back(self, after: Player, before: Tally) -> None:
        """Undo a game's totals, unless the player's have moved on since."""
        if after.id in self and self[after.id].tally == after.tally:
            self.change(after.id, tally=before)

    def _driver(self, settings: BotSettings) -> Driver:
        return make_driver(settings.strategy, settings.difficulty, self._pace, self._rng)

    def _add(self, stem: str, name: str, colour: int | None, kind: PlayerKind) -> str:
        if len(self._players) >= MAX_SEATS:
            raise Refused("table_full")
        if not tidy(name):
            raise Refused("bad_name")
        key = next(f"{stem}-{n}" for n in count(1) if f"{stem}-{n}" not in self)
        if colour is None or not 0 <= colour < len(COLOURS):
            colour = max(set(range(len(COLOURS))) - {player.colour for player in self.all})
        self._players[key] = Player(key, tidy(name), colour, kind)
        self.on_change()
        return key
