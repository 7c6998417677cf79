"""Finding each other on networks as they really are. No lab host has a default route."""

import sys

import pytest

from tests.lab.nodes import advised, node, report
from tests.lab.tables import bot, doctor_says
from tools.lab import wait_until

pytestmark = pytest.mark.lab

SQUATTER = """
import socket, sys
held = socket.socket(type=socket.SOCK_DGRAM)
held.bind(("", 5353))
print("held", flush=True)
sys.stdin.read()
"""

ANNOUNCER = """
import sys
from zeroconf import ServiceInfo, Zeroconf
kind, zeroconf = "_p2pwild._tcp.local.", Zeroconf([sys.argv[1]])
for n, key in enumerate([None, b"", b"\\xff\\x1b", b"ab", b"00" * 32, b"f" * 250]):
    info = ServiceInfo(kind, f"{n}.{kind}", 0, properties={"k": key}, server=f"{n}.local.",
                       parsed_addresses=[sys.argv[1]])
    zeroconf.registry.async_add(info)
print("announced", flush=True)
sys.stdin.read()
"""


def test_the_real_address_is_shown_first_and_dead_ones_are_raced(lan):
    dialler, listener = lan(2).hosts
    dialler.block_inbound()
    dead = [listener.add_black_hole(name) for name in ("docker0", "tun0", "wg0")]
    far, near = node(listener), node(dialler)
    hosts = [address.partition(":")[0] for address in far.listening["addresses"]]
    assert hosts == [listener.address, *dead]
    assert near.expect("up")["key"] == far.listening["key"]
    assert [(k["host"], k["dialled"]) for k in report(near)["links"]] == [(listener.address, True)]


def test_peers_on_one_machine_find_each_other_even_with_no_network(lan):
    (host,) = lan(1).hosts
    host.ip("addr flush dev eth0")
    a, b = node(host), node(host)
    assert a.expect("up")["key"] == b.listening["key"]
    assert report(a)["advice"] == ["advice.no_network"]


def test_a_peer_confined_to_another_interface_is_neither_heard_nor_reached(lan):
    confined, other = lan(2).hosts
    shy, seeker = node(confined, "127.0.0.1"), node(other)
    seeker.tell(f"connect {confined.address}:{shy.listening['port']}")
    advised(seeker, "advice.typed.refused")
    wait_until(lambda: report(shy)["mdns"] == report(seeker)["mdns"] == "on", "mDNS")
    assert not report(seeker)["sighted"]
    assert not seeker.events("up")


def test_when_mdns_cannot_start_it_says_so_and_an_address_still_works(lan):
    lab = lan(2)
    lab.drop_broadcast()
    broken, friend = lab.hosts
    squatter = broken.start([sys.executable, "-c", SQUATTER])
    wait_until(lambda: squatter.out, "port 5353 to be taken")
    a, b = node(broken), node(friend)
    advised(a, "advice.mdns_broken")
    b.tell(f"connect {a.listening['addresses'][0]}")
    assert a.expect("up")["key"] == b.listening["key"]
    advised(b, "advice.multicast_lost")
    assert doctor_says(broken, f"{broken.address}/24  eth0", "Cannot start")


def test_garbled_announcements_stop_nobody_from_being_found(lan):
    noisy, first, second = lan(3).hosts
    announcer = noisy.start([sys.executable, "-c", ANNOUNCER, noisy.address])
    wait_until(lambda: announcer.out, "the announcements")
    a = bot(first, 3)
    wait_until(lambda: a.err.count("it has no usable key") >= 6, "each to be dropped")
    bot(second, 3)
    wait_until(lambda: "Bot 2" in a.err, "a lobby of two")
    assert "Traceback" not in a.err


def test_an_unreachable_lan_sends_a_mac_to_its_local_network_setting(lan):
    mac, friend = lan(2).hosts
    mac.block_inbound()
    friend.drop("ip protocol tcp", "reject with icmp type host-unreachable")
    a, _ = node(mac), node(friend)
    advised(a, "advice.heard_not_reached")
    assert report(a, "darwin")["advice"][0] == "advice.local_network"


def test_the_table_of_a_peer_that_lost_power_leaves_the_list(lan):
    lab = lan(2)
    founder, lurker = bot(lab.hosts[0], 4), lab.hosts[1].module("tests.lab.lurker")
    assert lurker.expect("tables")["names"] == ["Den"]
    lab.hosts[0].ip("link set eth0 down")  # neither a goodbye nor a reset gets out
    founder.kill()
    assert lurker.expect("tables", 2, timeout=30)["names"] == []
