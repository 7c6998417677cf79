"""Why players cannot find each other, and what to do: shown by the lobby and by `doctor`."""

import sys
from collections.abc import Iterator

from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.i18n.note import Note
from p2pwild.net.addresses import is_loopback
from p2pwild.net.report import DialFailure, NetReport

LONELY_S = 6.0  # long after mDNS would have found a friend, and before a person gives up
MAX_NOTES = 6

_SYSTEMS = {"win32": "windows", "darwin": "macos"}


def advise(report: NetReport, alone_s: float, platform: str = sys.platform) -> tuple[Note, ...]:
    """Known faults first, then likely ones. `alone_s` is how long nobody has shared the table."""
    system = _SYSTEMS.get(platform, "linux")
    notes = list(_faults(report, system))
    if alone_s >= LONELY_S:
        notes += _suspicions(report, system)
    return tuple(note for n, note in enumerate(notes) if note not in notes[:n])[:MAX_NOTES]


def firewall(platform: str = sys.platform) -> str:
    """The key of the advice on this system's firewall. Its one blank is `port`."""
    return f"advice.firewall.{_SYSTEMS.get(platform, 'linux')}"


def _faults(report: NetReport, system: str) -> Iterator[Note]:
    for other in report.other_versions:
        versions = {"theirs": str(other.version), "ours": str(PROTOCOL_VERSION)}
        age = "newer" if other.version > PROTOCOL_VERSION else "older"
        yield Note(f"advice.version.{age}", {"host": other.host, **versions})
    if system == "macos" and _denied_the_lan(report):
        yield Note("advice.local_network")
    for failure in report.failures:
        if failure.source == "typed" and _is_news(failure):
            yield Note(f"advice.typed.{failure.problem}", {"address": failure.address})
    if report.mdns in ("failed", "deaf") and _on_a_network(report) and not report.links:
        yield Note("advice.mdns_broken", {"address": report.addresses[0]})


def _suspicions(report: NetReport, system: str) -> Iterator[Note]:
    if is_loopback(report.interface or ""):
        return  # asked for: practice, or several peers on one machine
    if not _on_a_network(report):
        yield Note("advice.no_network")
        return
    address = report.addresses[0]
    if any(not is_loopback(link.host) for link in report.links):
        if report.mdns == "on" and not report.sighted:
            yield Note("advice.multicast_lost", {"address": address})
        return  # the network carries games: friends are merely at another table
    blocked = [f for f in report.failures if f.source == "mdns" and _is_news(f)]
    if blocked:
        yield Note("advice.heard_not_reached", {"address": blocked[0].address})
    searching = "advice.alone_no_mdns" if report.mdns == "off" else "advice.alone"
    yield Note(searching, {"address": address})
    yield Note("advice.isolation")
    yield Note(f"advice.firewall.{system}", {"port": address.rpartition(":")[2]})
    if names := [adapter.name for adapter in report.adapters if adapter.virtual]:
        yield Note("advice.vpn_found", {"name": names[0]})
    else:
        yield Note("advice.vpn")


def _is_news(failure: DialFailure) -> bool:
    """A peer that once answered has left, and another version has advice of its own."""
    return not failure.was_linked and failure.problem != "other_version"


def _on_a_network(report: NetReport) -> bool:
    return bool(report.addresses) and not is_loopback(report.addresses[0])


def _denied_the_lan(report: NetReport) -> bool:
    if not _on_a_network(report) or any(link.dialled for link in report.links):
        return False
    return report.mdns == "deaf" or any(f.problem == "no_route" for f in report.failures)
