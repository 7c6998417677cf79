"""The command that a recipe prints plays the same game, or says why it cannot."""

import shlex
import subprocess
import sys

import pytest

from p2pwild.errors import UsageError
from p2pwild.sim import Classic, Gradual, Recipe
from p2pwild.sim.recipe import files_of, report

CLASSES = """
from p2pwild.sim import Cheat, Classic, Recipe, Sequencer
class First(Cheat): pass
class Second(Cheat): pass
class Plain(Classic): pass
class Other(Classic): pass
class Line(Sequencer): pass
class Last(Sequencer): pass
"""
PRINT = "print(Recipe(cheat=[First, Second], reveal=Plain, order=Line).command(1))"


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "two.py"

    def run(ending):
        path.write_text(CLASSES + ending, encoding="utf-8")
        return path, subprocess.check_output([sys.executable, path], encoding="utf-8")

    return run


def test_a_class_is_named_with_its_file_and_found_again(script):
    path, command = script(f"if __name__ == '__main__': {PRINT}")
    words = shlex.split(command)
    assert words[4::2] == ["--cheat", "--cheat", "--reveal", "--order"]
    recipe = Recipe(cheat=words[5:8:2], reveal=words[9], order=words[11])
    it = recipe.scenario(1)
    names = [kind.name for kind in (*it.cheats, it.scheme, it.order)]
    assert names == ["first", "second", "plain", "line"]
    assert it.cheats[0].__module__ == it.cheats[1].__module__
    assert set(files_of(recipe)) == {str(path)}
    with pytest.raises(UsageError, match="has no cheat Plain; choose from First, Second"):
        Recipe(cheat=f"{path}:Plain").scenario(1)


def test_a_script_that_would_run_again_is_pointed_out_once(script):
    assert script(PRINT)[1].count("# this runs your script again") == 1


def test_a_scheme_with_attributes_cannot_be_replayed():
    scheme = Gradual()
    assert Recipe(reveal=scheme).command(0).endswith("--reveal gradual")
    scheme.rounds = 2
    assert "# cannot replay" in Recipe(reveal=scheme).command(0)
    assert Recipe(reveal=Classic).command(0).endswith("--reveal classic")


def test_a_report_names_the_optional_rules_that_the_seed_drew():
    recipe = Recipe(2, "none", calm=True, network="slow")
    seeds = {recipe.scenario(seed).options.mating_bonus: seed for seed in range(9)}
    told = {on: "rules: mating bonus" in report((recipe, seed)).facts for on, seed in seeds.items()}
    assert told == {True: True, False: False}
