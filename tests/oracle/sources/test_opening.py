"""A model that is passed as an object goes to the reader of its framework."""

import os

import pytest

import cnncalc

os.environ["KERAS_BACKEND"] = "torch"
keras = pytest.importorskip("keras")


def test_a_keras_model_is_not_traced_as_a_pytorch_module():
    model = keras.Sequential([keras.Input((8, 8, 3)), keras.layers.Conv2D(4, 3)])
    report = cnncalc.analyze(model)
    assert report.totals.params == model.count_params()
    assert not report.executed
