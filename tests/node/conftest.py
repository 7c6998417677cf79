import pytest

from tests.node.room import Room


@pytest.fixture
def room():
    return Room()
