from datetime import date

from strategy.evaluation.prediction import Prediction
from trader.plugins.study import find_study
from trader.research.sheet import from_csv


def test_candidates_clubs_are_matched_however_an_editor_saved_their_accents_and_apostrophes(tmp_path):
    match = Prediction(game="1", day=date(2024, 5, 1), home="Nott'm Forest", away="Alavés", pmf=(), actual=0)
    row = (
        "2024-05-01,Nott\N{RIGHT SINGLE QUOTATION MARK}m Forest,Alave\N{COMBINING ACUTE ACCENT}s,0.5,0.3,0.2"
    )
    (path := tmp_path / "synthetic.csv").write_text(f"date,home,away,p_home,p_draw,p_away\n{row}\n", "utf-8")
    assert from_csv(find_study("football"), path, [match]) == {match.key: [0.5, 0.3, 0.2]}
