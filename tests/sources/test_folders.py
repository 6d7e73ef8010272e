"""Which files of a folder are looked at."""

import subprocess
import zipfile
from pathlib import Path

import pytest
from support import ROOT, flow
from support.repositories import commit_all, dense_spec, git


def test_hidden_ignored_and_excluded_files_are_left_out(cli, write):
    for name in ("good.yaml", "nested/good.yaml"):
        write(name, flow(4, "dense: 2"))
    for name in (".hidden/net.yaml", "build/net.yaml", "old/deep/net.yaml", "draft_net.yaml"):
        write(name, flow("1x4x4", "maxpool: 5"))
    write(".gitignore", "build/")
    subprocess.run("git init -q . && git init -q nested", shell=True, check=True)
    assert cli("check", ".", "--exclude", "old", "--exclude", "draft_*", "--json").json["summary"]["checked"] == 2
    assert cli("check", "build").status == 1  # an ignored folder is checked if it is named


@pytest.fixture(params=["in git", "without git"])
def models(request, cli, write):
    """A folder with one good spec."""
    write("models/net.yaml", dense_spec(2))
    if request.param == "in git":
        commit_all()


def checked(cli, *arguments):
    return [file["source"] for file in cli("check", *arguments, "--json").json["files"]]


def test_links_are_followed_and_each_file_is_checked_once(cli, write, models):
    write("other/big.yaml", dense_spec(2, top="budget: {params: 1}"))
    Path("models/other").symlink_to("../other")
    Path("models/again").symlink_to(".")
    Path("other/back").symlink_to("../models")
    assert cli("check", "models").status == 1
    assert checked(cli, "models") == ["models/net.yaml", "models/other/big.yaml"]
    assert checked(cli, ".") == ["models/net.yaml", "other/big.yaml"]
    assert checked(cli, "models", "--exclude", "other") == ["models/net.yaml"]


def test_a_spec_in_a_linked_folder_finds_its_includes(cli, write, models):
    write("other/net.yaml", flow(4, "head", top="include: ../blocks.yaml"))
    write("blocks.yaml", "blocks: {head: [dense: 2]}")
    Path("models/other").symlink_to("../other")
    assert cli("check", "models").status == 0


def test_what_may_hold_a_network_and_is_not_checked_is_named(cli, write, models):
    for name in ("a.keras", "b.onnx", "c.pt"):
        write(f"models/{name}", "junk")
    Path("models/gone").symlink_to("nowhere")
    result = cli("check", "models", "--strict", "--json")
    assert result.status == 0
    assert result.json["unchecked"] == ["models/a.keras", "models/b.onnx", "models/c.pt", "models/gone"]
    assert "models/a.keras: note not-checked" in cli("check", "models").out
    assert "not-checked" not in cli("check", "models", "--ignore", "not-checked").out
    assert "models/a.keras" not in cli("check", "models", "models/a.keras", "--json").json["unchecked"]


def test_a_ceiling_for_every_network_covers_archives(cli, models):
    with zipfile.ZipFile("models/pocket.keras", "w") as archive:
        archive.write(ROOT / "tests/data/keras/pocket_keras3.json", "config.json")
    result = cli("check", "models", "--budget", "params=10")
    assert result.status == 1
    assert "models/pocket.keras: error over-budget" in result.out


def test_a_hook_in_a_linked_worktree_leaves_out_ignored_files(cli, write, monkeypatch):
    write("main/models/net.yaml", dense_spec(2))
    write("main/.gitignore", "scratch*")
    commit_all("main")
    git("worktree", "add", "../linked", folder="main")
    write("linked/models/scratch.yaml", dense_spec(0))
    monkeypatch.chdir("linked")
    monkeypatch.setenv("GIT_DIR", git("rev-parse", "--absolute-git-dir"))
    assert cli("check", "models").status == 0
