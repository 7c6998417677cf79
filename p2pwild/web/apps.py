"""The apps of a kit that is on this laptop, which its guests may download."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from p2pwild.views.page.messages import AppListing

ARCHIVES = {
    "windows": "p2pwild-windows.zip",
    "macos-arm64": "p2pwild-macos-arm64.tar.gz",
    "macos-x86_64": "p2pwild-macos-x86_64.tar.gz",
    "linux-x86_64": "p2pwild-linux-x86_64.tar.gz",
}
MAX_ARCHIVE_BYTES = 128 * 1024 * 1024


def find_apps() -> dict[AppListing, Path]:
    """In the kit that started this program, or beside its app. It reads them, so use a thread."""
    kit, app = os.environ.get("P2PWILD_KIT"), os.environ.get("P2PWILD_APP")
    # Windows unpacks an archive into a folder of its own name, one level further down.
    folders = [*([Path(kit)] if kit else []), *(Path(app).resolve().parents[:2] if app else ())]
    found = {}
    for system, name in ARCHIVES.items():
        for path in (folder / name for folder in folders):
            with suppress(OSError):
                if path.is_file() and (size := path.stat().st_size) <= MAX_ARCHIVE_BYTES:
                    with path.open("rb") as file:
                        checksum = hashlib.file_digest(file, "sha256").hexdigest()
                    found[AppListing(system, name, size, checksum)] = path
                    break
    return found
