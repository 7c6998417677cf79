"""For whoever checks a record: whose keys signed it, and where the proof of each conviction is."""

from collections.abc import Iterator

from p2pwild.card_protocol import actions as act
from p2pwild.card_protocol.record import Reader
from p2pwild.consensus.messages import Action, DoubleAction, Proof
from p2pwild.i18n import Words

FINGERPRINT_BYTES = 10


def fingerprint(key: bytes) -> str:
    """The start of a key, in hex, as `friends.json` lists it."""
    return key[:FINGERPRINT_BYTES].hex(" ", 2)


def evidence(reader: Reader, words: Words) -> Iterator[str]:
    """Lines about a record that has been read to its seal."""
    table, members = reader.table, reader.table.charter.members
    names = [words.join([player.name for player in member.players]) for member in members]

    def against(peer: int, offence: str, line: int, proof: str) -> str:
        why = words.say(f"offence.{offence}")
        return words.say(
            "verify.conviction", names=names[peer], offence=why, line=line, proof=proof
        )

    yield words.say("verify.keys")
    yield from (f"  {fingerprint(it.key)}  {name}" for it, name in zip(members, names, strict=True))
    yield words.say("verify.head", head=table.head.hex())
    for peer, action in table.evidence.items():
        line = reader.action_lines[action.peer][action.seq]
        yield against(peer, table.expelled[peer], line, _in_action(action, words))
    if fork := reader.fork:
        line = reader.fork_line
        yield words.say("verify.fork", line=line, low=fork.low.view, high=fork.high.view)
        for proof in fork.proofs:
            yield against(proof.first.peer, "double_vote", line, _in_proof(proof, words))


def _in_action(action: Action, words: Words) -> str:
    body = act.read(action.body)
    if isinstance(body, act.Accuse) and action.seq:  # a first action convicts only its author
        return _in_proof(body.proof, words)
    return words.say(
        "verify.action", body=body.__struct_config__.tag if body else "?", number=action.seq
    )


def _in_proof(proof: Proof, words: Words) -> str:
    if isinstance(proof, DoubleAction):
        return words.say("verify.double_action", number=proof.seq)
    first, second = proof.first, proof.second
    return words.say("verify.double_vote", view=first.view, first=first.kind, second=second.kind)
