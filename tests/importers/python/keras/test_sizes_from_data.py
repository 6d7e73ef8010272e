"""Sizes that a script takes from its data. Each error must name a `--set` that gives the figures."""

import pytest

from cnncalc import SourceText, SpecError, analyze

SCRIPT = """\
import os, other
import numpy as np
import pandas as pd
from tensorflow import keras
from tensorflow.keras import Input, Sequential, layers
labels = pd.get_dummies(pd.read_csv("train.csv")["label"])
names = os.listdir("photos")
flow = keras.preprocessing.image.ImageDataGenerator().flow_from_directory("photos")
photos = keras.utils.image_dataset_from_directory("photos")
{statement}
model = Sequential([Input((9,)), layers.Dense({units})])
model.fit(flow)
"""
FIVE_UNITS = 9 * 5 + 5


def params(units, variables, statement=""):
    code = SCRIPT.format(units=units, statement=statement)
    return analyze(SourceText(code, "train.py"), variables=variables).totals.params


def hint_of(units, variables, statement=""):
    with pytest.raises(SpecError) as caught:
        params(units, variables, statement)
    return caught.value.diagnostics[0].hint


@pytest.mark.parametrize(
    ("units", "setting", "value"),
    [
        ("labels.shape[1]", "labels.shape", "100x5"),
        ("labels.shape[-1]", "labels.shape", "(100, 5)"),
        ("np.shape(labels)[1]", "labels.shape", "100x5"),
        ("np.prod(labels.shape[1:])", "labels.shape", "100x5x1"),
        ("flow.num_classes", "flow.num_classes", "5"),
        ("len(flow.class_indices)", "len(flow.class_indices)", "5"),
        ("len(photos.class_names)", "len(photos.class_names)", "5"),
        ("len(labels.columns)", "len(labels.columns)", "5"),
        ("len(names) + 1", "len(names)", "4"),
        ("len(np.unique(labels))", "dense.units", "5"),
        ("labels['kind'].nunique()", "dense.units", "5"),
        ("labels[0].shape[0]", "dense.units", "5"),
        ("len(os.listdir('photos'))", "dense.units", "5"),
        ("len(flow.class_indices.keys())", "dense.units", "5"),
    ],
)
@pytest.mark.parametrize(
    "statement",
    [
        "",
        "labels = labels / 255; labels[0] = 1; first = labels[:9, 0]; labels -= 1",
        "other.inspect(labels, names, flow, photos)",
        "for name in names: print(name, names[0], len(labels), labels == 1)",
        "flow.reset(); x, y = next(flow); photos.take(1); print(flow.class_indices.items())",
        "for x, y in photos.take(1): print(photos.class_names[y[0]])",
    ],
)
def test_the_hint_gives_the_figures(units, setting, value, statement):
    assert f"{setting}=VALUE" in hint_of(units, {}, statement)
    assert params(units, {setting: value}, statement) == FIVE_UNITS


def test_a_list_that_a_loop_fills():
    statement = "kinds = []\nfor name in names: kinds.append(name)"
    assert "dense.units=VALUE" in hint_of("len(kinds)", {}, statement)
    assert params("len(kinds)", {"dense.units": 5}, statement) == FIVE_UNITS


def test_a_shape_says_nothing_of_what_is_made_from_the_data():
    assert "turned.shape=VALUE" in hint_of("turned.shape[1]", {"labels.shape": "100x5"}, "turned = labels.T")


def test_a_shape_is_not_that_of_the_data_which_the_variable_had_before():
    statement = "width = labels.shape[1]\nlabels = labels.reshape(-1, 2, 1)"
    shape = {"labels.shape": "100x2x1"}
    assert "width=VALUE" in hint_of("width + labels.shape[1]", shape, statement)
    assert params("width + labels.shape[1]", {**shape, "width": 3}, statement) == FIVE_UNITS


def test_the_shape_of_an_argument_is_not_that_of_what_replaces_it():
    code = "import keras\ndef build(x):\n {}\n return keras.Sequential([keras.Input((9,)), keras.layers.Dense(x.shape[1])])"
    shape = {"x.shape": "100x5"}
    assert analyze(SourceText(code.format("pass"), "net.py"), variables=shape).totals.params == FIVE_UNITS
    with pytest.raises(SpecError):
        analyze(SourceText(code.format("x = x.T"), "net.py"), variables=shape)


def test_a_shape_gives_the_length():
    assert params("len(labels)", {"labels.shape": "5x100"}) == FIVE_UNITS


def test_a_size_that_the_code_states_is_not_replaced():
    with pytest.raises(SpecError, match=r"no argument 'dense\.units'"):
        params("3", {"dense.units": 5})


def test_a_configuration_that_is_updated_is_in_doubt():
    with pytest.raises(SpecError):
        params("flow.num_classes", {"flow.num_classes": 5}, "flow.update(num_classes=2)")
