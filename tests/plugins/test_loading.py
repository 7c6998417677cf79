"""Other people's Python files: bots, cheats and reveal schemes."""

import sys

import pytest

from p2pwild.errors import UsageError
from p2pwild.plugins.loading import load_classes
from p2pwild.plugins.supervisor import BadPlugin
from p2pwild.sim.catalogue import find_cheat

CHEAT = "from p2pwild.sim import Cheat\n"


@pytest.fixture
def load_cheat(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def load(source, name="My Cheat.py"):
        (tmp_path / name).write_text(source, encoding="utf-8")
        return find_cheat(str(tmp_path / name))

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "koi8-r"])
def test_a_file_is_read_as_python_reads_it(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    path, comment = tmp_path / "mine.py", "# coding: koi8-r" * (encoding == "koi8-r")
    path.write_text(f"{comment}\nclass A: x = 'да'\n", encoding=encoding, newline="\r\n")
    assert load_classes(path, object)[0].x == "да"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("x = 1".encode("utf-16"), "null bytes"),
        ("x = 'ação'".encode("cp1252"), "'utf-8' codec can't decode"),
        (b"# coding: none\n", "unknown encoding"),
        (b"x = 1\ndef (", "line 2"),
    ],
)
def test_what_python_cannot_read_gets_its_reason_in_one_line(tmp_path, data, reason):
    (tmp_path / "mine.py").write_bytes(data)
    with pytest.raises(BadPlugin, match=rf"\A.*mine.py: Python cannot read it: .*{reason}.*\Z"):
        load_classes(tmp_path / "mine.py", object)


def test_of_several_cheats_in_a_file_the_last_is_taken(load_cheat):
    kind = load_cheat(CHEAT + "class B(Cheat): name = 'b'\nclass C(B): pass\nclass A(Cheat): pass")
    assert (kind.__name__, kind.name) == ("A", "my-cheat")


def test_a_cheat_can_import_a_module_beside_it_and_its_script_part_is_not_run(load_cheat, tmp_path):
    (tmp_path / "beside_the_cheat.py").write_text("NAME = 'Sly'", encoding="utf-8")
    source = "from beside_the_cheat import NAME\nclass A(Cheat): name = NAME\n"
    assert load_cheat(CHEAT + source + "if __name__ == '__main__': 1 / 0").name == "sly"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        (CHEAT, "needs a class that extends p2pwild.sim.Cheat"),
        ("def (", "SyntaxError"),
        ("x = 1\n1 / 0", r'last\):\n  File ".*Cheat.py", line 2, in <module>\n    1 / 0'),
    ],
)
def test_a_file_that_gives_no_cheat_is_turned_down_with_the_cause(load_cheat, source, told):
    with pytest.raises(UsageError, match=told):
        load_cheat(source)


def test_a_cheat_keeps_loading_when_a_later_release_adds_one_of_the_same_name(load_cheat):
    assert load_cheat(CHEAT + "class Mine(Cheat): name = 'starve'").__name__ == "Mine"
