"""Takes fetched records into the ledger, and stores those that turn out to be of this evening."""

from p2pwild.card_protocol.public import PublicParts
from p2pwild.evening.evening import Evening
from p2pwild.evening.ledger import chapter_of
from p2pwild.node.effects import ReadRecord, SaveRecord
from p2pwild.node.outbox import Outbox
from p2pwild.node.record_exchange import RecordFetcher, RecordServer, Send
from p2pwild.rules.charter import Link

MAX_UNSAVED_BYTES = 96 * 1024 * 1024  # past this the oldest are only counted, and not stored


class RecordKeeper:
    """Owns the records that are verified but not yet known to belong here, and so not stored."""

    def __init__(
        self, evening: Evening, outbox: Outbox, send: Send, parts: PublicParts, me: bytes
    ) -> None:
        self.server = RecordServer(send, lambda game: outbox.write(ReadRecord(game)))
        self.fetcher = RecordFetcher(send, parts)
        self._evening = evening
        self._outbox = outbox
        self._me = me
        self._unsaved: dict[Link, list[bytes]] = {}

    def save(self, game: bytes, lines: list[bytes], ends_journal: bool = False) -> int:
        self.server.rewritten(game)
        return self._outbox.write(SaveRecord(game, lines, ends_journal))

    def step(self, now: float) -> bool:
        """True if what is wanted may have changed."""
        tries = self.fetcher.tries
        if verified := self.fetcher.step(self._evening.follower.wants, now):
            chapter = chapter_of(verified.reader.table, verified.reader.settlement, self._me)
            if self._evening.enter(chapter):
                self._unsaved[chapter.link] = verified.lines
            while (
                sum(len(it) for lines in self._unsaved.values() for it in lines) > MAX_UNSAVED_BYTES
            ):
                del self._unsaved[next(iter(self._unsaved))]
        return tries != self.fetcher.tries

    def save_adopted(self) -> None:
        """No record replaces a better one of its game."""
        ledger = self._evening.ledger
        for chapter in self._evening.chain.chapters[::-1] if self._unsaved else ():
            lines = self._unsaved.pop(chapter.link, None)
            if lines and all(it in self._unsaved for it in ledger.better_than(chapter)):
                self.save(chapter.link.game, lines)
