"""Real `p2pwild bot` processes at one table in the lab, and what must hold when they finish."""

import json

from p2pwild.cli import main
from tools.lab import wait_until

GAME_S = 120


def bot(host, players, *flags, pace=0):
    common = ["--table", "Den", "--players", str(players), "--pace", str(pace), "--json"]
    record = host.lab.folder / f"{host.number}.jsonl"
    process = host.p2pwild(
        "bot", "--name", f"Bot {host.number}", "--record", record, *common, *flags
    )
    process.record = record
    return process


def seat_all(lab, pace=0):
    return [bot(host, len(lab.hosts), pace=pace) for host in lab.hosts]


def in_mid_game(bots):
    """Wait for the first meet. Whatever the test does next must land before the game is over."""
    for each in bots:
        each.expect("meet")
    assert not any(each.events("result") for each in bots)


def agreed_result(bots, capsys):
    """All exit well with one result, in which nobody is expelled, and which each record proves."""
    for each in bots:
        assert each.wait(GAME_S) == 0, each.err
        assert "Traceback" not in each.err
    (result,) = bots[0].events("result")
    assert "expelled" not in result["standing"]
    for each in bots:
        assert each.events("result") == [result]
        capsys.readouterr()
        assert main(["verify", "--json", str(each.record)]) == 0
        assert json.loads(capsys.readouterr().out) == result
    return result


def all_audited(result):
    return set(result["standing"]) == {"audited"}


def doctor_says(host, *lines):
    """On a busy machine one short look can miss a peer, so it may look again."""

    def look():
        doctor = host.p2pwild("doctor", "--seconds", "2")
        assert doctor.wait() == 0, doctor.err
        print(doctor.out)
        return all(line in doctor.out for line in lines)

    return wait_until(look, f"doctor to say {lines}")
