"""Applies a function of tensors to the code's values, in place or not."""

from ....core.codes import Code
from ....core.errors import AlreadyReported, SourceError
from ...operators.tensors import Tensor, constant_tensor
from ...operators.traces import TraceBuilder
from ..evaluator.library.arrays import NumPyArray
from ..evaluator.operations import items_of, known_now
from ..evaluator.values import SCALARS, CannotFollow, Instance, Keywords, PythonIterator, Unknown, Value, is_instance
from .context import TableFunction, TorchContext
from .functions import FUNCTIONS
from .functions.table import (
    ArrayArgument,
    DType,
    NamedResults,
    Permuted,
    TorchFunction,
    UnsupportedArguments,
    pytorch_error,
)
from .size_class import SizeState
from .tensor_state import (
    CONTIGUOUS,
    Cut,
    MemoryOrder,
    TensorState,
    Write,
    have_same_shape,
    is_parameter,
    is_tensor,
    permuted_order,
)

_NUMPY_KEYWORDS = {"axis": "dim", "keepdims": "keepdim"}  # which PyTorch takes too
# They have no bearing on a result.
_STORAGE_KEYWORDS = ("device", "pin_memory", "non_blocking", "requires_grad", "layout", "generator")
_COPIES = [FUNCTIONS[name] for name in ("cat", "stack", "Tensor.repeat", "clone")]  # they only join or repeat values
_UNEXPECTED_ARGUMENTS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def table_function(name: str) -> TableFunction:
    """Makes one of `FUNCTIONS` take the context and the code's values."""
    return lambda context, /, *args, **kwargs: _call(context, name, args, kwargs)


def call_function(context: TorchContext, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Calls one of `FUNCTIONS`, or its variant that works in place if the name ends in an underscore."""
    return _call(context, name, args, kwargs)


def _call(context: TorchContext, name: str, args: tuple[Value, ...], kwargs: Keywords) -> Value:
    function = FUNCTIONS[name.removesuffix("_")]
    try:
        return _FunctionCall(context, function).apply(args, kwargs, name.endswith("_"))
    except CannotFollow as error:
        unknown = error.unknown
    except _UNEXPECTED_ARGUMENTS as error:
        given = error if isinstance(error, UnsupportedArguments) else "these arguments"
        unknown = context.runtime.unknown(f"cnncalc cannot follow {name.rpartition('.')[2]}() with {given}")
    in_place = name.endswith("_")
    if in_place and args and is_tensor(args[0]):
        if function.is_view:
            context.runtime.changes.doubt(args[0], unknown)
        args[0].state.root.was_overwritten = True
    if "out" in kwargs:  # which takes the result's shape and values
        context.runtime.changes.doubt_all([kwargs["out"]], unknown)
    result = not_followed(context, unknown)
    if context.builder is None and args and is_parameter(args[0]):
        if in_place:
            return args[0]
        if function.hands_on_input:
            return parameter_or_copy(context)
    return result


def parameter_or_copy(context: TorchContext) -> Unknown:
    """Stands for a result that may be a parameter itself. A module that is given it may have one more weight."""
    return context.runtime.unknown("PyTorch may give back the parameter itself here, or a tensor that is none")


def not_followed(context: TorchContext, unknown: Unknown) -> Unknown:
    """Gives the result of an operation that cannot be followed. That is a tensor, and so it holds no weights."""
    context.runtime.passed_over += 1
    if context.builder is not None and context.not_followed is None and not unknown.is_reported:
        context.not_followed = unknown
    return unknown.but(is_data=True, aliases=(), path="")


def uncounted_loss(name: str, context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for a loss that a script may work out, and a model may not."""
    return not_followed(context, context.runtime.unknown(f"cnncalc does not follow {name} in a model"))


def backward_pass(context: TorchContext, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for working out gradients, which a script may do, and a model may not."""
    cause = "cnncalc cannot count a backward pass inside the forward pass"
    return not_followed(context, context.runtime.unknown(cause))


def plain_argument(context: TorchContext, value: Value) -> Value:
    """Converts one of the code's values to what the functions take."""
    return value if type(value) in SCALARS else _unwrap(context, value, [])


def _unwrap(context: TorchContext, value: Value, operands: list[Instance]) -> Value:
    """Does the work of `plain_argument`, and adds each of the code's tensors that it meets to `operands`."""
    value = known_now(context.runtime, value)
    if isinstance(value, Instance):
        if isinstance(value.state, TensorState):
            operands.append(value)
            return context.tensor_of(value.state)
        if isinstance(value.state, SizeState):
            return value.state.sizes()
        if value.cls is context.classes["dtype"]:
            return DType(value.state)
        if isinstance(value, NumPyArray):
            return ArrayArgument(value.shape, value.dtype)
    elif type(value) in (list, tuple):
        context.runtime.spend(len(value))
        if SCALARS.issuperset(map(type, value)):
            return type(value)(value)
        return type(value)([_unwrap(context, item, operands) for item in value])
    elif isinstance(value, slice):
        return slice(*_unwrap(context, [value.start, value.stop, value.step], operands))
    elif isinstance(value, PythonIterator):
        return _unwrap(context, items_of(context.runtime, value), operands)
    return value


class _FunctionCall:
    """One call of a function."""

    def __init__(self, context: TorchContext, function: TorchFunction) -> None:
        self._context = context
        self._function = function
        self._operands: list[Instance] = []

    def apply(self, args: tuple[Value, ...], kwargs: Keywords, in_place: bool) -> Value:
        context = self._context
        operands = self._operands
        context.watch_variables()
        builder = context.located_builder()
        arguments = [value if type(value) in SCALARS else _unwrap(context, value, operands) for value in args]
        keywords = self._unwrap_keywords(kwargs) if kwargs else kwargs
        in_place = in_place or self._function.is_told_in_place(arguments, keywords)
        builder.set_in_place(in_place)
        try:
            if self._function.takes_one_tensor and arguments and not isinstance(arguments[0], Tensor):
                self._explain_non_tensor(builder, arguments[0])
            result = self._function.apply(builder, *arguments, **keywords)
        except SourceError as error:
            error.at = error.at or builder.at
            raise
        except AlreadyReported:
            if context.builder is None:
                raise _first_error(builder) from None
            raise
        if in_place:
            return self._write(builder, operands[0], result)
        if context.builder is None and self._may_be_parameter(result):
            return parameter_or_copy(context)
        return self._wrap(result)

    def _may_be_parameter(self, result: Value) -> bool:
        if not (self._function.hands_on_input and self._operands and isinstance(result, Tensor)):
            return False
        state: TensorState = self._operands[0].state
        return state.is_parameter and (state.tensor.shape, state.tensor.dtype) == (result.shape, result.dtype)

    def _unwrap_keywords(self, kwargs: Keywords) -> Keywords:
        keywords = {}
        for key, value in kwargs.items():
            if key not in _STORAGE_KEYWORDS and not (key == "out" and value is None):
                keywords[_NUMPY_KEYWORDS.get(key, key)] = _unwrap(self._context, value, self._operands)
        return keywords

    def _explain_non_tensor(self, builder: TraceBuilder, input: Value) -> None:
        """Points out the usual ways in which a layer gets something other than a tensor."""
        if input is None:
            raise _not_a_tensor(builder, "None", "is a return missing?")
        if isinstance(input, tuple | list):
            hint = "pick one of its members, or join them with torch.cat"
            raise _not_a_tensor(builder, f"a {type(input).__name__}", hint)
        if is_instance(input, self._context.classes["Module"]):
            hint = "make the module first, and then call it on the tensor"
            raise _not_a_tensor(builder, f"a {input.cls.name} module", hint)

    def _wrap(self, result: Value, position: int = 0) -> Value:
        """Converts a result to one of the code's values. `position` is its place among several."""
        if isinstance(result, Tensor):
            return self._wrap_tensor(result, self._memory_order(result), position)
        if isinstance(result, Permuted):
            return self._wrap_tensor(result.tensor, permuted_order(self._operands[0].state.memory_order, result.axes))
        if isinstance(result, NamedResults):
            runtime = self._context.runtime
            return runtime.call(self._context.classes["ValuesAndIndices"], [self._wrap(part) for part in result])
        if isinstance(result, list | tuple):
            self._context.runtime.spend(len(result))
            return tuple([self._wrap(part, index) for index, part in enumerate(result)])
        return result

    def _wrap_tensor(self, tensor: Tensor, memory_order: MemoryOrder, position: int = 0) -> Instance:
        context = self._context
        if context.builder is None and tensor.node:
            tensor = constant_tensor(tensor.shape, dtype=tensor.dtype)
        if tensor.node is None and tensor.is_constant and self._only_moves_zeros():
            tensor = tensor.as_zeros()
        instance = context.new_tensor(tensor, memory_order)
        if self._operands or not self._function.is_literal:
            context.mark_computed(instance.state)
        if (self._function.is_view or self._function.hands_on_input) and self._operands:
            cut = Cut(self, position) if self._function.may_leave_gaps else None
            instance.state.become_view_of(self._operands[0].state, cut)
        return instance

    def _only_moves_zeros(self) -> bool:
        if not self._operands or not (self._function.is_view or self._function in _COPIES):
            return False
        moved = self._operands[:1] if self._function.is_view else self._operands
        return all(self._context.tensor_of(operand.state).has_only_zeros for operand in moved)

    def _memory_order(self, result: Tensor) -> MemoryOrder:
        """Works out the result's order in memory, and checks that of a tensor which is viewed."""
        orders: list[MemoryOrder] = [operand.state.memory_order for operand in self._operands]
        if self._function.keeps_memory_order and len(orders) == 1:
            return orders[0]
        if self._function.checks_view and orders[0]:
            self._function.checks_view(self._operands[0].state.tensor, orders[0], result)
        if self._function.may_leave_gaps or orders.count(CONTIGUOUS) < len(orders):
            return None
        return CONTIGUOUS

    def _write(self, builder: TraceBuilder, target: Instance, result: Tensor | Permuted) -> Instance:
        """Puts a result into the tensor that is changed in place."""
        state: TensorState = target.state
        if isinstance(result, Permuted):
            state.memory_order = permuted_order(state.memory_order, result.axes)
            result = result.tensor
        if self._function.is_view:
            self._context.runtime.changes.changing(target)
            state.tensor = result
            return target
        if not have_same_shape(state.tensor, result) and not builder.edit_count:  # a repair may have resized it
            shapes = f"{builder.describe(state.tensor)}, cannot hold the result of {builder.describe(result)}"
            raise pytorch_error(f"the tensor that is changed in place, {shapes}")
        state.root.was_overwritten = True
        if self._context.builder is not None and not (state.is_parameter and result.is_static):
            state.tensor = result.cast(state.tensor.dtype)
            state.root.writes += (Write(state.cuts, result),)
            state.seen_write_count = len(state.root.writes)
        return target


def _not_a_tensor(builder: TraceBuilder, given: str, hint: str) -> SourceError:
    layer = builder.group.name if builder.group else "this function"
    return pytorch_error(f"{layer} needs a tensor, but gets {given}", hint)


def _first_error(builder: TraceBuilder) -> SourceError:
    """Gives the error of an operation outside the forward pass, whose builder is thrown away."""
    for diagnostic in builder.diagnostics:
        if diagnostic.severity == "error":
            return SourceError(diagnostic.code, diagnostic.message, diagnostic.hint, diagnostic.at)
    return SourceError(Code.MODEL_FAILED, "an operation on tensors fails here", at=builder.at)
