"""Tells a Keras model from other objects, without importing Keras."""

from typing import Protocol, runtime_checkable


@runtime_checkable
class KerasModel(Protocol):
    """A Keras model. On PyTorch's backend it is a PyTorch module too, whose weights a tracer would count twice."""

    def to_json(self) -> str: ...

    def count_params(self) -> int: ...


class GivesKerasModel(Exception):
    """The code that was run for a PyTorch module has made a Keras model instead."""

    def __init__(self, model: KerasModel) -> None:
        super().__init__()
        self.model = model
