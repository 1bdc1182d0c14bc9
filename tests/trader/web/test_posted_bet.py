from strategy.accounting import entries


def test_page_of_a_posted_bet_gives_its_edge_after_the_makers_fee_and_why_it_was_pulled(site, direct_sandbox):
    game = direct_sandbox.game(0.535, "0.48", "0.49", hours=30)
    direct_sandbox.tick()
    direct_sandbox.quote(game.home, "0.45", "0.49")
    direct_sandbox.tick()
    (intent,) = (each for each in direct_sandbox.entries(entries.Intent) if each.portfolio == "maker")
    page = site.read(f"/bets/{intent.position}")
    for words in "bid for 5 at 48¢", "post-only", "a net edge of +5.1 points", "moved against a posted bid":
        assert words in page
