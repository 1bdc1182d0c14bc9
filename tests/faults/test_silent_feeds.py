"""A league's feed that answers, but without the games that Kalshi lists or the results that it paid on."""

from datetime import timedelta
from decimal import Decimal

import pytest

from markets.contract import Contract
from markets.skips import Reason
from strategy.accounting import entries
from tests.receiver import Receiver, tick
from tests.sandbox import SHARD, book
from tests.trader.simulator import faults
from trader.baseball.archive import GAMES
from trader.engine.tick_report import REPORT
from trader.reporting.health import read_health

SCHEDULE = ("GET", "/schedule")


def each_row(change, before="9999"):
    def edit(reply):
        for day in reply["dates"]:
            for row in day["games"] if day["date"] < before else ():
                change(row)

    return faults.rewrite(edit)


def without_days(before="9999"):
    return faults.rewrite(
        lambda reply: reply.update(dates=[d for d in reply["dates"] if d["date"] >= before])
    )


SPOILERS = {
    "nothing listed": without_days,
    "field renamed": lambda *day: each_row(lambda row: row.update(sides=row.pop("teams")), *day),
    "type renamed": lambda *day: each_row(lambda row: row.update(gameType="REG"), *day),
    "status renamed": lambda *day: each_row(lambda row: row["status"].update(codedGameState="?"), *day),
}


def list_event(sandbox, code, outcome):
    event = f"KXMLBGAME-{code}"
    contract = Contract(ticker=f"{event}-{outcome}", event=event, series="KXMLBGAME", shard=SHARD)
    sandbox.exchange.list_contract(contract, book("0.48", "0.50"))


@pytest.mark.parametrize("daemon_is_on", [True, False])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_six_silent_days_fail_the_ticks_and_no_money_moves_until_the_ratings_are_whole(
    direct_sandbox, spoiler, daemon_is_on
):
    sandbox = direct_sandbox
    sandbox.tick()
    sandbox.mlb.inject(SPOILERS[spoiler](), *SCHEDULE, times=None)
    for _ in range(6):
        game = sandbox.game(clubs=("BOS", "NYY"))
        if daemon_is_on:
            report = sandbox.tick()
            assert report.failures and "Off-season" not in report.why
        sandbox.clock.sleep(24 * 3600)
        sandbox.finish(game)
    sandbox.mlb.heal()
    sandbox.mlb.inject(SPOILERS[spoiler]("2026-04-17"), *SCHEDULE, times=None)
    game = sandbox.game(clubs=("BOS", "NYY"))
    for _ in range(3):
        assert "missing_results" in [failure.code for failure in sandbox.tick(hours=1).failures]
    assert sandbox.entries(entries.Intent) == []
    sandbox.mlb.heal()
    sandbox.restart()
    assert (sandbox.tick().failures, sandbox.held()) == ([], {game.home: 5})
    assert len(GAMES.keys(sandbox.daemon.database)) == 6


def test_paid_game_that_the_league_still_lists_as_to_come_blocks_only_its_clubs(direct_sandbox):
    sandbox = direct_sandbox
    stale = sandbox.game(0.5, clubs=("BOS", "NYY"))
    sandbox.exchange.settle(stale.home, Decimal(1))
    sandbox.clock.sleep(24 * 3600)
    sandbox.game(clubs=("TB", "NYY"))
    other = sandbox.game(clubs=("SD", "SF"))
    report = sandbox.tick()
    assert "BOS at NYY on 2026-04-14" in report.failures[0].message
    assert (report.skips[Reason.STALE_RATINGS], sandbox.held()) == (1, {other.home: 5})


def test_silence_is_alerted_and_sends_no_heartbeat(direct_sandbox, monkeypatch, tmp_path):
    sandbox = direct_sandbox
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address, trader_heartbeat_url=receiver.heartbeat)
    game = sandbox.game()
    sandbox.mlb.inject(without_days(), *SCHEDULE, times=None)
    assert [tick(sandbox) for _ in range(3)] == [False] * 3
    (alert,) = receiver.about("ticks are failing")
    assert game.game.kalshi_code in alert
    assert REPORT.get(sandbox.daemon.database).sports_down == []
    assert (
        read_health(sandbox.daemon.settings, sandbox.daemon.database, sandbox.clock.now()).ticks == "failing"
    )


def test_tickers_in_a_new_form_fail_the_tick(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.league.add("BOS", "NYY", sandbox.clock.now() + timedelta(hours=7))
    list_event(sandbox, "20260414BOSNYY", "NYY")
    assert [failure.code for failure in sandbox.tick().failures] == ["missing_games"]


@pytest.mark.parametrize(
    "change",
    [
        lambda row: row.update(gameType="S"),
        lambda row: row.update(gameType="E"),
        lambda row: (row.update(gameType="D"), row["teams"]["away"]["team"].update(id=5513)),
        lambda row: row["teams"]["home"].pop("probablePitcher"),
    ],
    ids=["spring", "exhibition", "placeholder", "no starter"],
)
def test_game_that_is_not_ours_to_price_raises_no_alarm_before_or_after_it_is_played(direct_sandbox, change):
    sandbox = direct_sandbox
    game = sandbox.game()
    sandbox.mlb.inject(each_row(change), *SCHEDULE, times=None)
    reports = [sandbox.tick()]
    sandbox.finish(game)
    reports += [sandbox.tick(days=1), sandbox.tick(days=5)]
    assert ([report.failures for report in reports], sandbox.exchange.orders) == ([[]] * 3, [])


@pytest.mark.parametrize(
    ("code", "outcome"),
    [("26APR142000ALNL", "AL"), ("26APR15ALHSNYY", "NYY"), ("26MAY011905BOSNYY", "NYY")],
    ids=["all-star", "placeholder", "beyond the schedule"],
)
def test_event_that_no_scheduled_game_should_match_raises_no_alarm(direct_sandbox, code, outcome):
    direct_sandbox.game()
    list_event(direct_sandbox, code, outcome)
    assert [direct_sandbox.tick().failures for _ in range(2)] == [[], []]


def test_postseason_game_that_was_not_needed_raises_no_alarm(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.mlb.inject(each_row(lambda row: row.update(gameType="D")), *SCHEDULE, times=None)
    sandbox.finish(sandbox.game(clubs=("BOS", "NYY"), hours=-20))
    list_event(sandbox, "26APR141905BOSNYY", "NYY")
    assert [sandbox.tick(days=days).failures for days in (0, 1, 5)] == [[]] * 3
