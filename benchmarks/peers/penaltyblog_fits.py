"""For each line of matches and fixtures, fits Dixon-Coles and prints the CPU time and the chances."""

import json
import os
import sys
import time

# Idle BLAS threads spin, which would count against it as CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

from penaltyblog.models import DixonColesGoalModel

for line in sys.stdin:
    columns, fixtures = json.loads(line)
    began = time.process_time()
    model = DixonColesGoalModel(*columns)
    model.fit()
    seconds = time.process_time() - began
    chances = [list(map(float, model.predict(*fixture).home_draw_away)) for fixture in fixtures]
    print(json.dumps([seconds, chances]), flush=True)
