"""A winner forecast, taken apart. It is kept out of the model's own source, which is fingerprinted."""

from collections.abc import Sequence

from strategy.baseball.winner import WinnerModel


def terms(model: WinnerModel, away: Sequence[float], home: Sequence[float]) -> dict[str, float]:
    """What each adds to the home side's log-odds, given the two attacks."""
    parts = zip(model.weights._asdict().items(), home, away, strict=True)
    return {"home": model.home} | {name: weight * (ours - theirs) for (name, weight), ours, theirs in parts}
