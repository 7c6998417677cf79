"""Where a log starts: the hash of a charter that all of its peers have signed."""

from p2pwild.crypto.encoding import digest
from p2pwild.crypto.keys import Identity, signed_by
from p2pwild.rules.charter import Charter, SignedCharter


def game_id(charter: Charter) -> bytes:
    return digest("charter", charter)


def agree(identity: Identity, game: bytes) -> bytes:
    return identity.sign("agree", game, identity.key)


def valid_charter(signed: SignedCharter) -> bool:
    game, keys = game_id(signed.charter), signed.charter.keys
    return len(keys) == len(signed.signatures) and all(
        signed_by(key, signature, "agree", game, key)
        for key, signature in zip(keys, signed.signatures, strict=True)
    )
