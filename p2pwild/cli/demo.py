"""`p2pwild demo`: a whole game between bot peers over loopback sockets, narrated."""

import argparse
import shutil
import tempfile
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import trio

from p2pwild.bots.catalogue import PEER_NAMES, PERSONALITIES
from p2pwild.cli import flags
from p2pwild.cli.headless import follow_to_end
from p2pwild.cli.narrator import Narrator
from p2pwild.cli.running import run_until_interrupted
from p2pwild.errors import Failure
from p2pwild.i18n import Words
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from p2pwild.runtime.peer import Peer
from p2pwild.runtime.trace import tracing
from p2pwild.storage.profile import default_home

DEFAULT_PLAYERS = 4
DEFAULT_PACE_S = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_json_flag(parser)
    parser.add_argument(
        "--cheat",
        action="append",
        metavar="NAME",
        help="a peer cheats: a name, a .py file, or 'list'; give several for a coalition",
    )
    flags.add_game_flags(parser, f"how many bot peers play (default: {DEFAULT_PLAYERS})")


def run(args: argparse.Namespace) -> int:
    players = honest = args.players or DEFAULT_PLAYERS
    narrator = Narrator(args.json, asides=True)
    cheat = None
    if args.cheat:
        from p2pwild.cli import cheating

        if "list" in args.cheat:
            narrator.say(cheating.listing())
            return 0
        cheat = cheating.CheatDemo(args.cheat, args.players, narrator)
        players, honest = cheat.players, cheat.honest
    # The bots' keys and journals are of no use afterwards. Only the record is kept.
    with tempfile.TemporaryDirectory(prefix="p2pwild-demo-") as scratch:
        shared = flags.game_config(
            args,
            players=players,
            pace=DEFAULT_PACE_S if args.pace is None else args.pace,
            record=None,
            table="Demo",
            interface="127.0.0.1",
            port=0,
            mdns=False,
            headless=True,
            home=Path(scratch),
            resumable=False,
        )
        configs = [
            replace(shared, name=name, strategy=strategy)
            for name, strategy in zip(PEER_NAMES[:players], cycle(PERSONALITIES))
        ]
        configs[0] = replace(configs[0], record=args.record)
        configs = cheat.seat_among(configs) if cheat else configs
        first = run_until_interrupted(lambda: _play(configs, narrator, args.trace, honest))
        if first is None or (table := first.table) is None:
            raise Failure("interrupted before the game was over")
        if cheat:
            cheat.judge(table)
        if first.store.record:
            _keep(first.store.record, narrator)
    if not table.result or not table.result.finished:
        raise Failure(
            f"the game did not finish: {table.result.ending if table.result else 'called off'}"
        )
    return 0


async def _play(configs: list[Config], narrator: Narrator, trace: Path | None, honest: int) -> Peer:
    """Returns the first peer, once the first `honest` of them are done."""
    async with AsyncExitStack() as stack:
        peers: list[Peer] = []
        for config in configs:
            known = tuple(f"127.0.0.1:{peer.mesh.port}" for peer in peers)
            peers.append(await stack.enter_async_context(open_peer(replace(config, connect=known))))
        stack.enter_context(tracing(peers[0], trace))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_stop_if_called_off, peers[0], nursery.cancel_scope)
            async with trio.open_nursery() as players:
                for peer in peers[:honest]:
                    players.start_soon(follow_to_end, peer, narrator if peer is peers[0] else None)
            nursery.cancel_scope.cancel()
    return peers[0]


async def _stop_if_called_off(peer: Peer, scope: trio.CancelScope) -> None:
    """Real bots would wait for somebody to take the cheat's place."""
    while not (peer.table and peer.table.void and peer.table.expelled):
        await peer.changed(peer.version)
    scope.cancel()


def _keep(record: Path, narrator: Narrator) -> None:
    path = default_home() / "records" / record.name.replace("bot-1", "demo")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(record, path)
    except OSError as error:
        raise Failure(f"cannot write the record {path}: {error.strerror}") from None
    words = Words()
    narrator.say(words.say("cli.record", path=path))
    narrator.say(words.say("cli.check", path=path))
