"""Predictions as CSV: written by `walk-forward --out`, and read back as a candidate by `compare`."""

import json
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import msgspec
from pydantic import BeforeValidator

from sports.spelling import plain
from strategy.evaluation.prediction import Key, Opinion, OverUnder, Prediction
from trader.plugins.study import AnyStudy
from trader.research.evaluation import Evaluation
from trader.research.importing import Chance, distinct, rows_of
from wire.spreadsheet import as_csv

_NAMING: dict[str, type] = {"game_id": str, "side": str, "date": date, "home": str, "away": str}
_ROUNDING = 0.005
"""How far from 1 a row's chances may add up to."""


def to_csv(found: Evaluation) -> bytes:
    """The study's own columns come first. A price's columns are there if any game has that price."""
    part_of: dict[str, int] = {}
    for prediction in found.predictions:
        for part, cells in enumerate(_parts(found, prediction)):
            part_of |= dict.fromkeys(cells, part)
    columns = sorted(part_of, key=part_of.__getitem__)
    # Each row is made again here, since twelve seasons of them would not fit beside the archive.
    rows = (ChainMap(*_parts(found, prediction)) for prediction in found.predictions)
    return as_csv(columns, (map(row.get, columns) for row in rows))


def from_csv(study: AnyStudy, path: Path, predictions: Sequence[Prediction]) -> dict[Key, Opinion]:
    """The file's chances for those of the predictions that it names."""
    if (opinions := study.read_candidate(path, predictions)) is not None:
        return opinions
    naming = [column for column in study.columns if column in _NAMING]
    chances = [column for column in study.columns if column.startswith("p_")]

    def check(row: Any) -> None:
        pmf = [getattr(row, column) for column in chances] if chances else row.pmf
        if len(pmf) == len(study.outcomes) - 1:
            pmf.append(1 - sum(pmf))
        if abs(sum(pmf) - 1) > _ROUNDING:
            raise ValueError(f"the chances add up to {sum(pmf):.3f}, and not to 1.")
        row.pmf = pmf

    fields: list[Any] = [(column, _NAMING[column]) for column in naming]
    fields += [(column, Chance) for column in chances]
    counts = Annotated[list[Chance], BeforeValidator(json.loads)]
    fields.append(("pmf", counts, None) if chances else ("pmf", counts))
    layout: Any = msgspec.defstruct("Candidate", fields, namespace={"__post_init__": check})
    rows = distinct(rows_of([path], layout), lambda row: _name(getattr(row, name) for name in naming))
    named = ((p.key, _name(_cell(study, p, column) for column in naming)) for p in predictions)
    return {key: rows[name].pmf for key, name in named if name in rows}


def _parts(found: Evaluation, prediction: Prediction) -> Iterator[dict[str, object]]:
    yield _described(found.study, prediction)
    for rival, opinions in found.rivals.items():
        yield _opinion(found.study, rival, opinions.get(prediction.key))
    yield _kalshi(prediction, found.mids.get(prediction.key, {}))
    yield {f"term_{name}": round(float(term), 6) for name, term in prediction.terms.items()}


def _described(study: AnyStudy, prediction: Prediction) -> dict[str, object]:
    cells = {column: _cell(study, prediction, column) for column in (*study.columns, "date", "away", "home")}
    result = study.outcomes[prediction.actual] if study.outcomes else prediction.actual
    return {**cells, "result": result, **prediction.facts}


def _opinion(study: AnyStudy, rival: str, opinion: Opinion | None) -> dict[str, object]:
    if opinion is None:
        return {}
    if isinstance(opinion, OverUnder):
        return {f"{rival}_line": opinion.line, f"{rival}_p_over": round(opinion.over, 6)}
    chances = zip(study.outcomes, opinion, strict=False)
    return {f"{rival}_p_{name}": round(chance, 6) for name, chance in chances if f"p_{name}" in study.columns}


def _kalshi(prediction: Prediction, mids: Mapping[str, float]) -> dict[str, object]:
    """A contract on a club has a column. Others, such as a ladder's, differ by game and so share one."""
    sides = {prediction.away: "away", prediction.home: "home"}
    cells: dict[str, object] = {f"kalshi_{side}": mids[club] for club, side in sides.items() if club in mids}
    if others := {outcome: mid for outcome, mid in mids.items() if outcome not in sides}:
        cells["kalshi_mids"] = json.dumps(others, separators=(",", ":"))
    return cells


def _name(cells: Iterable[object]) -> str:
    return plain(" ".join(map(str, cells)))


def _cell(study: AnyStudy, prediction: Prediction, column: str) -> object:
    if column.startswith("p_"):
        return round(float(prediction.pmf[study.outcomes.index(column[2:])]), 8)
    match column:
        case "date":
            return prediction.day
        case "mean":
            return round(float(prediction.mean), 6)
        case "pmf":
            return json.dumps([float(f"{chance:.8g}") for chance in prediction.pmf], separators=(",", ":"))
    return getattr(prediction, "game" if column == "game_id" else column)
