"""Build the offline kit: wheels for every system, a starter and a note, to hand round on a stick.

pip reads environment markers for the machine that it runs on, even with `--platform`. So this walks
the wheels' own requirements as each system would, and asks pip for whatever is still missing.
"""

import argparse
import base64
import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging import tags
from packaging.metadata import Metadata
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON, NEWEST_NEEDED_PYTHON, NEWEST_TRIED_PYTHON = 11, 13, 20  # minor versions
MAX_ROUNDS = 6
PLAIN_WHEEL = b"Wheel-Version: 1.0\nGenerator: p2pwild\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

NOTE = """\
p2pwild: Call of the Wild between friends, with no server and no internet

1. Have Python on your laptop (python.org has it), in a version listed below.
2. Open a terminal in this folder and type:

       Windows:          py play.py
       macOS and Linux:  python3 play.py

3. The game opens in your browser. Be on the same Wi-Fi as your friends, and
   say yes if your system asks about the firewall or the local network.

The first start installs the game in the folder .p2pwild-kit in your home
folder; delete that to remove it. Copy this folder to keep playing once the
stick has moved on. If you cannot see each other, add the word doctor to the
command. A phone needs none of this: a friend's laptop can invite it.

This kit is for:
{systems}
"""


@dataclass(frozen=True)
class System:
    title: str
    sys_platform: str
    machine: str
    platforms: tuple[str, ...]

    def markers(self, minor: int) -> dict[str, str]:
        names = {"win32": "Windows", "darwin": "Darwin", "linux": "Linux"}
        return {
            "os_name": "nt" if self.sys_platform == "win32" else "posix",
            "sys_platform": self.sys_platform,
            "platform_system": names[self.sys_platform],
            "platform_machine": self.machine,
            "implementation_name": "cpython",
            "platform_python_implementation": "CPython",
            "python_version": f"3.{minor}",
            "python_full_version": f"3.{minor}.0",
        }

    def pip_options(self, minor: int) -> list[str]:
        platforms = [f"--platform={platform}" for platform in self.platforms]
        return ["--only-binary=:all:", f"--python-version=3.{minor}", *platforms]


def _macos(title: str, machine: str) -> System:
    return System(title, "darwin", machine, tuple(tags.mac_platforms((11, 0), machine)))


def _linux(title: str, machine: str) -> System:
    kinds = [*(f"manylinux_2_{glibc}" for glibc in range(31, 16, -1)), "manylinux2014"]
    return System(title, "linux", machine, tuple(f"{kind}_{machine}" for kind in kinds))


SYSTEMS = {
    "windows": System("Windows, 64-bit Intel or AMD", "win32", "AMD64", ("win_amd64",)),
    "macos-arm64": _macos("macOS 11 or later, Apple silicon", "arm64"),
    "macos-x86_64": _macos("macOS 11 or later, Intel", "x86_64"),
    "linux-x86_64": _linux("Linux with glibc 2.31 or later, Intel or AMD", "x86_64"),
    "linux-aarch64": _linux("Linux with glibc 2.31 or later, Arm", "aarch64"),
}


class KitError(Exception):
    pass


class NoWheel(KitError):
    pass


def _pip(*args: str | Path) -> None:
    command = [sys.executable, "-m", "pip", "--disable-pip-version-check", *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        last = (done.stderr.strip().splitlines() or ["pip failed"])[-1]
        # A registry that cannot be reached also ends in "No matching distribution".
        absent = "No matching distribution" in done.stderr or "ResolutionImpossible" in done.stderr
        raise (NoWheel if absent and "Retrying" not in done.stderr else KitError)(last)


@cache
def _metadata(wheel: Path) -> Metadata:
    with zipfile.ZipFile(wheel) as archive:
        name = min((n for n in archive.namelist() if n.endswith(".dist-info/METADATA")), key=len)
        return Metadata.from_email(archive.read(name), validate=False)


def resolve(wheels: Iterable[Path], system: System, minor: int) -> tuple[set[Path], list[str]]:
    """The wheels that one system and Python would install, and the requirements left unmet."""
    usable = {
        *tags.cpython_tags((3, minor), [f"cp3{minor}"], system.platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", system.platforms),
    }
    markers = system.markers(minor)
    parsed = {wheel: parse_wheel_filename(wheel.name) for wheel in wheels}
    fitting = [
        wheel
        for wheel in sorted(parsed, key=lambda wheel: parsed[wheel][1], reverse=True)
        if parsed[wheel][3] & usable
        and (_metadata(wheel).requires_python or SpecifierSet()).contains(f"3.{minor}.99")
    ]
    chosen: set[Path] = set()
    unmet: list[str] = []
    wanted = [Requirement("p2pwild"), Requirement("pip")]
    for need in wanted:  # it grows as we go
        name = canonicalize_name(need.name)
        matches = (w for w in fitting if parsed[w][0] == name and parsed[w][1] in need.specifier)
        if (wheel := next(matches, None)) is None:
            unmet.append(str(need).partition(";")[0].strip())
            continue
        chosen.add(wheel)
        for further in _metadata(wheel).requires_dist or []:
            marker, extras = further.marker, ("", *need.extras)
            applies = not marker or any(marker.evaluate(markers | {"extra": e}) for e in extras)
            if applies and further not in wanted:
                wanted.append(further)
    return chosen, unmet


def _gather(pool: Path, system: System, minor: int) -> set[Path]:
    for _ in range(MAX_ROUNDS):
        chosen, unmet = resolve(pool.glob("*.whl"), system, minor)
        if not unmet:
            return chosen
        _pip("download", "--dest", pool, *system.pip_options(minor), *unmet)
    raise NoWheel(f"no wheel fits {', '.join(unmet)}")


def _build_game(scratch: Path, pool: Path) -> None:
    """From a copy, so that no build files are left in the checkout or taken from it."""
    source = scratch / "source"
    shutil.copytree(ROOT / "p2pwild", source / "p2pwild", ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    _pip("wheel", "--no-deps", "--wheel-dir", pool, source)


def _add_plain_zeroconf(scratch: Path, pool: Path) -> None:
    """zeroconf has no wheel for Intel Macs, but its compiled parts are optional: leave them out."""
    needs = _metadata(next(pool.glob("p2pwild-*.whl"))).requires_dist or []
    need = next(need for need in needs if need.name == "zeroconf")
    linux = SYSTEMS["linux-x86_64"].pip_options(OLDEST_PYTHON)
    _pip("download", "--no-deps", "--dest", scratch, *linux, str(need))
    compiled = next(scratch.glob("zeroconf-*.whl"))
    stem = f"zeroconf-{parse_wheel_filename(compiled.name)[1]}"
    info = f"{stem}.dist-info"
    with zipfile.ZipFile(compiled) as archive:
        names = (n for n in archive.namelist() if not n.endswith(("/", ".so", "/RECORD")))
        files = {name: archive.read(name) for name in names}
    files[f"{info}/WHEEL"] = PLAIN_WHEEL
    record = [f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(pool / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def build(
    folder: Path, systems: Sequence[str], newest: int = NEWEST_TRIED_PYTHON
) -> dict[str, int]:
    """Returns, for each system, the minor version of the newest Python that the kit serves."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KitError(f"{folder} is in the way: name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    served: dict[str, int] = {}
    with tempfile.TemporaryDirectory(prefix="p2pwild-kit-") as scratch:
        pool, wheels = Path(scratch, "pool"), set[Path]()
        _build_game(Path(scratch), pool)
        _add_plain_zeroconf(Path(scratch), pool)
        for name in systems:
            for minor in range(OLDEST_PYTHON, newest + 1):
                try:
                    wheels |= _gather(pool, SYSTEMS[name], minor)
                except NoWheel as error:
                    if minor <= NEWEST_NEEDED_PYTHON:
                        raise KitError(f"{name}, Python 3.{minor}: {error}") from None
                    break
                served[name] = minor
            print(f"{name}: Python 3.{OLDEST_PYTHON} to 3.{served[name]}", flush=True)
        (folder / "wheels").mkdir()
        for wheel in wheels:
            shutil.copyfile(wheel, folder / "wheels" / wheel.name)
    shutil.copyfile(Path(__file__).with_name("kit_play.py"), folder / "play.py")
    lines = [f"  {SYSTEMS[n].title}: Python 3.{OLDEST_PYTHON} to 3.{m}" for n, m in served.items()]
    note = NOTE.format(systems="\n".join(lines))
    (folder / "README.txt").write_text(note, encoding="utf-8", newline="\r\n")
    return served


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.kit", description="Build the offline kit, while you have internet."
    )
    parser.add_argument("folder", type=Path, help="a new folder, on the stick if you like")
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    args = parser.parse_args(argv)
    try:
        build(args.folder, args.only)
    except (KitError, OSError) as error:
        print(f"kit: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    size = sum(wheel.stat().st_size for wheel in (args.folder / "wheels").iterdir())
    print(
        f"The kit is in {args.folder} ({size / 2**20:.0f} MiB). Its README.txt says what to type."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
