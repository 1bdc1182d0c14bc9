"""On synthetic ledgers, and on worked numbers."""

from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal as D
from statistics import fmean

import numpy as np
import pytest

from benchmarks.million import generate
from db.database import Database
from db.ledger import read_entries, verify_stored
from strategy.accounting import entries
from tests.trader.web.visitor import trade_a_little
from trader.reporting import parlays, performance, skill
from trader.reporting.bets import every_position
from trader.reporting.history import SettledHistory
from trader.reporting.rows import MILLION, RESULT
from trader.risk.promotion import forward_records

START = datetime(2026, 5, 4, tzinfo=UTC)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('figures') / 'ledger.db'}")) as database:
        generate(database, 3000)
        yield SettledHistory(database).catch_up()


def results(profits, **columns):
    """Bets of $1, on a game and a day each unless told otherwise."""
    rows = np.zeros(len(profits), RESULT)
    rows["id"] = rows["game"] = np.arange(len(profits))
    rows["settled"] = START.timestamp() + 86_400 * (rows["id"] + 1)
    rows["stake"], rows["count"], rows["close"], rows["day"] = MILLION, 2, np.nan, START.toordinal()
    rows["profit"] = np.array(profits) * MILLION
    for name, values in columns.items():
        rows[name] = values
    return rows


def deposit(amount, days=0):
    return entries.Deposit(portfolio="strict", amount=D(amount), at=START + timedelta(days=days))


def test_record_is_what_its_positions_add_up_to_and_its_profit_is_the_audits(history):
    audit = verify_stored(history.database)
    for found in performance.performances(history):
        held = [
            p for key, p in every_position(history.database) if key == found.key and p.status == "settled"
        ]
        staked, closed = sum(p.outlay for p in held), [p for p in held if p.close is not None]
        assert found.record.profit == audit.portfolios[found.key].profit
        assert found.curve.points[-1][1] == audit.portfolios[found.key].equity
        assert (found.record.bets, found.record.staked) == (len(held), staked)
        assert found.record.returned.value == pytest.approx(float(sum(p.profit for p in held) / staked))
        net = fmean(p.close - p.outlay / p.bought for p in closed)
        fees = fmean(p.fees / p.bought for p in closed)
        assert found.record.net_closing_value.value == pytest.approx(net)
        assert found.record.closing_value.value == pytest.approx(net + fees)


def test_brier_scores_and_promotions_are_those_that_the_tick_judges(history):
    records = forward_records(history.database, {name: f"synthetic {name}" for name in ("winner", "total")})
    gates = {gate.family: gate for gate in skill.promotions(history)}
    for family, record in records.items():
        scores = skill.scores(history, family)
        assert scores.difference.value == pytest.approx(fmean(record)) == scores.model - scores.market
        assert gates[family].games == scores.games == len(record)
        assert sum(each.contracts for each in scores.calibration) == scores.contracts
    # This winner is not the shipped model, so it has a gate like any other.
    assert {gates["winner"].standing, gates["total"].standing} == {"Paper only: not judged yet"}


def test_edge_buckets_hold_every_settled_bet_under_what_it_claimed(history):
    intents = {entry.seq: entry for entry in read_entries(history.database, entries.Intent)}
    settled = [intents[entry.position] for entry in read_entries(history.database, entries.Settlement)]
    own = [intent for intent in settled if (intent.portfolio, intent.family) == ("shadow", "total")]
    edges = skill.edges(history, "paper/shadow", "total")
    assert [sum(bucket.bets for bucket in each) for each in (edges.by_claim, edges.by_week)] == [len(own)] * 2
    assert edges.by_claim[0].bets == sum(intent.edge < D("0.02") for intent in own)
    assert 0 <= edges.by_claim[0].claimed < 0.02 <= edges.by_claim[1].claimed
    assert [bucket.label for bucket in edges.by_week] == ["29 Mar"]
    assert [bucket.label for bucket in edges.closing_value_by_hours] == ["6\N{EN DASH}12"]


def test_figures_kept_up_to_date_equal_those_read_afresh(direct_sandbox):
    kept = SettledHistory(direct_sandbox.daemon.database)
    for _ in range(2):
        trade_a_little(direct_sandbox)
        fresh = SettledHistory(direct_sandbox.daemon.database).catch_up()
        assert performance.performances(kept.catch_up()) == performance.performances(fresh)
        assert skill.scores(kept, "winner") == skill.scores(fresh, "winner")
    assert len(kept.results("live")) == 4


@pytest.mark.slow
def test_another_ledger_put_in_its_place_is_read_afresh(direct_sandbox, history):
    trade_a_little(direct_sandbox)
    kept = SettledHistory(direct_sandbox.daemon.database).catch_up()
    kept.database = history.database
    assert performance.performances(kept.catch_up()) == performance.performances(history)


def test_deposits_and_withdrawals_move_equity_but_are_no_drawdown_or_recovery():
    curve = performance._curve(
        results([20, -30, 0]), [deposit(100), deposit(-50, days=0.5), deposit(500, days=2.5)]
    )
    assert [amount for _, amount in curve.points] == [100, 50, 70, 40, 540, 540]
    assert curve.worst_drawdown == pytest.approx(30 / 70)
    assert curve.drawdown == pytest.approx(30 / 570)


def test_long_curve_is_thinned_but_keeps_its_extremes():
    profits = np.random.default_rng(0).choice([-1, 1], 5000)
    amounts = [amount for _, amount in performance._curve(results(profits), [deposit(1000)]).points]
    equity = (1000 + profits.cumsum()).tolist()
    assert len(amounts) <= 402
    assert (min(amounts), max(amounts)) == (min(equity), max(equity))


@pytest.mark.parametrize(
    ("rows", "answer"),
    [
        (results([]), "No evidence yet"),
        (results([1] * 29), "Too early to say"),
        (results([1] * 60, game=np.arange(60) % 3), "Too early to say"),
        (results([1] * 22 + [-1] * 18), "It could be luck"),
        (results([1] * 32 + [-1] * 8), "Ahead of luck, so far"),
        (results([1] * 8 + [-1] * 32), "Worse than bad luck"),
    ],
)
def test_luck_is_judged_by_games_and_only_with_enough_of_them(rows, answer):
    assert performance.weigh_luck(performance.record(rows))[0] == answer


def test_parlays_pair_bets_of_one_day_on_different_games():
    day = START.toordinal()
    rows = results([1, 0.5, -1, 1, 1], game=[1, 2, 3, 1, 4], day=[day] * 4 + [day + 1])
    # The legs pay 2, 1.5, 0 and 2. Of five pairs, two pay 3 and three pay nothing.
    assert parlays._days(rows) == [parlays.ParlayDay(date(2026, 5, 4), 4, 5, 2, D(1), D("1.25"))]


def test_live_and_paper_parlays_are_kept_apart(history):
    assert [report.mode for report in parlays.parlays(history)] == ["live", "paper"]
