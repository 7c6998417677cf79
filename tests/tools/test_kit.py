"""One kit, built for this Python alone to save time. It needs the package index."""

import subprocess
import sys

import pytest

from tools import kit
from tools.lab import Lab, wait_until

MINOR = sys.version_info.minor


@pytest.mark.lab
def test_the_kit_resolves_for_every_system_and_plays_here_with_no_network(tmp_path):
    folder = tmp_path / "a stick" / "kit"
    kit.build(folder, list(kit.SYSTEMS), newest=MINOR)
    wheels = folder / "wheels"
    assert "Windows" in (folder / "README.txt").read_text(encoding="utf-8")

    for system in kit.SYSTEMS.values():
        # pip checks the tags and versions; it cannot check another system's markers.
        pip = [sys.executable, "-m", "pip", "--isolated", "download", "--quiet", "--no-index"]
        places = ["--find-links", wheels, "--dest", tmp_path / "resolved"]
        subprocess.run([*pip, *places, *system.pip_options(MINOR), "p2pwild"], check=True)
        assert kit.resolve(wheels.iterdir(), system, MINOR)[1] == []
    assert list(wheels.glob("colorama-*")), "tqdm needs it, on Windows only"
    without = [wheel for wheel in wheels.iterdir() if not wheel.name.startswith("colorama")]
    assert kit.resolve(without, kit.SYSTEMS["windows"], MINOR)[1] == ["colorama"]

    with Lab(1) as lab:
        (host,) = lab.hosts
        host.ip("link del eth0")
        play = [sys._base_executable, folder / "play.py", "bot", "--pace", "0", "--json"]
        first = host.start(play, {"HOME": str(tmp_path)})
        kit_home = tmp_path / ".p2pwild-kit"
        wait_until(lambda: list(kit_home.glob("*/installed")) or first.popen.poll(), "pip", 180)
        second = host.start(play, {"HOME": str(tmp_path)})
        assert (first.wait(), second.wait()) == (0, 0), first.err + second.err
        assert first.expect("result") == second.expect("result")
        assert "Installing" not in second.err


def test_a_folder_in_use_is_left_alone(tmp_path, capsys):
    (tmp_path / "holiday.jpg").touch()
    assert kit.main([str(tmp_path)]) == 2
    assert "is in the way" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["holiday.jpg"]


def test_the_starter_says_when_it_was_copied_without_its_wheels():
    done = subprocess.run([sys.executable, kit.ROOT / "tools" / "kit_play.py"], capture_output=True)
    assert done.returncode == 1
    assert b"copy or unzip the whole kit" in done.stderr
