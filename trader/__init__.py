import sys
from pathlib import Path

# `python -m` searches the working folder first, where a user's own `db.py` or `strategy.py` would hide ours.
if sys.argv[:1] == ["-m"] and not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parents[1]:
    sys.path.append(sys.path.pop(0))
