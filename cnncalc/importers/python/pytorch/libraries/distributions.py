"""Stands for the normal distribution of `torch.distributions`, from which a variational autoencoder samples."""

from ....operators.tensors import broadcast_shape
from ...evaluator.operations import items_of
from ...evaluator.values import Class, Instance, Keywords, Value
from ..calls import call_function, plain_argument
from ..context import TorchContext
from ..tensor_state import is_tensor


def _not_worked_out(context: TorchContext, /, *args: Value, **kwargs: Value) -> Value:
    return context.run_time_value("cnncalc follows only the samples of a normal distribution")


def _make_normal(context: TorchContext, loc: Value, scale: Value, validate_args: Value = None) -> Value:
    is_known = all(is_tensor(value) or isinstance(value, int | float) for value in (loc, scale))
    if not is_known or not context.runtime.is_inside_object:
        return _not_worked_out(context)
    methods = {"rsample": _sample_with_gradient, "sample": _sample, "__getattr__": _not_worked_out}
    normal = Instance(Class("Normal", attributes=context.methods(methods)))
    normal.attributes.update(loc=_as_tensor(context, loc), scale=_as_tensor(context, scale))
    return normal


def _as_tensor(context: TorchContext, value: Value) -> Value:
    return value if is_tensor(value) else call_function(context, "tensor", float(value))


def _sample_with_gradient(context: TorchContext, normal: Instance, sample_shape: Value = ()) -> Value:
    loc = normal.attributes["loc"]
    scale = normal.attributes["scale"]
    shape = broadcast_shape(plain_argument(context, loc).shape, plain_argument(context, scale).shape)
    sizes = (*items_of(context.runtime, sample_shape), *shape)
    noise = call_function(context, "empty", sizes, dtype=context.dtype(loc.state.tensor.dtype))
    return call_function(context, "add", loc, call_function(context, "mul", noise, scale))


def _sample(context: TorchContext, normal: Instance, sample_shape: Value = ()) -> Value:
    sample = _sample_with_gradient(context, normal, sample_shape)
    if is_tensor(sample) and not sample.state.tensor.is_constant:
        return _not_worked_out(context)  # it is drawn without gradients, by one operator that has no rule
    return sample


def distribution_members(context: TorchContext) -> Keywords:
    return context.builtins({"Normal": _make_normal})
