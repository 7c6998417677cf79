"""Other people's Python files: bots, cheats and reveal schemes."""

import pytest

from p2pwild.bots.loading import read_source


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_a_file_reads_the_same_in_any_unicode_encoding(tmp_path, encoding):
    path = tmp_path / "mine.py"
    path.write_text("x = 'ação'\n", encoding=encoding, newline="\r\n")
    assert read_source(path) == "x = 'ação'\n"


def test_a_file_may_declare_its_encoding(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("# coding: koi8-r\nx = 'да'\n", encoding="koi8-r")
    assert read_source(path).endswith("x = 'да'\n")
