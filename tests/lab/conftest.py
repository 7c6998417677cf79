from contextlib import ExitStack

import pytest

from tools.lab import Lab


@pytest.fixture
def lan():
    """Call it for a lab that lasts until the end of the test."""
    with ExitStack() as stack:
        yield lambda hosts: stack.enter_context(Lab(hosts))
