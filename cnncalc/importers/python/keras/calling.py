"""What calling a layer or a model does: it records the call, and the calls that this is made of."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from ....core.codes import Code
from ....core.errors import SourceError
from ..evaluator.arguments import required_parameters
from ..evaluator.values import (
    MISSING,
    BoundMethod,
    Builtin,
    CannotFollow,
    Instance,
    Keywords,
    PythonFunction,
    Raised,
    Undecided,
    Unknown,
    Value,
    known,
)
from . import constants, rules
from .examples import example_shape, note_example
from .graph import (
    INPUT_LAYER,
    ExampleShape,
    FunctionalGraph,
    LayerState,
    RecordedCall,
    SymbolicTensor,
    first_unknown,
    is_layer,
    layer_state,
    leaves_of,
    map_leaves,
    note_tensor_arguments,
    producers_of,
    running_order,
    tensors_of,
)
from .recorder import OpenCall, Recorder
from .signatures import LAYER_SIGNATURES
from .tensors import static_shape

_KEYWORDS_WITHOUT_BEARING = ("training", "mask", "query_mask", "value_mask", "key_mask")
_ATTENTION_KEYWORDS = "query value key attention_mask return_attention_scores use_causal_mask".split()
_CALL_KEYWORDS = ("inputs", "sequences", "initial_state", *_ATTENTION_KEYWORDS)


def call_layer(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for `layer(...)`. As in Keras, `training=True` also holds for the calls inside this one."""
    was_training = recorder.is_training
    if was_training and len(args) == 1 and kwargs.get("training") is None:
        kwargs["training"] = True
    recorder.is_training = kwargs.get("training") is True
    try:
        return _call_layer(recorder, instance, args, kwargs)
    finally:
        recorder.is_training = was_training


def _call_layer(recorder: Recorder, instance: Instance, args: Sequence[Value], kwargs: Keywords) -> Value:
    layer = layer_state(instance)
    args, kwargs = recorder.snapshot([args, kwargs])
    if recorder.model_class not in instance.cls.mro:  # a model may be called on data
        note_tensor_arguments(args[:1])
    if not tensors_of([args, kwargs]):
        return _call_without_input(recorder, layer, args, kwargs)
    has_other_call = instance.cls.find("call") is not recorder.layer_class.find("call")
    if has_other_call or has_own_method(instance, "build"):
        return trace(recorder, layer, args, kwargs, lambda: _run_custom_layer(recorder, instance, args, kwargs))
    if layer.error is None and not _has_rule(layer):
        return trace(recorder, layer, args, kwargs, lambda: run_layer(recorder, instance, *args, **kwargs))
    return run_layer(recorder, instance, *args, **kwargs)


def run_layer(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Value:
    """Stands for the `call` method of Keras's own classes."""
    layer = layer_state(instance)
    args, kwargs = recorder.snapshot([args, kwargs])
    if layer.is_sequential and not layer.is_built:
        # Keras gives it an input and a functional model of its own, which use up those names.
        recorder.automatic_name(INPUT_LAYER)
        recorder.automatic_name("Functional")
    layer.is_built = True
    if layer.error or _has_rule(layer):
        return _record_layer(recorder, layer, args, kwargs)
    inputs = args[0] if args else kwargs["inputs"]
    if layer.is_sequential:
        for inner in layer.layers:
            inputs = call_at(recorder, inner, inputs)
        return inputs
    if layer.graph:
        return run_graph(recorder, layer, layer.graph, inputs)
    if layer.class_name == "Lambda":
        return recorder.runtime.call(layer.config["function"], [inputs], layer.config["arguments"])
    if layer.class_name == "TimeDistributed":
        return _run_on_frames(recorder, layer.config["layer"], inputs)
    if "activation" in layer.config:
        return _run_with_own_activation(recorder, layer, inputs)
    if instance.cls is recorder.layer_class:  # which Keras 2 has as an identity
        return inputs
    raise recorder.runtime.cannot_follow(f"{instance.cls.name} has no call method")


def call_at(recorder: Recorder, layer: Value, inputs: Value) -> Value:
    """Calls a layer of a Sequential model. An error in it is shown where the layer was made."""
    outputs = recorder.runtime.call(layer, [inputs])
    for call in producers_of(tensors_of(outputs)):
        if call.layer.instance is layer:
            call.at = call.layer.at
    return outputs


def has_own_method(instance: Instance, name: str) -> bool:
    return isinstance(instance.cls.find(name), PythonFunction | Unknown)


def _has_rule(layer: LayerState) -> bool:
    """Whether the rules for saved models take the layer as a whole."""
    if layer.class_name not in LAYER_SIGNATURES or layer.class_name == "Lambda":
        return False
    inner: Value = layer.config.get("layer" if layer.class_name == "TimeDistributed" else "activation")
    if is_layer(inner):
        return inner.cls.at is None and _has_rule(inner.state)
    return not isinstance(inner, PythonFunction | Builtin) or "recurrent_activation" in layer.config


def _record_layer(recorder: Recorder, layer: LayerState, args: Sequence[Value], kwargs: Keywords) -> Value:
    keywords = {key: value for key, value in kwargs.items() if key not in _KEYWORDS_WITHOUT_BEARING}
    for key in keywords:
        if key not in _CALL_KEYWORDS:
            raise recorder.runtime.cannot_follow(f"cnncalc does not know the argument {key} of a call of {layer.name}")
    if kwargs.get("training") is True:
        keywords["training"] = True
    count = 2 if keywords.get("return_attention_scores") else _output_count(layer)
    return recorder.record(layer, args, keywords, [None] * count if count > 1 else None)


def _output_count(layer: LayerState) -> int:
    config = layer.config
    if layer.class_name == "Bidirectional" and is_layer(config.get("layer")):
        states = _output_count(config["layer"].state) - 1
        return 2 * states + (2 if config["merge_mode"] is None else 1)
    if not config.get("return_state"):
        return 1
    cell = config["cell"].state if is_layer(config.get("cell")) else layer
    return 3 if "LSTM" in cell.class_name else 2


def _call_without_input(recorder: Recorder, layer: LayerState, args: Sequence[Value], kwargs: Keywords) -> Value:
    """Deals with a call on data, on an example, or on something that is not known."""
    unknown = first_unknown([args, kwargs])
    is_model = recorder.model_class in layer.instance.cls.mro
    if is_model and not recorder.open_calls and (unknown is None or unknown.is_data):
        recorder.mark_used(layer.instance)
        if unknown is None and args:
            note_example(recorder, layer, map_leaves(example_shape, args[0]))
        return recorder.data("what a model gives for data")
    if unknown is not None:
        return unknown
    if layer.class_name == "Embedding" and layer.error is None and layer.instance.cls.at is None:
        return constants.look_up_constant(recorder, layer, args[0])
    raise recorder.runtime.cannot_follow(f"{layer.name} is called on something that does not come from an input")


# Calls that are made of others


def trace(
    recorder: Recorder, layer: LayerState, args: Sequence[Value], kwargs: Keywords, run: Callable[[], Value]
) -> Value:
    """Records a call together with those that `run` makes."""
    call = RecordedCall(layer, args, kwargs, recorder.runtime.at)
    recorded: list[RecordedCall] = []
    recorder.open_calls.append(OpenCall(recorded, Counter()))
    try:
        outputs = recorder.snapshot(run())
    except (CannotFollow, Undecided) as error:
        outputs = error.unknown
    except Raised as error:
        if recorder.runtime.changes.trials:
            raise
        outputs = Unknown.from_error(error)
    finally:
        recorder.open_calls.pop()
    call.inner_outputs = [_checked_output(recorder, layer, output) for output in leaves_of(outputs)]
    call.inner_calls = _needed_calls(recorded, outputs)
    return recorder.finish(call, outputs)


def _checked_output(recorder: Recorder, layer: LayerState, output: Value) -> Value:
    if isinstance(output, SymbolicTensor | Unknown):
        return output
    return recorder.runtime.unknown(f"{layer.name} returns something that is no tensor")


def _needed_calls(recorded: list[RecordedCall], outputs: Value) -> list[RecordedCall]:
    """Leaves out the functions that no output or layer needs, such as those that work out a loss."""
    members = set(recorded)

    def needs(call: RecordedCall) -> list[RecordedCall]:
        return [needed for needed in producers_of(call.inputs) if needed in members]

    wanted = [call for call in producers_of(tensors_of(outputs)) if call in members]
    wanted += [call for call in recorded if not call.layer.is_operation]
    needed = set(running_order(wanted, needs))
    return [call for call in recorded if call in needed]


def _run_custom_layer(recorder: Recorder, instance: Instance, args: Sequence[Value], kwargs: Keywords) -> Value:
    runtime = recorder.runtime
    layer = layer_state(instance)
    if not layer.is_built and has_own_method(instance, "build"):
        inputs = args[0] if args else next(iter(kwargs.values()))
        shapes = map_leaves(lambda tensor: _shape_for_build(recorder, tensor), inputs)
        runtime.call_method(instance, "build", shapes)
    layer.is_built = True
    method = known(instance.cls.find("call"))
    if isinstance(method, PythonFunction):
        kwargs = _with_keras_keywords(method, len(args), kwargs)
    return runtime.call(runtime.get_attribute(instance, "call"), args, kwargs)


def wrap_build(recorder: Recorder, instance: Instance) -> None:
    """Makes a layer's own `build` mark it as built, as Keras does, so that its first call does not run it again."""
    if not has_own_method(instance, "build"):
        return
    own_build = recorder.runtime.get_attribute(instance, "build")

    def build(recorder: Recorder, instance: Instance, /, *args: Value, **kwargs: Value) -> Value:
        result = recorder.runtime.call(own_build, args, kwargs)
        layer = layer_state(instance)
        layer.is_built = True
        if len(args) == 1 and isinstance(args[0], tuple) and not recorder.open_calls:
            note_example(recorder, layer, ExampleShape(args[0][1:]))
        return result

    instance.attributes["build"] = BoundMethod(recorder.method(build, changes_receiver=True), instance)


def _shape_for_build(recorder: Recorder, tensor: Value) -> Value:
    try:
        return static_shape(recorder, tensor)
    except CannotFollow as error:
        return error.unknown


def _with_keras_keywords(method: PythonFunction, positional_count: int, kwargs: Keywords) -> Keywords:
    """Passes `training` and `mask` as Keras does: to a method that needs them, and not to one that lacks them."""
    names = method.parameter_names[1 + positional_count :]
    keywords = dict(kwargs)
    for name, value in (("training", False), ("mask", None)):
        if name in names and name in required_parameters(method):
            keywords.setdefault(name, value)
        elif name not in names and method.parameters.kwarg is None:
            keywords.pop(name, MISSING)
    return keywords


def run_graph(
    recorder: Recorder,
    model: LayerState,
    graph: FunctionalGraph,
    inputs: Value,
    clones: Mapping[LayerState, LayerState] = {},
) -> Value:
    """Makes a functional model's calls again, on other tensors. `clones` are called in place of some layers."""
    own_inputs = tensors_of(graph.inputs)
    if isinstance(inputs, dict) and not isinstance(graph.inputs, dict):
        inputs = [inputs[call.layer.name] for call in producers_of(own_inputs)]
    given = leaves_of(inputs)
    if len(given) != len(own_inputs):
        message = f"{model.name} has {len(own_inputs)} inputs, but is given {len(given)}"
        raise CannotFollow(Unknown(message, error=SourceError(Code.STRUCTURE, message, at=recorder.runtime.at)))
    replacements: dict[SymbolicTensor, Value] = dict(zip(own_inputs, given))

    def replaced(value: Value) -> Value:
        return replacements.get(value, value) if isinstance(value, SymbolicTensor) else value

    for call in graph.calls:
        if call.is_input:
            raise recorder.runtime.cannot_follow(f"{model.name} needs {call.layer.name}, which is not among its inputs")
        args, kwargs = map_leaves(replaced, [call.arguments, call.keywords])
        if call.inner_calls is None:
            outputs = recorder.record(clones.get(call.layer, call.layer), args, kwargs, call.outputs)
        else:
            outputs = call_layer(recorder, call.layer.instance, *args, **kwargs)
        for new_call in producers_of(tensors_of(outputs)):
            new_call.at = call.at
        new_outputs = leaves_of(outputs)
        for tensor in tensors_of(call.outputs):
            replacements[tensor] = new_outputs[min(tensor.position, len(new_outputs) - 1)]
    outputs = map_leaves(replaced, graph.outputs)
    return outputs[0] if isinstance(outputs, list | tuple) and len(outputs) == 1 else outputs


def _run_on_frames(recorder: Recorder, inner: Value, sequence: Value) -> Value:
    """Stands for a TimeDistributed around a model or a custom layer."""
    to_frames = recorder.new_operation("frames", {})
    to_frames.rule = rules.join_time_to_batch
    results = recorder.runtime.call(inner, [recorder.record(to_frames, [sequence], {})])
    to_sequence = recorder.new_operation("sequence", {})
    to_sequence.rule = rules.split_time_from_batch
    return recorder.record(to_sequence, [results, sequence], {})


def _run_with_own_activation(recorder: Recorder, layer: LayerState, inputs: Value) -> Value:
    """Runs a layer without its activation, and then the function or custom layer that is its activation."""
    if layer.class_name != "Activation":
        inputs = recorder.record(layer, [inputs], {"activation": None})
    return recorder.runtime.call(layer.config["activation"], [inputs])
