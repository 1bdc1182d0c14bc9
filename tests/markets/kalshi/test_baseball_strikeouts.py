"""On synthetic contracts. tests/trader/baseball/test_strikeouts.py links the captured ones."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from markets.contract import Contract
from markets.kalshi.baseball import link_contracts
from markets.kalshi.baseball_strikeouts import same_person, settled_terms, strikeout_terms
from markets.skips import Reason
from sports.baseball.records import Fixture, Matchup, Team


def link(
    outcome="SFTROGERS71-5", label="Tyler Rogers: 5+", *, terms=strikeout_terms, starter=2, names=None, **more
):
    matchup = Matchup(
        day=date(2026, 7, 4), away=Team(club="SD", starter=1), home=Team(club="SF", starter=starter), park=1
    )
    game = Fixture(
        id="9", sport="baseball", day=matchup.day, start=datetime(2026, 7, 4, 20, 5, tzinfo=UTC),
        away="SD", home="SF", matchup=matchup,
        names=names or {1: "Randy Vásquez", 2: "Tyler Rogers", 3: "Taylor Rogers"},
    )  # fmt: skip
    fields = {"strike": Decimal("4.5"), "strike_type": "structured"} | more
    contract = Contract(
        ticker=f"KXMLBKS-26JUL041605SDSF-{outcome}", event="", series="", label=label, **fields
    )
    return link_contracts([contract], [game], terms)[contract.ticker]


def test_strikes_of_one_starter_are_one_bet_with_outcomes_in_words():
    five, ten = link(), link("SFTROGERS71-10", "Tyler Rogers: 10+", strike=Decimal("9.5"))
    assert five.bet == ten.bet == "Tyler Rogers (SF) strikeouts"
    assert (five.yes, five.no) == ("Tyler Rogers 5+ strikeouts", "Tyler Rogers under 5 strikeouts")
    assert ten.yes == "Tyler Rogers 10+ strikeouts"


@pytest.mark.parametrize("code", ["RVASQUEZ98", "RVSQUEZ98", "RVÁSQUEZ98"])
@pytest.mark.parametrize("name", ["Randy Vasquez", "Randy Vásquez"])
def test_accent_is_no_obstacle_wherever_it_is_kept_or_lost(code, name):
    assert link(f"SD{code}-5", f"{name}: 5+").bet == "Randy Vásquez (SD) strikeouts"


def test_starters_who_share_a_name_have_a_ladder_each():
    names = {1: "Tyler Rogers", 2: "Tyler Rogers"}
    assert link(names=names).bet != link("SDTROGERS71-5", names=names).bet


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"starter": 3}, Reason.NOT_THE_STARTER),
        ({"starter": 4}, Reason.NOT_THE_STARTER),
        ({"outcome": "SDTROGERS71-5"}, Reason.NOT_THE_STARTER),
        ({"starter": None}, Reason.NO_STARTER),
        ({"outcome": "LADTROGERS71-5"}, Reason.UNKNOWN_CLUB),
        ({"outcome": "SFTROGERS71"}, Reason.UNKNOWN_TICKER),
        ({"outcome": "SFTROGERS71-0"}, Reason.UNKNOWN_TICKER),
        ({"outcome": "SFLWEBB62-5"}, Reason.UNREADABLE_CONTRACT),
        ({"label": "Tyler Rogers: 6+"}, Reason.UNREADABLE_CONTRACT),
        ({"label": ""}, Reason.UNREADABLE_CONTRACT),
        ({"strike": Decimal(5)}, Reason.UNREADABLE_CONTRACT),
        ({"strike": None}, Reason.UNREADABLE_CONTRACT),
        ({"strike_type": "less"}, Reason.UNREADABLE_CONTRACT),
    ],
)
def test_contract_in_any_doubt_is_skipped_with_its_reason(change, reason):
    assert link(**change).reason is reason


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Lance McCullers Jr.", "Lance McCullers", True),
        ("Daniel Lynch IV", "Daniel Lynch", True),
        ("J.T. Ginn", "JT Ginn", True),
        ("J. P. Sears", "JP Sears", True),
        ("Luis L. Ortiz", "Luis Ortiz", True),
        ("Hyun-Jin Ryu", "Hyun Jin Ryu", True),
        ("Matt Boyd", "Matthew Boyd", True),
        ("Tyler Rogers", "Taylor Rogers", False),
        ("T. Rogers", "Taylor Rogers", False),
        ("Luis García", "Luis Castillo", False),
        ("Rogers", "Rogers", False),
        ("", "", False),
    ],
)
def test_names_are_compared_as_people_write_them(one, other, same):
    assert same_person(one, other) is same_person(other, one) is same


def test_past_contract_is_linked_only_if_it_was_settled_on_his_strikeouts():
    assert link(label="", terms=settled_terms, settlement=Decimal(0)).bet == "2 (SF) strikeouts"
    for settlement in (None, Decimal("0.47")):
        assert link(terms=settled_terms, settlement=settlement).reason is Reason.NOT_THE_STARTER
