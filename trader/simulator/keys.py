"""The API keys that the simulated exchange has issued, and its check of a request's signature."""

import base64
from datetime import datetime

import httpx
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, padding, rsa

from trader.simulator.floor import Denial

TOLERATED_SKEW_MS = 10_000


class Keys:
    def __init__(self) -> None:
        self.public: dict[str, ed25519.Ed25519PublicKey | rsa.RSAPublicKey] = {}

    def issue(self, key_id: str, key: ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey | None = None) -> str:
        """Register a key, by default a new Ed25519 one, and give its PEM text."""
        key = key or ed25519.Ed25519PrivateKey.generate()
        self.public[key_id] = key.public_key()
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        return key.private_bytes(*form).decode()

    def check(self, request: httpx.Request, now: datetime) -> None:
        key_id, timestamp, signature = (
            request.headers.get(f"KALSHI-ACCESS-{name}") for name in ("KEY", "TIMESTAMP", "SIGNATURE")
        )
        if not (key_id and timestamp and signature):
            raise Denial(401, "signature_is_missing_from_headers")
        if not timestamp.isdecimal() or abs(int(timestamp) - now.timestamp() * 1000) > TOLERATED_SKEW_MS:
            raise Denial(401, "header_timestamp_expired")
        if key_id not in self.public:
            raise Denial(401, "authentication_error", "NOT_FOUND")
        key, message = self.public[key_id], (timestamp + request.method + request.url.path).encode()
        try:
            signed = base64.b64decode(signature, validate=True)
            if isinstance(key, rsa.RSAPublicKey):
                key.verify(signed, message, padding.PSS(padding.MGF1(hashes.SHA256()), 32), hashes.SHA256())
            else:
                key.verify(signed, message)
        except (InvalidSignature, ValueError):
            raise Denial(401, "authentication_error", "INCORRECT_API_KEY_SIGNATURE") from None
