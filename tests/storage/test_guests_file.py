"""`guests.json` opens in every released form, and is never lost in silence."""

import json
import shutil
from pathlib import Path

import pytest

from p2pwild.storage.guests import SavedGuests, load_guests, save_guests

RELEASED = Path(__file__).parents[1] / "fixtures/profile-1/guests.json"


def test_the_released_file_opens_and_is_saved_with_a_format_number(tmp_path):
    released = json.loads(RELEASED.read_bytes())
    assert "format" not in released and released["players"]
    shutil.copy(RELEASED, tmp_path)
    save_guests(tmp_path, load_guests(tmp_path))
    assert json.loads((tmp_path / "guests.json").read_bytes()) == {"format": 1, **released}


@pytest.mark.parametrize("damaged", [b"", b'{"port": 8888, "play', b'{"port": 70000}', b"\xff"])
def test_a_damaged_file_is_set_aside_and_not_written_over(tmp_path, damaged):
    (tmp_path / "guests.json").write_bytes(damaged)
    assert load_guests(tmp_path) == SavedGuests()
    save_guests(tmp_path, SavedGuests(port=8888))
    assert (tmp_path / "guests.json.damaged-1").read_bytes() == damaged
    assert load_guests(tmp_path).port == 8888


def test_a_file_that_cannot_be_used_is_only_a_warning(tmp_path, caplog):
    assert (load_guests(tmp_path), caplog.records) == (SavedGuests(), [])
    (tmp_path / "guests.json").mkdir()
    save_guests(tmp_path, load_guests(tmp_path))
    assert [record.levelname for record in caplog.records] == ["WARNING"] * 2
