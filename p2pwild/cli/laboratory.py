"""What `simulate` and `compare` share: flags for a run of many games, and its progress bar."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

from p2pwild.bots.workers import MAX_JOBS, cores
from p2pwild.cli import flags
from p2pwild.cli.errors import UsageError
from p2pwild.sim.campaign import Recipe, in_parallel
from p2pwild.sim.plugins import BadPlugin

MAX_GAMES = 1_000_000

R = TypeVar("R")


def add_run_flags(parser: argparse.ArgumentParser, games: int, games_help: str) -> None:
    add = parser.add_argument
    add(
        "--games",
        type=flags.between(int, 1, MAX_GAMES),
        default=games,
        metavar="N",
        help=games_help,
    )
    add("--seed", type=int, default=0, metavar="N", help="the first game's seed (default: 0)")
    add("--jobs", type=flags.between(int, 1, MAX_JOBS), metavar="N", help="processes to use")
    flags.add_json_flag(parser)


def check(recipe: Recipe) -> Recipe:
    if recipe.peers == 1 and recipe.cheat not in (None, "none"):
        raise UsageError("a cheat needs at least 2 peers")
    try:
        recipe.scenario(0)
    except BadPlugin as error:
        raise UsageError(str(error)) from None
    return recipe


def run_all(
    work: Callable[[tuple[Recipe, int]], R],
    jobs: Sequence[tuple[Recipe, int]],
    processes: int | None,
) -> Iterator[R]:
    results = in_parallel(work, jobs, processes or min(cores(), MAX_JOBS))
    yield from tqdm(results, total=len(jobs), unit=" games", disable=None, leave=False)
