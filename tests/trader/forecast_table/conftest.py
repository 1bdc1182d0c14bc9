import pytest


@pytest.fixture
def table(direct_sandbox, tmp_path):
    """Writes the file that TRADER_FORECASTS names."""
    path = tmp_path / "forecasts.csv"
    direct_sandbox.restart(trader_forecasts=str(path), trader_bankroll=1000)

    def write(*rows, header="ticker,p_yes,start,model,valid_until"):
        path.write_text("".join(f"{line}\n" for line in (header, *rows)))

    return write
