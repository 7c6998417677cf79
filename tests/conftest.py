"""Every test gets a home of its own. One that lacks its tools skips, except in CI."""

import os
import shutil
import subprocess
from functools import cache
from importlib.util import find_spec

import pytest


@cache
def _has_namespaces():
    if not all(map(shutil.which, ("ip", "nft", "unshare"))):
        return False
    return subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode == 0


_NEEDS = {
    "lab": (_has_namespaces, "network namespaces (Linux, root, iproute2 and nftables)"),
    "browser": (lambda: shutil.which("chromium"), "chromium on the PATH"),
    "node": (lambda: shutil.which("node"), "node on the PATH"),
    "pettingzoo": (lambda: find_spec("pettingzoo"), "the pettingzoo extra"),
}


def pytest_runtest_setup(item):
    for marker, (available, what) in _NEEDS.items():
        if item.get_closest_marker(marker) and not available():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    path = tmp_path / "p2pwild-home"
    monkeypatch.setenv("P2PWILD_HOME", str(path))
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    return path
