"""Which model is trading: its name, its fingerprint, and whether it needs a record."""

import shutil
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from markets.skips import Reason
from strategy import modelfile, source
from strategy.accounting import entries
from strategy.rule.fingerprints import portfolio_fingerprint
from tests.sandbox import Opinionated
from trader.plugins.contracts import Progress, Schedule


@pytest.fixture
def frozen(tmp_path, monkeypatch):
    """Rewrites one of the package's model files, in a copy that takes their place."""
    folder = shutil.copytree(modelfile.FROZEN, tmp_path / "frozen")
    monkeypatch.setattr(modelfile.thaw, "__defaults__", (folder,))
    monkeypatch.setattr("trader.settings.FROZEN", folder)

    def rewrite(name):
        model = modelfile.thaw(name, dict).model
        (folder / f"{name}.json").write_bytes(modelfile.freeze(model | {"refitted": True}))

    return rewrite


def adopted_since(sandbox, seq):
    return {entry.family: entry for entry in sandbox.entries(entries.Adoption) if entry.seq > seq}


def test_second_family_named_winner_is_refused_and_nothing_is_traded(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.game()
    other = SimpleNamespace(
        name="curling",
        families=[SimpleNamespace(name="winner", model="stones/1")],
        schedule=lambda: Schedule([]),
        advance=lambda schedule, until: Progress(),
        refresh=lambda: None,
    )
    sandbox.daemon.sports.append(other)
    assert "Two families are named winner" in sandbox.tick().failures[0].message
    assert sandbox.entries(entries.Intent, entries.Adoption) == []


def test_another_model_under_the_name_winner_trades_only_on_paper(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.game()
    winner = sandbox.daemon.sports[0].families[0]
    assert isinstance(winner, Opinionated)
    winner.model = "stones/1"
    assert (sandbox.tick().skips, sandbox.exchange.orders) == ({Reason.GATE_CLOSED: 1}, [])
    assert sandbox.entries(entries.Intent, mode="paper")


def test_refitted_winner_needs_a_record_of_its_own(direct_sandbox, frozen):
    frozen("winner")
    direct_sandbox.game()
    assert (direct_sandbox.tick().skips, direct_sandbox.exchange.orders) == ({Reason.GATE_CLOSED: 1}, [])


@pytest.mark.parametrize(
    ("file", "families"),
    [
        ("ratings", {"winner", "total", "spread", "strikeouts", "futures"}),
        ("conditions", {"total", "spread"}),
    ],
)
def test_new_starting_state_is_entered_for_its_readers_before_the_next_order(
    direct_sandbox, frozen, file, families
):
    sandbox = direct_sandbox
    sandbox.tick()
    seq = sandbox.verify().seq
    frozen(file)
    sandbox.restart()
    sandbox.game()
    sandbox.tick()
    adopted, (intent,) = adopted_since(sandbox, seq), sandbox.entries(entries.Intent, mode="live")
    assert adopted.keys() == families
    assert all(entry.seq < intent.seq for entry in adopted.values())


@pytest.mark.parametrize("module", ["strategy.baseball.winner", "strategy.baseball.players"])
@pytest.mark.parametrize(("line", "moves"), [("HOME_EDGE = 0.2", True), ("# A remark.", False)])
def test_new_source_is_a_new_protocol_and_a_comment_is_not(
    direct_sandbox, monkeypatch, tmp_path, module, line, moves
):
    sandbox = direct_sandbox
    sandbox.tick()
    seq = sandbox.verify().seq
    edited = tmp_path / "elsewhere.py"
    edited.write_text(f"{Path(find_spec(module).origin).read_text()}{line}\n")
    moved = ModuleSpec(module, None, origin=str(edited))
    monkeypatch.setattr(source, "find_spec", lambda name: moved if name == module else find_spec(name))
    monkeypatch.setattr(source, "_read", source.cache(source._read.__wrapped__))
    sandbox.restart()
    sandbox.game()
    sandbox.tick()
    (intent,) = sandbox.entries(entries.Intent, mode="live")
    adopted = adopted_since(sandbox, seq)
    assert ("winner" in adopted) == moves
    if moves:
        adoption = adopted["winner"]
        assert adoption.seq < intent.seq
        assert intent.protocol == portfolio_fingerprint(adoption.rules, "strict", adoption.model)
