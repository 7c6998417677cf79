"""Frames that may not leave until the store has synced what they rest on."""

from typing import NamedTuple

from p2pwild.node.store import Store

MAX_HELD_BYTES = 4 * 1024 * 1024  # past this, the peer stops and waits for its disk

Frames = list[tuple[bytes, bytes]]  # each with the key of its link


class _Batch(NamedTuple):
    sync: int
    since: float
    frames: Frames


class HeldFrames:
    """Owns the frames that wait, each batch with the number of its sync."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._batches: list[_Batch] = []

    def __bool__(self) -> bool:
        return bool(self._batches)

    @property
    def since(self) -> float | None:
        """When the frame that has waited longest was held."""
        return self._batches[0].since if self._batches else None

    def hold(self, sync: int, frames: Frames, now: float) -> None:
        if frames:
            self._batches.append(_Batch(sync, now, frames))

    def release(self) -> Frames:
        """Those whose sync is done, in the order in which they were held."""
        synced = self._store.synced
        ready = [frame for it in self._batches if it.sync <= synced for frame in it.frames]
        self._batches = [it for it in self._batches if it.sync > synced]
        if self._batches and self._bytes() > MAX_HELD_BYTES:
            self._store.sync()
            ready += self.release()
        return ready

    def _bytes(self) -> int:
        return sum(len(frame) for it in self._batches for _, frame in it.frames)
