"""The API keys that the simulated exchange has issued, and what each may do."""

import base64
import re
from datetime import UTC, datetime

import httpx
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ed25519, padding, rsa

from trader.simulator.exchange_state import ApiError

TOLERATED_SKEW_MS = 10_000
OPEN_TO_LOCKED_KEYS = re.compile(r"/portfolio/|/historical/(orders|fills)")
"""Kalshi lists what such a key may do, and the simulator refuses it all else."""


class Keys:
    def __init__(self) -> None:
        self.public: dict[str, ed25519.Ed25519PublicKey | rsa.RSAPublicKey] = {}
        self.subaccount: int | None = None
        """Locks every key to this subaccount, which is then the one that is simulated."""
        self.attested_until: datetime | None = datetime(2100, 1, 1, tzinfo=UTC)
        """None for an account that has never attested its location."""

    def listing(self) -> dict[str, object]:
        keys = [{"api_key_id": key, "name": key, "scopes": ["read", "write"]} for key in self.public]
        if self.attested_until is None:
            return {"api_keys": keys}
        return {"api_keys": keys, "api_key_region_expiration_ts": int(self.attested_until.timestamp())}

    def issue(self, key_id: str, key: ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey | None = None) -> str:
        """Register a key, by default a new Ed25519 one, and give its PEM text."""
        key = key or ed25519.Ed25519PrivateKey.generate()
        self.public[key_id] = key.public_key()
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        return key.private_bytes(*form).decode()

    def check(self, request: httpx.Request, now: datetime) -> None:
        self._check_signature(request, now)
        if self.subaccount is not None:
            if not OPEN_TO_LOCKED_KEYS.search(request.url.path):
                raise ApiError(
                    403, "this_API_key_is_restricted_to_a_single_sub-account_and_cannot_access_this_endpoint"
                )
            if request.url.params.get("subaccount") not in (None, str(self.subaccount)):
                raise ApiError(403, "subaccount_is_restricted_by_API_key")
        if request.method == "POST" and self.attested_until and self.attested_until <= now:
            raise ApiError(403, "This_market_is_not_available_from_your_location")

    def _check_signature(self, request: httpx.Request, now: datetime) -> None:
        key_id, timestamp, signature = (
            request.headers.get(f"KALSHI-ACCESS-{name}") for name in ("KEY", "TIMESTAMP", "SIGNATURE")
        )
        if not (key_id and timestamp and signature):
            raise ApiError(401, "signature_is_missing_from_headers")
        if not timestamp.isdecimal() or abs(int(timestamp) - now.timestamp() * 1000) > TOLERATED_SKEW_MS:
            raise ApiError(401, "header_timestamp_expired")
        if key_id not in self.public:
            raise ApiError(401, "authentication_error", "NOT_FOUND")
        key, message = self.public[key_id], (timestamp + request.method + request.url.path).encode()
        try:
            signed = base64.b64decode(signature, validate=True)
            if isinstance(key, rsa.RSAPublicKey):
                key.verify(signed, message, padding.PSS(padding.MGF1(hashes.SHA256()), 32), hashes.SHA256())
            else:
                key.verify(signed, message)
        except (InvalidSignature, ValueError):
            raise ApiError(401, "authentication_error", "INCORRECT_API_KEY_SIGNATURE") from None
