"""Blocks and certificates: the final log, the branches above it, and forks."""

from collections.abc import Iterator
from typing import NamedTuple

from p2pwild.consensus.committee import Committee, contradict
from p2pwild.consensus.messages import (
    MAX_BLOCKS_PER_ANSWER,
    Action,
    Block,
    Certificate,
    DoubleVote,
    Fork,
)

MAX_ANSWER_WEIGHT = 200 * 1024
BLOCK_OVERHEAD_BYTES = 1024  # the memory that even an empty block and its certificate take


class Final(NamedTuple):
    """A final block. It has no certificate of its own if a descendant's made it final."""

    block: Block
    certificate: Certificate | None


class Branch(NamedTuple):
    """The blocks from the last final one up to some block, oldest first, with their hashes."""

    blocks: list[tuple[bytes, Block]]
    missing: bytes | None = None  # a block to fetch before the rest can be known
    conflicts: bool = False  # it leaves the final log below its tip


class Chain:
    """Owns the final log, the candidate blocks above it, and their certificates."""

    def __init__(self, committee: Committee) -> None:
        self._committee = committee
        self.log: dict[bytes, Final] = {}  # by hash, oldest first
        self.final_view = 0
        self.final_hash = committee.domain.game
        self.finalization: Certificate | None = None
        self.candidates: dict[bytes, Block] = {}
        self.candidate_bytes = self.log_bytes = 0
        # At three peers one cheat can get two blocks notarized in a view, hence the inner dict.
        self.notarized: dict[int, dict[bytes, Certificate]] = {}
        self.nullified: dict[int, Certificate] = {}  # kept for good: they name a fork's culprit
        self.finalizing: dict[bytes, Certificate] = {}  # waiting for their blocks

    def decided(self, kind: str, view: int, block: bytes) -> bool:
        """Whether further votes or certificates of this sort would tell nothing new."""
        if kind == "finalize":
            return block in self.finalizing or block in self.log
        if view <= self.final_view:
            return True
        if kind == "nullify":
            return view in self.nullified
        return kind == "notarize" and block in self.notarized.get(view, ())

    def add(self, certificate: Certificate) -> None:
        if certificate.kind == "nullify":
            self.nullified[certificate.view] = certificate
            return
        if certificate.kind == "finalize":
            self.finalizing[certificate.block] = certificate
        if certificate.view > self.final_view:
            self.notarized.setdefault(certificate.view, {})[certificate.block] = certificate

    def add_candidate(self, at: bytes, block: Block) -> None:
        if at not in self.candidates:
            self.candidates[at] = block
            self.candidate_bytes += _bytes(block)

    def branch(self, view: int, at: bytes) -> Branch:
        blocks = []
        while view > self.final_view:
            block = self.candidates.get(at)
            if block is None:
                return Branch([], missing=at)
            blocks.append((at, block))
            view, at = block.parent_view, block.parent
        return Branch(blocks[::-1], conflicts=at != self.final_hash)

    def may_extend(self, block: Block) -> bool:
        """Rule 2: its parent is notarized, and every view between the two was nullified."""
        if block.parent_view <= self.final_view:
            sound = (block.parent_view, block.parent) == (self.final_view, self.final_hash)
        else:
            sound = block.parent in self.notarized.get(block.parent_view, ())
        between = range(block.parent_view + 1, block.view)
        return sound and all(view in self.nullified for view in between)

    def parents(self, view: int) -> Iterator[tuple[int, bytes]]:
        """The blocks that a proposal for this view could extend, the best first."""
        for earlier in range(view - 1, self.final_view, -1):
            for block in self.notarized.get(earlier, ()):
                yield earlier, block
            if earlier not in self.nullified:
                return
        yield self.final_view, self.final_hash

    def finalize(self, certificate: Certificate, branch: Branch) -> list[Final]:
        finals = []
        for at, block in branch.blocks:
            self.log[at] = Final(block, self.finalizing.pop(at, None))
            self.log_bytes += _bytes(block)
            finals.append(self.log[at])
        self.finalization = certificate
        self.final_view, self.final_hash = certificate.view, certificate.block
        self.candidates = {h: b for h, b in self.candidates.items() if b.view > self.final_view}
        self.candidate_bytes = sum(map(_bytes, self.candidates.values()))
        self.notarized = {v: c for v, c in self.notarized.items() if v > self.final_view}
        return finals

    def append(self, action: Action) -> Final:
        """Make one action final on the word of another protocol than Simplex, in its own block."""
        block = Block(self.final_view + 1, self.final_view, self.final_hash, (action,))
        self.final_view, self.final_hash = block.view, self._committee.block_hash(block)
        final = self.log[self.final_hash] = Final(block, None)
        return final

    def later_certificates(self, view: int) -> list[Certificate]:
        """The latest finalization, and every certificate from there up to `view`."""
        found = [self.finalization] if self.finalization else []
        for certificates in self.notarized.values():
            found += certificates.values()
        return found + [c for v, c in self.nullified.items() if self.final_view < v <= view]

    def ending(self, view: int) -> Certificate | None:
        """A certificate that takes a peer past this view."""
        if view <= self.final_view:
            return self.finalization
        return self.nullified.get(view) or next(iter(self.notarized.get(view, {}).values()), None)

    def ancestry(self, at: bytes) -> Iterator[Block]:
        while block := self.log[at].block if at in self.log else self.candidates.get(at):
            yield block
            at = block.parent

    def answer(self, at: bytes, above: int) -> tuple[Block, ...]:
        blocks: list[Block] = []
        weight = 0
        for block in self.ancestry(at):
            weight += block.weight
            full = weight > MAX_ANSWER_WEIGHT or len(blocks) == MAX_BLOCKS_PER_ANSWER
            if blocks and (full or block.view <= above):
                break
            blocks.append(block)
        return tuple(blocks)

    def fork(self, rival: Certificate) -> Fork | None:
        """The proof that a finalization conflicts with the final log."""
        ours = [final.certificate for final in self.log.values() if final.certificate]
        if not ours:
            return None
        nearest = next((c for c in ours if c.view >= rival.view), ours[-1])
        low, high = sorted((nearest, rival), key=lambda certificate: certificate.view)
        blocks = []
        for block in self.ancestry(high.block):
            if block.view <= low.view:
                break
            blocks.append(block)
        proofs = {
            first.peer: DoubleVote(first, second)
            for mine in (*ours, rival)
            for other in (rival, self.nullified.get(mine.view))
            if other and other.view == mine.view
            for first in mine.votes
            for second in other.votes
            if contradict(first, second)
        }
        fork = Fork(low, high, tuple(blocks), tuple(proofs.values()))
        return fork if self._committee.valid_fork(fork) else None


def _bytes(block: Block) -> int:
    return block.weight + BLOCK_OVERHEAD_BYTES
