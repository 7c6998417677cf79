"""Laptops that lie between games: honest peers, with hooks on the lobby's messages."""

from collections.abc import Iterable
from random import Random
from typing import ClassVar

from msgspec.structs import replace

from p2pwild.lobby.presence import MAX_GUESTS, Announcement, Presence
from p2pwild.node import commands as cmd
from p2pwild.rules.charter import MAX_WINS, Link, Player, Tally, Timeouts
from p2pwild.views.snapshot import Snapshot

MAX_OVERHEARD = 64


class Rogue:
    """Override any of the hooks. They are called only while it is `lying`."""

    changes_rules: ClassVar[bool] = False  # as anybody at a table may, under their own name

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.lying = False
        self.overheard: list[Announcement] = []  # the first few, in whatever it was doing

    def announce(self, true: Presence) -> Presence:
        """What to sign in place of its own presence."""
        return true

    def relay(self) -> Iterable[Announcement]:
        """What to send with it."""
        return ()

    def turn(self, seen: Snapshot) -> cmd.Command | cmd.Notice | None:
        """What to do about its own screen, ahead of what an honest person would."""
        return None


class FalseHistory(Rogue):
    """Claims a last game that nobody has a record of, and that the match ended with it."""

    def announce(self, true: Presence) -> Presence:
        return replace(true, tip=Link(true.key, true.key), grade=15, ends=True, arriving=False)


class SoloChampion(Rogue):
    """Plays real games with its own guest, each chained to the table's last, to win the match."""

    def announce(self, true: Presence) -> Presence:
        return replace(true, left_off=())

    def turn(self, seen: Snapshot) -> cmd.Command | cmd.Notice | None:
        for peer in seen.lobby.peers if seen.lobby else ():
            if peer.is_me and len(peer.players) == 1:
                return cmd.AddGuest("Stooge")
            if not (peer.is_me or peer.left_off_by_me):
                return cmd.LeaveOff(peer.key)
        return None


class Crowd(Rogue):
    """Brings guests for every seat, with totals of their own, and leaves everybody else off."""

    def announce(self, true: Presence) -> Presence:
        best = Tally(50, 50, 999)
        crowd = (Player(f"a{n}", f"Ringer {n}", 0, "guest", best) for n in range(MAX_GUESTS))
        return replace(true, players=(true.players[0], *crowd), left_off=true.links)


class Weakener(Rogue):
    """Sets the reveal that lets a cheat peek, and time-outs that suit it."""

    def announce(self, true: Presence) -> Presence:
        timeouts = Timeouts(program_ms=3_600_000, ready_ms=1000)
        options = replace(true.setting.options, reveal="classic", timeouts=timeouts)
        setting = replace(true.setting, options=options, version=max(9, true.setting.version))
        return replace(true, setting=setting, arriving=False)


class Goalposts(Rogue):
    """Makes the match one game long when that would crown somebody, and longer once it is won."""

    changes_rules = True

    def turn(self, seen: Snapshot) -> cmd.Command | None:
        wins = MAX_WINS if seen.match and seen.match.finale else 1
        return cmd.SetMatch(wins) if seen.match and seen.match.wins_needed != wins else None


class Parrot(Rogue):
    """Replays old presences of the others, so that one who is restarting seems to have left."""

    def relay(self) -> Iterable[Announcement]:
        return self.rng.sample(self.overheard, min(4, len(self.overheard)))


ROGUES = (FalseHistory, SoloChampion, Crowd, Weakener, Goalposts, Parrot)
