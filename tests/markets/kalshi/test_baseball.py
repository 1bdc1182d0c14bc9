import csv
import gzip
from datetime import UTC, date, datetime, timedelta
from itertools import permutations

import pytest

from markets.contract import Contract, Link
from markets.kalshi.baseball import link_contracts, winner_terms
from markets.kalshi.baseball_tickers import GameCode, Ticker, read_ticker
from markets.skips import Reason, Skip
from sports.baseball.clubs import BY_ABBREVIATION, BY_RETROSHEET
from sports.baseball.records import Fixture, Matchup, Team
from wire.clock import EASTERN


def at(day, clock):
    return datetime(2026, 7, day, clock // 100, clock % 100, tzinfo=EASTERN).astimezone(UTC)


def game(name, day, clock, number=0, moved_from=None, known=True):
    """Synthetic: Milwaukee at Pittsburgh."""
    matchup = Matchup(day=date(2026, 7, day), away=Team(club="MIL"), home=Team(club="PIT"), park=31)
    return Fixture(
        id=name,
        sport="baseball",
        day=matchup.day,
        start=at(day, clock),
        start_known=known,
        away="MIL",
        home="PIT",
        number=number,
        matchup=matchup,
        moved_from=moved_from and date(2026, 7, moved_from),
    )


def link(code, games, outcome="PIT"):
    ticker = f"KXMLBGAME-{code}-{outcome}"
    return link_contracts([Contract(ticker=ticker, event="", series="")], games, winner_terms)[ticker]


def test_every_recorded_ticker_parses_to_its_clubs_date_and_side(shared):
    with gzip.open(shared / "data" / "prices" / "kalshi_mlb_markets.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        code, outcome = read_ticker(row["ticker"])
        away, home = (BY_RETROSHEET[row[side]].abbreviation for side in ("away", "home"))
        assert (code.away, code.home, str(code.day)) == (away, home, row["game_date"])
        assert code.start is None or code.start == datetime.fromisoformat(row["scheduled_start"])
        if row["series"] == "KXMLBGAME":
            fixture = Fixture(id="", sport="", day=code.day, start=None, away=away, home=home, matchup=None)
            terms = winner_terms(None, outcome, fixture)
            assert terms.yes == BY_RETROSHEET[row["yes_team"]].abbreviation
    assert len(rows) == 8070


def test_every_pair_of_clubs_splits_one_way():
    for away, home in permutations(BY_ABBREVIATION, 2):
        for suffix, number in (("", 0), ("G1", 1), ("2", 2)):
            assert read_ticker(f"KXMLBGAME-25AUG01{away}{home}{suffix}-X").game[2:] == (away, home, number)


def test_ticker_time_is_eastern_and_the_outcome_may_have_hyphens():
    code = GameCode(date(2026, 8, 15), datetime(2026, 8, 15, 17, 10, tzinfo=UTC), "CWS", "DET")
    assert read_ticker("KXMLBKS-26AUG151310CWSDET-CWSAKAY18-5") == Ticker(code, "CWSAKAY18-5")


@pytest.mark.parametrize(
    ("code", "outcome", "reason"),
    [
        ("26FEB301840MILPIT", "PIT", Reason.UNKNOWN_TICKER),
        ("26JUL102540MILPIT", "PIT", Reason.UNKNOWN_TICKER),
        ("26JUL101840MILPITG3", "PIT", Reason.UNKNOWN_TICKER),
        ("25OCT01ALHSNLLS", "ALHS", Reason.UNKNOWN_CLUB),
        ("26JUL101840MILPIT", "NYY", Reason.UNKNOWN_CLUB),
        ("26JUL101840PITMIL", "PIT", Reason.NO_GAME),
        ("26JUL111840MILPIT", "PIT", Reason.NO_GAME),
    ],
)
def test_contract_that_fits_nothing_is_a_named_skip(code, outcome, reason):
    assert link(code, [game("a", 10, 1840)], outcome).reason is reason


def test_yes_on_one_club_and_no_on_the_other_are_one_outcome_with_the_tickers_start():
    games = [game("a", 10, 1940)]
    home, away = (link("26JUL101840MILPIT", games, club) for club in ("PIT", "MIL"))
    assert home == Link(game="a", bet="winner", yes="PIT", no="MIL", start=at(10, 1840))
    assert (away.yes, away.no) == (home.no, home.yes)
    assert link("26JUL101840MILPIT", games).start == games[0].start - timedelta(hours=1)


SPLIT = [game("first", 11, 1305, 1), game("second", 11, 1905, 2)]
BACK_TO_BACK = [game("first", 11, 1605, 1), game("second", 11, 1610, 2, known=False)]
MADE_UP = [game("make-up", 11, 1205, 1, moved_from=10), game("usual", 11, 1605, 2)]
SLOT_TAKEN = [game("make-up", 11, 1605, 1, moved_from=10), game("usual", 11, 2005, 2)]
SERIES_SLID = [game("friday's", 11, 1905, moved_from=10), game("saturday's", 12, 1905, moved_from=11)]


@pytest.mark.parametrize(
    ("games", "code", "expected"),
    [
        (SPLIT, "26JUL111305MILPIT", "first"),
        (SPLIT, "26JUL111905MILPIT", "second"),
        (SPLIT, "26JUL111905MILPITG2", "second"),
        (SPLIT, "26JUL11MILPITG1", "first"),
        (SPLIT, "26JUL11MILPIT", Reason.AMBIGUOUS),
        (SPLIT, "26JUL111605MILPIT", Reason.AMBIGUOUS),
        (SPLIT, "26JUL111305MILPITG2", Reason.AMBIGUOUS),
        (SPLIT[1:], "26JUL111305MILPIT", Reason.AMBIGUOUS),
        (SPLIT[1:], "26JUL111305MILPITG1", Reason.AMBIGUOUS),
        (BACK_TO_BACK, "26JUL111610MILPIT", Reason.AMBIGUOUS),
        (BACK_TO_BACK, "26JUL111930MILPITG2", "second"),
        (MADE_UP, "26JUL101840MILPIT", Reason.CALLED_OFF),
        (MADE_UP, "26JUL111605MILPIT", "usual"),
        (MADE_UP, "26JUL111205MILPITG1", "make-up"),
        (SLOT_TAKEN, "26JUL111605MILPIT", Reason.AMBIGUOUS),
        (SERIES_SLID, "26JUL111905MILPIT", Reason.AMBIGUOUS),
        ([game("early", 10, 1305, 1, moved_from=11)], "26JUL111905MILPIT", Reason.MOVED),
        ([game("off-day", 20, 1305, moved_from=10)], "26JUL201305MILPIT", "off-day"),
    ],
)
def test_doubleheaders_and_postponements_link_to_the_right_game_or_none(games, code, expected):
    found = link(code, games)
    assert (found.reason if isinstance(found, Skip) else found.game) == expected
