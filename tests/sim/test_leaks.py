"""The secrecy check, against schemes that leak in many ways and schemes that do not leak."""

import base64
import hashlib
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.sim import Broken, Classic, Gradual, Recipe, Threshold, flip_public, seal, split
from p2pwild.sim.mistakes import guarded
from p2pwild.sim.plugins import find_scheme
from p2pwild.sim.secrecy import rehearse


def xor(a, b):
    return bytes(x ^ y for x, y in zip(a, b, strict=False))


def partners_key(context, seat):
    return next(context.flip_keys[peer] for s, peer in context.owners.items() if s != seat)


def with_extra(extra):
    """A sound scheme, whose parcel has more parts that `open` never looks at."""

    class Extra(Threshold):
        promises = ()

        def release(self, context, seat, opening, entropy):
            sound = super().release(context, seat, opening, entropy)
            return (*sound, *extra(context, seat, opening, hashlib.sha256(entropy).digest()))

        def well_formed(self, context, parcel):
            return True

    return Extra


def gated(gate, count=1):
    """The parcel holds its own key, so that only `open` can show that it hides nothing."""

    class Gated(Threshold):
        promises = ()
        rounds = count

        def release(self, context, seat, opening, entropy):
            return entropy, AESGCM(entropy).encrypt(bytes(12), opening, None)

        def well_formed(self, context, parcel):
            return True

        def open(self, context, parcels, flips):
            if gate(self, context, parcels, flips):
                return {s: AESGCM(k).decrypt(bytes(12), it, None) for s, (k, it) in parcels.items()}
            return None

    return Gated


def shared_among(needed, claims):
    """Any `needed` shares give the card, though `open` still waits for a quorum."""

    class Shared(Threshold):
        promises = claims

        def release(self, context, seat, opening, entropy):
            return super().release(replace(context, quorum=needed), seat, opening, entropy)

    return Shared


def to_a_bystander(claims):
    kind = with_extra(lambda c, s, card, key: [seal(card, c.flip_keys[-1], b"")])
    kind.promises = claims
    return kind


def true_flips(scheme, context, flips):
    return len(flips) >= context.quorum and all(scheme.accepts(context, *f) for f in flips.items())


EXTRAS = {
    "the card": lambda c, s, card, key: [b"card: " + card],
    "the card in two parts": lambda c, s, card, key: [card[:9], card[9:]],
    "only the salt": lambda c, s, card, key: [card[1:]],
    "the salt in hex": lambda c, s, card, key: [card[1:].hex().encode()],
    "the salt in base64": lambda c, s, card, key: [base64.b64encode(key[:2] + card[1:])],
    "only the creature": lambda c, s, card, key: [key + card[:1]],
    "the creature's hash": lambda c, s, card, key: [hashlib.sha256(c.game + card[:1]).digest()],
    "one bit": lambda c, s, card, key: [bytes([key[0] & 254 | (card[0] == 3)])],
    "a length": lambda c, s, card, key: [key[: 5 + card[0]]],
    "a public pad": lambda c, s, card, key: [xor(card, c.flip_keys[2])],
    "a pad beside it": lambda c, s, card, key: [key, xor(card, key)],
    "bare shares": lambda c, s, card, key: split(card, c.quorum, c.quorum, key),
    "sealed to the partner": lambda c, s, card, key: [seal(card, partners_key(c, s), key)],
    "its pad sealed to the partner": lambda c, s, card, key: [
        seal(key, partners_key(c, s), b""),
        xor(card, key),
    ],
    "sealed to a key beside it": lambda c, s, card, key: [key, seal(card, flip_public(key), b"")],
}
GATES = {
    "no flip": lambda it, c, parcels, flips: True,
    "a quorum": lambda it, c, parcels, flips: len(flips) >= c.quorum,
    "exactly a quorum": lambda it, c, parcels, flips: len(flips) == c.quorum,
    "just the owners": lambda it, c, parcels, flips: set(flips) == set(c.owners.values()),
    "both parcels": lambda it, c, parcels, flips: len(parcels) == 2 and len(flips) > 1,
    "true flips": lambda it, c, parcels, flips: true_flips(it, c, flips),
}
LEAKING = {
    **{name: with_extra(extra) for name, extra in EXTRAS.items()},
    **{f"open waits for {name}": gated(gate) for name, gate in GATES.items()},
    "open waits for three rounds": gated(
        lambda it, c, parcels, flips: all(true_flips(it, c, f) for f in (*c.earlier, flips)), 3
    ),
    "one share is enough": shared_among(1, ()),
    "two are, and it claims a quorum": shared_among(2, ["needs-quorum"]),
    "a bystander reads, and it claims none does": to_a_bystander(["no-lone-reader"]),
}
SOUND = {
    "threshold, renamed": type("Renamed", (Threshold,), {}),
    "classic, renamed": type("Renamed", (Classic,), {}),
    "gradual": Gradual,
    "noise of any length": with_extra(lambda c, s, card, key: [key[: key[0] % 32], b"v1"]),
    "a salted hash": with_extra(lambda c, s, card, key: [hashlib.sha256(card).digest()]),
    "two shares, and no claim of a quorum": shared_among(2, ["no-lone-reader"]),
    "a bystander reads, with no claim": to_a_bystander(()),
}


@pytest.mark.parametrize("name", LEAKING)
def test_a_leak_is_found(name):
    with pytest.raises(Broken, match=r"Secret: .* leaks.* can read Ana's card"):
        rehearse(guarded(find_scheme(LEAKING[name])), PEER_NAMES[:4])


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_scheme_passes(name):
    scheme = guarded(find_scheme(SOUND[name]))
    for peers in (4, 7):
        assert rehearse(scheme, PEER_NAMES[:peers]) is None


def play(scheme, cheat="none", peers=4):
    return Recipe(peers, cheat, scheme, calm=True).play(0)


def test_a_leak_in_only_one_meet_is_found_with_no_cheat_at_the_table():
    with pytest.raises(Broken, match="leaks"):
        play(with_extra(lambda c, s, card, key: [card] * (c.meet == 2)), peers=2)


@pytest.mark.parametrize(("cheat", "peers"), [("false-seed", 3), ("none", 1)])
def test_a_game_with_no_meet_between_peers_does_not_pass_a_leaking_scheme(cheat, peers):
    with pytest.raises(Broken, match="leaks"):
        play(LEAKING["the card"], cheat, peers)


def test_a_claim_of_a_fair_meet_binds_a_scheme_of_any_name():
    class Boastful(Classic):
        promises = ("fair-meet",)

    with pytest.raises(Broken, match=r"Fair meet: .*'boastful' claims 'fair-meet'"):
        play(Boastful)


def test_a_fair_meet_is_checked_in_every_round():
    class ShowsFirst(Gradual):
        """Its second round is a formality, and its first is `classic`."""

        promises = ("fair-meet",)
        rounds = 2

        def _piece(self, opening, number):
            return bytes(16) + opening[::-1] if not number else bytes(16)

        def needs(self, context, seat):
            return context.round == 0

    with pytest.raises(Broken, match="Fair meet"):
        play(ShowsFirst)
