"""Where `check` places its annotations, and what GitHub requires of SARIF."""

from pathlib import Path

import pytest
from support import flow
from support.repositories import commit_all, dense_spec

OVER_BUDGET = dense_spec(2, top="budget: {params: 1}")


def sarif_run(cli, *arguments):
    (run,) = cli("check", *arguments, "--format", "sarif").json["runs"]
    return run


def location_of(result):
    return result["locations"][0]["physicalLocation"]


@pytest.mark.parametrize("path", ["net.yaml", ".", "../models/net.yaml", "../link", "../link/net.yaml"])
def test_paths_start_at_the_top_of_the_repository(cli, write, monkeypatch, path):
    write("models/net.yaml", OVER_BUDGET)
    Path("link").symlink_to("models")
    commit_all()
    monkeypatch.chdir("models")
    assert cli("check", path, "--format", "github").out.startswith("::error file=models/net.yaml,line=")
    (result,) = sarif_run(cli, path)["results"]
    assert location_of(result)["artifactLocation"]["uri"] == "models/net.yaml"


def test_a_repository_may_be_checked_out_in_a_subfolder(cli, write):
    write("checkout/models/net.yaml", OVER_BUDGET)
    commit_all("checkout")
    assert cli("check", "checkout", "--format", "github").out.startswith("::error file=models/net.yaml,")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (dense_spec(2), ["--budget", "params=1"]),  # about the whole file
        (dense_spec(2), ["--input", "8x8x8x8"]),  # about an option
        (flow("4x8x8", "bottleneck: 0", top="include: resnet50"), []),  # in a built-in's block
        (flow(4, *[f"nothing{index}" for index in range(200)]), []),  # with more errors than are listed
    ],
    ids=["budget", "input", "built-in", "many"],
)
def test_every_result_is_in_the_users_file_and_every_rule_is_described(cli, write, text, options):
    write("net.yaml", text)
    run = sarif_run(cli, "net.yaml", *options)
    assert run["results"]
    for result in run["results"]:
        location = location_of(result)
        assert location["artifactLocation"]["uri"] == "net.yaml"
        assert list(location["region"]) == ["startLine", "startColumn", "endLine", "endColumn"]
        assert min(location["region"].values()) >= 1
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))


def test_a_builtin_has_a_location_too(cli):
    (result,) = sarif_run(cli, "lenet5", "--budget", "params=1")["results"]
    assert location_of(result)["artifactLocation"]["uri"] == "built-in%3Alenet5"
