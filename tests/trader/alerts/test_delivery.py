import json

import pytest

from db.database import DatabaseTrouble
from tests.receiver import TOKEN, Receiver, tick
from tests.trader.simulator import faults
from trader.alerts.delivery import split_addresses
from trader.alerts.outage import Outage
from trader.engine.scheduler import TickRunner
from trader.ops.logs import configure_logs


def test_fill_of_a_tick_that_died_before_alerting_is_told_by_the_next(database_url, rig, receiver):
    rig.restart(database_url=database_url)
    tick(rig)
    rig.game()
    rig.tick()
    rig.restart()
    tick(rig)
    assert len(receiver.about("filled")) == 1


def test_address_that_was_down_gets_what_it_missed_and_the_other_gets_nothing_twice(rig, receiver):
    other = rig.enter_context(Receiver())
    rig.restart(trader_alert_urls=f"{receiver.address}, {other.address}")
    other.faults.inject(faults.status(500), times=None)
    rig.game()
    assert tick(rig)
    assert tick(rig)
    assert (len(receiver.about("filled")), other.alerts) == (1, [])
    other.faults.heal()
    tick(rig, minutes=30)
    tick(rig)
    assert [alert["title"] for alert in other.alerts] == [alert["title"] for alert in receiver.alerts]
    assert "Delayed since 2026-04-14 16:01 UTC" in other.about("filled")[0]


def test_second_process_cannot_send_while_the_first_is_sending(rig, receiver):
    def tick_meanwhile(app, request):
        receiver.faults.hook = None
        tick(rig)
        return app(request)

    rig.restart(trader_heartbeat_url=None)
    receiver.faults.hook = tick_meanwhile
    rig.game()
    tick(rig)
    tick(rig)
    assert receiver.faults.hook is None
    assert len(receiver.about("filled")) == len(receiver.about("daily summary")) == 1


@pytest.mark.parametrize("fault", [faults.status(500), faults.lost_request, faults.hang()])
def test_broken_receiver_fails_no_tick_and_its_address_is_not_logged(
    rig, receiver, fault, capsys, monkeypatch
):
    monkeypatch.setattr("trader.engine.scheduler.PATIENCE", 0.3)
    configure_logs()
    rig.restart(trader_alert_urls=f"{receiver.address} nonsense://{TOKEN}")
    receiver.faults.inject(fault, times=None)
    rig.game()
    assert tick(rig)
    log = capsys.readouterr().err
    assert "Address 1 of" in log
    assert "Address 2 of" in log
    assert TOKEN not in log
    assert json.loads(log.splitlines()[-1])["skips"] == {}


def test_database_that_is_down_is_told_once_across_processes_and_so_is_its_return(rig, receiver, monkeypatch):
    def down(*_):
        raise DatabaseTrouble("The database failed: connection refused")

    with monkeypatch.context() as patch:
        patch.setattr(rig.daemon.database, "lock", down)
        for told in (0, 0, 1, 1, 1):
            assert not tick(rig)
            assert len(receiver.about("ticks are failing")) == told
    assert tick(rig)
    assert tick(rig)
    assert len(receiver.about("recovered")) == 1


def test_cron_that_can_keep_no_file_tells_of_an_outage_once_an_hour(rig, receiver, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path / "file")
    for _ in range(24):
        rig.clock.sleep(300)
        Outage(receiver.address, rig.clock).note("The database failed")
    assert len(receiver.alerts) == 2


def test_bug_in_a_tick_is_a_failed_tick_and_the_next_one_runs(rig, receiver, monkeypatch):
    ticker = TickRunner(rig.daemon, Outage("", rig.clock))
    with monkeypatch.context() as patch:
        patch.setattr("trader.engine.session.Office.fund", lambda self: 1 / 0)
        assert not ticker.tick()
    assert ticker.tick()


def test_bug_in_the_check_of_new_settings_holds_up_no_alert(rig, receiver, monkeypatch):
    monkeypatch.setattr("trader.ops.doctor.account.AccountChecks.clock", lambda self: 1 / 0)
    rig.game()
    assert tick(rig)
    assert len(receiver.about("filled")) == len(receiver.about("new settings need attention")) == 1


def test_addresses_are_parted_only_before_a_scheme():
    text = " mailto://a:b@host?to=c@d.org,e@f.org, json://host/x\r\ntgram://1/2;json://host/x,"
    assert split_addresses(text) == ["mailto://a:b@host?to=c@d.org,e@f.org", "json://host/x", "tgram://1/2"]
