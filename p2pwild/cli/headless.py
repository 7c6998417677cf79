"""Follows a headless peer from its lobby to the end of its one game."""

import sys

from p2pwild.cli.narrator import Narrator
from p2pwild.errors import Failure
from p2pwild.i18n import Words
from p2pwild.node.states import State
from p2pwild.runtime.peer import Peer


async def follow_to_end(peer: Peer, narrator: Narrator | None, show_status: bool = False) -> None:
    """Returns once the game is over, and the others have had their chance to learn that."""
    said = set[str]()
    while True:
        version = peer.version
        if show_status:
            lines = _status(peer)
            for line in lines:
                if line not in said:
                    print(line, file=sys.stderr, flush=True)
            said = set(lines)
        if peer.table and narrator:
            narrator.follow(peer.table, peer.settlement)
        if peer.result and not peer.needed:
            return
        await peer.changed(version)


def conclude(peer: Peer, narrator: Narrator) -> int:
    narrator.say(Words().say("cli.record", path=peer.config.record or peer.store.record))
    if peer.result and not peer.result.finished:
        raise Failure(f"the game did not finish: {peer.result.ending}")
    return 0


def _status(peer: Peer) -> list[str]:
    """What is worth knowing just now. Each line is printed when it becomes true."""
    words = Words()
    lines = [words.note(note) for note in peer.notes]
    if peer.paused and (game := peer.snapshot(None).game):
        absent = [seat for wait in game.waits if wait.duty is None for seat in wait.seats]
        names = [game.view.seats[seat].player.name for seat in absent]
        lines.append(words.say("cli.paused", names=words.join(names)))
    elif peer.state is State.LOBBY and (lobby := peer.snapshot(None).lobby):
        address = peer.addresses[0] if peer.addresses else "?"
        name = peer.players[0].name
        lines.append(words.say("cli.waiting", name=name, table=lobby.table, address=address))
        places = (pair for it in lobby.peers for pair in zip(it.players, it.places, strict=True))
        names = [player.name for player, place in places if place == "seated"]
        if len(names) > 1:
            lines.append(words.say("cli.seated", names=words.join(names)))
    return lines
