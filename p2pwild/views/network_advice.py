"""Why players cannot find each other, and what to do: for both screens, and for `doctor`."""

import os
import sys
from collections.abc import Iterator, Mapping

from p2pwild.crypto.encoding import PROTOCOL_VERSION
from p2pwild.i18n.note import Note
from p2pwild.net.addresses import GUEST_PORTS, host_of, is_loopback
from p2pwild.net.report import DialFailure, NetReport

LONELY_S = 6.0  # long after mDNS would have found a friend, and before a person gives up
MAX_NOTES = 6

_SYSTEMS = {"win32": "windows", "darwin": "macos"}


def advise(
    report: NetReport,
    alone_s: float,
    platform: str = sys.platform,
    environment: Mapping[str, str] = os.environ,
) -> tuple[Note, ...]:
    """Known faults first, then likely ones. `alone_s` is how long there has been nobody to join."""
    permission = _local_network(platform, environment)
    notes = list(_faults(report, permission))
    if alone_s >= LONELY_S:
        notes += _suspicions(report, platform, permission)
    return tuple(note for n, note in enumerate(notes) if note not in notes[:n])[:MAX_NOTES]


def firewall(address: str, platform: str = sys.platform) -> Note:
    """How to open this system's firewall to a game at an address, and to its guests."""
    guests = {"first": str(GUEST_PORTS[0]), "last": str(GUEST_PORTS[-1])}
    key = f"advice.firewall.{_SYSTEMS.get(platform, 'linux')}"
    return Note(key, {"port": address.rpartition(":")[2], **guests})


def heard_not_reached(report: NetReport) -> list[DialFailure]:
    """The failed dials at addresses where a peer has lately announced itself."""
    return [f for f in report.failures if f.source in ("mdns", "beacon") and not f.was_linked]


def _local_network(platform: str, environment: Mapping[str, str]) -> Note | None:
    """The advice on macOS's Local Network permission, which Terminal and SSH do not need."""
    exempt = environment.get("TERM_PROGRAM") == "Apple_Terminal" or "SSH_CONNECTION" in environment
    if platform != "darwin" or exempt:
        return None
    in_app = environment.get("P2PWILD_APP") and not environment.get("TERM_PROGRAM")
    return Note("advice.local_network_app" if in_app else "advice.local_network")


def _faults(report: NetReport, permission: Note | None) -> Iterator[Note]:
    for other in report.other_versions:
        versions = {"theirs": str(other.version), "ours": str(PROTOCOL_VERSION)}
        age = "newer" if other.version > PROTOCOL_VERSION else "older"
        yield Note(f"advice.version.{age}", {"host": other.host, **versions})
    if permission and _denied_the_lan(report):
        yield permission
    for failure in report.failures:
        if failure.source == "typed" and _is_news(failure):
            yield Note(f"advice.typed.{failure.problem}", {"address": failure.address})
    if report.mdns in ("failed", "deaf") and _on_a_network(report) and not _linked_out(report):
        yield Note("advice.mdns_broken", {"address": report.addresses[0]})


def _suspicions(report: NetReport, platform: str, permission: Note | None) -> Iterator[Note]:
    if is_loopback(report.interface or ""):
        return  # asked for: practice, or several peers on one machine
    if not _on_a_network(report):
        yield Note("advice.no_network")
        return
    address = report.addresses[0]
    if _linked_out(report):
        if report.mdns == "on" and not (report.sighted or report.beacons):
            yield Note("advice.multicast_lost", {"address": address})
        return  # the network carries games: friends are merely at another table
    blocked = list(filter(_is_news, heard_not_reached(report)))
    if blocked:
        yield Note("advice.heard_not_reached", {"address": blocked[0].address})
    searching = "advice.alone_no_mdns" if report.mdns == "off" else "advice.alone"
    yield Note(searching, {"address": address})
    yield Note("advice.isolation")
    yield firewall(address, platform)
    if permission:
        yield permission
    if names := [adapter.name for adapter in report.adapters if adapter.virtual]:
        yield Note("advice.vpn_found", {"name": names[0]})
    else:
        yield Note("advice.vpn")


def _is_news(failure: DialFailure) -> bool:
    """A peer that once answered has left, and another version has advice of its own."""
    return not failure.was_linked and failure.problem != "other_version"


def _linked_out(report: NetReport) -> bool:
    return any(link.remote for link in report.links)


def _on_a_network(report: NetReport) -> bool:
    return bool(report.addresses) and not is_loopback(host_of(report.addresses[0]))


def _denied_the_lan(report: NetReport) -> bool:
    if not _on_a_network(report) or any(link.dialled and link.remote for link in report.links):
        return False
    # A typed or remembered address with no route may simply be wrong.
    return report.mdns == "deaf" or any(f.problem == "no_route" for f in heard_not_reached(report))
