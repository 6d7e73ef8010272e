"""The functions of Keras and TensorFlow that add no row: settings, shapes, constants and utilities."""

from collections.abc import Callable

from ..evaluator.runtime import ignore
from ..evaluator.values import Builtin, Keywords, Unknown, Value, known
from . import applications, constants, datasets, functions
from .graph import SymbolicTensor
from .recorder import Recorder
from .tensors import dynamic_shape, rank_of, static_shape

_FILLING = "zeros ones fill full normal uniform truncated_normal random_normal random_uniform".split()
_SETUP = """set_seed set_random_seed get_logger enable_eager_execution disable_eager_execution disable_v2_behavior
    set_session set_learning_phase print""".split()
_SESSIONS = "Session ConfigProto GPUOptions GradientTape device name_scope get_session gradients function eval".split()
_EPSILON = 1e-7


def unknown_data(recorder: Recorder, /, *args: Value, **kwargs: Value) -> Value:
    return recorder.data("what this part of TensorFlow gives")


def tensor_functions(recorder: Recorder) -> Keywords:
    """Makes the functions that the backend, `keras.ops` and TensorFlow have in common, and that add no row."""
    table: dict[str, Callable[..., Value]] = {
        **dict.fromkeys(_FILLING, constants.filled),
        **dict.fromkeys(("constant", "convert_to_tensor", "array"), constants.constant),
        **dict.fromkeys(("range", "arange"), constants.arange),
        **dict.fromkeys(("Variable", "variable"), constants.variable),
        **dict.fromkeys(("ndim", "rank"), rank_of),
        **dict.fromkeys((*_SETUP, *_SESSIONS), unknown_data),
        "shape": dynamic_shape,
        "int_shape": static_shape,
        "TensorShape": lambda _, sizes: tuple(sizes),
        "einsum": functions.einsum,
        "add_n": functions.add_all,
        "get_source_inputs": applications.source_inputs,
    }
    return {name: recorder.function(function, name) for name, function in table.items()}


def backend_functions(recorder: Recorder) -> Keywords:
    def set_data_format(recorder: Recorder, data_format: Value) -> None:
        is_certain = isinstance(data_format, str) and not recorder.runtime.changes.trials
        if isinstance(data_format, str):
            data_format = {"th": "channels_first", "tf": "channels_last"}.get(data_format, data_format)
        is_unknown = isinstance(data_format, Unknown) or isinstance(recorder.data_format, Unknown)
        if not is_certain and (is_unknown or data_format != recorder.data_format):
            data_format = recorder.runtime.unknown("it is not known whether the code sets the image data format")
        recorder.data_format = data_format

    def get_uid(recorder: Recorder, prefix: str = "") -> int:
        recorder.name_counts[prefix] += 1
        return recorder.name_counts[prefix]

    table: dict[str, Callable[..., Value]] = {
        "image_data_format": lambda _: recorder.data_format,
        "image_dim_ordering": lambda _: "th" if recorder.data_format == "channels_first" else "tf",
        "set_image_data_format": set_data_format,
        "set_image_dim_ordering": set_data_format,
        "standardize_data_format": lambda _, data_format: data_format or recorder.data_format,
        "clear_session": lambda _, **options: recorder.name_counts.clear(),
        **dict.fromkeys(("zeros", "ones"), constants.filled_variable),
        "get_uid": get_uid,
        "epsilon": lambda _: _EPSILON,
        "floatx": lambda _: "float32",
        "set_floatx": _set_policy,
        "backend": lambda _: "tensorflow",
        "is_keras_tensor": lambda _, value: isinstance(known(value), SymbolicTensor),
        **dict.fromkeys(("get_value", "set_value", "count_params", "learning_phase"), unknown_data),
    }
    return {name: recorder.function(function, name) for name, function in table.items()}


def _set_policy(recorder: Recorder, policy: Value) -> None:
    recorder.dtype_policy = policy


def policy_functions(recorder: Recorder) -> Keywords:
    set_policy = recorder.function(_set_policy)
    return {
        "set_global_policy": set_policy,
        "set_policy": set_policy,
        "Policy": Builtin(lambda _, name: name, "Policy"),
    }


def utility_functions(recorder: Recorder) -> Keywords:
    return {
        "register_keras_serializable": recorder.function(applications.unchanged_by_decorator),
        "get_source_inputs": recorder.function(applications.source_inputs),
        "get_custom_objects": Builtin(lambda _: recorder.custom_objects, "get_custom_objects"),
        "multi_gpu_model": Builtin(lambda runtime, model, *args, **kwargs: model, "multi_gpu_model"),
        "to_categorical": recorder.function(datasets.to_categorical),
        "plot_model": Builtin(ignore),
    }
