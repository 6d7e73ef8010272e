"""ONNX's own conformance cases: no output has a wrong size, and only what is listed here is refused."""

import re
import warnings

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.node import collect_testcases
from support.onnx_models import report_of

from cnncalc import SpecError

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # the cases divide by zero and overflow on purpose
    CASES = collect_testcases(None)


# The operators that are refused, by the reason.
REFUSED_OPERATORS = {
    "they loop": "Loop Scan SequenceMap",
    "their shapes depend on values": "NonMaxSuppression NonZero Unique ImageDecoder",
    "they are for language models": "LinearAttention FlexAttention GroupedMatMul Pack Unpack DequantizePacked",
    "they work on text": "StringConcat StringNormalizer StringSplit RegexFullMatch TfIdfVectorizer",
    "they work on optional values": "Optional OptionalGetElement OptionalHasElement",
    "they are for classical models": "ArrayFeatureExtractor Binarizer LabelEncoder TreeEnsemble",
    "they are optimisers": "Adagrad Adam Momentum",
}
REFUSED_CASES = {"test_range_bfloat16_type_positive_delta": "bfloat16 values are not decoded"}
# Cases whose first input is a size or a condition, and no data.
WITHOUT_DATA = re.compile(r"test_(constantofshape|range|if|(hann|hamming|blackman)window|melweightmatrix)")


def as_array(value):
    """Converts a case's input or output to an array. A sequence stays a list, and an empty optional None."""
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    if value is None or isinstance(value, list):
        return value
    return np.asarray(value)


def model_with_one_input(case):
    """Stores all inputs but the data in the model, as an exporter stores weights, shapes and axes."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph = model.graph
    inputs, _ = case.data_sets[0]
    first_stored = 0 if WITHOUT_DATA.match(case.name) else 1
    for declared, value in zip(graph.input[first_stored:], map(as_array, inputs[first_stored:])):
        if isinstance(value, np.ndarray):
            graph.initializer.append(onnx.numpy_helper.from_array(value, declared.name))
    if len(graph.initializer) >= len(graph.input):
        graph.input.append(onnx.helper.make_tensor_value_info("unused", onnx.TensorProto.FLOAT, [1, 1]))
    return model


def op_types_in(graph):
    """Finds the operators of a graph and of its branches."""
    op_types = set()
    for node in graph.node:
        op_types.add(node.op_type)
        for attribute in node.attribute:
            op_types |= op_types_in(attribute.g)
    return op_types


def reason_to_refuse(case):
    op_types = op_types_in(case.model.graph)
    for reason, refused in REFUSED_OPERATORS.items():
        if op_types.intersection(refused.split()):
            return reason
    if any(not input.type.HasField("tensor_type") for input in case.model.graph.input):
        return "an input is a sequence or an optional"
    inputs, _ = case.data_sets[0]
    if any(as_array(input).size == 0 for input in inputs[:1]):
        return "the data is empty, and a declared size of 0 is taken for a dynamic axis"
    return REFUSED_CASES.get(case.name)


def expected_shapes(case):
    """Lists the shape of each output, and of each item of an output that is a sequence."""
    _, outputs = case.data_sets[0]
    shapes = []
    for output in map(as_array, outputs):
        items = output if isinstance(output, list) else [output]
        shapes += [item.shape for item in items]
    return shapes


def sample_shapes(shape, batch_size):
    """Lists what a tensor's shape may be reported as: whole, or without an axis that is the batch, which may be empty."""
    batch_axes = [axis for axis, size in enumerate(shape) if size in (batch_size, 0)]
    return [shape] + [shape[:axis] + shape[axis + 1 :] for axis in batch_axes]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_outputs_have_the_right_sizes_unless_the_case_is_known_to_be_refused(case, tmp_path):
    try:
        report = report_of(model_with_one_input(case), tmp_path)
    except SpecError:
        assert reason_to_refuse(case)
        return
    batch_note = re.search(r"axis of (\d+) is taken for a batch", str([note.message for note in report.diagnostics]))
    batch_size = int(batch_note[1]) if batch_note else 1
    for node, shape in zip(report.network.outputs.values(), expected_shapes(case), strict=True):
        assert node.shape in sample_shapes(shape, batch_size)
