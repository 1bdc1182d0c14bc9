import pytest

from strategy.source import source_fingerprint

MODEL = '''"""A model."""
from old.place import logistic
from math import log

def chance(rating: float, *, edge=0.1) -> str:
    """Of a win."""
    return f"{logistic(log(rating) + edge):.{2}f} é"
'''


def test_fingerprint_is_the_same_on_every_python():
    assert source_fingerprint(MODEL)[:16] == "dabfc963da7b711a"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ('    """Of a win."""', "    # Of a win, in other words."),
        ("old.place", "new.home"),
        ("(rating) + edge", "( rating )+edge"),
        ('"""A model."""\n', "\ufeff"),
    ],
)
def test_comments_layout_and_paths_do_not_move_the_fingerprint(old, new):
    assert source_fingerprint(MODEL.replace(old, new).encode(), "x = 1") == source_fingerprint("x = 1", MODEL)


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.1", "0"), ("+ edge", "- edge"), ("import log\n", "import log2 as log\n"), ("*, ", "")],
)
def test_any_change_of_meaning_moves_the_fingerprint(old, new):
    assert source_fingerprint(MODEL.replace(old, new)) != source_fingerprint(MODEL)
