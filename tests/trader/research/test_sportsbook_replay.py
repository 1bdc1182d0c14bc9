"""Sportsbook lines as books. The toy model gives the home club 60%."""

import csv
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from strategy.evaluation.prediction import OverUnder, Prediction
from strategy.forecast import Layer
from tests.trader.research.toy import OPENING, Toy, game
from trader.baseball.research.history import on_neutral_ground
from trader.baseball.research.lines import offer

SPAN = "--from 2026-04-01 --to 2026-12-01"
LOST = {"away_runs": 9}


@pytest.fixture
def replayed(trader):
    def run(options):
        ran = trader(f"research replay {SPAN} --json {options}")
        assert ran.code == 0, ran.err
        return {each["name"]: each for each in json.loads(ran.out)["portfolios"]}

    return run


def in_park(played, park):
    return replace(played, matchup=replace(played.matchup, park=park))


def test_opening_line_is_bought_at_half_the_spread_and_the_fee_and_judged_on_the_close(lines, replayed):
    lines([game(0)], close=(122.22, -122.22))
    strict = replayed("--prices open")["strict"]
    # Seven contracts at 50.5 cents, with a fee of 1.75 cents each. The close is 55 cents.
    assert (strict["bets"], strict["profit"]) == (1, 3.3425)
    assert strict["net_closing_value"] == pytest.approx(0.0275)


def test_closing_line_loses_just_its_costs_to_the_close(lines, replayed):
    lines([game(0)], opening=(150, -150))
    assert replayed("--prices open")["strict"]["bets"] == 0
    assert replayed("--prices close")["strict"]["net_closing_value"] == pytest.approx(-0.0225)


def test_close_is_never_traded_at_the_open(lines, replayed):
    lines([game(0)], opening=(150, -150), close=(100, -100))
    assert replayed("--prices open")["shadow"]["bets"] == 0


def test_wider_spread_and_less_depth_cost_the_bettor(lines, replayed):
    lines([game(0)])
    assert replayed("--prices open --spread 0.04 --depth 2")["strict"]["staked"] == 1.075
    assert replayed("--prices open --spread 0.08")["shadow"]["bets"] == 0


@pytest.mark.parametrize(("prices", "view"), [("open", (Layer.EARLY, 1)), ("close", (Layer.CONFIRMED, 0))])
def test_model_is_walked_once_and_at_the_open_lacks_line_ups_and_yesterday(
    lines, replayed, monkeypatch, prices, view
):
    walked = []
    study = Toy(lambda each, known, all_, trial: walked.append((trial.layer, trial.lag)) or 0.6)
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: study)
    lines([game(0)])
    assert replayed(f"--prices {prices}")["strict"]["bets"] == 1
    assert walked == [view]


def test_days_bets_share_the_day_cap(lines, replayed, monkeypatch):
    lines([game(0), game(0, away="TOR", home="BAL"), game(0, away="SEA", home="HOU")])
    monkeypatch.setenv("TRADER_PROTOCOL", "day_cap = 0.05")
    strict = replayed("--prices open")["strict"]
    assert strict["bets"] == 2
    assert 4.5 < strict["staked"] <= 5


def test_early_hours_keep_the_open_and_drop_the_close(lines, replayed, monkeypatch):
    lines([game(0)])
    monkeypatch.setenv("TRADER_PROTOCOL", "closes_minutes = 720")
    assert [replayed(f"--prices {prices}")["strict"]["bets"] for prices in ("open", "close")] == [1, 0]


def test_strict_skips_neutral_ground_and_paper_does_not(lines, replayed):
    lines([game(0), game(1), in_park(game(2), 9)])
    found = replayed("--prices open")
    assert (found["strict"]["bets"], found["loose"]["bets"]) == (2, 3)


def test_park_that_a_club_moved_to_is_not_neutral_but_a_known_venue_always_is():
    moved = [in_park(game(day), 1 + (day >= 30)) for day in range(41)]
    tokyo = in_park(game(50, home="CHC"), 2397)
    assert on_neutral_ground([*moved, tokyo]) == {tokyo.id}


def test_each_fall_past_the_brake_is_dated_and_the_replay_goes_on(lines, replayed, trader, monkeypatch):
    lines([game(day, **LOST) for day in range(7)])
    monkeypatch.setenv("TRADER_PROTOCOL", "brake = 0.1; brake_warning = 0.05")
    found = replayed("--prices open")
    assert [brake["date"] for brake in found["strict"]["brakes"]] == ["2026-04-03", "2026-04-06"]
    assert (found["strict"]["bets"], found["shadow"]["brakes"]) == (7, [])
    assert "2026-04-06" in trader(f"research replay {SPAN} --prices open").out


def test_seasons_add_up_to_the_whole(lines, trader):
    lines([game(0), game(1, **LOST), game(365)])
    ran = trader(
        "research replay --from 2026-04-01 --to 2027-12-01 --prices open --by season --json --out b.csv"
    )
    strict = json.loads(ran.out)["portfolios"][0]
    assert [(each["name"], each["bets"]) for each in strict["by"]] == [("2026", 2), ("2027", 1)]
    assert strict["by"][-1]["equity"] == strict["equity"]
    assert (
        float(list(csv.DictReader(Path("b.csv").read_text().splitlines()))[2]["equity"]) == strict["equity"]
    )


@pytest.mark.parametrize(
    ("priced_by", "chance"),
    [
        (OverUnder(7, 0.5), 0.4),
        (OverUnder(7.5, 0.55), 0.55),
        (OverUnder(6.5, 0.6), 0.4),
        (OverUnder(7, 0.6), 0.5),
    ],
)
def test_total_of_seven_is_over_seven_and_a_half_whatever_total_prices_it(priced_by, chance):
    evenly = Prediction(game="G", day=OPENING, away="BOS", home="NYY", pmf=[0] * 5 + [0.2] * 5, actual=7)
    found = offer(evenly, OverUnder(7, 0.5), priced_by)
    assert (found.link.yes, found.chance, found.won) == ("over 7.5 runs", pytest.approx(chance), False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--prices open --family total", "data import sportsbook"),
        ("--prices open --spread 2", "0.02"),
        ("--prices open --spread nan", "0.02"),
        ("--spread 0.02", "--prices open"),
        ("--prices open --quotes lines.csv", "--prices kalshi"),
        ("--prices open --portfolio maker", "posts bids"),
    ],
)
def test_what_cannot_be_replayed_is_refused_with_the_cure(lines, trader, options, words):
    lines([game(0)])
    ran = trader(f"research replay {SPAN} {options}")
    assert (ran.code, words in ran.err) == (2, True)
