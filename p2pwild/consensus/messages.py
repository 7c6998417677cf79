"""What peers send to agree on one log, and the limits on it."""

from functools import lru_cache
from typing import Annotated, Literal

from msgspec import Meta

from p2pwild.crypto.encoding import Bytes32, Signature, Strict

MAX_PEERS = 8
MAX_VIEW = 2**31
MAX_ACTIONS_PER_PEER = 20_000
MAX_FIRST_ACTION_WEIGHT = 16 * 1024  # a peer's first action holds all its commitments
MAX_ACTION_WEIGHT = 4 * 1024
MAX_BLOCK_WEIGHT_PER_PEER = 24 * 1024  # a share each, so that a flood cannot fill a block
MAX_BLOCK_ACTIONS = 1024
MAX_BLOCKS_PER_ANSWER = 256

PeerNumber = Annotated[int, Meta(ge=0, lt=MAX_PEERS)]
ViewNumber = Annotated[int, Meta(ge=0, lt=MAX_VIEW)]
Seq = Annotated[int, Meta(ge=0, lt=MAX_ACTIONS_PER_PEER)]
VoteKind = Literal["propose", "notarize", "nullify", "finalize"]

NO_BLOCK = bytes(32)  # what a nullify vote names


@lru_cache(maxsize=256)  # a body is weighed at each check of each block that holds it
def _weight(body: str) -> int:
    return len(body) + body.count('"') + body.count("\\") + 160


class Action(Strict, frozen=True, tag="action"):
    """One peer's numbered, signed move. The body is printable ASCII, and opaque to ordering."""

    peer: PeerNumber
    seq: Seq
    body: Annotated[str, Meta(max_length=MAX_FIRST_ACTION_WEIGHT, pattern="^[ -~]*$(?!\\n)")]
    signature: Signature

    @property
    def weight(self) -> int:
        """An upper bound on the size of its encoding."""
        return _weight(self.body)

    @property
    def too_heavy(self) -> bool:
        return self.weight > (MAX_ACTION_WEIGHT if self.seq else MAX_FIRST_ACTION_WEIGHT)


class Block(Strict, frozen=True, tag="block"):
    """The first block's parent is the game's id, at view 0."""

    view: ViewNumber
    parent_view: ViewNumber
    parent: Bytes32
    actions: Annotated[tuple[Action, ...], Meta(max_length=MAX_BLOCK_ACTIONS)]

    @property
    def weight(self) -> int:
        """An upper bound on the size of its encoding."""
        return 160 + sum(action.weight for action in self.actions)


class Proposal(Strict, frozen=True, tag="proposal"):
    """A block, with its view's leader's `propose` vote."""

    block: Block
    signature: Signature


class Vote(Strict, frozen=True, tag="vote"):
    """One peer's signature for a block, or for skipping a view."""

    kind: VoteKind
    view: ViewNumber
    block: Bytes32
    peer: PeerNumber
    signature: Signature


class Certificate(Strict, frozen=True, tag="certificate"):
    """Exactly a quorum of matching votes, in order of peer."""

    kind: Literal["notarize", "nullify", "finalize"]
    view: ViewNumber
    block: Bytes32
    signatures: Annotated[tuple[tuple[PeerNumber, Signature], ...], Meta(max_length=MAX_PEERS)]

    @property
    def votes(self) -> list[Vote]:
        return [Vote(self.kind, self.view, self.block, p, sig) for p, sig in self.signatures]


class Heartbeat(Strict, frozen=True, tag="heartbeat"):
    """The sender's last final block, and the peers that it hears directly."""

    view: ViewNumber
    block: Bytes32
    hears: Annotated[tuple[PeerNumber, ...], Meta(max_length=MAX_PEERS)]


class Watch(Strict, frozen=True, tag="watch"):
    """A spectator's heartbeat: tell me of anything final after this view."""

    view: ViewNumber


class Fetch(Strict, frozen=True, tag="fetch"):
    """Send me this block, and its ancestors above view `above`."""

    block: Bytes32
    above: ViewNumber


class Blocks(Strict, frozen=True, tag="blocks"):
    """The answer to a `Fetch`, newest first."""

    blocks: Annotated[tuple[Block, ...], Meta(max_length=MAX_BLOCKS_PER_ANSWER)]


class OrderMessage(Strict, frozen=True, tag="order"):
    """A message of another ordering protocol, in the simulator. A live peer refuses it."""

    kind: str
    fields: str  # a JSON object, in which {"$action": n} stands for `actions[n]`
    actions: tuple[Action, ...]


class DoubleVote(Strict, frozen=True, tag="double_vote"):
    """Two votes that no honest peer signs both of."""

    first: Vote
    second: Vote


class DoubleAction(Strict, frozen=True, tag="double_action"):
    """Two actions with one number, each as its body's hash and its signature."""

    peer: PeerNumber
    seq: Seq
    first: tuple[Bytes32, Signature]
    second: tuple[Bytes32, Signature]


class Fork(Strict, frozen=True, tag="fork"):
    """Two final blocks, neither an ancestor of the other.

    `blocks` lead down from `high`'s block to the first whose parent is at or below `low`'s view.
    """

    low: Certificate
    high: Certificate
    blocks: tuple[Block, ...]
    proofs: Annotated[tuple[DoubleVote, ...], Meta(max_length=MAX_PEERS)]


Proof = DoubleVote | DoubleAction
Message = Action | Proposal | Vote | Certificate | Heartbeat | Watch | Fetch | Blocks | OrderMessage
Entry = Action | Block | Proposal | Vote | Certificate  # what a journal holds
