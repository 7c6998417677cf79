"""`p2pwild play`: a peer with a person at it, in the browser or the terminal."""

import argparse

from p2pwild.cli import flags
from p2pwild.cli.running import run_until_interrupted
from p2pwild.i18n import Words
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.runtime.peer import Peer, open_peer
from p2pwild.runtime.trace import tracing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    screen = parser.add_mutually_exclusive_group()
    screen.add_argument("--terminal", action="store_true", help="play in the terminal")
    screen.add_argument("--no-browser", action="store_true", help="only print the page's address")
    bots = flags.between(int, 0, MAX_SEATS - 1)
    parser.add_argument("--bots", type=bots, default=0, metavar="N", help="seat N bots here")
    flags.add_table_flags(parser)


def run(args: argparse.Namespace) -> int:
    config = flags.table_config(args, bots=args.bots)
    if args.terminal:
        from p2pwild.terminal import app

        app.check_terminal()
    peers: list[Peer] = []

    async def play() -> None:
        async with open_peer(config) as peer:
            peers.append(peer)
            with tracing(peer, args.trace):
                if args.terminal:
                    await app.run(peer)
                else:
                    from p2pwild.web.server import serve

                    await serve(peer, open_browser=not args.no_browser)

    run_until_interrupted(play)
    for peer in peers:
        if peer.store.record:
            print(Words(peer.language).say("cli.record", path=peer.store.record))
        if peer.result and not peer.result.finished:
            return 1
    return 0
