"""The parts of the standard library, and of NumPy, with which models work out their sizes."""

import copy
import itertools
import math
from collections.abc import Callable, Collection, Mapping
from functools import partial

from ..operations import binary, check_length, get_item, items_of, known_now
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
    known,
    reachable_from,
)
from . import records
from .builtins import exit_program, iterator_over
from .options import argparse_members
from .types import plain_function

# Libraries that never change a model that they are given. What they return is unknown.
DATA_LIBRARIES = frozenset(
    "IPython PIL __future__ albumentations comet_ml csv cv2 datetime gc glob google gzip h5py imageio io joblib json "
    "kagglehub librosa logging loguru matplotlib mlflow mpl_toolkits neptune nibabel numpy os pandas pathlib pickle "
    "plotly pprint pylab random re requests scipy seaborn shutil skimage sklearn string subprocess sys tarfile "
    "tempfile tensorboard tensorboardX time timeit tqdm traceback urllib wandb warnings yaml zipfile "
    "ann_visualizer coremltools imutils livelossplot shap tensorflow_datasets tensorflowjs tf2onnx visualkeras".split()
)
_MATH = "ceil floor sqrt log log2 log10 exp pow gcd fabs trunc sin cos tan tanh isclose isnan isinf isqrt radians pi"
_SEQUENCE_TYPES = frozenset({"list", "tuple", "str", "range"})
_ABSTRACT_TYPES = {
    "Sequence": _SEQUENCE_TYPES,
    "Iterable": _SEQUENCE_TYPES | {"dict", "set", "Iterator"},
    "Mapping": {"dict"},
    "Callable": {"Function", "Builtin", "BoundMethod", "type"},
    "List": {"list"},
    "Tuple": {"tuple"},
    "Dict": {"dict"},
}


def _builtins(**functions: Callable[..., Value]) -> Keywords:
    return {name: Builtin(function, name) for name, function in functions.items()}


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


def _repeat(runtime: Runtime, value: Value, times: int) -> Value:
    check_length(runtime, times)
    return iterator_over([value] * times)


def _chain(runtime: Runtime, *iterables: Value) -> Value:
    items: list[Value] = []
    for iterable in iterables:
        items += items_of(runtime, iterable)
        check_length(runtime, len(items))
    return iterator_over(items)


def _cartesian_product(runtime: Runtime, *iterables: Value) -> Value:
    columns = [items_of(runtime, iterable) for iterable in iterables]
    check_length(runtime, math.prod(map(len, columns)))
    return iterator_over(list(itertools.product(*columns)))


def _accumulate(runtime: Runtime, iterable: Value) -> Value:
    return iterator_over(list(itertools.accumulate(items_of(runtime, iterable), partial(binary, runtime, "add"))))


def _math(runtime: Runtime) -> Keywords:
    functions = {name: plain_function(getattr(math, name)) for name in _MATH.split() if name != "pi"}
    return {**functions, **_builtins(prod=_product), "pi": math.pi, "e": math.e, "inf": math.inf}


def _numpy(runtime: Runtime) -> Keywords:
    """Gives the functions of single numbers. Arrays are unknown."""

    def of_number(function: Callable[[float], float]) -> Builtin:
        def call(runtime: Runtime, number: Value, /, *args: Value, **kwargs: Value) -> Value:
            if args or kwargs or not isinstance(number, int | float):
                return _array(runtime, number)
            return float(function(number))

        return Builtin(call, function.__name__)

    def product(runtime: Runtime, items: Value, /, *args: Value, **kwargs: Value) -> Value:
        if isinstance(items, int):
            return items
        if args or kwargs or isinstance(items, Unknown):
            return _array(runtime, items)
        numbers = known(items_of(runtime, items))
        if not all(isinstance(number, int | float) for number in numbers):
            return _array(runtime, items)
        return _product(runtime, numbers)

    functions = (math.ceil, math.floor, math.sqrt, math.log, math.log2, math.exp, round)
    members: Keywords = {function.__name__: of_number(function) for function in functions}
    members |= _builtins(array=_array_of_objects, asarray=_array_of_objects)
    return {**members, **_builtins(prod=product, product=product), "pi": math.pi, "inf": math.inf, "newaxis": None}


def _array(runtime: Runtime, value: Value) -> Unknown:
    if isinstance(value, Unknown):
        return value
    return runtime.unknown("cnncalc does not work out NumPy arrays", is_data=True)


def _array_of_objects(runtime: Runtime, items: Value, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for `numpy.array`, through which the code may go on to change the objects in a list."""
    runtime.passed_over += 1
    aliases = _objects_in(items) if isinstance(items, list | tuple) else ()
    return runtime.unknown("it comes from numpy.array(), which is not run", is_data=True, aliases=aliases)


def _functools(runtime: Runtime) -> Keywords:
    return {"partial": _partial_class(), **_builtins(reduce=_reduce, wraps=_decorator_without_effect)}


def _itertools(runtime: Runtime) -> Keywords:
    members = _builtins(repeat=_repeat, chain=_chain, product=_cartesian_product, accumulate=_accumulate)
    members["chain"].attributes = _builtins(
        from_iterable=lambda runtime, rows: _chain(runtime, *items_of(runtime, rows))
    )
    return members


def _collections(runtime: Runtime) -> Keywords:
    abstract = _abstract_classes(_ABSTRACT_TYPES)
    return {"OrderedDict": runtime.types[dict], **_builtins(namedtuple=records.namedtuple), **abstract}


def _typing(runtime: Runtime) -> Keywords:
    return {
        **_abstract_classes(_ABSTRACT_TYPES),
        **_builtins(cast=lambda runtime, cls, value: value, overload=_unchanged, final=_unchanged),
        "NamedTuple": records.named_tuple_class(runtime),
        "Generic": Class("Generic"),
        "TYPE_CHECKING": False,
    }


def _operators(runtime: Runtime) -> Keywords:
    names = ("add", "sub", "mul", "floordiv", "truediv")
    return _builtins(getitem=get_item, **{name: partial(_operator, name) for name in names})


def _other_module(runtime: Runtime) -> Unknown:
    return runtime.unknown("it depends on which modules are loaded", is_data=True)


def _loaded_module(runtime: Runtime, modules: Instance, name: str, default: Value = None) -> Value:
    return runtime.file_modules.get(name) or _other_module(runtime)


def _system(runtime: Runtime) -> Keywords:
    runtime.system_attributes = _builtins(exit=exit_program)
    lookups = {name: Method(_loaded_module, name) for name in ("__getitem__", "get")}
    lookups["__contains__"] = Method(lambda runtime, modules, name: _other_module(runtime), "__contains__")
    runtime.system_attributes["modules"] = Instance(Class("dict", attributes=lookups, unlisted=None))
    return runtime.system_attributes


def _suppress(runtime: Runtime, /, *args: Value) -> None:
    raise Undecided(runtime.unknown("cnncalc does not follow contextlib.suppress()"))


def _objects_in(value: Value) -> tuple[Value, ...]:
    return tuple(part for part in reachable_from([value]) if isinstance(part, Instance))


def _random(runtime: Runtime) -> Keywords:
    """Gives the functions that pick items, through which the code may go on to change them."""

    def pick(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Value:
        runtime.passed_over += 1
        return runtime.unknown("it is picked at random", is_data=True, aliases=_objects_in([args, kwargs]))

    return _builtins(choice=pick, choices=pick, sample=pick)


def _progress_bars(runtime: Runtime) -> Keywords:
    def progress_bar(runtime: Runtime, iterable: Value = None, /, *args: Value, **kwargs: Value) -> Value:
        return runtime.unknown("it comes from a progress bar", is_data=True, aliases=_objects_in(iterable))

    return _builtins(tqdm=progress_bar)


_MODULES: dict[str, Callable[[Runtime], Keywords]] = {
    "abc": lambda runtime: {"ABC": Class("ABC"), **_builtins(abstractmethod=_unchanged)},
    "argparse": lambda runtime: argparse_members(),
    "collections": _collections,
    "collections.abc": lambda runtime: _abstract_classes(_ABSTRACT_TYPES),
    "contextlib": lambda runtime: _builtins(suppress=_suppress),
    "copy": lambda runtime: _builtins(copy=_shallow_copy, deepcopy=_deep_copy),
    "dataclasses": lambda runtime: _builtins(dataclass=records.dataclass, field=records.field),
    "functools": _functools,
    "itertools": _itertools,
    "math": _math,
    "numbers": lambda runtime: _abstract_classes({"Number": {"int", "float"}, "Integral": {"int"}}),
    "numpy": _numpy,
    "operator": _operators,
    "random": _random,
    "sys": _system,
    **dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.autonotebook", "tqdm.notebook"), _progress_bars),
    "types": lambda runtime: {"SimpleNamespace": records.namespace_class("SimpleNamespace")},
    "typing": _typing,
}


def standard_module(runtime: Runtime, name: str) -> Module | None:
    """Makes the stand-in for a module, if there is one."""
    if name not in _MODULES:
        return None
    return Module(name, _MODULES[name](runtime), is_data=name.partition(".")[0] in (*DATA_LIBRARIES, "typing"))
