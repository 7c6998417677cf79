"""A moment whose age stays true when the clock is set, across sleeps and restarts too."""

import sys
import time

from msgspec import Struct

from p2pwild.storage.machine import this_boot

MAX_DRIFT_S = 60.0  # between the two clocks, beyond which the wall clock has been set


def uptime() -> float:
    """Seconds since the machine started, with sleep, which `time.monotonic` mostly leaves out."""
    if sys.platform == "win32":
        return time.monotonic()
    if sys.platform == "darwin":
        return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class Moment(Struct, frozen=True):
    """By the wall clock, and by the uptime of one boot of one machine."""

    wall: float
    boot: str
    uptime: float

    @classmethod
    def ago(cls, seconds: float) -> "Moment":
        return cls(time.time() - seconds, this_boot(), uptime() - seconds)

    @property
    def age(self) -> float:
        """Only the wall clock runs while a machine is off, so that is trusted after a reboot."""
        seconds = uptime() - self.uptime if self.boot == this_boot() else time.time() - self.wall
        return max(0.0, seconds)

    def restated(self) -> "Moment":
        """The same moment, by the clocks as they are now. Itself, if they are as they were."""
        now = Moment.ago(self.age)
        return self if now.boot == self.boot and abs(now.wall - self.wall) < MAX_DRIFT_S else now
