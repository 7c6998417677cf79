"""`p2pwild play`: a peer with a person at it, in the browser or the terminal."""

import argparse
from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from p2pwild.cli import flags
from p2pwild.cli.running import run_until_interrupted
from p2pwild.i18n import Words
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.runtime.peer import Peer, open_peer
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
    peers: list[Peer] = []

    async def play() -> None:
        show = _terminal() if args.terminal else _browser(not args.no_browser)
        while not peers or peers[-1].disowned.is_set():
            skip = tuple(peer.folder for peer in peers)
            async with open_peer(replace(config, not_profiles=skip)) as peer:
                peers.append(peer)
                with tracing(peer, args.trace):
                    await _until_disowned(show, peer)

    run_until_interrupted(play)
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


async def _until_disowned(show: _Screen, peer: Peer) -> None:
    async with trio.open_nursery() as nursery:

        async def stop_if_disowned() -> None:
            await peer.disowned.wait()
            nursery.cancel_scope.cancel()

        nursery.start_soon(stop_if_disowned)
        await show(peer)
        nursery.cancel_scope.cancel()
