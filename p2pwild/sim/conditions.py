"""The network that an experimenter asks for, and whether a game can be expected to end on it."""

import math
import re
from dataclasses import replace

from p2pwild.consensus.committee import quorum
from p2pwild.errors import UsageError
from p2pwild.sim.scenario import NETWORKS, Network, Scenario

MAX_DELAY_MS = 60_000.0

# The worst that a seed draws. Beyond these, the protocol's time-outs may rightly give up.
FAIR_DELAY_S = 0.1
FAIR_LOSS = 0.02
FAIR_FAULTS_S = 20.0

_AMOUNT = re.compile(r"([0-9.e+-]+) ?(ms|s|%|)")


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


def too_harsh(scenario: Scenario) -> str | None:
    """Why progress cannot be demanded in this scenario, or None if it can."""
    network = scenario.network
    if round(network.delay_s + network.jitter_s, 9) > FAIR_DELAY_S:
        return f"delay and jitter add up to over {FAIR_DELAY_S * 1000:g} ms"
    if network.losses > FAIR_LOSS:
        return f"over {FAIR_LOSS:.0%} of frames are lost"
    passing = sorted((f.at_s, f.at_s + f.for_s) for f in scenario.faults if f.for_s)
    healed_at = faulty_s = 0.0
    for start, end in passing:
        faulty_s += max(0.0, end - max(start, healed_at))
        healed_at = max(healed_at, end)
    if faulty_s > FAIR_FAULTS_S:
        return f"faults last for over {FAIR_FAULTS_S:g} s in all"
    return "too few honest peers stay for a quorum" if _strands(scenario, healed_at) else None


def _strands(scenario: Scenario, healed_at: float) -> bool:
    peers = len(scenario.seats)
    lasting = [fault for fault in scenario.faults if fault.kind in ("death", "leave")]
    cheaters = scenario.cheaters
    staying = set(range(peers)).difference(cheaters, *(fault.hosts for fault in lasting))
    # Honest peers that leave a healthy table stay until the game has been adjourned.
    orderly = all(fault.kind == "leave" and fault.at_s >= healed_at for fault in lasting)
    adjourns = orderly and staying and not cheaters
    return bool(lasting) and len(staying) < quorum(peers) and not adjourns
