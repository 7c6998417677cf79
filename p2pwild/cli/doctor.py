"""`p2pwild doctor`: watch the LAN for a few seconds; say who can reach whom, and what to do."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

import trio
from msgspec.structs import replace

from p2pwild.cli import flags
from p2pwild.cli.running import run_until_interrupted
from p2pwild.errors import Failure
from p2pwild.i18n import Words
from p2pwild.lobby.presence import Presence
from p2pwild.net.addresses import GUEST_PORTS, WELL_KNOWN_PORT, format_address, host_of
from p2pwild.net.report import NetReport
from p2pwild.runtime.config import Config
from p2pwild.runtime.lifetime import open_peer
from p2pwild.runtime.link_trial import try_links
from p2pwild.views.network_advice import LONELY_S, advise, firewall, heard_not_reached

LOOK_S = 6.0  # covers one round of announcements, and a dial that times out
MAX_LOOK_S = 600.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds",
        type=flags.between(float, 1.0, MAX_LOOK_S),
        default=LOOK_S,
        help="how long to look (default: %(default)g)",
    )
    flags.add_network_flags(parser)


def run(args: argparse.Namespace) -> int:
    words = Words()
    print(words.say("doctor.looking", seconds=f"{args.seconds:g}"), flush=True)

    async def look() -> list[str]:
        # A profile of its own, so that it can never take, or give up, a seat in a real game.
        with tempfile.TemporaryDirectory(prefix="p2pwild-", ignore_cleanup_errors=True) as home:
            config = Config(
                name="doctor",
                port=args.port,
                interface=args.interface,
                mdns=not args.no_mdns,
                home=Path(home),
            )
            async with open_peer(config) as peer:
                for address in args.connect:
                    peer.mesh.connect(address)  # unlike the lobby's way, this joins no table
                await trio.sleep(args.seconds)
                report, others = peer.mesh.report(), peer.others
                proven = await try_links(peer, (it.key for it in report.links if it.remote))
                return list(findings(words, report, others, proven, args.port or WELL_KNOWN_PORT))

    lines = run_until_interrupted(look)
    if lines is None:
        raise Failure("interrupted")
    print("\n".join(lines))
    return 0


def findings(
    words: Words, report: NetReport, others: Sequence[Presence], proven: Set[bytes], port: int
) -> Iterator[str]:
    """`proven` holds the keys whose links have passed their trial."""
    peers = sorted(others, key=lambda peer: (peer.players[0].name, peer.key))
    sections = {
        "interfaces": _interfaces(words, report),
        "mdns": _search(words, report),
        "peers": _peers(words, report, peers),
        "reach": _reach(words, report, peers),
        "next": _next_steps(words, report, peers, proven, port),
    }
    for title, section in sections.items():
        if lines := list(section):
            yield "\n" + words.say(f"doctor.title.{title}")
            yield from (f"  {line}" for line in lines)


def _interfaces(words: Words, report: NetReport) -> Iterator[str]:
    for adapter in report.adapters:
        remark = words.say("doctor.virtual") if adapter.virtual else ""
        yield f"{adapter.host}/{adapter.prefix}  {adapter.name}  {remark}".rstrip()
    if report.interface:
        yield words.say("doctor.only", address=report.interface)
    elif not report.adapters:
        yield words.say("doctor.no_interface")


def _search(words: Words, report: NetReport) -> Iterator[str]:
    state = "heard" if report.mdns == "on" and report.sighted else report.mdns
    yield words.say(f"doctor.mdns.{state}", error=report.mdns_error)
    if report.beacons and not report.sighted:
        yield words.say("doctor.beacon")


def _peers(words: Words, report: NetReport, peers: Sequence[Presence]) -> Iterator[str]:
    here = words.say("doctor.this_machine")
    hosts = {it.key: it.host if it.remote else f"{it.host} {here}" for it in report.links}
    for number, peer in enumerate(peers, 1):
        host = hosts.get(peer.key) or host_of(next(iter(peer.addresses), "?"))
        doing = "playing" if peer.playing else "seated" if peer.table else "home"
        name = peer.players[0].name
        yield f"{number}. " + words.say(f"doctor.{doing}", name=name, host=host, table=peer.table)
    silent = _out_of_reach(report, peers)
    yield from (words.say("doctor.silent", address=address) for address in silent)
    if not peers and not silent:
        yield words.say("doctor.nobody")


def _out_of_reach(report: NetReport, peers: Sequence[Presence]) -> list[str]:
    """An address for each who is announced, and whom no peer relays."""
    known = {peer.key for peer in peers}
    silent = {it.key: it.address for it in heard_not_reached(report) if it.key not in known}
    return list(silent.values())


def _missing_links(peers: Sequence[Presence]) -> list[tuple[Presence, Presence]]:
    return [
        (a, b)
        for n, a in enumerate(peers)
        for b in peers[n + 1 :]
        if b.key not in a.links and a.key not in b.links
    ]


def _reach(words: Words, report: NetReport, peers: Sequence[Presence]) -> Iterator[str]:
    if not peers or not any(link.remote for link in report.links):
        return
    names = {peer.key: f"{peer.players[0].name} ({n})" for n, peer in enumerate(peers, 1)}
    mine = {link.key for link in report.links}
    missing = _missing_links(peers)
    yield from (words.say("doctor.not_me", name=names[key]) for key in names if key not in mine)
    for a, b in missing:
        # Any peer of this list stays to relay; the doctor does not.
        relays = [name for key, name in names.items() if key in a.links and key in b.links]
        verdict = "doctor.relayed" if relays else "doctor.apart"
        yield words.say(verdict, a=names[a.key], b=names[b.key], relays=words.join(relays))
    if not missing and names.keys() <= mine and not _out_of_reach(report, peers):
        yield words.say("doctor.all_linked")


def _next_steps(
    words: Words, report: NetReport, peers: Sequence[Presence], proven: Set[bytes], port: int
) -> Iterator[str]:
    """`port` is the one that a game will try, unless one is open here and has its own."""
    here = {link.key for link in report.links if not link.remote}
    friends = [peer for peer in peers if peer.key not in here]
    open_game = next((it.addresses for it in peers if it.key in here and it.addresses), None)
    addresses = open_game or tuple(format_address(host_of(it), port) for it in report.addresses)
    wall, mine = words.note(firewall(addresses[0])), {link.key for link in report.links}
    steps = [words.note(note) for note in advise(replace(report, addresses=addresses), LONELY_S)]
    if mine <= here or not friends:
        steps.insert(0, words.say("doctor.no_machine"))
    elif blocked := _out_of_reach(report, peers):
        steps += [words.say("advice.heard_not_reached", address=blocked[0]), wall]
    if _missing_links(peers) or any(peer.key not in mine for peer in friends):
        steps += [words.say("doctor.open_one"), wall]
    if failed := [link.host for link in report.links if link.remote and link.key not in proven]:
        steps.append(words.say("doctor.unproven", hosts=words.join(list(dict.fromkeys(failed)))))
    if report.outward_only:
        same_port = addresses[0] in report.addresses
        steps += [words.say("doctor.outward_only" if same_port else "doctor.other_port"), wall]
    if not steps:
        names = words.join([peer.name for peer in friends])
        found = "doctor.found" if report.sighted or report.beacons else "doctor.not_found"
        steps = [words.say("doctor.fine", names=names), words.say(found)]
        steps.append(words.say("doctor.phones", first=GUEST_PORTS[0], last=GUEST_PORTS[-1]))
    yield from dict.fromkeys(steps)
