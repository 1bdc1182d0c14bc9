"""The football model's card."""

from collections.abc import Sequence

from msgspec.structs import asdict

from strategy.football.model import HeldOut, Method
from strategy.modelfile import Frozen


def describe(frozen: Frozen[Method]) -> str:
    method, checksum = frozen
    supremacy, tempo = asdict(method.clubs.supremacy), asdict(method.clubs.tempo)
    rows = "\n".join(f"| {name} | {supremacy[name]:.4g} | {tempo[name]:.4g} |" for name in supremacy)
    nations, elevens = method.nations, method.elevens
    corners = ", ".join(f"{each:.3f}" for each in method.corners.coefficients)
    return f"""# Football

Model `{checksum[:12]}`, with constants chosen on matches from {method.trained[0]} to {method.trained[1]}.
One Dixon-Coles grid prices every goals market. Strengths are refitted daily on the operator's download.

| Clubs | Supremacy | Tempo |
|---|---|---|
{rows}

- Nations: half-life {nations.half_life:g} days, ridge {nations.ridge:g}.
- Elevens: threat {elevens.threat:.3f}, own settledness {elevens.own:.3f}, opponents' {elevens.opposed:.3f}.
- First half: {method.first_half:.1%} of goals.
- Corners: {corners} for the constant, the clubs' rates, the mismatch and the goals expected;
  dispersion {method.corners.dispersion:.4f}.

{_scores(method.held_out)}

It learns from the odds of earlier matches and never sees the match's own, so it trails the close. It knows
nothing of injuries before the elevens, of cup matches, or of what is at stake. First scorer is not graded.
"""


def _scores(leagues: Sequence[HeldOut]) -> str:
    if not leagues:
        return (
            "There is no held-out score: the archive had no league match with Pinnacle's close after the\n"
            "fit's last day. Fit with an earlier --to to get one."
        )
    rows = "\n".join(
        f"| {each.league} | {each.first} to {each.last} | {each.matches:,} | "
        f"{each.brier:.4f} | {each.close:.4f} |"
        for each in leagues
    )
    return f"""These later matches, which have Pinnacle's close, were held out of the fit.
Each is forecast from earlier days, before the elevens. The Brier score is summed over home, draw and away.

| League | Days | Matches | Brier | The close's |
|---|---|---|---|---|
{rows}"""
