from decimal import Decimal

import pytest

from strategy.rule.config import load_rule
from wire.errors import BadInput


def test_override_changes_its_key_and_the_fingerprint_only():
    default, changed = load_rule(), load_rule("portfolios.loose.min_edge = 0.03")
    assert changed.min_edge_of(changed.portfolios["loose"]) == Decimal("0.03")
    assert changed.portfolios["shadow"] == default.portfolios["shadow"]
    assert len({default.fingerprint("a"), default.fingerprint("b"), changed.fingerprint("a")}) == 3


def test_the_same_rule_spelt_another_way_has_the_same_fingerprint():
    assert load_rule("game_cap = 0.1000\nmin_edge = 5e-2").fingerprint() == load_rule().fingerprint()


def test_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "my rules.toml"
    path.write_bytes(b"\xef\xbb\xbfmin_edge = 0.06\r\nbrake = 0.2\r\n")
    assert load_rule(str(path)) == load_rule("min_edge = 0.06\nbrake = 0.2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_edge = 5", "min_edge: 5 is not a fraction .* write 0.05"),
        ("min_egde = 0.06", "min_egde is not a protocol key .did you mean min_edge"),
        ("min_edge = 0,06", "not valid TOML"),
        ("min_edge = nan", "min_edge"),
        ("closes_minutes = nan", "closes_minutes"),
        ("closes_minutes = -5", "closes_minutes"),
        ("kelly_fraction = true", "kelly_fraction"),
        ("min_edge = 0.2", r"min_edge \(0.2\) is above max_edge"),
        ('live_portfolio = "shadow"', "must be a portfolio that has caps"),
        ("portfolios.strict.flat_stake = 50", "must be a portfolio that has caps"),
        ("portfolios.losse.min_edge = 0.03", "losse is not a portfolio"),
        ("portfolios.strcit.game_cap = 0.01", "Did you mean strict"),
        ("portfolios.live.game_cap = 0.01", "that name is reserved"),
        ("portfolios.Strict.game_cap = 0.01", "small letters"),
        ("portfolios.shadow.game_cap = 0.01", "remove it or game_cap"),
        ("portfolios.bold.game_cap = 20", "portfolios.bold.game_cap: 20 is not a fraction"),
        ("portfolios.bold.brake = 0.5", "portfolios.bold.brake is not a protocol key"),
        ("portfolios.late.opens_minutes = 5", r"for late, closes_minutes \(10\) is above"),
        ('live_families = "mine"', "must be a list"),
        ('live_portfolio = "early"; live_families = ["total"]', "portfolios.early.families does not"),
        ("~rules.toml", "no user's home"),
        ("missing.toml", "cannot read missing.toml"),
    ],
)
def test_mistake_is_named(text, message):
    with pytest.raises(BadInput, match=message):
        load_rule(text)
