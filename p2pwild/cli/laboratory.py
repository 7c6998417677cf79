"""What `simulate` and `compare` share: their flags, and playing games with a progress bar."""

import argparse
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeVar

from tqdm import tqdm

from p2pwild.runs import runner
from p2pwild.sim.recipe import Recipe, files_of
from p2pwild.sim.world.networks import NETWORKS
from p2pwild.sim.world.script import lines_of

MAX_GAMES = 1_000_000
NETWORK_HELP = f"{', '.join(NETWORKS)}, or a steady delay such as 50ms"

R = TypeVar("R")


def add_condition_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the network's figures, and the faults").add_argument
    add("--delay", metavar="MS", help="of every frame, one way")
    add("--jitter", metavar="MS", help="up to this much more delay, at random")
    add("--loss", metavar="SHARE", help="of the frames, as 5%% or 0.05")
    add(
        "--faults",
        action="append",
        metavar="SCRIPT",
        help="a file, a line such as 'at 1s crash Bo for 2s', or 'none'",
    )


def recipe_of(args: argparse.Namespace) -> Recipe:
    """With the flags that both commands have."""
    faults = args.faults and [line for it in args.faults for line in lines_of(it)]
    return Recipe(args.peers, delay=args.delay, jitter=args.jitter, loss=args.loss, faults=faults)


def run_all(
    work: Callable[[tuple[Recipe, int]], R],
    recipes: Sequence[Recipe],
    args: argparse.Namespace,
) -> Generator[R, None, None]:
    """Each recipe's games, in order."""
    jobs = [(recipe, args.seed + number) for recipe in recipes for number in range(args.games)]
    files = [file for recipe in recipes for file in files_of(recipe)]
    with closing(runner.run_all(work, jobs, args.jobs, args.scheduler, files)) as results:
        yield from tqdm(results, total=len(jobs), unit=" games", disable=None, leave=False)
