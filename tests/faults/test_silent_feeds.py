"""A league's feed that answers, but without the games that Kalshi lists or the results that it paid on."""

from datetime import timedelta
from decimal import Decimal

import pytest

from markets.contract import Contract
from markets.skips import Reason
from strategy.accounting import entries
from tests.receiver import Receiver, tick
from tests.rig import SHARD, book
from tests.trader.simulator import faults
from trader.baseball.archive import GAMES
from trader.reporting.health import read_health
from trader.reporting.tick_report import REPORT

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


def list_event(rig, code, outcome):
    event = f"KXMLBGAME-{code}"
    contract = Contract(ticker=f"{event}-{outcome}", event=event, series="KXMLBGAME", shard=SHARD)
    rig.exchange.list_contract(contract, book("0.48", "0.50"))


@pytest.mark.parametrize("daemon_is_on", [True, False])
@pytest.mark.parametrize("spoiler", SPOILERS)
def test_six_silent_days_fail_the_ticks_and_no_money_moves_until_the_ratings_are_whole(
    direct_rig, spoiler, daemon_is_on
):
    rig = direct_rig
    rig.tick()
    rig.mlb.inject(SPOILERS[spoiler](), *SCHEDULE, times=None)
    for _ in range(6):
        game = rig.game(clubs=("BOS", "NYY"))
        if daemon_is_on:
            report = rig.tick()
            assert report.failures and "Off-season" not in report.why
        rig.clock.sleep(24 * 3600)
        rig.finish(game)
    rig.mlb.heal()
    rig.mlb.inject(SPOILERS[spoiler]("2026-04-17"), *SCHEDULE, times=None)
    game = rig.game(clubs=("BOS", "NYY"))
    for _ in range(3):
        assert "missing_results" in [failure.code for failure in rig.tick(hours=1).failures]
    assert rig.entries(entries.Intent) == []
    rig.mlb.heal()
    rig.restart()
    assert (rig.tick().failures, rig.held()) == ([], {game.home: 5})
    assert len(GAMES.keys(rig.daemon.database)) == 6


def test_paid_game_that_the_league_still_lists_as_to_come_blocks_only_its_clubs(direct_rig):
    rig = direct_rig
    stale = rig.game(0.5, clubs=("BOS", "NYY"))
    rig.exchange.settle(stale.home, Decimal(1))
    rig.clock.sleep(24 * 3600)
    rig.game(clubs=("TB", "NYY"))
    other = rig.game(clubs=("SD", "SF"))
    report = rig.tick()
    assert "BOS at NYY on 2026-04-14" in report.failures[0].message
    assert (report.skips[Reason.STALE_RATINGS], rig.held()) == (1, {other.home: 5})


def test_silence_is_alerted_and_sends_no_heartbeat(direct_rig, monkeypatch, tmp_path):
    rig = direct_rig
    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    receiver = rig.enter_context(Receiver())
    rig.restart(trader_alert_urls=receiver.address, trader_heartbeat_url=receiver.heartbeat)
    game = rig.game()
    rig.mlb.inject(without_days(), *SCHEDULE, times=None)
    assert [tick(rig) for _ in range(3)] == [False] * 3
    (alert,) = receiver.about("ticks are failing")
    assert game.game.kalshi_code in alert
    assert REPORT.get(rig.daemon.database).sports_down == []
    assert read_health(rig.daemon.settings, rig.daemon.database, rig.clock.now()).ticks == "failing"


def test_tickers_in_a_new_form_fail_the_tick(direct_rig):
    rig = direct_rig
    rig.league.add("BOS", "NYY", rig.clock.now() + timedelta(hours=7))
    list_event(rig, "20260414BOSNYY", "NYY")
    assert [failure.code for failure in rig.tick().failures] == ["missing_games"]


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
def test_game_that_is_not_ours_to_price_raises_no_alarm_before_or_after_it_is_played(direct_rig, change):
    rig = direct_rig
    game = rig.game()
    rig.mlb.inject(each_row(change), *SCHEDULE, times=None)
    reports = [rig.tick()]
    rig.finish(game)
    reports += [rig.tick(days=1), rig.tick(days=5)]
    assert ([report.failures for report in reports], rig.exchange.orders) == ([[]] * 3, [])


@pytest.mark.parametrize(
    ("code", "outcome"),
    [("26APR142000ALNL", "AL"), ("26APR15ALHSNYY", "NYY"), ("26MAY011905BOSNYY", "NYY")],
    ids=["all-star", "placeholder", "beyond the schedule"],
)
def test_event_that_no_scheduled_game_should_match_raises_no_alarm(direct_rig, code, outcome):
    direct_rig.game()
    list_event(direct_rig, code, outcome)
    assert [direct_rig.tick().failures for _ in range(2)] == [[], []]


def test_postseason_game_that_was_not_needed_raises_no_alarm(direct_rig):
    rig = direct_rig
    rig.mlb.inject(each_row(lambda row: row.update(gameType="D")), *SCHEDULE, times=None)
    rig.finish(rig.game(clubs=("BOS", "NYY"), hours=-20))
    list_event(rig, "26APR141905BOSNYY", "NYY")
    assert [rig.tick(days=days).failures for days in (0, 1, 5)] == [[]] * 3
