"""Temporary changes to the honest code: one that saves time, and three that must be caught."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any
from unittest.mock import patch

from p2pwild.card_protocol.deal import Deal
from p2pwild.card_protocol.secret import Secrets
from p2pwild.consensus.simplex import Simplex
from p2pwild.crypto import keys
from p2pwild.crypto.encoding import statement


@contextmanager
def remembered_signatures() -> Iterator[None]:
    """Signatures stay real, but one that this process made with that very key is not verified."""
    made: set[tuple[bytes, bytes, bytes]] = set()
    sign, verify = keys.Identity.sign, keys.verify

    def sign_and_remember(identity: keys.Identity, label: str, *fields: object) -> bytes:
        signature = sign(identity, label, *fields)
        made.add((identity.key, signature, statement(label, *fields)))
        return signature

    def recall_or_verify(key: bytes, signature: bytes, message: bytes) -> bool:
        return (key, signature, message) in made or verify(key, signature, message)

    with (
        patch.object(keys.Identity, "sign", sign_and_remember),
        patch.object(keys, "verify", recall_or_verify),
    ):
        yield


# Each removes one safeguard, to show that the referee notices.
SABOTAGE: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    "rule-6": lambda: patch.object(
        Simplex, "_may_sign", lambda self, kind, view: (view, kind) not in self._mine
    ),
    "card-hash": lambda: patch.object(Deal, "opens", lambda *_: True),
    "final-releases": lambda: patch.object(
        Secrets, "_may_flip", lambda _, meet: meet.released != (None, None)
    ),
}
