"""The Lab scans the game logs, and keeps only what survives multiple testing. `scan.py` is the way in."""
