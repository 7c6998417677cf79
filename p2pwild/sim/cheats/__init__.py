"""The built-in cheats, by name."""

from p2pwild.sim.cheat import Cheat
from p2pwild.sim.cheats import cards, deals, reveals, votes

GALLERY: dict[str, type[Cheat]] = {
    kind.name: kind
    for module in (cards, reveals, deals, votes)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Cheat) and kind is not Cheat
}
