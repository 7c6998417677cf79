"""Where a log starts: the hash of a founding document that all of its peers have signed.

That document is the game's charter. Consensus reads only its version and its keys.
"""

from collections.abc import Sequence
from typing import Protocol

from p2pwild.crypto.encoding import Domain
from p2pwild.crypto.keys import Identity, verify


class Founding(Protocol):
    """The part of a charter that consensus needs."""

    @property
    def version(self) -> int: ...

    @property
    def keys(self) -> Sequence[bytes]: ...


def game_id(charter: Founding) -> bytes:
    return Domain(charter.version).digest("charter", charter)


def game_domain(charter: Founding) -> Domain:
    """Every hash and signature of a game takes its version from here."""
    return Domain(charter.version, game_id(charter))


def agree(identity: Identity, charter: Founding) -> bytes:
    return identity.sign(game_domain(charter).statement("agree", identity.key))


def signed_by_all(charter: Founding, signatures: Sequence[bytes]) -> bool:
    domain = game_domain(charter)
    return len(charter.keys) == len(signatures) and all(
        verify(key, signature, domain.statement("agree", key))
        for key, signature in zip(charter.keys, signatures, strict=True)
    )
