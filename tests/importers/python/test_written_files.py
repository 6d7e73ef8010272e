"""A notebook can import the files that its cells write with `%%writefile`."""

import json

import pytest
from support.read_and_run import errors_of, read_network

IMAGE = (1, 8, 8)


def model_file(filters):
    return f"from torch import nn\ndef make():\n    return nn.Sequential(nn.Conv2d(1, {filters}, 3), nn.ReLU())\n"


@pytest.fixture
def read(tmp_path):
    def read_notebook(*sources):
        path = tmp_path / "notes.ipynb"
        cells = [{"cell_type": "code", "source": source} for source in sources]
        path.write_text(json.dumps({"cells": cells}), encoding="utf-8")
        return read_network(path, "model", IMAGE)

    return read_notebook


@pytest.mark.parametrize(("file", "module"), [("nets.py", "nets"), ("./parts/nets.py", "parts.nets")])
def test_a_written_file_is_imported(read, file, module):
    network = read(f"%%writefile {file}\n{model_file(4)}", f"from {module} import make\nmodel = make()")
    assert network.total().params == 4 * (9 + 1)


def test_a_written_file_replaces_the_one_on_disk(read, tmp_path):
    (tmp_path / "nets.py").write_text(model_file(2), encoding="utf-8")
    network = read(f"%%writefile nets.py\n{model_file(4)}", "import nets\nmodel = nets.make()")
    assert network.total().params == 4 * (9 + 1)


def test_an_error_is_placed_in_the_cell(read):
    network = read("import torch", f"%%writefile nets.py\n{model_file(4.5)}", "import nets\nmodel = nets.make()")
    (error,) = errors_of(network)
    assert (error.at.file.cell, error.at.line) == (2, 4)


@pytest.mark.parametrize("magic", ["%%writefile", "%%writefile -a"])
def test_a_file_that_is_written_twice_is_not_known(read, magic):
    cells = [f"%%writefile nets.py\n{model_file(4)}", f"{magic} nets.py\n{model_file(2)}"]
    (error,) = errors_of(read(*cells, "import torch, nets\nmodel = nets.make()"))
    assert "more than one step" in error.message
