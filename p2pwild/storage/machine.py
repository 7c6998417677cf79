"""Which machine this is, so that a profile copied to another one can tell, and which boot."""

import hashlib
import os
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

from p2pwild.rules.text import MAX_TITLE_CHARS, tidy


class Machine(Struct, frozen=True):
    """`id` tells machines apart, and `name` is for people."""

    id: str
    name: str


@cache
def this_machine() -> Machine:
    host = socket.gethostname()
    serial = _system_id()
    # A Mac takes its host name from whichever network it is on.
    lasting = serial if serial and sys.platform == "darwin" else f"{serial} {host}"
    digest = hashlib.sha256(lasting.encode(errors="replace")).hexdigest()
    return Machine(digest[:16], tidy(host, MAX_TITLE_CHARS))


@cache
def this_boot() -> str:
    """It changes whenever the machine starts or, if the system will not say, with each process."""
    with suppress(OSError):
        if sys.platform == "win32":
            import winreg

            memory = r"SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management"
            with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, rf"{memory}\PrefetchParameters") as key:
                return f"{this_machine().id} {winreg.QueryValueEx(key, 'BootId')[0]}"
        elif sys.platform == "darwin":
            import ctypes

            uuid, size = ctypes.create_string_buffer(64), ctypes.c_size_t(64)
            ask = ctypes.CDLL(None).sysctlbyname
            if ask(b"kern.bootsessionuuid", uuid, ctypes.byref(size), None, ctypes.c_size_t()) == 0:
                return uuid.value.decode("ascii", "replace")
        else:
            return Path("/proc/sys/kernel/random/boot_id").read_text("ascii", "replace").strip()
    return os.urandom(16).hex()


def _system_id() -> str:
    with suppress(OSError):
        if sys.platform == "win32":
            import winreg

            with winreg.OpenKey(
                winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\Microsoft\Cryptography"
            ) as key:
                return str(winreg.QueryValueEx(key, "MachineGuid")[0])
        elif sys.platform == "darwin":
            import ctypes

            uuid, wait = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(1, 0)
            if ctypes.CDLL(None).gethostuuid(uuid, wait) == 0:
                return uuid.raw.hex()
        else:
            return Path("/etc/machine-id").read_text("ascii", "replace").strip()
    return ""
