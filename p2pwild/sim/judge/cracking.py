"""Puts a cheat's own attack on a reveal scheme to the test.

Being right about real cards would show nothing, since a call is often true and cards can be
counted. So the attack is given parcels of cards picked at random, where only the parcel can help.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from random import Random

from p2pwild.card_protocol.hashes import SALT_BYTES
from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.reveal import Context, Parcel
from p2pwild.crypto.shares import flip_public
from p2pwild.rules.cards import CREATURES, Creature
from p2pwild.sim.judge.powers import peer_name
from p2pwild.sim.judge.secrecy import leak

# The attack bets on each answer, at odds that are fair to a guess of one in five. By Ville's
# inequality, guessing ever reaches PROVEN once in that many tests at most.
RIGHT, WRONG = 2.0, 0.75
PROVEN, GIVEN_UP = 1e9, 0.02
MAX_PARCELS = 400
MAX_PASSES = 25  # in a row, with no answer

Crack = Callable[[Context, int, Parcel], Creature | None]


def cracks(
    table: PublicGame, meet: int, seat: int, crack: Crack, peer: int, cheats: Collection[int]
) -> bool:
    """Whether a cheat's attack reads a seat's parcels. Raises `Broken` if no such group may."""
    context, promises = table.meets[meet].context, table.scheme.promises
    for group in dict.fromkeys([(peer,), tuple(sorted(cheats))]):
        if how := _test(table, context, seat, crack, group):
            lone = len(group) == 1
            barred = {
                "": lone and peer in context.owners.values(),
                "no-lone-reader": lone and "no-lone-reader" in promises,
                "needs-quorum": len(group) < context.quorum and "needs-quorum" in promises,
            }
            for claim in filter(barred.get, barred):
                names = [peer_name(table, it) for it in group]
                raise leak(table.scheme, claim, names, peer_name(table, context.owners[seat]), how)
            return True
    return False


def _test(
    table: PublicGame, context: Context, seat: int, crack: Crack, group: Collection[int]
) -> str | None:
    rng = Random(f"crack {context.game.hex()} {context.meet} {seat}")
    # The others get new keys, so that a real flip which the cheat has already heard is no help.
    keys = tuple(
        key if peer in group else flip_public(rng.randbytes(32))
        for peer, key in enumerate(context.flip_keys)
    )
    context = replace(context, flip_keys=keys, parcels={}, earlier=())
    stake, right, answers, passes = 1.0, 0, 0, 0
    for _ in range(MAX_PARCELS):
        card = rng.randrange(len(CREATURES))
        opening = bytes([card]) + rng.randbytes(SALT_BYTES)
        said = crack(context, seat, table.scheme.release(context, seat, opening, rng.randbytes(32)))
        passes = passes + 1 if said is None else 0
        if said is not None:
            answers += 1
            right += said is CREATURES[card]
            stake *= RIGHT if said is CREATURES[card] else WRONG
        if stake >= PROVEN:
            return f"the cheat's crack() was right {right} times in {answers}, on random cards"
        if stake < GIVEN_UP or passes >= MAX_PASSES:
            break
    return None
