import pytest

from trader.ops.doctor.diagnosis import diagnose
from trader.settings import Settings


@pytest.fixture
def examine(direct_rig):
    """Runs every check on the rig."""

    def run(on_reply=None):
        settings = Settings(**direct_rig.settings)
        return list(diagnose(settings, on_reply, direct_rig.clock, direct_rig.transport))

    return run
