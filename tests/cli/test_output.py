"""What reaches files, pipes and terminals."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest
from support import flow, run


def run_on_a_terminal(*arguments, **environment):
    """Runs the command line with a terminal for its standard output, and returns what that shows."""
    pty = pytest.importorskip("pty")
    reader, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLUMNS": "80", "PYTHONUTF8": "1"} | environment
    shown = b""
    with subprocess.Popen([sys.executable, "-m", "cnncalc", *arguments], stdout=terminal, env=environment):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(reader, 65536):
                shown += chunk
    os.close(reader)
    return shown.decode()


def test_a_broken_network_replaces_no_file(cli, write, tmp_path):
    assert cli("lenet5", "-o", "report.json")[:2] == (0, "")
    written = (tmp_path / "report.json").read_text()
    assert json.loads(written)["totals"]["params"] == 60_000
    broken = write("net.yaml", flow("1x4x4", "relu", "maxpool: 5"))
    assert cli(broken, "-o", "report.json").status == 1
    assert (tmp_path / "report.json").read_text() == written


@pytest.mark.parametrize(
    "command", ["show", "explain", "draw", "sizes", "sweep", "check", "convert --to spec", "diff lenet5"]
)
@pytest.mark.parametrize("output", ["net.yaml", "blocks.yaml"])
def test_no_command_writes_over_its_input(cli, write, command, output):
    texts = {"net.yaml": flow("1x8x8", "b", top="include: blocks.yaml"), "blocks.yaml": "blocks: {b: [dense: 2]}"}
    paths = {name: write(name, text) for name, text in texts.items()}
    assert cli(*command.split(), "net.yaml", "-o", output).status == 2
    assert paths[output].read_text() == texts[output]


def test_a_closed_pipe_is_no_error(write):
    spec = write("net.yaml", flow(4, "relu: {repeat: 20000}"))
    command = [sys.executable, "-m", "cnncalc", spec, "--unfold"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_pipe_without_unicode_gets_signs_in_ascii(write, encoding):
    spec = write("网络 1.yaml", flow("1x8x8", "maxpool: {name: 池化, kernel: 2}"))
    process = run(spec, PYTHONIOENCODING=encoding)
    assert process.returncode == 0
    assert "1x8x8 -> 1x4x4" in process.stdout
    assert "?? " in process.stdout


@pytest.mark.parametrize(
    "words", ["lenet5", "explain lenet5", "sizes unet", "diff lenet lenet5", "layer maxpool 2 -p 1 -i 1x3x3"]
)
def test_every_sign_has_a_spelling_in_ascii(words):
    process = run(*words.split(), PYTHONIOENCODING="ascii")
    assert process.returncode == 0
    assert "?" not in process.stdout


def test_a_terminal_without_unicode_gets_signs_in_ascii():
    assert "1x32x32 -> 10" in run_on_a_terminal("lenet5", PYTHONIOENCODING="ascii")


def test_colour_is_for_terminals_that_want_it():
    escape = "\x1b["
    assert escape in run_on_a_terminal("lenet5")
    assert escape not in run_on_a_terminal("lenet5", NO_COLOR="1")
    assert escape not in run("lenet5").stdout


@pytest.mark.parametrize("old_files", [{}, {"report.html": "old"}])
def test_a_write_that_fails_halfway_changes_nothing(write, tmp_path, old_files):
    for name, text in old_files.items():
        write(name, text)
    command = ["bash", "-c", 'ulimit -f 4; "$0" -B -m cnncalc resnet50 -o report.html', sys.executable]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert process.returncode == 2
    assert "cannot write report.html" in process.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == old_files


@pytest.mark.parametrize("format", ["table", "markdown", "csv", "latex", "html"])
def test_a_table_grows_linearly_with_the_width_of_a_join(cli, write, format):
    def report(width):
        names = [f"branch{index}" for index in range(width)]
        branches = [f"dense: {{name: {name}, units: 2, from: input}}" for name in names]
        spec = write("net.yaml", flow(4, *branches, f"concat: {{with: [{', '.join(names[:-1])}]}}"))
        return cli(spec, "--format", format).out

    assert "branch397, branch398" in report(400)
    assert len(report(400)) < 2.2 * len(report(200))
