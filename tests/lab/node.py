"""A bare mesh with the product's defaults, for a lab host only: it multicasts on every interface.

It prints what happens as JSON lines, and obeys the commands in `main` on its input. SECRET in its
environment gives it a key, and NO_MDNS switches the search off.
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


async def tell_of_shared_key(mesh):
    await mesh.must_change_key.wait()
    say("must_change_key")


async def main(interface=None):
    identity = Identity(bytes.fromhex(os.environ.get("SECRET", "")) or os.urandom(32))
    mdns = "NO_MDNS" not in os.environ
    mesh = Mesh(identity, Teller(), interface=interface, port=None, preferred_port=None, mdns=mdns)
    async with trio.open_nursery() as nursery:
        await nursery.start(mesh.run)
        nursery.start_soon(tell_of_shared_key, mesh)
        say("listening", key=identity.key.hex(), addresses=mesh.addresses, port=mesh.port)
        while line := await trio.to_thread.run_sync(sys.stdin.readline):
            match line.split():
                case ["connect", address]:
                    mesh.connect(address)
                case ["hint", key, *addresses]:
                    mesh.hint(bytes.fromhex(key), addresses)
                case ["prefer", *keys]:
                    mesh.prefer(map(bytes.fromhex, keys))
                case ["report", platform]:
                    report = mesh.report()
                    advice = [note.key for note in advise(report, 10, platform, {})]
                    say("report", advice=advice, **msgspec.to_builtins(report))
                case ["quit"]:
                    break
        await mesh.flush()
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    trio.run(main, *sys.argv[1:])
