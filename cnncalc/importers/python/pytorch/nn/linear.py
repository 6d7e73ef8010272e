"""Linear layers, embeddings and `nn.PReLU`."""

from functools import partial

from ...evaluator.operations import known_now, truth
from ...evaluator.values import CannotFollow, Instance, Unknown, Value
from ..calls import call_function, plain_argument
from ..context import TorchContext, passed_over
from .members import PARAMETERS, attributes_of, is_lazy
from .table import add_module_class, new_module
from .weights import (
    add_weight,
    add_weighted_class,
    apply_with,
    materialize,
    shape_if,
    size_argument,
)


def _make_linear(
    context: TorchContext,
    module: Instance,
    in_features: Value,
    out_features: Value,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    inputs = size_argument(context, in_features)
    outputs = size_argument(context, out_features)
    module.attributes.update(in_features=inputs, out_features=outputs)
    add_weight(context, module, "weight", (outputs, inputs), dtype)
    add_weight(context, module, "bias", shape_if(context, bias, outputs), dtype)


def _linear(context: TorchContext, module: Instance, input: Value) -> Value:
    if is_lazy(module):
        features = plain_argument(context, input).size(-1)
        module.attributes["in_features"] = features
        materialize(context, module, (module.attributes["out_features"], features))
    return call_function(context, "F.linear", input, *attributes_of(context, module, "weight bias"))


def _make_bilinear(
    context: TorchContext,
    module: Instance,
    in1_features: Value,
    in2_features: Value,
    out_features: Value,
    bias: Value = True,
    device: Value = None,
    dtype: Value = None,
) -> None:
    shape = [size_argument(context, size) for size in (out_features, in1_features, in2_features)]
    module.attributes.update(in1_features=in1_features, in2_features=in2_features, out_features=out_features)
    add_weight(context, module, "weight", shape, dtype)
    add_weight(context, module, "bias", shape_if(context, bias, shape[0]), dtype)


def _make_embedding(
    context: TorchContext,
    module: Instance,
    num_embeddings: Value,
    embedding_dim: Value,
    padding_idx: Value = None,
    **others: Value,
) -> None:
    if not others.keys() <= {"sparse", "scale_grad_by_freq"}:
        raise context.runtime.cannot_follow("cnncalc cannot follow Embedding() with these arguments")
    module.attributes.update(num_embeddings=num_embeddings, embedding_dim=embedding_dim, padding_idx=padding_idx)
    add_weight(context, module, "weight", [size_argument(context, size) for size in (num_embeddings, embedding_dim)])


def _embedding_from_table(
    context: TorchContext, embeddings: Value, freeze: Value = True, padding_idx: Value = None, **others: Value
) -> Value:
    """Stands for `Embedding.from_pretrained`."""
    table = context.runtime.changes.current(embeddings)
    if isinstance(table, Unknown):
        raise CannotFollow(table.but(is_data=False))  # though it is data, it decides a layer
    values = context.tensor_of(table.state)
    entries, features = values.shape
    module = known_now(context.runtime, new_module(context, "Embedding", entries, features, padding_idx, **others))
    is_trainable = not truth(context.runtime, freeze)
    module.attributes[PARAMETERS]["weight"] = context.new_parameter(values.shape, values.dtype, is_trainable)
    return module


def _make_prelu(
    context: TorchContext,
    module: Instance,
    num_parameters: Value = 1,
    init: Value = 0.25,
    device: Value = None,
    dtype: Value = None,
) -> None:
    module.attributes.update(num_parameters=num_parameters, init=init)
    add_weight(context, module, "weight", [size_argument(context, num_parameters)], dtype)


add_weighted_class("Linear", _make_linear, _linear)
add_weighted_class("Bilinear", _make_bilinear, partial(apply_with, "F.bilinear", "weight bias"))
add_module_class(
    "Embedding",
    _make_embedding,
    {"reset_parameters": passed_over},
    forward=partial(apply_with, "F.embedding", "weight"),
    static_methods={"from_pretrained": _embedding_from_table},
)
add_weighted_class("PReLU", _make_prelu, partial(apply_with, "F.prelu", "weight"))
