"""The classes `Model` and `Sequential`, as the code sees them."""

import re
from collections import Counter

from ....core.codes import Code
from ....core.errors import SourceError
from ....core.messages import did_you_mean, quoted
from ..evaluator.runtime import ignore
from ..evaluator.values import Class, Instance, Keywords, Method, Unknown, Value, known
from ..framework import error_for
from . import sequential, unlisted
from .calling import wrap_build
from .examples import example_shape, note_example
from .graph import (
    ExampleShape,
    LayerState,
    SymbolicTensor,
    first_unknown,
    is_layer,
    layer_state,
    leaves_of,
    make_graph,
    note_tensor_arguments,
    tensors_of,
)
from .layer_order import layers_by_depth
from .layers import input_of, output_of, set_trainable, weight_values
from .options import as_shape, set_base_options
from .recorder import Recorder
from .targets import note_loss, note_target

_TRAINING = """fit_generator evaluate evaluate_generator predict predict_generator predict_classes
    predict_proba predict_on_batch train_on_batch test_on_batch""".split()
_WITHOUT_BEARING = """summary save save_weights export reset_metrics make_predict_function
    _make_predict_function _make_train_function _make_test_function""".split()
_DATA_METHODS = "load_weights to_json to_yaml train_step test_step compute_loss compiled_loss".split()
_DATA_ATTRIBUTES = """optimizer history metrics_names metrics_tensors loss compiled_metrics stop_training input_names
    output_names""".split()


def fill_model_class(recorder: Recorder) -> None:
    """Gives the class that stands for `keras.Model` its members."""
    members: Keywords = {
        "__init__": recorder.method(_start_model, "Model", changes_receiver=True),
        "__getattr__": recorder.method(_training_attribute),
        "build": recorder.method(_build),
        "get_layer": recorder.method(_get_layer),
        "layers": recorder.property(_layers),
        "inputs": recorder.property(lambda _, model: leaves_of(input_of(recorder, model))),
        "outputs": recorder.property(lambda _, model: leaves_of(output_of(recorder, model)), _set_outputs),
        "_set_inputs": recorder.method(_train),
        "compile": recorder.method(_compile),
        "fit": recorder.method(_fit),
        **dict.fromkeys(_TRAINING, recorder.method(_train)),
        **dict.fromkeys(_WITHOUT_BEARING, Method(ignore)),
        **dict.fromkeys(_DATA_METHODS, recorder.method(weight_values)),
    }
    recorder.model_class.attributes.update(members)
    recorder.model_class.unlisted = unlisted.OF_MODELS


def make_sequential_class(recorder: Recorder) -> Class:
    members = {
        "__init__": recorder.method(sequential.start, "Sequential", changes_receiver=True),
        "add": recorder.method(sequential.add, changes_receiver=True),
        "pop": recorder.method(sequential.pop, changes_receiver=True),
    }
    return Class("Sequential", [recorder.model_class], members)


def _start_model(
    recorder: Recorder,
    instance: Instance,
    /,
    inputs: Value = None,
    outputs: Value = None,
    name: Value = None,
    **options: Value,
) -> None:
    inputs = recorder.snapshot(options.pop("input", inputs))  # as early versions of Keras 2 allowed
    outputs = recorder.snapshot(options.pop("output", outputs))
    is_functional = inputs is not None or outputs is not None
    if is_functional and instance.cls is recorder.model_class:
        instance.cls = recorder.functional_class
    model = recorder.start_layer(instance, "Model", name)
    wrap_build(recorder, instance)
    set_base_options(model, options)
    if is_functional:
        _connect(recorder, model, inputs, outputs)
    if is_functional and "trainable" in options:
        set_trainable(recorder, instance, options["trainable"])


def _connect(recorder: Recorder, model: LayerState, inputs: Value, outputs: Value) -> None:
    note_tensor_arguments(inputs)
    unknown_input = first_unknown(inputs)
    if unknown_input is not None:
        model.error = error_for(unknown_input)
    elif tensors_of(inputs) != leaves_of(inputs):
        message = f"an input of {model.name} is no Keras tensor"
        model.error = SourceError(Code.STRUCTURE, message, "make each with keras.Input(shape)", model.at)
    elif not all(isinstance(tensor, SymbolicTensor | Unknown) for tensor in leaves_of(outputs)):
        message = f"an output of {model.name} is no tensor"
        model.error = SourceError(Code.STRUCTURE, message, "call each layer, as in Dense(10)(x)", model.at)
    model.graph = make_graph(inputs, outputs)
    layers = layers_by_depth(model.graph)
    model.layers = [layer.instance for layer in layers if layer.is_listed]
    model.is_built = True
    own_layers = {call.layer.instance for call in model.graph.calls}
    for application in recorder.applications:
        if not own_layers.isdisjoint(application.layers):
            application.is_backbone = True


def check_names(model: LayerState) -> None:
    """Refuses two layers of one name, as Keras does."""
    layers = {layer.state: None for layer in model.layers if is_layer(layer)}
    counts: Counter[str] = Counter()
    for layer in layers:
        counts[layer.name] += 1
        if counts[layer.name] > 1:
            raise SourceError(
                Code.DUPLICATE_NAME, f"two layers are called {quoted(layer.name)}", "rename one", layer.at
            )


def _train(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Unknown:
    recorder.mark_used(instance)
    if is_layer(instance):
        note_example(recorder, instance.state, example_shape(args[0] if args else kwargs.get("x")))
    return weight_values(recorder)


def _compile(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Unknown:
    if is_layer(instance):
        note_loss(instance.state, args, kwargs)
    return _train(recorder, instance)


def _fit(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Unknown:
    if is_layer(instance):
        note_target(recorder, instance.state, args, kwargs)
    return _train(recorder, instance, *args, **kwargs)


def _training_attribute(recorder: Recorder, instance: Instance, name: str) -> Value:
    if name in _DATA_ATTRIBUTES:
        return weight_values(recorder)
    return recorder.runtime.call(recorder.layer_class.find("__getattr__"), (instance, name))


def _set_outputs(recorder: Recorder, instance: Instance, outputs: Value) -> None:
    if layer_state(instance).graph:
        raise recorder.runtime.cannot_follow("what setting a model's outputs does depends on the version of Keras")
    recorder.runtime.changes.store(instance, "outputs", outputs)


def _build(recorder: Recorder, instance: Instance, /, input_shape: Value = None) -> None:
    model = layer_state(instance)
    if model.graph or input_shape is None or recorder.open_calls:
        return
    shape = as_shape(recorder.snapshot(input_shape))
    if isinstance(shape, Unknown):
        return
    if model.is_sequential:
        recorder.runtime.changes.changing(instance)
        sequential.connect(recorder, model, recorder.new_input((None, *shape[1:])))
    elif isinstance(shape[0], list | tuple):
        note_example(recorder, model, [ExampleShape(tuple(sizes[1:])) for sizes in shape])
    else:
        note_example(recorder, model, ExampleShape(shape[1:]))


def _layers(recorder: Recorder, instance: Instance) -> list[Value]:
    model = layer_state(instance)
    if model.graph:
        known(first_unknown(model.graph.outputs))
    if model.graph or model.is_sequential:
        return list(model.layers)
    return [value for value in leaves_of(list(instance.attributes.values())) if is_layer(value)]


def _get_layer(recorder: Recorder, instance: Instance, /, name: Value = None, index: Value = None) -> Value:
    layers = _layers(recorder, instance)
    if index is not None:
        return recorder.runtime.changes.current(layers[index])
    by_name = {_name_in_keras_2(layer_state(layer).name): layer for layer in layers}
    by_name |= {layer_state(layer).name: layer for layer in layers}
    for spelling in (name, name.replace("/", "_")):  # DenseNet had slashes in Keras 2
        if spelling in by_name:
            return recorder.runtime.changes.current(by_name[spelling])
    message = f"{layer_state(instance).name} has no layer {quoted(name)}"
    error = SourceError(Code.UNKNOWN_NAME, message, did_you_mean(name, by_name), recorder.runtime.at)
    return Unknown.from_error(error)


def _name_in_keras_2(name: str) -> str:
    """Keras 2 calls its inputs `input_1`, `input_2` and so on."""
    automatic = re.fullmatch(r"input_layer(?:_(\d{1,9}))?", name)
    return f"input_{int(automatic[1] or 0) + 1}" if automatic else name
