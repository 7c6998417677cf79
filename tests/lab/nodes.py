"""Start the bare mesh of `node.py` on a lab host, and ask it how it is doing."""

import sys

from tools.lab import ROOT, wait_until


def node(host, *interface, **environment):
    argv = [sys.executable, "-m", "tests.lab.node", *interface]
    process = host.start(argv, {"PYTHONPATH": str(ROOT), **environment})
    process.listening = process.expect("listening")
    return process


def report(process, platform="linux"):
    count = len(process.events("report")) + 1
    process.tell(f"report {platform}")
    return process.expect("report", count)


def advised(process, key, platform="linux"):
    return wait_until(lambda: key in report(process, platform)["advice"], key)


def linked(a, b):
    return a.expect("up", timeout=10)["key"] == b.listening["key"]
