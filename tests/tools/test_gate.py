"""The pre-commit hook and the GitHub action, in a repository of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SPEC = "input: 3x8x8\nlayers:\n  - conv: {filters: %d, kernel: %d}\n"


@pytest.fixture
def shell(tmp_path, write):
    def call(*words, **environment):
        done = subprocess.run(
            list(map(str, words)), cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    write("my models/net.yaml", SPEC % (4, 3))
    call("git", "init")
    call("git", "add", ".")
    assert call("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "net")[0] == 0
    return call


def test_the_hook_passes_a_good_spec_and_stops_a_broken_one(shell, write):
    hook = (sys.executable, "-m", "pre_commit", "try-repo", ROOT, "cnncalc", "--all-files")
    status, text = shell(*hook)
    assert status == 0 and "Passed" in text, text
    write("my models/net.yaml", SPEC % (4, 9))
    status, text = shell(*hook)
    assert status == 1 and "my models/net.yaml:3:5: error kernel-too-large" in text


def test_actionlint_accepts_the_example_and_knows_the_inputs(shell, write, tmp_path):
    shutil.copy(ROOT / "action.yml", tmp_path)
    workflow = (ROOT / "examples/workflow.yml").read_text().replace("OWNER/cnncalc@main", "./")
    write(".github/workflows/networks.yml", workflow)
    assert shell("actionlint") == (0, "")
    write(".github/workflows/networks.yml", workflow.replace("strict:", "strikt:"))
    assert 'input "strikt" is not defined' in shell("actionlint")[1]


@pytest.fixture
def action(shell, tmp_path_factory):
    """The action's last step, as a runner starts it, with this environment's cnncalc."""
    temp, step = tmp_path_factory.mktemp("runner"), ACTION["runs"]["steps"][-1]
    (temp / "cnncalc").symlink_to(Path(sys.executable).parent.parent)

    def call(**given):
        inputs = {name: given.get(name.replace("-", "_"), each["default"]) for name, each in ACTION["inputs"].items()}
        variables = {key: inputs[value.split()[1].removeprefix("inputs.")] for key, value in step["env"].items()}
        variables |= {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
        (temp / "summary").write_text("")
        return *shell("bash", "-eo", "pipefail", "-c", step["run"], **variables), (temp / "summary").read_text()

    return call


def test_the_action_annotates_and_fails(action, write):
    assert action()[0] == 0
    status, text, _ = action(paths="my models\n", budget="macs=1G\nparams=111\n")
    assert status == 1 and "params is 112, 1 over the budget" in text  # (3×3×3 + 1) × 4
    write("my models/net.yaml", SPEC % (4, 9))
    status, text, _ = action()
    assert status == 1
    assert "::error file=my models/net.yaml,line=3,col=5,endLine=3,endColumn=9,title=kernel-too-large::" in text
    assert action(exclude="my models")[0] == 2


def test_the_action_compares(action, write):
    write("my models/net.yaml", SPEC % (5, 3))
    status, _, summary = action(against="HEAD", max_increase="params=25%")
    assert status == 0 and "+28" in summary
    assert action(against="HEAD", max_increase="params=24%")[0] == 1
    assert action(against="nowhere")[0] == 2
    assert action(max_increase="params=25%")[0] == 2


def test_an_input_is_never_code(action, tmp_path):
    assert action(paths="$(touch ran); `touch ran`")[0] == 2
    assert not (tmp_path / "ran").exists()
