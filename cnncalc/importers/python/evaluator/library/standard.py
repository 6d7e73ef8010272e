"""The parts of the standard library with which models work out their sizes."""

import copy
import math
from collections.abc import Callable, Collection, Mapping
from functools import partial

from ..operations import get_item, items_of, known_now
from ..operators import binary
from ..parts import reachable_from
from ..runtime import Runtime
from ..values import (
    MISSING,
    Builtin,
    Class,
    Instance,
    Keywords,
    Method,
    Module,
    Undecided,
    Unknown,
    Value,
    table_functions,
)
from . import records
from .builtins import exit_program, is_instance_of
from .iterators import itertools_members
from .options import argparse_members
from .paths import os_members, os_path_members, pathlib_members
from .types import plain_function

# Libraries that never change a model that they are given. What they return is unknown.
DATA_LIBRARIES = frozenset(
    "IPython PIL __future__ albumentations comet_ml csv cv2 datetime gc glob google gzip h5py imageio io joblib json "
    "kagglehub librosa logging loguru matplotlib mlflow mpl_toolkits neptune nibabel numpy os pandas pathlib pickle "
    "plotly pprint pylab random re requests scipy seaborn shutil skimage sklearn string subprocess sys tarfile "
    "tempfile tensorboard tensorboardX time timeit tqdm traceback urllib wandb warnings yaml zipfile "
    "ann_visualizer coremltools imutils keras_flops livelossplot shap tensorflow_datasets tensorflowjs tf2onnx "
    "visualkeras gym gymnasium".split()
)
_MATH = "ceil floor sqrt log log2 log10 exp pow gcd fabs trunc sin cos tan tanh isclose isnan isinf isqrt radians"
_SEQUENCE_TYPES = frozenset({"list", "tuple", "str", "range"})
_ABSTRACT_TYPES = {
    "Sequence": _SEQUENCE_TYPES,
    "Iterable": _SEQUENCE_TYPES | {"dict", "set", "frozenset", "DictView", "PythonIterator"},
    "Mapping": {"dict"},
    "Callable": {"PythonFunction", "Builtin", "BoundMethod", "type"},
    "List": {"list"},
    "Tuple": {"tuple"},
    "Dict": {"dict"},
}


def _unchanged(runtime: Runtime, value: Value, /, *args: Value, **kwargs: Value) -> Value:
    return value


def _decorator_without_effect(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Builtin:
    return Builtin(_unchanged)


def _abstract_classes(types: Mapping[str, Collection[str]]) -> Keywords:
    classes = {name: Class(name) for name in types}
    for name, cls in classes.items():
        cls.virtual_subclasses = frozenset(types[name])
    return classes


def _product(runtime: Runtime, items: Value, *, start: Value = 1) -> Value:
    return _reduce(runtime, Builtin(partial(_operator, "mul"), "mul"), items, start)


def _operator(name: str, runtime: Runtime, left: Value, right: Value) -> Value:
    return binary(runtime, name, left, right)


def _reduce(runtime: Runtime, function: Value, iterable: Value, initial: Value = MISSING) -> Value:
    items = items_of(runtime, iterable)
    result = items.pop(0) if initial is MISSING else initial
    for item in items:
        result = runtime.call(function, (result, item))
    return result


def _partial_class() -> Class:
    def create(runtime: Runtime, bound: Instance, function: Value, /, *args: Value, **kwargs: Value) -> None:
        if isinstance(function, Instance) and function.cls is bound.cls:  # Python makes one of the two
            inner = function.attributes
            function = inner["func"]
            args = (*inner["args"], *args)
            kwargs = inner["keywords"] | kwargs
        bound.attributes.update(func=function, args=args, keywords=kwargs)

    def call(runtime: Runtime, bound: Instance, /, *args: Value, **kwargs: Value) -> Value:
        stored = bound.attributes
        return runtime.call(stored["func"], (*stored["args"], *args), stored["keywords"] | kwargs)

    return Class("partial", attributes={"__init__": Method(create), "__call__": Method(call)})


def _shallow_copy(runtime: Runtime, value: Value) -> Value:
    if isinstance(known_now(runtime, value), list | dict | set):
        runtime.spend(len(value))
        return value.copy()
    if not isinstance(value, Instance):
        return value
    if value.state is not None:
        raise runtime.cannot_follow("cnncalc does not follow a shallow copy of a library's object")
    duplicate = Instance(value.cls, at=value.at)
    duplicate.attributes.update(value.attributes)
    return duplicate


def _deep_copy(runtime: Runtime, value: Value) -> Value:
    """Copies containers and instances. An instance's `state` is copied by `copy.deepcopy`, which it can steer."""
    parts = reachable_from([value])
    runtime.spend(len(parts))
    for part in parts:
        if not isinstance(part, Unknown):
            known_now(runtime, part)
    return copy.deepcopy(value)


def _math(runtime: Runtime) -> Keywords:
    functions = {name: plain_function(getattr(math, name)) for name in _MATH.split()}
    return {**functions, **table_functions(prod=_product), "pi": math.pi, "e": math.e, "inf": math.inf}


def _numpy(runtime: Runtime) -> Keywords:
    # A file without NumPy does not pay for the imports.
    from .array_makers import maker_members
    from .numpy_functions import numpy_members

    return numpy_members() | maker_members()


def _numpy_random(runtime: Runtime) -> Keywords:
    from .array_makers import random_members

    return random_members()


def _enum(runtime: Runtime) -> Keywords:
    from .enums import enum_members

    return enum_members(runtime)


def _function_type() -> Value:
    return _abstract_classes({"FunctionType": {"PythonFunction"}})["FunctionType"]


def _inspect(runtime: Runtime) -> Keywords:
    return table_functions(isfunction=lambda runtime, value: is_instance_of(runtime, value, _function_type()))


def _functools(runtime: Runtime) -> Keywords:
    return {"partial": _partial_class(), **table_functions(reduce=_reduce, wraps=_decorator_without_effect)}


def _collections(runtime: Runtime) -> Keywords:
    abstract = _abstract_classes(_ABSTRACT_TYPES)
    return {"OrderedDict": runtime.types[dict], **table_functions(namedtuple=records.namedtuple), **abstract}


def _typing(runtime: Runtime) -> Keywords:
    return {
        **_abstract_classes(_ABSTRACT_TYPES),
        **table_functions(cast=lambda runtime, cls, value: value, overload=_unchanged, final=_unchanged),
        "NamedTuple": records.named_tuple_class(runtime),
        "Generic": Class("Generic"),
        "TYPE_CHECKING": False,
    }


def _operators(runtime: Runtime) -> Keywords:
    names = ("add", "sub", "mul", "floordiv", "truediv")
    arithmetic = {name: partial(_operator, name) for name in names}
    return table_functions(getitem=get_item, itemgetter=_item_getter, **arithmetic)


def _item_getter(runtime: Runtime, key: Value) -> Builtin:
    return Builtin(lambda runtime, container: get_item(runtime, container, key), "itemgetter")


def _other_module(runtime: Runtime) -> Unknown:
    return runtime.unknown("it depends on which modules are loaded", is_data=True)


def _loaded_module(runtime: Runtime, modules: Instance, name: str, default: Value = None) -> Value:
    return runtime.process.file_modules.get(name) or _other_module(runtime)


def _system(runtime: Runtime) -> Keywords:
    runtime.process.system_attributes = {"path": runtime.process.search_path, **table_functions(exit=exit_program)}
    lookups = {name: Method(_loaded_module, name) for name in ("__getitem__", "get")}
    lookups["__contains__"] = Method(lambda runtime, modules, name: _other_module(runtime), "__contains__")
    runtime.process.system_attributes["modules"] = Instance(Class("dict", attributes=lookups, unlisted=None))
    return runtime.process.system_attributes


def _suppress(runtime: Runtime, /, *args: Value) -> None:
    raise Undecided(runtime.unknown("cnncalc does not follow contextlib.suppress()"))


def _objects_in(value: Value) -> tuple[Value, ...]:
    return tuple(part for part in reachable_from([value]) if isinstance(part, Instance))


def _random(runtime: Runtime) -> Keywords:
    """Gives the functions that pick items, through which the code may go on to change them."""

    def pick(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
        runtime.passed_over += 1
        return runtime.unknown("it is picked at random", is_data=True, aliases=_objects_in([args, kwargs]))

    return table_functions(choice=pick, choices=pick, sample=pick)


def _alphabets(runtime: Runtime) -> Keywords:
    import string  # most scripts do not pay for the import

    names = "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits octdigits printable punctuation whitespace"
    return {name: getattr(string, name) for name in names.split()}


def _progress_bars(runtime: Runtime) -> Keywords:
    def progress_bar(runtime: Runtime, iterable: Value = None, /, *args: Value, **kwargs: Value) -> Value:
        return runtime.unknown("it comes from a progress bar", is_data=True, aliases=_objects_in(iterable))

    return table_functions(tqdm=progress_bar)


_MODULES: dict[str, Callable[[Runtime], Keywords]] = {
    "six.moves": lambda runtime: dict.fromkeys(("range", "xrange"), runtime.types[range]),
    "abc": lambda runtime: {"ABC": Class("ABC"), **table_functions(abstractmethod=_unchanged)},
    "argparse": lambda runtime: argparse_members(),
    "collections": _collections,
    "collections.abc": lambda runtime: _abstract_classes(_ABSTRACT_TYPES),
    "contextlib": lambda runtime: table_functions(suppress=_suppress),
    "copy": lambda runtime: table_functions(copy=_shallow_copy, deepcopy=_deep_copy),
    "dataclasses": lambda runtime: table_functions(
        dataclass=records.dataclass,
        field=records.field,
        replace=records.replace,
        asdict=records.as_dict,
    ),
    "enum": _enum,
    "functools": _functools,
    "inspect": _inspect,
    "itertools": itertools_members,
    "math": _math,
    "numbers": lambda runtime: _abstract_classes({"Number": {"int", "float"}, "Integral": {"int"}}),
    "numpy": _numpy,
    "numpy.random": _numpy_random,
    "os": os_members,
    "os.path": os_path_members,
    "pathlib": pathlib_members,
    "operator": _operators,
    "random": _random,
    "string": _alphabets,
    "sys": _system,
    **dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.autonotebook", "tqdm.notebook"), _progress_bars),
    "types": lambda runtime: {
        "SimpleNamespace": records.namespace_class("SimpleNamespace"),
        "FunctionType": _function_type(),
    },
    "typing": _typing,
}


def standard_module(runtime: Runtime, name: str) -> Module | None:
    """Makes the stand-in for a module, if there is one."""
    if name not in _MODULES:
        return None
    return Module(name, _MODULES[name](runtime), is_data=name.partition(".")[0] in (*DATA_LIBRARIES, "typing"))
