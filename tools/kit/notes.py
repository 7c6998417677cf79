"""The README.txt of the kit, and of each app."""

from collections.abc import Mapping

from p2pwild.net.addresses import GUEST_PORTS, WELL_KNOWN_PORT
from tools.kit.systems import APPS, OLDEST_PYTHON, SYSTEMS, App

_TITLE = "p2pwild: Call of the Wild between friends, with no server and no internet\n"

_STEPS = {
    "win32": """\
  Right-click {archive}, choose Properties, and tick Unblock if it
  is there. Only then right-click it again, and choose Extract All. In the
  folder p2pwild, double-click {launcher}. If Windows warns that it does not
  know the publisher, choose Run, or More info and then Run anyway. Smart App
  Control has no such choice: if it still blocks the app, have a friend invite
  you, and play in the browser.
""",
    "darwin": """\
  Double-click {archive}. In the folder p2pwild,
  double-click {launcher}. If macOS refuses, right-click it and choose
  Open; from macOS 15, choose Open Anyway in System Settings, under Privacy &
  Security, which needs an administrator. This app has never been tried on a
  Mac.
""",
    "linux": """\
  Unpack {archive}. In the folder p2pwild, double-click
  {launcher}, or right-click it and choose Run as a Program.
""",
}

_PLAYING = """\
The game opens in your browser. If a text window opens too, leave it open. Be
on the same Wi-Fi as your friends, and say yes if your system asks whether
Python may use the network. A phone needs no app: a friend's laptop invites it.
"""

_FIREWALL = f"""\
Only an administrator can open a firewall. With yours shut, you can still join
a friend's table by its address, but you cannot invite phones. The ports are
TCP {WELL_KNOWN_PORT} for laptops, TCP {GUEST_PORTS[0]} to {GUEST_PORTS[-1]} for phones, \
and UDP 5353 and {WELL_KNOWN_PORT} for
finding tables.
"""

_APPS = """\
Copy the app for your laptop off the stick. It needs nothing else installed.
SHA256SUMS.txt has the checksums.
"""

_PLAY_PY = """\
If you have Python in a version listed below, you need no app. Open a terminal
in this folder and type:

    Windows:          py play.py
    macOS and Linux:  python3 play.py

The first start installs the game in the folder .p2pwild-kit in your home
folder; delete that to remove it. Copy this folder to keep playing once the
stick has moved on. If you cannot see each other, add the word doctor.
"""

_IN_APP = """\
In a terminal, {launcher} takes the game's commands. Try --help, or doctor
if you cannot see each other. To remove the app, delete this folder. The folder
licences has the terms of the software that it carries.
"""


def for_kit(served: Mapping[str, int]) -> bytes:
    steps = [_steps(APPS[name]) for name in served if name in APPS]
    pythons = "".join(
        f"  {SYSTEMS[name].title}: Python 3.{OLDEST_PYTHON} to 3.{minor}\n"
        for name, minor in served.items()
    )
    return _text(
        _TITLE, *([_APPS] if steps else []), *steps, _PLAYING, _FIREWALL, _PLAY_PY, pythons
    )


def for_app(app: App) -> bytes:
    return _text(_TITLE, _steps(app), _PLAYING, _FIREWALL, _IN_APP.format(launcher=app.launcher))


def _steps(app: App) -> str:
    steps = _STEPS[app.system.sys_platform].format(archive=app.archive, launcher=app.launcher)
    return f"{app.system.title}:\n{steps}"


def _text(*paragraphs: str) -> bytes:
    return "\n".join(paragraphs).replace("\n", "\r\n").encode()
