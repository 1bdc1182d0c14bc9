"""Contracts on games that no shipped sport knows, for the sandbox's exchange. They are synthetic."""

from markets.contract import Contract
from tests.sandbox import FEES, SHARD, book

START = "2026-04-15 20:00 ET"


def list_event(sandbox, event="KXNBAGAME-26APR15DENBOS", outcomes=("BOS", "DEN"), size=1000, title=""):
    """Returns its tickers. Each is quoted at 48 and 50 cents."""
    series = event.partition("-")[0]
    for outcome in outcomes:
        contract = Contract(
            ticker=f"{event}-{outcome}",
            event=event,
            series=series,
            shard=SHARD,
            fees=FEES,
            label=outcome,
            title=title,
        )
        sandbox.exchange.list_contract(contract, book("0.48", "0.50", size))
    return [f"{event}-{outcome}" for outcome in outcomes]
