"""A layer is frozen options and one pure function from input shapes to an `Outcome`.

`infer` is written in plain integer arithmetic, in the order that a textbook would use, because `explain` runs this
very code on integers that remember how they were made.
"""

import builtins
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, dataclass_transform

from .codes import Code
from .errors import ShapeError
from .messages import listed
from .options import REQUIRED, Axis, Option, option
from .shapes import Shape, axis_names
from .weights import WeightShape
from .window import AxisMap, Window

T = TypeVar("T")


Role = Literal["weighted", "norm", "activation", "join", "pooling", "other"]
TAKES_NORM_AND_ACTIVATION: tuple[Role, ...] = ("weighted", "norm", "join")  # a norm and an activation, as options
AxisMaps = tuple[tuple[AxisMap, ...], ...]
POINTWISE: AxisMaps = ()


class Outcome(NamedTuple):
    shape: Shape
    weight_shapes: tuple[WeightShape, ...] = ()
    macs: int = 0
    connections: int = 0
    # For each input, how each spatial axis is read. None for a layer that is global or rearranges positions.
    axis_maps: AxisMaps | None = None
    windows: tuple[Window, ...] = ()  # of a layer with a kernel, padding spelt out
    batch_multiplier: int | None = None  # see Node.batch_multiplier; None keeps the inputs'
    intermediate_size: int = 0  # values of the tensor between the halves of a layer that is two in one


class SavedForBackward(NamedTuple):
    """What PyTorch's autograd holds for the backward pass, for one sample."""

    inputs: bool = False
    output: bool = False
    values: int = 0  # of its own making, at the network's dtype
    indices: int = 0  # int64
    factors: bool = False  # the inputs of a plain product, each kept only if another operand needs a gradient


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
        """Raises `ShapeError`. A layer with one input overrides `apply` instead."""
        return self.apply(shapes[0])

    def apply(self, shape: Shape) -> Outcome:
        raise NotImplementedError

    def saved_for_backward(self, shape: Shape, outcome: Outcome) -> SavedForBackward:
        """`shape` is the first input's."""
        return SavedForBackward(inputs=self.role in ("weighted", "norm"))

    def backward_macs(self, outcome: Outcome, learns: bool, inputs: int) -> int:
        """A product costs its MACs again for each operand that needs a gradient: the weights, and so many `inputs`."""
        return outcome.macs * (learns + inputs)


LayerAndShapes = tuple[Layer, *tuple[Shape, ...]]  # a layer and its inputs, which settle its outcome


def spatial_axes(shape: Shape) -> Shape:
    if len(shape) < 2:
        hint = "put it before the layer that makes the vector, or reshape the vector first"
        raise ShapeError(Code.RANK, "{layer} needs spatial axes, but {names[0]} gives a vector of {0}", hint)
    return shape[1:]


def per_axis(name: str, value: T | tuple[T, ...], rank: int) -> tuple[T, ...]:
    """One value for each of `rank` spatial axes."""
    if not isinstance(value, tuple):
        return (value,) * rank
    if len(value) != rank:
        axes = listed(axis_names(rank + 1)[1:])
        message = f"{{layer}} has {len(value)} values of {name}, but its input {{0}} has {rank}: {axes}"
        pairs = "; [[before, after], ...] pads the two ends differently" if name == "padding" else ""
        raise ShapeError(Code.RANK, message, f"give one number, or one for each spatial axis{pairs}", name)
    return value


def axis_index(axis: Axis, shape: Shape, name: str = "axis") -> int:
    if isinstance(axis, int):
        return axis % len(shape)
    names = axis_names(len(shape))
    if axis not in names:
        raise ShapeError(Code.RANK, f"{{layer}}'s input {{0}} has no {axis}", f"its axes are {listed(names)}", name)
    return names.index(axis)


def check_stated(name: str, stated: int | None, actual: int, what: str) -> None:
    if stated is not None and stated != actual:
        message = f"{{layer}} expects {stated} {what}; {{names[0]}} gives {actual}"
        raise ShapeError(
            Code.INPUT_MISMATCH, message, f"write {name}: {actual}, or leave it out", name, right_value=actual
        )


def check_divides(name: str, divisor: int, size: int, what: str) -> None:
    if size % divisor:
        fitting = [str(count) for count in range(1, min(size, 4096) + 1) if size % count == 0]
        near = sorted(sorted(fitting, key=lambda count: abs(int(count) - divisor))[:4], key=int)
        message = f"{{layer}} has {divisor} {name}, which do not divide its {size} {what}"
        raise ShapeError(Code.NOT_DIVISIBLE, message, f"{size} is divisible by {listed(near, 'or')}", name)
