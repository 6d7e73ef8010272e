"""Finds a model's input in the script: the tensors that it is called on, and the sizes that a summary is given."""

from collections.abc import Sequence
from contextlib import suppress

from ....core.shapes import Shape
from ..evaluator.batches import is_batch
from ..evaluator.values import SCALARS, CannotFollow, Instance, Keywords, Raised, Unknown, Value
from .calls import plain_argument
from .context import InputClue, TableFunction, TorchContext
from .nn.members import named_modules
from .tensor_state import is_tensor

_EXAMPLE = "the example tensor"
_SUMMARY = "the summary call"


def note_call(context: TorchContext, model: Value, args: Sequence[Value], kwargs: Keywords | None = None) -> Unknown:
    """Stands for the script's own call of a model, which is not followed."""
    if args and is_batch(args[0]) and isinstance(model, Instance):
        context.models_given_batches.append(model)
    if kwargs or not all(is_tensor(context.runtime.changes.current(value)) for value in args):
        return _note(context, model, [], _EXAMPLE)
    return _note_batches(context, model, [value.state.tensor.shape for value in args], _EXAMPLE)


def _note_batches(context: TorchContext, model: Value, shapes: Sequence[Shape], origin: str) -> Unknown:
    """Notes inputs whose first axis is the batch, if they agree on its size."""
    first_axes = {shape[:1] for shape in shapes}
    if len(first_axes) != 1 or () in first_axes:
        return _note(context, model, [], origin)
    return _note(context, model, [shape[1:] or (1,) for shape in shapes], origin, batch_size=shapes[0][0])


def _note(
    context: TorchContext, model: Value, shapes: Sequence[Shape], origin: str, batch_size: int | None = None
) -> Unknown:
    if isinstance(model, Instance) and not context.runtime.is_inside_object and not context.is_probing:
        context.mark_used(model)
        modes = _modes_of(context, model) if shapes else {}
        clue = InputClue(model, tuple(shapes) or None, origin, context.runtime.at, batch_size, modes)
        context.input_clues.append(clue)
    return context.run_time_value("it comes from running a model")


def _modes_of(context: TorchContext, model: Instance) -> dict[tuple[Instance, str], Value]:
    """Lists the plain attributes of the user's own modules in a model, on which their `forward` may branch."""
    modes = {}
    with suppress(CannotFollow, Raised):  # which the forward pass reports
        own_modules = [module for module in named_modules(context, model) if module.cls.at is not None]
        for module in own_modules:
            for name, value in module.attributes.items():
                if type(value) in SCALARS and name != "training":
                    modes[module, name] = value
    return modes


def has_same_modes(clue: InputClue) -> bool:
    """Whether a model is still as it was when it was given an example, which may not suit it in another mode."""
    for (module, name), value in clue.modes.items():
        now = module.attributes.get(name)
        if type(now) is not type(value) or now != value:
            return False
    return True


def _sizes(context: TorchContext, value: Value) -> list[Shape]:
    """Reads one shape or a list of shapes. It is empty if they are not known."""
    try:
        sizes = plain_argument(context, value)
    except CannotFollow:
        return []
    if not isinstance(sizes, list | tuple) or not sizes:
        return []
    shapes = sizes if isinstance(sizes[0], list | tuple) else [sizes]
    if not all(isinstance(shape, list | tuple) and all(type(size) is int for size in shape) for shape in shapes):
        return []
    return [tuple(shape) for shape in shapes]


def _summary_of_sample(
    context: TorchContext, model: Value, input_size: Value = None, *args: Value, **kwargs: Value
) -> Unknown:
    """Stands for a function that takes a shape without the batch axis, as torchsummary's does."""
    return _note(context, model, _sizes(context, kwargs.get("input_res", input_size)), _SUMMARY)


def _summary_of_batch(
    context: TorchContext,
    model: Value,
    input_size: Value = None,
    input_data: Value = None,
    *args: Value,
    **kwargs: Value,
) -> Unknown:
    """Stands for torchinfo's summary, whose shapes have a batch axis unless `batch_dim` is given."""
    if input_data is not None:
        return _call_on_examples(context, model, input_data)
    shapes = _sizes(context, input_size)
    if kwargs.get("batch_dim") is None:
        return _note_batches(context, model, shapes, _SUMMARY)
    return _note(context, model, shapes, _SUMMARY)


def _call_on_examples(
    context: TorchContext, model: Value, inputs: Value = None, /, *args: Value, **kwargs: Value
) -> Unknown:
    """Stands for a function that runs a model on one tensor or a tuple of them, as an export does."""
    for name in ("inputs", "args", "example_inputs"):
        inputs = kwargs.get(name, inputs)
    return note_call(context, model, inputs if isinstance(inputs, list | tuple) else [inputs])


def _trace(context: TorchContext, model: Value, /, *args: Value, **kwargs: Value) -> Value:
    _call_on_examples(context, model, *args, **kwargs)
    return model


# By the module that has them.
EXAMPLE_FUNCTIONS: dict[str, dict[str, TableFunction]] = {
    "torchsummary": {"summary": _summary_of_sample},
    "ptflops": {"get_model_complexity_info": _summary_of_sample},
    "torchinfo": {"summary": _summary_of_batch},
    "thop": {"profile": _call_on_examples},
    "torch.onnx": {"export": _call_on_examples},
    "torch.jit": {"trace": _trace},
}
