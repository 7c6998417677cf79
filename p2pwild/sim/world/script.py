"""Fault scripts: a line for each fault, such as `at 0.5s crash Bo for 2s`, read and written."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import get_args

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.errors import UsageError
from p2pwild.rules.text import NOT_TEXT, text_of, tidy
from p2pwild.sim.world.faults import Fault, FaultKind

VERSION = 1
MAX_FAULTS = 200
MAX_FILE_BYTES = 64 * 1024
MAX_LINE_CHARS = 200  # without its comment
QUOTED_CHARS = 40  # of a line that is longer
LATEST_S = 300.0  # which leaves a game time to end before the simulator stops it
NO_FAULTS = "none"

_KINDS: dict[str, FaultKind] = {kind.replace("_", "-"): kind for kind in get_args(FaultKind)}
_LASTING = ("death", "leave")
_MANNERS = {"silently": True, "openly": False}
_LINE = re.compile(
    r"at (?P<at>\S+(?: m?s)?) (?P<kind>\S+)(?P<names>.*?)"
    r"(?: for (?P<length>.*?))?(?: (?P<manner>silently|openly))?"
)
_TIME = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?(m?s)")


def lines_of(script: str | Path | Sequence[str]) -> tuple[str, ...]:
    """The lines of a file, of a script given as text, or of a list."""
    if not isinstance(script, str | Path):
        if not isinstance(script, list | tuple) or not all(isinstance(it, str) for it in script):
            raise UsageError("faults are a file, or a list of lines like 'at 1s crash Bo for 2s'")
        return tuple(script)
    if script == NO_FAULTS:
        return ()
    if isinstance(script, str) and re.search(r"\n|^\s*at [0-9.]", script, re.IGNORECASE):
        return tuple(script.splitlines())
    try:
        with open(script, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        advice = "give a file, or a line like 'at 1s crash Bo for 2s'"
        raise UsageError(f"cannot read {str(script)!r}: {error.strerror}; {advice}") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{script}: a fault script may be {MAX_FILE_BYTES // 1024} KiB at most")
    if (text := text_of(data)) == NOT_TEXT:
        raise UsageError(f"{script}: this is not text that can be read; save it as UTF-8")
    return tuple(text.splitlines())


def read(lines: Sequence[str], peers: int) -> tuple[Fault, ...]:
    """The faults, in the order given, for a table of so many peers."""
    faults = []
    for number, line in enumerate(lines, 1):
        for part in line.partition("#")[0].split(";"):
            text = tidy(part, MAX_FILE_BYTES)
            try:
                if text and text.lower() != f"version {VERSION}":
                    faults.append(_fault(text.lower(), peers))
            except ValueError as error:
                shown = text if len(text) <= MAX_LINE_CHARS else f"{text[:QUOTED_CHARS]}..."
                raise UsageError(f"fault script, line {number}, '{shown}': {error}") from None
    if len(faults) > MAX_FAULTS:
        raise UsageError(f"a script may hold {MAX_FAULTS} faults at most")
    return tuple(faults)


def write(fault: Fault, digits: int | None = None) -> str:
    """Unless its times are rounded to `digits`, the line reads back as the very same fault."""

    def time(seconds: float) -> str:
        exact = Decimal(repr(seconds if digits is None else round(seconds, digits)))
        return f"{exact.normalize():f}s"

    words = ["at", time(fault.at_s), fault.kind.replace("_", "-")]
    # A blackout's order decides who restarts first.
    if fault.kind != "blackout" or (digits is None and list(fault.hosts) != sorted(fault.hosts)):
        words += [PEER_NAMES[host] for host in fault.hosts]
    words += [] if fault.kind in _LASTING else ["for", time(fault.for_s)]
    return " ".join(words + [word for word, it in _MANNERS.items() if it is fault.silent])


def _fault(text: str, peers: int) -> Fault:
    if len(text) > MAX_LINE_CHARS:
        raise ValueError(f"it is too long; a fault may have {MAX_LINE_CHARS} characters at most")
    if text.startswith("version"):
        raise ValueError(f"this program reads version {VERSION}")
    found = _LINE.fullmatch(text)
    if not found:
        raise ValueError("write it like 'at 1.5s crash Bo for 500ms'")
    at_s, kind = _seconds(found["at"]), _KINDS.get(found["kind"].replace("_", "-"))
    if kind is None:
        raise ValueError(f"there is no such fault; choose from {', '.join(_KINDS)}")
    if kind in _LASTING and found["length"]:
        raise ValueError("it is for good, so leave out 'for', or use 'crash'")
    if kind not in _LASTING and not found["length"]:
        raise ValueError("say how long it lasts, as in 'for 2s'")
    if found["manner"] and kind != "partition":
        raise ValueError(f"only a partition happens {found['manner']}")
    for_s = _seconds(found["length"] or "0s")
    if at_s + for_s > LATEST_S:
        raise ValueError(f"a fault must be over by {LATEST_S:g}s")
    names = [name for name in found["names"].replace(",", " ").split() if name != "and"]
    return Fault(kind, at_s, for_s, _hosts(kind, names, peers), _MANNERS.get(found["manner"]))


def _seconds(text: str) -> float:
    found = _TIME.fullmatch(text)
    if not found:
        raise ValueError(f"'{text}' is not a time like 1.5s or 200ms")
    return float(Decimal(found[1]) / (1000 if found[2] == "ms" else 1))


def _hosts(kind: FaultKind, names: Sequence[str], peers: int) -> tuple[int, ...]:
    table = PEER_NAMES[:peers]
    numbers = {name.lower(): number for number, name in enumerate(table)}
    if stranger := next((name for name in names if name not in numbers), None):
        raise ValueError(f"'{stranger}' is no peer; this table has {', '.join(table)}")
    hosts = tuple(numbers[name] for name in names)
    if len(set(hosts)) < len(hosts):
        raise ValueError("it names a peer twice")
    match kind:
        case "blackout" if 0 < len(hosts) < peers:
            raise ValueError("it strikes everybody, so name nobody, or use 'crash'")
        case "blackout":
            return hosts or tuple(range(peers))
        case "cut" | "one_way" if len(hosts) != 2:
            raise ValueError("name the two ends of the link")
        case "pause" if len(hosts) != 1:
            raise ValueError("name one peer")
        case "partition" if not 0 < len(hosts) < peers:
            raise ValueError("name the peers on one side, and leave some for the other")
        case "twins" if not 0 < len(hosts) < peers - 1 or peers - 1 in hosts:
            raise ValueError(f"{table[-1]} runs twice; name some of the others, as the twin's side")
    if not hosts:
        raise ValueError("name the peers that it strikes")
    return hosts
