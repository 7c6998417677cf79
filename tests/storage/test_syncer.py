"""Syncs in a thread: tests hold the disk back, and look at what has gone ahead without it."""

import json
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trio

from p2pwild.consensus.messages import Action, Vote
from p2pwild.node.commands import SetProfile, SetReady
from p2pwild.node.wire import read_frame
from p2pwild.rules.intents import Ready
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from p2pwild.storage.files import StorageError, replace_file
from p2pwild.storage.journal import Journal
from p2pwild.storage.syncer import Syncer

PATIENCE_S = 120
LOOPBACK = Config(table="den", interface="127.0.0.1", port=0, mdns=False)


def test_requests_that_come_during_a_write_share_the_next():
    writes, began, go = [], threading.Event(), threading.Event()

    def write(items):
        began.set()
        assert go.wait(PATIENCE_S)
        writes.append(items)

    syncer = Syncer(write, lambda: None)
    syncer.start([1])
    assert began.wait(PATIENCE_S)
    syncer.start([2])
    syncer.start([3])
    assert (syncer.asked, syncer.done) == (3, 0)
    go.set()
    syncer.wait()
    assert (writes, syncer.done) == ([[1], [2, 3]], 3)
    syncer.close()


def test_after_a_failed_write_nothing_is_ever_done():
    told, go = threading.Event(), threading.Event()

    def write(items):
        assert go.wait(PATIENCE_S)
        raise StorageError("full")

    syncer = Syncer(write, told.set)
    syncer.start([1])
    go.set()
    assert told.wait(PATIENCE_S)
    syncer.start([2])
    for ask in (lambda: syncer.done, syncer.wait):
        with pytest.raises(StorageError):
            ask()
    syncer.close()


async def until(peer, condition):
    with trio.fail_after(PATIENCE_S):
        while not condition():
            await peer.changed(peer.version)


def view(peer):
    game = peer.snapshot().game
    return game and game.view


@asynccontextmanager
async def two_reading():
    async with open_peer(replace(LOOPBACK, name="A")) as a:
        known = (f"127.0.0.1:{a.mesh.port}",)
        async with open_peer(replace(LOOPBACK, name="B", connect=known)) as b:
            for peer in a, b:
                await until(peer, lambda it=peer: len(it.snapshot().lobby.peers) == 2)
            for peer in a, b:
                peer.command(SetReady())
            for peer in a, b:
                await until(peer, lambda it=peer: view(it) and it._node.running.dealt(view(it).me))
            yield a, b


async def test_a_stalled_disk_holds_up_its_peers_moves_but_not_its_screen(monkeypatch):
    go, append = threading.Event(), Journal.append
    async with two_reading() as (a, b):

        def stall(journal, entries):
            assert journal is not a.store._journal or go.wait(PATIENCE_S)
            append(journal, entries)

        monkeypatch.setattr(Journal, "append", stall)
        try:
            a.play(Ready())
            b.play(Ready())
            await until(a, lambda: view(a).seats[view(b).me].ready)
            assert not view(b).seats[view(a).me].ready
        finally:
            go.set()
        await until(b, lambda: view(b).seats[view(a).me].ready)


async def test_a_live_peer_sends_no_action_or_vote_until_it_is_on_disk(monkeypatch):
    on_disk, sent, append = set(), [], Journal.append

    def slowly(journal, entries):
        threading.Event().wait(0.004)  # longer than a quick disk is waited for
        append(journal, entries)
        on_disk.update((journal, it) for it in entries if isinstance(it, Action | Vote))

    def tap(outgoing, _, frame):
        for it in read_frame(frame).messages if outgoing else ():
            if isinstance(it, Action | Vote) and it.peer == a.table.charter.keys.index(key):
                sent.append((a.store._journal, it) in on_disk)

    monkeypatch.setattr(Journal, "append", slowly)
    config = replace(LOOPBACK, headless=True, strategy="loyal", pace=0)
    async with open_peer(config) as a:
        key = a.me.key
        a.loop.taps.append(tap)
        async with open_peer(replace(config, connect=(f"127.0.0.1:{a.mesh.port}",))):
            await until(a, lambda: a.result)
    assert len(sent) > 20 and all(sent)


async def test_a_stalled_disk_lets_a_guest_in_and_keeps_only_the_latest_of_a_file(monkeypatch):
    go, began, written = threading.Event(), threading.Event(), []

    def stall(path, chunks):
        began.set()
        assert go.wait(PATIENCE_S)
        written.append(path.name)
        replace_file(path, chunks)

    async with open_peer(replace(LOOPBACK, name="A")) as peer:
        peer.store.read("evening.json", dict)  # which waits for the first files
        monkeypatch.setattr("p2pwild.storage.file_writer.replace_file", stall)
        try:
            peer.add_guest("Eve", None)
            assert await trio.to_thread.run_sync(began.wait, PATIENCE_S)
            for name in "BCD":
                peer.command(SetProfile(name=name))
            assert [it.name for it in peer.players] == ["D", "Eve"] and not written
        finally:
            go.set()
    assert written.count("settings.json") == 1
    assert json.loads((peer.folder / "settings.json").read_bytes())["name"] == "D"
    assert b"Eve" in (peer.folder / "evening.json").read_bytes()


async def test_a_file_that_cannot_be_saved_is_told_of_on_the_screen(monkeypatch):
    go = threading.Event()

    def fail(path, chunks):
        assert go.wait(PATIENCE_S)
        raise OSError(28, "No space left on device")

    async with open_peer(replace(LOOPBACK, name="A", table="")) as peer:
        peer.store.read("evening.json", dict)
        monkeypatch.setattr("p2pwild.storage.file_writer.replace_file", fail)
        peer.store.write("guests.json", {})
        go.set()
        await until(peer, lambda: [it.key for it in peer.notes] == ["note.not_saved"])
