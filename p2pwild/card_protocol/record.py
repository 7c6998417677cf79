"""The record: a game's public transcript in JSON Lines, and its check from scratch.

A header, the final blocks with their certificates, perhaps a fork, and its writer's seal. The log
proves the game. The seal covers what the log cannot: that no line was dropped, and that an
unfinished game was abandoned rather than its record cut short.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from p2pwild.card_protocol.public import STANDARD, Table, TableParts
from p2pwild.consensus.chain import Final
from p2pwild.consensus.genesis import game_domain, signed_by_all
from p2pwild.consensus.messages import Action, Block, Certificate, Fork, PeerNumber
from p2pwild.crypto.encoding import PROTOCOL_VERSION, Malformed, Signature, Strict, decode, encode
from p2pwild.crypto.keys import Identity, verify
from p2pwild.rules.charter import SignedCharter
from p2pwild.rules.events import Ending, Result

RECORD_FORMAT = 1
MAX_RECORD_BYTES = 256 * 1024 * 1024
MAX_LINE_CHARS = 4 * 1024 * 1024

_CHAT_FENCE = re.compile("```[a-z]*")


class BadRecord(ValueError):
    """A record that is altered, or `incomplete`. The message says which, and where."""

    def __init__(self, line: int, problem: str, incomplete: bool = False) -> None:
        super().__init__(f"{'incomplete' if incomplete else 'altered'} at line {line}: {problem}")
        self.line = line
        self.incomplete = incomplete


class UnknownRecord(ValueError):
    """A record that may well be true, but that this version cannot judge."""


class Header(Strict, frozen=True, tag="p2pwild-record"):
    """The first line."""

    format: Annotated[int, Meta(ge=0)]
    charter: SignedCharter


class Logged(Strict, frozen=True, tag="final"):
    """A final block. It has no certificate if a later one made it final."""

    block: Block
    certificate: Certificate | None


class Seal(Strict, frozen=True, tag="seal"):
    """The last line: its writer's signature on all the lines above."""

    ending: Ending
    peer: PeerNumber
    signature: Signature


Line = Header | Logged | Fork | Seal
_DECODER: msgspec.json.Decoder[Line] = msgspec.json.Decoder(Line)


def write_record(
    signed: SignedCharter, log: Iterable[Final], fork: Fork | None, ending: Ending, by: Identity
) -> Iterator[bytes]:
    lines: list[Line] = [Header(RECORD_FORMAT, signed), *(Logged(*final) for final in log)]
    if fork and ending == "forked":
        lines.append(fork)
    domain = game_domain(signed.charter)
    running = domain.game
    for line in lines:
        running = domain.digest("record", running, line)
        yield encode(line) + b"\n"
    peer = signed.charter.keys.index(by.key)
    signature = by.sign(domain.statement("seal", peer, running, ending))
    yield encode(Seal(ending, peer, signature)) + b"\n"


class Reader:
    """Checks a record line by line, holding one line and the table at a time."""

    def __init__(self, lines: Iterable[str], parts: TableParts = STANDARD) -> None:
        self._at = 0
        self._lines = self._parse(lines)
        header = next(self._lines, None)
        if header is None:
            raise BadRecord(1, "the file is empty", incomplete=True)
        if not isinstance(header, Header):
            raise self._altered("a record opens with its header")
        charter = header.charter.charter
        if header.format != RECORD_FORMAT:
            raise self._altered(f"there is no record format {header.format}")
        if not signed_by_all(charter, header.charter.signatures):
            raise self._altered("the charter is not signed by all of its peers")
        if not 1 <= charter.version <= PROTOCOL_VERSION:
            raise UnknownRecord(f"it was played with protocol {charter.version}")
        if charter.options.reveal not in parts.schemes:
            raise UnknownRecord(f"it was played with the reveal scheme '{charter.options.reveal}'")
        self.table = Table(charter, parts)
        self.fork: Fork | None = None
        self._running = self.table.domain.digest("record", self.table.game, header)
        self._tip = (0, self.table.game)
        self.next_seq = [0] * len(charter.members)
        self._certified = True
        self.blocks = 0

    def check(self) -> Result:
        for _ in self.actions():
            pass
        return self.table.stop("abandoned")  # the seal has stopped it already

    def actions(self) -> Iterator[Action]:
        """Play the record, yielding each action once `table` has taken it. Ends at a true seal."""
        for line in self._lines:
            if isinstance(line, Seal):
                self._seal(line)
                return
            if isinstance(line, Logged) and not self.fork:
                self._block(line)
                for action in line.block.actions:
                    self.table.apply(action)
                    yield action
            elif isinstance(line, Fork) and not self.fork:
                if not self.table.committee.valid_fork(line):
                    raise self._altered("this does not prove a fork")
                self.fork = line
            else:
                raise self._altered("this line is out of place")
            self._running = self.table.domain.digest("record", self._running, line)
        raise BadRecord(self._at, "the record stops before its seal", incomplete=True)

    def _block(self, line: Logged) -> None:
        committee, block, certificate = self.table.committee, line.block, line.certificate
        if (block.parent_view, block.parent) != self._tip or block.view <= block.parent_view:
            raise self._altered("this block does not follow the one before it")
        next_seq = committee.follows(block, self.next_seq)
        if next_seq is None:
            raise self._altered("this block's actions are out of order, or too big")
        for action in block.actions:
            if not committee.valid_action(action):
                raise self._altered(f"action {action.seq} of peer {action.peer} is wrongly signed")
        self.next_seq = next_seq
        self._tip = (block.view, committee.block_hash(block))
        self._certified = certificate is not None
        self.blocks += 1
        if certificate and not (
            (certificate.kind, certificate.view, certificate.block) == ("finalize", *self._tip)
            and committee.valid_certificate(certificate)
        ):
            raise self._altered("the certificate does not make this block final")

    def _seal(self, seal: Seal) -> None:
        table, keys = self.table, self.table.charter.keys
        if not self._certified:
            raise self._altered("the last block has no certificate")
        statement = table.domain.statement("seal", seal.peer, self._running, seal.ending)
        if seal.peer >= len(keys) or not verify(keys[seal.peer], seal.signature, statement):
            raise self._altered("the seal does not match the lines above it")
        ending = table.stop("forked" if self.fork else "abandoned").ending
        if self.fork and ending != "forked":
            raise self._altered("the game had ended before its fork")
        if ending != seal.ending:
            raise self._altered(f"the seal says '{seal.ending}', but the log says '{ending}'")
        if next(self._lines, None) is not None:
            raise self._altered("nothing may follow the seal")

    def _parse(self, lines: Iterable[str]) -> Iterator[Line]:
        """Spacing, key order, line ends, byte order marks, blank lines and fences are forgiven."""
        size = 0
        broken: int | None = None
        for self._at, text in enumerate(lines, 1):
            size += len(text)
            if len(text) > MAX_LINE_CHARS or size > MAX_RECORD_BYTES:
                raise self._altered("the record is larger than any game's")
            text = text.strip().lstrip("\ufeff")
            if not text or _CHAT_FENCE.fullmatch(text):
                continue
            if broken is not None:
                raise BadRecord(broken, "this line is not JSON")
            try:
                value = json.loads(text, object_pairs_hook=_unique_keys, parse_constant=_not_json)
            except json.JSONDecodeError:
                if not text.startswith("{"):
                    raise self._altered("this line is not JSON") from None
                broken = self._at  # cut short, if nothing follows
                continue
            except (ValueError, RecursionError):
                raise self._altered("this line repeats a key, or is beyond all limits") from None
            yield self._typed(value)
        if broken is not None:
            raise BadRecord(broken, "the last line is cut short", incomplete=True)

    def _typed(self, value: Any) -> Line:
        if isinstance(value, dict) and value.get("type") == "p2pwild-record":
            version = value.get("format")
            if type(version) is int and version > RECORD_FORMAT:
                raise UnknownRecord("its format is newer than this p2pwild, or it was altered")
        try:
            canonical = encode(value)
            line = decode(_DECODER, canonical)
        except Malformed as error:
            raise self._altered(str(error)) from None
        except (ValueError, OverflowError, RecursionError):
            raise self._altered("this line holds an impossible value") from None
        if encode(line) != canonical:
            raise self._altered("a value is missing, or is not in its canonical form")
        return line

    def _altered(self, problem: str) -> BadRecord:
        return BadRecord(self._at, problem)


def _not_json(word: str) -> object:
    raise json.JSONDecodeError("NaN and Infinity are Python's, not JSON's", word, 0)


def _unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found = dict(pairs)
    if len(found) != len(pairs):
        raise ValueError("a key is repeated")
    return found
