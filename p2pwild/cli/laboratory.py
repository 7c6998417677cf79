"""What `simulate` and `compare` share: checking a recipe, and playing it with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tqdm import tqdm

from p2pwild.bots.workers import MAX_JOBS, cores
from p2pwild.errors import UsageError
from p2pwild.sim.campaign import Recipe, in_parallel

MAX_GAMES = 1_000_000

R = TypeVar("R")


def check(recipe: Recipe) -> Recipe:
    if recipe.peers == 1 and recipe.cheat not in (None, "none"):
        raise UsageError("a cheat needs at least 2 peers")
    recipe.scenario(0)  # loads its files, so that a bad one is reported before any game
    return recipe


def run_all(
    work: Callable[[tuple[Recipe, int]], R],
    jobs: Sequence[tuple[Recipe, int]],
    processes: int | None,
) -> Iterator[R]:
    results = in_parallel(work, jobs, processes or min(cores(), MAX_JOBS))
    yield from tqdm(results, total=len(jobs), unit=" games", disable=None, leave=False)
