"""The family in the real tick, on synthetic games and prices, but for the last test."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from statistics import fmean

import pytest
from msgspec.structs import replace

from benchmarks.partial_season import played
from markets.contract import Contract
from markets.kalshi.replies import Market
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from sports.baseball.records import Fixture, Result
from strategy.accounting import entries
from tests.ballgames import batting
from tests.promotion import enter_forward_record
from tests.sandbox import FEES, SHARD, book
from trader.baseball.archive import store
from trader.baseball.model_states import States
from trader.baseball.strikeouts import Strikeouts
from trader.engine.slate import SLATE
from trader.plugins.contracts import Schedule
from wire.clock import ManualClock

BET = "José Peña (NYY) strikeouts"


def ladder(sandbox):
    return next(bet for bet in SLATE.get(sandbox.daemon.database).games[-1].bets if bet.name == BET)


def chance(sandbox, count):
    return Decimal(1 - sum(ladder(sandbox).distributions[0].pmf[:count]))


def name_starter(sandbox, hours=7):
    """A game whose winner is fairly priced."""
    game = sandbox.game(p=0.5, hours=hours, clubs=("BOS", "NYY")).game
    sandbox.league.names[game.matchup.home.starter] = "José Peña"
    return game


def list_ladder(sandbox, discounts):
    """Each strike's ask is so far below the model's chance. Gives the game and the tickers."""
    game = name_starter(sandbox)
    sandbox.tick()
    event, tickers = f"KXMLBKS-{game.kalshi_code}", {}
    for count, discount in discounts.items():
        ask = round(chance(sandbox, count) - Decimal(discount), 2)
        tickers[count] = f"{event}-NYYJPENA45-{count}"
        contract = Contract(
            ticker=tickers[count], event=event, series="KXMLBKS", shard=SHARD, fees=FEES,
            label=f"Jose Pena: {count}+", strike=count - Decimal("0.5"), strike_type="structured",
        )  # fmt: skip
        sandbox.exchange.list_contract(contract, book(ask - Decimal("0.01"), ask))
    return game, tickers


def test_ladder_trades_on_paper_at_once_on_its_best_strike_alone_and_settles(sandbox):
    game, tickers = list_ladder(sandbox, {3: "0.09", 4: "0.14", 5: "0.09"})
    sandbox.tick()
    assert not sandbox.tick().failures
    for portfolio in ("paper/unproven", "paper/loose", "paper/shadow"):
        assert list(sandbox.held(portfolio)) == [tickers[4]]
    assert ladder(sandbox).decisions["live"].reason is Reason.GATE_CLOSED
    assert not sandbox.exchange.orders
    assert [line.outcome for line in ladder(sandbox).lines] == [f"José Peña {n}+ strikeouts" for n in tickers]

    held = sandbox.held("paper/unproven")
    sandbox.quote(tickers[4], "0.02", "0.98")
    sandbox.tick()
    assert sandbox.held("paper/unproven") == held
    assert ladder(sandbox).decisions["paper/unproven"].reason is Reason.OTHER_SIDE

    game.begin()
    game.finish(1, 2)
    sandbox.exchange.settle(tickers[4], 1)
    sandbox.tick(hours=11)
    paper = sandbox.verify().portfolios["paper/unproven"]
    assert not paper.open and paper.cash > paper.allotted


@pytest.mark.parametrize("same_model", [True, False])
def test_live_order_needs_this_models_gate_and_a_newcomer_gets_half_the_stake(sandbox, same_model):
    _, tickers = list_ladder(sandbox, {4: "0.10"})
    family = next(family for family in sandbox.daemon.sports[0].families if family.name == "strikeouts")
    enter_forward_record(sandbox.daemon, family.name, family.model if same_model else "old")
    sandbox.tick()
    paper = "paper/strict" if same_model else "paper/unproven"
    [order] = sandbox.orders(paper)
    kelly = (order.probability - order.cost) / (1 - order.cost)
    half = int(kelly / 4 / 2 * 100 / order.cost)
    assert sandbox.held(paper) == {tickers[4]: half}
    assert sandbox.exchange.positions == ({tickers[4]: half} if same_model else {})


def test_scratched_starters_ladder_is_not_priced_as_his_replacements(sandbox):
    game, _ = list_ladder(sandbox, {4: "0.10"})
    game.name_starter("NYY", 9_000_999)
    sandbox.league.names[9_000_999] = "Juan Peña"
    sandbox.tick()
    assert not sandbox.entries(entries.Intent)
    assert list(SLATE.get(sandbox.daemon.database).unlinked.values()) == [Reason.NOT_THE_STARTER]


def test_finished_game_moves_the_next_forecast_and_is_remembered_after_a_restart(sandbox):
    game, later = name_starter(sandbox), name_starter(sandbox, hours=5 * 24)
    sandbox.tick()
    before = chance(sandbox, 5)
    away = replace(later.matchup.away, lineup=tuple(range(1, 10)))
    game.begin()
    game.finish(batting(away, game.matchup.home, [Result.STRIKEOUT, Result.OUT] * 12, 0), 3)
    sandbox.tick(hours=12)
    after = chance(sandbox, 5)
    sandbox.restart()
    sandbox.tick()
    assert before + Decimal("0.1") < after == chance(sandbox, 5)


@pytest.mark.slow
def test_captured_ladders_link_and_are_priced_near_the_market(shared, database):
    """With the PARTIAL records of 2026 applied."""
    day = date(2026, 8, 15)
    capture = json.loads((shared / "kalshi" / "captures" / "mlb" / "ks_events_open.json").read_bytes())
    markets = [market for event in capture["events"] for market in event["markets"]]
    past = [each.game for each in played(shared) if each.game.ended < day]
    store(database, past)
    states, clock = States(database), ManualClock(datetime(2026, 8, 15, tzinfo=UTC))
    states.advance({game.id for game in past}, clock, clock.now() + timedelta(1))
    games = {
        str(pk): Fixture(
            id=str(pk), sport="baseball", day=day, start=start, away=game.matchup.away.club,
            home=game.matchup.home.club, matchup=game.matchup, names=names,
        )
        for pk, start, game, names in played(shared)
        if game.matchup.day == day
    }  # fmt: skip
    family = Strikeouts(states)
    contracts = [as_contract(Market.model_validate(market)) for market in markets]
    links, gaps = family.link(contracts, Schedule(list(games.values()))), []
    for market in markets:
        link = links[market["ticker"]]
        assert link.bet.startswith(market["yes_sub_title"].partition(":")[0])
        chance = family.forecast(games[link.game])[link.bet].chances[link.yes]
        gaps.append(abs(chance - (float(market["yes_bid_dollars"]) + float(market["yes_ask_dollars"])) / 2))
    assert len({link.bet for link in links.values()}) == 7
    assert fmean(gaps) < 0.04
