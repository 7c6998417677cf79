"""A rate limit: so many at once, and then one every so often."""


class Allowance:
    def __init__(self, burst: int, every_s: float) -> None:
        self._every_s = every_s
        self._slack_s = (burst - 1) * every_s
        self._full_at = float("-inf")

    def wait_s(self, now: float) -> float:
        """How long until one more is allowed."""
        return max(0.0, self._full_at - self._slack_s - now)

    def spend(self, now: float) -> None:
        self._full_at = max(self._full_at, now) + self._every_s

    def is_full(self, now: float) -> bool:
        return self._full_at <= now
