"""Standard streams that are full or closed."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def shell(words, folder):
    """Runs the command line with a shell's redirections."""
    command = ["bash", "-c", f'"$0" -m cnncalc {words}', sys.executable]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("words", ["lenet5", "lenet5 --json", "list lenet5", "--help", "--version"])
@pytest.mark.parametrize(
    ("redirection", "reason"), [(">/dev/full", "No space left on device"), (">&-", "it is closed")]
)
def test_output_that_cannot_be_written_is_one_plain_error(tmp_path, words, redirection, reason):
    process = shell(f"{words} {redirection}", tmp_path)
    assert process.returncode == 2
    assert process.stderr == f"error usage: cannot write to standard output: {reason}\n"


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_standard_error_changes_no_status(tmp_path, redirection):
    assert shell(f"check lenet5 {redirection}", tmp_path).returncode == 0
    assert shell(f"lenet5 --budget params=1 {redirection}", tmp_path).returncode == 1


def test_a_file_needs_no_standard_output(tmp_path):
    assert shell("lenet5 -o report.md >&-", tmp_path).returncode == 0
    assert "60,000" in (tmp_path / "report.md").read_text()


def test_a_name_for_standard_output_keeps_what_the_shell_has_written(tmp_path):
    (tmp_path / "log").write_text("before\n")
    assert shell("lenet5 -o /dev/stdout >>log", tmp_path).returncode == 0
    assert (tmp_path / "log").read_text().startswith("before\nLeNet-5")
