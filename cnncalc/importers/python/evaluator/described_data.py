"""Stands for data of which `--set` gives only sizes, as `--set labels.shape=100x10` does."""

from ...variables import LENGTH, Members
from .values import Instance, Keywords, Method, Unknown, Value

# What arrays, lists and Keras's iterators say of their sizes.
_SIZE_MEMBERS = ("shape", LENGTH, "num_classes", "image_shape")
_OPERATORS = "add sub mul truediv floordiv mod pow matmul and or".split()
_OTHER_OPERATIONS = "eq ne lt le gt ge neg invert abs iter call".split()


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
