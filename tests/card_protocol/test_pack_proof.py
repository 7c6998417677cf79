"""Packs are proven before play: the proof itself, and the set-up around it."""

import hashlib
import json
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol import hashes, pack_proof
from p2pwild.crypto import curve
from p2pwild.crypto.encoding import Domain
from p2pwild.rules.cards import CREATURES, FULL_PACK, Creature
from tests.card_protocol.sitting import Sitting
from tools.vectors import VECTORS

GAME = Domain(2, b"g" * 32)
ORDER_8 = bytes.fromhex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")


def prove(cards, seat=1):
    openings = [(card, bytes([slot]) * 16) for slot, card in enumerate(cards)]
    sealed = tuple(hashes.card(GAME, seat, *card) for card in enumerate(openings))
    secret = lambda statement: hashlib.sha512(statement).digest()  # noqa: E731
    return pack_proof.prove(GAME, seat, openings, sealed, secret), sealed


@pytest.mark.parametrize("seed", range(5))
def test_any_order_of_a_true_pack_is_accepted_and_one_changed_card_is_not(seed):
    rng = Random(seed)
    cards = rng.sample(FULL_PACK, 10)
    assert pack_proof.accepts(GAME, *prove(cards))
    slot = rng.randrange(10)
    cards[slot] = rng.choice([other for other in CREATURES if other is not cards[slot]])
    assert not pack_proof.accepts(GAME, *prove(cards))


def test_a_proof_holds_only_for_its_game_its_seat_and_its_card_hashes():
    proof, sealed = prove(FULL_PACK)
    assert not pack_proof.accepts(Domain(2, b"h" * 32), proof, sealed)
    assert not pack_proof.accepts(GAME, replace(proof, seat=2), sealed)
    assert not pack_proof.accepts(GAME, proof, sealed[::-1])


def test_points_with_the_right_sum_that_are_no_creatures_are_refused():
    proof, sealed = prove(FULL_PACK)
    shift, (first, second, *rest) = pack_proof.creature_points()[0], proof.points
    points = (curve.add(first, shift), curve.subtract(second, shift), *rest)
    assert curve.add(*points) == curve.add(*proof.points)
    assert not pack_proof.accepts(GAME, replace(proof, points=points), sealed)


@pytest.mark.parametrize("multiple", range(1, 8))
def test_a_point_with_any_small_order_part_is_not_usable(multiple):
    point = curve.times(12345)
    assert curve.is_point(point) and curve.add(point, *[ORDER_8] * 8) == point
    assert not curve.is_point(curve.add(point, *[ORDER_8] * multiple))


def test_each_published_bad_proof_is_refused_without_a_crash():
    vectors = json.loads((VECTORS / "primitives.json").read_bytes())["pack"]
    domain = Domain(3, msgspec.convert(vectors["game"], bytes))
    sealed = msgspec.convert(vectors["hashes"], tuple[bytes, ...])
    proofs = [vectors["proof"], *(it["proof"] for it in vectors["refused"])]
    taken = [pack_proof.accepts(domain, msgspec.convert(p, act.PackProof), sealed) for p in proofs]
    assert taken == [True] + [False] * 9


def test_a_creatures_own_point_with_no_blind_is_refused_without_a_crash():
    proof, sealed = prove(FULL_PACK)
    bare, (first, second, *rest) = pack_proof.creature_points()[0], proof.points
    points = (bare, curve.subtract(curve.add(first, second), bare), *rest)
    assert not pack_proof.accepts(GAME, replace(proof, points=points), sealed)


def test_no_seed_is_opened_or_taken_until_every_seat_is_proven():
    it = Sitting((1, 2), start=False)
    it.speak(0)
    *early, last = it.secrets[1].owed()
    for body in early:
        it.say(1, body)
    it.say(0, last)  # another peer's proof counts for nothing
    assert it.table.duties() == [act.Duty("commit", 1)] and not it.speak(0)
    it.say(1, last)
    assert it.table.deal.proven and {duty.kind for duty in it.table.duties()} == {"seed"}


@pytest.mark.parametrize("seat", [1, 2])
def test_a_stacked_pack_in_any_seat_convicts_its_peer_and_voids_the_set_up(seat):
    it = Sitting((1, 2), start=False)
    it.secrets[1].packs[seat] = [Creature.SKEEVIL] * 10
    it.settle()
    assert it.table.void and it.table.expelled == {1: "false_proof"}


def test_a_card_that_matches_its_hash_but_not_its_point_does_not_open():
    it = Sitting((1, 1), start=False)
    secrets, true = it.secrets[0], it.secrets[0].packs[0]
    secrets.packs[0] = [true[0].prey, *true[1:]]
    it.say(0, next(secrets.owed()))
    it.say(0, secrets.proof(0, true))
    opens = [it.table.deal.opens(0, slot, secrets.opening(0, slot)) for slot in range(10)]
    assert opens == [False] + [True] * 9 and not it.table.void


def test_under_protocol_1_no_proof_is_sent_and_one_that_comes_is_ignored():
    it = Sitting((1, 1), start=False, version=1)
    assert [type(body) for body in it.speak(0)] == [act.Commit]
    it.say(0, replace(it.secrets[0].proof(0, FULL_PACK), blind=bytes(32)))
    it.settle()
    assert it.table.phase == "reading" and not it.table.deal.proofs
