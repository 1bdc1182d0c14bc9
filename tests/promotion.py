"""A synthetic forward record, long enough for a verdict."""

from datetime import timedelta
from decimal import Decimal

from strategy import entries
from strategy.forecast import Layer
from strategy.research.gate import LOOKS
from trader.board import Failures
from trader.gates import judge_gates


def enter_forward_record(daemon, family, model, *, beats_the_close=True):
    """Enter the model's protocol, a first look's worth of graded forecasts, and the verdict on them."""
    chance, start = Decimal("0.6" if beats_the_close else "0.4"), daemon.clock.now() + timedelta(hours=1)
    with daemon._office(Failures()) as office:
        office.adopt({family: model})
        for game in range(LOOKS[0]):
            about = {"bet": f"past-{game}/{family}", "family": family, "title": "Synthetic", "start": start}
            mark = entries.Mark("over", {Layer.EARLY: chance}, Decimal("0.5"), Decimal(1))
            for entry in (
                entries.Prediction(**about, layer=Layer.EARLY, chances={"over": chance}),
                entries.Grade(**about, game=f"past-{game}", model=model, marks=(mark,)),
            ):
                office.scribe.record(entry, family)
        office.ledger.commit()
        judge_gates(office.ledger, office.scribe, {family: model})
