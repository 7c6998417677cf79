"""The built-in cheats, by name."""

from types import ModuleType

from p2pwild.sim.cheats import cards, costs, deals, limits, reveals, votes
from p2pwild.sim.cheats.cheat import Cheat


def _named_in(*modules: ModuleType) -> dict[str, type[Cheat]]:
    return {
        kind.name: kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Cheat) and "name" in vars(kind)
    }


# A seed draws from these, which act alone and which the protocol withstands.
LONERS = _named_in(cards, reveals, deals, votes, costs)
GALLERY = LONERS | _named_in(limits)
