import json

import pytest


@pytest.fixture
def show(cli, write):
    """The JSON report of a model, or of a file's contents."""

    def show(model, *options, name="net.json"):
        write(name, json.dumps(model) if isinstance(model, dict) else model)
        return cli(name, "--json", *options).json

    return show
