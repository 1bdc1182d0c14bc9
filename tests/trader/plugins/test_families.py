import pytest

from strategy import source
from strategy.modelfile import FROZEN
from trader.plugins.contracts import models_of
from trader.plugins.registry import SPORTS, family_names, load, load_family
from trader.research.cards import traded_card


@pytest.mark.parametrize("name", family_names())
def test_registered_family_has_that_name_and_a_card(name):
    assert load_family(name).name == name
    title, fitted, *rest = traded_card(name, FROZEN).split("\n\n")
    assert (title[:2], fitted[:10]) == ("# ", "Fitted on ")
    assert any(block.startswith("Limits: ") for block in rest)


def test_no_fingerprint_covers_research_or_cards(direct_sandbox, monkeypatch):
    covered, read, daemon = set(), source._read, direct_sandbox.daemon
    monkeypatch.setattr(source, "_read", lambda module: covered.add(module) or read(module))
    sports = [load(SPORTS, name)(daemon.settings, daemon.network, daemon.database) for name in SPORTS]
    assert list(models_of(sports)) == family_names()
    assert {"trader.baseball.strikeout_ladder", "trader.football.pricing"} <= covered
    research = ("research", "card", "evaluation", "baseline", "football.families")
    assert [module for module in covered if any(word in module for word in research)] == []
