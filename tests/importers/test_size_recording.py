"""For each reader, the comparison of the size search with a rebuild would notice if sizes went unrecorded."""

import json

import pytest
from support import caffe_files, flow, keras_models, yolo_files
from support.size_replay import assert_replay_needs_recording

from cnncalc import SourceText
from cnncalc.core.request import Request
from cnncalc.sources.opening import open_source

KERAS_MODEL = keras_models.sequential((16, 16, 3), keras_models.layer("PReLU"))
CAFFE_SLICE = caffe_files.layer("Slice", 'top: "z" slice_param { axis: 2 }')

# In each of these, the reader makes a layer from a spatial size.
SOURCES = {
    "spec": SourceText(flow("3x16x16", "maxpool: {kernel: height // 4}"), "net.yaml"),
    "keras": SourceText(json.dumps(KERAS_MODEL), "net.json"),
    "darknet": SourceText(yolo_files.cfg("[conv] [conv] stride=2 [shortcut] from=0"), "net.cfg"),
    "caffe": SourceText(caffe_files.INPUT + CAFFE_SLICE, "net.prototxt"),
    "ultralytics": SourceText(yolo_files.table("-1, 1, Conv, [64, 3, 2]", "-1, 1, C2PSA, [64]"), "net.yaml"),
}


@pytest.mark.parametrize("reader", SOURCES)
def test_the_search_would_be_wrong_without_recording(reader):
    assert_replay_needs_recording(open_source(SOURCES[reader]), Request({0: (3, 16, 16)}))
