"""A peer's lasting Ed25519 identity, and the secrets that it derives from one seed per game."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand
from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError

FIELD = 2**255 - 19

Verify = Callable[[bytes, bytes, bytes], bool]  # a key, a signature and a statement

_ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_SMALL_ORDER_Y = frozenset({0, 1, FIELD - 1, _ORDER_8_Y, FIELD - _ORDER_8_Y})


class Identity:
    """A signing key. `key` is its public half, by which other peers know this one."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._private = Ed25519PrivateKey.from_private_bytes(secret)
        self.key = self._private.public_key().public_bytes_raw()

    def sign(self, statement: bytes) -> bytes:
        return self._private.sign(statement)


def usable_identity(key: bytes) -> bool:
    """Refuse what OpenSSL lets by: under a small-order key, one signature fits every message."""
    y = int.from_bytes(key, "little") & (2**255 - 1)
    return len(key) == 32 and y < FIELD and y not in _SMALL_ORDER_Y


@lru_cache(maxsize=256)
def _public(key: bytes) -> Ed25519PublicKey | None:
    return Ed25519PublicKey.from_public_bytes(key) if usable_identity(key) else None


def verify(key: bytes, signature: bytes, statement: bytes) -> bool:
    public = _public(key)
    if public is None:
        return False
    if len(signature) == 64:
        with suppress(BadSignatureError):
            crypto_sign_open(signature + statement, key)
            return True
    try:  # libsodium is the faster, but also the stricter, so OpenSSL has the last word
        public.verify(signature, statement)
    except InvalidSignature:
        return False
    return True


def derive(seed: bytes, size: int, purpose: bytes) -> bytes:
    """A secret for one purpose. Knowing some of a seed's secrets tells nothing of the others."""
    return HKDFExpand(SHA256(), size, purpose).derive(seed)
