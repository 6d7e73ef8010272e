import pytest


@pytest.fixture
def show(cli, write):
    """Saves a text as a file, and gives its JSON report."""

    def report(text, *options, name="net.cfg"):
        return cli(write(name, text).name, "--json", *options).json

    return report
