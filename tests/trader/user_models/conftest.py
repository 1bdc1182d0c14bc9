import pytest

from trader.cli.main import main


@pytest.fixture
def trader(monkeypatch, capfd):
    """Runs a command line, and gives its status and all that it printed."""
    monkeypatch.setattr("trader.cli.main.configure_logs", lambda: None)

    def run(line):
        monkeypatch.setattr("sys.argv", ["trader", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capfd.readouterr())

    return run
