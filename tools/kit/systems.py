"""The systems that the kit serves, as pip and conda-forge name them."""

from dataclasses import dataclass

from packaging import tags

OLDEST_PYTHON, NEWEST_NEEDED_PYTHON, NEWEST_TRIED_PYTHON = 11, 13, 20  # minor versions
APP_PYTHON = 13


@dataclass(frozen=True)
class System:
    """One operating system on one kind of processor."""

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
    "windows": System("Windows 10 or later, 64-bit Intel or AMD", "win32", "AMD64", ("win_amd64",)),
    "macos-arm64": _macos("macOS 11 or later, Apple silicon", "arm64"),
    "macos-x86_64": _macos("macOS 11 or later, Intel", "x86_64"),
    "linux-x86_64": _linux("Linux with glibc 2.31 or later, Intel or AMD", "x86_64"),
    "linux-aarch64": _linux("Linux with glibc 2.31 or later, Arm", "aarch64"),
}


@dataclass(frozen=True)
class App:
    """The game with Python inside, for one system."""

    system: System
    archive: str
    launcher: str
    conda_platform: str
    oldest: dict[str, str]  # conda's virtual packages, which describe the oldest system served

    @property
    def is_windows(self) -> bool:
        return self.system.sys_platform == "win32"

    @property
    def python(self) -> str:
        """The interpreter's path in the app's Python folder."""
        return "python.exe" if self.is_windows else f"bin/python3.{APP_PYTHON}"

    @property
    def library(self) -> str:
        """The standard library's path in the app's Python folder."""
        return "Lib" if self.is_windows else f"lib/python3.{APP_PYTHON}"


_MACOS = {"__unix": "0", "__osx": "11.0"}
_LINUX = {"__unix": "0", "__linux": "4.18", "__glibc": "2.31"}

APPS = {
    name: App(SYSTEMS[name], f"p2pwild-{name}.{suffix}", launcher, platform, oldest)
    for name, suffix, launcher, platform, oldest in [
        ("windows", "zip", "p2pwild.bat", "win-64", {"__win": "10"}),
        ("macos-arm64", "tar.gz", "p2pwild.command", "osx-arm64", _MACOS),
        ("macos-x86_64", "tar.gz", "p2pwild.command", "osx-64", _MACOS),
        ("linux-x86_64", "tar.gz", "p2pwild", "linux-64", _LINUX),
    ]
}
