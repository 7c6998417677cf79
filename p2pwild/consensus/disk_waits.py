"""How long a peer's frames wait for its own disk, which its timers must not blame on others."""

import math

STALLED_S = 1.5


class DiskWaits:
    """Owns the times of the last wait, and of the last that was long enough to be a stall."""

    def __init__(self) -> None:
        self.last_s = 0.0
        self.ended_at = -math.inf  # infinite during a wait
        self.stalled_at = -math.inf
        self._since: float | None = None

    def note(self, now: float, since: float | None) -> None:
        """`since` is when the oldest frame that still waits was held."""
        if self._since is not None:
            if now - self._since > STALLED_S:
                self.stalled_at = now
            if since != self._since:
                self.last_s = now - self._since
        self._since = since
        self.ended_at = min(self.ended_at, now) if since is None else math.inf
