"""`check --tracked`, which sees only what a commit would have."""

from pathlib import Path

import pytest
from support import flow
from support.repositories import commit_all, dense_spec, git


@pytest.fixture(autouse=True)
def repository(cli, write):
    write("models/net.yaml", flow(4, "head", top="include: ../common/blocks.yaml"))
    write("common/blocks.yaml", "blocks: {head: [dense: 2]}")
    commit_all()


def test_an_untracked_include_fails(cli):
    assert cli("check", "--tracked").status == 0
    git("rm", "--cached", "common/blocks.yaml")
    result = cli("check", "--tracked")
    assert result.status == 1
    assert "git add" in result.out
    assert cli("check").status == 0


def test_an_include_through_an_untracked_link_fails(cli):
    git("mv", "common", "moved")
    Path("common").symlink_to("moved")
    assert cli("check", "--tracked", "models").status == 1
    git("add", "common")
    assert cli("check", "--tracked", "models").status == 0


def test_an_untracked_draft_stops_no_commit(cli, write):
    write("models/draft.yaml", dense_spec(0))
    assert cli("check", "--tracked").status == 0
    assert cli("check", "--tracked", "models/draft.yaml").status == 2


def test_a_builtin_is_no_path_but_can_be_included(cli, write):
    assert cli("check", "--tracked", "unet").status == 2
    write("models/net.yaml", flow("256x8x8", "bottleneck: 64", top="include: resnet50"))
    assert cli("check", "--tracked").status == 0


def test_the_index_is_the_one_that_git_gives_a_hook(cli, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    git("add", "models")
    assert cli("check", "--tracked", "models").status == 1
