import gc

from matplotlib.figure import Figure

from trader.web.charts import Histogram
from trader.web.drawing import draw


def test_chart_leaves_no_figure_behind_while_the_collector_is_idle():
    def figures():
        return sum(type(each) is Figure for each in gc.get_objects())

    gc.disable()
    try:
        before = figures()
        assert draw(Histogram([0.25, 0.5, 0.25])).endswith(b"</svg>\n")
        assert figures() <= before
    finally:
        gc.enable()
