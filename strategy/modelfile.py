"""Frozen models are JSON with a checksum: `{"sha256": ..., "model": ...}`."""

import hashlib
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from wire.errors import Problem

T = TypeVar("T")

FROZEN = Path(__file__).parent / "frozen"


class DamagedModel(Problem):
    code = "damaged_model"


class Frozen(NamedTuple, Generic[T]):
    model: T
    checksum: str


class _File(msgspec.Struct):
    sha256: str
    model: msgspec.Raw


def model_name(checksum: str, *inputs: str) -> str:
    """As the ledger has it: its file's checksum, then a digest of all else that its forecasts rest on."""
    return f"{checksum}/{hashlib.sha256(' '.join(inputs).encode()).hexdigest()[:16]}"


def freeze(model: object) -> bytes:
    """The file's bytes. The checksum covers the model's JSON exactly as it stands in them."""
    body = msgspec.json.encode(msgspec.to_builtins(model, str_keys=True), order="deterministic")
    return msgspec.json.encode(_File(hashlib.sha256(body).hexdigest(), msgspec.Raw(body))) + b"\n"


def folder_of(name: str, refits: Path) -> Path:
    """Where `NAME.json` is: a folder of refits need hold only some of the files."""
    return refits if (refits / f"{name}.json").exists() else FROZEN


def thaw(name: str, kind: type[T], folder: Path = FROZEN) -> Frozen[T]:
    """Read `NAME.json`, which ships in the package unless another folder is given."""
    path = folder / f"{name}.json"
    try:
        file = msgspec.json.decode(path.read_bytes(), type=_File)
        if hashlib.sha256(file.model).hexdigest() != file.sha256:
            raise DamagedModel(f"The model file {path} does not match its checksum. Reinstall or refit it.")
        return Frozen(msgspec.json.decode(file.model, type=kind), file.sha256)
    except (OSError, msgspec.DecodeError) as error:
        raise DamagedModel(f"The model file {path} cannot be read: {error}") from None
