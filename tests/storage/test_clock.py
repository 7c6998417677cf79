"""An evening ends after twelve real hours, asleep or awake, whatever the wall clock is set to."""

import time
from contextlib import closing

import pytest
import trio

from p2pwild.evening.local_players import SavedPeople
from p2pwild.evening.saved import SavedEvening
from p2pwild.node.effects import SaveEvening
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from p2pwild.storage import machine, moment
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.profile import Profile
from tests.storage.writing import write

HOUR = 3600
PARTY = SavedEvening("party", SavedPeople())


class Laptop:
    def __init__(self, home):
        self.home, self.wall, self.uptime, self.boot = home, 1.8e9, 500.0, 1
        self.store = None

    def start(self):
        self.store = DiskStore(Profile(self.home, "player", "x"), None)
        return self.store.load_evening()

    def stop(self, killed=False):
        self.store.wait() if killed else self.store.close()
        self.store.profile.close()

    def wait(self, hours):
        self.wall += hours * HOUR
        self.uptime += hours * HOUR

    def reboot(self, hours_off):
        self.wall, self.uptime, self.boot = self.wall + hours_off * HOUR, 900.0, self.boot + 1


@pytest.fixture
def clocks(home, monkeypatch):
    it = Laptop(home)
    monkeypatch.setattr(time, "time", lambda: it.wall)
    monkeypatch.setattr(moment, "uptime", lambda: it.uptime)
    monkeypatch.setattr(moment, "this_boot", lambda: str(it.boot))
    return it


@pytest.fixture
def laptop(clocks):
    clocks.start()
    write(clocks.store, SaveEvening(PARTY))
    with closing(clocks.store.profile):
        yield clocks
    clocks.stop()


jumps = pytest.mark.parametrize("jump", [48 * HOUR, -48 * HOUR])


@jumps
def test_a_jump_neither_ends_an_evening_nor_makes_it_longer(laptop, jump):
    laptop.wall += jump
    laptop.wait(11.9)
    laptop.store.follow_clock()
    assert not laptop.store.evening_is_over
    laptop.wait(0.2)
    assert laptop.store.evening_is_over
    laptop.stop()
    assert laptop.start() is None


@jumps
def test_an_evening_outlasts_a_jump_while_the_program_is_closed(laptop, jump):
    laptop.stop(killed=True)
    laptop.wall += jump
    assert laptop.start() == PARTY


@jumps
@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize(("hours_off", "found"), [(1, PARTY), (13, None)])
def test_a_reboot_after_a_jump_goes_by_the_new_clock(laptop, jump, killed, hours_off, found):
    laptop.wall += jump
    if killed:
        laptop.store.follow_clock()
    laptop.stop(killed)
    laptop.reboot(hours_off)
    assert laptop.start() == found


def test_an_evening_outlasts_a_clock_that_a_reboot_resets_and_its_setting_right(laptop):
    laptop.stop()
    laptop.reboot(hours_off=-9999)
    assert laptop.start() == PARTY
    laptop.stop(killed=True)
    laptop.wall += 9999 * HOUR
    assert laptop.start() == PARTY


async def test_a_live_peer_keeps_its_guests_through_a_jump_but_not_a_night(clocks, monkeypatch):
    monkeypatch.setattr("p2pwild.runtime.lifetime.CHECK_EVENING_EVERY_S", 0.01)
    config = Config(name="Ana", table="den", interface="127.0.0.1", port=0, mdns=False)
    async with open_peer(config) as peer:
        peer.add_guest("Gil", None)
        clocks.wall += 48 * HOUR
        with trio.fail_after(60):
            while peer.store.read("evening.json", dict)["saved_at"] != clocks.wall:  # noqa: ASYNC110
                await trio.sleep(0.01)
            assert [it.name for it in peer.players] == ["Ana", "Gil"]
            clocks.wait(13)
            while len(peer.players) > 1:
                await peer.changed(peer.version)


def test_the_system_names_its_boot():
    assert machine.this_boot.__wrapped__() == machine.this_boot()
