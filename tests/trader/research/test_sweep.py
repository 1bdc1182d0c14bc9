"""The toy model gives the home club 60%, and every line is even."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from strategy.evaluation import selection
from tests.trader.research.toy import Toy, game

SPAN = "--from 2026-04-01 --to 2027-12-01"
KELLY = "--vary kelly_fraction=0.1,0.25,0.5"


@pytest.fixture
def reversal(lines):
    """The home club wins every game of the first season, and loses every game of the second."""
    lines([*(game(day) for day in range(12)), *(game(365 + day, away_runs=9) for day in range(12))])


def swept(trader, options):
    ran = trader(f"research sweep {SPAN} --json {options}")
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def test_choice_is_made_on_the_earlier_season_though_it_is_worst_on_the_later(trader, reversal):
    found = swept(trader, KELLY)
    later = [row["later"]["growth"]["value"] for row in found["rows"]]
    assert (found["split"], found["best"], min(later)) == ("2027-01-01", 2, later[2])
    assert found["later_lead"]["high"] < 0
    assert [row["later"]["brakes"] for row in found["rows"]] == [0, 1, 2]


def test_row_is_what_a_replay_under_that_protocol_gives(trader, reversal, monkeypatch):
    grid = "--vary portfolios.strict.min_edge=0.0775,0.0776 --vary game_cap=0.02,0.03,0.04,0.1"
    rows = swept(trader, grid)["rows"]
    monkeypatch.setenv("TRADER_PROTOCOL", "game_cap = 0.03")
    ran = trader("research replay --from 2027-01-01 --to 2027-12-01 --prices open --portfolio strict --json")
    (strict,) = json.loads(ran.out)["portfolios"]
    assert rows[1]["later"]["growth"]["value"] == pytest.approx(strict["profit"] / 100)
    assert rows[1]["later"]["net_closing_value"]["value"] == pytest.approx(strict["net_closing_value"])
    assert [row["later"]["bets"] for row in rows] == [12] * 4 + [0] * 4


def test_each_game_is_forecast_once(trader, reversal, monkeypatch):
    forecast = []
    study = Toy(lambda each, *_: forecast.append(each.id) or 0.6)
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: study)
    swept(trader, KELLY)
    assert len(forecast) == len(set(forecast)) == 24


def test_report_names_the_choice_and_saves_its_rows_and_chart(trader, reversal):
    ran = trader(
        f"research sweep {SPAN} {KELLY} --vary live_portfolio=strict --out rows.csv --plot sweep.svg"
    )
    said = " ".join(ran.out.split())
    assert "Chosen: kelly_fraction = 0.5, live_portfolio = strict" in said
    assert "did worse than the average" in said
    rows = csv.DictReader(Path("rows.csv").read_text().splitlines())
    assert [(row["kelly_fraction"], row["later_bets"]) for row in rows][-1] == ("0.5", "12")
    assert "Chosen: kelly_fraction = 0.5" in Path("sweep.svg").read_text()


def test_settings_that_change_nothing_leave_nothing_to_choose(trader, reversal):
    assert "nothing to choose" in trader(f"research sweep {SPAN} --vary max_price=0.8,0.9,0.95").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--vary min_egde=0.1", "did you mean min_edge"),
        ("--vary min_edge=3,5", "write 0.05"),
        ("--vary min_edge=0.1,0.2", "With min_edge = 0.2"),
        ("--vary min_edge", "needs a key and its values"),
        ("--vary min_edge=0.1 --vary min_edge=0.05", "twice"),
        ("--vary min_edge=0.05 --split 2030-01-01", "both before --split"),
    ],
)
def test_bad_sweep_is_refused_with_the_cause(trader, reversal, options, words):
    ran = trader(f"research sweep {SPAN} {options}")
    assert (ran.code, words in ran.err) == (2, True)


def test_lead_among_equal_settings_is_mostly_selection_and_a_planted_one_is_not():
    noise = np.random.default_rng(0).normal(size=(8, 50, 300))
    leads = [selection.lead(gains) for gains in noise]
    assert abs(sum(each.unseen for each in leads)) < 0.35 * sum(each.seen for each in leads)
    noise[0, 7] += 0.5
    assert selection.lead(noise[0]).selection < 0.05
