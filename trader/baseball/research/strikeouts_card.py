"""The strikeout model's card."""

from strategy.baseball.strikeouts.model import LINES, HeldOut, StrikeoutModel
from trader.plugins.card import Card, coefficient_table


def describe(model: StrikeoutModel, checksum: str) -> Card:
    margin = "one more point of edge than unders" if model.over_margin else "no more edge than unders"
    return Card(
        "Starter strikeouts",
        f"{model.starts:,} starts from {model.first} to {model.last}, with the `{model.solver}` solver",
        checksum,
        coefficients=(
            coefficient_table("Plate appearance", "Log-odds", model.slopes._asdict()),
            coefficient_table("Effect", "Standard deviation", model.scales._asdict()),
            coefficient_table("Correction for a start", "Log-odds", model.tilt._asdict()),
            coefficient_table("Expected length", "Batters", model.length._asdict()),
            f"Each strikeout so far above the number expected adds {model.form:.4f} to the log-odds of the "
            f"next,\nand {model.reprieve:.4f} to the log-odds that he is taken out.",
        ),
        held_out=(
            _scores(model.held_out) if model.held_out else "The archive had no season to hold out.",
            f"Overs need {margin}.",
        ),
        limits="it knows only major-league plate appearances. It cannot see an announced pitch limit, an "
        "injury,\na change in velocity or the minor leagues. It has not been scored against market prices.",
    )


def _scores(season: HeldOut) -> str:
    overs = ", ".join(
        f"{100 * error:+.1f} at {line}" for line, error in zip(LINES, season.overs, strict=True)
    )
    return (
        f"Held out, all {season.starts:,} starts of {season.year} with posted line-ups: "
        f"RMSE {season.rmse:.3f}, bias {season.bias:+.3f}.\n"
        f"The chance of the over, less its frequency, in points: {overs}."
    )
