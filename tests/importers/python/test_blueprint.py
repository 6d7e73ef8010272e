"""Choosing and making the model of a script or a notebook."""

import json
from textwrap import dedent

import pytest
from support.toy_framework import use_toy_framework

from cnncalc import SourceText, SpecError, analyze
from cnncalc.commands.check import check

NET = "class Net(Chain):\n    def __init__(self, width=3):\n        super().__init__(width)\n"


@pytest.fixture(autouse=True)
def toy_framework(monkeypatch):
    use_toy_framework(monkeypatch)


def report_of(code, name="", input="4", **variables):
    text = "from toy import Chain\nimport os, other\n" + dedent(code)
    return analyze(SourceText(text, "train.py" + name), input, variables)


def widths(code, name="", **variables):
    return [layer.shape[0] for layer in report_of(code, name, **variables).layers]


def error_of(code, name="", **variables):
    with pytest.raises(SpecError) as caught:
        report_of(code, name, **variables)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    "code",
    [
        "model = Chain(3)",
        "model = Chain(2)\nmodel = Chain(3)",
        "model = Chain(3)\nmodel = os.load()",
        "model = Chain(3)\ndel model",
        "unused = Chain(2)\nmodel = Chain(3)\nfor x in os.data(): model.fit(x)",
        "def build():\n m = Chain()\n m.add(3)\n return m\nnet = build()",
        "def main():\n model = Chain(3)\nif __name__ == '__main__': main()",
        "for fold in os.folds():\n model = Chain()\n model.add(3)",
        "part = Chain(2)\nwhole = Chain(3)\nwhole.part = part",
        "Chain(3).fit()",
        "def build(): return Chain(3)\ndef plot(x): pass",
        NET,
        NET + "def test(): Net(5).fit()",
    ],
)
def test_the_model_of_a_file(code):
    assert widths(code) == [3]


@pytest.mark.parametrize("name", ["", ":model"])
@pytest.mark.parametrize(
    "code",
    [
        "model = Chain(3)\nif os.flag: model.add(2)",
        "model = Chain(3)\nother.prune(model)",
        "model = Chain(3)\nmodel = other.create()",
        "model = Chain(3)\nmodel.add(1 // 0)",
        "model = Chain(3)\nif os.flag: model = Chain(2)",
        "if os.flag: model = Chain(3)\nelse: model = Chain(2)",
        "def main():\n if os.flag: model = Chain(3)\n else: model = Chain(2)\nmain()",
        "def main():\n model = Chain(3)\n exec(os.text)\nmain()",
        "model = Chain(3)\nmodel = Chain(os.width)",
        "def main():\n model = Chain(3)\n exit('no such depth')\n model.add(2)\nmain()",
        "n = 1\nfor fold in os.folds():\n model = Chain(n)\n n += 1",
    ],
)
def test_a_model_in_doubt_is_an_error(code, name):
    assert error_of(code, name).line


@pytest.mark.parametrize(
    "code",
    [
        "side = Chain(3)\nmodel = other.load_model('a')",
        "model = Chain(3)\nmodel.fit()\nmodel = other.hub.load('a')",
        "import pickle\nside = Chain(3)\nside.fit()\nmodel = pickle.load(os.file)['net']\nmodel.eval()",
        "import pickle\nside = Chain(3)\nmodel = pickle.load(os.file).to('cpu')\nmodel(os.data)",
        NET + "model = other.Bert.from_pretrained('a')",
    ],
)
def test_no_model_is_reported_in_place_of_one_that_is_loaded(code):
    assert "loads a saved model" in error_of(code).message


@pytest.mark.parametrize(
    "code",
    [
        "model = Chain(3)\nos.save(model, 'a')\nagain = other.load_model('a')",
        "import pickle\nmodel = Chain(3)\nweights = pickle.load(os.file)\nweights.pop('fc')",
        "model = Chain(3)\nwords = other.AutoTokenizer.from_pretrained('a')",
    ],
)
def test_loading_the_same_model_or_none(code):
    assert widths(code) == [3]


def test_several_models_are_listed():
    error = error_of("generator = Chain(2)\ncritic = Chain(3)")
    assert "generator and critic" in error.message
    assert "train.py:critic" in error.hint


def test_names():
    code = NET + "class Gan:\n def __init__(self, z): self.z = z\n def build(self, k=2): return Chain(self.z * k)"
    assert widths(code, ":Net", width="5") == [5]
    assert widths(code, ":Gan.build", z=3, k=4) == [12]
    assert error_of(code, ":Gan.build").hint == "add --set z=VALUE"
    assert "Net" in error_of(code, ":Nett").hint
    assert "width" in error_of(code, ":Net", widht=1).hint


def test_an_unknown_value_asks_for_its_setting():
    code = "classes = len(os.listdir('data'))\nmodel = Chain(classes)"
    error = error_of(code)
    assert (error.line, error.hint) == (3, "add --set classes=VALUE")
    assert "os.listdir()" in error.message
    assert widths(code, classes=7) == [7]


def test_a_setting_reaches_the_constructor_that_the_script_calls():
    assert widths(NET + "model = Net(2)", width=6) == [6]


def test_an_argument_goes_before_a_variable_of_its_name():
    code = "width = 2\nOUT = width\ndef build(width=1): return Chain(width, OUT)"
    assert widths(code, ":build", width=9) == [9, 2]


def test_the_heading_says_where_the_input_came_from():
    report = report_of("model = Chain(3)\nmodel.fit(5)", input=None)
    assert "5 → 3 (input from fit at line 4)" in str(report)
    assert report.to_dict()["executed"] is False


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": ["# Title"]}, *code]}, indent=1)


def test_magics_and_broken_cells_are_passed_over():
    text = notebook(
        "!pip install toy\n%matplotlib inline\nfiles = !ls\nfrom toy import Chain",
        "%%bash\nmodel=1",
        "what is ( this",
        "%%time\nmodel = Chain(3)\n%time model.add(2)\nmodel?",
    )
    assert analyze(SourceText(text, "notes.ipynb"), "4").outputs[0].shape == (2,)


def test_a_space_may_follow_the_sign_of_a_magic():
    text = notebook(
        "from toy import Chain\n% matplotlib inline\nwidth = (7\n% 4)", "model = Chain(9)\n% time model.add(width)"
    )
    assert analyze(SourceText(text, "notes.ipynb"), "4").outputs[0].shape == (3,)


def test_an_import_in_a_broken_cell_is_blamed_on_that_cell():
    text = notebook("from toy import Chain", "import numpy as np, math\nwhat is (", "model = Chain(np.prod([2]))")
    with pytest.raises(SpecError, match=r"cell 3:2.*not valid Python"):
        analyze(SourceText(text, "notes.ipynb"), "4")


@pytest.mark.parametrize("magic", ["%run settings.py", "% run settings.py"])
def test_a_magic_that_runs_a_file_may_set_any_variable(magic):
    text = notebook("from toy import Chain\nwidth = 3", magic, "model = Chain(width)")
    with pytest.raises(SpecError, match="cell 3:1"):
        analyze(SourceText(text, "notes.ipynb"), "4")


def test_a_broken_cell_that_adds_to_the_model_is_an_error():
    text = notebook("from toy import Chain\nmodel = Chain(3)", "model.add(2")
    with pytest.raises(SpecError, match="cell 3:1"):
        analyze(SourceText(text, "notes.ipynb"), "4")


def test_a_place_in_a_notebook_is_that_of_the_saved_file():
    text = notebook("import os, toy", '\nname = "é😀"; model = toy.Chain(os.width())')
    with pytest.raises(SpecError, match=r"notes\.ipynb:cell 3:2:32") as caught:
        analyze(SourceText(text, "notes.ipynb"), "4")
    error = caught.value.diagnostics[0].to_dict()
    assert text.split("\n")[error["line"] - 1][error["column"] - 1 : error["end_column"] - 1] == "os.width()"
    assert (error["cell"], error["cell_line"]) == (3, 2)


def test_a_comment_makes_check_cover_a_file(tmp_path):
    code = "from toy import Chain\n" + NET
    (tmp_path / "small.py").write_text("# cnncalc: Net --input 4 --budget params=15\n" + code)
    (tmp_path / "large.py").write_text("# cnncalc: Net --input 4 --set width=4 --budget params=15\n" + code)
    (tmp_path / "misnamed.py").write_text("# cnncalc: Nett --input 4\n" + code)
    (tmp_path / "notes.ipynb").write_text(notebook(code, "# cnncalc: --input=4"))
    (tmp_path / "other.py").write_text("not python (")
    passed = {source.source.rpartition("/")[2]: source.passed for source in check([tmp_path]).files}
    assert passed == {"small.py": True, "large.py": False, "misnamed.py": False, "notes.ipynb": True}


def test_each_comment_is_a_network_of_its_own(cli, write):
    comments = "# cnncalc: build -i 4 --budget params=15\n# cnncalc: build -i 4 --set width=4 --budget params=15\n"
    code = "from toy import Chain\ndef build(width=3): return Chain(width)\n"
    indented = "def other():\n    # cnncalc: other --input 2\n    return Chain(1)\n"
    path = write("models/net.py", comments + code + indented)
    (error,) = cli("check", "models", "--json").json["diagnostics"]
    assert (error["code"], error["line"]) == ("over-budget", 2)
    assert error["message"].endswith("(with comment=build#2)")
    assert cli(path, "--json").json["totals"]["params"] == 4 * 3 + 3
    assert cli(path, "--set", "comment=other", "--json").json["totals"]["params"] == 2 + 1
    assert cli(path, "--set", "comment=third").status == 2


def test_a_loop_over_the_parts_of_a_model_is_never_taken_for_training():
    code = "model = Chain(3)\nfor part in [model] * 50:\n os.log(part)\n part.fit()"
    assert widths(code) == [3]
