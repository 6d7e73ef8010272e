"""Saved Keras models, made with no Keras.

The files in data/keras are `to_json()` of one model in Keras 2.15 and 3.16: a 16×16×3 image over 255, a frozen 3×3
convolution of 4 filters at stride 2, one residual block called twice, a mean over the height, a bidirectional LSTM of 5
units, and a dense layer of 2.
"""

import io
import json
import zipfile

from cnncalc.core.spans import SourceFile
from cnncalc.importers.keras import KerasBlueprint, KerasDocument

from .paths import ROOT

POCKETS = [ROOT / "tests" / "data" / "keras" / f"pocket_keras{version}.json" for version in (2, 3)]
POCKET = POCKETS[1].read_text()
IMAGE = (9, 8, 4)
SEQUENCE = (7, 6)


def layer(class_name, module="keras.layers", **config):
    return {"module": module, "class_name": class_name, "config": {"name": class_name.lower()} | config}


def sequential(shape, *layers, name="net"):
    start = layer("InputLayer", batch_shape=[None, *shape])
    return layer("Sequential", "keras", name=name, layers=[start, *layers])


def archive(text, member="config.json", method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as file:
        file.writestr(member, text)
        file.writestr("model.weights.h5", "never read")
    return data.getvalue()


def operation(class_name, **config):
    return layer(class_name, "keras.src.ops.numpy", **config)


def one_call(shape, saved, *arguments):
    """Makes a functional model of one layer or operation. The word "x" among its arguments stands for the input."""
    tensor = {"class_name": "__keras_tensor__", "config": {"keras_history": ["inputlayer", 0, 0]}}
    node = {"args": [tensor if argument == "x" else argument for argument in arguments], "kwargs": {}}
    layers = [layer("InputLayer", batch_shape=[None, *shape]), saved | {"inbound_nodes": [node]}]
    ends = {"input_layers": ["inputlayer", 0, 0], "output_layers": [saved["config"]["name"], 0, 0]}
    return layer("Functional", "keras", layers=layers, **ends)


def blueprint_of(model):
    return KerasBlueprint(KerasDocument(SourceFile("net.json", json.dumps(model))))


def errors(report):
    """Lists the code and message of each error of a JSON report, which must have no totals."""
    assert (report["ok"], report["totals"], report["memory"]) == (False, None, None)
    return [(error["code"], error["message"]) for error in report["diagnostics"] if error["severity"] == "error"]
