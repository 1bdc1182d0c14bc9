"""Totals and run lines in the real tick, on synthetic games and prices, but for the last test."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from statistics import fmean

import pytest
from msgspec.structs import replace

from benchmarks.partial_season import played
from markets.contract import Contract
from markets.kalshi.baseball_tickers import read_ticker
from markets.kalshi.replies import Market
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from sports.baseball.records import Fixture, Weather
from strategy.accounting import entries
from strategy.forecast import Layer
from tests.ballgames import matchup
from tests.sandbox import CLUBS, FEES, SHARD, Sandbox, book
from trader.baseball.archive import store
from trader.baseball.model_states import RATINGS, States
from trader.baseball.runs import Spread, Total
from trader.engine.slate import SLATE
from trader.plugins.contracts import Schedule
from wire.clock import ManualClock

CENT = Decimal("0.01")


def bet(sandbox, family):
    return next(bet for bet in SLATE.get(sandbox.daemon.database).games[-1].bets if bet.family == family)


def list_strike(sandbox, game, runs, ask, club=""):
    series = "KXMLBSPREAD" if club else "KXMLBTOTAL"
    event = f"{series}-{game.kalshi_code}"
    contract = Contract(
        ticker=f"{event}-{club}{runs}", event=event, series=series, shard=SHARD, fees=FEES,
        strike=runs - Decimal("0.5"), strike_type="greater",
    )  # fmt: skip
    sandbox.exchange.list_contract(contract, book(Decimal(ask) - CENT, Decimal(ask)))
    return contract.ticker


def offer(sandbox, game, discounts):
    """List strikes, by club and runs, each with its ask so far below the model's chance."""
    tickers = {(club, runs): list_strike(sandbox, game, runs, "0.99", club) for club, runs in discounts}
    sandbox.tick(minutes=5)
    chances = {
        line.ticker: line.chance for family in ("total", "spread") for line in bet(sandbox, family).lines
    }
    for strike, ticker in tickers.items():
        ask = round(chances[ticker] - Decimal(discounts[strike]), 2)
        sandbox.quote(ticker, ask - CENT, ask)
    return tickers


def test_each_ladder_trades_on_paper_at_once_on_its_best_strike_alone_and_settles(sandbox):
    game = sandbox.game(p=0.5, clubs=("BOS", "NYY")).game
    discounts = {("", 8): "0.09", ("", 9): "0.14", ("", 10): "-0.09", ("NYY", 2): "0.09", ("BOS", 2): "-0.14"}
    tickers = offer(sandbox, game, discounts)
    assert not sandbox.tick().failures
    over, visitors = tickers["", 9], tickers["BOS", 2]
    for portfolio in ("paper/unproven", "paper/loose", "paper/shadow"):
        assert {ticker: count > 0 for ticker, count in sandbox.held(portfolio).items()} == {
            over: True,
            visitors: False,
        }
    assert {bet(sandbox, family).decisions["live"].reason for family in ("total", "spread")} == {
        Reason.GATE_CLOSED
    }
    assert not sandbox.exchange.orders
    assert sandbox.tick().why.endswith(
        "Refused 2 other bets: this family has not been promoted to real money (spread, total)."
    )
    assert sum(bet(sandbox, "total").distributions[0].pmf) == pytest.approx(1, abs=0.01)

    held = sandbox.held("paper/loose")
    for ticker in held:
        sandbox.quote(ticker, "0.02", "0.98")
    sandbox.tick()
    assert sandbox.held("paper/loose") == held
    assert bet(sandbox, "spread").decisions["paper/loose"].reason is Reason.OTHER_SIDE

    game.begin()
    game.finish(5, 4)
    sandbox.exchange.settle(over, 1)
    sandbox.exchange.settle(visitors, 0)
    sandbox.tick(hours=11)
    paper = sandbox.verify().portfolios["paper/unproven"]
    assert not paper.open and paper.cash > paper.allotted


def test_winner_total_and_run_line_share_one_games_cap(sandbox):
    sandbox.restart(trader_bankroll=1000)
    listed = sandbox.game(p=0.65, clubs=("BOS", "NYY"))
    offer(sandbox, listed.game, {("", 8): "0.14", ("NYY", 2): "0.13"})
    sandbox.tick()
    positions = sandbox.portfolio("paper/loose").open
    assert [position.ticker.partition("-")[0] for position in positions] == ["KXMLBGAME", "KXMLBTOTAL"]
    assert 99 < sum(position.outlay for position in positions) <= 100
    assert bet(sandbox, "spread").decisions["paper/loose"].reason is Reason.GAME_CAP


@pytest.mark.parametrize(("discount", "bought"), [("0.0625", False), ("0.0725", True), ("-0.0825", True)])
def test_over_needs_no_more_edge_than_an_under(sandbox, discount, bought):
    """The fee is 1.75 points, and buying NO also pays the spread of 1."""
    offer(sandbox, sandbox.game(p=0.5, clubs=("BOS", "NYY")).game, {("", 9): discount})
    sandbox.tick()
    assert bool(sandbox.held("paper/unproven")) is bought


def test_game_without_a_starter_is_not_priced(sandbox):
    game = sandbox.game(clubs=("BOS", "NYY")).game
    list_strike(sandbox, game, 9, "0.40")
    game.name_starter("BOS", None)
    sandbox.tick()
    assert bet(sandbox, "total").skip is bet(sandbox, "spread").skip is Reason.NO_STARTER


@pytest.mark.slow
def test_real_money_follows_only_for_the_family_whose_forward_record_beat_the_close():
    """For a week the market thinks five runs a coin toss, and every game has nine."""
    with Sandbox(over_http=False) as sandbox:
        for day in range(7):
            assert not sandbox.entries(entries.Verdict)
            start = sandbox.clock.now() + timedelta(minutes=20)
            games = [sandbox.league.add(CLUBS[at - 1 - day], home, start) for at, home in enumerate(CLUBS)]
            tickers = [list_strike(sandbox, game, 5, "0.50") for game in games]
            sandbox.tick(minutes=5)
            for game, ticker in zip(games, tickers, strict=True):
                game.begin()
                game.finish(4, 5)
                sandbox.exchange.settle(ticker, 1)
            sandbox.tick(minutes=0, days=1)
        [verdict] = sandbox.entries(entries.Verdict)
        assert (verdict.family, verdict.games, verdict.cleared) == ("total", 200, True)
        assert not sandbox.exchange.orders

        game = sandbox.game(p=0.5, clubs=("BOS", "NYY")).game
        tickers = offer(sandbox, game, {("", 9): "0.10", ("NYY", 2): "0.10"})
        sandbox.tick()
        assert list(sandbox.exchange.positions) == [tickers["", 9]]
        assert bet(sandbox, "spread").decisions["live"].reason is Reason.GATE_CLOSED
        sandbox.assert_agrees_with_exchange()


def test_announcements_move_the_forecast_and_none_is_needed(database):
    family = Total(states := States(database))

    def forecast(meeting):
        game = Fixture(id="1", sport="", day=meeting.day, start=None, away="BOS", home="NYY", matchup=meeting)
        return family.forecast(game)["total runs"]

    posted = matchup(day=states[RATINGS].through)
    early = replace(posted, away=replace(posted.away, lineup=()))
    assert (forecast(early).layer, forecast(posted).layer) == (Layer.EARLY, Layer.CONFIRMED)
    cold, usual, hot = (
        forecast(replace(posted, weather=Weather(degrees))).chances["over 8.5 runs"]
        for degrees in (45, None, 95)
    )
    assert cold < usual < hot


@pytest.mark.slow
def test_captured_ladders_link_and_are_priced_near_the_market(shared, database):
    """With the PARTIAL records of 2026 applied, up to the day of each capture."""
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
