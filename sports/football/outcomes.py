"""The words for football's outcomes, shared by forecasts, contracts and other venues' prices."""

DRAW = "Draw"
BOTH_SCORE = "Both teams score"


def over(line: float, count: str = "goals") -> str:
    return f"Over {line:g} {count}"
