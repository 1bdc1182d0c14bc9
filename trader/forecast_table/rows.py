"""The rows of a table of forecasts. Cells are read as text, so that a bad one is a skip under its ticker."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Struct

from markets.skips import Reason, Skip
from sports.baseball.clubs import club_named
from trader.forecast_table.models import Meeting, TableModel
from trader.plugins.family_names import name_flaw
from trader.plugins.user_models import Chance
from wire.clock import EASTERN
from wire.errors import BadInput
from wire.notation import Notation
from wire.table import MISSING, Also, NearMiss, closest_layout, parse_table

DEFAULT_MODEL = "mine"
MOST_MODELS = 20
"""Each gets a portfolio for good, so a column of anything else must not be taken for their names."""

_TICKER = re.compile(r"[A-Z\d]+(-[A-Z\d._+]*){1,8}", re.ASCII)
_LONGEST_TICKER = 100
_EASTERN_TIME = re.compile(
    r"(?P<day>[\d-]+)[ T](?P<hour>\d\d?)(?P<rest>:[\d:.]+) (?P<zone>E[SD]?T)", re.ASCII
)
_LIKE_START = NearMiss(
    "(game|event|match|scheduled)?(start(s|ing)?|begins?|commence|kickoff|tipoff|firstpitch|(?<=.)time)"
    "(at|date)?(time|timestamp)?(utc|et)?"
)
_Model = Annotated[str, NearMiss("model(name|id)|forecaster")]
_ValidUntil = Annotated[
    str,
    NearMiss("(valid|good)(to|thr|for|before|end|ity).*|.*(until|till|expir|lapse).*|deadline|cutoff|ttl"),
]


class _ContractRow(Struct):
    ticker: str
    p_yes: str | None
    model: _Model = ""
    start: Annotated[str, _LIKE_START] = ""
    valid_until: _ValidUntil = ""


class _GameRow(Struct):
    date: Annotated[str, Also("game_date")]
    away: str
    home: str
    p_home: str | None
    game_number: Annotated[str, NearMiss("game(no|nr|num)|doubleheader")] = ""
    model: _Model = ""
    start: Annotated[str, Also("scheduled_start"), _LIKE_START] = ""
    valid_until: _ValidUntil = ""


class _BadCell(Exception):
    def __init__(self, reason: Reason, column: str, cell: str, advice: str) -> None:
        self.skip = Skip(reason, f"{column} is {cell[:60]!r}. {advice[0].upper()}{advice[1:]}.")


@lru_cache(maxsize=1)
def read_models(text: str, name: str, today: date) -> Sequence[TableModel]:
    """`name` is what errors call the table."""
    faults: list[str] = []
    layout: Any = closest_layout(text, [_ContractRow, _GameRow])
    cells = _Cells(Notation(text.encode(), ",", day_first=False))
    models: dict[str, TableModel] = {}
    for row in parse_table(text, name, layout, leave_out=faults.append):
        try:
            model = _model_name(row.model)
            subject = _ticker(row.ticker) if isinstance(row, _ContractRow) else cells.meeting(row)
        except _BadCell as bad:
            faults.append(bad.skip.detail)
            continue
        if model not in models:
            models[model] = TableModel(model)
        forecast = cells.forecast(row)
        if not _is_past(subject, forecast, today):
            models[model].add(subject, forecast)
    if len(models) > MOST_MODELS:
        raise BadInput(f"{name} names {len(models)} models. The most is {MOST_MODELS}.")
    if faults and not models:
        raise BadInput(f"No row of {name} can be read. The first fault: {faults[0]}")
    # Nothing says whose these rows are.
    for number, fault in enumerate(faults, 1):
        next(iter(models.values())).faults[f"unreadable row {number}"] = Skip(Reason.BAD_ROW, fault)
    return list(models.values())


def _model_name(cell: str) -> str:
    name = cell.lower().replace(" ", "-") or DEFAULT_MODEL
    if name in MISSING:  # As R and SQL write a blank. It would get a portfolio for good.
        raise _BadCell(Reason.BAD_ROW, "model", cell, "write the model's name, or leave it blank")
    if flaw := name_flaw(name):
        raise _BadCell(Reason.BAD_ROW, "model", cell, flaw)
    return name


def _ticker(cell: str) -> str:
    if len(cell) > _LONGEST_TICKER or not _TICKER.fullmatch(cell.upper()):
        raise _BadCell(Reason.BAD_ROW, "ticker", cell, "write it like KXNFLGAME-26SEP14DENKC-KC")
    return cell.upper()


def _is_past(subject: str | Meeting, forecast: Chance | Skip, today: date) -> bool:
    """A table may keep its old rows, which are neither listed nor worth a word."""
    yesterday = today - timedelta(days=1)
    if isinstance(subject, Meeting):
        return subject.day < yesterday
    return isinstance(forecast, Chance) and forecast.start is not None and forecast.start.date() < yesterday


class _Cells:
    def __init__(self, notation: Notation) -> None:
        self._number = notation.reader([float])
        self._read_day: Any = notation.reader([date])
        self._read_moment: Any = notation.reader([datetime])

    def forecast(self, row: _ContractRow | _GameRow) -> Chance | Skip:
        column, cell = ("p_yes", row.p_yes) if isinstance(row, _ContractRow) else ("p_home", row.p_home)
        if cell is None:
            return Skip(Reason.NO_FORECAST)
        try:
            chance = self._chance(column, cell)
            return Chance(chance, self._time("start", row.start), self._time("valid_until", row.valid_until))
        except _BadCell as bad:
            return bad.skip

    def meeting(self, row: _GameRow) -> Meeting:
        try:
            day = self._read_day(row.date)
        except ValueError as error:
            raise _BadCell(Reason.BAD_ROW, "date", row.date, str(error)) from None
        if row.game_number not in ("", "0", "1", "2"):
            raise _BadCell(Reason.BAD_ROW, "game_number", row.game_number, "write 1 or 2, or leave it blank")
        return Meeting(day, _club("away", row.away), _club("home", row.home), int(row.game_number or 0))

    def _chance(self, column: str, cell: str) -> float:
        """A bare 57 may be a percentage, a price or odds, and 1 may be 1%."""
        try:
            chance = float(str(self._number(cell)))
        except ValueError:
            chance = 0
        if not 0 < chance < 1:
            raise _BadCell(Reason.BAD_CHANCE, column, cell, "write a chance between 0 and 1, as 0.57 or 57%")
        return chance

    def _time(self, column: str, cell: str) -> datetime | None:
        if not cell:
            return None
        try:
            if found := _EASTERN_TIME.fullmatch(cell):
                local = datetime.fromisoformat(f"{found['day']}T{found['hour']:0>2}{found['rest']}")
                local = local.replace(tzinfo=EASTERN)
                if found["zone"] not in ("ET", local.tzname()):
                    raise _BadCell(
                        Reason.BAD_TIME, column, cell, f"New York is on {local.tzname()} then. Write ET"
                    )
                return local
            moment: datetime = self._read_moment(cell)
        except (ValueError, OverflowError):
            advice = (
                "write the date, a 24-hour time and the zone, as 2026-09-14 20:15 ET or 2026-09-15T00:15:00Z"
            )
            raise _BadCell(Reason.BAD_TIME, column, cell, advice) from None
        return moment


def _club(column: str, cell: str) -> str:
    if club := club_named(cell):
        return club
    raise _BadCell(
        Reason.BAD_ROW, column, cell, "write an MLB club's code or name. Other sports need tickers"
    )
