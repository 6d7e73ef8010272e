"""Builds the network of a recorded model: its inputs, its calls, its outputs and its weights."""

import ast
from collections.abc import Collection, Iterator, Sequence

from ....core.blueprint import Outputs
from ....core.codes import Code
from ....core.errors import AlreadyReported, SourceError
from ....core.request import Request
from ....core.weights import WeightTensor
from ....layers.imported.stated import UntouchedWeights
from ...keras.axes import in_keras_order
from ...keras.builder import KerasBuilder
from ...keras.document import HALF_PRECISION, SavedLayer
from ...keras.inputs import add_input, fixed_batch_size
from ...keras.runner import named_outputs
from ...operators.tensors import Tensor
from ..evaluator.arguments import required_parameters
from ..evaluator.values import CannotFollow, Instance, PythonFunction, Unknown, Value
from ..framework import error_for
from . import sequential
from .calling import call_layer, has_own_method
from .graph import (
    ExampleShape,
    FunctionalGraph,
    LayerState,
    SymbolicTensor,
    calls_that_follow,
    first_unknown,
    is_layer,
    layer_state,
    leaves_of,
    map_leaves,
    producers_of,
    tensors_of,
)
from .layers import layers_within
from .models import check_names
from .options import with_batch_size
from .recorder import Recorder
from .replay import Replay
from .targets import expect_target
from .tensors import static_shape

_INPUT_HINT = "give one sample's shape with --input, as in --input 224x224x3"
_OPTIONS_OF_LAYERS_WITH_WEIGHTS = {"use_bias", "center", "output_dim", "shared_axes"}


def model_graph(recorder: Recorder, instance: Instance, request: Request, data_format: object) -> FunctionalGraph:
    """Gives a model's graph. One that has none is called, on its example or on the requested inputs."""
    model = layer_state(instance)
    graph = sequential.graph_of(model)
    if graph and first_unknown(graph.outputs) is not None:
        # The way back from the outputs is lost, but the table can show what follows from the inputs.
        return graph._replace(calls=calls_that_follow(graph.inputs, recorder.outermost_calls))
    if graph and not has_own_method(instance, "call"):
        return graph
    inputs = graph.inputs if graph else _new_inputs(recorder, instance, request, data_format)
    arguments = inputs if isinstance(inputs, list) and _tensor_parameter_count(instance) > 1 else [inputs]
    if len(arguments) < _tensor_parameter_count(instance):
        message = f"the call method of {model.name} takes {_tensor_parameter_count(instance)} inputs"
        raise SourceError(Code.STRUCTURE, message, "give --input once for each", model.at)
    outputs = call_layer(recorder, instance, *arguments)
    call = model.calls[-1]
    if call.inner_calls is None:
        return FunctionalGraph(inputs, outputs, [call])
    return FunctionalGraph(inputs, call.inner_outputs, call.inner_calls)


def _tensor_parameter_count(instance: Instance) -> int:
    method = instance.cls.find("call")
    if not isinstance(method, PythonFunction):
        return 1
    return len(set(required_parameters(method)[1:]) - {"training", "mask"})


def _takes_a_dict(instance: Instance, keys: Collection[str | int]) -> bool:
    """Whether `call` takes one argument, and spells out one of these names, as in `inputs["image"]`."""
    method = instance.cls.find("call")
    if not isinstance(method, PythonFunction) or _tensor_parameter_count(instance) != 1:
        return False
    constants = [node.value for node in ast.walk(method.definition) if isinstance(node, ast.Constant)]
    return any(isinstance(key, str) and key in constants for key in keys)


def _new_inputs(recorder: Recorder, instance: Instance, request: Request, data_format: object) -> Value:
    """Makes the inputs of a model that states none."""
    model = layer_state(instance)
    shapes: Value = None
    if request.inputs:
        shapes = [ExampleShape(in_keras_order(shape, data_format)) for shape in request.inputs.values()]
        if _takes_a_dict(instance, request.inputs):
            shapes = dict(zip(request.inputs, shapes))
        elif len(shapes) == 1:
            shapes = shapes[0]
    elif model.example:
        shapes = model.example.shapes
    elif model.calls:
        shapes = map_leaves(lambda tensor: ExampleShape(recorder.shapes.shape(tensor)[1:]), model.calls[0].arguments[0])
    if shapes is None:
        unknown_layer = first_unknown(model.layers)
        if unknown_layer is not None:
            raise CannotFollow(unknown_layer)
        raise SourceError(Code.STRUCTURE, f"the code does not say what input {model.name} takes", _INPUT_HINT, model.at)
    names = iter([key if isinstance(key, str) else None for key in request.inputs])
    return map_leaves(
        lambda shape: recorder.new_input(with_batch_size(shape.sizes), next(names, None), model.at), shapes
    )


def data_format_of(recorder: Recorder, model: Instance) -> str:
    """The data format of the first layer that has one, which is how a saved model's is told."""
    layers = sorted(layers_within(model), key=lambda layer: layer.identity)
    formats = [layer.config.get("data_format") for layer in layers if layer.class_name != "Flatten"]
    return next((name for name in (*formats, recorder.data_format) if isinstance(name, str)), "channels_last")


def input_layers(model: Instance) -> list[LayerState]:
    """Lists the inputs that the code states for a model."""
    graph = model.state.graph if is_layer(model) else None
    return [call.layer for call in producers_of(tensors_of(graph.inputs))] if graph else []


def stated_ranks(model: Instance) -> dict[str | int, int]:
    """Gives the number of axes of each input whose shape the code states, by its name and by its position."""
    ranks: dict[str | int, int] = {}
    for position, layer in enumerate(input_layers(model)):
        if isinstance(layer.batch_shape, tuple):
            ranks[layer.name] = ranks[position] = len(layer.batch_shape) - 1
    return ranks


def add_model(recorder: Recorder, instance: Instance, graph: FunctionalGraph, builder: KerasBuilder) -> Outputs:
    """Adds a model's inputs and replays its recorded calls. Returns the outputs by name."""
    model = layer_state(instance)
    if model.error:
        raise model.error
    replay = Replay(builder)
    dtypes = [call.layer.dtype for call in graph.calls if isinstance(call.layer.dtype, str)]
    builder.dtype = next((dtype for dtype in dtypes if dtype in HALF_PRECISION), builder.dtype)  # of the inputs
    _add_inputs(recorder, replay, tensors_of(graph.inputs))
    is_frozen = not replay.saved_value(model.trainable)
    replay.run(graph.calls, is_frozen=is_frozen)
    outputs = named_outputs([_output(replay, output) for output in leaves_of(graph.outputs)])
    layers = layers_within(instance)
    for layer in layers:
        check_names(layer)
    if builder.complete:
        _check_layers(replay, layers)
        _add_own_weights(recorder, replay, layers, is_frozen)
    expect_target(builder, model, outputs)
    return outputs


def _add_inputs(recorder: Recorder, replay: Replay, tensors: Sequence[SymbolicTensor]) -> None:
    builder = replay.builder
    inputs = [_saved_input(recorder, tensor) for tensor in tensors]
    for position, (tensor, input) in enumerate(zip(tensors, inputs)):
        if tensor.call and not tensor.call.is_input:
            message = f"the model starts at the output of {input.name}, so that layer and those before it are left out"
            builder.note(message, "to count them, give Model the tensor that Input made", input.at)
        unknown = first_unknown(input.config)
        if unknown is None:
            builder.fixed_batch_size = fixed_batch_size(input)
            replay.outputs[tensor] = add_input(builder, inputs, position)
            continue
        builder.at = input.at
        message = f"the shape of the input is not known: {unknown.cause}"
        error = unknown.error or SourceError(Code.STRUCTURE, message, _INPUT_HINT)
        replay.outputs[tensor] = builder.add_input(input.name, error)


def _saved_input(recorder: Recorder, tensor: SymbolicTensor) -> SavedLayer:
    """Describes an `Input`, or a tensor from the middle of another model at which this one starts."""
    assert tensor.call
    layer = tensor.call.layer
    shape = layer.batch_shape if tensor.call.is_input else static_shape(recorder, tensor)
    config = {"batch_shape": shape if isinstance(shape, Unknown) else list(shape)}
    return SavedLayer(layer.name, layer.class_name, config, {}, layer.identity, layer.at)


def _output(replay: Replay, output: Value) -> tuple[str, Tensor | None]:
    if isinstance(output, Unknown):
        error = error_for(output)
        replay.builder.fail(error, error.at)
        return "", None
    if not tensors_of(output):
        raise SourceError(Code.UNSUPPORTED, "an output of the model does not depend on its inputs")
    try:
        return output.call.layer.name, replay.tensor(output)
    except AlreadyReported:
        return output.call.layer.name, None


def _check_layers(replay: Replay, layers: Sequence[LayerState]) -> None:
    """Refuses a model whose weights, as Keras counts them, may not be those of the layers that ran."""
    held = set(layers)
    for layer in replay.layers_with_weights:
        if layer not in held:
            message = f"{layer.name} has weights, but no layer or model holds it, so Keras would not train them"
            raise SourceError(Code.UNSUPPORTED, message, "make it in __init__ or build, and keep it in self", layer.at)
    run_layers = {call.layer for call in replay.finished if call.inner_calls is None}
    for layer in layers:
        is_built_by_keras = layer.has_run_keras_build if has_own_method(layer.instance, "build") else layer.is_built
        has_weights = is_built_by_keras and not _OPTIONS_OF_LAYERS_WITH_WEIGHTS.isdisjoint(layer.config)
        if has_weights and layer not in run_layers:
            message = f"the model holds {layer.name}, which has weights, but does not call it"
            raise SourceError(Code.UNSUPPORTED, message, "name the part of the model that you mean", layer.at)
        for value in leaves_of(list(layer.instance.attributes.values())):
            if isinstance(value, Unknown) and not value.is_data:
                raise CannotFollow(value)
        _check_variables(layer)


def _check_variables(layer: LayerState) -> None:
    """Refuses a layer that keeps a variable which only some versions of Keras count among its weights."""
    attributes = layer.instance.attributes
    listed = leaves_of([layer.weights, attributes.get("trainable_weights")])
    for value in leaves_of(list(attributes.values())):
        if not isinstance(value, SymbolicTensor) or value.static is None:
            continue
        is_weight = bool(value.static.weights) and not value.static.is_computed
        is_left_out = "trainable_weights" in attributes and is_weight and value not in listed
        if value.is_variable or is_left_out:
            message = f"{layer.name} keeps a variable that only some versions of Keras count as a weight"
            raise SourceError(Code.UNSUPPORTED, message, "make it with add_weight", layer.at)


def _own_weights(layer: LayerState) -> Iterator[WeightTensor]:
    """Yields the weights that a layer has added, or keeps in its attributes."""
    for value in leaves_of([layer.weights, list(layer.instance.attributes.values())]):
        if isinstance(value, SymbolicTensor) and value.static is not None:
            yield from value.static.weights


def _add_own_weights(recorder: Recorder, replay: Replay, layers: Sequence[LayerState], is_frozen: bool) -> None:
    """Freezes the weights of custom layers, and adds a last row for those that no call has used."""
    builder = replay.builder
    weights = {weight: layer for layer in layers for weight in _own_weights(layer)}
    used = {weight.whole for node in builder.nodes for weight in node.weights}
    if any(weight in used and weight not in weights for weight in recorder.weights):
        message = "the model uses a variable that none of its layers holds, so Keras would not train it"
        raise SourceError(Code.UNSUPPORTED, message, "make it in a custom layer, and keep it in self")
    unused = tuple(weight for weight in weights if weight not in used)
    if unused:
        params = sum(weight.size for weight in unused if weight.kind == "parameter")
        buffers = sum(weight.size for weight in unused if weight.kind == "buffer")
        row = UntouchedWeights(values=params, buffers=buffers)
        builder.add(row.type, row, (), weights[unused[0]].at, weights=unused)
    for weight, layer in weights.items():
        if is_frozen or not replay.saved_value(layer.trainable):
            builder.freeze([weight])
