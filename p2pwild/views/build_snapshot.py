"""Turns a node's state into the parts of a `Snapshot`."""

from itertools import count

from p2pwild.card_protocol.public import Table
from p2pwild.i18n.note import Note
from p2pwild.lobby.presence import Presence
from p2pwild.node.duty_timers import Delays
from p2pwild.node.node import Node
from p2pwild.node.player_session import PlayerSession
from p2pwild.rules.text import MAX_TITLE_CHARS, folded
from p2pwild.storage.friends import Friends
from p2pwild.views.guarantees import guarantees
from p2pwild.views.snapshot import (
    Expulsion,
    GameView,
    LobbyPeer,
    LobbyView,
    TableListing,
    WaitingFor,
)
from p2pwild.views.summary import summarise


def tables(node: Node) -> tuple[TableListing, ...]:
    found: dict[str, list[Presence]] = {}
    for presence in sorted(node.lobby.directory.presences(), key=lambda p: p.key):
        if presence.table:
            found.setdefault(folded(presence.table), []).append(presence)
    return tuple(
        TableListing(
            here[0].table,
            tuple(player.name for presence in here for player in presence.players),
            any(presence.playing for presence in here),
            all(presence.setting.options.spectators for presence in here),
        )
        for _, here in sorted(found.items())
    )


def lobby_view(node: Node, friends: Friends) -> LobbyView | None:
    lobby = node.lobby
    if not lobby.seated:
        return None
    roster, me = lobby.roster, lobby.me
    terms = roster.terms(lobby.options)
    peers = tuple(
        LobbyPeer(
            key=presence.key.hex(),
            players=roster.players.get(presence.key, presence.players),
            is_me=presence.key == me.key,
            ready=presence.agreed == terms,
            place=roster.places[presence.key],
            left_off_by_me=presence.key in me.left_off,
            friend="known"
            if presence.key == me.key
            else friends.judge(presence.key, presence.players[0]),
        )
        for presence in roster.here
    )
    spare = None
    if "overflow" in roster.places.values():
        names = (f"{roster.here[0].table[: MAX_TITLE_CHARS - 3]} {n}" for n in count(2))
        full = {folded(t.name) for t in tables(node) if t.playing} | {folded(me.table)}
        spare = next(name for name in names if folded(name) not in full)
    members = [roster.players[presence.key] for presence in roster.seated]
    return LobbyView(
        me.table,
        lobby.practice,
        peers,
        lobby.options,
        terms.hex(),
        lobby.status.ready,
        guarantees(members, lobby.options),
        spare,
    )


def _waits(table: Table, delays: Delays) -> tuple[WaitingFor, ...]:
    found = [WaitingFor(table.seats_of(peer), None) for peer in delays.unreachable]
    for duty in delays.late:
        by_seat = duty.kind in ("ready", "release", "audit")
        found.append(WaitingFor((duty.seat,) if by_seat else table.seats_of(duty.peer), duty.kind))
    return tuple(dict.fromkeys(found))


def game_view(
    session: PlayerSession, player: str | None, record: str | None, now: float
) -> GameView:
    table, delays = session.game.table, session.game.timers.delays(now)
    return GameView(
        id=table.game.hex(),
        view=session.view(session.numbers.get(player or ""), now, early_cards=True),
        owners=table.owners,
        paused=delays.paused,
        waits=_waits(table, delays),
        lapses=tuple(WaitingFor(table.seats_of(peer), duty) for peer, duty in table.away.items()),
        expulsions=tuple(Expulsion(table.seats_of(p), why) for p, why in table.expelled.items()),
        stuck=delays.stuck,
        adjourn_votes=len(table.adjourners),
        quorum=table.committee.quorum,
        summary=summarise(table, table.result, record) if table.result else None,
        proven=table.deal.proven,
    )


def lobby_notes(node: Node) -> list[Note]:
    lobby = node.lobby
    notes = [node.setback] if node.setback else []
    if not lobby.seated or node.running:
        return notes
    for presence in lobby.roster.here:
        if lobby.me.key in presence.left_off and presence.key != lobby.me.key:
            notes.append(Note("note.left_off", {"name": presence.players[0].name}))
        for player in presence.players:
            seen = node.tallies.get((presence.key, player.id))
            if seen and seen.games == player.tally.games and seen != player.tally:
                notes.append(Note("note.tally", {"name": player.name}))
    if lobby.options.reveal not in lobby.schemes:
        notes.append(Note("note.unknown_reveal", {"scheme": lobby.options.reveal}))
    elif lobby.consent.players is not None and not lobby.consent.accepts(lobby.options):
        notes.append(Note("note.options_differ"))
    return notes
