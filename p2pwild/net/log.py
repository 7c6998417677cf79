"""The network's log, rate-limited so that a flood cannot fill a disk or a screen."""

import logging
from time import monotonic

from p2pwild.net.limits import LOG_LINES
from p2pwild.net.token_bucket import TokenBucket

logger = logging.getLogger("p2pwild.net")
logger.addHandler(logging.NullHandler())


class Log:
    """Owns the rate limit on log lines, and the count of those that it skipped."""

    def __init__(self) -> None:
        self._bucket = TokenBucket(LOG_LINES)
        self._skipped = 0

    def dropped(self, what: str, why: str) -> None:
        self._write(logging.WARNING, f"dropped {what}: {why}")

    def note(self, text: str) -> None:
        self._write(logging.INFO, text)

    def _write(self, level: int, text: str) -> None:
        if not logger.isEnabledFor(level):
            return
        if not self._bucket.take(monotonic()):
            self._skipped += 1
            return
        if self._skipped:
            text += f" ({self._skipped} earlier lines were skipped)"
            self._skipped = 0
        logger.log(level, "%s", text)


def short(key: bytes) -> str:
    return key[:4].hex()
