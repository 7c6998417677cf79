import subprocess
import sys

import pytest

from p2pwild.net.limits import DESCRIPTORS

resource = pytest.importorskip("resource")

COMMAND = """
import resource, trio
from p2pwild.cli.running import run_until_interrupted
resource.setrlimit(resource.RLIMIT_NOFILE, (256, {hard}))
run_until_interrupted(trio.lowlevel.checkpoint)
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""


@pytest.mark.parametrize("hard", [300, resource.getrlimit(resource.RLIMIT_NOFILE)[1]])
def test_a_command_asks_for_more_descriptors_than_macos_gives(hard):
    allowed = subprocess.check_output([sys.executable, "-c", COMMAND.format(hard=hard)])
    assert int(allowed) == min(hard, DESCRIPTORS)
