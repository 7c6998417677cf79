"""The players that one peer seats: its owner, guests and bots, and their evening so far."""

import math
from contextlib import suppress
from itertools import count
from random import Random

from msgspec.structs import replace

from p2pwild.bots.catalogue import make_driver
from p2pwild.bots.difficulty import Difficulty
from p2pwild.bots.driver import Driver
from p2pwild.node.player_session import PlayerSession
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import COLOURS, Player, PlayerKind, Tally
from p2pwild.rules.intents import Refused
from p2pwild.rules.text import tidy

OWNER = "owner"  # the player id of whoever runs the peer


class LocalPlayers:
    def __init__(self, owner: Player, rng: Random, pace: float | None) -> None:
        """`rng` is for the bots' whims alone. No secret of a game ever comes from it."""
        self.players = {OWNER: owner}
        self.drivers: dict[str, Driver] = {}
        self.dozing: set[str] = set()
        self._rng = rng
        self._pace = pace
        self._told: object = None
        self._awake = False

    @property
    def deadline(self) -> float:
        return (
            min((d.due for d in self.drivers.values()), default=math.inf)
            if self._awake
            else math.inf
        )

    def drive_owner(self, strategy: str) -> Driver:
        self.drivers[OWNER] = make_driver(strategy, "normal", self._pace, self._rng)
        return self.drivers[OWNER]

    def add_bot(self, strategy: str | None, difficulty: Difficulty) -> None:
        for _ in range(MAX_SEATS):  # look for a personality that is not here yet
            driver = make_driver(strategy, difficulty, self._pace, self._rng)
            if all(player.name != driver.name for player in self.players.values()):
                break
        # The id remembers what the bot is, for when its game is resumed.
        player = self._add(f"bot-{difficulty}-{strategy or 'any'}", driver.name, None, "bot")
        self.drivers[player] = driver

    def add_guest(self, name: str, colour: int | None) -> str:
        # Never reused, so that a removed guest's id cannot lead to a later guest's cards.
        return self._add(f"guest-{self._rng.randbytes(6).hex()}", name, colour, "guest")

    def remove(self, player: str) -> None:
        if player == OWNER or player not in self.players:
            raise Refused("no_such_player")
        del self.players[player]
        self.drivers.pop(player, None)
        self.dozing.discard(player)

    def restore(self, players: tuple[Player, ...]) -> None:
        self.players = {player.id: player for player in players}
        self.drivers = {key: driver for key, driver in self.drivers.items() if key == OWNER}
        self.dozing = {player.id for player in players if player.kind == "guest"}
        for player in players:
            if player.kind == "bot" and player.id != OWNER:
                _, level, strategy, _ = player.id.split("-")
                levels: dict[str, Difficulty] = {"easy": "easy", "hard": "hard"}
                self.drivers[player.id] = make_driver(
                    None if strategy == "any" else strategy,
                    levels.get(level, "normal"),
                    self._pace,
                    self._rng,
                )

    def go_home(self) -> None:
        """Bots stay behind, and the evening's totals start again."""
        self.players = {
            key: replace(player, tally=Tally())
            for key, player in self.players.items()
            if player.kind != "bot" or key == OWNER
        }
        self.drivers = {key: driver for key, driver in self.drivers.items() if key in self.players}

    def begin(self) -> None:
        for driver in self.drivers.values():
            driver.new_game()

    def play(self, seats: PlayerSession, now: float) -> None:
        """Give each bot that is due its turn, and tell the table who is dozing."""
        game = seats.game
        seats.refresh(now)
        if game.table.phase in ("reading", "playing") and not game.timers.paused:
            for player, number in seats.numbers.items():
                seat = seats.board.seats[number]
                if not seat.out and seat.dozing != (player in self.dozing):
                    with suppress(Refused):
                        seats.doze(number, not seat.dozing)
        self._awake = game.table.phase == "playing" and not game.timers.paused
        if not self._awake:
            self._told = None
            return
        for player, driver in self.drivers.items():
            self.notice(seats, now)
            if player in seats.numbers and now >= driver.due:
                intent = driver.turn(seats.view(seats.numbers[player], now))
                if intent is not None:
                    try:
                        seats.play(seats.numbers[player], intent, now)
                    except Refused as refusal:
                        driver.refused(intent, refusal)
        self.notice(seats, now)

    def end(self, seats: PlayerSession, players: tuple[Player, ...], now: float) -> None:
        """Keep each seat's colour and new totals. `players` are the whole table's."""
        self._awake = False
        for player, number in seats.numbers.items():
            with suppress(KeyError):  # removed during the game
                after = players[number]
                self.players[player] = replace(
                    self.players[player], colour=after.colour, tally=after.tally
                )
                self.drivers[player].game_over(seats.view(number, now))

    def rest(self) -> None:
        self._awake = False

    def notice(self, seats: PlayerSession, now: float) -> None:
        """Let the bots know if what they can see has changed."""
        seats.refresh(now)
        if self._awake and self._told != seats.changes:
            self._told = seats.changes
            for player, driver in self.drivers.items():
                if player in seats.numbers:
                    driver.changed(now)

    def _add(self, stem: str, name: str, colour: int | None, kind: PlayerKind) -> str:
        if len(self.players) >= MAX_SEATS:
            raise Refused("table_full")
        if not tidy(name):
            raise Refused("bad_name")
        key = next(f"{stem}-{n}" for n in count(1) if f"{stem}-{n}" not in self.players)
        if colour is None or not 0 <= colour < len(COLOURS):
            used = {player.colour for player in self.players.values()}
            colour = max(set(range(len(COLOURS))) - used)
        self.players[key] = Player(key, tidy(name), colour, kind)
        return key
