"""Fetch conda-forge's CPython for any system, and keep what the game can use.

No byte of a file is changed. conda would write the install path into some binaries, which breaks
the signature that Apple silicon demands. They find their libraries by relative paths without it.
"""

import asyncio
import hashlib
import re
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from rattler import Gateway, GenericVirtualPackage, PackageName, RepoDataRecord, Subdir, Version
from rattler import exceptions as rattler_errors
from rattler import solve as solve_packages
from rattler.networking import Client
from rattler.networking.middleware import RetryMiddleware
from rattler.package import BuildString
from rattler.package_streaming import ArchiveEntry, PackageArchive, download_to_path

from tools.kit.archives import File, Link, Tree
from tools.kit.errors import KitError
from tools.kit.systems import APP_PYTHON, App

CHANNEL = "conda-forge"
RETRIES = 3
TIMEOUT_S = 600

_LICENCES = "info/licenses/"
# For Tk, the interactive prompt, compiling and embedding; or a part of every system served.
_UNUSED_PACKAGES = re.compile(
    r"tk|tzdata|readline|ncurses|ca-certificates|python_abi|libpython|ld_impl_.*|zstd"
    r"|libgcc|libgomp|_openmp_mutex|vc|vcomp14|ucrt"
)
_UNUSED_IN_LIBRARY = re.compile(
    r"(test|idlelib|tkinter|turtledemo|curses|ensurepip|venv|pydoc_data|site-packages|config-.*)/.*"
    r"|(.*/)?__pycache__/.*|turtle\.py|.*\.(orig|pdb)"
)
_UNUSED_MODULES = re.compile(r"_test|_ctypes_test|_?xx|_tkinter|_curses|readline")
_UNIX_LIBRARY = re.compile(r"lib/(?!libpython)[^/]+\.(so[.\d]*|dylib)")
_WINDOWS_LIBRARY = re.compile(r"(Library/bin/)?(?!msvcp|vcamp|vccorlib|concrt)[^/]+\.dll")


@dataclass
class Package:
    """Somebody else's software in an app: its files, and the terms that they come under."""

    name: str
    version: str
    licence: str
    source: str
    files: Tree = field(default_factory=dict)
    licence_files: Tree = field(default_factory=dict)


def fetch(app: App) -> list[Package]:
    """Python and its libraries, with paths from the app's Python folder."""
    try:
        with tempfile.TemporaryDirectory(prefix="p2pwild-python-") as scratch:
            return asyncio.run(_fetch_all(app, Path(scratch)))
    except (
        rattler_errors.GatewayError,
        rattler_errors.SolverError,
        rattler_errors.ExtractError,
        RuntimeError,  # how a download fails
    ) as error:
        reason = " ".join(str(error).split())
        raise KitError(f"no Python for {app.archive} from {CHANNEL}: {reason}") from None


async def _fetch_all(app: App, scratch: Path) -> list[Package]:
    client = Client([RetryMiddleware(RETRIES)], timeout=TIMEOUT_S)
    records = await solve_packages(
        [CHANNEL],
        [f"python 3.{APP_PYTHON}.* *_cp3{APP_PYTHON}"],  # not the free-threaded build
        gateway=Gateway(cache_dir=scratch / "index", client=client),
        platforms=[Subdir(app.conda_platform), "noarch"],
        virtual_packages=[
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in app.oldest.items()
        ],
    )
    used = [each for each in records if not _UNUSED_PACKAGES.fullmatch(each.name.normalized)]
    return await asyncio.gather(*(_fetch(app, client, each, scratch) for each in used))


async def _fetch(app: App, client: Client, record: RepoDataRecord, scratch: Path) -> Package:
    download = scratch / record.file_name
    await download_to_path(client, record.url, download)
    if hashlib.sha256(download.read_bytes()).digest() != record.sha256:
        raise KitError(f"{record.file_name} arrived damaged: try again")
    archive = await PackageArchive.from_path(download)
    package = Package(record.name.normalized, str(record.version), record.license or "", CHANNEL)
    async for entry in _entries(archive):
        if entry.is_file and entry.name.startswith(_LICENCES):
            package.licence_files[entry.name.removeprefix(_LICENCES)] = File(await entry.read())
        elif (path := _place(app, entry.name)) is None:
            continue
        elif entry.is_file:
            package.files[path] = File(await entry.read(), executable=path == app.python)
        elif entry.is_symlink and entry.link_target and not app.is_windows:
            package.files[path] = Link(entry.link_target)
        elif entry.is_link:
            raise KitError(f"{record.file_name} has a link that an app cannot carry: {path}")
    return package


async def _entries(archive: PackageArchive) -> AsyncIterator[ArchiveEntry]:
    """Both sections, since a package may keep its licences in either."""
    for section in ("info", "pkg"):
        async for entry in archive.stream(section):
            yield entry


def _place(app: App, path: str) -> str | None:
    """Where a package's file goes in the app's Python folder, if the game can use it."""
    folder, _, name = path.rpartition("/")
    if path == app.python:
        return path
    if folder in ("DLLs", f"{app.library}/lib-dynload"):
        is_module = name.endswith((".pyd", ".so"))
        return path if is_module and not _UNUSED_MODULES.match(name) else None
    if path.startswith(f"{app.library}/"):
        return None if _UNUSED_IN_LIBRARY.fullmatch(path[len(app.library) + 1 :]) else path
    if app.is_windows:  # it looks for a DLL beside the program first
        return name if _WINDOWS_LIBRARY.fullmatch(path) else None
    return path if _UNIX_LIBRARY.fullmatch(path) else None
