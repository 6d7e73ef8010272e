"""Copies an ONNX file's protobuf messages, stepping over the weights. Every library loader would hold them."""

import os
from typing import BinaryIO

from ...core import limits

SMALL = 16 * 1024  # bytes of a tensor that is kept, since it may be a shape or a scale
_VARINT, _FIXED_64, _SIZED, _FIXED_32 = 0, 1, 2, 5
# For each message that can batch_axis to a tensor, the fields that do, numbered as in onnx.proto.
_INSIDE = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
_PAYLOADS = (4, 5, 6, 7, 9, 10, 11)  # a tensor's fields of values


class Malformed(Exception):
    pass


def without_weights(stream: BinaryIO) -> bytes:
    """The whole model, but that large tensors keep only their names, types and shapes."""
    end = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return bytes(_copy(stream, end, "model", 0))


def _copy(stream: BinaryIO, end: int, message: str, depth: int) -> bytearray:
    if depth > limits.NESTING:
        raise Malformed("its graphs are nested too deeply")
    copied = bytearray()
    while stream.tell() < end:
        tag = _read_varint(stream)
        field, kind = divmod(tag, 8)
        if not field or kind not in (_VARINT, _FIXED_64, _SIZED, _FIXED_32):
            raise Malformed(f"there is no protobuf field at byte {stream.tell() - 1:,}")
        is_payload = message == "tensor" and field in _PAYLOADS
        if kind != _SIZED:
            body = _varint(_read_varint(stream)) if kind == _VARINT else stream.read(8 if kind == _FIXED_64 else 4)
            copied += b"" if is_payload else _varint(tag) + body
            continue
        size = _read_varint(stream)
        stop = stream.tell() + size
        if stop > end:
            raise Malformed(f"it is cut short: a part that ends at byte {stop:,} has only {end:,}")
        if size > SMALL and field in _INSIDE[message]:
            body = bytes(_copy(stream, stop, _INSIDE[message][field], depth + 1))
        elif size > (SMALL if is_payload else limits.FILE_BYTES):
            stream.seek(stop)
            continue
        else:
            body = stream.read(size)
        copied += _varint(tag) + _varint(len(body)) + body
    return copied


def _read_varint(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)
        if not byte:
            raise Malformed("it is cut short")
        number |= (byte[0] & 127) << shift
        if byte[0] < 128:
            return number
    raise Malformed(f"the number before byte {stream.tell():,} is too long")


def _varint(number: int) -> bytes:
    groups = bytearray()
    while number > 127:
        groups.append(number & 127 | 128)
        number >>= 7
    return bytes([*groups, number])
