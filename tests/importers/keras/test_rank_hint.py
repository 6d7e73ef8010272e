"""An `--input` with a batch size is blamed for the error of the layer that gets it."""

import json

import pytest
from support.keras_models import layer, sequential

from cnncalc import SpecError, analyze


def test_the_hint_names_an_input_that_works(write):
    path = write("net.json", json.dumps(sequential([32, 32, 3], layer("Conv2D", filters=8, kernel_size=[3, 3]))))
    with pytest.raises(SpecError) as raised:
        analyze(path, "1x64x64x3")
    (error,) = raised.value.diagnostics
    assert error.hint.endswith("without the batch axis: write 64x64x3")
    assert analyze(path, "64x64x3").ok
