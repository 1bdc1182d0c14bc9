import pytest

from tests.receiver import Receiver


@pytest.fixture
def receiver(sandbox, monkeypatch, tmp_path):
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    made = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=made.address, trader_heartbeat_url=made.heartbeat)
    return made
