"""What a player has agreed to. A peer signs a charter on the strength of this, and nothing else."""

from msgspec.structs import replace

from p2pwild.lobby.roster import Roster
from p2pwild.rules.cards import MIN_SEATS
from p2pwild.rules.charter import Options

REMATCH_SETTLE_S = 2.0  # a shrunken roster must stand this long, in case somebody only blinked


class Consent:
    def __init__(self, wishes: Options, players: int | None) -> None:
        """`wishes` are the options of the command line. With `players`, be ready at that many."""
        self.wishes = wishes
        self.players = players
        self._terms: bytes | None = None
        self._rematch: tuple[frozenset[tuple[bytes, str]], Options] | None = None

    @property
    def awaits_rematch(self) -> bool:
        return self._rematch is not None

    def give(self, terms: bytes) -> None:
        self._terms, self._rematch = terms, None

    def give_rematch(self, roster: Roster, options: Options) -> None:
        self._terms, self._rematch = None, (roster.seats, options)

    def withdraw(self, standing_too: bool = True) -> None:
        self._terms = self._rematch = None
        if standing_too:
            self.players = None

    def covers(self, roster: Roster, options: Options, unchanged_s: float) -> bool:
        if roster.size < MIN_SEATS:
            return False
        if self._terms == roster.terms(options):
            return True
        self._terms = None
        if self._rematch:
            seats, agreed = self._rematch
            if roster.seats <= seats and options == agreed:
                return roster.seats == seats or unchanged_s >= REMATCH_SETTLE_S
            self._rematch = None
        return self.players is not None and roster.size >= self.players and self.accepts(options)

    def granted(self, options: Options) -> Options:
        """These options, with every wish added. Wishes only add, so all peers' wishes converge."""
        wishes = self.wishes
        return replace(
            options,
            mating_bonus=options.mating_bonus or wishes.mating_bonus,
            deck=options.deck or wishes.deck,
            relaxed=options.relaxed or wishes.relaxed,
            discard_pace_s=max(options.discard_pace_s, wishes.discard_pace_s),
            spectators=options.spectators and wishes.spectators,
        )

    def accepts(self, options: Options) -> bool:
        """Unasked, a peer never takes another reveal scheme or other time-outs than its own."""
        wishes = self.wishes
        return (
            options == self.granted(options)
            and wishes.deck in ((), options.deck)
            and (options.reveal, options.timeouts) == (wishes.reveal, wishes.timeouts)
        )
