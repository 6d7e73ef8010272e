"""Packages of Keras models, which are read from their source. Small stand-ins are installed here."""

import pytest

from cnncalc import SpecError, analyze

# As in the real packages, a model is handed the modules of the Keras that is to be used.
UNET = """\
from six.moves import xrange
from keras_applications import correct_pad, get_submodules_from_kwargs
def Unet(classes, **kwargs):
    backend, layers, models, utils = get_submodules_from_kwargs(kwargs)
    x = inputs = layers.Input((8, 7, 1))
    for _ in xrange(2):
        x = layers.ZeroPadding2D(correct_pad(backend, x, 3))(x)
        x = layers.Conv2D(classes, 3, strides=2)(x)
    return models.Model(inputs, backend.tf.nn.swish(x))
"""
PACKAGE = """\
import os
from . import unet
def set_framework(name):
    global _KERAS_BACKEND, _KERAS_LAYERS, _KERAS_MODELS
    if name == "keras":
        import keras
    else:
        from tensorflow import keras
    _KERAS_BACKEND, _KERAS_LAYERS, _KERAS_MODELS = keras.backend, keras.layers, keras.models
set_framework(os.environ.get("SM_FRAMEWORK", "keras"))
def Unet(classes):
    return unet.Unet(classes, backend=_KERAS_BACKEND, layers=_KERAS_LAYERS, models=_KERAS_MODELS)
"""
SCRIPT = "import segmentation_models as sm\nmodel = sm.Unet(4)\n"


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "train.py"
    path.write_text(SCRIPT)
    return path


@pytest.fixture
def installed(tmp_path, monkeypatch):
    package = tmp_path / "site-packages" / "segmentation_models"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(PACKAGE)
    (package / "unet.py").write_text(UNET)
    monkeypatch.syspath_prepend(package.parent)


@pytest.mark.usefixtures("installed")
def test_an_installed_package_is_read(script):
    report = analyze(script)
    assert report.totals.params == (9 * 4 + 4) + (9 * 4 * 4 + 4)
    assert report.outputs[0].shape == (4, 2, 2)


@pytest.mark.usefixtures("installed")
def test_the_input_has_its_channels_last(script):
    assert analyze(script, "16x12x1").outputs[0].shape == (4, 4, 3)


@pytest.mark.usefixtures("installed")
def test_a_module_of_the_project_goes_first(script):
    own = "import keras\ndef Unet(n):\n return keras.Sequential([keras.Input((2,)), keras.layers.Dense(n)])"
    script.with_name("segmentation_models.py").write_text(own)
    assert analyze(script).totals.params == 2 * 4 + 4


def test_a_package_that_is_not_installed_is_named(script):
    with pytest.raises(SpecError, match="segmentation_models is read from its source, which is not installed"):
        analyze(f"{script}:model")
