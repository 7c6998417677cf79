"""Build the offline kit, to hand round on a stick: an app for each system, wheels and a note."""

import argparse
import hashlib
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tools.kit import apps, notes
from tools.kit.errors import KitError, NoWheel
from tools.kit.systems import (
    APP_PYTHON,
    APPS,
    NEWEST_NEEDED_PYTHON,
    NEWEST_TRIED_PYTHON,
    OLDEST_PYTHON,
    SYSTEMS,
)
from tools.kit.wheels import add_plain_zeroconf, build_game, gather

CHECKSUMS = "SHA256SUMS.txt"


def build(
    folder: Path, systems: Sequence[str], newest: int = NEWEST_TRIED_PYTHON
) -> dict[str, int]:
    """Returns, for each system, the minor version of the newest Python that `play.py` serves."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KitError(f"{folder} is in the way: name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    # The folder stays empty until all is built, so that a failed build can simply be run again.
    with tempfile.TemporaryDirectory(prefix="p2pwild-kit-") as temporary:
        scratch = Path(temporary)
        pool, staged = scratch / "pool", scratch / "kit"
        (staged / "wheels").mkdir(parents=True)
        build_game(scratch, pool)
        add_plain_zeroconf(scratch, pool)
        served = {name: _add_wheels(staged, pool, name, newest) for name in dict.fromkeys(systems)}
        sums = [_add_app(staged, pool, name) for name in served if name in APPS]
        if sums:
            (staged / CHECKSUMS).write_bytes("".join(sums).encode())
        (staged / "README.txt").write_bytes(notes.for_kit(served))
        shutil.copyfile(Path(__file__).with_name("play.py"), staged / "play.py")
        (folder / "wheels").mkdir()
        for file in filter(Path.is_file, staged.rglob("*")):
            shutil.copyfile(file, folder / file.relative_to(staged))  # a stick has no modes
    return served


def _add_wheels(kit: Path, pool: Path, name: str, newest: int) -> int:
    """Returns the minor version of the newest Python that has them all."""
    for minor in range(OLDEST_PYTHON, newest + 1):
        try:
            wheels = gather(pool, SYSTEMS[name], minor)
        except NoWheel as error:
            if minor <= NEWEST_NEEDED_PYTHON:
                raise KitError(f"{name}, Python 3.{minor}: {error}") from None
            newest = minor - 1
            break
        for wheel in wheels:
            shutil.copyfile(wheel, kit / "wheels" / wheel.name)
    print(f"{name}: wheels for Python 3.{OLDEST_PYTHON} to 3.{newest}", flush=True)
    return newest


def _add_app(kit: Path, pool: Path, name: str) -> str:
    """Returns its line of the checksums, as `sha256sum` writes it."""
    app = APPS[name]
    data = apps.build(app, gather(pool, app.system, APP_PYTHON), kit).read_bytes()
    print(f"{app.archive}: {len(data) / 2**20:.1f} MiB", flush=True)
    return f"{hashlib.sha256(data).hexdigest()}  {app.archive}\n"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.kit",
        description="Build the apps and the offline kit, while you have internet.",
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
    size = sum(file.stat().st_size for file in args.folder.rglob("*") if file.is_file())
    print(f"The kit is in {args.folder} ({size / 2**20:.0f} MiB). Its README.txt says what to do.")
    return 0
