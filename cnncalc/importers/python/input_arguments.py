"""Gives a Keras `Input` to a function that takes a tensor, as `def build(inputs)` does."""

from collections.abc import Mapping, Sequence

from ...core.shapes import Shape
from .evaluation import Evaluation
from .evaluator.values import Instance, Keywords, Unknown, Value


class TakesTensors(Exception):
    """A call has shown that some of the arguments which it was not given are Keras tensors."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(*names)
        self.names = names


class InputArguments:
    """Makes the inputs for the arguments that are known to be tensors, in one evaluation."""

    def __init__(self, evaluation: Evaluation, names: Sequence[str], shapes: Mapping[str | int, Shape]) -> None:
        """`shapes` are those of `--input`, by name or position."""
        self.names = names
        self._evaluation = evaluation
        self._shapes = shapes
        self._inputs: list[Value] = []

    def new_input(self, name: str) -> Value:
        """Makes an input whose sizes are left open, for `--input` to fill."""
        requested = self._shapes.get(name) or self._shapes.get(self.names.index(name))
        shape: Value = Unknown(f"{name} is a tensor that the code is given", is_data=True)
        if requested:
            shape = (None,) * len(requested)
        self._inputs.append(self._call_keras("Input", {"shape": shape, "name": name}))
        return self._inputs[-1]

    def as_model(self, result: Value) -> Value:
        """Makes a model of a function's result, if that consists of tensors. Any other result stays as it is."""
        if not self._inputs:
            return result
        outputs = result if isinstance(result, list | tuple) else [result]
        tensor_class = self._inputs[0].cls
        if not outputs or not all(isinstance(output, Instance) and output.cls is tensor_class for output in outputs):
            return result
        return self._call_keras("Model", {"inputs": self._inputs, "outputs": result})

    def _call_keras(self, name: str, arguments: Keywords) -> Value:
        evaluation = self._evaluation
        keras = evaluation.import_module("tensorflow.keras", 0, evaluation.main)
        return evaluation.runtime.call(evaluation.runtime.get_attribute(keras, name), (), arguments)
