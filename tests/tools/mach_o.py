"""Read what macOS would check of a binary before it runs it."""

import hashlib
import struct
from dataclasses import dataclass, field

THIN, FAT = b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"
CPUS = {"x86_64": 0x01000007, "arm64": 0x0100000C}
LOAD_DYLIB, REEXPORT_DYLIB, RPATH = 0xC, 0x8000001F, 0x8000001C
CODE_SIGNATURE, VERSION_MIN, BUILD_VERSION = 0x1D, 0x24, 0x32
HASHES = {1: hashlib.sha1, 2: hashlib.sha256}


@dataclass
class Binary:
    libraries: list[str] = field(default_factory=list)
    search_paths: list[str] = field(default_factory=list)
    oldest_macos: tuple[int, int] | None = None
    signature_holds: bool = False


def read(data, machine):
    """None unless it has code for that machine."""
    if data[:4] == FAT:
        (count,) = struct.unpack_from(">I", data, 4)
        parts = (struct.unpack_from(">5I", data, 8 + 20 * n) for n in range(count))
        data = next((data[at : at + n] for cpu, _, at, n, _ in parts if cpu == CPUS[machine]), b"")
    if data[:8] != THIN + struct.pack("<I", CPUS[machine]):
        return None
    binary, at = Binary(), 32
    for _ in range(struct.unpack_from("<I", data, 16)[0]):
        kind, size, first, second = struct.unpack_from("<4I", data, at)
        if kind in (LOAD_DYLIB, REEXPORT_DYLIB, RPATH):
            names = binary.search_paths if kind == RPATH else binary.libraries
            names.append(data[at + first : at + size].split(b"\0")[0].decode())
        elif kind in (VERSION_MIN, BUILD_VERSION):
            version = first if kind == VERSION_MIN else second
            binary.oldest_macos = (version >> 16, version >> 8 & 0xFF)
        elif kind == CODE_SIGNATURE:
            binary.signature_holds = _pages_match(data, first)
        at += size
    return binary


def _pages_match(data, signature):
    """The signature's first part is a directory, with a hash of every page of the file."""
    directory = signature + struct.unpack_from(">I", data, signature + 16)[0]
    hashes, _, _, pages, end, size, kind, _, shift = struct.unpack_from(
        ">5I4B", data, directory + 16
    )
    digests = (
        HASHES[kind](data[n << shift : min((n + 1) << shift, end)]).digest() for n in range(pages)
    )
    return pages > 0 and b"".join(digests) == data[directory + hashes :][: pages * size]
