"""What an urgent dial costs, and what it still reaches. The sockets are made up."""

import math

import pytest
import trio
from trio.testing import MockClock

from p2pwild.net import dialling, limits
from p2pwild.net.adapters import OwnAddresses


@pytest.mark.parametrize(
    ("back_at", "round_trip_s", "done_at"),
    [(math.inf, 0, limits.CONNECT_S), (1.0, 0.2, 1.25), (0, 2.0, 2.0)],
    ids=["vanished", "back after a gap", "slow"],
)
def test_an_urgent_dial_holds_few_sockets(monkeypatch, back_at, round_trip_s, done_at):
    held, counts = set(), []

    class Socket:
        def __init__(self, family):
            held.add(self)

        async def connect(self, target):
            await trio.sleep(0.01)
            counts.append(len(held))
            await trio.sleep(round_trip_s - 0.01 if trio.current_time() >= back_at else math.inf)

        def close(self):
            held.remove(self)

    async def dial():
        own = OwnAddresses("127.0.0.1")
        outcome = await dialling.connect("127.0.0.1", 9, own, confined=False, urgent=True)
        assert trio.current_time() == pytest.approx(done_at)
        assert held == (set() if back_at == math.inf else {outcome})

    monkeypatch.setattr(trio.socket, "socket", Socket)
    trio.run(dial, clock=MockClock(autojump_threshold=0))
    assert max(counts) == 1 + limits.MAX_EXTRA_ATTEMPTS
