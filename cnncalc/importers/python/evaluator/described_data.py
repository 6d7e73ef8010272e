"""Stands for data of which `--set` gives only sizes, as `--set labels.shape=100x10` does."""

import ast
from contextvars import ContextVar
from typing import NamedTuple

from ...variables import LENGTH, Members
from .values import Instance, Keywords, Method, PythonFunction, Unknown, Value

# For the evaluation that is about to start: the assignments whose data the sizes are not meant for.
EARLIER_DATA: ContextVar[frozenset[ast.Name]] = ContextVar("earlier_data", default=frozenset())

# What arrays, lists and Keras's iterators say of their sizes.
_SIZE_MEMBERS = ("shape", LENGTH, "num_classes", "image_shape")
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or".split()
_OTHER_OPERATIONS = "eq ne lt le gt ge neg invert abs iter call".split()


class DescribedAssignment(NamedTuple):
    """An assignment of unknown data to a variable of which `--set` gives sizes."""

    target: ast.Name
    function: PythonFunction | None  # whose variable it is
    data: Instance


def earlier_data(assignments: list[DescribedAssignment], last_serial: int) -> frozenset[ast.Name]:
    """Finds the assignments whose data is replaced before a model is finished, as by `images = images.reshape(…)`.

    The sizes can hold for only one of a variable's values. `last_serial` is that of the model's last part.
    """
    before_model = [assignment for assignment in assignments if assignment.data.serial < last_serial]
    latest = {(assignment.function, assignment.target.id): assignment.target for assignment in before_model}
    return frozenset(assignment.target for assignment in before_model).difference(latest.values())


def is_described_data(value: Value) -> bool:
    return isinstance(value, Instance) and value.is_immutable and value.cls.unknown_base is not None


def gives_only_sizes(members: Members) -> bool:
    """Whether members describe data, which the code may slice, scale and hand around, and no configuration."""
    for key, member in members.items():
        is_size = gives_only_sizes(member) if isinstance(member, Members) else key in _SIZE_MEMBERS
        if not is_size:
            return False
    return True


def data_methods(whole: Unknown) -> Keywords:
    """Makes the special methods of such data. `whole` stands for all of it.

    What is worked out from the data is unknown. The sizes are those that the code reads, so they say nothing of that.
    """

    def derive(runtime: object, data: Instance, /, *args: Value, **kwargs: Value) -> Unknown:
        return whole.but(setting=None) if "shape" in data.attributes else whole.but()

    def length(runtime: object, data: Instance) -> Value:
        shape = data.attributes.get("shape")
        if LENGTH in data.attributes:
            return data.attributes[LENGTH]
        if isinstance(shape, tuple | list) and shape:
            return shape[0]
        return whole.member(LENGTH)

    names = [*_OPERATORS, *(f"r{name}" for name in _OPERATORS), *_OTHER_OPERATIONS]
    methods = {f"__{name}__": Method(derive, name, changes_receiver=False) for name in names}
    methods[LENGTH] = Method(length, changes_receiver=False)
    return methods
