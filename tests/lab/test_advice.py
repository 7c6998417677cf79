"""What a player is told on networks that carry no game, or only seem to."""

import pytest

from tests.lab.tables import bot
from tools.lab import wait_until

pytestmark = pytest.mark.lab


def test_a_peer_at_home_is_advised_until_a_table_is_in_sight(lan):
    lab = lan(2)
    lab.isolate()
    bot(lab.hosts[0], 4)
    lurker = lab.hosts[1].module("tests.lab.lurker")
    assert "advice.isolation" in lurker.expect("notes", timeout=30)["keys"]
    lab.heal()
    assert lurker.expect("tables")["names"] == ["Den"]
    wait_until(lambda: not lurker.events("notes")[-1]["keys"], "the advice to go")
