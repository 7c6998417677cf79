"""Bounds the work that one peer can cause, and logs what is dropped and why.

Each kind of work has an allowance of its own. So whatever a cheat makes an honest peer relay or
fetch can use up only that allowance, and never gets the honest peer's own messages dropped.
"""

import logging

from p2pwild.net.token_bucket import Rate, TokenBucket

_log = logging.getLogger(__name__)

BAD_FRAMES = Rate(5, 20)
CHECKS = Rate(600, 5_000)  # signatures to verify
REQUESTS = Rate(30, 120)
ANSWERED_ITEMS = Rate(2_400, 20_000)  # blocks and actions
CHANGES_RELAYED = Rate(3, 12)
REMINDERS = Rate(2, 4)
CLOSINGS = Rate(4, 8)
PROMPTS = Rate(100, 400)
RELAYED_BYTES = Rate(2 << 20, 4 << 20)  # of presences, for all peers together
MAX_WARNINGS_PER_PEER = 20


class Budget:
    """Owns one peer's allowances, and its share of the log."""

    def __init__(self, key: bytes) -> None:
        self.checks = TokenBucket(CHECKS)  # of its own actions, and of its bad messages
        self.presences = TokenBucket(REQUESTS)  # its own
        self.relayed_presences = TokenBucket(REQUESTS)  # other peers', which it passes on
        self.changes_relayed = TokenBucket(CHANGES_RELAYED)  # its own, which we pass on
        self.reminders = TokenBucket(REMINDERS)  # presences asked of it, and sent again to it
        self.closings = TokenBucket(CLOSINGS)
        self.questions = TokenBucket(REQUESTS)
        self.prompts = TokenBucket(PROMPTS)  # heartbeats and late votes, which get an answer
        self.answers = TokenBucket(ANSWERED_ITEMS)
        self.spectated = TokenBucket(CHECKS)  # what it sends us while we only watch
        self._bad = TokenBucket(BAD_FRAMES)
        self._name = key.hex()[:8]
        self._warnings = 0

    def open(self, now: float) -> bool:
        """A peer that keeps sending bad or costly frames is not read for a while."""
        return self._bad.has_token(now) and self.checks.has_token(now)

    def bad(self, reason: str, now: float) -> None:
        """Count and log a malformed frame."""
        self._bad.take(now)
        self.note(reason, logging.WARNING)

    def note(self, reason: str, level: int = logging.INFO) -> None:
        """Log why a message was dropped, until the peer has had its share of warnings."""
        self._warnings += level > logging.INFO
        if self._warnings <= MAX_WARNINGS_PER_PEER:
            _log.log(level, "dropped a message from peer %s: %s", self._name, reason)
