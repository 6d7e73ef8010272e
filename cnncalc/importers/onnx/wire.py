"""Copies an ONNX file's protobuf messages without the weights, which any library's loader would hold in memory.

A message is a series of fields. Each has a tag, which gives its number and wire type, and then a value.
"""

import os
from typing import BinaryIO

from ...core import limits
from .schema import MESSAGES

LARGEST_KEPT_BYTES = 16 * 1024  # a tensor of up to this size keeps its values, since it may be a shape or a scale

_VARINT = 0
_FIXED_64 = 1
_LENGTH_PREFIXED = 2
_FIXED_32 = 5
_FIXED_SIZES = {_FIXED_64: 8, _FIXED_32: 4}
_WIRE_TYPE_COUNT = 8

# A varint has seven bits of its number in each byte, lowest first. The eighth bit says that more bytes follow.
_DIGIT_BITS = 7
_MORE_FOLLOWS = 1 << _DIGIT_BITS
_LONGEST_VARINT = 10

_VALUE_FIELDS = ("float_data", "int32_data", "int64_data", "raw_data", "double_data", "uint64_data")
_VALUE_FIELD_NUMBERS = {MESSAGES["TensorProto"][name].number for name in _VALUE_FIELDS}


class DamagedFile(Exception):
    """The bytes are not an ONNX model. Its text says why."""


def without_weights(stream: BinaryIO) -> bytes:
    """Copies a model, in which large tensors keep only their names, types and shapes."""
    end = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return _copy_message(stream, end, "ModelProto", depth=0)


def _copy_message(stream: BinaryIO, end: int, message: str, depth: int) -> bytes:
    """Copies the fields from the stream's position up to `end`."""
    if depth > limits.NESTING:
        raise DamagedFile("its graphs are nested too deeply")
    copied = bytearray()
    while stream.tell() < end:
        tag = _read_varint(stream)
        number, wire_type = divmod(tag, _WIRE_TYPE_COUNT)
        if number == 0 or wire_type not in (_VARINT, _LENGTH_PREFIXED, *_FIXED_SIZES):
            raise DamagedFile(f"there is no protobuf field at byte {stream.tell() - 1:,}")
        if wire_type == _LENGTH_PREFIXED:
            content = _copy_content(stream, end, message, number, depth)
            if content is not None:
                copied += _varint(tag) + _varint(len(content)) + content
            continue
        value = _varint(_read_varint(stream)) if wire_type == _VARINT else stream.read(_FIXED_SIZES[wire_type])
        if not _holds_tensor_values(message, number):  # which a large tensor may list one by one
            copied += _varint(tag) + value
    return bytes(copied)


def _copy_content(stream: BinaryIO, end: int, message: str, number: int, depth: int) -> bytes | None:
    """Copies what a length-prefixed field holds. Returns None if it is left out."""
    size = _read_varint(stream)
    field_end = stream.tell() + size
    if field_end > end:
        raise DamagedFile(f"it is cut short: a part that ends at byte {field_end:,} has only {end:,}")
    if size <= LARGEST_KEPT_BYTES:
        return stream.read(size)
    types = {field.number: field.type for field in MESSAGES[message].values()}
    field_type = types.get(number)
    if field_type in MESSAGES:
        return _copy_message(stream, field_end, field_type, depth + 1)
    if field_type is None or _holds_tensor_values(message, number) or size > limits.FILE_BYTES:
        stream.seek(field_end)
        return None
    return stream.read(size)


def _holds_tensor_values(message: str, number: int) -> bool:
    return message == "TensorProto" and number in _VALUE_FIELD_NUMBERS


def _read_varint(stream: BinaryIO) -> int:
    number = 0
    for position in range(_LONGEST_VARINT):
        byte = stream.read(1)
        if not byte:
            raise DamagedFile("it is cut short")
        more_follows, digit = divmod(byte[0], _MORE_FOLLOWS)
        number |= digit << (position * _DIGIT_BITS)
        if not more_follows:
            return number
    raise DamagedFile(f"the number before byte {stream.tell():,} is too long")


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= _MORE_FOLLOWS:
        number, digit = divmod(number, _MORE_FOLLOWS)
        encoded.append(digit | _MORE_FOLLOWS)
    encoded.append(number)
    return bytes(encoded)
