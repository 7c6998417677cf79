"""From the presences at a table to a roster. Peers that see the same presences get the same one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from msgspec.structs import replace

from p2pwild.crypto.encoding import NO_GAME, PROTOCOL_VERSION
from p2pwild.lobby.presence import Presence
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import COLOURS, Charter, Member, Options, Player
from p2pwild.rules.text import MAX_NAME_CHARS, folded

Place = Literal["seated", "left_off", "playing", "overflow"]


@dataclass(frozen=True)
class Roster:
    """Who is at the table, and who of them would be dealt in."""

    here: tuple[Presence, ...]  # everybody at the table, by key
    places: dict[bytes, Place]
    players: dict[bytes, tuple[Player, ...]]  # of those seated, with distinct names and colours

    @property
    def seated(self) -> list[Presence]:
        return [presence for presence in self.here if presence.key in self.players]

    @property
    def seats(self) -> frozenset[tuple[bytes, str]]:
        return frozenset((key, p.id) for key, players in self.players.items() for p in players)

    @property
    def size(self) -> int:
        return sum(map(len, self.players.values()))

    def terms(self, options: Options) -> bytes:
        """What a player agrees to: a charter, but for its nonces."""
        return NO_GAME.digest("terms", sorted(self.players.items()), options)

    def charter(self, options: Options) -> Charter:
        seated = self.seated
        members = tuple(Member(p.key, p.nonce, self.players[p.key]) for p in seated)
        return Charter(PROTOCOL_VERSION, seated[0].table, members, options)


def arrange(me: Presence, others: Sequence[Presence], last_game: bytes | None) -> Roster:
    """Those still finishing `last_game` keep their places, so a rematch waits for them."""
    here = sorted([me, *others], key=lambda presence: presence.key)
    off = _left_off(me, others)
    places: dict[bytes, Place] = {}
    claims: list[tuple[bytes, int, Player]] = []
    for presence in sorted(here, key=_seniority):
        if presence.key in off:
            places[presence.key] = "left_off"
        elif presence.playing not in (None, last_game):
            places[presence.key] = "playing"
        elif len(claims) + len(presence.players) > MAX_SEATS:
            places[presence.key] = "overflow"
        else:
            places[presence.key] = "seated"
            claims += [(presence.key, n, player) for n, player in enumerate(presence.players)]
    # Whoever has played longest keeps their name and colour, and a person comes before a bot.
    claims.sort(key=lambda claim: (-claim[2].tally.games, claim[2].kind == "bot"))
    given: dict[tuple[bytes, int], Player] = {}
    for key, number, player in claims:
        given[key, number] = _distinct(player, list(given.values()), [c[2] for c in claims])
    players = {
        p.key: tuple(given[p.key, number] for number in range(len(p.players)))
        for p in here
        if places[p.key] == "seated"
    }
    return Roster(tuple(here), places, players)


def _seniority(presence: Presence) -> tuple[int, bytes]:
    return -max(player.tally.games for player in presence.players), presence.key


def _left_off(me: Presence, others: Sequence[Presence]) -> set[bytes]:
    """A peer that is left off has no say. Of two that leave each other off, bystanders keep the
    one that fewer object to, so that some roster can always agree."""
    off = {*me.left_off, *(p.key for p in others if me.key in p.left_off)}
    objections = Counter(key for presence in (me, *others) for key in set(presence.left_off))
    for presence in sorted(others, key=lambda p: (objections[p.key], _seniority(p))):
        if presence.key not in off:
            off.update(presence.left_off)
    return off


def _distinct(player: Player, taken: Sequence[Player], everybody: Sequence[Player]) -> Player:
    names = {folded(other.name) for other in taken}
    name = player.name
    for number in count(2):
        if folded(name) not in names:
            break
        name = f"{player.name[: MAX_NAME_CHARS - 2]} {number}"
    used = {other.colour for other in taken}
    wished = {other.colour for other in everybody}
    spare = sorted(range(len(COLOURS)), key=wished.__contains__)
    colour = next(c for c in (player.colour, *spare) if c not in used)
    return replace(player, name=name, colour=colour)
