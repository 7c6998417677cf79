"""The runner's local half. tests/lab/test_cluster.py has the other."""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from p2pwild.errors import Failure, UsageError
from p2pwild.plugins import shipping
from p2pwild.runs.runner import run_all
from tools.lab import wait_until


def evaluated(*sources, processes=2, files=()):
    return run_all(eval, sources, processes, files=files)


def test_results_come_in_the_order_of_the_jobs_from_other_processes():
    assert list(run_all(abs, range(0, -500, -1), 2)) == list(range(500))
    assert os.getpid() not in evaluated(*["__import__('os').getpid()"] * 4)


def test_a_child_has_a_fixed_hash_seed_and_its_prints_and_reads_spoil_nothing(capfd):
    jobs = ("__import__('sys').flags.hash_randomization", "print('hi')", "open(0).read()")
    assert list(evaluated(*jobs, processes=1, files=["any.py"])) == [0, None, ""]
    assert capfd.readouterr() == ("", "hi\n")


@pytest.mark.parametrize(
    ("job", "error", "words"),
    [
        (
            "exec('from p2pwild.runs.processes import *; abort(chr(63)); os._exit(1)')",
            Failure,
            r"^\?$",
        ),
        ("__import__('os')._exit(3)", Failure, "died"),
        ("exec('from p2pwild.errors import *; raise UsageError(7)')", UsageError, "7"),
        ("1 / 0", ZeroDivisionError, "by zero"),
    ],
)
def test_a_failure_in_a_child_is_raised_after_the_results_before_it(job, error, words):
    results = evaluated("1", job, "3", processes=1, files=["any.py"])
    assert next(results) == 1
    with pytest.raises(error, match=words):
        next(results)


def test_stopping_early_ends_a_busy_child_and_the_program_that_it_started():
    program = [sys.executable, "-c", "import time; time.sleep(60)"]
    jobs = (f"__import__('subprocess').Popen({program}).pid", "__import__('time').sleep(60)")
    with closing(evaluated(*jobs, processes=1, files=["any.py"])) as results:
        state = Path(f"/proc/{next(results)}/cmdline")
        if not state.exists():
            pytest.skip("needs /proc")

    def gone():
        with suppress(OSError):
            return not state.read_bytes()  # empty for one that is yet to be reaped
        return True

    assert wait_until(gone, "the program to end", 30)


def test_a_file_travels_with_the_modules_beside_it_that_it_imports(tmp_path, monkeypatch):
    files = {
        "bot.py": "import json, odds\n",
        "odds.py": "def late():\n    from tables.big import x\n    import bot\n",
        "tables/big.py": "x = (\n",
        "diary.py": "private = 1\n",
    }
    for name, text in files.items():
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "mine/tables")
    monkeypatch.setattr(shipping, "_copies", {})
    shipping.use_copies(shipping.unpack(shipping.pack(["./../bot.py"]), tmp_path / "far"))
    folder = shipping.located(Path("../bot.py")).parent
    assert folder.is_relative_to(tmp_path / "far")
    found = {it.relative_to(folder).as_posix(): it.read_text() for it in folder.rglob("*.py")}
    assert found == {name: text for name, text in files.items() if name != "diary.py"}
    monkeypatch.setattr(shipping, "MAX_SHIPPED_BYTES", 30)
    with pytest.raises(UsageError, match="at most"):
        shipping.pack(["../bot.py"])


@pytest.mark.parametrize("address", ["", "host", "inproc://1:2", "h:0", "h:70000", "h:1\n", "h:1"])
def test_a_bad_address_or_a_missing_extra_is_a_usage_error(address, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    words = "needs Dask: pip install" if address == "h:1" else "not a scheduler's address"
    with pytest.raises(UsageError, match=words):
        list(run_all(abs, [1], None, address))
