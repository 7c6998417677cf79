"""`p2pwild simulate --evenings`: seeded evenings with people, refereed after every step."""

import argparse
import sys
from contextlib import closing

from tqdm import tqdm

from p2pwild.cli.narrator import print_json
from p2pwild.errors import Failure
from p2pwild.runs import runner
from p2pwild.sim.evenings.run import report


def run(args: argparse.Namespace) -> int:
    seeds, games, cheated, broken = range(args.seed, args.seed + args.evenings), 0, 0, 0
    with closing(runner.run_all(report, seeds, args.jobs, args.scheduler, ())) as reports:
        for it in tqdm(reports, total=len(seeds), unit=" evenings", disable=None, leave=False):
            games += it.games
            cheated += it.cheated
            if len(seeds) == 1 and not args.json:
                print("\n".join(it.story), flush=True)
            if it.failure:
                broken += 1
                command = f"p2pwild simulate --evenings 1 --seed {it.seed}"
                tqdm.write(f"BROKEN {it.failure}\n    {command}", file=sys.stderr)
    if args.json:
        counts = {"evenings": len(seeds), "games": games, "cheated": cheated, "broken": broken}
        print_json({"event": "simulated", **counts})
    else:
        kept = f"{len(seeds) - broken} of {len(seeds)} evenings kept every promise"
        print(f"{kept}. They had {games} games, and {cheated} of them had a cheat.")
    if broken:
        raise Failure("a promise was broken; each command above replays its evening")
    return 0
