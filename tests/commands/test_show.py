"""`show`."""

import json

from support import flow, run

BROKEN = flow("1x4x4", "relu", "maxpool: 5")
LECUNS_PARAMS = {"C1": "156", "S2": "12", "C3": "1,516", "S4": "32", "C5": "48,120", "F6": "10,164"}


def test_lenet5_in_an_empty_folder_is_lecuns_table(tmp_path):
    process = run("lenet5.yaml", cwd=tmp_path)
    lines = process.stdout.splitlines()
    rows = {line.split()[0]: line.split() for line in lines if line}
    for name, params in LECUNS_PARAMS.items():
        assert params in rows[name]
    assert rows["total"] == ["total", "60,000", "340,908", "326,520"]
    assert "FLOPs = 2 × MACs" in process.stdout
    assert process.returncode == 0
    assert "built-in" in lines[0]
    assert "built-in" in process.stderr
    assert json.loads(run("lenet5.yaml", "--json", cwd=tmp_path).stdout)["source"] == "built-in:lenet5"


def test_a_broken_spec_prints_the_table_up_to_the_error(cli, write):
    result = cli(write("net.yaml", BROKEN).name)
    assert result.status == 1
    assert "relu1" in result.out
    assert "No totals" in result.out
    assert "Parameters" not in result.out
    assert "net.yaml:4:5: error kernel-too-large" in result.err
    assert "  4 |   - maxpool: 5\n    |     ^^^^^^^^^^\n  hint:" in result.err


def test_the_json_of_a_broken_spec_stands_alone(cli, write):
    result = cli(write("net.yaml", BROKEN), "--json")
    assert result.status == 1
    assert result.json["ok"] is False
    assert result.json["totals"] is None
    assert result.err == ""
