"""Does the strikeout model's Laplace fit agree with NUTS? Needs the `nuts` extra and a synced archive.

Both fit the plate appearances of the last 600 games up to September 2024, a quarter of what a full fit takes.
"""

import time
from datetime import date

import numpy as np

from strategy.baseball.strikeouts.hierarchy import plate_appearances
from strategy.baseball.strikeouts.laplace import laplace
from strategy.baseball.strikeouts.nuts import nuts
from strategy.baseball.strikeouts.terms import Scales, Slopes
from trader.baseball.archive import GAMES
from trader.cli.options import opened


def main() -> None:
    with opened() as database:
        trials = plate_appearances(GAMES.read(database, date(2024, 1, 1), date(2024, 9, 30))[-600:])
    fits = []
    for solve in (laplace, nuts):
        began = time.process_time()
        fits.append(solve(trials))
        print(
            f"{solve.__name__}: {len(trials.happened):,} trials, {time.process_time() - began:.1f} s of CPU"
        )
    quick, sampled = fits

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
