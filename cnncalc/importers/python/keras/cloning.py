"""Stands for `clone_model`, which makes a model again from new layers with the same options."""

from ..evaluator.values import Instance, Value
from . import sequential
from .calling import run_graph
from .graph import INPUT_LAYER, LayerState, is_layer, layer_state, leaves_of, map_leaves, tensors_of
from .layers import layers_within
from .recorder import Recorder


def clone_model(recorder: Recorder, /, model: Value, *args: Value, **options: Value) -> Value:
    """Gives a model that shares no weights with the original. It is unknown unless all its layers are Keras's own."""
    has_options = any(option is not None for option in (*args, *options.values()))
    model = recorder.runtime.changes.current(model)
    if has_options or not is_layer(model) or not _is_plain_model(recorder, model):
        message = "cnncalc follows clone_model only without options, for a model of Keras's own layers with an input"
        return recorder.runtime.unknown(message)
    original = layer_state(model)
    graph = sequential.graph_of(original)
    assert graph
    clones = {layer: _clone_layer(recorder, layer) for layer in dict.fromkeys(call.layer for call in graph.calls)}

    def clone_input(tensor: Value) -> Value:
        return recorder.new_input(tensor.call.layer.batch_shape, tensor.call.layer.name, tensor.call.at)

    inputs = map_leaves(clone_input, graph.inputs)
    if original.is_sequential:
        layers = [inputs.call.layer.instance, *(clones[layer.state].instance for layer in original.layers)]
        return recorder.runtime.call(model.cls, [layers], {"name": original.name})
    outputs = run_graph(recorder, original, graph, inputs, clones)
    return recorder.runtime.call(recorder.model_class, [inputs, outputs], {"name": original.name})


def _is_plain_model(recorder: Recorder, model: Instance) -> bool:
    """Whether a model is a known graph of layers that hold no other, and that their options describe in full."""
    graph = sequential.graph_of(layer_state(model))
    if (
        graph is None
        or model.cls.at is not None
        or layer_state(model).error
        or layer_state(model).trainable is not True
    ):
        return False
    if tensors_of(graph.outputs) != leaves_of(graph.outputs):
        return False
    if not all(tensor.call and tensor.call.is_input for tensor in tensors_of(graph.inputs)):
        return False
    for call in graph.calls:
        instance = call.layer.instance
        is_plain = call.inner_calls is None and instance.cls.at is None and len(layers_within(instance)) == 1
        has_constants = any(tensor.static is not None for tensor in call.inputs)
        is_in_doubt = recorder.runtime.changes.current(instance) is not instance
        if not is_plain or has_constants or is_in_doubt or call.layer.class_name == INPUT_LAYER:
            return False
    return True


def _clone_layer(recorder: Recorder, original: LayerState) -> LayerState:
    instance = Instance(original.instance.cls, at=original.at)
    layer = recorder.start_layer(instance, original.class_name, original.name)
    layer.config = dict(original.config)
    layer.training_options = dict(original.training_options)
    layer.error = original.error
    layer.note = original.note
    layer.trainable = original.trainable
    layer.dtype = original.dtype
    layer.is_operation = original.is_operation
    layer.is_listed = original.is_listed
    layer.rule = original.rule
    layer.is_built = True
    return layer
