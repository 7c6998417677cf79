"""Run Windows programs on a host of the lab, under Wine.

    with Lab(2) as lab, Wine(lab.hosts[0]) as wine:
        wine.add_shims(app / "python")
        bot = wine.start(app / "p2pwild.bat", "bot", "--json")

Wine 8 lacks three things that Windows has. The shims for them go into an unpacked copy of an app,
and never into its archive.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from tools.lab import PATIENCE_S, Host, LabError, Process

BINUTILS = "x86_64-w64-mingw32"
FIRST_BOOT_S = 180.0
FORWARDER = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

SITECUSTOMIZE = """\
import sys

sys.modules["_wmi"] = None  # Wine lacks the WMI call that `platform` makes

from trio._core import _io_windows

# Wine does not answer SIO_BSP_HANDLE_SELECT. The default question is SIO_BASE_HANDLE.
_ask = _io_windows._get_underlying_socket
_io_windows._get_underlying_socket = lambda sock, *, which=None: _ask(sock)
"""

# Python under Wine cannot use a Unix file as its output, so both streams pass through pipes.
_THROUGH_PIPES = 'exec wine "$@" </dev/null > >(cat) 2> >(cat >&2)'


def windows_path(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


class Wine:
    """A Windows 10 of its own on one host. Leaving it ends every program in it."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._env = {
            "WINEPREFIX": str(host.lab.folder / f"wine{host.number}"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "P2PWILD_HOME": windows_path(host.home),
            "LC_ALL": "C.UTF-8",
            "DISPLAY": "",
        }

    def __enter__(self) -> Self:
        try:
            boot = self._host.start(["wine", "winecfg", "-v", "win10"], self._env)
            if boot.wait(FIRST_BOOT_S):
                raise LabError(f"Wine did not start: {boot.err}")
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self, program: Path, *args: str, env: Mapping[str, str] | None = None) -> Process:
        """Start a program or a batch file."""
        shell = ["bash", "-c", _THROUGH_PIPES, "wine", windows_path(program), *args]
        return self._host.start(shell, {**self._env, **(env or {})})

    def kill(self) -> None:
        """As a power cut does. Wine's programs leave their process group, so the lab cannot."""
        for option in ("--kill", "--wait"):
            self._host.start(["wineserver", option], self._env).wait(PATIENCE_S)

    @staticmethod
    def add_shims(python: Path) -> None:
        """`python` is the folder of python.exe."""
        with (python / "python._pth").open("a", encoding="ascii") as search_path:
            search_path.write("import site\n")
        (python / "Lib/site-packages/sitecustomize.py").write_text(SITECUSTOMIZE, "ascii")
        # `cryptography` takes its random numbers from a DLL that Wine lacks.
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "shim.def").write_text(FORWARDER, "ascii")
            assemble = [f"{BINUTILS}-as", "-o", "empty.o", "/dev/null"]
            link = [f"{BINUTILS}-ld", "--shared", "-e", "0", "-o", "shim.dll", "empty.o"]
            for command in (assemble, [*link, "shim.def"]):
                subprocess.run(command, cwd=scratch, check=True)
            shutil.copyfile(Path(scratch, "shim.dll"), python / "bcryptprimitives.dll")
