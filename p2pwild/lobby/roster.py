"""From the presences at a table to a roster. Peers that see the same presences get the same one."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from msgspec.structs import replace

from p2pwild.crypto.encoding import NO_GAME, PROTOCOL_VERSION
from p2pwild.lobby.presence import Presence
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.charter import COLOURS, Charter, Member, Options, Player
from p2pwild.rules.text import folded, numbered

# In a game now; to be dealt into the next; waiting for a seat; sitting out; or objected to.
Place = Literal["playing", "seated", "bench", "watching", "left_off"]
Who = tuple[bytes, str]  # a player: the key of their peer, and their id there


@dataclass(frozen=True)
class Roster:
    """Who is at the table, and who of them would be dealt in."""

    here: tuple[Presence, ...]  # every peer at the table, by key
    everybody: dict[Who, Player]  # with distinct names and, for those seated, colours
    places: dict[Who, Place]
    line: tuple[Who, ...]  # all who want a seat and are in no game, by longest wait
    players: dict[bytes, tuple[Player, ...]]  # those seated, by peer

    @property
    def seated(self) -> list[Presence]:
        return [presence for presence in self.here if presence.key in self.players]

    @property
    def seats(self) -> frozenset[Who]:
        return frozenset((key, p.id) for key, players in self.players.items() for p in players)

    @property
    def size(self) -> int:
        return sum(map(len, self.players.values()))

    @property
    def game_on(self) -> bool:
        return "playing" in self.places.values()

    def name_of(self, presence: Presence) -> str:
        """A peer goes by its owner's name, with any number that the roster has given it."""
        return self.everybody[presence.key, presence.players[0].id].name

    def place_of(self, presence: Presence) -> Place:
        """A peer is as near to a game as the nearest of its players."""
        return min(
            (self.places[presence.key, p.id] for p in presence.players), key=get_args(Place).index
        )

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
    off = _left_off(me, here)
    busy = {presence.key for presence in here if presence.playing not in (None, last_game)}
    places: dict[Who, Place] = {
        (presence.key, player.id): _place(presence, player, off, busy)
        for presence in here
        for player in presence.players
    }
    in_turn = _by_longest_wait(here)
    line = tuple(who for who in in_turn if places[who] == "bench")
    for who in [who for who in line if who[0] not in busy][:MAX_SEATS]:
        places[who] = "seated"
    everybody = _distinct(in_turn, places)
    players = {
        presence.key: tuple(everybody[who] for who in seats)
        for presence in here
        if (seats := [w for p in presence.players if places[w := (presence.key, p.id)] == "seated"])
    }
    return Roster(tuple(here), everybody, places, line, players)


def _place(presence: Presence, player: Player, off: set[bytes], busy: set[bytes]) -> Place:
    if presence.key in off:
        return "left_off"
    if presence.key in busy and player.id in presence.in_game:
        return "playing"
    # A peer's bots sit out when all of its people do.
    people = [it for it in presence.players if it.kind != "bot"] if player.kind == "bot" else []
    out = all(it.id in presence.sitting_out for it in people or [player])
    return "watching" if out or presence.key in presence.left_off else "bench"


def _by_longest_wait(here: Sequence[Presence]) -> dict[Who, Player]:
    """People before bots. Of equal tickets and games, the peers take a seat each in turn."""
    ranked = []
    for presence in here:
        equals: Counter[tuple[bool, float, int]] = Counter()
        for player in presence.players:
            ticket = presence.tickets.get(player.id, math.inf)
            rank = (player.kind == "bot", ticket, player.tally.games)
            equals[rank] += 1
            ranked.append((rank, equals[rank], presence.key, player))
    return {(key, it.id): it for _, _, key, it in sorted(ranked, key=lambda entry: entry[:3])}


def _left_off(me: Presence, here: Sequence[Presence]) -> set[bytes]:
    """A peer that is left off has no say. Of two that leave each other off, bystanders keep the
    one that fewer object to, so that some roster can always agree."""
    lists = {presence.key: set(presence.left_off) - {presence.key} for presence in here}
    off = set(lists[me.key])
    if me.players[0].kind == "bot":  # which has nobody to answer back for it
        off.update(key for key, listed in lists.items() if me.key in listed)
    objections = Counter(key for listed in lists.values() for key in listed)
    for presence in sorted(here, key=lambda p: (objections[p.key], _seniority(p))):
        if presence.key not in off:
            off.update(lists[presence.key])
    return off


def _seniority(presence: Presence) -> tuple[int, bytes]:
    return -max(player.tally.games for player in presence.players), presence.key


def _distinct(in_turn: dict[Who, Player], places: dict[Who, Place]) -> dict[Who, Player]:
    """Whoever has played longest keeps their name and colour, and a person comes before a bot."""
    wished = {player.colour for who, player in in_turn.items() if places[who] == "seated"}
    spare = sorted(range(len(COLOURS)), key=wished.__contains__)
    names: set[str] = set()
    colours: set[int] = set()
    given = {}
    for who in sorted(in_turn, key=lambda who: -in_turn[who].tally.games):
        player = in_turn[who]
        name, colour = numbered(player.name, names), player.colour
        names.add(folded(name))
        if places[who] == "seated":
            colour = next(it for it in (colour, *spare) if it not in colours)
            colours.add(colour)
        given[who] = replace(player, name=name, colour=colour)
    return given
