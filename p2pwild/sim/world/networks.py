"""The simulator's networks, and the one that an experimenter asks for."""

import math
import re
from dataclasses import dataclass, replace

from p2pwild.errors import UsageError

MAX_DELAY_MS = 60_000.0

_AMOUNT = re.compile(r"([0-9.e+-]+) ?(ms|s|%|)")


@dataclass(frozen=True)
class Network:
    """One-way delays in seconds. Links keep their order, like TCP, unless `reorders`."""

    name: str
    delay_s: float
    jitter_s: float = 0.0
    spikes: float = 0.0  # the share of frames that are 100 to 300 ms late
    reorders: bool = False
    duplicates: float = 0.0
    losses: float = 0.0
    tick_s: float = 0.0001  # frames that arrive within one tick are handled together


NETWORKS = {
    network.name: network
    for network in (
        Network("lan", 0.002),
        Network("wifi", 0.002, 0.002, spikes=0.02),
        Network("slow", 0.02, 0.04, spikes=0.02, tick_s=0.04),
        Network("wild", 0.01, 0.08, 0.03, reorders=True, duplicates=0.03, losses=0.02, tick_s=0.04),
    )
}


def milliseconds(amount: float | str) -> float:
    """From 50, "50", "50ms" or "0.05s"."""
    number, unit = _split(amount)
    ms = number * 1000 if unit == "s" else number
    if unit == "%" or not 0 <= ms <= MAX_DELAY_MS:
        raise UsageError(f"{amount!r} is not a time from 0 to {MAX_DELAY_MS:g} ms, like 50 or 50ms")
    return round(ms, 9)


def share(amount: float | str) -> float:
    """From 0.05, "0.05" or "5%". A bare 1 or 5 could be meant either way, and so is refused."""
    number, unit = _split(amount)
    found = number / 100 if unit == "%" else number
    if unit not in ("", "%") or not 0 <= found <= 1 or (found == 1 and not unit):
        raise UsageError(f"{amount!r} is not a share of the frames; write 5% or 0.05")
    return round(found, 12)


def _split(amount: float | str) -> tuple[float, str]:
    found = _AMOUNT.fullmatch(str(amount).strip().lower())
    try:
        return (float(found[1]), found[2]) if found else (math.nan, "")
    except ValueError:
        return math.nan, ""


def find_network(
    name: str | None,
    delay: float | str | None,
    jitter: float | str | None,
    loss: float | str | None,
) -> Network:
    """A named network, or a steady one such as "50ms", with any of its figures replaced."""
    network = NETWORKS.get(name or "lan")
    if network is None:
        if _split(str(name))[1] not in ("ms", "s"):
            known = ", ".join(NETWORKS)
            raise UsageError(f"there is no network {name!r}; give {known} or a delay like 50ms")
        ms = milliseconds(str(name))
        network = Network(f"{ms:g}ms", ms / 1000)
    if delay is not None:
        network = replace(network, delay_s=milliseconds(delay) / 1000)
    if jitter is not None:
        network = replace(network, jitter_s=milliseconds(jitter) / 1000)
    return network if loss is None else replace(network, losses=share(loss))


def describe(network: Network) -> str:
    """Its name, and whatever has been changed in it."""
    base = find_network(network.name, None, None, None)
    changes = [
        (network.delay_s != base.delay_s, f"{network.delay_s * 1000:g} ms delay"),
        (network.jitter_s != base.jitter_s, f"{network.jitter_s * 1000:g} ms jitter"),
        (network.losses != base.losses, f"{network.losses * 100:g}% loss"),
    ]
    changed = " and ".join(text for differs, text in changes if differs)
    return f"{network.name} with {changed}" if changed else network.name
