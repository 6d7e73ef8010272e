"""The table of functions, and what they need to check their arguments and to reach the tracer's rules."""

from collections.abc import Callable, Mapping, Sequence
from operator import index
from typing import Any, NamedTuple, TypeVar

from .....core.codes import Code
from .....core.errors import SourceError
from ....operators.tensors import Tensor
from ....operators.traces import TraceBuilder
from ....pytorch.rules import rule_for, without_macs
from ....pytorch.rules.table import OperatorCall
from ...evaluator import limits

Apply = Callable[..., Any]
ApplyT = TypeVar("ApplyT", bound=Apply)


class TorchFunction(NamedTuple):
    """A function, and how its result is related to its first tensor."""

    apply: Apply
    is_method: bool = True  # of tensors too, which it is unless its name starts with `F.`
    takes_one_tensor: bool = False  # as its first argument, which all those of `F` do
    is_view: bool = False  # the result shares that tensor's memory
    hands_on_input: bool = False  # the result may be that very tensor, as dropout's is outside training
    may_leave_gaps: bool = False  # in that memory, as a slice does
    is_only_in_place: bool = False  # as a method
    keeps_memory_order: bool = False
    is_literal: bool = False  # it makes a tensor of numbers that are written out, which is one of the model's constants
    checks_view: Callable[[Tensor, Sequence[int], Tensor], None] | None = None  # given a tensor that is out of order
    inplace_position: int | None = None  # of an argument `inplace`

    def is_told_in_place(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
        if self.inplace_position is None:
            return False
        return bool(args[self.inplace_position] if len(args) > self.inplace_position else kwargs.get("inplace"))


class UnsupportedArguments(TypeError):
    """PyTorch may take these arguments, but the table does not. The text follows "cannot follow f() with"."""


class DType(NamedTuple):
    """A dtype as an argument."""

    name: str


class ArrayArgument:
    """A NumPy array as an argument. It is no tuple, so that no function takes it for sizes."""

    def __init__(self, shape: tuple[int, ...], dtype: str | None) -> None:
        self.shape = shape
        self.dtype = dtype  # None if it is not known


class Permuted(NamedTuple):
    """A result that has its first tensor's axes in the order of `axes`."""

    tensor: Tensor
    axes: Sequence[int]


class NamedResults(NamedTuple):
    """The results of a function such as `max` along an axis."""

    values: Tensor
    indices: Tensor


# By their names in `torch`. `F.` marks those of `torch.nn.functional`, and `Tensor.` those that are only methods.
FUNCTIONS: dict[str, TorchFunction] = {}


def add_function(names: str, apply: Apply, **properties: Any) -> None:
    """Enters a function under some names, which have spaces between them."""
    for name in names.split():
        is_method = "." not in name or name.startswith("Tensor.")
        by_name: dict[str, Any] = {"is_method": is_method, "takes_one_tensor": name.startswith("F.")}
        FUNCTIONS[name] = TorchFunction(apply, **(by_name | properties))


def function(names: str, **properties: Any) -> Callable[[ApplyT], ApplyT]:
    """`add_function` as a decorator."""

    def register(apply: ApplyT) -> ApplyT:
        add_function(names, apply, **properties)
        return apply

    return register


def pytorch_error(message: str, hint: str | None = None) -> SourceError:
    """Makes the error for something that PyTorch refuses."""
    return SourceError(Code.MODEL_FAILED, message, hint)


def apply_rule(builder: TraceBuilder, operator: str, *arguments: Any) -> Any:
    """Adds an operator's layers as the tracer does. The arguments are all those of the operator's schema."""
    rule = rule_for(operator)
    if rule is None:
        raise LookupError(operator)
    try:
        result = rule.add_layers(builder, *arguments)
    except ValueError as error:
        raise pytorch_error(str(error)) from None
    if result is None:
        raise TypeError(f"the rule for {operator} does not take these arguments")
    return result


def operator_call(operator: str, arguments: dict[str, Any], defaults: Mapping[str, Any]) -> OperatorCall:
    """Describes a call as the tracer would see it."""
    tensors = [value for value in arguments.values() if isinstance(value, Tensor)]
    return OperatorCall(operator, arguments, defaults, tensors, any(tensor.node for tensor in tensors))


def add_without_macs(
    builder: TraceBuilder, operator: str, tensors: Sequence[Tensor], shape: Sequence[int], **options: Any
) -> Tensor:
    """Adds an operator that no layer stands for. `options` are the arguments that are not at their defaults."""
    dtype = options.pop("dtype", tensors[0].dtype)
    call = operator_call(operator, options, {})._replace(tensors=list(tensors))
    (result,) = without_macs.add_layers(builder, call, [without_macs.ResultType(tuple(shape), dtype)])
    return result.cast(dtype)


def whole_number(value: Any) -> int:
    """Checks a size or an axis, which may also be a tensor of one known integer."""
    if type(value) is int:
        return value
    if isinstance(value, Tensor) and value.values is not None and "int" in value.dtype:
        (value,) = value.values
    if isinstance(value, float):
        hint = "divide with // in place of /, or round with int()"
        raise pytorch_error(f"PyTorch needs a whole number here, and gets {value!r}", hint)
    if not isinstance(value, int):
        raise TypeError("not a whole number")
    return value


def whole_numbers(values: Any) -> list[int]:
    """Checks sizes or axes: one, or a sequence, or the one sequence in a function's `*args`."""
    if not isinstance(values, list | tuple):
        return [whole_number(values)]
    if len(values) == 1 and isinstance(values[0], list | tuple):
        values = values[0]
    return list(map(whole_number, values))


def per_axis(values: Any, rank: int) -> list[int]:
    """Gives an option such as a stride for each spatial axis."""
    numbers = whole_numbers(values)
    if len(numbers) not in (1, rank):
        raise pytorch_error(f"PyTorch needs one number or {rank} here, and gets {tuple(numbers)}")
    return numbers * (rank // len(numbers))


def check_part_count(count: int) -> None:
    """Refuses to cut a tensor into more parts, or to list more numbers, than the evaluator lets a container hold."""
    if index(count) > limits.ITEMS:  # an open size is refused, since the parts have to be listed
        raise UnsupportedArguments(f"more than {limits.ITEMS:,} parts")


def tensor_argument(value: Any) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError("not a tensor")
    return value
