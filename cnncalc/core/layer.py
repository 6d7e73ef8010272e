"""A layer is frozen options and one pure function from input shapes to an `Outcome`.

`infer` is written in plain integer arithmetic, in the order that a textbook would use, because `explain` runs this
very code on integers that remember how they were made.
"""

import builtins
from math import prod
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, dataclass_transform

from .diagnostics import listed
from .options import REQUIRED, Axis, Option, option
from .shapes import Shape, axis_names
from .window import Reach, Window

T = TypeVar("T")


class Weights(NamedTuple):
    """A bank of `units`, each with a weight for every value of `fan_in` and `biases` biases."""

    name: str
    units: Shape
    fan_in: Shape = ()
    biases: int = 0
    buffer: bool = False

    @property
    def size(self) -> int:
        each = prod(self.fan_in) + self.biases if self.biases else prod(self.fan_in)
        return each * prod(self.units)

    def tensors(self) -> dict[str, Shape]:
        """The named weight shapes. The biases of `weight` are `bias`, and those of `x` are `x.bias`."""
        shapes = {self.name: self.units + self.fan_in}
        if self.biases:
            name = "bias" if self.name == "weight" else f"{self.name}.bias"
            shapes[name] = self.units if self.biases == 1 else (self.biases, *self.units)
        return shapes


Role = Literal["weighted", "norm", "activation", "join", "pooling", "other"]
TAKES_FOLLOWERS: tuple[Role, ...] = ("weighted", "norm", "join")  # a norm and an activation, as options
Reaches = tuple[tuple[Reach, ...], ...]
POINTWISE: Reaches = ()


class Outcome(NamedTuple):
    shape: Shape
    weights: tuple[Weights, ...] = ()
    macs: int = 0
    connections: int = 0
    # For each input, how each spatial axis is read. None for a layer that is global or rearranges positions.
    reach: Reaches | None = None
    windows: tuple[Window, ...] = ()  # of a layer with a kernel, padding spelt out
    fold: int | None = None  # see Node.fold; None keeps the inputs'
    between: int = 0  # values of the tensor between the halves of a layer that is two in one


class Kept(NamedTuple):
    """What PyTorch's autograd holds for the backward pass, for one sample."""

    inputs: bool = False
    output: bool = False
    values: int = 0  # of its own making, at the network's dtype
    indices: int = 0  # int64
    factors: bool = False  # the inputs of a plain product, each kept only if another operand needs a gradient


class Mismatch(Exception):
    """A layer's inputs do not suit it.

    The texts are templates, since a layer knows neither names nor the layout: `{layer}` is the layer, `{0}`, `{1}`
    its inputs' shapes and `{names[0]}` their names. `{shapes[0]}` is one of the further `shapes`.
    """

    def __init__(
        self,
        code: str,
        message: str,
        hint: str | None = None,
        option: str | None = None,
        shapes: tuple[Shape, ...] = (),
        fix: int | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.option = option
        self.shapes = shapes
        self.fix = fix  # a value of `option` that would suit


LAYER_TYPES: dict[str, type["Layer"]] = {}


@dataclass_transform(kw_only_default=True, frozen_default=True, eq_default=False, field_specifiers=(option,))
class _Declared:
    """Types its subclasses as frozen dataclasses, which would take twenty times as long to declare."""


class Layer(_Declared):
    """Subclass it with `type=` to add a layer to the language, or with `internal=True` too for importers alone.

    The docstring and the options become the reference. Required options come first, and the first is the main one.
    """

    type: ClassVar[str]
    internal: ClassVar[bool] = False
    options: ClassVar[dict[str, Option]] = {}
    role: ClassVar[Role] = "other"
    # `view` shares its input's memory, and `in place` may overwrite an input.
    storage: ClassVar[Literal["new", "view", "in place"]] = "new"
    # Options of the frameworks that change no figure.
    ignored: ClassVar[tuple[str, ...]] = ()
    # Options that say one thing in different ways, so that giving one replaces a default for another.
    alternatives: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, type: str | None = None, internal: bool = False) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Option)}
        declared_so_far = cls.options | own
        required = {name: value for name, value in declared_so_far.items() if value.default is REQUIRED}
        cls.options = required | declared_so_far
        for name, declared in own.items():
            setattr(cls, name, declared.default)
        if type:
            cls.type, cls.internal = type, internal
            if not internal:
                LAYER_TYPES[type] = cls

    def __init__(self, **options: Any) -> None:
        self.__dict__.update(options)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("layers are frozen")

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.settings().items())
        return f"{builtins.type(self).__name__}({options})"

    def settings(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((name, getattr(self, name), declared.default) for name, declared in self.options.items())
        return {name: value for name, value, default in values if value != default}

    def replace(self, **options: Any) -> Self:
        return builtins.type(self)(**self.__dict__ | options)

    def infer(self, *shapes: Shape) -> Outcome:
        """Raises `Mismatch`. A layer with one input overrides `apply` instead."""
        return self.apply(shapes[0])

    def apply(self, shape: Shape) -> Outcome:
        raise NotImplementedError

    def kept(self, shape: Shape, outcome: Outcome) -> Kept:
        """`shape` is the first input's."""
        return Kept(inputs=self.role in ("weighted", "norm"))

    def backward_macs(self, outcome: Outcome, learns: bool, inputs: int) -> int:
        """A product costs its MACs again for each operand that needs a gradient: the weights, and so many `inputs`."""
        return outcome.macs * (learns + inputs)


Application = tuple[Layer, *tuple[Shape, ...]]  # a layer and its inputs, which settle its outcome


def spatial_axes(shape: Shape) -> Shape:
    if len(shape) < 2:
        hint = "put it before the layer that makes the vector, or reshape the vector first"
        raise Mismatch("rank", "{layer} needs spatial axes, but {names[0]} gives a vector of {0}", hint)
    return shape[1:]


def per_axis(name: str, value: T | tuple[T, ...], rank: int) -> tuple[T, ...]:
    """One value for each of `rank` spatial axes."""
    if not isinstance(value, tuple):
        return (value,) * rank
    if len(value) != rank:
        axes = listed(axis_names(rank + 1)[1:])
        message = f"{{layer}} has {len(value)} values of {name}, but its input {{0}} has {rank}: {axes}"
        pairs = "; [[before, after], ...] pads the two ends differently" if name == "padding" else ""
        raise Mismatch("rank", message, f"give one number, or one for each spatial axis{pairs}", name)
    return value


def axis_index(axis: Axis, shape: Shape, name: str = "axis") -> int:
    if isinstance(axis, int):
        return axis % len(shape)
    names = axis_names(len(shape))
    if axis not in names:
        raise Mismatch("rank", f"{{layer}}'s input {{0}} has no {axis}", f"its axes are {listed(names)}", name)
    return names.index(axis)


def with_axis(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def check_stated(name: str, stated: int | None, actual: int, what: str) -> None:
    if stated is not None and stated != actual:
        message = f"{{layer}} expects {stated} {what}; {{names[0]}} gives {actual}"
        raise Mismatch("input-mismatch", message, f"write {name}: {actual}, or leave it out", name, fix=actual)


def check_divides(name: str, divisor: int, size: int, what: str) -> None:
    if size % divisor:
        fitting = [str(count) for count in range(1, min(size, 4096) + 1) if size % count == 0]
        near = sorted(sorted(fitting, key=lambda count: abs(int(count) - divisor))[:4], key=int)
        message = f"{{layer}} has {divisor} {name}, which do not divide its {size} {what}"
        raise Mismatch("not-divisible", message, f"{size} is divisible by {listed(near, 'or')}", name)
