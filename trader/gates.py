"""Which families may trade real money, judged from our own forward record."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from db.database import Database
from db.ledger import Ledger, read_entries
from db.state import Document
from strategy import entries
from trader.desk import Scribe

SHIPPED_WINNER = "e31cdbe54250c3947cf3a81c2ba01005cf7870b1badc51c26f0be8787c474acf"
"""The checksum of the MLB winner model's file, as it ships."""

VERDICTS = Document("gates", dict[str, entries.Verdict])
"""The latest for each family."""


def forward_records(database: Database, models: Mapping[str, str]) -> dict[str, list[float]]:
    """For each family, under its present model: that model's Brier score less the close's, game by game."""
    return brier_differences(read_entries(database, entries.Grade), models)


def brier_differences(grades: Iterable[entries.Grade], models: Mapping[str, str]) -> dict[str, list[float]]:
    games: dict[str, dict[str, list[float]]] = {family: defaultdict(list) for family in models}
    for grade in grades:
        for mark in grade.marks if models.get(grade.family) == grade.model else ():
            if mark.close is not None and mark.value in (0, 1):
                difference = (mark.chance - mark.value) ** 2 - (mark.close - mark.value) ** 2
                games[grade.family][grade.game].append(float(difference))
    return {family: [fmean(marks) for marks in by_game.values()] for family, by_game in games.items()}


def judge_gates(ledger: Ledger, scribe: Scribe, models: Mapping[str, str]) -> None:
    """Enter a verdict for each family whose record has reached a new look."""
    records = {
        family: record for family, record in forward_records(ledger.database, models).items() if record
    }
    if not records:
        return
    from strategy.research.gate import judge, last_look

    verdicts = VERDICTS.get(ledger.database) or {}
    for family, record in records.items():
        last = verdicts.get(family)
        if last and (last.model, last.games) == (models[family], last_look(len(record))):
            continue
        if found := judge(record):
            verdict = entries.Verdict(
                family=family, model=models[family], games=found.games, cleared=found.cleared
            )
            verdicts[family] = scribe.record(verdict, family)
            ledger.keep(VERDICTS, verdicts)


def needs_no_gate(family: str, model: str) -> bool:
    """One model trades live on TRADER_LIVE alone. A refit of it, or a family of the same name, does not."""
    return family == "winner" and model.startswith(f"{SHIPPED_WINNER}/")


def live_families(database: Database, models: Mapping[str, str]) -> set[str]:
    verdicts = (VERDICTS.get(database) or {}).values()
    exempt = {family for family, model in models.items() if needs_no_gate(family, model)}
    return exempt | {v.family for v in verdicts if v.cleared and models.get(v.family) == v.model}
