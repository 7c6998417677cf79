"""Installs p2pwild into this checkout's .venv, if need be, and runs it. Needs only Python.

python tools/run.py [ARGUMENTS]          the `p2pwild` command
python tools/run.py --test [ARGUMENTS]   the tests; arguments go to pytest
python tools/run.py --install            only install, with the development tools
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
TEST_PROCESSES = 3  # many tests wait on real time-outs, so this suits even two cores


def install(development: bool) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    marks = [VENV / "with-tools", VENV / "game-only"][: 1 if development else 2]
    if PYTHON.exists() and any(m.exists() and m.read_text("ascii") == wanted for m in marks):
        return
    print(f"Installing into {VENV} (once) ...", file=sys.stderr, flush=True)
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not make {VENV}: {error}. On Debian or Ubuntu, install python3-venv.")
    target = ".[dev]" if development else "."
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", target]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed. With no internet, use the offline kit: see README.md.")
    marks[-1].write_text(wanted, "ascii")


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("p2pwild needs Python 3.11 or later.")
    mode = arguments[0] if arguments else ""
    install(development=mode in ("--test", "--install"))
    if mode == "--install":
        return 0
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the child's to handle
    if mode == "--test":
        pytest = ["pytest", "-n", str(TEST_PROCESSES), "--dist", "worksteal", *arguments[1:]]
        return subprocess.call([str(PYTHON), "-m", *pytest], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "p2pwild", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
