"""Properties of the trading rule, through the real executor and paper broker, over any run of events."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal as D

import pytest
from hypothesis import given
from hypothesis import strategies as st

from markets.book import Book
from markets.contract import Contract, Link
from markets.fees import FeeTerms
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason
from sports.game import Game
from strategy.accounting import entries
from strategy.accounting.journal import Journal
from strategy.forecast import Forecast
from strategy.rule.config import load_rule
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import make_opportunity
from trader.execution.executor import Executor
from trader.execution.reconcile import reconcile
from trader.execution.settlement import settle
from trader.execution.trading import trade
from trader.risk.proposal import rehearsal
from wire.clock import ManualClock, eastern_day

BEGIN = datetime(2026, 6, 1, 14, tzinfo=UTC)
RULE = load_rule()
STRIKES = ("over 7.5", "over 8.5")


def game(index):
    start = BEGIN + timedelta(hours=9 + 24 * (index // 4))
    return Game(id=str(index), sport="synthetic", day=eastern_day(start), start=start, away="A", home="B")


def contract(index, bet, outcome, settlement=None):
    fees = FeeTerms("quadratic_with_maker_fees", D("0.5"))
    return Contract(ticker=f"S-{index}-{bet}{outcome}", event="", series="", fees=fees, settlement=settlement)


class Table:
    def __init__(self, name="strict", bankroll=100, rule=RULE):
        self.clock, self.journal = ManualClock(BEGIN), Journal()
        writer = EntryWriter(self.journal, self.clock, entries.Mode.REPLAY, rule)
        self.executor = Executor(writer, name, PaperBroker(self.clock, PaperAccount()))
        self.executor.fund(D(bankroll))

    def opportunity(self, index, bet, ladder, **forecast):
        """`ladder` has a chance and a book for each strike."""
        markets = [
            (
                contract(index, bet, strike),
                Link(game=str(index), bet=bet, yes=strike, no=f"not {strike}"),
                book,
            )
            for strike, (_, book) in zip(STRIKES, ladder, strict=False)
        ]
        if self.executor.broker.observe({listed.ticker: book for listed, _, book in markets}):
            reconcile(self.executor)
        said = Forecast(
            chances={s: chance for s, (chance, _) in zip(STRIKES, ladder, strict=False)}, **forecast
        )
        return make_opportunity(
            "total", game(index), bet, said, markets, self.executor.rule, self.clock.now()
        )

    def trade(self, *opportunities):
        return trade(
            self.executor,
            {opportunity.bet: opportunity for opportunity in opportunities},
            rehearsal(halted=False, promoted_families=None),
        )

    def intents(self):
        return [entry for entry in self.journal.entries if isinstance(entry, entries.Intent)]


def quoted(bid, ask, size=1000):
    return Book.of([(D(bid), D(1000))], [(1 - D(ask), D(size))])


@st.composite
def strikes(draw):
    ask, spread = draw(st.integers(3, 97)), draw(st.integers(0, 7))
    sizes = st.lists(st.integers(50, 9000).map(lambda size: D(size) / 100), min_size=1, max_size=3)
    yes = [
        (D(ask - spread - step) / 100, size) for step, size in enumerate(draw(sizes)) if ask - spread > step
    ]
    no = [(D(100 - ask - step) / 100, size) for step, size in enumerate(draw(sizes))]
    lean = draw(st.sampled_from([-0.2, -0.16, -0.12, -0.08, 0, 0.06, 0.08, 0.12, 0.16, 0.2]))
    return min(0.999, max(0.001, ask / 100 + lean)), Book.of(yes, no)


markets = st.tuples(st.integers(0, 7), st.sampled_from("xy"), st.lists(strikes(), min_size=1, max_size=2))
ticks = st.tuples(st.sampled_from([1, 1, 60, 500]), st.lists(markets, min_size=1, max_size=8), st.booleans())


@given(st.lists(ticks, min_size=2, max_size=8), st.sampled_from([37, 100, 1000]))
def test_no_run_of_prices_fills_and_ticks_passes_a_cap_or_buys_below_min_edge(run, bankroll):
    table = Table(bankroll=bankroll)
    for minutes, listed, home_wins in run:
        table.clock.sleep(60 * minutes)
        table.trade(*{market[:2]: table.opportunity(*market) for market in listed}.values())
        over = [index for index in range(8) if game(index).start < table.clock.now()]
        results = [contract(i, bet, strike, D(home_wins)) for i in over for bet in "xy" for strike in STRIKES]
        settle(table.executor, {result.ticker: result for result in results})
    audit(table.journal.entries, D(bankroll))


def audit(journal, equity):
    """Recompute every limit from the entries alone."""
    day, bankroll, orders, standing = None, equity, {}, {}
    for entry in journal:
        if eastern_day(entry.at) != day:
            day, bankroll = eastern_day(entry.at), equity
        if isinstance(entry, entries.Settlement):
            equity += entry.profit
        if isinstance(entry, entries.Cancellation):
            standing[entry.order] = orders[entry.order].count - entry.dead
        if isinstance(entry, entries.Fill):
            assert entry.price <= orders[entry.order].price and entry.at <= orders[entry.order].expires
        if isinstance(entry, entries.Intent):
            orders[entry.seq], standing[entry.seq] = entry, entry.count
            assert entry.probability - entry.price - D("0.07") * entry.price * (1 - entry.price) >= D("0.05")
            assert D("0.05") <= entry.price <= D("0.95")
            assert entry.at <= entry.scheduled - timedelta(minutes=10)
            spent = Counter()
            for seq, order in orders.items():
                for cap in (order.game, order.day, ("placed", eastern_day(order.at))):
                    spent[cap] += standing[seq] * (order.price + order.fee)
            assert spent[entry.game] <= bankroll / 10
            assert max(spent[entry.day], spent["placed", day]) <= bankroll / 4
            assert len({o.outcome for seq, o in orders.items() if o.bet == entry.bet and standing[seq]}) == 1


@given(st.lists(markets, min_size=1, max_size=8), st.sampled_from(["strict", "loose", "shadow"]))
def test_the_same_quotes_again_place_nothing_more(listed, name):
    table = Table(name, 1000)
    listed = {market[:2]: market for market in listed}.values()
    table.trade(*(table.opportunity(*market) for market in listed))
    first = table.intents()
    table.trade(*(table.opportunity(*market) for market in listed))
    assert table.intents() == first


def test_best_edge_goes_first_and_the_last_is_trimmed_to_the_days_cap():
    table = Table()
    chances = [0.62, 0.66, 0.64, 0.65, 0.63]
    decisions = table.trade(
        *(table.opportunity(i, "x", [(p, quoted("0.48", "0.50"))]) for i, p in enumerate(chances))
    )
    assert [(i.game, i.count, i.bound) for i in table.intents()] == [
        ("1", 14, None),
        ("3", 13, None),
        ("2", 12, None),
        ("4", 9, "day_cap"),
    ]
    assert decisions["0/x"].reason is Reason.DAY_CAP


def test_one_strike_of_a_ladder_is_held_and_it_is_the_best_by_log_growth():
    table = Table()
    table.trade(table.opportunity(0, "x", [(0.885, quoted("0.79", "0.80")), (0.595, quoted("0.49", "0.50"))]))
    assert [(intent.outcome, intent.edge) for intent in table.intents()] == [("over 7.5", D("0.0738"))]


@pytest.mark.parametrize(
    ("forecast", "counts"), [({"stake": D("0.5")}, [2]), ({"yes_margin": D("0.01")}, [])]
)
def test_model_may_ask_for_a_smaller_stake_or_a_wider_margin(forecast, counts):
    table = Table()
    table.trade(table.opportunity(0, "x", [(0.57, quoted("0.48", "0.50"))], **forecast))
    assert [intent.count for intent in table.intents()] == counts


def test_edge_exactly_at_min_edge_is_taken():
    table = Table()
    table.trade(table.opportunity(0, "x", [(0.5675, quoted("0.48", "0.50"))]))
    assert [intent.edge for intent in table.intents()] == [D("0.05")]


def test_early_moves_the_markets_probability_by_the_weight_for_the_hours_left():
    rules = '[portfolios.early]\nfamilies = ["total"]\nmin_edge = 0.01\nweights = [[0, 0], [24, 0.5]]'
    table = Table("early", rule=load_rule(rules))
    table.trade(*(table.opportunity(index, "x", [(0.61, quoted("0.48", "0.50"))]) for index in (0, 4)))
    assert [(intent.game, intent.probability) for intent in table.intents()] == [("4", D("0.55"))]
