"""Parsing an ONNX file: it is quick, holds no weights, and says why a file is no model."""

import subprocess
import sys
import tracemalloc

import onnx
import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto
from support.onnx_models import model_of, report_of, saved

from cnncalc import SpecError, analyze
from cnncalc.importers.onnx.schema import MESSAGES


def assert_matches_schema(descriptor, checked):
    checked.add(descriptor.name)
    for name, field in MESSAGES[descriptor.name].items():
        official = descriptor.fields_by_name[name]
        assert (field.number, field.repeated) == (official.number, official.is_repeated), name
        if field.type in MESSAGES:
            assert field.type == official.message_type.name
            if field.type not in checked:
                assert_matches_schema(official.message_type, checked)
            continue
        official_type = FieldDescriptorProto.Type.Name(official.type).removeprefix("TYPE_").lower()
        same_encoding = {"string": "bytes", "message": "bytes", "enum": "int32"}
        assert field.type == same_encoding.get(official_type, official_type), name


def test_the_schema_is_part_of_the_official_one():
    checked = set()
    assert_matches_schema(onnx.ModelProto.DESCRIPTOR, checked)
    assert checked == set(MESSAGES)


def test_the_onnx_package_is_not_imported(tmp_path):
    path = saved(model_of("y = Relu(x)"), tmp_path)
    code = "import sys, cnncalc; cnncalc.analyze(sys.argv[1]); print('onnx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True).stdout == "False\n"


def test_weights_are_never_held(tmp_path):
    path = saved(model_of("y = Gemm(x, w)", "float[1,2048] x", w=(2048, 2048)), tmp_path)
    analyze(path)
    tracemalloc.start()
    params = analyze(path).totals.params
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert params == 2048 * 2048
    assert peak < 2**20


def test_nodes_may_be_out_of_order(tmp_path):
    model = model_of("y = Conv(r, w) r = Relu(x)", w=(6, 4, 3, 3))
    assert report_of(model, tmp_path).totals.macs == 216 * 56


def test_the_oldest_attributes_state_no_type(tmp_path):
    model = model_of("y = Conv<strides=[2,2]>(x, w)", w=(6, 4, 3, 3))
    model.graph.node[0].attribute[0].ClearField("type")
    assert report_of(model, tmp_path).outputs[0].shape == (6, 4, 4)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no ONNX graph"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"<!DOCTYPE html><html>", "not a whole ONNX model"),
        (model_of("y = Relu(x)").SerializeToString()[:-9], "cut short"),
        (model_of("y = Relu(x)").SerializeToString().replace(b"Relu", b"R\xfflu"), "not text"),
    ],
)
def test_what_is_no_model_says_why(data, message, tmp_path):
    with pytest.raises(SpecError, match=message):
        report_of(data, tmp_path)
