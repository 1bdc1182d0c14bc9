import numpy as np
import polars as pl
import pytest

from almanac.lab.market import Forecast, as_markdown, scan_market
from almanac.lab.planting import KINDS, Planter
from almanac.lab.proof import false_findings, power, shuffle
from almanac.lab.report import Report, pack, read
from almanac.lab.scan import scan
from tests.almanac.lab.league import PARKS, league
from wire.errors import BadInput, Problem

pytestmark = pytest.mark.slow

WITHIN_SEASONS = {
    "subgroups",
    "head_to_head",
    "innings",
    "fatigue",
    "streaks",
    "parks",
    "umpires",
    "schedule",
}


def findings(logs):
    return [article.finding for article in scan(logs, PARKS, 0, len).articles]


def test_good_clubs_are_no_discovery_about_their_tuesdays():
    assert [each.title for each in findings(league()) if each.family in WITHIN_SEASONS] == []


def test_shuffle_moves_box_scores_whole_and_only_within_their_season():
    logs = league(1920, 1921)
    shuffled = shuffle(logs, np.random.default_rng(0))
    box = ["year", "home_runs", "away_runs", "home_walks", "away_errors"]
    assert shuffled.select("id", "park", "plate_umpire").equals(logs.select("id", "park", "plate_umpire"))
    assert shuffled.select(box).sort(box).equals(logs.select(box).sort(box))
    assert (shuffled["home_runs"] != logs["home_runs"]).mean() > 0.8


def test_shuffled_box_scores_give_no_findings():
    assert false_findings(league(), PARKS, 2, len) == [[], []]


def test_planted_effect_is_found_once_at_its_size_with_its_echoes_merged():
    planter = Planter(league(), np.random.default_rng(1))
    target = planter.weekday(4)
    [article] = [
        each for each in scan(planter.logs, PARKS, 0, len).articles if each.finding.family == "subgroups"
    ]
    found = article.finding
    assert (found.stat, found.clubs, found.first_year) == ("runs", [target.club], target.first)
    assert found.title.endswith(
        f"scored more runs on {target.words}s, {target.first}\N{EN DASH}{target.last}"
    )
    assert found.interval[0] < 4 < found.interval[1]
    assert any("won more often" in title for title in article.merged)
    assert len(article.examples) == 5


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.plant.__name__)
def test_each_kind_of_large_planted_effect_is_found(kind):
    [found] = power(league(), PARKS, 1, len, [kind._replace(sizes=(1.25 * kind.sizes[-1],))])
    assert found.found == 1


def test_clubs_whose_absence_ends_together_are_one_finding_despite_a_stray_game():
    banned = (
        pl.col("home").is_in(["CLE", "DET"]) & (pl.col("date").dt.weekday() == 3) & (pl.col("year") <= 1928)
    )
    stray = league().filter(banned, year=1924)["id"][0]
    [found] = [
        each for each in findings(league().remove(banned, pl.col("id") != stray)) if each.family == "schedule"
    ]
    assert (found.clubs, found.first_year, found.last_year) == (["CLE", "DET"], 1920, 1928)
    assert "almost no Wednesday games" in found.title


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("games", [1, 600])
def test_logs_too_short_for_any_finding_give_an_empty_report(games):
    report = scan(league().head(games), PARKS.clear(), 0, len)
    assert [each for each in report.articles if each.finding.family in WITHIN_SEASONS] == []
    assert len(report.tallies) == 13
    assert report.comebacks is None


def test_one_seed_gives_the_same_bytes_and_a_cut_file_a_clear_error(tmp_path):
    planter = Planter(league(1920, 1929), np.random.default_rng(0))
    planter.park(1)
    first, second = (pack(scan(planter.logs, PARKS, 7, len)) for _ in range(2))
    assert first == second
    (path := tmp_path / "report").write_bytes(first)
    assert read(path, Report).articles
    path.write_bytes(first[:-20])
    with pytest.raises(Problem, match="Run `trader lab run`"):
        read(path, Report)


def test_gap_from_the_close_is_confirmed_only_if_it_lasts():
    logs = league(1920, 1929)
    lasting = pl.col("date").dt.weekday() == 1
    passing = (pl.col("date").dt.month() == 6) & (pl.col("year") <= 1924)
    noise = pl.Series(np.random.default_rng(0).normal(0.5, 0.03, logs.height))
    forecasts = logs.select("id", model=0.5, close=noise + 0.02 * lasting + 0.02 * passing).rows()
    found = scan_market(logs, PARKS, [Forecast(*row) for row in forecasts], 1924)
    leads = {lead.where: lead for lead in found.leads if lead.residual == "Close less model"}
    assert leads["Clubs at home on Mondays"].confirmed
    assert leads["Clubs at home on Mondays"].late.effect == pytest.approx(0.02, abs=0.005)
    assert not leads["Clubs at home in June"].confirmed
    assert "| Clubs at home on Mondays | Close less model |" in as_markdown(found, "abc")
    with pytest.raises(BadInput, match="closing lines both up to 1929 and after"):
        scan_market(logs, PARKS, [Forecast(*row) for row in forecasts], 1929)
