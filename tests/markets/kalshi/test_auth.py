import subprocess
import sys

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from markets.kalshi.auth import load_signer
from tests.markets.kalshi.sandbox import KalshiSandbox
from wire.errors import BadInput

RSA, ED25519 = rsa.generate_private_key(65537, 2048), ed25519.Ed25519PrivateKey.generate()
MANGLINGS = {
    "as issued": lambda pem: pem,
    "escapes": lambda pem: pem.replace("\n", "\\n"),
    "doubled escapes": lambda pem: pem.replace("\n", "\\\\r\\\\n"),
    "CRLF and a byte-order mark": lambda pem: "\ufeff" + pem.replace("\n", "\r\n"),
    "quotes": lambda pem: f'"{pem}"',
    "spaces": lambda pem: pem.replace("\n", " "),
    "one line": lambda pem: pem.replace("\n", ""),
}


def pem_of(key, form=PrivateFormat.PKCS8, passphrase=None):
    lock = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    return key.private_bytes(Encoding.PEM, form, lock).decode()


@pytest.mark.parametrize("mangling", MANGLINGS)
@pytest.mark.parametrize(
    ("key", "form"),
    [(RSA, PrivateFormat.TraditionalOpenSSL), (RSA, PrivateFormat.PKCS8), (ED25519, PrivateFormat.PKCS8)],
)
def test_key_signs_however_a_dashboard_mangled_it(key, form, mangling):
    kalshi = KalshiSandbox()
    kalshi.exchange.keys.issue("other", key)
    kalshi.connect(load_signer(" other\n", MANGLINGS[mangling](pem_of(key, form)), kalshi.clock))
    assert kalshi.broker.balances() == {3: 1000}


UNUSABLE = [
    ("hunter2-hunter2-hunter2", "BEGIN or END"),
    (pem_of(RSA)[:900], "BEGIN or END"),
    (pem_of(RSA)[:300] + pem_of(RSA)[500:], "damaged"),
    (pem_of(ED25519).replace("MC4", "é"), "damaged"),
    (pem_of(ED25519, passphrase=b"secret"), "passphrase"),
    (pem_of(RSA, PrivateFormat.TraditionalOpenSSL, b"secret"), "passphrase"),
    (RSA.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode(), "public half"),
    (pem_of(ec.generate_private_key(ec.SECP256R1())), "neither RSA nor Ed25519"),
]


@pytest.mark.parametrize(("text", "why"), UNUSABLE, ids=[why for _, why in UNUSABLE])
def test_unusable_key_is_explained_without_being_quoted(text, why):
    with pytest.raises(BadInput, match=why) as caught:
        load_signer("key", text, KalshiSandbox().clock)
    assert not any(line in str(caught.value) for line in text.splitlines() if line)
    assert caught.value.__cause__ is None


@pytest.mark.parametrize("key_id", ["", "clé", pem_of(ED25519)], ids=["empty", "accented", "the key itself"])
def test_key_id_that_cannot_be_a_header_is_named(key_id):
    with pytest.raises(BadInput, match="KALSHI_API_KEY_ID"):
        load_signer(key_id, pem_of(ED25519), KalshiSandbox().clock)


def test_without_a_key_cryptography_is_not_imported():
    script = (
        "import sys, markets.kalshi.auth, markets.kalshi.broker, markets.kalshi.venue;"
        "print('cryptography' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
