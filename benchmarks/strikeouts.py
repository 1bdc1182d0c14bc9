"""CPU time to price one starter's ladder from the shipped files, with nothing cached.

python -m benchmarks.strikeouts
"""

from datetime import timedelta
from time import process_time

from sports.baseball.records import Matchup, Team
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts.effects import Effects
from strategy.baseball.strikeouts.model import StrikeoutModel
from strategy.baseball.strikeouts.start import foresee
from strategy.modelfile import thaw
from trader.baseball.strikeouts import price


def main() -> None:
    ratings, began = thaw("ratings", Ratings).model, process_time()
    model, effects = thaw("strikeouts", StrikeoutModel).model, thaw("strikeout_effects", Effects).model
    loaded, day = process_time(), effects.through + timedelta(days=150)
    for pitcher in effects.pitchers:
        matchup = Matchup(day=day, away=Team(club="BOS"), home=Team(club="NYY", starter=pitcher), park=3313)
        price(model, foresee(effects, ratings, matchup, matchup.home), str(pitcher))
    each = (process_time() - loaded) / len(effects.pitchers)
    print(f"Loading both files: {1000 * (loaded - began):.1f} ms")
    print(f"Each of {len(effects.pitchers):,} pitchers: {1000 * each:.2f} ms")


if __name__ == "__main__":
    main()
