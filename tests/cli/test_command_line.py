"""The command line, as a process."""

import json
import os
import subprocess
import sys

import pytest
from support import flow, run

import cnncalc
from cnncalc.cli.app import COMMANDS

BROKEN = flow("1x4x4", "relu", "maxpool: 5")


def test_lenet5_in_an_empty_folder_is_lecuns_table(tmp_path):
    done = run("lenet5.yaml", cwd=tmp_path)
    rows = {line.split()[0]: line.split() for line in done.stdout.splitlines() if line}
    for name, params in {"C1": "156", "S2": "12", "C3": "1,516", "S4": "32", "C5": "48,120", "F6": "10,164"}.items():
        assert params in rows[name]
    assert rows["total"] == ["total", "60,000", "340,908", "326,520"]
    assert "FLOPs = 2 × MACs" in done.stdout
    assert (done.returncode, "built-in" in done.stdout.splitlines()[0], "built-in" in done.stderr) == (0, True, True)
    assert json.loads(run("lenet5.yaml", "--json", cwd=tmp_path).stdout)["source"] == "built-in:lenet5"


@pytest.mark.parametrize("name", ["lenet5", "lenet5.yaml"])
def test_a_file_that_exists_wins(cli, write, name):
    write(name, flow(4, "dense: 2"))
    assert (cli(name, "--json").json["totals"]["params"], cli(name).err) == (10, "")


@pytest.mark.parametrize(
    "arguments",
    [
        ["./lenet5.yaml"],
        ["configs/lenet5.yaml"],
        ["check", "lenet5.yaml"],
        ["explain", "lenet5.yaml"],
        ["diff", "lenet5", "lenet5.yaml"],
    ],
)
def test_nothing_else_falls_back_to_a_built_in(cli, arguments):
    assert cli(*arguments)[:2] == (2, "")


def test_an_unknown_name_suggests_near_ones(cli):
    assert "resnet50" in cli("resnet5").err


def test_standard_input():
    assert json.loads(run("-", "--json", stdin=flow(4, "dense: 2")).stdout)["totals"]["params"] == 10


def test_a_broken_spec_prints_the_table_up_to_the_fault(cli, write):
    result = cli(write("net.yaml", BROKEN).name)
    assert (result.status, "relu1" in result.out, "No totals" in result.out, "Parameters" in result.out) == (
        1,
        True,
        True,
        False,
    )
    assert "net.yaml:4:5: error kernel-too-large" in result.err
    assert "  4 |   - maxpool: 5\n    |     ^^^^^^^\n  hint:" in result.err
    as_json = cli("net.yaml", "--json")
    assert (as_json.status, as_json.json["ok"], as_json.json["totals"], as_json.err) == (1, False, None, "")


def test_strict_and_ignore(cli, write):
    write("net.yaml", flow("1x5x5", "maxpool: 2"))
    statuses = [cli("net.yaml", *more).status for more in ([], ["--strict"], ["--strict", "--ignore", "unread-pixels"])]
    assert statuses == [0, 1, 0]


@pytest.mark.parametrize(
    "arguments",
    ["--input banana", "--input 3x0x4", "--input other=3x4x4", "--input 3x9x9 --input 3x9x9", "--set nothing=1", "--set scale", "--set scale=1/0",
     "--format xml", "--format csv --json", "--depth 0", "--columns nope", "--ignore nope", "--dtype int3", "--batch 0", "--optimizer lion",
     "--budget params", "--budget weight=1M", "--layout XY --input 3x4x4", "--output missing/report.txt", "--nope"],
)  # fmt: skip
def test_wrong_usage(cli, arguments):
    result = cli("mobilenet_v2", *arguments.split())
    assert (result.status, result.out, "internal" in result.err) == (2, "", False)


def test_input_and_set(cli):
    report = cli("mobilenet_v2", "--set", "classes=10", "--input", "96x96x3", "--layout", "HWC", "--json").json
    assert (report["inputs"][0]["shape"], report["totals"]["params"]) == ([3, 96, 96], 3_504_872 - 990 * 1281)
    assert cli("mobilenet_v2", "--input", "96x96x3", "--json").json["diagnostics"][0]["code"] == "ambiguous"


def test_output(cli, write, tmp_path):
    assert cli("lenet5", "-o", "report.json")[:2] == (0, "")
    written = (tmp_path / "report.json").read_text()
    assert json.loads(written)["totals"]["params"] == 60_000
    assert cli(write("net.yaml", BROKEN), "-o", "report.json").status == 1
    assert (tmp_path / "report.json").read_text() == written


@pytest.mark.parametrize(
    "command", ["show", "explain", "draw", "sizes", "sweep", "check", "convert --to spec", "diff lenet5"]
)
@pytest.mark.parametrize("target", ["net.yaml", "blocks.yaml"])
def test_no_command_writes_over_its_input(cli, write, command, target):
    files = {"net.yaml": flow("1x8x8", "b", top="include: blocks.yaml"), "blocks.yaml": "blocks: {b: [dense: 2]}"}
    paths = {name: write(name, text) for name, text in files.items()}
    assert cli(*command.split(), "net.yaml", "-o", target).status == 2
    assert paths[target].read_text() == files[target]


def test_list(cli, write):
    assert any(line.split()[::3] == ["lenet5", "60,000"] for line in cli("list").out.splitlines())
    write("mine.yaml", cli("list", "resnet101").out)
    assert cli("mine.yaml", "--json").json["totals"]["params"] == 44_549_160
    assert cli("list", "lenet6").status == 2


def test_version_and_help(cli):
    assert cli("--version").out == f"cnncalc {cnncalc.__version__}\n"
    assert [command for command in COMMANDS if command not in cli("--help").out or cli(command, "--help").status] == []


def test_completion(tmp_path):
    done = run(cwd=tmp_path, _CNNCALC_COMPLETE="complete_bash", COMP_WORDS="cnncalc l", COMP_CWORD="1")
    assert {"list", "layer", "lenet5"} <= set(done.stdout.split())


def test_a_closed_pipe_is_no_error(write):
    spec = write("net.yaml", flow(4, "relu: {repeat: 20000}"))
    with subprocess.Popen(
        [sys.executable, "-m", "cnncalc", spec, "--unfold"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_without_unicode(write):
    done = run(write("网络 1.yaml", flow("1x8x8", "maxpool: {name: 池化, kernel: 2}")), PYTHONIOENCODING="ascii")
    assert (done.returncode, "1x8x8 -> 1x4x4" in done.stdout) == (0, True)


def on_a_terminal(*arguments, **environment):
    pty = pytest.importorskip("pty")
    reader, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLUMNS": "80", "PYTHONUTF8": "1"} | environment
    with subprocess.Popen([sys.executable, "-m", "cnncalc", *arguments], stdout=terminal, env=environment):
        os.close(terminal)
        chunks = []
        try:
            while chunk := os.read(reader, 65536):
                chunks.append(chunk)
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(reader)
    return b"".join(chunks).decode()


def test_colour_is_for_terminals_that_want_it():
    assert "\x1b[" in on_a_terminal("lenet5")
    assert "\x1b[" not in on_a_terminal("lenet5", NO_COLOR="1") + run("lenet5").stdout


def test_a_plain_run_imports_no_more_than_it_needs():
    code = "import sys; from cnncalc.cli.app import run; run(['resnet50', '--json']); print(*sys.modules)"
    modules = (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.splitlines()[-1].split()
    )
    assert "cnncalc.spec.expanding.expansion" in modules
    assert [name for name in modules if name.startswith(("rich", "torch", "onnx", "cnncalc.importers."))] == []


@pytest.mark.parametrize("words", ["lenet -o out.pdf", "diff lenet lenet5 -o out.csv", "explain lenet -o out.json"])
def test_an_extension_never_hides_another_format(cli, tmp_path, words):
    assert cli(*words.split()).status == 2 and not list(tmp_path.iterdir())


def test_a_layout_without_an_input_is_not_ignored(cli):
    result = cli("lenet", "--layout", "HWC")
    assert result.status == 2 and "write layout: HWC" in result.err
