"""NumPy's arrays: short lists of numbers, with which models work out their widths, and data of a known shape."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ..operations import apply_real, get_item, items_of
from ..operators import binary
from ..parts import reachable_from
from ..runtime import Runtime
from ..values import Builtin, Class, Instance, Keywords, Method, Property, Raised, Unknown, Value

_OPERATORS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_NOT_WORKED_OUT = (
    "eq ne lt le gt ge bool int float abs pos invert and rand or ror xor rxor lshift rshift matmul rmatmul"
).split()
_CONVERSIONS: dict[str, Callable[[float], float]] = {
    **dict.fromkeys(("int", "int32", "int64"), int),
    **dict.fromkeys(("float", "float64"), float),
}
_DTYPE_NAMES = {
    **{name: name for name in ("float16", "float32", "float64", "int32", "int64", "uint8", "bool")},
    "float": "float64",
    "int": "int64",
}
_THE_REST = -1  # in a new shape


class NumPyArray(Instance):
    """An array whose shape is known. `numbers` are its values, if it has one axis and they are known too."""

    def __init__(
        self,
        shape: Sequence[int],
        numbers: list[float] | None = None,
        classes: int | None = None,
        dtype: str | None = None,
    ) -> None:
        super().__init__(Class("ndarray", attributes=dict(_MEMBERS)))
        self.shape = tuple(shape)
        self.numbers = numbers
        self.classes = classes  # how many there are, if it holds all the labels of a data set
        self.dtype = dtype  # None if it is not known
        self.is_immutable = numbers is None  # code that is not followed leaves the shape of data as it is

    def __deepcopy__(self, memo: dict[int, Value]) -> "NumPyArray":
        return NumPyArray(self.shape, self.numbers, self.classes, self.dtype)


def array_of(numbers: Sequence[float]) -> NumPyArray:
    """Makes an array, whose numbers are all floats if one is."""
    if any(isinstance(number, float) for number in numbers):
        return NumPyArray([len(numbers)], [float(number) for number in numbers], dtype="float64")
    return NumPyArray([len(numbers)], list(numbers), dtype="int64" if numbers else "float64")


def dtype_name(dtype: Value) -> str | None:
    """Gives NumPy's name for a dtype such as `np.float32`, `"float32"` or `float`. None for any that is not listed."""
    name = dtype.name if isinstance(dtype, Class | Builtin) else dtype
    return _DTYPE_NAMES.get(name) if isinstance(name, str) else None


def is_number(value: Value) -> bool:
    return value.__class__ in (int, float)


def from_numpy(runtime: Runtime, value: Value) -> Value:
    """Passes on a result. An integer is Python's here, so it is noted that this one stands for one of NumPy's."""
    if type(value) is int:
        runtime.numpy_integers.add(value)
    return value


def numbers_of(runtime: Runtime, value: Value) -> list[float] | None:
    """Gives the numbers of an array or of a flat sequence, or None."""
    value = runtime.changes.current(value)
    if isinstance(value, Instance) and value.cls.name == "Size":  # PyTorch's, which is a tuple
        value = items_of(runtime, value)
    if isinstance(value, range):
        value = items_of(runtime, value)
    if isinstance(value, NumPyArray):
        value = value.numbers
    if not isinstance(value, list | tuple):
        return None
    runtime.spend(len(value))
    return list(value) if all(map(is_number, value)) else None


def unknown_array(runtime: Runtime, /, *args: Value, **kwargs: Value) -> Unknown:
    """Stands for a result that is not worked out. The code may go on to change, through it, what it was made from."""
    runtime.passed_over += 1
    parts = reachable_from([args, kwargs])
    aliases = tuple(part for part in parts if isinstance(part, Instance))
    for argument in args:
        if isinstance(argument, Unknown):
            return argument.but(aliases=aliases, path="")
    items = [item for argument in args if isinstance(argument, list | tuple) for item in argument]
    for item in items:
        if isinstance(item, Unknown):
            return runtime.unknown(item.cause, is_data=True, aliases=aliases).but(at=item.at, setting=item.setting)
    return runtime.unknown("cnncalc does not work out this NumPy array", is_data=True, aliases=aliases)


def map_numbers(function: Callable[[float], float], runtime: Runtime, value: Value) -> Value:
    """Applies a function to a number, or to each number of an array."""
    numbers = [value] if is_number(value) else numbers_of(runtime, value)
    if numbers is None:
        if isinstance(value, NumPyArray):
            return NumPyArray(value.shape, dtype=_dtype_after(function, value.dtype))
        return unknown_array(runtime, value)
    try:
        results = [function(number) for number in numbers]
    except (ValueError, ArithmeticError):  # where NumPy gives NaN or infinity
        return unknown_array(runtime)
    return results[0] if is_number(value) else array_of(results)


def _dtype_after(function: Callable[[float], float], dtype: str | None) -> str | None:
    """Gives the dtype of a function's results where that is float64. NumPy's versions differ on narrower ones."""
    if dtype not in ("int64", "float64"):
        return None
    try:
        sample = function(1 if dtype == "int64" else 1.0)
    except (ValueError, ArithmeticError, Raised):
        return None
    return "float64" if isinstance(sample, float) else None


def convert(runtime: Runtime, value: Value, dtype: Value) -> Value:
    """Stands for `astype`. The numbers are lost in a type that may round them or be too small for them."""
    name = dtype.name if isinstance(dtype, Class | Builtin) else dtype
    if isinstance(name, str) and name in _CONVERSIONS and (is_number(value) or numbers_of(runtime, value) is not None):
        converted = map_numbers(_CONVERSIONS[name], runtime, value)
        if isinstance(converted, NumPyArray):
            converted.dtype = dtype_name(dtype)
        return converted
    if isinstance(value, NumPyArray):
        return NumPyArray(value.shape, classes=value.classes, dtype=dtype_name(dtype))
    return unknown_array(runtime, value)


def combine(function: Callable[[float, float], Value], runtime: Runtime, left: Value, right: Value) -> Value:
    """Applies a function of two numbers, where either may be an array."""
    if is_number(left):
        return map_numbers(partial(function, left), runtime, right)
    if is_number(right):
        return map_numbers(lambda number: function(number, right), runtime, left)
    left_numbers = numbers_of(runtime, left)
    right_numbers = numbers_of(runtime, right)
    if left_numbers is None or right_numbers is None or len(left_numbers) != len(right_numbers):
        return unknown_array(runtime, *[operand for operand in (left, right) if isinstance(operand, Unknown)])
    return array_of(list(map(function, left_numbers, right_numbers)))


def apply_operator(name: str, runtime: Runtime, left: Value, right: Value) -> Value:
    return combine(partial(binary, runtime, name), runtime, left, right)


def _apply_reflected(name: str, runtime: Runtime, right: Value, left: Value) -> Value:
    return apply_operator(name, runtime, left, right)


def _apply_in_place(name: str, runtime: Runtime, array: NumPyArray, other: Value) -> Value:
    """Gives the result as a new array, and gives up the old one, which other variables may hold."""
    result = apply_operator(name, runtime, array, other)
    _forget_values(runtime, array)
    return NumPyArray(array.shape) if isinstance(result, Unknown) else result


def _forget_values(runtime: Runtime, array: NumPyArray, /, *args: Value) -> None:
    array.classes = None
    runtime.changes.doubt_all([array], runtime.unknown("cnncalc does not follow a change to a NumPy array"))


def _view(array: NumPyArray, view: NumPyArray) -> NumPyArray:
    """Ties two arrays that share memory, so that both are put in doubt together."""
    if not array.is_immutable:
        array.attributes[f"view {view.serial}"] = view
        view.attributes["base"] = array
    return view


def _get_item(runtime: Runtime, array: NumPyArray, key: Value) -> Value:
    if array.numbers is not None and isinstance(key, int | slice):
        result = get_item(runtime, array.numbers, key)
        return _view(array, array_of(result)) if isinstance(key, slice) else from_numpy(runtime, result)
    shape = _indexed_shape(runtime, array.shape, list(key) if isinstance(key, tuple) else [key])
    return _view(array, NumPyArray(shape, dtype=array.dtype)) if shape else unknown_array(runtime, array)


def _indexed_shape(runtime: Runtime, shape: Sequence[int], keys: list[Value]) -> list[int] | None:
    """Gives the shape that whole numbers, slices, None and `...` pick. None for any other index."""
    sizes = list(shape)
    result: list[int] = []
    for position, key in enumerate(keys):
        if key is None:
            result.append(1)
        elif key is ...:
            later_indexes = [later for later in keys[position + 1 :] if later is not None]
            kept = len(sizes) - len(later_indexes)
            result += sizes[:kept]
            del sizes[:kept]
        elif type(key) is int and sizes:
            del sizes[0]
        elif isinstance(key, slice) and sizes and _is_known_slice(key):
            result.append(len(apply_real(runtime, range(sizes.pop(0)).__getitem__, key)))
        else:
            return None
    return result + sizes


def _is_known_slice(key: slice) -> bool:
    return all(bound is None or type(bound) is int for bound in (key.start, key.stop, key.step))


def reshape(runtime: Runtime, array: Value, /, *sizes: Value, **options: Value) -> Value:
    shape = numbers_of(runtime, sizes if not sizes or is_number(sizes[0]) else sizes[0])
    if not isinstance(array, NumPyArray) or not shape or options or 0 in shape:
        return unknown_array(runtime, array)
    count = math.prod(array.shape)
    rest = count // abs(math.prod(shape))
    new_shape = [int(rest if size == _THE_REST else size) for size in shape]
    if math.prod(new_shape) != count or min(new_shape) < 0:
        return unknown_array(runtime, array)
    return _view(array, NumPyArray(new_shape, classes=array.classes, dtype=array.dtype))


def reduce(
    function: Callable[[list[float]], float], runtime: Runtime, values: Value, /, *args: Value, **options: Value
) -> Value:
    """Stands for a function such as `sum`, of all of an array's numbers."""
    numbers = [values] if is_number(values) else numbers_of(runtime, values)
    if not numbers or args or options:
        return unknown_array(runtime, values).but(aliases=())
    return from_numpy(runtime, apply_real(runtime, function, numbers))


def _to_list(runtime: Runtime, array: NumPyArray) -> Value:
    return unknown_array(runtime) if array.numbers is None else list(array.numbers)


def _iterate(runtime: Runtime, array: NumPyArray) -> Value:
    if array.numbers is None:
        return unknown_array(runtime)
    return [from_numpy(runtime, number) for number in array.numbers]


def _unlisted(runtime: Runtime, array: NumPyArray, name: str) -> Unknown:
    if name == "resize":
        _forget_shape(runtime, array)
    return unknown_array(runtime, array)


def _members() -> Keywords:
    methods: dict[str, Callable[..., Value]] = {
        "__len__": lambda runtime, array: array.shape[0],
        "__iter__": _iterate,
        "__getitem__": _get_item,
        "__setitem__": _forget_values,
        "__neg__": lambda runtime, array: apply_operator("mul", runtime, array, -1),
        "__getattr__": _unlisted,
        "tolist": _to_list,
        "astype": lambda runtime, array, dtype, **options: convert(runtime, array, dtype),
        "copy": lambda runtime, array: NumPyArray(array.shape, array.numbers, array.classes, array.dtype),
        "flatten": lambda runtime, array: NumPyArray([math.prod(array.shape)], dtype=array.dtype),
        "reshape": reshape,
        **{name: partial(reduce, function) for name, function in REDUCTIONS.items()},
        **{f"__{name}__": partial(apply_operator, name) for name in _OPERATORS},
        **{f"__r{name}__": partial(_apply_reflected, name) for name in _OPERATORS},
        **{f"__i{name}__": partial(_apply_in_place, name) for name in _OPERATORS},
        **{f"__{name}__": lambda runtime, *operands: unknown_array(runtime) for name in _NOT_WORKED_OUT},
    }
    getters: dict[str, Callable[..., Value]] = {
        "shape": lambda runtime, array: array.shape,
        "ndim": lambda runtime, array: len(array.shape),
        "size": lambda runtime, array: math.prod(array.shape),
    }
    members: Keywords = {name: Method(method, name, changes_receiver=False) for name, method in methods.items()}
    return members | {name: Property(Builtin(getter, name), Method(_forget_shape)) for name, getter in getters.items()}


def _forget_shape(runtime: Runtime, array: NumPyArray, /, *args: Value) -> None:
    array.is_immutable = False
    _forget_values(runtime, array)


REDUCTIONS: dict[str, Callable[[list[float]], float]] = {"sum": sum, "prod": math.prod, "max": max, "min": min}
_MEMBERS = _members()
