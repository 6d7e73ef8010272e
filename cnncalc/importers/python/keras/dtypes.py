"""The data types of tensors, which are strings in Keras 3 and objects in TensorFlow."""

from ..evaluator.runtime import Runtime
from ..evaluator.values import Class, Instance, WithAttributes


class DataType(str, WithAttributes):
    """The name of a data type, with the attributes of TensorFlow's `DType`."""


def make_dtype(runtime: Runtime, name: str) -> DataType:
    dtype = DataType(name)
    dtype.instance = Instance(Class("DType", [runtime.types[str]], unlisted=None))
    dtype.instance.attributes.update(name=name, base_dtype=dtype, is_floating="float" in name)
    return dtype
