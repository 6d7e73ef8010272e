"""Functions and methods that build a Keras model. The counts are worked out by hand."""

import pytest

from cnncalc import SourceText, SpecError, analyze

IMPORTS = "from tensorflow.keras import Input, Model, Sequential, layers\n"
CONVOLUTION = 3 * 3 * 4 + 4  # of Conv2D(4, 3) on one channel
HEAD = 4 * 2 + 2  # of Dense(2) after it


def report_of(code, name="", input=None, **variables):
    return analyze(SourceText(IMPORTS + code, "net.py" + name), input, variables)


def error_of(code, name="", input=None):
    with pytest.raises(SpecError) as caught:
        report_of(code, name, input)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize("heading", ["@staticmethod\n def build(side)", "@classmethod\n def build(cls, side)"])
@pytest.mark.parametrize("name", ["", ":LeNet.build"])
def test_a_builder_that_needs_no_instance(heading, name):
    code = f"class LeNet:\n {heading}:\n  return Sequential([Input((side, side, 1)), layers.Conv2D(4, 3)])"
    assert report_of(code, name, side=8).totals.params == CONVOLUTION


def test_a_static_builder_with_helpers():
    code = """
class Net:
    @staticmethod
    def block(x):
        return layers.Conv2D(4, 3)(x)
    @staticmethod
    def build():
        x = Input((8, 8, 1))
        return Model(x, layers.Dense(2)(Net.block(x)))
"""
    assert report_of(code).totals.params == CONVOLUTION + HEAD


TWO_MODELS = """
def build():
    x = Input((8, 8, 1))
    base = Model(x, layers.Conv2D(4, 3)(x))
    return {}
"""
WHOLE = "Model(x, layers.Dense(2)(base.output))"


@pytest.mark.parametrize("name", ["", ":build", ":build.0"])
def test_the_first_model_that_is_returned_has_the_layers_of_the_other(name):
    assert report_of(TWO_MODELS.format(f"{WHOLE}, base"), name).totals.params == CONVOLUTION + HEAD


@pytest.mark.parametrize(
    ("result", "other", "params"),
    [(f"base, {WHOLE}", "build.1", CONVOLUTION + HEAD), ("Model(x, layers.Dense(3)(x)), base", "build.0", 3 + 3)],
)
def test_other_returned_models_are_listed_by_names_that_work(result, other, params):
    code = TWO_MODELS.format(result)
    assert error_of(code).message == f"build has 2 models: build.base and {other}"
    assert report_of(code, f":{other}").totals.params == params
    assert report_of(code, ":build.base").totals.params == CONVOLUTION
    assert "has no 'build.2'" in error_of(code, ":build.2").message


@pytest.mark.parametrize(
    "body",
    [
        "return Model(inputs, layers.Conv2D(4, 3)(inputs))",
        "return Model(inputs, layers.Conv2D(4, 3)(inputs / 255))",
        "return Model(inputs, layers.Conv2D(4 * inputs.shape[-1], 3)(inputs))",
        "return Model(inputs, layers.Conv2D(4 if inputs.shape[1] == 8 else 9, 3)(inputs))",
        "return Model(inputs, Sequential([layers.Conv2D(4, 3)])(inputs))",
    ],
)
def test_a_builder_that_takes_a_tensor(body):
    code = f"def build(inputs):\n {body}"
    report = report_of(code, input="8x8x1")
    assert (report.totals.params, report.outputs[0].shape) == (CONVOLUTION, (4, 6, 6))
    assert "--input" in error_of(code).hint


def test_a_function_that_returns_a_tensor_has_to_be_named():
    code = "def block(x, filters):\n return layers.Conv2D(filters, 3)(x)"
    assert "net.py:block" in error_of(code, input="8x8x1").hint
    assert error_of(code, ":block", "8x8x1").hint == "add --set filters=VALUE"
    assert report_of(code, ":block", "8x8x1", filters=4).totals.params == CONVOLUTION


def test_a_builder_that_takes_two_tensors():
    code = "def build(a, b):\n return Model([a, b], [layers.Conv2D(4, 3)(a), layers.Dense(2)(b)])"
    assert report_of(code, input={"b": "4", "a": "8x8x1"}).totals.params == CONVOLUTION + HEAD


def test_the_hint_names_the_layers_that_a_trainer_holds():
    code = """
class Generator(layers.Layer):
    def __init__(self):
        super().__init__()
        self.conv = layers.Conv2D(4, 3)
    def call(self, x):
        return self.conv(x)
class Trainer(Model):
    def __init__(self):
        super().__init__()
        self.generator = Generator()
"""
    assert "net.py:Generator" in error_of(code).hint
    assert report_of(code, ":Generator", "8x8x1").totals.params == CONVOLUTION


@pytest.mark.parametrize(("end", "name"), [("", ":build"), ("model = build()", "")])
def test_arithmetic_on_an_open_size_asks_for_the_input(end, name):
    code = f"""
def build():
    x = Input((None, None, 1))
    return Model(x, layers.Conv2D(x.shape[1] // 2, 3)(x))
{end}
"""
    assert "--input" in error_of(code, name).hint
    assert report_of(code, name, "8x8x1").totals.params == CONVOLUTION
