"""A peer's start: its stored evening, its unfinished game, and the table that it sits down at."""

from contextlib import suppress

from p2pwild.card_protocol.public import Table
from p2pwild.card_protocol.record import Reader
from p2pwild.consensus.genesis import game_id
from p2pwild.node.evening import SavedEvening
from p2pwild.node.game import Start
from p2pwild.node.node import Node
from p2pwild.rules.text import MAX_TITLE_CHARS, folded, tidy
from p2pwild.runtime.config import DEFAULT_TABLE, Config
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.journal import Saved
from p2pwild.views.replay import lines_of


def pick_up(node: Node, store: DiskStore, config: Config, now: float) -> Saved | None:
    """Carry on from where this profile stopped. Returns the game that was resumed, if any."""
    evening = None if config.headless else store.load_evening(SavedEvening)
    if evening:
        node.evening.restore(evening)
    saved = store.load()
    if saved is None:
        sit_down(node, config, node.evening.last_table if evening and evening.at_table else "")
        return None
    record = _finished_record(store, game_id(saved.charter.charter))
    node.resume(Start(saved.charter, now, saved.seed, saved.entries), saved.bots, record)
    commands = (store.profile.unfinished.stem, store.profile.settings.command)
    node.unclaimed = config.command not in commands
    return saved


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
            if reader.table.game == game and reader.check().finished:
                return reader.table
    return None
