"""Traces for people: a line for each message, and one meet as a sequence diagram."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from p2pwild.consensus.committee import quorum
from p2pwild.runtime.trace import Traced

COLUMN_CHARS = 11

_Json = dict[str, Any]


class Arrow(NamedTuple):
    """One message from one sender, to all who got it."""

    at_ms: float
    sender: str
    receivers: list[str]
    label: str


def when(row: Traced) -> float:
    return row.sent_ms if row.sent_ms is not None else row.received_ms or 0.0


def describe(message: _Json) -> str:
    kind = str(message["type"])
    if kind == "action":
        body = message["body"] or {"type": "unreadable"}
        plain = [f"{k}={v}" for k, v in body.items() if k != "type" and isinstance(v, int | str)]
        return " ".join([str(body["type"]).upper(), *plain])
    if kind == "proposal":
        inside = [(a["body"] or {}).get("type", "?") for a in message["block"]["actions"]]
        return f"propose view {message['block']['view']}: {', '.join(inside) or 'empty'}"
    if kind in ("vote", "certificate"):
        return f"{message['kind']} view {message['view']}" + " (certificate)" * (kind != "vote")
    return " ".join([kind, *(f"{k}={v}" for k, v in message.items() if isinstance(v, int))])


def meet_arrows(rows: Sequence[Traced], meet: int) -> list[Arrow]:
    """A meet's offers, releases and flips, and the rounds of voting that made them final."""
    rows = sorted(rows, key=when)
    actions = [
        row.message for row in rows if row.message["type"] == "action" and row.message["body"]
    ]
    ours = [
        a for a in actions if a["body"]["type"] in ("release", "flip") and a["body"]["meet"] == meet
    ]
    seats = {a["body"]["seat"] for a in ours if a["body"]["type"] == "release"}
    for seat in seats:
        release = next(a for a in ours if a["body"].get("seat") == seat)
        offers = [
            a
            for a in actions
            if a["body"]["type"] == "offer"
            and a["body"]["seat"] == seat
            and (a["body"]["to"] in seats or len(seats) == 1)
            and a["seq"] < release["seq"]
        ]
        ours += sorted(offers, key=lambda a: a["seq"])[-1:]
    needed = quorum(min(8, len({row.sender[-4:] for row in rows if row.message["type"] == "vote"})))
    views: set[int] = set()
    flips: set[int] = set()
    arrows: dict[tuple[str, str], Arrow] = {}
    for row in rows:
        message = row.message
        if message["type"] == "proposal" and len(flips) < needed:
            inside = [a for a in message["block"]["actions"] if a in ours]
            views.update([message["block"]["view"]] if inside else ())
            flips.update(a["peer"] for a in inside if a["body"]["type"] == "flip")
        view = message["block"]["view"] if message["type"] == "proposal" else message.get("view")
        if message in ours or (message["type"] in ("proposal", "vote") and view in views):
            label = describe(message)
            arrow = arrows.setdefault((row.sender, label), Arrow(when(row), row.sender, [], label))
            arrow.receivers.extend({row.receiver} - set(arrow.receivers))
    return list(arrows.values())


def _peers(arrows: Sequence[Arrow]) -> list[str]:
    return sorted({name for arrow in arrows for name in (arrow.sender, *arrow.receivers)})


def as_text(arrows: Sequence[Arrow]) -> list[str]:
    peers = _peers(arrows)
    lines = ["      ms  " + "".join(name[: COLUMN_CHARS - 1].ljust(COLUMN_CHARS) for name in peers)]
    for arrow in arrows:
        row = list(("|" + " " * (COLUMN_CHARS - 1)) * (len(peers) - 1) + "|")
        start = peers.index(arrow.sender) * COLUMN_CHARS
        ends = [peers.index(name) * COLUMN_CHARS for name in arrow.receivers]
        for column in range(min(start, *ends), max(start, *ends)):
            row[column] = "-"
        for end in ends:
            row[end] = ">" if end > start else "<"
        row[start] = "o"
        lines.append(f"{arrow.at_ms - arrows[0].at_ms:8.1f}  {''.join(row)}  {arrow.label}")
    return lines


def as_mermaid(arrows: Sequence[Arrow]) -> list[str]:
    peers = _peers(arrows)
    names = ["".join(c if c.isalnum() else " " for c in name) for name in peers]
    lines = [
        "sequenceDiagram",
        *(f"    participant p{n} as {name}" for n, name in enumerate(names)),
    ]
    for arrow in arrows:
        label = f"{arrow.at_ms - arrows[0].at_ms:.1f} ms {arrow.label}"
        start = peers.index(arrow.sender)
        lines += [f"    p{start}->>p{peers.index(name)}: {label}" for name in arrow.receivers]
    return lines
