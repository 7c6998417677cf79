"""All the other peers together, with all their secrets and the whole log, against one seat."""

import base64
from collections import Counter
from itertools import product

import pytest

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol import hashes
from p2pwild.card_protocol.reveal import Context, Threshold
from p2pwild.crypto import shares
from p2pwild.rules.cards import CREATURES
from p2pwild.rules.charter import Options
from p2pwild.rules.deck import built_in_deck
from tests.card_protocol.sitting import Sitting

# The 99.9th percentiles of chi-squared, by degrees of freedom.
CHI_SQUARED = {1: 10.83, 4: 18.47, 9: 27.88, 11: 31.26, 24: 51.18}


def values_in(thing):
    if isinstance(thing, bytes):
        yield thing
    elif isinstance(thing, tuple | list):
        for item in thing:
            yield from values_in(item)
    elif hasattr(thing, "__struct_fields__"):
        for name in thing.__struct_fields__:
            yield from values_in(getattr(thing, name))


def pooled_attack(it, victim):
    """Try every value in the log, and all that the others can decrypt, as a salt or a secret."""
    table, bodies = it.table, [act.read(action.body) for action in it.log]
    known = set(values_in(bodies))
    for body in bodies:
        if isinstance(body, act.Release):
            context = Context(table.game, body.meet, 0, {}, (), table.domain.version)
            parts = {
                s.peer: shares.unseal(
                    body.parcel[s.peer],
                    s.flip_key(body.meet),
                    Threshold.purpose(context, body.seat, s.peer),
                )
                for s in it.secrets
                if s.peer != victim
            }
            known.add((shares.combine(parts, 17) or b"")[1:])
    salts = {part for value in known for part in (value[:16], value[-16:])} | {bytes(16)}
    hand = table.board.seats[victim].hand
    cards = {
        (slot, creature)
        for slot, creature, salt in product(hand, CREATURES, salts)
        if table.deal.opens(victim, slot, (creature, salt))
    }
    call = table.calls[victim]
    slots = {
        slot
        for slot, salt in product(hand, salts)
        if hashes.call(table.domain, victim, call.id, slot, salt) == call.card
    }
    sealed = table.deal.pack(victim).objective
    objective = any(hashes.objective(table.domain, victim, value) == sealed for value in known)
    return cards, slots, objective


def test_the_pooled_peers_learn_no_card_slot_or_objective_before_the_release():
    it = Sitting(options=Options(deck=built_in_deck()))
    it.lock(0, 1)
    it.settle()  # an earlier meet, whose salts are public now
    it.call(0, place=1)
    it.lock(0, 2)
    it.speak(2)
    assert pooled_attack(it, 0) == (set(), set(), False)
    # The same attack does work once there is something to find: a quorum can read a release.
    slot, card = it.board.seats[0].hand[0], it.card(0)
    it.speak(0)
    assert pooled_attack(it, 0) == ({(slot, card)}, {slot}, False)


def test_one_peer_short_of_a_quorum_cannot_read_a_released_card():
    it = Sitting((1, 1))
    it.lock(0, 1)
    it.speak(0)
    assert pooled_attack(it, 0)[0] == set()


def test_no_secret_of_a_seat_is_in_the_log_before_the_audit():
    it = Sitting(options=Options(deck=built_in_deck()))
    it.call(0)
    audit = it.secrets[0].audit(0)
    secrets = [base64.b64encode(value).decode()[:20] for value in values_in(audit)]
    assert len(secrets) == 11
    assert not any(secret in action.body for secret in secrets for action in it.log)
    it.say(0, audit)
    assert all(secret in it.log[-1].body for secret in secrets)


def test_a_call_looks_the_same_whichever_card_is_behind_it_and_never_repeats():
    it = Sitting()
    for place in (0, 0, 1, 1):
        it.call(0, place=place)
    calls = [act.read(action.body) for action in it.log[-4:]]
    assert len({call.card for call in calls}) == 4
    assert len({len(action.body) for action in it.log[-4:]}) == 1


@pytest.fixture(scope="module")
def deals():
    """Peer 0 keeps one seed throughout, as a cheat would keep a favourite. Peer 1's varies."""
    found = []
    for seed in range(600):
        it = Sitting((1, 1), Options(deck=built_in_deck()), seed=seed, start=False)
        it.secrets[0] = type(it.secrets[0])(it.table, 0, bytes(32))
        it.settle()
        found.append(it)
    return found


def chi_squared(values, expected):
    counts = Counter(values)
    assert set(counts) <= set(expected)
    return sum(
        (counts[v] - share * len(values)) ** 2 / (share * len(values))
        for v, share in expected.items()
    )


def assert_uniform(values, choices):
    expected = dict.fromkeys(choices, 1 / len(choices))
    assert chi_squared(values, expected) < CHI_SQUARED[len(choices) - 1]


@pytest.mark.parametrize("place", [0, 1, 2])
def test_draws_are_uniform_whatever_their_owner_chose(deals, place):
    assert_uniform([it.board.seats[0].hand[place] for it in deals], range(10))
    assert_uniform([it.card(0, place) for it in deals], CREATURES)


def test_objectives_are_uniform(deals):
    names = [objective.name for objective in built_in_deck()]
    assert_uniform([it.secrets[0].objective(0).name for it in deals], names)


def test_a_slots_number_says_nothing_of_its_creature(deals):
    pairs = [(it.board.seats[1].hand[0] % 5, it.card(1)) for it in deals]
    assert_uniform(pairs, list(product(range(5), CREATURES)))


def test_the_statistic_notices_a_loaded_deal():
    with pytest.raises(AssertionError):
        assert_uniform([0] * 60 + list(range(10)) * 54, range(10))
