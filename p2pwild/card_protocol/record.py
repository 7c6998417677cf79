"""The record: a game's public transcript in JSON Lines, and its check from scratch.

A header, the final blocks with their certificates, perhaps a fork, loose actions or assents, and
its writer's seal. The log proves the game. The seal covers what the log cannot: that no line was
dropped, and that an unfinished game was abandoned rather than its record cut short.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from p2pwild.card_protocol.public import STANDARD, PublicGame, PublicParts
from p2pwild.card_protocol.record_lines import (
    RECORD_FORMAT,
    BadRecord,
    Header,
    Line,
    Lines,
    Logged,
    Seal,
    UnknownRecord,
)
from p2pwild.card_protocol.settlement import Assent, Settlement
from p2pwild.consensus.chain import Final
from p2pwild.consensus.genesis import game_domain, signed_by_all
from p2pwild.consensus.messages import Action, Block, Fork
from p2pwild.crypto.encoding import PROTOCOL_VERSION, encode
from p2pwild.crypto.keys import Identity, verify
from p2pwild.rules.charter import SignedCharter
from p2pwild.rules.events import Ending, Result


class UnknownScheme(UnknownRecord):
    """A record of a game whose reveal scheme the reader was not given."""


def write_record(
    signed: SignedCharter,
    log: Iterable[Final],
    fork: Fork | None,
    ending: Ending,
    by: Identity,
    beyond: Iterable[Action | Assent] = (),
) -> Iterator[bytes]:
    fork = fork if ending == "forked" else None
    lines: list[Line] = [Header(RECORD_FORMAT, signed), *(Logged(*final) for final in log)]
    if fork:
        lines += [*fork.blocks, replace(fork, blocks=())]
    else:
        lines += beyond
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

    def __init__(self, lines: Iterable[str], parts: PublicParts = STANDARD) -> None:
        self._file = Lines(lines)
        self._lines, self._altered = iter(self._file), self._file.altered
        header = next(self._lines, None)
        if header is None:
            raise BadRecord(1, "the file is empty", incomplete=True)
        if not isinstance(header, Header):
            raise self._altered("a record opens with its header")
        charter = header.charter.charter
        if header.format < min(charter.version, RECORD_FORMAT) or not charter.version:
            raise self._altered(f"protocol {charter.version} has no record format {header.format}")
        if not signed_by_all(charter, header.charter.signatures):
            raise self._altered("the charter is not signed by all of its peers")
        if charter.version > PROTOCOL_VERSION:
            raise UnknownRecord(f"it was played with protocol {charter.version}")
        if charter.options.reveal not in parts.schemes:
            raise UnknownScheme(f"it was played with the reveal scheme '{charter.options.reveal}'")
        self.table = PublicGame(charter, parts)
        self.settlement = Settlement(self.table)
        self.fork: Fork | None = None
        self.fork_line = 0
        # by peer and number
        self.action_lines: list[dict[int, int]] = [{} for _ in charter.members]
        self._format = header.format
        self._fork_blocks: list[Block] = []
        self._running = self.table.domain.digest("record", self.table.game, header)
        self._tip = (0, self.table.game)
        self.next_seq = [0] * len(charter.members)
        self._certified = True
        self.blocks = 0
        self.sealer: int | None = None  # once its seal has been found true

    def check(self) -> Result:
        for _ in self.actions():
            pass
        return self.table.stop("abandoned")  # the seal has stopped it already

    def actions(self) -> Iterator[Action]:
        """Play the record, yielding each action once `table` has taken it. Ends at a true seal."""
        return filter(None, self.steps())

    def steps(self) -> Iterator[Action | None]:
        """The same, with a None for each line, so that a caller can spread the work out."""
        for line in self._lines:
            if isinstance(line, Seal) and (self.fork or not self._fork_blocks):
                self._seal(line)
                self.sealer = line.peer
                return
            forking = self.fork or self._fork_blocks
            beyond = self.table.loose or self.settlement.assents
            yield None
            if isinstance(line, Logged) and not forking and not beyond:
                self._block(line)
                for action in line.block.actions:
                    self.action_lines[action.peer][action.seq] = self._file.number
                    self.table.apply(action)
                    yield action
            elif isinstance(line, Action) and not forking:
                if not (self.table.is_signed(line) and self.table.take_loose(line)):
                    raise self._altered("this action is wrongly signed, or needs a vote")
                self.action_lines[line.peer].setdefault(line.seq, self._file.number)
                yield line
            elif isinstance(line, Assent) and not forking:
                if not self.settlement.take(line):
                    raise self._altered("this is no new assent to the log's result")
            elif isinstance(line, Block) and not (self.fork or beyond) and self._format > 1:
                self._fork_blocks.append(line)
            elif isinstance(line, Fork) and not (self.fork or beyond):
                fork = replace(line, blocks=(*self._fork_blocks, *line.blocks))
                if not self.table.committee.valid_fork(fork):
                    raise self._altered("this does not prove a fork")
                self.fork, self.fork_line = fork, self._file.number
            else:
                raise self._altered("this line is out of place")
            self._running = self.table.domain.digest("record", self._running, line)
        raise BadRecord(self._file.number, "the record stops before its seal", incomplete=True)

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

    @property
    def awaited(self) -> tuple[str, ...]:
        """The names of the peers without whose word its writer could not call it settled."""
        return tuple(self.table.charter.names[it] for it in self.settlement.awaited(self.sealer))

    def _seal(self, seal: Seal) -> None:
        table, keys = self.table, self.table.charter.keys
        if not self._certified:
            raise self._altered("the last block has no certificate")
        statement = table.domain.statement("seal", seal.peer, self._running, seal.ending)
        if seal.peer >= len(keys) or not verify(keys[seal.peer], seal.signature, statement):
            raise self._altered("the seal does not match the lines above it")
        if self.fork and table.result and self._format == 1:
            raise self._altered("the game had ended before its fork")
        ending = table.stop("forked" if self.fork else "abandoned").ending
        if ending != seal.ending:
            raise self._altered(f"the seal says '{seal.ending}', but the log says '{ending}'")
        if next(self._lines, None) is not None:
            raise self._altered("nothing may follow the seal")
