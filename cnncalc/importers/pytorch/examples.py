"""Example tensors, which a caller may give in place of shapes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...core.codes import Code
from ...core.errors import UsageError
from ...core.request import Request
from ...core.shapes import Shape, format_shape, with_axis, without_axis

_BATCH_AXES = (0, 1)  # the second is that of sequences that have time first


class ExampleInput(NamedTuple):
    """One of PyTorch's tensors, as `forward` takes it."""

    torch_tensor: Any
    batch_axis: int | None  # None for one that all samples share, such as an attention mask

    @property
    def sample_shape(self) -> Shape:
        """The shape without the batch axis. It is empty for one number."""
        shape = tuple(self.torch_tensor.shape)
        return shape if self.batch_axis is None else without_axis(shape, self.batch_axis)

    def values_for(self, shape: Shape) -> Any:
        """Copies the first sample into a batch of this shape. None if it has no values, or other sizes."""
        if self.torch_tensor.is_meta:
            return None
        sample = self.torch_tensor.detach()
        fitting_shape = tuple(sample.shape)
        if self.batch_axis is not None:
            sample = sample.narrow(self.batch_axis, 0, 1)
            fitting_shape = with_axis(fitting_shape, self.batch_axis, shape[self.batch_axis])
        if shape != fitting_shape:
            return None
        return sample.expand(shape).to("cpu", copy=True).contiguous()


Examples = Mapping[str | int, ExampleInput]


def read_examples(request: Request, is_batch: Callable[[Examples, int], bool]) -> Examples:
    """Finds the batch axis of a request's examples. `is_batch` runs the model on a batch of some size, to check it."""
    tensors = {key: written.example for key, written in request.written.items() if written.example is not None}
    shapes = [tuple(tensor.shape) for tensor in tensors.values() if tensor.dim()]
    if not shapes:
        return {key: ExampleInput(tensor, batch_axis=None) for key, tensor in tensors.items()}
    for axis, batch_size in zip(_BATCH_AXES, shapes[0]):
        examples = {key: _example(tensor, axis, batch_size) for key, tensor in tensors.items()}
        if batch_size == 1 or is_batch(examples, batch_size):
            return examples
    message = f"the model does not treat the example of {format_shape(shapes[0])} as a batch of samples"
    raise UsageError(Code.USAGE, message, "give it a batch axis, as unsqueeze(0) does")


def _example(torch_tensor: Any, batch_axis: int, batch_size: int) -> ExampleInput:
    has_batch_axis = torch_tensor.dim() > batch_axis and torch_tensor.size(batch_axis) == batch_size
    return ExampleInput(torch_tensor, batch_axis if has_batch_axis else None)


def with_sample_shapes(request: Request, examples: Examples) -> Request:
    """Puts the shape of one sample in a request, for each input that has an example."""
    shapes = {key: example.sample_shape or (1,) for key, example in examples.items()}
    return request._replace(inputs={**request.inputs, **shapes})
