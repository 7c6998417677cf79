"""Simplex consensus (Chan and Pass, 2023) for one peer, with no I/O and no clock.

Feed it messages, then call `step`. The caller must store `writes` durably before it sends anything
in `outbox`, but for rule 17. "Rule N" refers to protocol/ordering.md. With no identity it is
a spectator, which follows finalizations and signs nothing.
"""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from p2pwild.consensus.ballots import Ballots
from p2pwild.consensus.base import PLAIN_PROPOSER, Consensus, Position, Proposer
from p2pwild.consensus.chain import Branch
from p2pwild.consensus.committee import Committee
from p2pwild.consensus.fetcher import Fetcher
from p2pwild.consensus.messages import (
    NO_BLOCK,
    Action,
    Block,
    Blocks,
    Certificate,
    Entry,
    Fetch,
    Heartbeat,
    Message,
    OrderMessage,
    Proposal,
    Vote,
    VoteKind,
    Watch,
)
from p2pwild.consensus.proposals import Heard, Proposals
from p2pwild.crypto.encoding import Malformed
from p2pwild.crypto.keys import Identity

FIRST_TIMEOUT_S = 0.3
LONGEST_TIMEOUT_S = 2.0
EMPTY_BLOCK_AFTER_S = FIRST_TIMEOUT_S / 4
SYNCS_IN_A_VIEW = 4  # an action's, a proposal's, a vote's, and one that was under way
LEADER_HOLD_S = 0.01
MAX_AWAITED = 4  # finalizations whose blocks a spectator has yet to fetch
MAX_VIEWS_AHEAD = 64  # for votes and proposals; a certificate is welcome at any distance
MAX_CANDIDATE_BYTES = 256 * 1024 * 1024  # of blocks that are not yet final
MAX_SPECTATOR_BYTES = 16 * 1024 * 1024  # with the final log, and some twenty real games' worth


class Simplex(Consensus):
    """Owns this peer's view, its timers and its votes."""

    def __init__(
        self,
        committee: Committee,
        identity: Identity | None,
        now: float,
        proposer: Proposer = PLAIN_PROPOSER,
    ) -> None:
        super().__init__(committee, identity, now)
        self._proposer = proposer
        self._ballots = Ballots(committee, self.proofs)
        self._fetcher = Fetcher()
        self._mine: dict[tuple[int, VoteKind], Vote] = {}
        self._proposals = Proposals()
        self._my_proposal: Proposal | None = None
        self._voted_view = 0  # the highest in which this peer has voted
        self._silent_view = 0  # up to here it may have sent a proposal that a crash then lost
        self._forgettable: Proposal | None = None
        self._written: set[bytes] = set()
        self._misled = False  # by a certificate that only a whole quorum of cheats could sign
        self._timeout_s = FIRST_TIMEOUT_S
        self._timer_at = self._propose_at = math.inf
        self._busy_since = self._batch_since = math.inf  # both within this view

    @property
    def deadline(self) -> float:
        return min(self.heartbeat_at, self._timer_at, self._propose_at, self._fetcher.deadline)

    @property
    def full(self) -> bool:
        if self.me is None:
            held = self.chain.candidate_bytes + self.chain.log_bytes
            return self._misled or held > MAX_SPECTATOR_BYTES
        return self.chain.candidate_bytes > MAX_CANDIDATE_BYTES

    @property
    def _voting(self) -> bool:
        return self.me is not None and not self.retired

    @property
    def _has_led(self) -> bool:
        return (self.view, "propose") in self._mine

    def status(self) -> Position:
        leader = self.committee.leader(self.view)
        return Position(self.view, self.chain.final_view, leader, self._timer_at)

    def restore(self, entries: Iterable[Entry]) -> None:
        """Resume from a journal, which is trusted: nothing is verified, sent or written again."""
        for entry in entries:
            match entry:
                case Action():
                    self.pool.hold(entry)
                    self.next_seq = entry.seq + 1
                case Block():
                    at = self.committee.block_hash(entry)
                    self.chain.add_candidate(at, entry)
                    self._written.add(at)
                    for action in entry.actions:
                        self.pool.hold(action)
                case Proposal():
                    self._my_proposal = entry
                case Vote():
                    self._mine[entry.view, entry.kind] = entry
                    self._ballots.keep(entry)
                    if entry.kind != "propose":
                        self._voted_view = max(self._voted_view, entry.view)
                case Certificate():
                    self.chain.add(entry)
                    self.view = max(self.view, entry.view + 1)
        if self._voted_view and len(self.committee.keys) > 1:
            self._silent_view = self._voted_view + 1  # rule 17
        self._finalize()

    def may_forget(self, proposal: Proposal) -> bool:
        return proposal is self._forgettable

    def retire(self, walked_out: bool = False) -> None:
        """Stop voting. From now on, only help others to catch up, and look out for a fork."""
        super().retire(walked_out)
        self._timer_at = self._propose_at = math.inf
        self._fetcher = Fetcher()

    # Input

    def prompts_answer(self, sender: int, message: Message) -> bool:
        if isinstance(message, Vote):
            return message.kind == "nullify" and message.view < self.view and sender == message.peer
        return super().prompts_answer(sender, message)

    def receive(self, sender: int, message: Message, now: float) -> None:
        if isinstance(message, Vote):  # first, since most messages are votes
            if self.reach.heard(sender, now):
                self.resend(sender)
            if self._voting and not self.fork:
                self._take_vote(sender, message)
            return
        if isinstance(message, OrderMessage):
            raise Malformed("this game is ordered by Simplex")
        if isinstance(message, Watch | Fetch):  # a spectator sends these too
            self.outbox += [(sender, answer) for answer in self.answers(message)]
            return
        # A peer that has left the game still answers with these, so they are no sign of life.
        alive = self.me is None or not isinstance(message, Certificate | Blocks)
        if alive and self.reach.heard(sender, now):
            self.resend(sender)
        if isinstance(message, Heartbeat):
            self.reach.set_hears(sender, message.hears)
            self.final_views[sender] = message.view
            self.outbox += [(sender, answer) for answer in self.answers(message)]
        elif self.fork:
            return
        elif isinstance(message, Certificate):
            self._take_certificate(sender, message, now)
        elif isinstance(message, Blocks):
            self._take_blocks(sender, message, now)
        elif not self._voting:
            return
        elif isinstance(message, Proposal):
            self.take_proposal(sender, message)
        elif self.pool.admit(message):
            self.relay(message, message.peer, sender)

    def answers(self, question: Heartbeat | Watch | Fetch) -> list[Message]:
        """Rule 13. Holds nothing secret, so spectators get the same answers."""
        if isinstance(question, Fetch):
            blocks = self.chain.answer(question.block, question.above)
            return [Blocks(blocks)] if blocks else []
        if self.fork:
            return [self.fork.low, self.fork.high]
        behind = question.view < self.chain.final_view
        # A peer that stands elsewhere than my last block may be on the other side of a fork.
        elsewhere = (
            isinstance(question, Heartbeat)
            and question.block != self.chain.final_hash
            and (self.retired or question.view == self.chain.final_view)
        )
        latest = self.chain.finalization
        return [latest] if latest and (behind or elsewhere) else []

    def resend(self, to: int | None) -> None:
        """Rule 12. Only what is stored is sent: nothing is signed here."""
        if self.me is None:
            return
        if self.retired:  # enough for a peer on the other side of a fork to find it
            last = (self.fork.low, self.fork.high) if self.fork else (self.chain.finalization,)
            self.outbox += [(to, certificate) for certificate in last if certificate]
            return
        messages: list[Message] = [*self.chain.later_certificates(self.view)]
        messages += self.pool.pending
        if self._my_proposal and self._my_proposal.block.view == self.view:
            messages.append(self._my_proposal)
        messages += [vote for vote in self._mine.values() if vote.kind != "propose"]
        self.outbox += [(to, message) for message in messages]

    def _take_vote(self, sender: int, vote: Vote) -> None:
        if vote.kind == "propose" or vote.view > self.view + MAX_VIEWS_AHEAD:
            return
        if self.prompts_answer(sender, vote) and (ending := self.chain.ending(vote.view)):
            self.outbox.append((sender, ending))  # rule 16
        if vote.view <= self.chain.final_view or self.chain.decided(
            vote.kind, vote.view, vote.block
        ):
            if sender == vote.peer:
                self._ballots.keep(vote)
        elif self._ballots.admit(vote):
            self.relay(vote, vote.peer, sender)
            self._count(vote)

    def take_proposal(self, sender: int, proposal: Proposal) -> None:
        """Only the leader's signature is checked here. `_adopt` checks the actions."""
        block, leader = proposal.block, self.committee.leader(proposal.block.view)
        first = self._proposals.by_view.get(block.view)
        if block.view > self.view + MAX_VIEWS_AHEAD or (first and first.proposal.block == block):
            return
        at = self.committee.block_hash(block)
        vote = Vote("propose", block.view, at, leader, proposal.signature)
        if block.view <= self.chain.final_view:
            if sender == leader:
                self._ballots.keep(vote)
        elif not self.committee.well_shaped(block):
            raise Malformed("a block's actions are out of order or too big, or it has no parent")
        elif self._ballots.admit(vote) and not first:
            self._proposals.add(Heard(at, proposal, sender))

    def _take_certificate(self, sender: int, certificate: Certificate, now: float) -> None:
        if self.retired:  # whoever showed a rival certificate first may be keeping its blocks back
            self.outbox += self._fetcher.ask(sender, self.chain.final_view)
        if self.chain.decided(certificate.kind, certificate.view, certificate.block):
            return
        if not self._voting and (
            certificate.kind != "finalize" or len(self.chain.finalizing) >= MAX_AWAITED
        ):
            return  # a spectator has no vote, so one peer may hold the whole quorum
        if not self.committee.valid_certificate(certificate):
            raise Malformed("a certificate is not a quorum of good signatures")
        self._fetcher.prefer(sender)
        self._certify(certificate)
        self.caught_up_at = now
        for vote in certificate.votes:
            self._ballots.keep(vote)

    def _take_blocks(self, sender: int, answer: Blocks, now: float) -> None:
        parent = None
        for block in answer.blocks:
            at = self.committee.block_hash(block)
            wanted = at == parent or self._fetcher.wants(at)
            if not wanted or block.view <= self.chain.final_view or self.full:
                break
            if at not in self.chain.candidates:
                if not self.committee.well_shaped(block):
                    raise Malformed("a block's actions are out of order or too big")
                self.keep_block(at, block)
                self._fetcher.prefer(sender)
                self.caught_up_at = now
            parent = block.parent

    def _adopt(self, at: bytes) -> bool:
        """Check and relay a proposal, now that its block is needed. True if that block is held."""
        heard = self._proposals.take_unchecked(at)
        if heard:
            block = heard.proposal.block
            with suppress(Malformed):  # which costs its leader the view
                self.keep_block(at, block)
                self.relay(heard.proposal, self.committee.leader(block.view), heard.sender)
        return at in self.chain.candidates

    def keep_block(self, at: bytes, block: Block) -> None:
        # Checked even under a certificate, so that not even a quorum can forge an action.
        for action in block.actions:
            self.pool.check(action)
        self.chain.add_candidate(at, block)

    # Progress

    def step(self, now: float) -> None:
        while not self.fork:
            before = (self.view, len(self.writes))
            self._fetcher.start_over()
            self._finalize()
            if self._voting:
                self._vote_finalize()
                busy = self._run_timer(now)
                self._lead(now, busy)
                self._vote_notarize()
            if before == (self.view, len(self.writes)):
                break
        self.outbox += self._fetcher.requests(self.chain.final_view, self.reach, now)
        self._beat(now)

    def _finalize(self) -> None:
        if not self.chain.finalizing:
            return
        for certificate in sorted(self.chain.finalizing.values(), key=lambda c: c.view):
            branch = self._branch(certificate.view, certificate.block)
            if branch.conflicts:
                self.fork = self.chain.fork(certificate)
                if self.fork:
                    self.retire()
                    self.resend(None)
                    return
                self.chain.finalizing.pop(certificate.block, None)
                self._misled = True
            elif branch.blocks and self._next_seq(branch) is not None:
                self._write_blocks(branch.blocks)
                self._written.difference_update(at for at, _ in branch.blocks)
                for final in self.chain.finalize(certificate, branch):
                    for action in final.block.actions:
                        self.pool.settle(action)
                    self.finals.append(final)
                self._timeout_s = FIRST_TIMEOUT_S
        final_view = self.chain.final_view
        self._mine = {key: vote for key, vote in self._mine.items() if key[0] > final_view}
        self._proposals.forget(final_view)
        self._ballots.forget(final_view)

    def _vote_finalize(self) -> None:
        for view, certificates in list(self.chain.notarized.items()):
            at, certificate = next(iter(certificates.items()))
            if certificate.kind == "notarize":
                self._vote("finalize", view, at)  # rule 5

    def _run_timer(self, now: float) -> bool:
        """Rules 4, 10, 16 and 17. Returns whether there is work to do."""
        if not self._has_work():
            self._timer_at = self._busy_since = math.inf
            return False
        if self._timer_at == math.inf:
            for_disks_s = min(SYNCS_IN_A_VIEW * self.disk_waits.last_s, LONGEST_TIMEOUT_S / 2)
            self._busy_since, self._timer_at = now, now + self._timeout_s + for_disks_s
        if now >= self._timer_at:
            self._timeout_s = min(2 * self._timeout_s, LONGEST_TIMEOUT_S)
            self._timer_at = now + self._timeout_s
            self.resend(None)
            self._vote("nullify", self.view, NO_BLOCK)
        elif self.view not in self._proposals.by_view:
            reachable = self.reach.reachable(now)
            leader = self.committee.leader(self.view)
            silent = leader == self.me and self.view <= self._silent_view and not self._has_led
            if silent or (leader not in reachable and len(reachable) >= self.committee.quorum):
                self._vote("nullify", self.view, NO_BLOCK)
        return self._timer_at != math.inf

    def _has_work(self) -> bool:
        if self.pool.pending:
            return True
        for view, certificates in self.chain.notarized.items():
            for at in certificates:
                branch = self._branch(view, at)
                if branch.missing or any(block.actions for _, block in branch.blocks):
                    return True
        return False

    def _lead(self, now: float, busy: bool) -> None:
        self._propose_at = math.inf
        if not busy or self.committee.leader(self.view) != self.me:
            return
        if self._has_led or self.view <= self._silent_view:
            return
        for parent_view, parent in self.chain.parents(self.view):
            next_seq = self._next_seq(self._branch(parent_view, parent))
            if next_seq is not None:
                break
        else:
            return
        actions = self.pool.batch(next_seq)
        if actions:
            self._batch_since = min(self._batch_since, now)
            # The rest of the batch is being synced just as this peer's own part is.
            since = max(self._batch_since, self.disk_waits.ended_at)
            wait_until = since + LEADER_HOLD_S if self._proposer.worth_waiting() else now
        else:
            wait_until = self._busy_since + EMPTY_BLOCK_AFTER_S  # rule 11
        if now < wait_until:
            self._propose_at = wait_until
        else:
            self.propose(Block(self.view, parent_view, parent, self._proposer.choose(actions)))

    def propose(self, block: Block) -> None:
        """Sign and send a block, as the leader of its view."""
        at = self.committee.block_hash(block)
        vote = self._sign("propose", block.view, at)
        if vote:
            self._my_proposal = Proposal(block, vote.signature)
            if self._voted_view and block.view <= self._voted_view + 1:  # rule 17
                self._forgettable = self._my_proposal
            self.chain.add_candidate(at, block)
            self._proposals.by_view[block.view] = Heard(at, self._my_proposal, vote.peer)
            self.writes.append(vote)
            self._publish(self._my_proposal)

    def _vote_notarize(self) -> None:
        """Rule 3."""
        heard = self._proposals.by_view.get(self.view)
        if heard is None or (self.view, "notarize") in self._mine:
            return
        at, block = heard.at, heard.proposal.block
        if self.chain.may_extend(block):
            below = self._branch(block.parent_view, block.parent)
            next_seq = self._next_seq(below)
            if next_seq and self.committee.follows(block, next_seq) and self._adopt(at):
                self._write_blocks([*below.blocks, (at, block)])
                self._vote("notarize", self.view, at)

    def _branch(self, view: int, at: bytes) -> Branch:
        branch = self.chain.branch(view, at)
        while branch.missing and self._adopt(branch.missing):
            branch = self.chain.branch(view, at)
        if branch.missing:
            self._fetcher.want(branch.missing)
        return branch

    def _next_seq(self, branch: Branch) -> Sequence[int] | None:
        """Each peer's next number at the top of a branch, or None if it cannot be built on."""
        next_seq: Sequence[int] | None = self.pool.next_seq
        for _, block in branch.blocks:
            next_seq = None if next_seq is None else self.committee.follows(block, next_seq)
        return None if branch.missing or branch.conflicts else next_seq

    def _write_blocks(self, blocks: list[tuple[bytes, Block]]) -> None:
        self.writes += [block for at, block in blocks if at not in self._written]  # rule 15
        self._written.update(at for at, _ in blocks)

    def breaks_rule_6(self, kind: VoteKind, view: int) -> bool:
        rival: VoteKind = "nullify" if kind == "finalize" else "finalize"
        return kind in ("nullify", "finalize") and (view, rival) in self._mine

    def _sign(self, kind: VoteKind, view: int, at: bytes) -> Vote | None:
        if self._identity is None or (view, kind) in self._mine or self.breaks_rule_6(kind, view):
            return None
        vote = self._mine[view, kind] = self.committee.sign_vote(self._identity, kind, view, at)
        return vote

    def _vote(self, kind: VoteKind, view: int, at: bytes) -> None:
        vote = self._sign(kind, view, at)
        if vote:
            self._voted_view = max(self._voted_view, view)
            self._publish(vote)
            self._ballots.keep(vote)
            self._count(vote)

    def _publish(self, message: Proposal | Vote) -> None:
        self.writes.append(message)
        self.outbox.append((None, message))

    def _count(self, vote: Vote) -> None:
        if not self.chain.decided(vote.kind, vote.view, vote.block):
            certificate = self._ballots.certificate(vote)
            if certificate:
                self._certify(certificate)

    def _certify(self, certificate: Certificate) -> None:
        self.writes.append(certificate)  # rule 15
        self.chain.add(certificate)
        if certificate.view >= self.view:
            self.view = certificate.view + 1
            self._timer_at = self._busy_since = self._batch_since = math.inf
