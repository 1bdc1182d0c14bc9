import json

import pytest

from db.database import DatabaseTrouble
from tests.receiver import TOKEN, Receiver, tick
from tests.trader.simulator import faults
from trader.alerts.delivery import split_addresses
from trader.alerts.outage import Outage
from trader.logs import configure_logs
from trader.ops.scheduler import TickRunner


def test_fill_of_a_tick_that_died_before_alerting_is_told_by_the_next(database_url, sandbox, receiver):
    sandbox.restart(database_url=database_url)
    tick(sandbox)
    sandbox.game()
    sandbox.tick()
    sandbox.restart()
    tick(sandbox)
    assert len(receiver.about("filled")) == 1


def test_address_that_was_down_gets_what_it_missed_and_the_other_gets_nothing_twice(sandbox, receiver):
    other = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=f"{receiver.address}, {other.address}")
    other.faults.inject(faults.status(500), times=None)
    sandbox.game()
    assert tick(sandbox)
    assert tick(sandbox)
    assert (len(receiver.about("filled")), other.alerts) == (1, [])
    other.faults.heal()
    tick(sandbox, minutes=30)
    tick(sandbox)
    assert [alert["title"] for alert in other.alerts] == [alert["title"] for alert in receiver.alerts]
    assert "Delayed since 2026-04-14 16:01 UTC" in other.about("filled")[0]


def test_second_process_cannot_send_while_the_first_is_sending(sandbox, receiver):
    def tick_meanwhile(app, request):
        receiver.faults.hook = None
        tick(sandbox)
        return app(request)

    sandbox.restart(trader_heartbeat_url=None)
    receiver.faults.hook = tick_meanwhile
    sandbox.game()
    tick(sandbox)
    tick(sandbox)
    assert receiver.faults.hook is None
    assert len(receiver.about("filled")) == len(receiver.about("daily summary")) == 1


@pytest.mark.parametrize("fault", [faults.status(500), faults.lost_request, faults.hang()])
def test_broken_receiver_fails_no_tick_and_its_address_is_not_logged(
    sandbox, receiver, fault, capsys, monkeypatch
):
    monkeypatch.setattr("trader.ops.scheduler.PATIENCE", 0.3)
    configure_logs()
    sandbox.restart(trader_alert_urls=f"{receiver.address} nonsense://{TOKEN}")
    receiver.faults.inject(fault, times=None)
    sandbox.game()
    assert tick(sandbox)
    log = capsys.readouterr().err
    assert "Address 1 of" in log
    assert "Address 2 of" in log
    assert TOKEN not in log
    assert json.loads(log.splitlines()[-1])["skips"] == {}


def test_database_that_is_down_is_told_once_across_processes_and_so_is_its_return(
    sandbox, receiver, monkeypatch
):
    def down(*_):
        raise DatabaseTrouble("The database failed: connection refused")

    with monkeypatch.context() as patch:
        patch.setattr(sandbox.daemon.database, "lock", down)
        for told in (0, 0, 1, 1, 1):
            assert not tick(sandbox)
            assert len(receiver.about("ticks are failing")) == told
    assert tick(sandbox)
    assert tick(sandbox)
    assert len(receiver.about("recovered")) == 1


def test_cron_that_can_keep_no_file_tells_of_an_outage_once_an_hour(sandbox, receiver, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path / "file")
    for _ in range(24):
        sandbox.clock.sleep(300)
        Outage(receiver.address, sandbox.clock).note("The database failed")
    assert len(receiver.alerts) == 2


def test_bug_in_a_tick_is_a_failed_tick_and_the_next_one_runs(sandbox, receiver, monkeypatch):
    ticker = TickRunner(sandbox.daemon, Outage("", sandbox.clock))
    with monkeypatch.context() as patch:
        patch.setattr("trader.engine.session.Session.fund", lambda self: 1 / 0)
        assert not ticker.tick()
    assert ticker.tick()


def test_bug_in_the_check_of_new_settings_holds_up_no_alert(sandbox, receiver, monkeypatch):
    monkeypatch.setattr("trader.ops.doctor.account.AccountChecks.clock", lambda self: 1 / 0)
    sandbox.game()
    assert tick(sandbox)
    assert len(receiver.about("filled")) == len(receiver.about("new settings need attention")) == 1


def test_addresses_are_parted_only_before_a_scheme():
    text = " mailto://a:b@host?to=c@d.org,e@f.org, json://host/x\r\ntgram://1/2;json://host/x,"
    assert split_addresses(text) == ["mailto://a:b@host?to=c@d.org,e@f.org", "json://host/x", "tgram://1/2"]
