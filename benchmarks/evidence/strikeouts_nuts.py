"""Does the strikeout model's Laplace fit agree with NUTS? Needs the `nuts` extra and a synced archive.

Both fit the plate appearances that the shipped model was fitted on.
"""

import time
from datetime import date

import numpy as np

from strategy.baseball.strikeouts.fit import SEASON
from strategy.baseball.strikeouts.hierarchy import plate_appearances
from strategy.baseball.strikeouts.laplace import laplace
from strategy.baseball.strikeouts.nuts import diagnosed
from strategy.baseball.strikeouts.terms import Scales, Slopes
from trader.baseball.archive import GAMES
from trader.cli.options import opened


def main() -> None:
    with opened() as database:
        trials = plate_appearances(GAMES.read(database, date(2025, 1, 1), date(2025, 12, 31))[-SEASON:])
    began = time.process_time()
    quick = laplace(trials)
    between = time.process_time()
    sampled, mixing = diagnosed(trials)
    seconds = f"Laplace {between - began:.1f}, NUTS {time.process_time() - between:.0f}"
    print(f"{len(trials.happened):,} trials. Seconds of CPU: {seconds}")
    r_hat, bulk, tail, spread = zip(*mixing, strict=True)
    print(
        f"Worst of {len(mixing):,} parameters: R-hat {max(r_hat):.3f}, bulk ESS {min(bulk):.0f}, "
        f"tail ESS {min(tail):.0f}, chains {max(spread):.2f} s.d. apart"
    )

    cuts = np.cumsum([len(Slopes._fields), *trials.sizes[:-1]])
    gaps = np.abs(quick.means - sampled.means) / sampled.deviations
    widths = quick.deviations / sampled.deviations
    print("parameters, count, mean and largest gap in posterior s.d., least and most ratio of s.d.")
    for name, gap, width in zip(
        ("slope", *Scales._fields), np.split(gaps, cuts), np.split(widths, cuts), strict=True
    ):
        print(f"{name:8}{len(gap):5}{gap.mean():7.3f}{gap.max():7.3f}{width.min():7.2f}{width.max():7.2f}")
    for name, ours, theirs in zip(Scales._fields, quick.scales, sampled.scales, strict=True):
        print(f"{name} scale: Laplace {ours:.3f}, NUTS {theirs:.3f}")


if __name__ == "__main__":
    main()
