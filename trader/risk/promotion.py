"""Which families may trade real money, judged from our own forward record."""

from collections.abc import Collection, Mapping

from db.database import Database
from db.ledger import Ledger, read_entries
from strategy.accounting import entries
from strategy.evaluation.promotion import EXEMPT_FAMILY, graded_differences, judge, last_look
from strategy.rule.entry_writer import EntryWriter

SHIPPED_WINNER = "5bf4db4be25bcf6aa0cd9a358ac644fe439bf53cc33c3b26a174449a9bc823df"
"""The checksum of the MLB winner model's file, as it ships."""


def forward_records(database: Database, models: Mapping[str, str]) -> dict[str, list[float]]:
    """For each family, under its present model: that model's Brier score less the close's, game by game."""
    return graded_differences(read_entries(database, entries.Grade, entries.Regrade), models)


def latest_verdicts(database: Database) -> dict[str, entries.Verdict]:
    """By family."""
    return {verdict.family: verdict for verdict in read_entries(database, entries.Verdict)}


def judge_promotions(ledger: Ledger, writer: EntryWriter, models: Mapping[str, str]) -> None:
    """Enter a verdict for each family whose record has reached a new look."""
    verdicts = latest_verdicts(ledger.database)
    for family, record in forward_records(ledger.database, models).items():
        last = verdicts.get(family)
        judged_at = last.games if last and last.model == models[family] else 0
        # A voided game shortens the record, which must not bring back an earlier look.
        if last_look(len(record)) > judged_at and (found := judge(record)):
            verdict = entries.Verdict(
                family=family, model=models[family], games=found.games, cleared=found.cleared
            )
            writer.record(verdict, family)


def needs_no_promotion(family: str, model: str) -> bool:
    """One model trades live on TRADER_LIVE alone. A refit of it, or a family of the same name, does not."""
    return family == EXEMPT_FAMILY and model.startswith(f"{SHIPPED_WINNER}/")


def live_families(database: Database, models: Mapping[str, str], named: Collection[str] = ()) -> set[str]:
    """Those that may trade real money on their record. A user's must also be `named` in `live_families`."""
    models = {
        family: model
        for family, model in models.items()
        if family in named or not model.startswith(entries.USERS)
    }
    verdicts = latest_verdicts(database).values()
    exempt = {family for family, model in models.items() if needs_no_promotion(family, model)}
    return exempt | {v.family for v in verdicts if v.cleared and models.get(v.family) == v.model}
