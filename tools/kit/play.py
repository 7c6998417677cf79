"""Install p2pwild from the wheels beside this file, the first time, and start it. No network."""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent
WHEELS = KIT / "wheels"


def install(folder: Path, python: Path, game: Path) -> bool:
    print(f"Installing p2pwild in {folder} ...", file=sys.stderr)
    # The kit brings its own pip, since Debian and Ubuntu leave it out of Python.
    venv.create(folder, clear=True, symlinks=os.name != "nt")
    pip = max(WHEELS.glob("pip-*.whl")) / "pip"
    options = ["--isolated", "--quiet", "--disable-pip-version-check", "--no-index"]
    command = [str(python), "-I", str(pip), "install", *options, "--find-links", str(WHEELS)]
    return subprocess.call([*command, str(game)], stdout=sys.stderr) == 0


def main() -> "int | str":
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs on whatever Python a friend has)
        return "p2pwild needs Python 3.11 or later: see README.txt."
    game = max(WHEELS.glob("p2pwild-*.whl"), default=None)
    if game is None:
        return "The folder 'wheels' must lie beside this file: copy or unzip the whole kit."
    # Not on the stick, which may be read-only and is about to be passed on.
    build = hashlib.sha256(game.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = Path.home() / ".p2pwild-kit" / build
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (folder / "installed").exists():
        try:
            if not install(folder, python, game):
                return "The install failed. README.txt lists the systems and Pythons in this kit."
            (folder / "installed").touch()
        except OSError as error:
            return f"Cannot install in {folder}: {error.strerror}"
    os.environ["P2PWILD_KIT"] = str(KIT)  # the game offers the apps in it to guests
    command = [str(python), "-I", "-m", "p2pwild", *sys.argv[1:]]
    if os.name != "nt":
        os.execv(python, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the game
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
