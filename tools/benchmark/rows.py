"""A measure's samples, its target, and the Markdown table that they make."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

HEADINGS = (
    "measure",
    "peers",
    "link",
    "median",
    "p95",
    "against",
    "its median",
    "its p95",
    "ratio",
    "target",
    "verdict",
)


def p95(samples: Sequence[float]) -> float:
    """By nearest rank, so of fewer than 20 samples it is the worst."""
    return sorted(samples)[math.ceil(0.95 * len(samples)) - 1]


@dataclass(frozen=True)
class Row:
    """`limit` bounds the ratio of medians if there is a baseline, and else the `judged` figure."""

    measure: str
    peers: int | None
    link: str
    unit: str
    samples: Sequence[float]
    limit: float | None = None
    against: str = ""
    baseline: Sequence[float] = ()
    judged: Literal["median", "p95"] = "median"

    @property
    def figure(self) -> float:
        ours = p95(self.samples) if self.judged == "p95" else statistics.median(self.samples)
        return ours / statistics.median(self.baseline) if self.baseline else ours

    @property
    def verdict(self) -> str:
        return "" if self.limit is None else "pass" if self.figure <= self.limit else "MISS"

    def cells(self) -> tuple[str, ...]:
        bounded = "ratio" if self.baseline else self.judged
        unit = "" if self.baseline else f" {self.unit}"
        return (
            self.measure,
            str(self.peers or ""),
            self.link,
            *self._spread(self.samples),
            self.against,
            *self._spread(self.baseline),
            f"{self.figure:.2f}" if self.baseline else "",
            "" if self.limit is None else f"{bounded} ≤ {round(self.limit, 2):g}{unit}",
            self.verdict,
        )

    def _spread(self, samples: Sequence[float]) -> tuple[str, str]:
        if not samples:
            return "", ""
        return self._amount(statistics.median(samples)), self._amount(p95(samples))

    def _amount(self, value: float) -> str:
        return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {self.unit}"


def table(rows: Iterable[Row]) -> str:
    lines = [HEADINGS, ("---",) * len(HEADINGS), *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
