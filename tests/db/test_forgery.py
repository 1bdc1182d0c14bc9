"""`trader ledger verify` against rightly hashed entries that no tick wrote. All is synthetic."""

import json
import random
from decimal import Decimal as D
from pathlib import Path

import pytest

from db import chain
from db.ledger import stored_chain
from strategy.accounting.entries import halt_id
from strategy.rule.fingerprints import portfolio_fingerprint
from tests.promotion import enter_forward_record
from tests.publisher import trader
from tests.sandbox import Sandbox
from tests.trader.web.visitor import trade_a_little


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """The entries of two settled bets, one won and one lost, and of an open one."""
    with Sandbox(f"sqlite:///{tmp_path_factory.mktemp('honest') / 'a.db'}", over_http=False) as sandbox:
        trade_a_little(sandbox)
        return [json.loads(body) for _, body in stored_chain(sandbox.daemon.database)]


def last(ledger, kind, **having):
    return next(e for e in reversed(ledger) if e["kind"] == kind and having.items() <= e.items())


def rehashed(ledger, spoil=lambda body: body):
    """Numbered and chained afresh. `spoil` may change the last body before it is hashed."""
    links, prev = [], chain.GENESIS
    for seq, entry in enumerate(ledger, 1):
        entry = entry | {"seq": seq, "prev": prev}
        if entry["kind"] == "halt" and entry["id"] is None:
            entry["id"] = halt_id(prev)
        body = json.dumps(entry, separators=(",", ":"), ensure_ascii=False)
        body = spoil(body) if seq == len(ledger) else body
        links.append((prev := chain.digest(body.encode()), body))
    return links


def verify(ledger, spoil=lambda body: body):
    Path("ledger.jsonl").write_text(
        "".join(chain.to_line(*link) for link in rehashed(ledger, spoil)), "utf-8"
    )
    return trader("ledger", "verify", "ledger.jsonl")


def assert_last_is_refused(ledger, fault, spoil=lambda body: body):
    status, said = verify(ledger, spoil)
    assert (status, f"fails at entry {len(ledger)}:" in said, fault in said) == (1, True, True), said


def test_honest_ledger_verifies_when_hashed_again_and_with_a_deposit_added(honest):
    assert verify([*honest, last(honest, "deposit")])[0] == 0


@pytest.mark.parametrize(
    ("kind", "mode", "changes", "fault"),
    [
        ("settlement", "live", {}, "settled already"),
        ("settlement", "live", {"value": "1", "profit": "3.3775"}, "settled already"),
        ("fill", "live", {"count": "5"}, "more than its order had left"),
        ("fill", "live", {"count": "0", "fee": "-500"}, "its fee is not a number from 0"),
        ("fill", "paper", {"mode": "live"}, "live has no position"),
        ("acknowledgement", "live", {}, "repeats what is known"),
        ("acknowledgement", "live", {"filled": "700"}, "more than was ordered"),
        ("close", "live", {"price": "0.99"}, "has a close already"),
        ("grade", "paper", {}, "graded already"),
        ("opening", "paper", {}, "one opening"),
        ("opening", "paper", {"kind": "upgrade", "exchange": None, "format": 1}, "no later than"),
        ("protocol", "paper", {}, "in force already"),
        ("deposit", "live", {"amount": "-101"}, "more than was paid in"),
        ("deposit", "live", {"mode": "demo"}, "opened on prod"),
        ("deposit", "live", {"amount": "-1e999998"}, "not written as Stakebook writes it"),
        ("deposit", "live", {"amount": "-1E+999998"}, "its amount is not a number from"),
        ("deposit", "live", {"amount": "1E-999998"}, "too near zero"),
        ("deposit", "live", {"amount": "NaN"}, "its amount is not a number from"),
        ("deposit", "live", {"amount": 5}, "not written as Stakebook writes it"),
        ("deposit", "live", {"at": "2026-04-14T16:00:00"}, "with its zone"),
        ("deposit", "live", {"at": "0001-01-01T00:00:00Z"}, "plausible time"),
        ("deposit", "live", {"profit": "500"}, "unknown key"),
        ("deposit", "live", {"mode": None}, "no `mode`"),
    ],
)
def test_appended_entry_that_no_tick_could_write_is_named(honest, kind, mode, changes, fault):
    copy = last(honest, kind, mode=mode) | changes
    forged = {key: value for key, value in copy.items() if key not in changes or value is not None}
    assert_last_is_refused([*honest, forged], fault)


@pytest.mark.parametrize(
    ("kind", "mode", "changes", "fault"),
    [
        (
            "settlement",
            "live",
            {"value": "50", "profit": "346.3775"},
            "its value is not a number from 0 to 1",
        ),
        ("settlement", "live", {"profit": "100"}, "not what the fills before it add up to"),
        ("settlement", "live", {"side": "no"}, "not its position's"),
        ("settlement", "live", {"portfolio": "loose"}, "another portfolio"),
        ("settlement", "live", {"protocol": "0" * 16}, "under its protocol"),
        ("fill", "live", {"fee": "3"}, "`overcharged` does not follow"),
        ("fill", "live", {"price": "0", "fee": "0"}, "is zero"),
        ("fill", "live", {"order": 1}, "no order 1"),
        ("fill", "paper", {"fee": "0"}, "not what a paper account charges"),
        ("fill", "paper", {"price": "0.51"}, "does not follow from its order's"),
        ("acknowledgement", "live", {"state": "cancelled"}, "does not go with its kind"),
        ("intent", "live", {"edge": "0.14"}, "its edge is not"),
        ("intent", "live", {"fee": "0", "edge": "0.09"}, "its fee does not follow"),
        ("intent", "live", {"probability": "0.6", "edge": "0.0825"}, "not its forecast's"),
        ("intent", "live", {"count": "700"}, "from 1 to its target"),
        ("intent", "live", {"at": "2026-05-01T00:00:00Z"}, "after its game's cut-off"),
        ("intent", "live", {"portfolio": "shadow"}, "not the live one"),
        ("intent", "live", {"game": "1"}, "not its bet's"),
        ("forecast", "paper", {"at": "2026-05-01T00:00:00Z"}, "after its game's start"),
        ("forecast", "paper", {"chances": {"BOS": "1.5"}}, "from 0 to 1"),
        ("forecast", "paper", {"protocol": "0" * 16}, "not the one in force"),
        ("grade", "paper", {"model": "another"}, "not its forecast's"),
        ("grade", "paper", {"marks": []}, "leaves out an outcome"),
        ("protocol", "paper", {"model": "another"}, "its fingerprint is not"),
        ("skip", "paper", {"reason": "hunch"}, "its reason is not"),
    ],
)
def test_altered_entry_that_no_tick_could_write_is_named(honest, kind, mode, changes, fault):
    entry = last(honest, kind, mode=mode)
    assert_last_is_refused([*honest[: entry["seq"] - 1], entry | changes], fault)


def test_grade_with_a_chance_that_was_never_forecast_is_named(honest):
    grade = last(honest, "grade")
    marks = [mark | {"chances": dict.fromkeys(mark["chances"], mark["value"])} for mark in grade["marks"]]
    assert_last_is_refused(
        [*honest[: grade["seq"] - 1], grade | {"marks": marks}], "not those that were forecast"
    )


def test_regrade_may_change_results_and_nothing_else(honest):
    grade = last(honest, "grade")
    same = grade | {"kind": "regrade", "grade": grade["seq"]}
    marks = [mark | {"value": "0.5"} for mark in grade["marks"]]
    assert verify([*honest, same | {"marks": marks}])[0] == 0
    assert_last_is_refused([*honest, same], "changes nothing")
    assert_last_is_refused([*honest, same | {"marks": marks, "grade": 1}], "not a recent grade")
    closed = [mark | {"close": "0.99"} for mark in marks]
    assert_last_is_refused([*honest, same | {"marks": closed}], "more than its values")


def test_correction_and_write_off_must_fit_their_position(honest):
    lost = last(honest, "settlement", mode="live")
    about = {
        key: lost[key] for key in ("at", "mode", "protocol", "portfolio", "position", "bet", "ticker", "side")
    }
    reversal = {"kind": "correction", **about, "reason": "result", "value": "1", "profit": "3.3775"}
    assert verify([*honest, reversal])[0] == 0
    assert_last_is_refused([*honest, reversal, reversal], "no new value")
    assert_last_is_refused([*honest, reversal | {"profit": "500"}], "its profit is not")
    refund = reversal | {"reason": "fee", "value": None, "change": {"fee": "-500"}, "profit": "496.3775"}
    assert_last_is_refused([*honest, refund], "more than there was")
    assert_last_is_refused([*honest, {"kind": "writeoff", **about}], "nothing left to write off")


def test_format_1_may_hold_what_its_release_could_write(honest):
    """That release booked any fill that the exchange listed, and any ticker however long."""
    fill = last(honest, "fill", mode="live")
    old = [
        honest[0] | {"format": 1},
        *(each | {"review_until": None} if each["kind"] == "settlement" else each for each in honest[1:]),
    ]
    odd = [
        fill | {"count": "0.00", "fee": "0"},
        fill | {"count": "90.00"},
        last(honest, "skip") | {"bet": "K" * 1_100_000},
    ]
    assert verify([*old, *odd])[0] == 0
    upgrade = {"kind": "upgrade", "format": 2} | {key: honest[0][key] for key in ("at", "mode", "protocol")}
    assert_last_is_refused([*old, upgrade, odd[0]], "is zero")


def test_order_during_a_halt_and_release_of_no_halt_are_named(honest):
    envelope = {key: last(honest, "deposit", mode="live")[key] for key in ("at", "mode", "protocol")}
    intent = last(honest, "intent", mode="live")
    halt = {"kind": "halt", **envelope, "id": None, "reason": "brake", "tickers": []}
    assert_last_is_refused([*honest, halt, intent], "trading was halted")
    resume = {"kind": "resume", **envelope, "halt": 1, "reason": "brake", "portfolio": "strict"}
    assert_last_is_refused([*honest, resume], "no such halt")


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda body: body.replace('"amount"', '"amount":"900","amount"'), "a key twice"),
        (lambda body: body[:-1] + ',"x":' + "[" * 100_000 + "]" * 100_000 + "}", "nested too deeply"),
        (lambda body: body[:-1] + ',"x":' + "9" * 5000 + "}", "not an entry"),
    ],
)
def test_json_that_readers_could_differ_on_or_choke_on_is_named(honest, spoil, fault):
    assert_last_is_refused([*honest, last(honest, "deposit")], fault, spoil)


@pytest.mark.parametrize("beats_the_close", [True, False])
def test_verdict_must_be_the_one_that_its_grades_give(direct_sandbox, beats_the_close):
    enter_forward_record(direct_sandbox.daemon, "total", "synthetic", beats_the_close=beats_the_close)
    *graded, verdict = [json.loads(body) for _, body in stored_chain(direct_sandbox.daemon.database)]
    assert (verdict["cleared"], verify([*graded, verdict])[0]) == (beats_the_close, 0)
    assert_last_is_refused([*graded, verdict | {"cleared": not beats_the_close}], "the other verdict")
    assert_last_is_refused([*graded[:-2], verdict], "do not call for a verdict")
    assert_last_is_refused([*graded, verdict, verdict], "taken already")
    assert_last_is_refused([*graded, verdict | {"model": "another", "cleared": True}], "not its family's")


def test_live_order_in_a_family_without_a_verdict_is_named(honest):
    adoption = last(honest, "protocol", family="total")
    total = {"family": "total", "protocol": adoption["protocol"], "bet": "1/total"}
    intent = last(honest, "intent", mode="live") | total | {"game": "1", "position": len(honest) + 2}
    intent["protocol"] = portfolio_fingerprint(adoption["rules"], "strict", adoption["model"])
    before = [*honest, last(honest, "forecast") | total]
    assert_last_is_refused([*before, intent], "had not been promoted")
    assert_last_is_refused([*before, intent | {"unproven": True}], "not one that the operator named")


ODD = (
    *("0", "1", "-1", "0.5", "50", "-500", "1E+999998", "1E-999998", "Infinity", "sNaN", "live", "paper", ""),
    *("9999-12-31T23:59:59Z", "2026-04-14T16:00:00", 0, 1, -1, 2**70, True, None, [], {}, [["0.5", "1"]]),
)


def test_random_rightly_hashed_entry_is_refused_or_moves_no_settled_profit_and_no_score(honest):
    """What passes could be true: a deposit, a new forecast, or a fill of the order that still rests."""
    chance, passed = random.Random(0), 0
    links = [(claimed, body.encode()) for claimed, body in rehashed(honest)]
    profits = {key: p.profit for key, p in chain.verify(links).portfolios.items()}
    for _ in range(400):
        forged = chance.choice(honest) | {"seq": len(links) + 1, "prev": links[-1][0]}
        for key in chance.sample(sorted(forged.keys() - {"seq", "prev"}), chance.randint(0, 2)):
            seen = [entry[key] for entry in honest if key in entry]
            forged[key] = chance.choice(chance.choice((seen, ODD)))
        body = json.dumps(forged).encode()
        try:
            audit = chain.verify([*links, (chain.digest(body), body)])
        except chain.BrokenLedger as broken:
            named = broken.seq
        else:
            passed, named = passed + 1, len(links) + 1
            assert forged["kind"] not in ("grade", "settlement", "close", "gate"), forged
            assert all(p.profit == profits.get(key, D(0)) for key, p in audit.portfolios.items()), forged
        assert named == len(links) + 1
    assert 0 < passed < 200
