"""A bare mesh with the product's defaults, for a lab host only: it multicasts on every interface.

It prints what happens as JSON lines, and obeys `connect ADDRESS` and `report` on its input.
"""

import json
import os
import sys

import msgspec
import trio

from p2pwild.crypto.keys import Identity
from p2pwild.net.mesh import Mesh
from p2pwild.views.network_advice import advise


def say(event, **fields):
    print(json.dumps({"event": event, **fields}), flush=True)


class Teller:
    def link_up(self, key, typed):
        say("up", key=key.hex())

    def link_down(self, key):
        say("down", key=key.hex())

    def received(self, key, frame):
        pass

    def net_changed(self):
        pass


async def main(interface=None):
    identity = Identity(os.urandom(32))
    mesh = Mesh(identity, Teller(), interface=interface, port=None, preferred_port=None, mdns=True)
    async with trio.open_nursery() as nursery:
        await nursery.start(mesh.run)
        say("listening", key=identity.key.hex(), addresses=mesh.addresses, port=mesh.port)
        while line := await trio.to_thread.run_sync(sys.stdin.readline):
            match line.split():
                case ["connect", address]:
                    mesh.connect(address)
                case ["report", platform]:
                    report = mesh.report()
                    advice = [note.key for note in advise(report, 10, platform)]
                    say("report", advice=advice, **msgspec.to_builtins(report))
                case ["quit"]:
                    break
        await mesh.flush()
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    trio.run(main, *sys.argv[1:])
