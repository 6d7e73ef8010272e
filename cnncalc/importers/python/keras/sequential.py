"""What adding a layer to a Sequential model does."""

from ....core.codes import Code
from ....core.errors import SourceError
from ..evaluator.values import Instance, Unknown, Value
from .calling import call_at
from .graph import INPUT_LAYER, FunctionalGraph, LayerState, SymbolicTensor, is_layer, layer_state, make_graph
from .options import set_base_options
from .recorder import Recorder


def start(
    recorder: Recorder, instance: Instance, /, layers: Value = None, name: Value = None, **options: Value
) -> None:
    """Stands for `Sequential.__init__`."""
    model = recorder.start_layer(instance, "Sequential", name)
    model.is_sequential = True
    set_base_options(model, options)
    if layers is not None:
        for layer in recorder.snapshot(layers):
            _append(recorder, model, layer)
    _count_rebuild(recorder, model)


def add(recorder: Recorder, instance: Instance, /, layer: Value) -> None:
    recorder.runtime.changes.changing(instance)
    _append(recorder, layer_state(instance), layer)
    _count_rebuild(recorder, layer_state(instance))


def pop(recorder: Recorder, instance: Instance) -> Value:
    recorder.runtime.changes.changing(instance)
    model = layer_state(instance)
    layer = model.layers.pop()
    if model.graph:
        connect(recorder, model, model.graph.inputs)
    return layer


def connect(recorder: Recorder, model: LayerState, inputs: Value) -> None:
    """Calls the layers that a model has so far on its input."""
    outputs = inputs
    for layer in model.layers:
        outputs = call_at(recorder, layer, outputs)
    model.graph = FunctionalGraph(inputs, outputs, [])
    model.is_built = True


def graph_of(model: LayerState) -> FunctionalGraph | None:
    """Gives a model's graph with its calls, which a Sequential model does not list after each new layer."""
    if model.graph and model.is_sequential:
        return make_graph(model.graph.inputs, model.graph.outputs)
    return model.graph


def _append(recorder: Recorder, model: LayerState, layer: Value) -> None:
    if isinstance(layer, SymbolicTensor) and layer.call and layer.call.is_input:
        layer = layer.call.layer.instance
        recorder.kernel_size_calls.note_newer_keras()  # Keras 2.3 takes only an InputLayer
    if not is_layer(layer) and not isinstance(layer, Unknown):
        message = f"{model.name} is given something that is no layer"
        hint = "add an instance, as in Flatten(), and not a class or a tensor"
        layer = Unknown(message, error=SourceError(Code.BAD_VALUE, message, hint, recorder.runtime.at))
    if is_layer(layer) and layer.state.class_name == INPUT_LAYER and not model.layers and not model.graph:
        connect(recorder, model, layer.state.calls[0].outputs)
        return
    if is_layer(layer) and not model.layers and not model.graph:
        batch_shape = _stated_input(layer.state)
        if batch_shape is not None:
            connect(recorder, model, recorder.new_input(batch_shape, at=layer.state.at))
    model.layers.append(layer)
    if model.graph:
        model.graph = model.graph._replace(outputs=_call_next(recorder, layer, model.graph.outputs))


def _call_next(recorder: Recorder, layer: Value, inputs: Value) -> Value:
    return inputs if isinstance(inputs, Unknown) else call_at(recorder, layer, inputs)


def _stated_input(first_layer: LayerState) -> Value:
    """The shape that the first layer asks for, or that it has as a model of its own. None if there is none."""
    if first_layer.batch_shape is not None or first_layer.graph is None:
        return first_layer.batch_shape
    inputs = first_layer.graph.inputs
    if isinstance(inputs, list | tuple) and len(inputs) == 1:
        inputs = inputs[0]
    return inputs.call.layer.batch_shape if isinstance(inputs, SymbolicTensor) and inputs.call else None


def _count_rebuild(recorder: Recorder, model: LayerState) -> None:
    """Keras makes a functional model after each change, which uses up one of those names."""
    if model.graph and model.layers:
        recorder.automatic_name("Functional")
