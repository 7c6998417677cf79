"""A peer at no table, for a lab host only. It prints its tables and notes as they change."""

import trio

from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from tests.lab.node import say


async def main():
    async with open_peer(Config()) as peer:
        shown, noted = [], []
        while True:
            version = peer.version
            if (tables := [table.name for table in peer.snapshot().tables]) != shown:
                say("tables", names=tables)
                shown = tables
            if (notes := [note.key for note in peer.snapshot().notes]) != noted:
                say("notes", keys=notes)
                noted = notes
            await peer.changed(version)


if __name__ == "__main__":
    trio.run(main)
