import pytest


@pytest.fixture
def show(cli, write):
    """Saves a text as net.prototxt, and gives its JSON report."""

    def report(text, *options):
        return cli(write("net.prototxt", text).name, "--json", *options).json

    return report
