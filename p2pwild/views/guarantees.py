"""What a roster can promise its players, and what it cannot."""

from collections.abc import Sequence

from msgspec.structs import asdict

from p2pwild.consensus.committee import quorum
from p2pwild.i18n.note import Note
from p2pwild.rules.charter import STRONG_REVEAL, Options, Player, Timeouts


def guarantees(
    members: Sequence[tuple[str, Sequence[Player]]], options: Options
) -> tuple[Note, ...]:
    """Warnings come first. `members` holds each machine's name, and its seated players."""
    notes = []
    if options.reveal != STRONG_REVEAL:
        notes.append(Note("promise.weak_reveal", {"scheme": options.reveal}))
    usual = asdict(Timeouts())
    for name, ms in asdict(options.timeouts).items():
        if ms != usual[name]:
            seconds = {"seconds": f"{ms / 1000:g}", "usual": f"{usual[name] / 1000:g}"}
            notes.append(Note(f"promise.{name}", seconds))
    peers = len(members)
    if peers == 1:
        notes.append(Note("promise.one", {"name": members[0][0]}))
    elif peers > 1:
        size = {2: "two", 3: "three"}.get(peers, "many")
        counts = {"quorum": str(quorum(peers)), "peers": str(peers)}
        notes += [Note("promise.always"), Note(f"promise.{size}", counts if peers > 3 else {})]
    hosts = [name for name, players in members if any(p.kind == "guest" for p in players)]
    if hosts:
        notes.append(Note("promise.guests", {"names": ", ".join(hosts)}))
    return tuple(notes)
