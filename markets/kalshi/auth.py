"""Signs requests with the operator's API key. No message here quotes any part of it."""

import base64
import re
from collections.abc import Callable

from wire.clock import Clock
from wire.errors import BadInput
from wire.http import Signer

PEM = re.compile(r"-----BEGIN ([A-Z ]+)-----(.+?)-----END \1-----", re.DOTALL)
# Dashboards turn a key's line ends into spaces, or into backslash escapes, once or twice over.
LINE_ENDS = re.compile(r"\s|\\+[rn]")


def load_signer(key_id: str, pem: str, clock: Clock) -> Signer:
    key_id = key_id.strip()
    if not re.fullmatch(r"[!-~]+", key_id):
        raise BadInput(
            "KALSHI_API_KEY_ID is not a key id; copy the one-line id that Kalshi shows for the key"
        )
    sign = _load_key(pem)

    def headers(method: str, path: str) -> dict[str, str]:
        timestamp = str(int(clock.now().timestamp() * 1000))
        return {
            "KALSHI-ACCESS-KEY": key_id,
            "KALSHI-ACCESS-TIMESTAMP": timestamp,
            "KALSHI-ACCESS-SIGNATURE": base64.b64encode(sign(f"{timestamp}{method}{path}".encode())).decode(),
        }

    return headers


def _load_key(pem: str) -> Callable[[bytes], bytes]:
    # Imported here so that a dry run, which has no key, does not pay for it.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ed25519, padding, rsa

    found = PEM.search(pem)
    if not found:
        raise _unusable("lacks its BEGIN or END line")
    if "ENCRYPTED" in found[1] or "Proc-Type:" in found[2]:
        raise _unusable("is locked with a passphrase")
    if "PUBLIC" in found[1]:
        raise _unusable("is the public half of a key")
    try:
        key = serialization.load_der_private_key(base64.b64decode(LINE_ENDS.sub("", found[2])), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise _unusable("is damaged or cut short") from None
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return key.sign
    if isinstance(key, rsa.RSAPrivateKey):
        scheme = padding.PSS(padding.MGF1(hashes.SHA256()), padding.PSS.DIGEST_LENGTH)
        return lambda message: key.sign(message, scheme, hashes.SHA256())
    raise _unusable("is neither RSA nor Ed25519")


def _unusable(why: str) -> BadInput:
    return BadInput(
        f"The Kalshi private key {why}; put the whole text of the file that Kalshi gave you"
        " in KALSHI_PRIVATE_KEY, or its path in KALSHI_PRIVATE_KEY_PATH"
    )
