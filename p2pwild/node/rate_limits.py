"""Bounds the work that one linked peer can cause, and logs what is dropped and why."""

import logging

from p2pwild.net.token_bucket import Rate, TokenBucket

_log = logging.getLogger(__name__)

BAD_FRAMES_PER_S = 5.0
BAD_FRAMES_BURST = 20.0
REQUESTS_PER_S = 30.0  # new presences to verify, and questions to answer
REQUESTS_BURST = 120.0
CHECKS_PER_S = 600.0  # signatures to verify within a game
CHECKS_BURST = 5_000.0
MAX_LOG_LINES_PER_LINK = 20


class LinkBudget:
    """Owns one peer's allowances of bad frames, requests and signature checks, and of log lines."""

    def __init__(self, key: bytes) -> None:
        self._name = key.hex()[:8]
        self._bad = TokenBucket(Rate(BAD_FRAMES_PER_S, BAD_FRAMES_BURST))
        self._requests = TokenBucket(Rate(REQUESTS_PER_S, REQUESTS_BURST))
        self._checks = TokenBucket(Rate(CHECKS_PER_S, CHECKS_BURST))
        self._logged = 0

    def open(self, now: float) -> bool:
        """A peer that keeps sending bad or costly frames is not read for a while."""
        return self._bad.has_token(now) and self._checks.has_token(now)

    def charge(self, checks: int) -> None:
        """Count signature checks that are already done."""
        self._checks.charge(checks)

    def chore(self, now: float) -> bool:
        """Count one request. Returns whether to serve it."""
        allowed = self._requests.take(now)
        if not allowed:
            self.note("it asks for too much, too fast")
        return allowed

    def bad(self, reason: str, now: float) -> None:
        """Count and log a malformed frame."""
        self._bad.take(now)
        self.note(reason, logging.WARNING)

    def note(self, reason: str, level: int = logging.INFO) -> None:
        """Log why a message was dropped, until the link has had its share of warnings."""
        self._logged += level > logging.INFO
        if self._logged <= MAX_LOG_LINES_PER_LINK:
            _log.log(level, "dropped a message from peer %s: %s", self._name, reason)
