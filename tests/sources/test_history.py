"""Networks at a git commit, through `diff --against`."""

import subprocess
from pathlib import Path

import pytest
from support import flow

CONV = "conv: {filters: 4, kernel: 3, padding: 1, activation: relu}"
MOVED = flow("4x8x8", CONV, CONV, "maxpool: 2", "dense: 10")


@pytest.fixture(autouse=True)
def repository(tmp_path, write):
    write("nets/net.yaml", flow(4, "head", top="include: ../common/blocks.yaml"))
    write("nets/moved.yaml", MOVED)
    write("nets/gone.yaml", "{name: going, input: 7, layers: [relu, tanh]}")
    write("common/blocks.yaml", "blocks: {head: [dense: 2]}")
    script = "git init -q . && git add . && git -c user.name=t -c user.email=t@example.com commit -qm base"
    subprocess.run(script, shell=True, check=True, cwd=tmp_path)


def test_includes_are_read_at_the_commit_too(cli, write, monkeypatch):
    write("common/blocks.yaml", "blocks: {head: [dense: 3]}")
    monkeypatch.chdir("nets")
    (diff,) = cli("diff", "net.yaml", "--against", "HEAD", "--json").json["diffs"]
    assert diff["totals"]["params"] == {"old": 10, "new": 15, "change": 5}


def test_new_deleted_and_renamed(cli, write):
    Path("nets/gone.yaml").unlink()
    Path("nets/moved.yaml").unlink()
    write("nets/renamed.yaml", MOVED.replace("dense: 10", "dense: 11"))
    write("nets/fresh.yaml", flow("1x5x5", "avgpool: 5"))
    result = cli("diff", ".", "--against", "HEAD", "--max-increase", "params=1%", "--json")
    assert {diff["new"] or diff["old"]: (diff["status"], diff["ok"]) for diff in result.json["diffs"]} == {
        "nets/fresh.yaml": ("new", True),
        "nets/net.yaml": ("unchanged", True),
        "nets/renamed.yaml": ("renamed", False),
        "HEAD:nets/gone.yaml": ("deleted", True),
    }
    assert result.status == 1


def test_an_emptied_spec_is_broken_and_not_deleted(cli, write):
    write("nets/gone.yaml", "")
    assert cli("diff", "--against", "HEAD").status == 1


def test_a_new_spec_that_is_broken_fails(cli, write):
    assert cli("diff", write("nets/fresh.yaml", flow(4, "nothing")), "--against", "HEAD").status == 1


@pytest.mark.parametrize(
    "arguments",
    [
        "nets --against nowhere",
        "nets --against=",
        "nets --against=--all",
        "missing.yaml --against HEAD",
        "shared --against HEAD",
    ],
)
def test_what_cannot_be_compared_never_passes(cli, arguments):
    assert cli("diff", *arguments.split()).status == 2
