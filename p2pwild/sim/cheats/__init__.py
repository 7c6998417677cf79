"""The built-in cheats, by name."""

from p2pwild.sim.cheat import Cheat
from p2pwild.sim.cheats import cards, costs, deals, reveals, votes

GALLERY: dict[str, type[Cheat]] = {
    kind.name: kind
    for module in (cards, reveals, deals, votes, costs)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Cheat) and "name" in vars(kind)
}
