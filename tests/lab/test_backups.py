"""Laptops that share a key, and friends on a network that carries no search at all."""

import shutil
import signal

import pytest

from tests.lab.tables import bot
from tools.lab import ROOT, wait_until

pytestmark = pytest.mark.lab


def test_of_two_laptops_restored_from_one_backup_one_takes_a_new_key(lan):
    hosts = lan(2).hosts
    for host in hosts:
        (folder := host.home / "profiles/bot-1").mkdir(parents=True)
        shutil.copy(ROOT / "tests/fixtures/journal-2/identity.json", folder)
    bots = [bot(host, 2) for host in hosts]
    assert len({each.expect("start")["game"] for each in bots}) == 1
    assert sorted("has taken a new key" in each.err for each in bots) == [False, True]


def test_friends_are_found_at_their_last_addresses(lan):
    lab = lan(2)

    def all_have(pattern):
        return all(any(host.home.glob(f"profiles/*/{pattern}")) for host in lab.hosts)

    def deal(table):
        flags = ("play", "--no-browser", "--table", table, "--players", "2")
        traces = [host.home.with_suffix(f".{table}") for host in lab.hosts]
        peers = [h.p2pwild(*flags, "--trace", t) for h, t in zip(lab.hosts, traces, strict=True)]
        wait_until(lambda: traces[0].exists() and b'"cut"' in traces[0].read_bytes(), "the deal")
        return peers

    first, second = deal("Den")
    first.popen.send_signal(signal.SIGINT)
    wait_until(lambda: all_have("friends.json") and not all_have("*.journal"), "the game's end")
    first.wait(), second.kill()
    lab.drop_multicast(), lab.drop_broadcast()
    deal("Cave")
