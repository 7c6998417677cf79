"""Probe processes on a lab's hosts, and the timing of one event until it has reached them all."""

import json
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tools.lab import ROOT, Argv, Host, Lab

PATIENCE_S = 40.0
POLL_S = 0.04  # rare enough that asking seldom falls inside what is being timed


class BenchmarkError(Exception):
    pass


class Network(NamedTuple):
    name: str
    delay_ms: float = 0
    jitter_ms: float = 0
    loss_percent: float = 0


CLEAN = Network("clean")
DELAYED = Network("2 ms", delay_ms=2)
WIFI = Network("Wi-Fi", delay_ms=2, jitter_ms=1, loss_percent=1)


@contextmanager
def lan(hosts: int, network: Network = CLEAN) -> Iterator[Lab]:
    with Lab(hosts, delay_ms=network.delay_ms, jitter_ms=network.jitter_ms) as lab:
        if network.loss_percent:
            lab.lose(network.loss_percent)
        yield lab


def memory_mib(pid: int, field: str) -> float:
    """A field of /proc/PID/status: VmRSS, or its peak VmHWM. Zero once the process has exited."""
    for line in Path(f"/proc/{pid}/status").read_text(encoding="utf-8").splitlines():
        if line.startswith(f"{field}:"):
            return int(line.split()[1]) / 1024
    return 0.0


class Probe:
    def __init__(self, host: Host, argv: Argv, env: Mapping[str, str] | None = None) -> None:
        descriptor, self._errors = tempfile.mkstemp(dir=host.lab.folder)
        self.started = time.monotonic()
        self.popen = host.popen(
            argv,
            {"PYTHONPATH": str(ROOT), **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=descriptor,
        )
        os.close(descriptor)
        if not self.popen.stdin or not self.popen.stdout:
            raise BenchmarkError("a probe has no pipes")
        self._input, self._output = self.popen.stdin.fileno(), self.popen.stdout.fileno()

    def tell(self, *command: object) -> None:
        self._write(False, *command)

    def ask(self, *command: object) -> Any:
        self._write(True, *command)
        answer = b""
        while not answer.endswith(b"\n"):
            ready, _, _ = select.select([self._output], [], [], PATIENCE_S)
            if not ready or not (data := os.read(self._output, 4096)):
                raise self.failure(f"gave no answer to {command}")
            answer += data
        return json.loads(answer)

    def wait(self, *command: object) -> Any:
        """Ask until the answer is true."""
        deadline = time.monotonic() + PATIENCE_S
        while not (answer := self.ask(*command)):
            if time.monotonic() > deadline:
                raise self.failure(f"never came to {command}")
            time.sleep(POLL_S)
        return answer

    def failure(self, what: str) -> BenchmarkError:
        said = Path(self._errors).read_text(encoding="utf-8", errors="replace")[-2000:]
        return BenchmarkError(f"a probe {what}\n{said}".strip())

    def _write(self, *line: object) -> None:
        try:
            os.write(self._input, json.dumps(line).encode() + b"\n")
        except BrokenPipeError:
            raise self.failure("has exited") from None


def last_stamp(probes: Iterable[Probe], name: str) -> float:
    return max(float(probe.wait("stamp", name)) for probe in probes)


def spread_ms(
    sender: Probe, start: str, probes: Iterable[Probe], end: str, pause_s: float
) -> float:
    """From a stamp at the sender to the last of the probes' stamps. Keeps quiet for `pause_s`."""
    time.sleep(pause_s)
    return 1000 * (last_stamp(probes, end) - last_stamp([sender], start))
