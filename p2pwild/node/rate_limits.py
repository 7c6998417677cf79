"""Bounds the work that one linked peer can cause, and logs what is dropped and why."""

import logging

_log = logging.getLogger(__name__)

BAD_FRAMES_PER_S = 5.0
BAD_FRAMES_BURST = 20.0
CHORES_PER_S = 30.0  # new presences to verify, and questions to answer
CHORES_BURST = 120.0
CHECKS_PER_S = 600.0  # signatures to verify within a game
CHECKS_BURST = 5_000.0
MAX_LOG_LINES_PER_LINK = 20


class _Allowance:
    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s, self._burst = per_s, burst
        self._left, self._at = burst, 0.0

    def available(self, now: float) -> bool:
        self._left = min(self._burst, self._left + max(0.0, now - self._at) * self._per_s)
        self._at = now
        return self._left >= 1

    def owe(self, amount: int) -> None:
        self._left -= amount

    def spend(self, now: float) -> bool:
        allowed = self.available(now)
        self._left -= allowed
        return allowed


class LinkBudget:
    def __init__(self, key: bytes) -> None:
        self._name = key.hex()[:8]
        self._bad = _Allowance(BAD_FRAMES_PER_S, BAD_FRAMES_BURST)
        self._chores = _Allowance(CHORES_PER_S, CHORES_BURST)
        self._checks = _Allowance(CHECKS_PER_S, CHECKS_BURST)
        self._logged = 0

    def open(self, now: float) -> bool:
        """A peer that keeps sending bad or costly frames is not read for a while."""
        return self._bad.available(now) and self._checks.available(now)

    def charge(self, checks: int) -> None:
        self._checks.owe(checks)

    def chore(self, now: float) -> bool:
        allowed = self._chores.spend(now)
        if not allowed:
            self.note("it asks for too much, too fast")
        return allowed

    def bad(self, reason: str, now: float) -> None:
        self._bad.spend(now)
        self.note(reason, logging.WARNING)

    def note(self, reason: str, level: int = logging.INFO) -> None:
        self._logged += level > logging.INFO
        if self._logged <= MAX_LOG_LINES_PER_LINK:
            _log.log(level, "dropped a message from peer %s: %s", self._name, reason)
