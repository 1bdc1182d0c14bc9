import json
from decimal import Decimal

import numpy as np
import pytest

from strategy.evaluation.bootstrap import Interval
from trader.cli.output import deliver


def test_files_are_written_although_the_reader_has_gone(tmp_path):
    def print_tables():
        raise BrokenPipeError

    files = [(None, lambda _: b""), (tmp_path / "rows.csv", lambda _: b"a\n")]
    with pytest.raises(BrokenPipeError):
        deliver({}, print_tables, as_json=False, files=files)
    assert (tmp_path / "rows.csv").read_bytes() == b"a\n"


def test_json_names_each_figure_and_keeps_money_exact(capsys):
    figures = {Decimal("0.005"): [Interval(np.float64(0.5), float("nan"), 1.0, 9), Decimal("100.10")]}
    deliver(figures, lambda: print("a table"), as_json=True)
    assert json.loads(capsys.readouterr().out) == {
        "0.005": [{"estimate": 0.5, "low": None, "high": 1.0, "games": 9}, "100.10"]
    }
