"""An include of a file that is no spec."""

import pytest
from support import flow


@pytest.mark.parametrize(
    "text",
    [
        "token: SECRET",
        "SECRET: 1\nname: app",
        "service: api\ntoken: SECRET\nlayers: {deps: {path: deps}}",
        "SECRET",
        "- SECRET",
        "[default]\nkey = SECRET",
        "token: *SECRET",
        "name: !SECRET x",
        "name: a\n---\ntoken: SECRET",
        '{"token": "SECRET",',
    ],
)
@pytest.mark.parametrize("command", ["show", "show --json", "show --format html", "check --format github"])
def test_none_of_it_is_shown(cli, write, text, command):
    write("other.txt", text)
    result = cli(*command.split(), write("net.yaml", flow(4, "relu", top="include: other.txt")))
    assert result.status == 1
    assert "bad-include" in result.out + result.err
    assert "SECRET" not in result.out + result.err


@pytest.mark.parametrize("text", ["blocks: {b: [relu}", '{"blocks": [}', "blocks: {b: [relu]}\nvarz: 1"])
def test_an_error_in_a_file_of_blocks_is_shown_there(cli, write, text):
    write("blocks.yaml", text)
    write("net.yaml", flow(4, "relu", top="include: blocks.yaml"))
    assert cli("net.yaml", "--json").json["diagnostics"][0]["file"] == "blocks.yaml"


def test_a_file_of_variables_is_a_spec(cli, write):
    write("common.yaml", "vars: {classes: 2}")
    assert cli(write("net.yaml", flow(4, "relu", top="include: common.yaml"))).status == 0
