"""The peers, each in a virtual environment of its own. The scripts here run in those, and not in ours."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import ROOT

PINS = {
    "freqtrade": ["freqtrade==2026.9"],
    "flumine": ["flumine==3.3.2", "betfairlightweight==2.24.0"],
    "nautilus_trader": ["nautilus_trader==1.221.0", "pandas==2.3.3"],
    "chadwickpy": ["chadwickpy==0.4.0"],
    "penaltyblog": ["penaltyblog==1.13.1"],
}
DRIVERS = Path(__file__).parent


def program(peer: str, name: str = "python") -> Path:
    """Installs the peer, unless the pinned version is there."""
    home = ROOT / ".cache/peers" / peer
    if not any(home.glob(f"lib/*/site-packages/{PINS[peer][0].replace('==', '-')}.dist-info")):
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/python", "-m", "pip", "install", "--quiet", *PINS[peer]], check=True)
    return home / "bin" / name
