"""A running mean in which old values fade."""

from msgspec import Struct


class Mean(Struct, array_like=True):
    value: float = 0.0
    weight: float = 0.0

    def add(self, value: float, memory: float) -> None:
        self.weight += 1 - self.weight / memory
        self.value += (value - self.value) / self.weight
