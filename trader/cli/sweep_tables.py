"""A sweep's results, for a terminal, a spreadsheet and a chart."""

from collections.abc import Iterator
from pathlib import Path

from markets.money import Dollars, dollars
from trader.cli.records import LUCK, in_points, print_wrapped
from trader.cli.tables import print_table
from trader.research.settings_grid import in_words
from trader.research.sweep import Outcome, Sweep
from wire.spreadsheet import as_csv

_HEADINGS = ("Bets", "Growth a season, % [95%]", "Net closing value", "Drawdown", "Brakes")
_COLUMNS = """bets growth growth_low growth_high net_closing_value net_closing_value_low
net_closing_value_high drawdown brakes"""


def print_sweep(title: str, found: Sweep, bankroll: Dollars) -> None:
    keys = list(found.rows[0].values)
    for period, outcomes in (
        (f"Before {found.split}, which the choice was made on", [row.earlier for row in found.rows]),
        (f"From {found.split}, which played no part in it", [row.later for row in found.rows]),
    ):
        rows = [
            (*row.values.values(), *_cells(outcome), "chosen" if at == found.best else "")
            for at, (row, outcome) in enumerate(zip(found.rows, outcomes, strict=True))
        ]
        print_table(f"{title}. {period}", (*keys, *_HEADINGS, ""), rows, left=range(len(keys)))
    print(LUCK)
    print(f"Each season starts from {dollars(bankroll)}, and trading resumes at once after a brake.\n")
    print_wrapped(_verdict(found))


def _cells(outcome: Outcome) -> tuple[object, ...]:
    figures = in_points(outcome.growth), in_points(outcome.net_closing_value)
    return outcome.bets, *figures, f"{outcome.drawdown:.0%}", outcome.brakes


def _verdict(found: Sweep) -> str:
    if found.selection is None:
        return f"No setting did better than another before {found.split}, so there is nothing to choose."
    best, later = found.rows[found.best], found.later_lead
    if later and later.sign > 0:
        meaning = "so the lead has held"
    elif later and later.sign < 0:
        meaning = "so it did worse than the average"
    else:
        meaning = "which cannot be told from no lead at all"
    return (
        f"Chosen: {in_words(best.values)}. Before {found.split} it grew {found.lead:.1%} a "
        f"season faster than the average setting. About {found.selection:.0%} of that lead is selection: it "
        "goes when the choice is made on some days and measured on the others. From then on its lead was "
        f"{later.in_points if later else '0'}% a season, {meaning}. Stops by the brake, over "
        f"all seasons: {best.earlier.brakes + best.later.brakes}."
    )


def sweep_csv(found: Sweep) -> bytes:
    columns = [f"{period}_{name}" for period in ("earlier", "later") for name in _COLUMNS.split()]
    rows = (
        (*row.values.values(), at == found.best, *_figures(row.earlier), *_figures(row.later))
        for at, row in enumerate(found.rows)
    )
    return as_csv([*found.rows[0].values, "chosen", *columns], rows)


def _figures(outcome: Outcome) -> Iterator[object]:
    yield outcome.bets
    for found in (outcome.growth, outcome.net_closing_value):
        yield from (found.value, found.low, found.high) if found else (None, None, None)
    yield from (outcome.drawdown, outcome.brakes)


def picture(found: Sweep, title: str, path: Path) -> bytes:
    from trader.research import plots

    return plots.sweep(found, title, path)
