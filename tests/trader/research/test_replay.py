"""Replay and timing, on synthetic games and quotes. The model gives the home club 60%."""

import csv
import json
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest

from strategy.forecast import Layer
from strategy.rule.limits import Exposure
from tests.trader.research.toy import Toy, game
from trader.baseball.archive import store
from trader.research import replay, screen

SPAN = "--from 2026-04-01 --to 2026-12-01"
LOST = {"away_runs": 9}


def start(played):
    return datetime(*played.matchup.day.timetuple()[:3], 23, 5, tzinfo=UTC)


def ticker(played, club="NYY"):
    return f"KXMLBGAME-{played.matchup.day:%y%b%d}1905BOSNYY-{club}".upper()


def quote(played, minutes_before, bid, ask, size="", club="NYY"):
    at = start(played) - timedelta(minutes=minutes_before)
    return f"{at},{ticker(played, club)},{bid},{ask},{size},{size}\n"


@pytest.fixture
def load(trader, database):
    def run(games, *rows):
        store(database, games)
        results = "".join(
            f"{ticker(each, club)},{'yes' if runs > against else 'no'}\n"
            for each in games
            for club, runs, against in (
                ("NYY", each.home.runs, each.away.runs),
                ("BOS", each.away.runs, each.home.runs),
            )
        )
        assert trader("data import markets m.csv", m="ticker,result\n" + results).code == 0
        header = "replay_at,ticker,yes_bid,yes_ask,yes_bid_size,yes_ask_size\n"
        assert trader("data import quotes q.csv", q=header + "".join(rows)).code == 0

    return run


@pytest.fixture
def bets(trader):
    def run(options="--portfolio strict"):
        assert trader(f"research replay {SPAN} {options} --out bets.csv").code == 0
        return list(csv.DictReader(Path("bets.csv").read_text().splitlines()))

    return run


def test_signal_is_sized_by_quarter_kelly_charged_the_fee_and_settled(load, bets):
    won, lost = game(0), game(1, **LOST)
    load([won, lost], quote(won, 120, 0.49, 0.50), quote(won, 20, 0.54, 0.56), quote(lost, 120, 0.49, 0.50))
    # 0.25 x (0.6 - 0.5175) / (1 - 0.5175) x $100 / 0.5175 is 8.26 contracts.
    figures = [[Decimal(bet[name] or -1) for name in ("count", "cost", "close", "equity")] for bet in bets()]
    assert figures == [
        [8, Decimal("4.14"), Decimal("0.55"), Decimal("103.86")],
        [8, Decimal("4.14"), -1, Decimal("99.72")],
    ]


def test_report_gives_drawdown_edges_and_what_was_left_out(load, trader):
    won, lost = game(0), game(1, **LOST)
    rows = [quote(won, 120, 0.49, 0.50), quote(lost, 120, 0.49, 0.50), quote(won, 5, 0.3, 0.31)]
    load([won, lost], *rows, "2026-04-01T20:00Z,KXMLBGAME-26APR011905TBTOR-TB,0.4,0.41,,\n")
    ran = trader(f"research replay {SPAN} --plot equity.png")
    assert ran.row("strict") == ["strict", "2", "$8.28", "$99.72", "4.0%", "-3.4 [too few]*"]
    assert ran.row("2026-04")[1] == "$99.72"
    assert ran.row("the entry window has closed")[1] == ran.row("its market is not in the archive")[1] == "1"
    assert Path("equity.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("losses", "lucky"), [(0, False), (6, True)])
def test_return_is_starred_when_its_interval_covers_zero(load, trader, losses, lucky):
    games = [game(day, **(LOST if day < losses else {})) for day in range(12)]
    load(games, *(quote(played, 120, 0.49, 0.50) for played in games))
    assert trader(f"research replay {SPAN} --portfolio shadow").row("shadow")[-1].endswith("*") is lucky


def test_each_portfolio_follows_its_own_rule(load, bets):
    load([played := game(0)], quote(played, 120, 0.54, 0.55))
    assert {bet["portfolio"]: bet["count"] for bet in bets("")} == {"loose": "3", "shadow": "17"}


def test_quote_that_a_bet_was_placed_on_is_not_its_close(load, bets):
    load([played := game(0)], quote(played, 20, 0.49, 0.50))
    assert [bet["close"] for bet in bets()] == [""]


def test_quotes_days_ahead_inside_the_cut_off_or_after_the_start_are_never_traded(load, trader):
    load([played := game(0)], *(quote(played, minutes, 0.49, 0.50) for minutes in (49 * 60, 9, -30)))
    ran = trader(f"research replay {SPAN} --quotes q.csv")
    assert ran.row("shadow")[1] == "0"
    assert "Left out: 3 of 3 quotes" in ran.out


def test_displayed_size_is_bought_once_and_the_rest_expires(load, bets):
    load([played := game(0)], *(quote(played, minutes, 0.49, 0.50, size=3) for minutes in (120, 60)))
    assert [Decimal(bet["count"]) for bet in bets()] == [3]


def test_other_clubs_market_is_the_same_bet(load, bets):
    load([played := game(0)], quote(played, 120, 0.49, 0.50), quote(played, 120, 0.51, 0.52, club="BOS"))
    assert [(bet["ticker"][-3:], bet["side"]) for bet in bets()] == [("BOS", "no")]


def test_operators_protocol_and_bankroll_are_used(load, bets, monkeypatch):
    load([played := game(0)], quote(played, 120, 0.49, 0.50))
    monkeypatch.setenv("TRADER_PROTOCOL", "kelly_fraction = 0.125")
    monkeypatch.setenv("TRADER_BANKROLL", "1000")
    assert [Decimal(bet["count"]) for bet in bets()] == [41]


@pytest.mark.parametrize(
    ("hours", "chance"), [(0.5, "0.62"), (3, "0.6"), (14, "0.6"), (16, "0.61"), (30, "0.61")]
)
def test_forecast_knows_only_what_was_known_at_the_quote(load, bets, monkeypatch, hours, chance):
    study = Toy(
        lambda each, known, all_, trial: 0.62 if trial.layer is Layer.CONFIRMED else 0.6 + trial.lag / 100
    )
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: study)
    load([played := game(3)], quote(played, 60 * hours, 0.49, 0.50))
    assert [Decimal(bet["probability"]) for bet in bets()] == [Decimal(chance)]


@pytest.mark.parametrize(("horizon", "placed"), [(48, 0), (72, 1)])
def test_quote_is_traded_only_within_its_own_sports_horizon(load, bets, monkeypatch, horizon, placed):
    monkeypatch.setattr(Toy, "timetable", Toy.timetable._replace(horizon=timedelta(hours=horizon)))
    load([played := game(3)], quote(played, 60 * 60, 0.49, 0.50))
    assert len(bets()) == placed


def test_walk_forward_scores_kalshis_last_mid_once_for_a_game(load, trader):
    played = game(0)
    last = quote(played, 30, 0.69, 0.71), quote(played, 30, 0.29, 0.31, club="BOS")
    load([played], quote(played, 100, 0.4, 0.42), *last, quote(played, -60, 0.90, 0.92))
    assert trader(f"research walk-forward winner {SPAN}").row("Kalshi")[1:4] == ["1", "0.16000", "0.09000"]


def test_timing_finds_a_planted_pull_and_gives_a_protocol_that_loads(load, trader, monkeypatch):
    games = [game(day) for day in range(2, 26)]
    moves = ((30 * 60, 0.495, 0.505), (4 * 60, 0.545, 0.555), (20, 0.545, 0.555))
    load(games, *(quote(played, *move) for played in games for move in moves))
    ran = trader(f"research timing {SPAN}")
    assert (ran.row("24-48")[1::2], ran.row("3-6")[1::2]) == (["24", "0.50"], ["24", "0"])
    assert json.loads(trader(f"research timing {SPAN} --json").out)["bands"][-1]["weight"] == "0.50"
    monkeypatch.setenv("TRADER_PROTOCOL", ran.out[ran.out.index("[portfolios") :])
    assert trader(f"research replay {SPAN} --portfolio early").row("early")[1] == "24"


def wandering(played, chooser):
    """Both clubs' markets, often within a minute of each other, and across each change of forecast."""
    for club, centre in (("NYY", 58), ("BOS", 41)):
        near = (0, 10, 60, 15 * 60 + 5, 30 * 60)
        for seconds in {60 * chooser.choice(near) + 20 * chooser.randrange(-8, 9) for _ in range(40)}:
            bid = centre + chooser.choice((-9, -3, -1, 0, 0, 0, 0, 1, 2, 10))
            ask = chooser.choice((bid + 1, bid + 1, bid + 2, bid + 9, 100))
            yield quote(played, seconds / 60, bid / 100, ask / 100, chooser.choice((2, 2, "")), club)


@pytest.mark.parametrize("portfolio", ["strict", "loose", "early"])
def test_replay_is_the_same_when_every_quote_is_put_to_the_rule(load, trader, monkeypatch, portfolio):
    study = Toy(
        lambda each, known, all_, trial: 0.66 if trial.layer is Layer.CONFIRMED else 0.6 - trial.lag / 20
    )
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: study)
    chooser, games = random.Random(1), [game(day, away_runs=9 * (day % 2)) for day in range(2, 12)]
    load(games, *(row for played in games for row in wandering(played, chooser)))
    asked, real = [], replay.make_opportunity
    monkeypatch.setattr(replay, "make_opportunity", lambda *given: asked.append(1) or real(*given))

    def run():
        asked.clear()
        ran = trader(f"research replay {SPAN} --portfolio {portfolio} --json --out bets.csv")
        return len(asked), ran.out, Path("bets.csv").read_text()

    fewer, *screened = run()
    monkeypatch.setattr(screen, "least_edge", lambda *_: screen.ALWAYS)
    every, *whole = run()
    assert screened == whole
    assert fewer < every
    assert whole[1].count("\n") > 5


def test_bets_are_split_by_the_hours_that_they_were_placed_before_the_start(load, trader):
    games = [game(day) for day in range(2, 5)]
    load(
        games,
        *(quote(played, 60 * hours, 0.49, 0.50) for played, hours in zip(games, (2, 12, 23), strict=True)),
    )
    ran = trader(f"research replay {SPAN} --portfolio strict --by hours")
    assert (ran.row("0-3")[1], ran.row("12-24")[1]) == ("1", "2")


def test_book_that_was_passed_over_is_traded_when_line_ups_give_it_an_edge(load, bets, monkeypatch):
    study = Toy(lambda each, known, all_, trial: 0.66 if trial.layer is Layer.CONFIRMED else 0.6)
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: study)
    load([played := game(3)], quote(played, 60.5, 0.57, 0.58), quote(played, 60, 0.34, 0.35, club="BOS"))
    assert [(bet["ticker"][-3:], bet["side"]) for bet in bets()] == [("NYY", "yes")]


def test_caps_carried_from_order_to_order_are_what_a_fresh_count_gives(load, bets, monkeypatch):
    chooser, games = random.Random(2), [game(day) for day in range(2, 12)]
    load(games, *(row for played in games for row in wandering(played, chooser)))
    rooms, agreed = Exposure.rooms, []

    def checked(exposure, *given):
        agreed.append(exposure.committed == Exposure(exposure.portfolio).committed)
        return rooms(exposure, *given)

    monkeypatch.setattr(Exposure, "rooms", checked)
    assert len(bets()) > 5
    assert set(agreed) == {True}
