"""Copying an ONNX file without its weights, on messages that are put together here. It needs no framework."""

import io
import random

import pytest

from cnncalc.importers.onnx.wire import LARGEST_KEPT_BYTES, DamagedFile, without_weights


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def number(field, value):
    return varint(field * 8) + varint(value)


def sized(field, *parts):
    body = b"".join(parts)
    return varint(field * 8 + 2) + varint(len(body)) + body


def tensor(values):
    """Makes a TensorProto of 300×70 floats. Its fields 1, 2 and 8 are dims, data_type and name."""
    return number(1, 300) + number(1, 70) + number(2, 1) + sized(8, b"fc.weight") + values


PLACES = {
    "initializer": lambda content: sized(7, sized(5, content)),
    "constant": lambda content: sized(7, sized(1, sized(4, b"Constant"), sized(5, sized(5, content)))),
    "branch": lambda content: sized(7, sized(1, sized(4, b"If"), sized(5, sized(6, sized(5, content))))),
    "function": lambda content: sized(25, sized(7, sized(5, sized(5, content)))),
    "sparse": lambda content: sized(7, sized(15, sized(1, content))),
}
LARGE = bytes(LARGEST_KEPT_BYTES + 4)


class CountingStream(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def copied(data):
    return without_weights(io.BytesIO(data))


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("field", [9, 4, 7], ids=["raw", "floats", "integers"])
def test_large_values_are_stepped_over_unread(place, field):
    stream = CountingStream(number(1, 10) + place(tensor(sized(field, LARGE))))
    assert without_weights(stream) == number(1, 10) + place(tensor(b""))
    assert stream.bytes_read < 100


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_small_values_are_kept(place):
    model = place(tensor(sized(9, bytes(range(16)))))
    assert copied(model) == model


def test_floats_that_are_not_packed_are_dropped_too():
    one_by_one = (varint(4 * 8 + 5) + bytes(4)) * LARGEST_KEPT_BYTES
    assert copied(PLACES["initializer"](tensor(one_by_one))) == PLACES["initializer"](tensor(b""))


def test_a_file_that_is_cut_short_is_refused():
    model = PLACES["initializer"](tensor(sized(9, LARGE)))
    for length in [*range(1, 40), len(model) // 2, len(model) - 1]:
        with pytest.raises(DamagedFile, match="cut short"):
            copied(model[:length])


@pytest.mark.parametrize("data", [b"\0\0", b"<!DOCTYPE html>", b"\x08" + b"\xff" * 12, b"\x3a" + varint(2**62)])
def test_other_bytes_are_refused(data):
    with pytest.raises(DamagedFile):
        copied(data)


def test_graphs_nested_without_end_are_refused():
    graph = sized(5, tensor(sized(9, LARGE)))
    for _ in range(500):
        graph = sized(1, sized(5, sized(6, graph)))
    with pytest.raises(DamagedFile, match="nested"):
        copied(sized(7, graph))


@pytest.mark.parametrize("place", PLACES)
def test_damage_is_refused_or_left_to_protobuf(place):
    model = number(1, 10) + PLACES[place](tensor(sized(9, LARGE)))
    dice = random.Random(place)
    refused = 0
    for _ in range(300):
        damaged = bytearray(model)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(50)
            damaged[at : at + dice.randint(0, 2)] = dice.randbytes(dice.randint(0, 2))
        try:
            assert len(copied(damaged)) <= len(damaged)
        except DamagedFile:
            refused += 1
    assert 0 < refused < 300
