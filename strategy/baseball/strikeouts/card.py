"""The strikeout model's card."""

from collections.abc import Mapping

from strategy.baseball.strikeouts.model import LINES, HeldOut, StrikeoutModel

_CARD = """# Starter strikeouts

Fitted on {model.starts:,} starts from {model.first} to {model.last}, with the `{model.solver}` solver.
Checksum `{checksum}`.

{tables}

Each strikeout so far above the number expected adds {model.form:.4f} to the log-odds of the next,
and {model.reprieve:.4f} to the log-odds that he is taken out.

{held_out}

Overs need {margin}.

Limits: it knows only major-league plate appearances. It cannot see an announced pitch limit, an injury,
a change in velocity or the minor leagues. It has not been scored against market prices.
"""


def describe(model: StrikeoutModel, checksum: str) -> str:
    tables = (
        _table("Plate appearance", "Log-odds", model.slopes._asdict()),
        _table("Effect", "Standard deviation", model.scales._asdict()),
        _table("Correction for a start", "Log-odds", model.tilt._asdict()),
        _table("Expected length", "Batters", model.length._asdict()),
    )
    return _CARD.format(
        model=model,
        checksum=checksum,
        tables="\n\n".join(tables),
        held_out=_scores(model.held_out) if model.held_out else "The archive had no season to hold out.",
        margin="one more point of edge than unders" if model.over_margin else "no more edge than unders",
    )


def _table(kind: str, unit: str, values: Mapping[str, float]) -> str:
    rows = (f"| {name.replace('_', ' ')} | {value:.4f} |" for name, value in values.items())
    return "\n".join((f"| {kind} | {unit} |", "|---|---|", *rows))


def _scores(season: HeldOut) -> str:
    overs = ", ".join(
        f"{100 * error:+.1f} at {line}" for line, error in zip(LINES, season.overs, strict=True)
    )
    return (
        f"Held out, all {season.starts:,} starts of {season.year} with posted line-ups: "
        f"RMSE {season.rmse:.3f}, bias {season.bias:+.3f}.\n"
        f"The chance of the over, less its frequency, in points: {overs}."
    )
