"""What a node asks to have written of its running game, and what must wait for that."""

from collections import Counter
from collections.abc import Iterable, Mapping

from p2pwild.consensus.messages import Block, Certificate, Entry, Message
from p2pwild.lobby.presence import Directory
from p2pwild.node.effects import Addresses, Append
from p2pwild.node.game import Game
from p2pwild.node.outbox import Outbox
from p2pwild.node.wire import Mail, Wire

MAX_ADDRESS_CHANGES = 100  # journalled for one peer in one game


class Journaller:
    """Owns a game's entries until they are worth a sync, and the addresses of its peers."""

    def __init__(self, game: Game, outbox: Outbox, known: Iterable[Addresses]) -> None:
        """Its journal has been begun, or resumed."""
        self.addresses = {it.key: it.addresses for it in known}
        self._game = game
        self._outbox = outbox
        self._entries: list[Entry | Addresses] = []
        self._signed_in = outbox.asked  # the last write with anything that this peer signed
        self._address_changes: Counter[bytes] = Counter()
        self._directory_version = -1

    def follow(self, directory: Directory) -> None:
        if self._directory_version == directory.version:
            return
        self._directory_version = directory.version
        for key, now in directory.addresses(self._game.keys).items():
            if now != self.addresses.get(key) and self._address_changes[key] < MAX_ADDRESS_CHANGES:
                self._address_changes[key] += 1
                self.addresses[key] = now
                self._entries.append(Addresses(key, now))

    def post(self, mail: Mail, now: float, last: bool = False) -> None:
        """Others' blocks and certificates need no sync of their own, and share the next."""
        new, signed_before = self._game.consensus.take_writes(), self._signed_in
        signed = not all(isinstance(entry, Block | Certificate) for entry in new)
        self._entries += new
        if self._entries and (signed or mail or last):
            number, self._entries = self._outbox.write(Append(self._entries)), []
            self._signed_in = number if signed else self._signed_in
        if mail:
            early: Mapping[Message, Wire] = self._game.ahead_of_sync(new) if signed else {}
            self._outbox.hold(mail, now, early, signed_before)
