"""What a peer knows of its network just now: the facts behind the lobby's advice and `doctor`."""

from typing import Literal

from msgspec import Struct

# "deaf": mDNS runs, but this peer does not even hear its own announcement.
MdnsState = Literal["off", "starting", "on", "deaf", "failed"]
Problem = Literal[
    "timeout",
    "refused",
    "no_route",  # EHOSTUNREACH, which is also how macOS denies the Local Network permission
    "no_network",
    "unknown_host",
    "not_p2pwild",
    "other_version",
    "other_peer",
    "myself",
    "same_key",  # another process holds our key
    "full",
]
Source = Literal["typed", "mdns", "beacon", "hint"]


class Adapter(Struct, frozen=True):
    """One address of this machine, and the interface that has it."""

    name: str
    host: str
    prefix: int
    virtual: bool  # by its name, it belongs to a VPN, a container or a virtual machine
    index: int = 0  # the system's number for the interface


class LinkReport(Struct, frozen=True):
    """One open link."""

    key: bytes
    host: str
    dialled: bool  # by this peer
    remote: bool  # to another machine: only such a link says anything of the network


class DialFailure(Struct, frozen=True):
    """The last attempt at an address whose peer has no link."""

    address: str
    source: Source
    key: bytes | None
    problem: Problem
    was_linked: bool  # so it has more likely left than been blocked


class OtherVersion(Struct, frozen=True):
    """A peer that was met lately, and speaks another version of the protocol."""

    host: str
    version: int


class NetReport(Struct, frozen=True):
    """The state of a `Mesh` at one moment."""

    addresses: tuple[str, ...] = ()
    adapters: tuple[Adapter, ...] = ()  # without loopback; the likeliest first
    interface: str | None = None
    mdns: MdnsState = "off"
    mdns_error: str = ""
    sighted: tuple[bytes, ...] = ()  # the keys that mDNS has found, but for this machine's
    beacons: tuple[bytes, ...] = ()  # the same, of broadcasts
    outward_only: bool = False  # it has links to other machines, yet none has ever connected to it
    links: tuple[LinkReport, ...] = ()
    failures: tuple[DialFailure, ...] = ()
    other_versions: tuple[OtherVersion, ...] = ()
