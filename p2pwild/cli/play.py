"""`p2pwild play`: a peer with a person at it, in the browser or the terminal."""

import argparse
import os
from collections.abc import Awaitable, Callable

from p2pwild.cli import flags
from p2pwild.cli.running import run_until_interrupted
from p2pwild.i18n import Words
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.runtime.lifetime import run_peers
from p2pwild.runtime.peer import Peer
from p2pwild.runtime.trace import tracing

_Screen = Callable[[Peer], Awaitable[None]]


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
    elif os.environ.get("P2PWILD_APP"):
        from p2pwild.web.second_start import open_running_game

        if open_running_game(config.command, not args.no_browser):
            return 0
    peers: list[Peer] = []
    show = _terminal() if args.terminal else _browser(not args.no_browser)

    async def play(peer: Peer) -> None:
        peers.append(peer)
        with tracing(peer, args.trace):
            await show(peer)

    run_until_interrupted(lambda: run_peers(config, play))
    for peer in peers[-1:]:
        if peer.store.record:
            print(Words(peer.language).say("cli.record", path=peer.store.record))
        # Stopping a game that no other laptop is in is no failure.
        if peer.result and not peer.result.finished and peer.table and len(peer.table.peers) > 1:
            return 1
    return 0


def _terminal() -> _Screen:
    from p2pwild.terminal import app

    return app.run


def _browser(open_browser: bool) -> _Screen:
    from p2pwild.web.server import WebServer

    return WebServer(open_browser).serve
