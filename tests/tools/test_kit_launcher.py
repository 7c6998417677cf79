"""The launcher for macOS and Linux, with a script standing in for its Python."""

import os
import select
import subprocess

import pytest

from tools.kit import apps
from tools.kit.systems import APPS
from tools.lab import wait_until

pty = pytest.importorskip("pty")

FAILING = "echo 'the disk is full' >&2; exit 3"
PLAIN = {"PATH": os.defpath}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture(params=["linux-x86_64", "macos-arm64"])
def launcher(request, tmp_path):
    """Call it with what the app's Python does, or with None for an app that has lost it."""
    app, folder = APPS[request.param], tmp_path / "Zoë's $games" / "p2pwild"

    def make(python):
        folder.mkdir(parents=True)
        (folder / app.launcher).write_bytes(apps.launcher(app).data)
        (folder / app.launcher).chmod(0o755)
        if python:
            script(folder / "python" / app.python, python)
        return folder / app.launcher

    return make


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    yield ours, {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    os.close(ours)
    os.close(theirs)


def run(*command, env=PLAIN):
    """As a script does, whose input stays open and never says anything."""
    reader, writer = os.pipe()
    with open(reader), open(writer, "w"):
        return subprocess.run(
            command, env=env, stdin=reader, capture_output=True, text=True, timeout=30
        )


def test_it_names_its_folder_and_passes_arguments_even_through_a_link(launcher, tmp_path):
    path = launcher('printf "%s\\n" "$P2PWILD_APP" "$@"')
    (tmp_path / "link").symlink_to(path.relative_to(tmp_path))
    done = run(tmp_path / "link", "--name", "Ana María")
    expected = [str(path.parent), "-I", "-m", "p2pwild", "--name", "Ana María"]
    assert done.stdout.splitlines() == expected


def test_a_failure_does_not_hold_up_a_script(launcher):
    done = run(launcher(FAILING))
    assert (done.returncode, done.stderr) == (3, "the disk is full\n")


def test_it_says_when_it_was_copied_without_its_python(launcher):
    done = run(launcher(None))
    assert done.returncode == 127
    assert "Unpack the whole archive" in done.stderr


def test_a_failure_keeps_its_window_open_until_enter(launcher, terminal):
    screen, streams = terminal
    process, shown = subprocess.Popen([launcher(FAILING)], env=PLAIN, **streams), b""
    while b"Press Enter" not in shown:
        assert select.select([screen], [], [], 30)[0], shown
        shown += os.read(screen, 1024)
    assert b"the disk is full" in shown
    assert process.poll() is None
    os.write(screen, b"\n")
    assert process.wait(30) == 3


@pytest.mark.parametrize(("arguments", "status"), [([], 0), (["verify"], 3)])
def test_a_success_or_a_typed_command_waits_for_nothing(launcher, terminal, arguments, status):
    command = [launcher(f"exit {status}"), *arguments]
    assert subprocess.call(command, env=PLAIN, timeout=30, **terminal[1]) == status


def test_a_failure_on_a_desktop_with_no_terminal_opens_a_window(launcher, tmp_path):
    shown = tmp_path / "shown"
    script(tmp_path / "bin/zenity", f'cat "${{3#--filename=}}" >"{shown}"')
    desktop = {"PATH": f"{tmp_path}/bin:{os.defpath}", "DISPLAY": ":99", "TMPDIR": str(tmp_path)}
    done = run(launcher(FAILING), env=desktop)
    assert (done.returncode, done.stderr) == (3, "the disk is full\n")
    assert wait_until(lambda: shown.exists() and shown.read_text(), "a window").startswith(
        "the disk is full\np2pwild stopped with an error"
    )


def test_ending_the_launcher_on_a_desktop_ends_the_game(launcher, tmp_path):
    desktop = {**PLAIN, "DISPLAY": ":99", "TMPDIR": str(tmp_path)}
    command = [launcher("echo $$; exec sleep 30")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=desktop, **pipes) as process:
        game = int(process.stdout.readline())
        process.terminate()
        process.wait(20)
    with pytest.raises(ProcessLookupError):
        os.kill(game, 0)
