"""A peer's start: its stored evening, its unfinished game, and the table that it sits down at."""

from contextlib import suppress

import trio

from p2pwild.card_protocol.public import PublicGame
from p2pwild.card_protocol.record import Reader
from p2pwild.consensus.genesis import game_id
from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.evening.saved import SavedEvening
from p2pwild.node import commands as cmd
from p2pwild.node.node import Node
from p2pwild.rules.text import MAX_TITLE_CHARS, tidy
from p2pwild.runtime.config import DEFAULT_TABLE, Config
from p2pwild.runtime.peer import Peer
from p2pwild.storage.disk_store import DiskStore
from p2pwild.storage.journal import Saved
from p2pwild.storage.machine import this_machine
from p2pwild.views.replay import lines_of
from p2pwild.views.snapshot import SeatClaim


def seat_claim(saved: Saved, store: DiskStore, config: Config) -> SeatClaim | None:
    """What to ask before resuming a game that another command, or another machine, began."""
    profile, charter = store.profile, saved.charter
    began_on = saved.machine or this_machine()
    elsewhere = this_machine().id not in (began_on.id, profile.settings.machine)
    same_command = config.command in (profile.unfinished.stem, profile.settings.command)
    over = charter.version != PROTOCOL_VERSION or _finished_record(store, game_id(charter))
    if (same_command and not elsewhere) or over:
        return None
    own = charter.members[charter.keys.index(profile.identity.key)].players
    mine = tuple(it.name for it in own if it.kind != "bot" or config.headless)
    others = tuple(it.name for it in charter.players if it.name not in mine)
    return SeatClaim(mine, charter.table, others, began_on.name if elsewhere else None)


def resume(
    node: Node, config: Config, store: DiskStore, evening: SavedEvening | None, saved: Saved | None
) -> None:
    now = trio.current_time()
    if evening and (owner := evening.people.owner):
        node.command(cmd.SetOwner(tidy(config.name or "") or owner.name, owner.colour), now)
    record = saved and _finished_record(store, game_id(saved.charter))
    node.resume(
        evening, saved.start if saved else None, saved.entries if saved else (), now, bool(record)
    )


def sit_down(peer: Peer, last_table: str) -> None:
    """At the table that the command names or, failing that, at the last one."""
    config = peer.config
    table = tidy(config.table or "", MAX_TITLE_CHARS) or last_table
    if table or config.headless or config.bots or config.players:
        peer.command(cmd.SitDown(table or DEFAULT_TABLE, config.bots))


def _finished_record(store: DiskStore, game: bytes) -> PublicGame | None:
    """Another peer that shares this home may have seen the game to its end."""
    for path in store.records_of(game):
        with suppress(OSError, ValueError), path.open("rb") as file:
            reader = Reader(lines_of(file))
            if reader.check().finished:
                return reader.table
    return None
