"""`p2pwild simulate`: seeded games with faults and cheats, with the promises checked throughout."""

import argparse
import sys
from collections import Counter

from p2pwild.bots.catalogue import PEER_NAMES
from p2pwild.cli import flags, laboratory
from p2pwild.cli.narrator import print_json
from p2pwild.crypto.encoding import encode
from p2pwild.errors import Failure, UsageError
from p2pwild.rules.cards import MAX_SEATS
from p2pwild.runtime.trace import Traced, decoded
from p2pwild.sim.campaign import Recipe, Report, report
from p2pwild.sim.host import Host
from p2pwild.sim.parts import WITHOUT
from p2pwild.sim.scenario import NETWORKS
from p2pwild.sim.world import World


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_run_flags(parser, 1, laboratory.MAX_GAMES)
    add = parser.add_argument_group("in place of what the seed would draw").add_argument
    add("--peers", type=flags.between(int, 1, MAX_SEATS), metavar="N")
    add("--cheat", metavar="NAME", help="a name (see 'demo --cheat list'), a .py file or 'none'")
    add("--reveal", metavar="SCHEME", help="threshold, classic or a .py file")
    add("--network", choices=list(NETWORKS))
    add("--calm", action="store_true", help="no faults, one seat a peer, and a quick network")
    add("--without", choices=list(WITHOUT), help="remove a safeguard, to see the checks bite")
    add = parser.add_argument_group("for a single game").add_argument
    add("--trace", type=flags.output_file, metavar="FILE", help="write every message there")
    add("--record", type=flags.output_file, metavar="FILE", help="write an honest peer's record")


def run(args: argparse.Namespace) -> int:
    recipe = Recipe(args.peers, args.cheat, args.reveal, args.network, args.calm, args.without)
    laboratory.check(recipe)
    if args.games > 1 and (args.trace or args.record):
        raise UsageError("--trace and --record are for a single game")
    jobs = [(recipe, args.seed + number) for number in range(args.games)]
    reports = (
        [_one(args, recipe)] if args.games == 1 else laboratory.run_all(report, jobs, args.jobs)
    )
    facts: Counter[str] = Counter()
    failures = 0
    for seed, seen, failure in reports:
        facts.update(seen)
        if failure:
            failures += 1
            print(f"BROKEN {failure}\n    {recipe.command(seed)}", file=sys.stderr, flush=True)
    if args.json:
        print_json({"event": "simulated", "games": args.games, "broken": failures, "facts": facts})
    else:
        groups: dict[str, list[str]] = {}
        for fact, games in sorted(facts.items()):
            group, value = fact.split(": ")
            groups.setdefault(group, []).append(f"{value} ({games})" if args.games > 1 else value)
        print("\n".join(f"{group:>8}: {', '.join(values)}" for group, values in groups.items()))
        print(f"{args.games - failures} of {args.games} games kept every promise.")
    if failures:
        raise Failure("a promise was broken; each command above replays its game")
    return 0


def _one(args: argparse.Namespace, recipe: Recipe) -> Report:
    rows: list[Traced] = []
    worlds: list[World] = []

    def tap(sender: Host, to: Host, sent: float, received: float, frame: bytes) -> None:
        names = [f"{PEER_NAMES[h.number]}#{h.identity.key.hex()[:4]}" for h in (sender, to)]
        times = round(sent * 1000, 2), round(received * 1000, 2)
        rows.extend(Traced(names[0], names[1], *times, message) for message in decoded(frame))

    def prepare(world: World) -> None:
        worlds.append(world)
        world.taps += [tap] if args.trace else []

    if not args.json:
        for fault in recipe.scenario(args.seed).faults:
            print(
                f"{fault.at_s:6.2f} s: {fault.kind} of hosts {fault.hosts} for {fault.for_s:.2f} s"
            )
    outcome = report((recipe, args.seed), prepare)
    honest = [host for host in worlds[0].hosts if host.number not in worlds[0].scenario.cheaters]
    record = next((host.store.record for host in honest if host.store.record), None)
    flags.write_output(args.trace, b"".join(encode(row) + b"\n" for row in rows))
    flags.write_output(args.record if record else None, b"".join(record or ()))
    return outcome
