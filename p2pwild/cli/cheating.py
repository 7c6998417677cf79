"""`demo --cheat`: puts a cheat among the demo's peers, and tells how the table dealt with it."""

from dataclasses import replace
from functools import partial

from msgspec import structs

from p2pwild.card_protocol.public import Table
from p2pwild.cli.narrator import Narrator
from p2pwild.rules.deck import built_in_deck
from p2pwild.runtime.config import Config
from p2pwild.sim.cheat import Cheat, CheatingGame
from p2pwild.sim.cheats import GALLERY
from p2pwild.sim.plugins import find_cheat
from p2pwild.sim.verdicts import meaning, verdict_on


def listing() -> str:
    return "\n".join(f"{name:<21} {kind.__doc__}" for name, kind in GALLERY.items())


class CheatDemo:
    """Seats one cheat, and narrates its first attempt and its verdict."""

    def __init__(self, spec: str, narrator: Narrator) -> None:
        self._kind = find_cheat(spec)
        self._narrator = narrator
        self._cheat: Cheat | None = None
        self._name = ""

    def seat_among(self, configs: list[Config]) -> list[Config]:
        """The last peer cheats."""
        if self._kind.verdict == "false_objective":
            options = configs[0].options
            options = structs.replace(options, deck=options.deck or built_in_deck())
            configs = [replace(config, options=options) for config in configs]
        self._name = configs[-1].name or ""
        self._narrator.say(f"!! {self._name} is a cheat. {self._kind.__doc__ or ''}\n")
        game = partial(CheatingGame, self._kind, self._attempted)
        return [*configs[:-1], replace(configs[-1], make_game=game)]

    def _attempted(self, cheat: Cheat) -> None:
        if self._cheat is None:
            self._narrator.say(f"!! {self._name} tries it now.")
        self._cheat = cheat

    def judge(self, table: Table) -> None:
        if self._cheat is None:
            self._narrator.say(f"\n!! {self._name} never got the chance to try it.")
        elif table.result and not table.result.finished:
            self._narrator.say(f"\n!! The quorum needed {self._name}, who could void the game.")
        else:
            verdict = meaning(verdict_on(table, self._cheat.peer))
            self._narrator.say(f"\n!! The verdict on {self._name}: {verdict}.")
