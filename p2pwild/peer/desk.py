"""Carries out an owner's commands on a node. No I/O: the live peer does the two that need it."""

from msgspec import ValidationError, convert, to_builtins

from p2pwild.lobby.presence import Setting
from p2pwild.peer import commands as cmd
from p2pwild.peer.node import Node
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.rules.intents import Refused
from p2pwild.rules.text import MAX_TITLE_CHARS, tidy
from p2pwild.table.actions import Adjourn


def carry_out(node: Node, command: cmd.Command, now: float) -> None:
    match command:
        case cmd.Leave():
            node.leave(now)
        case cmd.RemovePlayer():
            node.crew.remove(command.player)
        case cmd.Adjourn():
            game = node.running
            if game is None or game.table.phase not in ("reading", "playing"):
                raise Refused("not_playing")
            if game.me not in game.table.adjourners:
                game.submit_once(Adjourn())
        case _ if node.running:
            raise Refused("in_game")
        case cmd.Join():
            table = tidy(command.table, MAX_TITLE_CHARS)
            if not table:
                raise Refused("bad_name")
            if node.lobby.practice:
                node.leave(now)
            node.sit(table)
        case cmd.Practise():
            _practise(node, command, now)
        case _ if not node.lobby.seated:
            raise Refused("no_table")
        case _:
            _at_table(node, command)
    node.lobby.update(players=tuple(node.crew.players.values()))
    node.lobby.touch()


def _practise(node: Node, command: cmd.Practise, now: float) -> None:
    people = sum(player.kind != "bot" for player in node.crew.players.values())
    if not 1 <= command.bots <= MAX_SEATS - people:
        raise Refused("table_full")
    node.leave(now)
    node.lobby.join("", practice=True)
    for _ in range(command.bots):
        node.crew.add_bot(None, command.difficulty)
    node.lobby.update(players=tuple(node.crew.players.values()))
    node.lobby.consent.give(node.lobby.roster.terms(node.lobby.options))


def _at_table(node: Node, command: cmd.Command) -> None:
    lobby = node.lobby
    match command:
        case cmd.AddBot():
            if lobby.roster.size >= MAX_SEATS:
                raise Refused("table_full")
            node.crew.add_bot(command.strategy, command.difficulty)
        case cmd.SetOptions():
            try:  # as the other peers will check them
                convert(
                    {"version": 0, "by_hand": True, "options": to_builtins(command.options)},
                    Setting,
                )
            except ValidationError:
                raise Refused("bad_options") from None
            if command.options.reveal not in node.schemes:
                raise Refused("bad_options")
            lobby.choose(command.options)
        case cmd.LeaveOff():
            keys = {key.hex(): key for key in (*lobby.roster.places, *lobby.me.left_off)}
            if command.key not in keys:
                raise Refused("no_such_player")
            lobby.leave_off(keys[command.key], command.off)
        case cmd.SetReady(ready=False):
            lobby.consent.withdraw()
        case cmd.SetReady():
            terms = lobby.roster.terms(lobby.options)
            if command.terms not in (None, terms.hex()):
                raise Refused("roster_changed")
            lobby.consent.give(terms)
        case cmd.Rematch():
            played = node.seats.game.signed.charter.options if node.seats else lobby.options
            node.seats = None
            # Options changed behind the end screen have not been seen, let alone agreed to.
            lobby.consent.give_rematch(lobby.roster, played)
        case cmd.BackToLobby():
            node.seats = None
