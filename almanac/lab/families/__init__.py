"""The families of analysis. Each module has one `FAMILY`."""

from almanac.lab.families import (
    change_points,
    correlations,
    fatigue,
    head_to_head,
    innings,
    outliers,
    parks,
    persistence,
    schedule,
    streaks,
    subgroups,
    umpires,
    winters,
)

FAMILIES = (
    schedule.FAMILY,
    winters.FAMILY,
    outliers.FAMILY,
    parks.FAMILY,
    change_points.FAMILY,
    umpires.FAMILY,
    fatigue.FAMILY,
    innings.FAMILY,
    subgroups.FAMILY,
    head_to_head.FAMILY,
    streaks.FAMILY,
    persistence.FAMILY,
    correlations.FAMILY,
)
