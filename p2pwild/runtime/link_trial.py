"""Try whether links carry full packets both ways, as a game needs and a lobby does not."""

from collections.abc import Iterable
from contextlib import suppress

import trio

from p2pwild.crypto.encoding import Malformed
from p2pwild.lobby.presence import Announcement, AskPresence
from p2pwild.node.wire import read_frame, write_frames
from p2pwild.runtime.peer import Peer

PACKET_BYTES = 1500
QUESTIONS = 128  # which fill two packets. A peer answers the first few, in one frame.
TRIAL_S = 3.0


async def try_links(peer: Peer, keys: Iterable[bytes]) -> set[bytes]:
    """The keys that answer a long frame with a long frame."""
    asked, answered, done = set(keys), set[bytes](), trio.Event()

    def tap(sent: bool, key: bytes, frame: bytes) -> None:
        if not sent and key in asked and _is_answer(key, frame):
            answered.add(key)
            if answered == asked:
                done.set()

    (question,) = write_frames(None, [AskPresence()] * QUESTIONS)
    for key in asked:
        peer.mesh.send(key, question)
    peer.loop.taps.append(tap)
    with trio.move_on_after(TRIAL_S if asked else 0):
        await done.wait()
    peer.loop.taps.remove(tap)
    return answered


def _is_answer(key: bytes, frame: bytes) -> bool:
    """Unasked, a peer does not announce itself twice at once."""
    if len(frame) > PACKET_BYTES:
        with suppress(Malformed):  # which the router logs
            told = (it for it in read_frame(frame).messages if isinstance(it, Announcement))
            return sum(it.presence.key == key for it in told) > 1
    return False
