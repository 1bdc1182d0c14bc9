import csv
import gzip
import json
import re
import subprocess
import sys
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal as D
from itertools import permutations
from statistics import correlation

import httpx
import pytest
from msgspec.structs import replace

from benchmarks.partial_season import partial_games
from markets.contract import Contract
from markets.kalshi import replies
from markets.kalshi.baseball_futures import SERIES, link_future
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from sports.baseball.clubs import BY_ABBREVIATION, BY_TEAM_ID
from strategy.accounting import entries
from strategy.baseball import ratings
from strategy.baseball.season import standings
from strategy.baseball.season.model import SeasonModel, from_ratings
from strategy.baseball.season.simulation import NAMES, simulate
from strategy.modelfile import FROZEN, freeze, thaw
from tests.archives import fill_baseball
from tests.sandbox import FEES, NOON, SHARD, book
from tests.trader.research import toy
from tests.trader.web.visitor import Visitor, addresses
from trader.baseball.archive import store
from trader.baseball.futures import SIMULATION, forecasts
from trader.baseball.projection import read_war
from trader.engine.slate import SLATE
from trader.plugins.study import Trial, find_study
from trader.research.cards import card_markdown
from trader.research.evaluation import evaluate
from trader.simulator.server import Router, Server
from trader.web.slate import races
from wire.errors import BadInput

pytestmark = pytest.mark.slow

STUDY = find_study("futures")


@pytest.fixture
def season(direct_sandbox):
    """A synthetic season of 58 games a club, all far ahead, after its first simulation."""
    for index, (away, home) in enumerate(permutations(NAMES, 2)):
        direct_sandbox.league.add(away, home, NOON + timedelta(days=20, hours=3 * index))
    assert not direct_sandbox.tick().failures
    return direct_sandbox


def list_future(sandbox, series, outcome, chance, **terms):
    ask = D(f"{max(0.06, chance - 0.1):.2f}")
    contract = Contract(
        ticker=f"{series}-26-{outcome}", event=f"{series}-26", series=series, shard=SHARD, fees=FEES, **terms
    )
    sandbox.exchange.list_contract(contract, book(ask - D("0.01"), ask))
    return contract.ticker


def test_futures_trade_on_paper_only_under_one_games_cap_from_one_simulation_a_day(season):
    simulation = SIMULATION.get(season.daemon.database)
    for club in ("NYY", "LAD", "PHI", "SEA"):
        chance = sum(simulation.odds[club].wins[30:])
        list_future(season, f"KXMLBWINS-{club}", "T30", chance, strike=D(30), strike_type="greater_or_equal")
    playoffs = list_future(season, "KXMLBPLAYOFFS", "BOS", simulation.odds["BOS"].playoffs)
    for _ in range(len(SERIES) // 4):
        report = season.tick()
    assert (report.skips, season.exchange.orders) == ({Reason.GATE_CLOSED: 5}, [])
    assert 9 < sum(order.commitment for order in season.orders("paper/unproven")) <= 10
    assert playoffs in season.held("paper/shadow")
    assert SIMULATION.get(season.daemon.database).at == simulation.at
    (listed,) = [game for game in SLATE.get(season.daemon.database).games if game.whole_season]
    assert sum(line.chance for line in listed.bets[0].lines) == 1

    season.exchange.settle(playoffs, 1)
    season.tick(days=1)
    assert SIMULATION.get(season.daemon.database).at > simulation.at
    assert playoffs in [entry.ticker for entry in season.entries(entries.Settlement)]


def test_sites_races_give_each_club_its_own_mean_wins(season):
    season.tick()
    (listed,) = [game for game in SLATE.get(season.daemon.database).games if game.whole_season]
    odds = SIMULATION.get(season.daemon.database).odds
    means = {club: sum(wins * chance for wins, chance in enumerate(odds[club].wins)) for club in odds}
    shown = {club: wins for race in races(listed) for club, wins, _ in race.clubs}
    assert shown == pytest.approx(means)


def test_implausible_price_on_one_club_leaves_the_rest_of_its_race_to_trade_and_the_site_shows_both(season):
    odds = SIMULATION.get(season.daemon.database).odds
    wild, sound = sorted(odds, key=lambda club: -odds[club].playoffs)[:2]
    list_future(season, "KXMLBPLAYOFFS", wild, 0.2)
    ticker = list_future(season, "KXMLBPLAYOFFS", sound, odds[sound].playoffs)
    for _ in range(len(SERIES) // 4):
        season.tick()
    assert list(season.held("paper/shadow")) == [ticker]
    with Visitor(season) as site:
        assert "/slate/mlb-2026" in addresses(site.get("/").text)
        page = site.read("/slate/mlb-2026")
    name = BY_ABBREVIATION[wild].name
    assert f"{name} Left out: its edge is implausible" in page
    assert re.search(rf"{name} [\d.]+ [\d.]+% 9.5¢", page)


def test_simulation_stamped_by_a_clock_that_was_ahead_prices_nothing(season):
    database = season.daemon.database
    simulation = SIMULATION.get(database)
    SIMULATION.put(database, replace(simulation, at=simulation.at + timedelta(days=10)))
    assert season.daemon.sports[0].futures.seasons(season.clock.now()) == []


def test_stale_simulation_prices_nothing(season):
    list_future(season, "KXMLBPLAYOFFS", "BOS", SIMULATION.get(season.daemon.database).odds["BOS"].playoffs)
    season.tick(days=2)
    assert season.entries(entries.Intent) == []


@pytest.fixture(scope="module")
def mid_august(shared):
    """The forecasts of 2026-08-15, when the futures were captured, from partial records of that season."""
    state, table = thaw("ratings", ratings.Ratings).model, thaw("standings", standings.Standings).model
    for game in partial_games(shared):
        if game.ended < date(2026, 8, 15):
            ratings.update(state, game)
            standings.update(table, game)
    with gzip.open(shared / "data/season-2026/games.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    schedule = Counter(
        tuple(BY_TEAM_ID[int(row[f"{side}_team_id"])].abbreviation for side in ("away", "home"))
        for row in rows
    )
    return forecasts(simulate(from_ratings(thaw("futures", SeasonModel).model, state, table, 2026, schedule)))


@pytest.mark.parametrize(("capture", "bet"), [("world_series", "World Series"), ("playoffs", "playoffs")])
def test_captured_futures_link_to_their_clubs_and_are_priced_in_line_with_the_market(
    shared, mid_august, capture, bet
):
    body = (shared / f"kalshi/captures/futures/{capture}_markets.json").read_bytes()
    markets = replies.Markets.model_validate_json(body).markets
    links = [link_future(as_contract(market), 2026) for market in markets]
    assert ({link.bet for link in links}, sorted(link.yes for link in links)) == ({bet}, sorted(NAMES))
    assert link_future(as_contract(markets[0]), 2027).reason is Reason.NO_GAME
    bids = [float(market["yes_bid_dollars"]) for market in json.loads(body)["markets"]]
    ours = [mid_august[bet].chances[link.yes] for link in links]
    assert correlation(ours, bids) > 0.8


@pytest.mark.parametrize(
    ("series", "outcome", "terms", "expected"),
    [
        ("KXMLBAL", "NYY", {}, ("AL pennant", "NYY")),
        ("KXMLBNLCENT", "MIL", {}, ("NL Central", "MIL")),
        ("KXMLBNL", "NYY", {}, Reason.UNKNOWN_CLUB),
        (
            "KXMLBWINS-NYY",
            "T90",
            {"strike": D(90), "strike_type": "greater"},
            ("NYY wins", "NYY 91 wins or more"),
        ),
        (
            "KXMLBWINS-NYY",
            "T90",
            {"strike": D("89.5"), "strike_type": "greater"},
            ("NYY wins", "NYY 90 wins or more"),
        ),
        ("KXMLBWINS-NYY", "T90", {"strike": D(90), "strike_type": "custom"}, Reason.UNKNOWN_TICKER),
    ],
)
def test_synthetic_futures_link_or_are_skipped(series, outcome, terms, expected):
    link = link_future(Contract(ticker=f"{series}-26-{outcome}", event="", series=series, **terms), 2026)
    assert (link.reason if isinstance(expected, Reason) else (link.bet, link.yes)) == expected


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: rows[1:], "lacks CLE"),
        (lambda rows: [*rows, "CHW,30"], "CHW twice"),
        (lambda rows: ["Mets,30", *rows], "'Mets' is not a club"),
        (lambda rows: [row.replace(",30", ",0") for row in rows], "median WAR"),
    ],
)
def test_mistake_in_a_war_file_is_named(tmp_path, edit, message):
    path = tmp_path / "war.csv"
    path.write_text("\n".join(["team,war", *edit([f"{name},30" for name in NAMES])]))
    with pytest.raises(BadInput, match=message):
        read_war(path)


def test_published_2021_projection_is_reproduced_within_half_a_win(shared, monkeypatch):
    def retrosheet(request):
        return httpx.Response(200, content=(shared / "data" / request.url.path[1:]).read_bytes())

    projections = shared / "data/projections"
    with Server(Router({"/retrosheet": retrosheet})) as server:
        monkeypatch.setenv("RETROSHEET_BASE_URL", f"{server.url}/retrosheet")
        arguments = [
            "season",
            "--year",
            "2021",
            "--war",
            projections / "war_2021.csv",
            "--home-edge",
            "0",
            "--json",
        ]
        printed = subprocess.check_output([sys.executable, "-m", "trader", *arguments])
    with (projections / "published_2021.csv").open() as file:
        published = {row["team"]: float(row["mean_wins"]) for row in csv.DictReader(file)}
    assert {row["team"]: row["mean_wins"] for row in json.loads(printed)} == pytest.approx(published, abs=0.5)


def test_walk_forward_with_nothing_to_fit_on_says_what_it_needs(database):
    store(database, toy.season(20))
    with pytest.raises(BadInput, match="opening day, and two whole seasons before it"):
        evaluate(database, "futures", Trial(date(2026, 1, 1), date(2026, 12, 31)))


def test_card_gives_each_stored_score_or_says_that_there_is_none(tmp_path):
    model = thaw("futures", SeasonModel).model
    last = model.seasons[-1]
    assert f"| {last.year} | {last.rmse:.2f} | chosen without it |" in card_markdown("futures", FROZEN)
    (tmp_path / "futures.json").write_bytes(freeze(replace(model, seasons=())))
    assert "no held-out score" in card_markdown("futures", tmp_path)


def test_fit_without_the_later_seasons_gives_the_shipped_scores_of_the_earlier(database, shared):
    fill_baseball(database, shared, range(2010, 2015))
    fitted = STUDY.fit(STUDY.history(database, date(2014, 12, 31), None))["futures"]
    assert fitted.seasons == thaw("futures", SeasonModel).model.seasons[:2]
