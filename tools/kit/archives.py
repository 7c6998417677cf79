"""Files held in memory, and written as one archive.

An app is never laid out on the builder's disk, which may have no links, no run bits or no letter
case. So any system can build the app of any other.
"""

import io
import stat
import tarfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

COMPRESSION = 6  # 9 is several times slower, and saves under 1%


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.executable else 0o644


@dataclass(frozen=True)
class Link:
    target: str


Tree = dict[str, File | Link]  # by path, with forward slashes


def under(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": entry for path, entry in tree.items()}


def write_zip(archive: Path, tree: Tree) -> None:
    now = time.localtime()[:6]
    with zipfile.ZipFile(archive, "w") as output:
        for path, entry in sorted(tree.items()):
            if isinstance(entry, Link):
                raise ValueError(f"a zip cannot hold the link {path}")
            info = zipfile.ZipInfo(path, now)
            info.external_attr = (stat.S_IFREG | entry.mode) << 16
            output.writestr(info, entry.data, zipfile.ZIP_DEFLATED, COMPRESSION)


def write_tar(archive: Path, tree: Tree) -> None:
    now = int(time.time())
    with tarfile.open(archive, "w:gz", compresslevel=COMPRESSION) as output:
        for path, entry in sorted(tree.items()):
            info = tarfile.TarInfo(path)
            info.mtime = now
            if isinstance(entry, Link):
                info.type, info.linkname, info.mode = tarfile.SYMTYPE, entry.target, 0o755
                output.addfile(info)
            else:
                info.size, info.mode = len(entry.data), entry.mode
                output.addfile(info, io.BytesIO(entry.data))
