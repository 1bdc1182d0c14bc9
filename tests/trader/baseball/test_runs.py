"""Totals and run lines in the real tick, on synthetic games and prices, but for the last test."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace

from markets.contract import Contract
from markets.kalshi.baseball_tickers import read_ticker
from markets.kalshi.replies import Market
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from sports.baseball.records import Fixture, Weather
from strategy.accounting import entries
from strategy.forecast import Layer
from tests.ballgames import finished, matchup
from tests.rig import CLUBS, FEES, SHARD, Rig, book
from tests.season2026 import played
from trader.baseball.archive import store
from trader.baseball.model_states import States
from trader.baseball.runs import Spread, Total
from trader.plugins.contracts import Schedule
from trader.reporting.slate import SLATE
from trader.simulator.game_generator import Nine, Player, play
from trader.simulator.runs import lines
from wire.clock import ManualClock

CENT = Decimal("0.01")


def bet(rig, family):
    return next(bet for bet in SLATE.get(rig.daemon.database).games[-1].bets if bet.family == family)


def list_strike(rig, game, runs, ask, club=""):
    series = "KXMLBSPREAD" if club else "KXMLBTOTAL"
    event = f"{series}-{game.kalshi_code}"
    contract = Contract(
        ticker=f"{event}-{club}{runs}", event=event, series=series, shard=SHARD, fees=FEES,
        strike=runs - Decimal("0.5"), strike_type="greater",
    )  # fmt: skip
    rig.exchange.list_contract(contract, book(Decimal(ask) - CENT, Decimal(ask)))
    return contract.ticker


def offer(rig, game, discounts):
    """List strikes, by club and runs, each with its ask so far below the model's chance."""
    tickers = {(club, runs): list_strike(rig, game, runs, "0.99", club) for club, runs in discounts}
    rig.tick(minutes=5)
    chances = {line.ticker: line.chance for family in ("total", "spread") for line in bet(rig, family).lines}
    for strike, ticker in tickers.items():
        ask = round(chances[ticker] - Decimal(discounts[strike]), 2)
        rig.quote(ticker, ask - CENT, ask)
    return tickers


def test_each_ladder_trades_on_paper_at_once_on_its_best_strike_alone_and_settles(rig):
    game = rig.game(p=0.5, clubs=("BOS", "NYY")).game
    discounts = {("", 8): "0.09", ("", 9): "0.14", ("", 10): "-0.09", ("NYY", 2): "0.09", ("BOS", 2): "-0.14"}
    tickers = offer(rig, game, discounts)
    assert not rig.tick().failures
    over, visitors = tickers["", 9], tickers["BOS", 2]
    for portfolio in ("paper/unproven", "paper/loose", "paper/shadow"):
        assert {ticker: count > 0 for ticker, count in rig.held(portfolio).items()} == {
            over: True,
            visitors: False,
        }
    assert {bet(rig, family).decisions["live"].reason for family in ("total", "spread")} == {
        Reason.GATE_CLOSED
    }
    assert not rig.exchange.orders
    assert sum(bet(rig, "total").distributions[0].pmf) == pytest.approx(1, abs=0.01)

    held = rig.held("paper/loose")
    for ticker in held:
        rig.quote(ticker, "0.02", "0.98")
    rig.tick()
    assert rig.held("paper/loose") == held
    assert bet(rig, "spread").decisions["paper/loose"].reason is Reason.OTHER_SIDE

    game.begin()
    game.finish(5, 4)
    rig.exchange.settle(over, 1)
    rig.exchange.settle(visitors, 0)
    rig.tick(hours=11)
    paper = rig.verify().portfolios["paper/unproven"]
    assert not paper.open and paper.cash > paper.allotted


def test_winner_total_and_run_line_share_one_games_cap(rig):
    rig.restart(trader_bankroll=1000)
    listed = rig.game(p=0.65, clubs=("BOS", "NYY"))
    offer(rig, listed.game, {("", 8): "0.14", ("NYY", 2): "0.13"})
    rig.tick()
    positions = rig.portfolio("paper/loose").open
    assert [position.ticker.partition("-")[0] for position in positions] == ["KXMLBGAME", "KXMLBTOTAL"]
    assert 99 < sum(position.outlay for position in positions) <= 100
    assert bet(rig, "spread").decisions["paper/loose"].reason is Reason.GAME_CAP


@pytest.mark.parametrize(("discount", "bought"), [("0.0625", False), ("0.0725", True), ("-0.0825", True)])
def test_over_needs_no_more_edge_than_an_under(rig, discount, bought):
    """The fee is 1.75 points, and buying NO also pays the spread of 1."""
    offer(rig, rig.game(p=0.5, clubs=("BOS", "NYY")).game, {("", 9): discount})
    rig.tick()
    assert bool(rig.held("paper/unproven")) is bought


def test_game_without_a_starter_is_not_priced(rig):
    game = rig.game(clubs=("BOS", "NYY")).game
    list_strike(rig, game, 9, "0.40")
    game.name_starter("BOS", None)
    rig.tick()
    assert bet(rig, "total").skip is bet(rig, "spread").skip is Reason.NO_STARTER


@pytest.mark.slow
def test_real_money_follows_only_for_the_family_whose_forward_record_beat_the_close():
    """For a week the market thinks five runs a coin toss, and every game has nine."""
    with Rig(over_http=False) as rig:
        for day in range(7):
            assert not rig.entries(entries.Verdict)
            start = rig.clock.now() + timedelta(minutes=20)
            games = [rig.league.add(CLUBS[at - 1 - day], home, start) for at, home in enumerate(CLUBS)]
            tickers = [list_strike(rig, game, 5, "0.50") for game in games]
            rig.tick(minutes=5)
            for game, ticker in zip(games, tickers, strict=True):
                game.begin()
                game.finish(4, 5)
                rig.exchange.settle(ticker, 1)
            rig.tick(minutes=0, days=1)
        [verdict] = rig.entries(entries.Verdict)
        assert (verdict.family, verdict.games, verdict.cleared) == ("total", 200, True)
        assert not rig.exchange.orders

        game = rig.game(p=0.5, clubs=("BOS", "NYY")).game
        tickers = offer(rig, game, {("", 9): "0.10", ("NYY", 2): "0.10"})
        rig.tick()
        assert list(rig.exchange.positions) == [tickers["", 9]]
        assert bet(rig, "spread").decisions["live"].reason is Reason.GATE_CLOSED
        rig.assert_agrees_with_exchange()


def test_announcements_move_the_forecast_and_none_is_needed(database):
    family = Total(States(database))

    def forecast(meeting):
        game = Fixture(id="1", sport="", day=meeting.day, start=None, away="BOS", home="NYY", matchup=meeting)
        return family.forecast(game)["total runs"]

    posted = matchup()
    early = replace(posted, away=replace(posted.away, lineup=()))
    assert (forecast(early).layer, forecast(posted).layer) == (Layer.EARLY, Layer.CONFIRMED)
    cold, usual, hot = (
        forecast(replace(posted, weather=Weather(degrees))).chances["over 8.5 runs"]
        for degrees in (45, None, 95)
    )
    assert cold < usual < hot


def test_demos_true_chances_are_how_often_its_contracts_pay():
    def nine(first, talent):
        players = [Player(first + at, "Al Fa", talent, 0, False, 5) for at in range(3)]
        return Nine([players[0]] * 9, players[1], players[2:])

    away, home, random = nine(10, 0.05), nine(20, 0), Random(0)
    sides = (play(away, home, random) for _ in range(1000))
    template = finished(matchup(), 0, 1)
    games = [replace(template, away=visitors, home=hosts) for visitors, hosts in sides]
    for line in lines(matchup(), away, home):
        assert fmean(map(line.pays, games)) == pytest.approx(line.chance, abs=0.04)


@pytest.mark.slow
def test_captured_ladders_link_and_are_priced_near_the_market(shared, database):
    """With the PARTIAL records of 2026 folded in, up to the day of each capture."""
    season, states, gaps = played(shared), States(database), {Total: [], Spread: []}
    for day, suffix in ((date(2026, 8, 7), "_aug07"), (date(2026, 8, 20), "")):
        past = [each.game for each in season if each.game.ended < day]
        store(database, past)
        clock = ManualClock(datetime(2026, 8, day.day, tzinfo=UTC))
        states.advance({game.id for game in past}, clock, clock.now() + timedelta(1))
        games = {
            str(pk): Fixture(
                id=str(pk), sport="baseball", day=game.matchup.day, start=start, away=game.matchup.away.club,
                home=game.matchup.home.club, matchup=game.matchup,
            )
            for pk, start, game, _ in season
        }  # fmt: skip
        for kind, found in gaps.items():
            family, file = kind(states), f"{kind.name}_events_open{suffix}.json"
            events = json.loads((shared / "kalshi" / "captures" / "mlb" / file).read_bytes())["events"]
            markets = [market for event in events for market in event["markets"]]
            contracts = [as_contract(Market.model_validate(market)) for market in markets]
            links = family.link(contracts, Schedule(list(games.values())))
            for market in markets:
                link = links[market["ticker"]]
                assert games[link.game].day == read_ticker(market["ticker"]).game.day
                chance = family.forecast(games[link.game])[link.bet].chances[link.yes]
                found.append(
                    abs(chance - fmean(float(market[f"yes_{top}_dollars"]) for top in ("bid", "ask")))
                )
    assert list(map(len, gaps.values())) == [164, 90]
    assert max(map(fmean, gaps.values())) < 0.03
