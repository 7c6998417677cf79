"""Real meshes on loopback, each with a listener that remembers what it was told."""

import os

import trio

from p2pwild.crypto.keys import Identity
from p2pwild.net.mesh import Mesh

PATIENCE_S = 20


class Node:
    def __init__(self, identity=None, **options):
        self.identity = identity or Identity(os.urandom(32))
        self.key = self.identity.key
        self.linked = set()
        self.ups, self.downs, self.frames = [], [], []
        self.scope = trio.CancelScope()
        defaults = {"interface": "127.0.0.1", "port": 0, "preferred_port": None, "mdns": False}
        self.mesh = Mesh(self.identity, self, **defaults | options)

    async def run(self, task_status):
        with self.scope:
            await self.mesh.run(task_status)

    @property
    def address(self):
        return self.mesh.addresses[0]

    def problems(self):
        return [failure.problem for failure in self.mesh.report().failures]

    def link_up(self, key, typed):
        self.linked.add(key)
        self.ups.append((key, typed))

    def link_down(self, key):
        self.linked.remove(key)
        self.downs.append(key)

    def received(self, key, frame):
        assert key in self.linked
        self.frames.append((key, frame))

    def net_changed(self):
        pass


async def start(nursery, identity=None, **options):
    node = Node(identity, **options)
    await nursery.start(node.run)
    return node


async def until(condition):
    with trio.fail_after(PATIENCE_S):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.005)


async def link(a, b):
    a.mesh.hint(b.key, b.mesh.addresses)
    await until(lambda: b.key in a.linked and a.key in b.linked)


async def pair(nursery):
    a, b = await start(nursery), await start(nursery)
    await link(a, b)
    return a, b


async def still_talk(a, b):
    frame = os.urandom(8)
    a.mesh.send(b.key, frame)
    await until(lambda: (a.key, frame) in b.frames)
    return not a.downs.count(b.key) and not b.downs.count(a.key)
