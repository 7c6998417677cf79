"""Frames that may not leave until the store has synced what they rest on."""

from p2pwild.node.store import Store

MAX_HELD_BYTES = 4 * 1024 * 1024  # past this, the peer stops and waits for its disk

Frames = list[tuple[bytes, bytes]]  # each with the key of its link


class HeldFrames:
    """Owns the frames that wait, each batch with the number of its sync."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._batches: list[tuple[int, Frames]] = []

    def __bool__(self) -> bool:
        return bool(self._batches)

    def hold(self, sync: int, frames: Frames) -> None:
        if frames:
            self._batches.append((sync, frames))

    def release(self) -> Frames:
        """Those whose sync is done, in the order in which they were held."""
        synced = self._store.synced
        ready = [frame for sync, frames in self._batches if sync <= synced for frame in frames]
        self._batches = [batch for batch in self._batches if batch[0] > synced]
        if self._batches and self._bytes() > MAX_HELD_BYTES:
            self._store.sync()
            ready += self.release()
        return ready

    def _bytes(self) -> int:
        return sum(len(frame) for _, frames in self._batches for _, frame in frames)
