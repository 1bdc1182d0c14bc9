"""A synthetic forward record, long enough for a verdict."""

from datetime import timedelta
from decimal import Decimal

from strategy.accounting import entries
from strategy.evaluation.promotion import LOOKS
from strategy.forecast import Layer
from trader.engine.failures import Failures
from trader.risk.promotion import judge_promotions


def enter_forward_record(daemon, family, model, *, beats_the_close=True, games=LOOKS[0], judged=True):
    """Enter the model's protocol, graded forecasts, and the verdict on them."""
    chance, start = Decimal("0.6" if beats_the_close else "0.4"), daemon.clock.now() + timedelta(hours=1)
    with daemon._session(Failures()) as session:
        session.adopt({family: model})
        for game in range(games):
            about = {"bet": f"past-{game}/{family}", "family": family, "title": "Synthetic", "start": start}
            mark = entries.Mark("over", {Layer.EARLY: chance}, Decimal("0.5"), Decimal(1))
            for entry in (
                entries.ForecastEntry(**about, layer=Layer.EARLY, chances={"over": chance}),
                entries.Grade(**about, game=f"past-{game}", model=model, marks=(mark,)),
            ):
                session.writer.record(entry, family)
        session.ledger.commit()
        if judged:
            judge_promotions(session.ledger, session.writer, {family: model})
