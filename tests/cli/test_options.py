"""The options that commands share, and the choice of a format."""

import pytest
from support import flow


def test_strict_and_ignore(cli, write):
    write("net.yaml", flow("1x5x5", "maxpool: 2"))
    assert cli("net.yaml").status == 0
    assert cli("net.yaml", "--strict").status == 1
    assert cli("net.yaml", "--strict", "--ignore", "unread-pixels").status == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "--input banana",
        "--input 3x0x4",
        "--input other=3x4x4",
        "--input 3x9x9 --input 3x9x9",
        "--set nothing=1",
        "--set scale",
        "--set scale=1/0",
        "--format xml",
        "--format csv --json",
        "--depth 0",
        "--columns nope",
        "--ignore nope",
        "--dtype int3",
        "--batch 0",
        "--optimizer lion",
        "--budget params",
        "--budget weight=1M",
        "--layout XY --input 3x4x4",
        "--output missing/report.txt",
        "--nope",
    ],
)
def test_wrong_usage(cli, arguments):
    result = cli("mobilenet_v2", *arguments.split())
    assert result.status == 2
    assert result.out == ""
    assert "internal" not in result.err


def test_input_and_set(cli):
    report = cli("mobilenet_v2", "--set", "classes=10", "--input", "96x96x3", "--layout", "HWC", "--json").json
    assert report["inputs"][0]["shape"] == [3, 96, 96]
    assert report["totals"]["params"] == 3_504_872 - 990 * 1281


@pytest.mark.parametrize("words", ["lenet -o out.pdf", "diff lenet lenet5 -o out.csv", "explain lenet -o out.json"])
def test_an_extension_never_hides_another_format(cli, tmp_path, words):
    assert cli(*words.split()).status == 2
    assert list(tmp_path.iterdir()) == []
