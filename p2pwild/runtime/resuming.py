"""A peer's start: its stored evening, its unfinished game, and the table that it sits down at."""

from contextlib import suppress

from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.record import Reader
from p2pwild.consensus.genesis import game_id
from p2pwild.node.evening import SavedEvening
from p2pwild.node.game import Start
from p2pwild.node.local_players import OWNER
from p2pwild.node.node import Node
from p2pwild.rules.text import MAX_TITLE_CHARS, folded, tidy
from p2pwild.runtime.config import DEFAULT_TABLE, Config
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.journal import Saved
from p2pwild.storage.machine import this_machine
from p2pwild.views.replay import lines_of
from p2pwild.views.snapshot import SeatClaim


def seat_claim(saved: Saved, store: DiskStore, config: Config) -> SeatClaim | None:
    """What to ask before resuming a game that another command, or another machine, began."""
    profile, charter = store.profile, saved.charter.charter
    began_on = saved.machine or this_machine()
    elsewhere = this_machine().id not in (began_on.id, profile.settings.machine)
    same_command = config.command in (profile.unfinished.stem, profile.settings.command)
    if (same_command and not elsewhere) or _finished_record(store, game_id(charter)):
        return None
    own = charter.members[charter.keys.index(profile.identity.key)].players
    mine = tuple(it.name for it in own if it.kind != "bot" or config.headless)
    others = tuple(it.name for it in charter.players if it.name not in mine)
    return SeatClaim(mine, charter.table, others, began_on.name if elsewhere else None)


def restore_evening(node: Node, config: Config, evening: SavedEvening) -> None:
    node.evening.restore(evening)
    if owner := evening.people.owner:
        node.players.change(OWNER, name=tidy(config.name or "") or owner.name, colour=owner.colour)


def resume_game(node: Node, store: DiskStore, saved: Saved, now: float) -> None:
    record = _finished_record(store, game_id(saved.charter.charter))
    node.resume(Start(saved.charter, now, saved.seed, saved.entries), saved.bots, record)


def sit_down(node: Node, config: Config, last_table: str) -> None:
    """At the table that the command names or, failing that, at the last one."""
    table = tidy(config.table or "", MAX_TITLE_CHARS) or last_table
    if not (table or config.headless or config.bots or config.players):
        return
    table = table or DEFAULT_TABLE
    if folded(table) != folded(node.lobby.me.table):
        node.join(table)
    for _ in range(config.bots - len(node.players.bots)):
        node.players.add_bot(None, "normal")


def _finished_record(store: DiskStore, game: bytes) -> Table | None:
    """Another peer that shares this home may have seen the game to its end."""
    for path in store.records_of(game):
        with suppress(OSError, ValueError), path.open("rb") as file:
            reader = Reader(lines_of(file))
            if reader.check().finished:
                return reader.table
    return None
