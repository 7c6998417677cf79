"""A peer's lasting Ed25519 identity, and the secrets that it derives from one seed per game."""

from collections.abc import Callable
from functools import cache, lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand
from nacl.bindings import crypto_sign, crypto_sign_open, crypto_sign_seed_keypair
from nacl.exceptions import BadSignatureError

FIELD = 2**255 - 19
MAX_REMEMBERED_BYTES = 512  # of a statement whose verdict is kept, as any vote's or action's is

Verify = Callable[[bytes, bytes, bytes], bool]  # a key, a signature and a statement

_OLD_STATEMENTS = (b'["p2pwild/1/', b'["p2pwild/2/')
_ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_SMALL_ORDER_Y = frozenset({0, 1, FIELD - 1, _ORDER_8_Y, FIELD - _ORDER_8_Y})
# A signature on no bytes that is right but for a point of order 2 added to its R.
_TWISTED_KEY = bytes.fromhex("b862409fb5c4c4123df2abf7462b88f041ad36dd6864ce872fd5472be363c5b1")
_TWISTED_SIGNATURE = bytes.fromhex(
    "dac8fc953cd270cf2ba763c3e3a6a7ed31f000bf1c8390a56854dec0ce7d6f52"
    "ce9518425ee9fd9d91bd69eca014fc9a0d9b0a1f3fe0d97f3afd5353bb855b06"
)


class Identity:
    """A signing key. `key` is its public half, by which other peers know this one."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self.key, self._private = crypto_sign_seed_keypair(secret)

    def sign(self, statement: bytes) -> bytes:
        return crypto_sign(statement, self._private)[:64]


def usable_identity(key: bytes) -> bool:
    """Refuse what OpenSSL lets by: under a small-order key, one signature fits every message."""
    y = int.from_bytes(key, "little") & (2**255 - 1)
    return len(key) == 32 and y < FIELD and y not in _SMALL_ORDER_Y


@lru_cache(maxsize=256)
def _public(key: bytes) -> Ed25519PublicKey | None:
    return Ed25519PublicKey.from_public_bytes(key) if usable_identity(key) else None


def _sodium_accepts(key: bytes, signature: bytes, statement: bytes) -> bool:
    try:
        return len(signature) == 64 and crypto_sign_open(signature + statement, key) == statement
    except BadSignatureError:
        return False


@cache
def _sodium_is_strict() -> bool:
    """A build that multiplies by the cofactor would take signatures that other peers refuse."""
    return not _sodium_accepts(_TWISTED_KEY, _TWISTED_SIGNATURE, b"")


def verify(key: bytes, signature: bytes, statement: bytes) -> bool:
    check = _verify_once if len(statement) <= MAX_REMEMBERED_BYTES else _verify
    return check(key, signature, statement)


def _verify(key: bytes, signature: bytes, statement: bytes) -> bool:
    """By libsodium's rule. Versions 1 and 2 went by OpenSSL's, which lets R be of small order."""
    public = _public(key)
    if public is None:
        return False
    accepted = _sodium_accepts(key, signature, statement)
    if accepted and _sodium_is_strict():
        return True
    if not accepted and not statement.startswith(_OLD_STATEMENTS):
        return False
    try:
        public.verify(signature, statement)
    except InvalidSignature:
        return False
    return True


_verify_once = lru_cache(maxsize=128)(_verify)  # for the peers of `demo`, which share a process


def derive(seed: bytes, size: int, purpose: bytes) -> bytes:
    """A secret for one purpose. Knowing some of a seed's secrets tells nothing of the others."""
    return HKDFExpand(SHA256(), size, purpose).derive(seed)
