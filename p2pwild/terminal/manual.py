"""The rules and the keys, one key away from every page."""

from p2pwild.rules.cards import Creature
from p2pwild.terminal.desk import Desk, Key, Sheet
from p2pwild.terminal.paint import Line, flow, text, wrap

RULES = ("call", "meet", "mate", "eat", "avoid", "hunt", "discard", "sunset", "score")
KEYS = ("choose", "call", "offer", "withdraw", "discard", "hide", "menu")


class Manual:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def keys(self) -> list[Key]:
        desk = self.desk
        others = [desk.key(key, "", desk.toggle_rules) for key in ("?", "q", "enter")]
        return [desk.key("esc", "back", desk.toggle_rules), desk.language_key(), *others]

    def draw(self, width: int, height: int) -> Sheet:
        desk, say = self.desk, self.desk.words.say

        def listed(sentences: list[str]) -> list[Line]:
            return [line for sentence in sentences for line in wrap(sentence, width, bullet="· ")]

        chain = [text(f" {say(f'creature.{c}')} ", c) + text(" ► ") for c in Creature]
        lines = wrap(say("rules.goal"), width, "bold") + flow(chain, width, gap=0)
        lines += listed([say(f"rules.{rule}") for rule in ("chain", *RULES)])
        lines += [[], desk.heading("keys"), *listed([desk.say(f"keys_{key}") for key in KEYS])]
        lines += [[], desk.heading("options")]
        lines += listed(
            [say("rules.mating_bonus"), say("rules.objectives"), desk.say("house_rules")]
        )
        game, lobby = desk.snapshot.game, desk.snapshot.lobby
        deck = game.view.options.deck if game else lobby.options.deck if lobby else ()
        if deck:
            lines += [[], desk.heading("objectives")]
        for card in deck:
            name, words = desk.words.objective(card)
            lines += listed([f"{name} (+{card.points}). {words}"])
        return Sheet([*lines, [], *wrap(say("rules.credit"), width, "dim")])
