"""The second verifier, written from the specification alone, agrees with p2pwild's own."""

import contextlib
import io
import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from p2pwild.cli import main
from p2pwild.sim import Recipe

pytestmark = pytest.mark.node

ROOT = Path(__file__).parents[2]
VECTORS = ROOT / "protocol" / "vectors"
EXPECTED = json.loads((VECTORS / "records.json").read_text(encoding="utf-8"))
SAMPLE = (VECTORS / "abandoned.jsonl").read_text(encoding="utf-8")
LINES = SAMPLE.splitlines()
UNRULY_GAMES = 12


def node(*words, script="verify.js"):
    command = ["node", ROOT / "tools" / "verifier" / script, *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False)


def node_verdicts(paths):
    done = node("--many", *paths)
    assert not done.stderr
    verdicts = {}
    for line in done.stdout.rstrip("\n").split("\n"):
        verdict = json.loads(line)
        verdict.pop("why", None)
        if verdict["verdict"] == "unjudgeable":
            del verdict["line"]
        verdicts[Path(verdict.pop("file")).name] = verdict
    return verdicts


def python_verdict(path):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main(["verify", "--json", str(path)])
    out.seek(0)
    if printed := out.read():
        return {"verdict": "true", "result": json.loads(printed)}
    if status == 2:
        return {"verdict": "unjudgeable"}
    found = re.search(r"is (altered|incomplete) at line (\d+)", err.getvalue())
    assert found, err.getvalue()
    return {"verdict": found[1], "line": int(found[2])}


def agreed(folder, records=None):
    """The verdict on each record in the folder, which must be the same from both verifiers."""
    for name, data in (records or {}).items():
        (folder / f"{name}.jsonl").write_bytes(data.encode() if isinstance(data, str) else data)
    paths = sorted(folder.glob("*.jsonl"))
    verdicts = node_verdicts(paths)
    assert verdicts == {path.name: python_verdict(path) for path in paths}
    return {name.removesuffix(".jsonl"): verdict for name, verdict in verdicts.items()}


def test_both_give_each_vector_its_published_verdict():
    assert agreed(VECTORS) == {name.removesuffix(".jsonl"): v for name, v in EXPECTED.items()}


def test_every_primitive_is_worked_out_afresh(tmp_path):
    done = node("--primitives", VECTORS / "primitives.json")
    assert (done.returncode, json.loads(done.stdout)["wrong"]) == (0, [])

    vectors = json.loads((VECTORS / "primitives.json").read_text(encoding="utf-8"))
    vectors["picks"][1]["index"] += 1
    vectors["shares"][2]["needed"] -= 1
    vectors["envelope"]["info"] = ""
    del vectors["hashes"]
    (tmp_path / "wrong.json").write_text(json.dumps(vectors), encoding="utf-8")
    done = node("--primitives", tmp_path / "wrong.json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["wrong"] == ["hashes[0]", "picks[1]", "shares[2]", "envelope[0]"]


@pytest.mark.parametrize(
    ("name", "status", "says"),
    [
        ("one-peer.jsonl", 0, "^$"),
        ("forked.jsonl", 1, "unfinished: forked"),
        ("changed-move.jsonl", 1, "altered at line {line}:"),
        ("no-seal.jsonl", 1, "incomplete at line {line}:"),
        ("missing.jsonl", 2, "unreadable"),
    ],
)
def test_the_exit_status_and_message_tell_the_verdict(name, status, says):
    done = node(VECTORS / name)
    assert done.returncode == status
    expected = EXPECTED.get(name, {})
    assert re.search(says.format_map(expected), done.stderr)
    assert json.loads(done.stdout or "null") == expected.get("result")


def test_both_agree_on_fresh_games(tmp_path):
    recipes = {
        "honest": Recipe(peers=4, cheat="none", network="slow", calm=False),
        "classic": Recipe(peers=3, cheat="peek-and-withhold", reveal="classic", calm=True),
        "stacked": Recipe(peers=3, cheat="stacked-pack", calm=True),
        "garbage": Recipe(peers=3, cheat="garbage-to-all", calm=True),
    }
    verdicts = agreed(tmp_path, {name: recipe.play(1).record for name, recipe in recipes.items()})
    cheats = {name for name in recipes if "expelled" in verdicts[name]["result"]["standing"]}
    assert cheats == {"stacked", "garbage"}


def test_both_agree_on_unruly_games_and_well_signed_oddities(tmp_path):
    node(tmp_path, "0", str(UNRULY_GAMES), script="forge.js").check_returncode()
    verdicts = agreed(tmp_path)
    results = [verdicts.pop(f"game-{seed}")["result"] for seed in range(UNRULY_GAMES)]
    assert {result["ending"] for result in results} >= {"sunset", "dusk"}
    true = {name for name, verdict in verdicts.items() if verdict["verdict"] == "true"}
    undealt = {"no-blocks", "in-set-up", "voided", "false-seed", "late-seed"}
    assert true == undealt | {"heaviest-actions", "no-counter", "fork", "fork-skips"}
    assert verdicts["unknown-scheme"] == {"verdict": "unjudgeable"}


def test_both_forgive_a_record_that_was_saved_again(tmp_path):
    respaced = (json.dumps(dict(reversed(json.loads(line).items()))) for line in LINES)
    records = {
        "crlf": "\r\n".join(LINES),
        "cr": "\r".join(LINES),
        "blanks": "\n" + "\n \t\n".join(LINES) + "\n\n",
        "indented": "".join(f"\t{line} \n" for line in LINES),
        "marked": SAMPLE.encode("utf-8-sig"),
        "utf-16-le": f"\ufeff{SAMPLE}".encode("utf-16-le"),
        "utf-16-be": f"\ufeff{SAMPLE}".encode("utf-16-be"),
        "unmarked-le": SAMPLE.encode("utf-16-le"),
        "unmarked-be": SAMPLE.encode("utf-16-be"),
        "two-marks": f"\ufeff\ufeff{SAMPLE}",
        "other-blanks": "\n\f\u00a0\n".join(LINES),
        "minus-zero": SAMPLE.replace('"seq":0', '"seq":-0'),
        "respaced": "\n".join(respaced),
        "escaped": SAMPLE.replace("/", "\\/").replace('"view"', '"\\u0076iew"'),
    }
    assert agreed(tmp_path, records) == dict.fromkeys(records, EXPECTED["abandoned.jsonl"])


def damaged():
    """Faults that one JSON reader might see and another not."""
    edits = {
        "fraction": ('"format":1', '"format":1.0'),
        "exponent": ('"seq":1', '"seq":1e0'),
        "boolean": ('"seq":0', '"seq":false'),
        "not-a-number": ('"seq":0', '"seq":NaN'),
        "huge": ('"seq":0', '"seq":' + "9" * 5000),
        "repeated": ('"seq":1', '"seq":1,"seq":1'),
        "missing-default": ('"relaxed":false,', ""),
        "missing-type": (',"type":"action"', ""),
        "unknown": ('"seq":1', '"seq":1,"__proto__":1'),
        "surrogate": ("Simulated", "\\ud800"),
        "unpadded": ('=="', '"'),
        "spare-bits": ('A=="', 'B=="'),
        "format-0": ('"format":1', '"format":0'),
        "format-2": ('"format":1', '"format":2'),
        "format-2-reshaped": ('"format":1', '"format":2,"more":0.5'),
        "unsigned-scheme": ("threshold", "new"),
        "false-seal-fraction": ('"ending"', '"x":1.5,"ending"'),
        "false-seal-repeated": ('"ending"', '"type":"seal","ending"'),
    }
    assert all(old in SAMPLE for old, _ in edits.values())
    return {name: SAMPLE.replace(old, new, 1) for name, (old, new) in edits.items()} | {
        "empty": "",
        "only-blanks": "\n\n \n",
        "header-alone": LINES[0],
        "blanks-for-a-seal": "\n\n".join(LINES[:-1]) + "\n\n\n",
        "torn-then-blanks": SAMPLE[:-30] + "\n\n",
        "torn-and-indented": LINES[0] + '\n {"block":',
        "torn-after-seal": SAMPLE + "{",
        "torn-header": LINES[0][:50],
        "torn-character": SAMPLE[:-30].encode() + b"\xc3",
        "torn-utf-16": SAMPLE.encode("utf-16")[:-31],
        "words-after-seal": SAMPLE + "the end",
        "two-seals": SAMPLE + LINES[-1],
        "twice": SAMPLE * 2,
        "utf-32": SAMPLE.encode("utf-32"),
        "bad-byte": SAMPLE.encode().replace(b"seed", b"se\xffd"),
        "deep": f'{LINES[0]}\n{{"a":{"[" * 50_000}{"]" * 50_000}}}\n{LINES[-1]}',
        "long": f"{LINES[0]}\n{LINES[1]}{' ' * 2**22}\n{LINES[2]}",
    }


def test_both_refuse_a_damaged_file_at_the_same_line(tmp_path):
    verdicts = agreed(tmp_path, damaged())
    assert [name for name, verdict in verdicts.items() if verdict["verdict"] == "true"] == []


def mutated(lines, rng):
    lines = list(lines)
    at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
    line = lines[at]
    place = rng.randrange(len(line))
    match rng.randrange(7):
        case 0:
            del lines[at]
        case 1:
            lines.insert(other, line)
        case 2:
            lines[at], lines[other] = lines[other], line
        case 3:
            lines[at:] = [line[:place]]
        case 4:
            lines[at] = re.sub(r'"certificate":\{.*?\}', '"certificate":null', line)
        case 5:
            digit = rng.choice(list(re.finditer(r"(?<=[:\[])\d", line))).start()
            lines[at] = line[:digit] + rng.choice("0123789") + line[digit + 1 :]
        case _:
            lines[at] = line[:place] + rng.choice(["", *'A0"{},\\\né']) + line[place + 1 :]
    return "\n".join(lines)


@pytest.mark.parametrize("name", ["abandoned", "forked"])
def test_both_agree_on_random_mutations(tmp_path, name):
    lines = (VECTORS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    rng = random.Random(name)
    verdicts = agreed(tmp_path, {number: mutated(lines, rng) for number in range(50)})
    assert {verdict["verdict"] for verdict in verdicts.values()} >= {"altered", "incomplete"}
    for verdict in verdicts.values():
        assert verdict["verdict"] != "true" or verdict == EXPECTED[f"{name}.jsonl"]
