"""The football model's card."""

from msgspec.structs import asdict

from strategy.football.model import Method
from trader.plugins.card import Card, Table

_HELD_OUT = """These later matches, which have Pinnacle's close, were held out of the fit.
Each is forecast from earlier days, before the elevens. The Brier score is summed over home, draw and away."""
_NONE_HELD_OUT = """There is no held-out score: the archive had no league match with Pinnacle's close after
the fit's last day. Fit with an earlier --to to get one."""
_LIMITS = """it learns from the odds of earlier matches and never sees the match's own, so it trails the
close. It knows nothing of injuries before the elevens, of cup matches, or of what is at stake.
First scorer is not graded."""


def describe(method: Method, checksum: str) -> Card:
    supremacy, tempo = asdict(method.clubs.supremacy), asdict(method.clubs.tempo)
    clubs = [(name, f"{supremacy[name]:.4g}", f"{tempo[name]:.4g}") for name in supremacy]
    nations, elevens = method.nations, method.elevens
    corners = ", ".join(f"{each:.3f}" for each in method.corners.coefficients)
    others = f"""- Nations: half-life {nations.half_life:g} days, ridge {nations.ridge:g}.
- Elevens: threat {elevens.threat:.3f}, own settledness {elevens.own:.3f}, opponents' {elevens.opposed:.3f}.
- First half: {method.first_half:.1%} of goals.
- Corners: {corners} for the constant, the clubs' rates, the mismatch and the goals expected;
  dispersion {method.corners.dispersion:.4f}."""
    leagues = [
        (row.league, f"{row.first} to {row.last}", f"{row.matches:,}", f"{row.brier:.4f}", f"{row.close:.4f}")
        for row in method.held_out
    ]
    scores = Table(("League", "Days", "Matches", "Brier", "The close's"), leagues)
    return Card(
        "Football",
        f"matches from {method.trained[0]} to {method.trained[1]}",
        checksum,
        coefficients=(
            "One Dixon-Coles grid prices every goals market. The fit chose the constants below. "
            "Strengths are refitted daily on the operator's download.",
            Table(("Clubs", "Supremacy", "Tempo"), clubs),
            others,
        ),
        held_out=(_HELD_OUT, scores) if leagues else (_NONE_HELD_OUT,),
        limits=_LIMITS,
    )
