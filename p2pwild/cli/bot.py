"""`p2pwild bot`: a headless peer with one seat, which plays one game."""

import argparse
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import trio

from p2pwild.bots.catalogue import STRATEGIES
from p2pwild.cli import flags
from p2pwild.cli.headless import conclude, follow_to_end
from p2pwild.cli.narrator import Narrator
from p2pwild.cli.running import log_to_stderr, run_until_interrupted
from p2pwild.errors import Failure, UsageError
from p2pwild.i18n import Words
from p2pwild.node.commands import ClaimSeat
from p2pwild.plugins.command_line import check_is_python, check_program
from p2pwild.plugins.supervisor import BadPlugin
from p2pwild.runtime.lifetime import run_peers
from p2pwild.runtime.peer import Peer
from p2pwild.runtime.trace import tracing
from p2pwild.views.controls import claim_question
from p2pwild.views.snapshot import SeatClaim

DEFAULT_STRATEGY = "counter"

ExternalBot = Callable[[Peer], Awaitable[None]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    who = parser.add_mutually_exclusive_group()
    who.add_argument(
        "strategy",
        nargs="?",
        metavar="STRATEGY",
        help=f"{', '.join(STRATEGIES)} or a Python file (default: {DEFAULT_STRATEGY})",
    )
    who.add_argument("--program", metavar="COMMAND", help="a program that plays over JSON lines")
    flags.add_json_flag(parser)
    flags.add_table_flags(parser)


def run(args: argparse.Namespace) -> int:
    strategy = args.strategy or DEFAULT_STRATEGY
    external = None if strategy in STRATEGIES and not args.program else _external(args)
    name = args.name or (Path(args.strategy).stem if external and args.strategy else None)
    config = flags.table_config(
        args, headless=True, name=name, strategy=None if external else strategy
    )
    narrator = Narrator(args.json)
    log_to_stderr()

    finished: list[Peer] = []

    async def play(peer: Peer) -> None:
        if peer.claim:
            peer.command(ClaimSeat(await _ask(peer.claim)))
            return
        async with trio.open_nursery() as nursery:
            with tracing(peer, args.trace):
                if external:
                    nursery.start_soon(external, peer)
                await follow_to_end(peer, narrator, show_status=True)
                nursery.cancel_scope.cancel()
        finished.append(peer)

    run_until_interrupted(lambda: run_peers(config, play))
    if not finished:
        raise Failure("interrupted before the game was over")
    return conclude(finished[0], narrator)


async def _ask(claim: SeatClaim) -> bool:
    """With nobody at a terminal to ask, the answer is no."""
    words = Words()
    print(claim_question(words, claim), file=sys.stderr, flush=True)
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(words.say("claim.yes_or_no"), end=" ", file=sys.stderr, flush=True)
    answer = await trio.to_thread.run_sync(sys.stdin.readline, abandon_on_cancel=True)
    return answer.strip().lower().startswith(("y", "s"))


def _external(args: argparse.Namespace) -> ExternalBot:
    from p2pwild.runtime import external_bot

    try:
        if args.program:
            argv = check_program(args.program)
            return lambda peer: external_bot.run_program(peer, argv)
        check_is_python(args.strategy)
        path = Path(args.strategy)
        if path.suffix != ".py" and not path.exists():
            known = ", ".join(STRATEGIES)
            raise UsageError(
                f"there is no strategy {args.strategy!r}; choose {known} or a .py file"
            )
        external_bot.check_file(path)
        return lambda peer: external_bot.run_file(peer, path)
    except BadPlugin as error:
        raise UsageError(str(error)) from None
