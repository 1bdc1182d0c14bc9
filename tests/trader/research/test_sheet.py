import csv
import json
import math
from datetime import date

import pytest

from strategy.evaluation.prediction import Prediction
from tests.trader.research.toy import game
from trader.baseball.archive import store
from trader.plugins.study import Trial, find_study
from trader.research import markets, quotes
from trader.research.evaluation import evaluate
from trader.research.sheet import from_csv, to_csv


def test_candidates_clubs_are_matched_however_an_editor_saved_their_accents_and_apostrophes(tmp_path):
    match = Prediction(game="1", day=date(2024, 5, 1), home="Nott'm Forest", away="Alavés", pmf=(), actual=0)
    row = (
        "2024-05-01,Nott\N{RIGHT SINGLE QUOTATION MARK}m Forest,Alave\N{COMBINING ACUTE ACCENT}s,0.5,0.3,0.2"
    )
    (path := tmp_path / "synthetic.csv").write_text(f"date,home,away,p_home,p_draw,p_away\n{row}\n", "utf-8")
    assert from_csv(find_study("football"), path, [match]) == {match.key: [0.5, 0.3, 0.2]}


def test_winners_row_has_the_game_its_prices_and_terms_that_add_up_to_the_forecast(database, tmp_path):
    store(database, [game(0), game(1, 4, 1)])
    ticker = "KXMLBGAME-26APR021905BOSNYY-NYY"
    (paid := tmp_path / "markets.csv").write_text(f"ticker,result\n{ticker},no\n")
    (seen := tmp_path / "quotes.csv").write_text(f"at,ticker,bid,ask\n2026-04-02T22:30Z,{ticker},0.56,0.58\n")
    markets.read(database, [paid])
    quotes.read(database, [seen])
    found = evaluate(database, "winner", Trial(date(2026, 4, 1), date(2026, 4, 2)))
    first, row = csv.DictReader(to_csv(found).decode().splitlines())
    wanted = {"result": "away", "away_runs": "4", "home_starter": "2", "park": "1", "kalshi_home": "0.57"}
    assert (wanted.items() <= row.items(), first["kalshi_home"]) == (True, "")
    log_odds = sum(float(cell) for column, cell in row.items() if column.startswith("term_"))
    assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(float(row["p_home"]), abs=1e-5)


def test_ladders_mids_share_one_column_by_outcome(database, tmp_path):
    store(database, [game(0), game(1, 4, 1)])
    event = "KXMLBTOTAL-26APR021905BOSNYY"
    (paid := tmp_path / "markets.csv").write_text(
        f"ticker,result,strike\n{event}-5,yes,4.5\n{event}-9,no,8.5\n"
    )
    (seen := tmp_path / "quotes.csv").write_text(
        f"at,ticker,bid,ask\n2026-04-02T22:30Z,{event}-5,0.80,0.82\n2026-04-02T22:30Z,{event}-9,0.44,0.46\n"
    )
    markets.read(database, [paid])
    quotes.read(database, [seen])
    found = evaluate(database, "total", Trial(date(2026, 4, 1), date(2026, 4, 2)))
    first, row = csv.DictReader(to_csv(found).decode().splitlines())
    assert first["kalshi_mids"] == ""
    assert json.loads(row["kalshi_mids"]) == {"over 4.5 runs": 0.81, "over 8.5 runs": 0.45}
