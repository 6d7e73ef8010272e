"""The class `Layer` and Keras's own subclasses of it, as the code sees them."""

from functools import partial
from typing import Literal

from ....core.codes import Code
from ....core.messages import did_you_mean, quoted
from ..evaluator.parts import reachable_from
from ..evaluator.runtime import ignore
from ..evaluator.values import MISSING, Class, Instance, Keywords, Method, Unknown, Value, known
from . import constants, unlisted
from .calling import call_layer, run_layer, wrap_build
from .function_signatures import KERAS_ACTIVATIONS
from .functions import find_function
from .graph import (
    VALUE_ONLY_OPTIONS,
    LayerState,
    RecordedCall,
    SymbolicTensor,
    is_layer,
    layer_state,
    leaves_of,
    map_leaves,
)
from .options import activation_name, as_shape, configure, set_base_options, with_batch_size
from .recorder import Recorder
from .tensors import static_shape

Side = Literal["input", "output"]

_WITHOUT_BEARING = "add_loss add_metric add_update set_weights adapt reset_states reset_state".split()
_INPUT_KEYWORDS = "shape batch_size dtype name input_shape batch_shape batch_input_shape sparse".split()
_DATA_METHODS = "get_weights count_params get_config".split()
_DATA_ATTRIBUTES = """trainable_weights trainable_variables non_trainable_variables losses metrics updates""".split()
_WEIGHT_ATTRIBUTES = "weights variables kernel bias".split()
_STATISTICS = ("mean", "variance")  # of a Normalization, which `adapt` finds unless they are given


def fill_layer_class(recorder: Recorder) -> None:
    """Gives the class that stands for `keras.Layer` its members."""
    members: Keywords = {
        "__init__": recorder.method(_start_custom_layer, "Layer", changes_receiver=True),
        "__call__": recorder.method(call_layer),
        "__getattr__": recorder.method(_option),
        "__setattr__": recorder.method(_set_attribute, changes_receiver=True),
        "call": recorder.method(run_layer),
        "build": recorder.method(_build),
        "compute_output_shape": recorder.method(_compute_output_shape),
        "add_weight": recorder.method(constants.add_weight, changes_receiver=True),
        "name": recorder.property(lambda _, layer: layer_state(layer).name, _rename),
        "trainable": recorder.property(lambda _, layer: layer_state(layer).trainable, set_trainable),
        "non_trainable_weights": recorder.property(_frozen_weights, _refuse_frozen_weights),
        "built": recorder.property(lambda _, layer: layer_state(layer).is_built, _set_built),
        "input": recorder.property(input_of),
        "output": recorder.property(output_of),
        "input_shape": recorder.property(lambda _, layer: _shapes(recorder, input_of(recorder, layer))),
        "output_shape": recorder.property(lambda _, layer: _shapes(recorder, output_of(recorder, layer))),
        "get_input_at": recorder.method(partial(_tensors_at, "input"), "get_input_at"),
        "get_output_at": recorder.method(partial(_tensors_at, "output"), "get_output_at"),
        "get_input_shape_at": recorder.method(partial(_shapes_at, "input"), "get_input_shape_at"),
        "get_output_shape_at": recorder.method(partial(_shapes_at, "output"), "get_output_shape_at"),
        **dict.fromkeys(("dtype", "compute_dtype", "variable_dtype"), recorder.property(_dtype)),
        **dict.fromkeys(_WITHOUT_BEARING, Method(ignore)),
        **dict.fromkeys(_DATA_METHODS, recorder.method(weight_values)),
        **dict.fromkeys(_DATA_ATTRIBUTES, recorder.property(weight_values)),
    }
    members["_name"] = members["name"]
    recorder.layer_class.attributes.update(members)
    recorder.layer_class.unlisted = unlisted.OF_LAYERS
    recorder.input_layer_class.unlisted = unlisted.OF_INPUT_LAYERS
    # Keras 2 wraps a list that a layer keeps, and the wrapper has this.
    layers_in_list = recorder.property(lambda _, items: [item for item in leaves_of(known(items)) if is_layer(item)])
    recorder.runtime.types[list].attributes["layers"] = layers_in_list
    recorder.input_layer_class.attributes["__init__"] = recorder.method(_start_input_layer, changes_receiver=True)


def make_layer_class(recorder: Recorder, class_name: str) -> Class:
    """Makes one of Keras's own layers."""
    start = recorder.method(partial(_start_layer, class_name), class_name, changes_receiver=True)
    return Class(class_name, [recorder.layer_class], {"__init__": start}, unlisted.of_own_layer(class_name))


def _start_layer(class_name: str, recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> None:
    layer = recorder.start_layer(instance, class_name, kwargs.get("name"))
    wrap_build(recorder, instance)
    configure(recorder, layer, *recorder.snapshot([args, kwargs]))


def _start_custom_layer(
    recorder: Recorder, instance: Instance, /, trainable: Value = True, name: Value = None, **options: Value
) -> None:
    layer = recorder.start_layer(instance, "Layer", name)
    wrap_build(recorder, instance)
    set_base_options(layer, recorder.snapshot({"trainable": trainable, **options}))


def _start_input_layer(
    recorder: Recorder,
    instance: Instance,
    /,
    shape: Value = None,
    batch_size: Value = None,
    dtype: Value = None,
    *,
    name: Value = None,
    input_shape: Value = None,
    batch_shape: Value = None,
    batch_input_shape: Value = None,
    sparse: Value = False,
    **others: Value,
) -> None:
    if others:
        key = next(iter(others))
        message = f"Input has no argument {quoted(key)} that cnncalc knows"
        raise recorder.refusal(Code.UNKNOWN_OPTION, message, did_you_mean(key, _INPUT_KEYWORDS))
    stated = [value for value in (batch_shape, batch_input_shape) if value is not None]
    stated += [with_batch_size(value, batch_size) for value in (shape, input_shape) if value is not None]
    (only_shape,) = stated
    recorder.start_input(instance, as_shape(recorder.snapshot(only_shape)), name)


def make_input(recorder: Recorder, /, *args: Value, tensor: Value = None, **kwargs: Value) -> Value:
    """Stands for `keras.Input`. Its `tensor` may be another input, or data such as the batches of a data set."""
    if isinstance(tensor, SymbolicTensor) and tensor.call and tensor.call.is_input:
        return tensor
    if isinstance(tensor, Unknown) and tensor.is_data:
        has_shape = args or any(kwargs.get(key) is not None for key in ("shape", "batch_shape"))
        if not has_shape:
            kwargs["shape"] = tensor.but(setting=None)
    elif known(tensor) is not None:
        raise recorder.runtime.cannot_follow("cnncalc follows Input(tensor=…) only for data or another input")
    instance = Instance(recorder.input_layer_class, at=recorder.runtime.at)
    _start_input_layer(recorder, instance, *args, **kwargs)
    return layer_state(instance).calls[0].outputs


def make_input_spec(recorder: Recorder, /, *args: Value, **fields: Value) -> Instance:
    """Stands for `InputSpec`, in which a layer may keep the shape that it was built for."""
    spec = Instance(Class("InputSpec", unlisted=None))
    spec.attributes.update(fields)
    return spec


def weight_values(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Unknown:
    return recorder.data("the values of weights, or what training gives")


def _frozen_weights(recorder: Recorder, instance: Instance) -> Unknown:
    if recorder.open_calls or instance in recorder.runtime.under_construction:  # where the code may add to the list
        _refuse_frozen_weights(recorder, instance)
    return weight_values(recorder)


def _refuse_frozen_weights(recorder: Recorder, instance: Instance, weights: Value = None) -> None:
    raise recorder.runtime.cannot_follow("cnncalc does not follow a layer that lists its own non_trainable_weights")


def _option(recorder: Recorder, instance: Instance, name: str) -> Value:
    """Gives an attribute that one of Keras's own layers has, such as `filters`."""
    if not is_layer(instance):
        return MISSING
    layer = layer_state(instance)
    has_kernel = "use_bias" in layer.config
    if name in _WEIGHT_ATTRIBUTES and (has_kernel or name in ("weights", "variables")):
        # Each can be frozen by itself. With a path, a call of one of its methods is known to change nothing.
        return weight_values(recorder).but(aliases=(instance,), path=f"{layer.name}.{name}")
    if name == "activation" and name in layer.config:
        return _activation_function(recorder, layer)
    if name in _STATISTICS and layer.config.get(name, MISSING) is None:
        return weight_values(recorder)
    if name.endswith(("_regularizer", "_constraint")) and name in layer.training_options:
        return layer.training_options[name]
    return layer.config.get(name, MISSING)


def _activation_function(recorder: Recorder, layer: LayerState) -> Value:
    """Gives a layer's activation as a function, for a subclass whose own `call` applies it."""
    activation = layer.config["activation"]
    if activation is None:
        activation = "linear"
    if recorder.open_calls and isinstance(activation, str) and activation in KERAS_ACTIVATIONS:
        return find_function(recorder, KERAS_ACTIVATIONS, activation)
    return recorder.data("a layer's activation function")


def _set_attribute(recorder: Recorder, instance: Instance, name: str, value: Value) -> None:
    is_option = is_layer(instance) and name in instance.state.config
    if is_option and _can_change(instance.state, name, value):
        recorder.runtime.changes.changing(instance)
        instance.state.config[name] = activation_name(value)
        return
    if is_option and instance.state.config[name] is not value:
        raise recorder.runtime.cannot_follow(f"the {name} of {instance.state.name} is changed after it is made")
    constants.keep_as_weights(recorder, value)
    recorder.runtime.changes.store(instance, name, value)


def _can_change(layer: LayerState, name: str, value: Value) -> bool:
    """Whether an option is read anew at each call, and leaves the shapes and weights as they are."""
    if "recurrent_activation" in layer.config:  # its cell has options of its own
        return False
    if name == "activation":
        both = (layer.config[name], activation_name(value))
        return all(activation is None or isinstance(activation, str) for activation in both)
    return name in VALUE_ONLY_OPTIONS and isinstance(value, int | float)


def _rename(recorder: Recorder, instance: Instance, name: Value) -> None:
    if isinstance(name, str):
        layer_state(instance).name = name


def _build(recorder: Recorder, instance: Instance, /, input_shape: Value = None) -> None:
    layer_state(instance).has_run_keras_build = True
    layer_state(instance).is_built = True


def _set_built(recorder: Recorder, instance: Instance, is_built: Value) -> None:
    layer_state(instance).is_built = bool(is_built)


def _compute_output_shape(recorder: Recorder, instance: Instance, /, input_shape: Value) -> Unknown:
    """Gives an unknown shape, and leaves the layer as it is."""
    return recorder.runtime.unknown("cnncalc does not follow compute_output_shape")


def _dtype(recorder: Recorder, instance: Instance) -> Value:
    dtype = known(layer_state(instance).dtype)
    return dtype.removeprefix("mixed_")


def set_trainable(recorder: Recorder, instance: Instance, trainable: Value) -> None:
    """Freezes or thaws a layer, and all the layers and weights in it."""
    for layer in layers_within(instance):
        recorder.runtime.changes.changing(layer.instance)
        layer.trainable = trainable


def layers_within(instance: Instance) -> list[LayerState]:
    """Lists a layer and those that it holds, at any depth."""
    return [part.state for part in reachable_from([instance]) if is_layer(part)]


def input_of(recorder: Recorder, instance: Instance) -> Value:
    layer = layer_state(instance)
    if layer.graph:
        return _single(recorder.snapshot(layer.graph.inputs))
    return _inputs_of_call(_first_call(recorder, layer))


def _inputs_of_call(call: RecordedCall) -> Value:
    return call.outputs if call.is_input else _single(call.inputs[:])


def output_of(recorder: Recorder, instance: Instance) -> Value:
    layer = layer_state(instance)
    outputs = layer.graph.outputs if layer.graph else _first_call(recorder, layer).outputs
    return _single(recorder.snapshot(outputs))


def _tensors_at(side: Side, recorder: Recorder, instance: Instance, node_index: Value) -> Value:
    """Stands for `get_input_at` and `get_output_at`."""
    return _agreed(recorder, _readings_at(side, recorder, instance, node_index))


def _shapes_at(side: Side, recorder: Recorder, instance: Instance, node_index: Value) -> Value:
    """Stands for `get_input_shape_at` and `get_output_shape_at`."""
    readings = _readings_at(side, recorder, instance, node_index)
    return _agreed(recorder, [_shapes(recorder, tensors) for tensors in readings])


def _readings_at(side: Side, recorder: Recorder, instance: Instance, index: Value) -> list[Value]:
    """Lists what the tensors of a numbered call may be. Older versions count a model's own graph as its first call."""
    layer = layer_state(instance)
    has_inner_calls = any(call not in recorder.outermost_calls and not call.is_input for call in layer.calls)
    if known(index) != 0 and has_inner_calls:  # which only some versions count
        return []
    if side == "input":
        of_calls = [_inputs_of_call(call) for call in layer.calls]
    else:
        of_calls = [_single(recorder.snapshot(call.outputs)) for call in layer.calls]
    numberings = [of_calls]
    if layer.graph:
        own_tensors = input_of(recorder, instance) if side == "input" else output_of(recorder, instance)
        numberings.append([own_tensors, *of_calls])
    return [tensors[index] for tensors in numberings if -len(tensors) <= index < len(tensors)]


def _agreed(recorder: Recorder, readings: list[Value]) -> Value:
    if not readings or any(reading != readings[0] for reading in readings[1:]):
        raise recorder.runtime.cannot_follow("the layer has no call of this number on which Keras's versions agree")
    return readings[0]


def _first_call(recorder: Recorder, layer: LayerState) -> RecordedCall:
    if not layer.calls:
        raise recorder.runtime.cannot_follow(f"{layer.name} has not been called on an input yet")
    return layer.calls[0]


def _single(tensors: Value) -> Value:
    return tensors[0] if isinstance(tensors, list | tuple) and len(tensors) == 1 else tensors


def _shapes(recorder: Recorder, tensors: Value) -> Value:
    return map_leaves(partial(static_shape, recorder), tensors)
