"""Plug-ins, written to the working folder as a user would write them."""

from pathlib import Path
from textwrap import dedent, indent


def plugin(forecast="return 0.6", *, name="mine", top="", body="", file=None):
    path = Path(file or f"{name}.py").absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"from trader.api import Game, Model\n{dedent(top)}\n"
        f"class Mine(Model):\n    name = {name!r}\n{indent(dedent(body), '    ')}\n"
        f"    def forecast(self, game):\n{indent(dedent(forecast), ' ' * 8)}\n"
    )
    return path
