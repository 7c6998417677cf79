"""Has two real nodes meet and deal, and writes protocol/joining.md from what they send.

Each note is tied to the message that it describes. If that message no longer comes, writing the
page fails, so a note cannot outlive its subject.
"""

import json
import textwrap
from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

from p2pwild.crypto.keys import Identity
from p2pwild.evening.local_players import OWNER, LocalPlayers
from p2pwild.lobby.consent import Consent
from p2pwild.node.commands import Join
from p2pwild.node.game import Parts
from p2pwild.node.node import Node
from p2pwild.rules.charter import Options, Player

SECRETS = {"Ana": bytes([1]) * 32, "Bo": bytes([2]) * 32}
DELAY_S = 0.002
MAX_ROUNDS = 200
SHOWN_CHARS = 6

Json = dict[str, Any]


class Sent(NamedTuple):
    """One frame, exactly as it went inside TLS, after its length."""

    sender: str
    frame: str


def _node(name: str, asked: Options) -> Node:
    rng = Random(name)
    players = LocalPlayers(Player(OWNER, name, 0, "bot"), rng, 1.0)
    players.drive_owner("loyal")
    identity = Identity(SECRETS[name])
    return Node(identity, players, Consent(asked, 2), rng.randbytes, Parts())


def frames() -> list[Sent]:
    """From the new link until both say that they were dealt in."""
    nodes = {"Ana": _node("Ana", Options(relaxed=True)), "Bo": _node("Bo", Options(True))}
    ana, bo = nodes.values()
    ana.command(Join("Den"), 0.0)
    ana.link_up(bo.identity.key)
    bo.link_up(ana.identity.key)
    found, written = [], dict.fromkeys(nodes, 0)
    for number in range(MAX_ROUNDS):
        now = number * DELAY_S
        if number == 1:
            bo.command(Join("Den"), now)
        for (name, node), other in zip(nodes.items(), (bo, ana), strict=True):
            effects = node.step(now)
            written[name] += len(effects.writes)
            node.written(written[name])
            for _, frame in effects.frames + node.poll(now).frames:
                found.append(Sent(name, frame.decode()))
                other.receive(node.identity.key, frame, now)
        if ana.lobby.me.dealt and bo.lobby.me.dealt:
            return found
    raise RuntimeError("the two nodes did not deal")


def _says(field: str) -> Callable[[Json], bool]:
    return lambda message: bool(message.get("presence", {}).get(field))


def _does(body: str) -> Callable[[Json], bool]:
    return lambda message: message["type"] == "action" and f'"type":"{body}"' in message["body"]


def _is(kind: str) -> Callable[[Json], bool]:
    return lambda message: message.get("kind", message["type"]) == kind


def _sets(*options: str) -> Callable[[Json], bool]:
    def fits(message: Json) -> bool:
        chosen = message.get("presence", {}).get("setting", {}).get("options", {})
        return all(map(chosen.get, options))

    return fits


# Each goes before the first frame that holds such a message, which must be of the sender named.
_NOTES: list[tuple[str, Callable[[Json], bool], str]] = [
    (
        "Ana",
        _says("table"),
        "**Hello.** On a new link, each side sends its whole presence at once. Ana sits at the "
        "table Den. Fields at their defaults are left out, and `signature` covers the presence "
        "and its `counter`.",
    ),
    (
        "Bo",
        lambda message: message.get("presence", {}).get("table") == "",
        "Bo is at no table yet. He can now see Ana's.",
    ),
    (
        "Bo",
        _says("agreed"),
        "**Joining.** Nobody lets Bo in: he only names the table, with a fresh nonce. Ana is "
        "still `arriving` too, so her setting has no precedence. Both are of version 0, and his "
        "has the greater encoding, so he keeps it. He is content with two players and "
        "these options, and shows the hash of those terms in `agreed`.",
    ),
    (
        "Ana",
        _sets("relaxed", "mating_bonus"),
        "**Options merge.** Ana takes Bo's setting, adds what she asked for, and so raises its "
        "version and says that she is its `setter`. She agrees to these terms, which are "
        "not yet Bo's.",
    ),
    (
        "Bo",
        _says("signed"),
        "**Signing.** Bo adopts that setting, and works out the same terms. The whole roster has "
        "now agreed, so he builds the charter, and shows its id and his signature in `signed`. "
        "The charter itself is not sent: each peer builds it from the presences.",
    ),
    (
        "Ana",
        _says("playing"),
        "Ana builds the same charter and signs it. She holds every signature, so she is `playing`. "
        "Her `signed` stays up for those who have yet to collect it.",
    ),
    (
        "Ana",
        _does("commit"),
        "**Set-up.** Frames now name the game. Members are in order of their keys' bytes, so Bo is "
        "peer 0 and Ana peer 1. Her first action commits to her pack, seed, cuts and flip keys, "
        "and her second proves the pack. Such a frame can outrun the last signature, so a peer "
        "keeps those that come for a charter that it has signed.",
    ),
    (
        "Ana",
        _is("proposal"),
        "Peer 1 leads view 1, so she also proposes the first block, whose parent is the game's id, "
        "and votes for it.",
    ),
    (
        "Bo",
        _is("finalize"),
        "With Bo's vote, a quorum has notarized the block. That ends the view: he votes to "
        "finalize it, and leads view 2. Each peer gathers the votes for itself, so no certificate "
        "is sent.",
    ),
    (
        "Bo",
        _does("seed"),
        "**The seed.** A peer opens its part only when every commit and proof is final.",
    ),
    (
        "Bo",
        _does("cut"),
        "**The deal.** The table seed is final, so each peer opens its cuts for the other's hand.",
    ),
    (
        "Ana",
        _does("ready"),
        "With the cuts final, a seat has its hand. A bot is ready at once, and a person after "
        "reading.",
    ),
    (
        "Ana",
        _says("dealt"),
        "**Dealt.** A peer that has checked the packs' proofs says so in `dealt`, and latecomers "
        "may now watch. Once both `ready`s are final, play begins.",
    ),
]

_INTRODUCTION = """\
# Joining a game

<!-- Written by `python -m tools.vectors`, from tools/transcript.py. -->

This is all that two real peers send each other, from a new link until play begins. Both
are bots that wait for two players. Ana asked for `--relaxed`, and Bo for `--mating-bonus`.
[vectors/joining.json](vectors/joining.json) has the exact frames and both private keys.

Here, hashes, keys and signatures are cut to six characters. A presence shows only what has changed
since its sender's last, though each is sent whole. An action shows only its body's type.

## The link

Bo has [found Ana's address](network.md#discovery), and dials it. After the TLS handshake come
[four frames](network.md#the-handshake), each behind its 4-byte length:

```text
{handshake}
```

Each has now proved its key, and all later frames are those of the
[specification](specification.md#frames).

## The frames
"""


def page(handshake: list[Sent]) -> str:
    greetings = (f"{who:<3} {_short(json.loads(frame))}" for who, frame in handshake)
    parts = [_INTRODUCTION.replace("{handshake}", "\n".join(greetings))]
    notes, lines = list(_NOTES), list[str]()
    presences: dict[str, Json] = {}
    for number, (sender, frame) in enumerate(frames(), 1):
        read = json.loads(frame)
        due = [note for note in notes if any(map(note[1], read["messages"]))]
        if untrue := [text for who, _, text in due if who != sender]:
            raise RuntimeError(f"{sender} now does this first: {untrue[0]}")
        if due:
            parts += [_block(lines)] if lines else []
            parts.append(_wrapped(" ".join(text for _, _, text in due)))
            notes, lines = [note for note in notes if note not in due], []
        lines.append(f"{number}. {sender}, game {_short(read['game'])}")
        for message in read["messages"]:
            lines += (f"    {line}" for line in _lines(message, presences.get(sender, {})))
            presences[sender] = message.get("presence", presences.get(sender, {}))
    if notes:
        raise RuntimeError(f"no message fits this note any more: {notes[0][2]}")
    return "\n".join([*parts, _block(lines)])


def _lines(message: Json, before: Json) -> Iterator[str]:
    rest = {key: value for key, value in message.items() if key not in ("type", "presence")}
    match message:
        case {"type": "presence", "presence": now}:
            yield f"presence {_short(rest)}"
            yield from (f"    {line}" for line in _changes(before, now))
        case {"type": "action"}:
            yield f"action {_action(message)}"
        case {"type": "proposal", "block": block}:
            head = {key: block[key] for key in ("view", "parent_view", "parent")}
            yield f"proposal {_short(head)}"
            yield from (f"    {_action(action)}" for action in block["actions"])
        case _:
            yield f"{message['type']} {_short(rest)}"


def _changes(before: Json, now: Json, path: str = "") -> Iterator[str]:
    for key in sorted({*before, *now}):
        old, new = before.get(key), now.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new, f"{path}{key}.")
        elif old != new:
            yield f"{path}{key}: {_short(new) if key in now else '(its default)'}"


def _action(action: Json) -> str:
    return f"{action['seq']} of peer {action['peer']}: {json.loads(action['body'])['type']}"


def _short(value: object) -> str:
    def cut(it: object) -> object:
        if isinstance(it, dict):
            return {key: cut(item) for key, item in it.items()}
        if isinstance(it, list):
            return [*map(cut, it)]
        return it[:SHOWN_CHARS] if isinstance(it, str) and it.endswith("=") else it

    return json.dumps(cut(value), separators=(",", ":"))


def _block(lines: list[str]) -> str:
    return "\n".join(["```text", *lines, "```\n"])


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False) + "\n"
