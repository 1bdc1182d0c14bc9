import pytest

from trader.ops.doctor.diagnosis import diagnose
from trader.settings import Settings


@pytest.fixture
def examine(direct_sandbox):
    """Runs every check on the sandbox."""

    def run(on_reply=None):
        settings = Settings(**direct_sandbox.settings)
        return list(diagnose(settings, on_reply, direct_sandbox.clock, direct_sandbox.transport))

    return run
