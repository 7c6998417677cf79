"""`p2pwild compare`: reveal schemes against cheats and networks, in the simulator."""

import argparse
import sys
from itertools import islice, product

from p2pwild.cli import flags, laboratory
from p2pwild.cli.narrator import print_json
from p2pwild.errors import Failure
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.sim.campaign import Recipe
from p2pwild.sim.comparison import Row, measure, summarise
from p2pwild.sim.scenario import NETWORKS

_HEADINGS = (
    "scheme",
    "cheat",
    "network",
    "median ms",
    "p95 ms",
    "messages a meet",
    "kB a meet",
    "saw and hid",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--schemes",
        nargs="+",
        default=["threshold", "classic"],
        metavar="SCHEME",
        help="names or .py files",
    )
    add(
        "--cheats",
        nargs="+",
        default=["none", "peek-and-withhold"],
        metavar="CHEAT",
        help="names, .py files or 'none'",
    )
    add("--networks", nargs="+", default=["lan", "wifi"], choices=list(NETWORKS))
    add("--peers", type=flags.between(int, 2, MAX_SEATS), default=4, metavar="N", help="default: 4")
    flags.add_run_flags(parser, 10, laboratory.MAX_GAMES)  # for each row


def run(args: argparse.Namespace) -> int:
    recipes = [
        laboratory.check(Recipe(args.peers, cheat, scheme, network, calm=True))
        for cheat, network, scheme in product(args.cheats, args.networks, args.schemes)
    ]
    jobs = [(recipe, args.seed + number) for recipe in recipes for number in range(args.games)]
    samples = iter(list(laboratory.run_all(measure, jobs, args.jobs)))
    rows = []
    for recipe in recipes:
        batch = list(islice(samples, args.games))
        rows.append(summarise(recipe, batch))
        for sample in batch:
            if sample.failure:
                print(f"BROKEN {sample.failure}", file=sys.stderr)
    if args.json:
        for row in rows:
            print_json(row)
    else:
        table = [_HEADINGS, ("---",) * len(_HEADINGS), *map(_cells, rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for cells in table:
            print(f"| {' | '.join(c.ljust(w) for c, w in zip(cells, widths, strict=True))} |")
    if any(row.broken for row in rows):
        raise Failure("some games broke a promise, and are left out of the figures")
    return 0


def _cells(row: Row) -> tuple[str, ...]:
    return (
        row.scheme,
        row.cheat,
        row.network,
        *("-" if ms is None else f"{ms:.0f}" for ms in (row.median_ms, row.p95_ms)),
        f"{row.messages_per_meet:.0f}",
        f"{row.bytes_per_meet / 1000:.1f}",
        "-" if row.cheat == "none" else f"{row.saw_and_hid} of {row.attempts} tries",
    )
