"""What each import of Keras or TensorFlow gives, under all the paths that their versions have had."""

import re
from collections.abc import Callable
from functools import cached_property, partial

from ..evaluator.values import MISSING, Builtin, Class, Keywords, Module, Value
from . import addons, applications, composites, datasets, functions, initializers, keras_1, model_packages
from .backend import backend_functions, policy_functions, tensor_functions, utility_functions
from .cloning import clone_model
from .dtypes import make_dtype
from .function_signatures import BACKEND, KERAS_ACTIVATIONS, KERAS_OPS, TENSORFLOW_MODULES
from .layers import fill_layer_class, make_input, make_input_spec, make_layer_class
from .models import fill_model_class, make_sequential_class
from .recorder import Recorder
from .signatures import LAYER_SIGNATURES, LAYER_SYNONYMS
from .tensors import add_shape_methods, symbolic_shape

_KERAS_PREFIX = re.compile(
    r"(tensorflow(\.compat\.v[12]|\.python|\.contrib)?\.keras|tf_keras|keras)(\.src|\.api)?(?=\.|$)"
)
_TENSORFLOW_PREFIX = re.compile(r"tensorflow(\.compat\.v[12])?(?=\.|$)")
_LAYER_MODULES = """core convolutional pooling normalization advanced_activations merge merging recurrent embeddings
    noise wrappers local convolutional_recurrent experimental preprocessing layer activation regularization reshaping
    batch_normalization""".split()
_ENGINE_MODULES = "topology training base_layer input_layer sequential functional model network".split()
_KERAS_2_MODULES = {"convolutional", "advanced_activations", "recurrent", "embeddings", "engine", "python", "tf_keras"}
_KERAS_DATA = """callbacks datasets optimizers losses metrics initializers regularizers constraints preprocessing utils
    wrappers optimizer_v2 distribution""".split()
_TENSORFLOW_DATA = """data io config summary train test distribute losses metrics optimizers strings
    logging saved_model lite debugging profiler errors version sysconfig tpu autograph app flags gfile""".split()
_CONTRIB_NORM_MODULES = """layers layers.normalization layers.normalization.instancenormalization
    layers.normalization.groupnormalization""".split()
# What `from keras.layers import *` also gave in early Keras 2, and much code of that time relies on.
_LEAKED_BY_LAYERS = {
    "K": "keras.backend",
    "np": "numpy",
    **{name: f"keras.{name}" for name in ("activations", "constraints", "initializers", "regularizers")},
}
_DTYPES = "float16 bfloat16 float32 float64 int8 uint8 int16 int32 int64 bool string".split()
_MERGING_FUNCTIONS = "add subtract multiply average maximum minimum concatenate dot".split()
_TEXT_LAYERS = ("StringLookup", "IntegerLookup", "TextVectorization")
_RESIZE_METHODS = {"BILINEAR": "bilinear", "NEAREST_NEIGHBOR": "nearest", "BICUBIC": "bicubic", "AREA": "area"}

Finder = Callable[[str], Value]


class KerasModules:
    """Makes the modules of one evaluation. Each class is made once, whichever path it is imported by."""

    def __init__(self, recorder: Recorder, import_library: Callable[[str], Value]) -> None:
        self._recorder = recorder
        self._import_library = import_library
        fill_layer_class(recorder)
        fill_model_class(recorder)
        functions.fill_tensor_class(recorder)
        add_shape_methods(recorder)
        self._classes: Keywords = {
            "Layer": recorder.layer_class,
            "InputLayer": recorder.input_layer_class,
            "Input": recorder.function(make_input, "Input"),
            "Model": recorder.model_class,
            "Functional": recorder.model_class,
            "Sequential": make_sequential_class(recorder),
            "SpectralNormalization": addons.make_spectral_norm_class(recorder),
            "InputSpec": recorder.function(make_input_spec, "InputSpec"),
        }
        self._tensor_functions = tensor_functions(recorder)

    def module(self, name: str) -> Module | None:
        if f"{name}.".startswith(f"{applications.SOURCE_PACKAGE}."):
            return None
        if name.startswith(("tensorflow_addons", "keras_contrib")):
            return self._addons_module(name)
        if name.startswith("keras_applications"):  # the package that Keras 2.2 and 2.3 kept its applications in
            return self._old_applications_module(name)
        prefix = _KERAS_PREFIX.match(name)
        if prefix:
            is_inside_keras = name.startswith("keras.src")
            self._recorder.is_keras_2 |= not _KERAS_2_MODULES.isdisjoint(name.split(".")) and not is_inside_keras
            path = name[prefix.end() :].split(".")[1:]
            module = self._keras_module(name, path)
            if module and name.startswith("keras") and not is_inside_keras:
                self._watch_for_version(module, path)
            return module
        prefix = _TENSORFLOW_PREFIX.match(name)
        return self._tensorflow_module(name, name[prefix.end() + 1 :]) if prefix else None

    def _old_applications_module(self, name: str) -> Module | None:
        """Gives the helpers of `keras_applications`. Its models are read from its source."""
        path = name.split(".")[1:]
        if path not in ([], ["imagenet_utils"]):
            return None
        module = self._keras_module(name, ["applications", *path])
        if module and not path:
            module.attributes.update(model_packages.old_application_helpers(self._recorder))
        return module

    def _watch_for_version(self, module: Module, path: list[str]) -> None:
        """Notes what the code reads from the package `keras` itself that only its later versions have."""
        calls = self._recorder.kernel_size_calls
        calls.imports_keras_itself = True
        if path and path[-1] in keras_1.NEWER_MODULES:
            calls.note_newer_keras()
        find_member = module.find_member

        def find_and_note(name: str) -> Value:
            if path in (["layers"], ["utils"]) and name in keras_1.NEWER_MEMBERS:
                calls.note_newer_keras()
            return find_member(name) if find_member else MISSING

        module.find_member = find_and_note

    def _keras_module(self, name: str, path: list[str]) -> Module | None:
        recorder = self._recorder
        match path:
            case [] | ["models" | "engine" | "saving"]:
                return _module(name, self._find_model_member)
            case ["engine" | "models", inner] if inner in _ENGINE_MODULES:
                return _module(name, self._find_model_member)
            case ["layers", "recurrent"]:
                return _module(name, self._find_in_old_recurrent)
            case ["layers"] if name.startswith("tensorflow.compat.v1."):
                return _module(name, self._find_in_old_recurrent)
            case ["layers"] if name == "keras.layers":
                return _module(name, self._find_layer_or_leaked_module)
            case ["layers", *modules] if set(modules) <= set(_LAYER_MODULES):
                return _module(name, self._find_layer)
            case ["backend" | "config"] | ["backend", "common" | "config" | "tensorflow_backend"]:
                members = backend_functions(recorder) | composites.backend_composites(recorder)
                members["tf"] = self._import_library("tensorflow")  # which it had up to Keras 2.2
                return self._function_module(name, BACKEND, members)
            case ["ops" | "random"] | ["ops", "nn" | "numpy" | "image" | "operation_utils"]:
                return self._function_module(name, KERAS_OPS, {"shape": recorder.function(symbolic_shape)})
            case ["activations"]:
                return _module(name, self._find_activation)
            case ["applications"] | ["applications", _] if applications.is_application_module(path[-1]):
                return _module(name, partial(applications.find_application, recorder, self._import_library, path[-1]))
            case ["api_export"]:
                return Module(name, {"keras_export": recorder.function(applications.unchanged_by_decorator)})
            case ["mixed_precision"] | ["mixed_precision", "experimental"]:
                return Module(name, policy_functions(recorder), is_data=True)
            case ["datasets", data_set] if data_set in datasets.DATA_SETS:
                return Module(name, datasets.data_set_members(recorder, data_set), is_data=True)
            case ["utils"] | ["utils", "np_utils" | "generic_utils"]:
                return Module(name, utility_functions(recorder), is_data=True)
            case ["initializers"]:
                return Module(name, initializers.keras_initializers(recorder), is_data=True)
            case [package] if package in _KERAS_DATA:
                return Module(name, is_data=True)
        return None

    def _tensorflow_module(self, name: str, path: str) -> Module | None:
        if path == "initializers":
            return Module(name, initializers.keras_initializers(self._recorder), is_data=True)
        if path in _TENSORFLOW_DATA:
            return Module(name, is_data=True)
        if path == "python.util.tf_export":
            return Module(name, {"keras_export": self._recorder.function(applications.unchanged_by_decorator)})
        if path in ("compat", "python", "contrib"):
            return Module(name)
        if path not in TENSORFLOW_MODULES:
            return None
        members: Keywords = {dtype: make_dtype(self._recorder.runtime, dtype) for dtype in _DTYPES}
        members |= {"newaxis": None, "Tensor": self._recorder.tensor_class}
        members |= composites.tensorflow_composites(self._recorder, path)
        if not path:
            members |= initializers.tensorflow_initializers(self._recorder)
        if path == "image":
            members["ResizeMethod"] = Module("ResizeMethod", dict(_RESIZE_METHODS))
        module = self._function_module(name, TENSORFLOW_MODULES[path], members)
        module.attributes["function"] = self._recorder.function(_compile_function)
        module.attributes["__version__"] = self._recorder.data("the version of TensorFlow")
        module.is_data = path in ("image", "random")
        return module

    def _addons_module(self, name: str) -> Module | None:
        path = name.partition(".")[2]
        if path in ("", *_KERAS_DATA):
            return Module(name, is_data=bool(path))
        if name == "tensorflow_addons.layers":
            return Module(name, addons.tensorflow_addons_layers(self._recorder, self._find_layer))
        if name.startswith("keras_contrib") and path in _CONTRIB_NORM_MODULES:
            return Module(name, dict(self._contrib_layers))
        return None

    @cached_property
    def _contrib_layers(self) -> Keywords:
        return addons.keras_contrib_layers(self._recorder, self._find_layer)

    def _function_module(self, name: str, table: dict[str, str], members: Keywords) -> Module:
        module = _module(name, partial(functions.find_function, self._recorder, table))
        module.attributes.update(self._tensor_functions | members)
        return module

    def _find_model_member(self, name: str) -> Value:
        if name in ("load_model", "model_from_json", "save_model", "__version__"):
            return self._recorder.data("a saved model; give cnncalc its .keras file").but(path=f"keras.{name}")
        if name == "register_keras_serializable":
            return self._recorder.function(applications.unchanged_by_decorator)
        if name == "clone_model":
            return self._recorder.function(clone_model)
        if name == "KerasTensor":
            return self._recorder.tensor_class
        return self._find_layer(name)

    def _find_layer(self, name: str) -> Value:
        name = LAYER_SYNONYMS.get(name, name)
        if name in LAYER_SIGNATURES and name not in self._classes:
            self._classes[name] = make_layer_class(self._recorder, name)
        if name in _MERGING_FUNCTIONS:
            return self._recorder.function(partial(_merge, self._find_layer(name.capitalize())), name)
        if name in _TEXT_LAYERS:
            return self._recorder.data("layers for text").but(path=f"keras.layers.{name}")
        if name in keras_1.REMOVED_LAYERS:
            return self._removed_layer(name)
        return self._classes.get(name, MISSING)

    def _find_layer_or_leaked_module(self, name: str) -> Value:
        if name in _LEAKED_BY_LAYERS:
            return self._import_library(_LEAKED_BY_LAYERS[name])
        return self._find_layer(name)

    def _removed_layer(self, name: str) -> Builtin:
        self._recorder.runtime.passed_over += 1  # a `try` around its import may see that fail
        function = Builtin(partial(keras_1.removed_layer, name), name)
        if name == "merge":  # which is also a module of Keras 2
            for member in _MERGING_FUNCTIONS:
                function.attributes[member] = self._find_layer(member)
                function.attributes[member.capitalize()] = self._find_layer(member.capitalize())
        return function

    def _find_in_old_recurrent(self, name: str) -> Value:
        """The GRU of the oldest modules has other weights than today's, unless it is told otherwise."""
        layer_class = self._find_layer(name)
        if name != "GRU":
            return layer_class
        return Builtin(
            lambda runtime, *args, **kwargs: runtime.call(layer_class, args, {"reset_after": False} | kwargs)
        )

    def _find_activation(self, name: str) -> Value:
        find = partial(functions.find_function, self._recorder, KERAS_ACTIVATIONS)
        if name != "get":
            return find(name)

        def get(recorder: Recorder, identifier: Value) -> Value:
            if identifier is not None and not isinstance(identifier, str):
                return identifier
            if (identifier or "linear") not in KERAS_ACTIVATIONS:
                raise recorder.runtime.cannot_follow(f"cnncalc does not know the activation {identifier}")
            return find(identifier or "linear")

        return self._recorder.function(get)


def _module(name: str, find: Finder) -> Module:
    """Makes a module whose members are made when they are first read, and are the same objects from then on."""
    module = Module(name)

    def find_once(member: str) -> Value:
        value = find(member)
        if value is not MISSING:
            module.attributes[member] = value
        return value

    module.find_member = find_once
    return module


def _merge(layer_class: Class, recorder: Recorder, /, inputs: Value, *args: Value, **kwargs: Value) -> Value:
    """Stands for a function such as `layers.concatenate`, which makes a layer and calls it."""
    return recorder.runtime.call(recorder.runtime.call(layer_class, args, kwargs), [inputs])


def _compile_function(recorder: Recorder, /, func: Value = None, **options: Value) -> Value:
    """Stands for `tf.function`."""
    return applications.unchanged_by_decorator(recorder) if func is None else func
