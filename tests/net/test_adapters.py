"""Which of a machine's addresses are offered. The list of adapters is made up, as is binding."""

import errno

import ifaddr
import pytest

from p2pwild.net import adapters
from p2pwild.net.adapters import OwnAddresses
from p2pwild.net.report import Adapter


@pytest.fixture
def machine(monkeypatch):
    def having(*listed, dead=()):
        def entry(name, host):
            return ifaddr.IP((host, 0, 0), 64, name) if ":" in host else ifaddr.IP(host, 24, name)

        found = [
            ifaddr.Adapter(name, name, [entry(name, host) for host in hosts], index)
            for index, (name, *hosts) in enumerate(listed, 1)
        ]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)
        monkeypatch.setattr(adapters, "_can_bind", lambda adapter: adapter.host not in dead)
        return OwnAddresses(None)

    return having


def test_a_dead_adapters_old_address_is_not_offered(machine):
    own = machine(("Ethernet", "10.0.0.5"), ("Wi-Fi", "192.168.1.5"), dead=["10.0.0.5"])
    assert own.offered() == ("192.168.1.5",)


def test_an_address_that_is_not_ours_cannot_be_bound():
    assert adapters._can_bind(Adapter("lo", "127.0.0.1", 8, False))
    assert not adapters._can_bind(Adapter("Ethernet", "198.51.100.77", 24, False))


@pytest.mark.parametrize(
    ("name", "virtual"),
    [
        ("Microsoft Wi-Fi Direct Virtual Adapter #2", False),
        ("Hyper-V Virtual Ethernet Adapter", True),
        ("Wintun Userspace Tunnel", True),
        ("Cloudflare WARP Interface Tunnel", True),
        ("Mullvad Tunnel", True),
    ],
)
def test_a_vpn_is_told_from_a_hotspot(machine, name, virtual):
    assert machine((name, "10.0.0.5")).adapters[0].virtual == virtual


def test_a_mac_on_an_ipv6_hotspot_offers_one_address_that_works(machine):
    wifi = ("en0", "192.0.0.2", "fe80::5", "2a00:1::5", "2a00:1::6")
    own = machine(("lo0", "::1", "fe80::1"), ("awdl0", "fe80::7"), ("utun0", "fe80::8"), wifi)
    assert own.offered() == ("2a00:1::5",)
    assert own.zones() == [4]


def test_the_adapter_that_has_carried_a_link_comes_first_with_ipv4_ahead(machine):
    own = machine(("Ethernet", "10.0.0.5"), ("Wi-Fi", "fd00::5", "192.168.1.5"))
    assert own.offered()[0] == "10.0.0.5"
    own.reached_at("fd00::5")
    assert own.offered() == ("192.168.1.5", "fd00::5", "10.0.0.5")


@pytest.mark.parametrize("failing", ["ifaddr.get_adapters", "socket.socket"])
def test_a_lack_of_descriptors_is_not_taken_for_a_dead_adapter(monkeypatch, failing):
    def exhausted(*_):
        raise OSError(errno.EMFILE, "Too many open files")

    listed = [ifaddr.Adapter("wlan0", "wlan0", [ifaddr.IP("10.0.0.5", 24, "wlan0")], 1)]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: listed)
    monkeypatch.setattr(failing, exhausted)
    known = (Adapter("wlan0", "10.0.0.5", 24, False, 1),)
    assert adapters.own_adapters(known) == known
