"""`trader block`, `unblock` and TRADER_BLOCK, through the command and the tick."""

import json
import threading
from decimal import Decimal as D

import pytest

from db.chain import BrokenLedger
from markets.skips import Reason
from strategy.accounting import entries
from tests.commands import front_page, operator
from tests.other_sports import START, list_event
from tests.receiver import Receiver, tick
from tests.sandbox import CANCEL, CREATE
from tests.trader.simulator import faults
from trader.findings import Health
from trader.ops.doctor.diagnosis import diagnose
from trader.ops.verify import verify_database
from trader.risk.blocks import BLOCKS, Blocks, Request, blocks_in_force, request_block
from trader.risk.known_targets import KNOWN, Known, resolve


def resting(sandbox, key="live"):
    return {p.ticker for p in sandbox.portfolio(key).open for order in p.orders if order.pending}


def on_the_book(sandbox):
    return {order.ticker for order in sandbox.exchange.orders if order.remaining}


def two_resting(sandbox):
    games = sandbox.game(size=1), sandbox.game(size=1)
    sandbox.tick()
    assert on_the_book(sandbox) == {game.home for game in games}
    return games


def verified(sandbox):
    return verify_database(sandbox.daemon.database, {})


@pytest.mark.parametrize(
    "naming",
    [
        lambda game: "new york yankees",
        lambda game: "BOS @ NYY",
        lambda game: game.event,
        lambda game: game.away.lower(),
    ],
    ids=["club", "game", "event", "other route's ticker"],
)
def test_block_cancels_at_once_and_outlasts_a_restart_and_a_new_id_until_lifted(sandbox, naming):
    game, other = two_resting(sandbox)
    status, said = operator(sandbox, "block", naming(game))
    assert (status, "No order is left resting there." in said) == (0, True)
    assert on_the_book(sandbox) == resting(sandbox, "paper/strict") == {other.home}
    assert game.home in resting(sandbox, "paper/loose")

    sandbox.restart()
    sandbox.relist(game)
    sandbox.quote(game.away, "0.52", "0.54")  # NO on the visitors is now the cheaper route.
    report = sandbox.tick()
    assert (report.placed["live"], report.placed["paper/strict"], report.skips[Reason.BLOCKED]) == (0, 0, 1)

    assert operator(sandbox, "unblock", naming(game))[0] == 0
    assert sandbox.tick().placed["live"] == 1
    verified(sandbox)


def test_family_block_in_a_dry_run_stops_the_twin_and_shows_in_status_slate_and_site(sandbox):
    sandbox.restart(trader_live=False)
    assert operator(sandbox, "block", "Winner")[0] == 0
    sandbox.game()
    report = sandbox.tick()
    assert (report.placed["paper/strict"], report.placed["paper/loose"]) == (0, 1)
    words = "The family winner is blocked by the operator."
    assert words in operator(sandbox, "status")[1]
    assert [block["words"] for block in json.loads(operator(sandbox, "status", "--json")[1])["blocks"]] == [
        words
    ]
    assert sandbox.daemon.slate()[0].games[0].decision("paper/strict").reason is Reason.BLOCKED
    assert words in front_page(sandbox)


@pytest.mark.slow
def test_timed_block_ends_by_itself_and_both_ends_are_told(sandbox):
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address)
    operator(sandbox, "block", "NYY", "--hours", "2")
    sandbox.game()
    tick(sandbox, minutes=118)
    assert sandbox.exchange.orders == []
    tick(sandbox, minutes=3)
    assert [order.filled for order in sandbox.exchange.orders] == [1, 4], "a trial, and the rest of its bet"
    assert receiver.about(": blocked") == [
        "The club NYY is blocked by the operator, until Tue 14 Apr 14:00 EDT."
    ]
    assert receiver.about("unblocked") == ["The block on the club NYY has run out."]
    verified(sandbox)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["block", "Yankees"], "Did you mean 'New York Yankees'"),
        (["block", "KXMLBGAME-26APR141900BOSNYY-NYX"], "Did you mean 'KXMLBGAME-26APR141900BOSNYY-NYY'"),
        (["block", " "], "is no club, game, ticker or family"),
        (["block", "NYY", "--hours", "nan"], "must be from"),
        (["unblock", "NYY"], "has no block of its own"),
    ],
)
def test_bad_command_is_refused_and_changes_nothing(sandbox, arguments, words):
    sandbox.game(size=1)
    sandbox.tick()
    status, said = operator(sandbox, *arguments)
    assert (status, words in said) == (2, True), said
    assert (len(on_the_book(sandbox)), sandbox.entries(entries.Block)) == (1, [])


def test_block_beside_a_running_tick_stops_its_next_order_and_cancels_the_one_it_sent(sandbox, database_url):
    sandbox.restart(database_url=database_url)
    sandbox.game(size=1), sandbox.game(size=1)
    results = []
    command = threading.Thread(target=lambda: results.append(operator(sandbox, "block", "winner")))

    def block_meanwhile(app, request):
        command.start()
        while command.is_alive() and not blocks_in_force(sandbox.daemon.database):
            command.join(0.05)
        return app(request)

    sandbox.kalshi.inject(block_meanwhile, *CREATE)
    sandbox.tick()
    command.join()
    assert (results[0][0], len(sandbox.exchange.orders), on_the_book(sandbox)) == (0, 1, set())
    verified(sandbox)


@pytest.mark.slow
def test_block_whose_cancel_fails_says_so_and_the_next_tick_finishes(sandbox):
    _, other = two_resting(sandbox)
    sandbox.kalshi.inject(faults.status(500), *CANCEL)
    status, said = operator(sandbox, "block", "BOS")
    assert (status, "Orders may still be resting" in said) == (1, True)
    sandbox.tick()
    assert on_the_book(sandbox) == {other.home}


@pytest.mark.slow
def test_block_from_a_shell_with_other_settings_cancels_only_its_own_orders(sandbox):
    _, other = two_resting(sandbox)
    status, said = operator(sandbox, "block", "BOS", trader_live="false", trader_intervall="5")
    assert (status, "TRADER_INTERVALL is not a setting" in said) == (2, True)
    assert on_the_book(sandbox) == {other.home}


@pytest.mark.slow
def test_game_block_covers_one_game_of_a_doubleheader_and_is_lifted_once_it_is_played(direct_sandbox):
    sandbox = direct_sandbox
    first, second = (sandbox.game(0.5, hours=2 + 3 * n, clubs=("BOS", "NYY"), number=n) for n in (1, 2))
    sandbox.tick()
    known = KNOWN.get(sandbox.daemon.database)
    assert len(resolve("BOS at NYY", known)) == 2
    request_block(sandbox.daemon.database, Request("1", resolve("BOS at NYY game 1", known), None))
    sandbox.believe(first, 0.57), sandbox.believe(second, 0.57)
    sandbox.tick()
    assert sandbox.held().keys() == {second.home}
    sandbox.finish(first), sandbox.finish(second)
    sandbox.tick(days=1)
    assert [entry.reason for entry in sandbox.entries(entries.Unblock)] == ["played"]


def test_football_club_is_blocked_under_every_spelling():
    (target,) = resolve("man utd", Known())
    assert {"club:manchester united", "club:man united"} <= set(target.keys)
    assert "club:man city" not in target.keys


@pytest.mark.slow
def test_setting_blocks_until_it_is_taken_out_and_the_command_cannot_lift_it(sandbox):
    game, other = two_resting(sandbox)
    sandbox.restart(trader_block=f" nyy , total,{game.home},")
    assert [sandbox.tick().failures for _ in range(2)] == [[], []]
    assert (on_the_book(sandbox), len(sandbox.entries(entries.Block))) == ({other.home}, 3)
    status, said = operator(sandbox, "unblock", "NYY")
    assert (status, "TRADER_BLOCK names" in said) == (2, True)
    sandbox.restart(trader_block=None)
    sandbox.quote(game.home, "0.48", "0.50")
    assert sandbox.tick().placed["live"] == 1
    verified(sandbox)


def test_slip_in_the_setting_stops_real_money_and_says_why_while_settling_and_paper_go_on(sandbox):
    receiver = sandbox.enter_context(Receiver())
    game, _ = two_resting(sandbox)
    sandbox.restart(trader_block="BOS, Yankees", trader_alert_urls=receiver.address)
    sandbox.finish(game)
    new = sandbox.game()
    assert not tick(sandbox)
    assert (on_the_book(sandbox), resting(sandbox, "paper/strict")) == (set(), set())
    assert (new.home in sandbox.held(), new.home in sandbox.held("paper/loose")) == (False, True)
    assert sandbox.portfolio().profit == D("0.4825")
    assert "Did you mean 'New York Yankees'" in receiver.about("needs attention")[0]
    assert Reason.UNKNOWN_BLOCK.words in operator(sandbox, "status")[1]


@pytest.mark.slow
@pytest.mark.parametrize("new_database", [False, True])
def test_setting_whose_game_was_played_long_ago_stops_nothing(direct_sandbox, new_database, tmp_path):
    sandbox = direct_sandbox
    game = sandbox.game()
    sandbox.restart(trader_block=game.home)
    sandbox.tick()
    sandbox.finish(game)
    if new_database:
        sandbox.restart(database_url=f"sqlite:///{tmp_path / 'new.db'}")
    assert sandbox.tick(days=20).failures == []
    later = sandbox.game()
    report, orders = sandbox.tick(minutes=10), 2 if new_database else 1
    assert (report.failures, report.placed["live"], len(sandbox.exchange.orders)) == ([], orders, orders)
    assert sandbox.exchange.positions == {later.home: 5}


def test_setting_that_names_a_game_under_way_by_its_clubs_stops_nothing_else(direct_sandbox):
    direct_sandbox.game().game.begin()
    other = direct_sandbox.game()
    direct_sandbox.restart(trader_block="BOS at NYY")
    assert (direct_sandbox.tick().failures, direct_sandbox.held().keys()) == ([], {other.home})


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "health"), [("NYY, total", Health.OK), ("NYY, totl", Health.WARNING)])
def test_doctor_and_slate_read_the_setting_before_any_tick(direct_sandbox, setting, health):
    sandbox = direct_sandbox
    sandbox.game()
    sandbox.restart(trader_block=setting)
    findings = diagnose(sandbox.daemon.settings, None, sandbox.clock, sandbox.transport)
    assert [finding.health for finding in findings if finding.check == "blocks"] == [health]
    reason = sandbox.daemon.slate()[0].games[0].decision("paper/strict").reason
    assert reason is (Reason.BLOCKED if health is Health.OK else Reason.UNKNOWN_BLOCK)


def trade_table(sandbox, path, row):
    path.write_text(f"ticker,p_yes,start,model\n{row},mine\n")
    sandbox.restart(trader_forecasts=str(path), trader_protocol='live_families = ["mine"]')
    report = sandbox.tick()
    assert report.failures == []
    return report


@pytest.mark.slow
@pytest.mark.parametrize("target", ["DEN", "mine", "KXNBAGAME-26APR15DENBOS", "KXNBAGAME-26APR15DENBOS-BOS"])
def test_users_table_on_another_sport_is_blocked_by_either_route(sandbox, tmp_path, target):
    home, away = list_event(sandbox, size=1)
    trade_table(sandbox, tmp_path / "mine.csv", f"{home},0.60,{START}")
    assert on_the_book(sandbox) == {home}
    assert (operator(sandbox, "block", target)[0], on_the_book(sandbox)) == (0, set())
    report = trade_table(sandbox, tmp_path / "mine.csv", f"{away},0.40,{START}")
    assert (len(sandbox.exchange.orders), report.placed["paper/strict"]) == (1, 0)
    sandbox.quote(home, "0.48", "0.50")
    report = trade_table(sandbox, tmp_path / "mine.csv", f"{home},0.60,{START}")
    assert (len(sandbox.exchange.orders), report.skips[Reason.BLOCKED]) == (1, 1)
    verified(sandbox)


def test_users_table_cannot_buy_the_other_route_to_a_blocked_ticker(direct_sandbox, tmp_path):
    game = direct_sandbox.game(0.5)
    direct_sandbox.quote(game.away, "0.50", "0.52")
    direct_sandbox.restart(trader_block=game.home)
    report = trade_table(direct_sandbox, tmp_path / "mine.csv", f"{game.away},0.40,")
    assert (direct_sandbox.exchange.orders, report.skips[Reason.BLOCKED]) == ([], 1)


def test_verify_refuses_an_order_placed_through_a_block(direct_sandbox, monkeypatch):
    direct_sandbox.restart(trader_block="BOS")
    monkeypatch.setattr(Blocks, "why", lambda self, bet: None)
    direct_sandbox.game()
    direct_sandbox.tick()
    with pytest.raises(BrokenLedger, match="its bet was blocked"):
        verified(direct_sandbox)


def test_verify_refuses_stored_blocks_that_the_entries_do_not_leave(direct_sandbox):
    direct_sandbox.restart(trader_block="BOS")
    direct_sandbox.tick()
    BLOCKS.put(direct_sandbox.daemon.database, [])
    with pytest.raises(BrokenLedger, match="stored blocks"):
        verified(direct_sandbox)
