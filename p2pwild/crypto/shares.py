"""Shamir shares of a short secret, and HPKE envelopes that carry one share to one flip key."""

from collections.abc import Mapping
from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from p2pwild.crypto.keys import FIELD, derive

SHARE_BYTES = 32
ENVELOPE_BYTES = 32 + SHARE_BYTES + 16  # the ephemeral key, the share and the tag

_TERM = b'["p2pwild/1/term",%d]'  # `split` is public, so this stays whatever the protocol's version
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_128_GCM)
_LOW_ORDER_U = frozenset(
    {
        0,
        1,
        FIELD - 1,
        0x00B8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0,
        0x57119FD0DD4E22D8868E1C58C45C44045BEF839C55B1D0B1248C50A3BC959C5F,
    }
)


def split(secret: bytes, needed: int, holders: int, entropy: bytes) -> list[bytes]:
    """One share for each holder. Any `needed` of them give the secret; fewer tell nothing."""
    terms = [int.from_bytes(secret)]
    terms += [int.from_bytes(derive(entropy, 48, _TERM % i)) for i in range(1, needed)]
    return [
        (sum(term * x**i for i, term in enumerate(terms)) % FIELD).to_bytes(SHARE_BYTES)
        for x in range(1, holders + 1)
    ]


def combine(shares: Mapping[int, bytes], size: int) -> bytes | None:
    """The secret behind shares, keyed by holder from 0, or None if it exceeds `size` bytes."""
    total = 0
    for holder, share in shares.items():
        above = below = 1
        for other in shares.keys() - {holder}:
            above *= other + 1
            below *= other - holder
        total += int.from_bytes(share) * above * pow(below, -1, FIELD)
    total %= FIELD
    return total.to_bytes(size) if total < 256**size else None


# A flip key opens two envelopes, once when it is heard and again when final: hence the caches.
_load = lru_cache(maxsize=128)(X25519PrivateKey.from_private_bytes)


def flip_public(private: bytes) -> bytes:
    return _load(private).public_key().public_bytes_raw()


def usable_flip_key(public: bytes) -> bool:
    """A low-order key loads, then makes HPKE raise in the middle of somebody's meet."""
    u = int.from_bytes(public, "little")
    return len(public) == 32 and u < FIELD and u not in _LOW_ORDER_U


def seal(share: bytes, public: bytes, purpose: bytes) -> bytes:
    return _SUITE.encrypt(share, X25519PublicKey.from_public_bytes(public), info=purpose)


@lru_cache(maxsize=128)
def unseal(envelope: bytes, private: bytes, purpose: bytes) -> bytes | None:
    try:
        return _SUITE.decrypt(envelope, _load(private), info=purpose)
    except (InvalidTag, ValueError):
        return None
