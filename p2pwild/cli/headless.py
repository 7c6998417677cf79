"""Follows a headless peer from its lobby to the end of its one game."""

import sys

from p2pwild.cli.errors import Failure
from p2pwild.cli.narrator import Narrator
from p2pwild.i18n import Words
from p2pwild.runtime.peer import Peer
from p2pwild.views import build_snapshot


async def follow_to_end(peer: Peer, narrator: Narrator | None, chatty: bool = False) -> None:
    """Returns once the game is over, and the others have had their chance to learn that."""
    node, said = peer.node, set[str]()
    while True:
        version = peer.version
        if chatty:
            lines = _status(peer)
            for line in lines:
                if line not in said:
                    print(line, file=sys.stderr, flush=True)
            said = set(lines)
        if node.seats and narrator:
            narrator.follow(node.seats.game.table)
        if node.last and node.last.table.result and not peer.engine.lingering:
            return
        await peer.changed(version)


def conclude(peer: Peer, narrator: Narrator) -> int:
    narrator.say(Words().say("cli.record", path=peer.config.record or peer.store.record))
    result = peer.node.last.table.result if peer.node.last else None
    if result and not result.finished:
        raise Failure(f"the game did not finish: {result.ending}")
    return 0


def _status(peer: Peer) -> list[str]:
    """What is worth knowing just now. Each line is printed when it becomes true."""
    node, words = peer.node, Words()
    lines = [words.note(note) for note in peer.notes]
    game, lobby = node.running, node.lobby
    if game and game.timers.paused:
        players = game.signed.charter.players
        waits = build_snapshot.waits(game, game.started_at)
        names = [players[seat].name for wait in waits for seat in wait.seats]
        lines.append(words.say("cli.paused", names=words.join(names)))
    elif not game and lobby.seated:
        address = peer.addresses[0] if peer.addresses else "?"
        name = peer.players[0].name
        lines.append(words.say("cli.waiting", name=name, table=lobby.me.table, address=address))
        names = [player.name for players in lobby.roster.players.values() for player in players]
        if len(names) > 1:
            lines.append(words.say("cli.seated", names=words.join(names)))
    return lines
