"""On synthetic contracts. tests/trader/baseball/test_runs.py links the captured ones."""

from decimal import Decimal

import pytest

from markets.contract import Contract
from markets.kalshi.baseball import Terms
from markets.kalshi.baseball_runs import spread_terms, total_terms
from markets.skips import Reason
from sports.baseball.records import Fixture

GAME = Fixture(id="1", sport="baseball", day=None, start=None, away="AZ", home="SEA", matchup=None)


def read(terms, outcome, strike, strike_type="greater"):
    contract = Contract(
        ticker="", event="", series="", strike=strike and Decimal(strike), strike_type=strike_type
    )
    return terms(contract, outcome, GAME)


def test_total_is_over_or_under_half_a_run_below_the_tickers_number():
    assert read(total_terms, "9", "8.5") == Terms("total runs", "over 8.5 runs", "under 8.5 runs")


def test_both_clubs_run_lines_are_one_bet_and_no_is_the_other_club_with_a_start():
    assert read(spread_terms, "SEA2", "1.5") == Terms("run line", "SEA by 2 or more", "AZ +1.5 runs")
    assert read(spread_terms, "ARI4", "3.5") == Terms("run line", "AZ by 4 or more", "SEA +3.5 runs")


@pytest.mark.parametrize(("terms", "outcome"), [(total_terms, "2"), (spread_terms, "SEA2")])
@pytest.mark.parametrize(
    "strike",
    [("2.5",), ("2",), ("-1.5",), (None,), ("1.5", "less"), ("1.5", "greater_or_equal"), ("1.5", "")],
)
def test_strike_that_disagrees_with_the_ticker_is_skipped(terms, outcome, strike):
    assert read(terms, outcome, *strike).reason is Reason.UNREADABLE_CONTRACT


@pytest.mark.parametrize(
    ("terms", "outcome", "reason"),
    [
        (total_terms, "SEA2", Reason.UNKNOWN_TICKER),
        (total_terms, "0", Reason.UNKNOWN_TICKER),
        (total_terms, "T1.5", Reason.UNKNOWN_TICKER),
        (spread_terms, "2", Reason.UNKNOWN_TICKER),
        (spread_terms, "SEA", Reason.UNKNOWN_TICKER),
        (spread_terms, "BOS2", Reason.UNKNOWN_CLUB),
        (spread_terms, "ALHS2", Reason.UNKNOWN_CLUB),
    ],
)
def test_ticker_of_another_form_or_club_is_skipped(terms, outcome, reason):
    assert read(terms, outcome, "1.5").reason is reason
