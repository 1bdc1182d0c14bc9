"""A regrade replaces its grade in the forward record, for the tick and for `ledger verify` alike."""

import json
from decimal import Decimal
from itertools import islice

from msgspec.structs import asdict, replace

from db.ledger import read_entries, stored_chain
from strategy.accounting import entries
from strategy.evaluation.promotion import LOOKS
from tests.db.test_forgery import assert_last_is_refused, verify
from tests.promotion import enter_forward_record
from trader.engine.failures import Failures
from trader.risk.promotion import judge_promotions

MODELS = {"total": "synthetic"}


def regrade_and_judge(daemon, count, value):
    """Change the first results. Gives the ledger's entries, and the verdicts among them."""
    with daemon._session(Failures()) as session:
        session.adopt(MODELS)
        for grade in list(islice(read_entries(daemon.database, entries.Grade), count)):
            marks = tuple(replace(mark, value=Decimal(value)) for mark in grade.marks)
            regrade = entries.Regrade(**asdict(replace(grade, marks=marks)), grade=grade.seq)
            session.writer.record(regrade, "total")
        session.ledger.commit()
        judge_promotions(session.ledger, session.writer, MODELS)
    ledger = [json.loads(body) for _, body in stored_chain(daemon.database)]
    return ledger, [entry for entry in ledger if entry["kind"] == "gate"]


def test_verdict_rests_on_the_regraded_results(direct_sandbox):
    enter_forward_record(direct_sandbox.daemon, "total", "synthetic", judged=False)
    (*graded, verdict), _ = regrade_and_judge(direct_sandbox.daemon, LOOKS[0], "0")
    assert (verdict["games"], verdict["cleared"], verify([*graded, verdict])[0]) == (LOOKS[0], False, 0)
    assert_last_is_refused([*graded, verdict | {"cleared": True}], "the other verdict")


def test_void_that_shortens_the_record_does_not_bring_back_an_earlier_look(direct_sandbox):
    enter_forward_record(direct_sandbox.daemon, "total", "synthetic", games=LOOKS[1])
    ledger, verdicts = regrade_and_judge(direct_sandbox.daemon, 1, "0.5")
    assert [verdict["games"] for verdict in verdicts] == [LOOKS[1]]
    assert_last_is_refused(
        [*ledger, verdicts[0] | {"games": LOOKS[0], "at": ledger[-1]["at"]}], "taken already"
    )
