"""IPv4 addresses: those that people type, those that peers pass on, and this machine's own."""

import re
import unicodedata
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network

from p2pwild.net.report import Adapter

LOOPBACK = "127.0.0.1"

_ADDRESS = re.compile(r"(?:[a-z0-9]+://)?([a-z0-9_.-]{1,253}) ?: ?([0-9]{1,5})/?")
_VIRTUAL = re.compile(
    r"^(br-|bridge|veth|virbr|vbox|vmnet|lx[cd]|cni|podman|u?tun|tap|wg|zt|ppp|ipsec)"
    r"|docker|vpn|wsl|virtual|vmware|hyper-v|tailscale|wireguard|zerotier|hamachi|nordlynx",
    re.IGNORECASE,
)


def ip(host: str) -> IPv4Address | None:
    try:
        return IPv4Address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return host.startswith("127.")


def parse(text: str) -> tuple[str, int]:
    """Split HOST:PORT, as typed or pasted from a chat. The host is an IPv4 address or a name."""
    plain = unicodedata.normalize("NFKC", text[:300])
    visible = "".join(c for c in plain if unicodedata.category(c) != "Cf")
    match = _ADDRESS.fullmatch(visible.strip().lower())
    if match and 0 < int(match[2]) < 65536 and _names_one_machine(match[1]):
        return match[1], int(match[2])
    raise ValueError(f"{text[:60]!a} is not an address like 192.168.1.20:4000")


def _names_one_machine(host: str) -> bool:
    if address := ip(host):
        return not (address.is_multicast or address.is_unspecified or address.is_reserved)
    labels = host.removesuffix(".").split(".")
    # A resolver would read "192.168.1" or "0x7f" as some other address than the one meant.
    return all(0 < len(label) < 64 for label in labels) and not re.fullmatch(
        r"[0-9]+|0x[0-9a-f]*", labels[-1]
    )


def is_nearby(host: str, adapters: Iterable[Adapter]) -> bool:
    """Whether to dial a host that a peer names. No peer may make us dial the internet."""
    address = ip(host)
    return address is not None and (
        not address.is_global
        or any(address in IPv4Network((a.host, a.prefix), strict=False) for a in adapters)
    )


def own_adapters() -> tuple[Adapter, ...]:
    """List the adapters rather than probe a default route, which a LAN party may not have."""
    import ifaddr

    try:
        adapters = ifaddr.get_adapters()
    except (OSError, ValueError):
        return ()
    found = {
        entry.ip: Adapter(
            adapter.nice_name,
            entry.ip,
            entry.network_prefix,
            virtual=bool(_VIRTUAL.search(adapter.nice_name)),
        )
        for adapter in adapters
        for entry in adapter.ips
        if isinstance(entry.ip, str) and not is_loopback(entry.ip) and entry.ip != "0.0.0.0"
    }
    # A self-assigned address is usually an unplugged port's.
    return tuple(sorted(found.values(), key=lambda a: (a.host.startswith("169.254."), a.virtual)))
