"""Links, submodules and Git LFS at a commit, through `diff --against`."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest
from support import flow
from support.repositories import commit_all, dense_spec, git


@pytest.fixture(autouse=True)
def repository(cli, write, monkeypatch):
    write("repo/models/net.yaml", dense_spec(2))
    monkeypatch.chdir("repo")
    commit_all()


@pytest.fixture
def gate(cli):
    """Compares with the last commit, and allows no growth."""
    return lambda *paths: cli("diff", *paths, "--against", "main", "--max-increase", "params=0", "--json")


def statuses(result):
    return {diff["new"] or diff["old"]: diff["status"] for diff in result.json["diffs"]}


class TestLinks:
    @pytest.mark.parametrize("path", ["link", "link/net.yaml", "."])
    def test_a_linked_folder_is_compared(self, gate, write, path):
        Path("link").symlink_to("models")
        commit_all()
        assert list(statuses(gate(path)).values()) == ["unchanged"]
        write("repo/models/net.yaml", dense_spec(3))
        assert gate(path).status == 1

    @pytest.mark.parametrize("link_is_new", [False, True])
    def test_growth_behind_a_link_in_a_folder_fails(self, gate, write, link_is_new):
        write("repo/other/big.yaml", dense_spec(2))
        commit_all()
        Path("models/other").symlink_to("../other")
        if not link_is_new:
            commit_all()
        write("repo/other/big.yaml", dense_spec(3))
        assert gate("models").status == 1

    def test_a_link_leads_where_it_led_at_the_commit(self, gate, write):
        write("repo/larger/net.yaml", dense_spec(3))
        Path("current").symlink_to("models")
        commit_all()
        Path("current").unlink()
        Path("current").symlink_to("larger")
        (diff,) = gate("current").json["diffs"]
        assert diff["totals"]["params"] == {"old": 10, "new": 15, "change": 5}

    def test_a_link_out_of_the_repository_has_a_note(self, gate, write):
        write("outside/net.yaml", dense_spec(2))
        Path("link").symlink_to("../outside")
        commit_all()
        result = gate("link")
        assert result.status == 0
        assert "outside the repository" in result.json["notes"][0]["message"]

    def test_links_in_a_circle_end(self, gate):
        Path("models/up").symlink_to("..")
        Path("models/loop").symlink_to("loop")
        commit_all()
        assert statuses(gate("models")) == {"models/net.yaml": "unchanged"}


class TestSubmodules:
    @pytest.fixture(autouse=True)
    def submodule(self, repository, write):
        write("library/head.yaml", dense_spec(2))
        write("library/blocks.yaml", "blocks: {head: [dense: 2]}")
        commit_all("../library")
        git("submodule", "add", "../library", "models/sub")
        write("repo/models/user.yaml", flow(4, "head", top="include: sub/blocks.yaml"))
        commit_all()

    @pytest.mark.parametrize("path", ["models", "models/sub", "models/sub/head.yaml"])
    def test_a_spec_is_compared_with_the_commit_that_was_pinned(self, gate, write, path):
        assert set(statuses(gate(path)).values()) == {"unchanged"}
        write("repo/models/sub/head.yaml", dense_spec(3))
        commit_all("models/sub")
        assert gate(path).status == 1

    def test_an_include_is_too(self, gate, write):
        write("repo/models/sub/blocks.yaml", "blocks: {head: [dense: 3]}")
        assert gate("models/user.yaml").status == 1

    def test_one_that_has_moved_is_found(self, gate, write):
        git("mv", "models/sub", "models/moved")
        Path("models/user.yaml").unlink()
        write("repo/models/moved/head.yaml", dense_spec(3))
        result = gate("models")
        assert statuses(result)["models/moved/head.yaml"] == "renamed"
        assert result.status == 1

    @pytest.mark.parametrize("path", ["models", "models/user.yaml"])
    def test_a_commit_that_was_not_fetched_is_no_pass(self, gate, write, path):
        shutil.rmtree("models/sub")
        write("repo/models/sub/blocks.yaml", "blocks: {head: [dense: 3]}")
        commit_all("models/sub")
        result = gate(path)
        assert result.status == 2
        assert "git -C models/sub fetch" in result.err

    def test_one_that_is_not_checked_out_has_a_note(self, cli, gate):
        git("submodule", "deinit", "models/sub")
        Path("models/user.yaml").unlink()
        assert [note["file"] for note in gate("models").json["notes"]] == ["models/sub"]
        assert cli("check", "models", "--json").json["unchecked"] == ["models/sub"]


def lfs_pointer(text):
    digest = hashlib.sha256(text.encode()).hexdigest()
    return digest, f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(text)}\n"


class TestLargeFiles:
    @pytest.fixture(autouse=True)
    def pointer(self, repository, write):
        write("repo/models/net.yaml", lfs_pointer(dense_spec(2))[1])
        commit_all()

    def test_an_unchanged_file_needs_no_fetching(self, gate, write):
        assert gate("models/net.yaml").status == 0
        write("repo/models/net.yaml", dense_spec(2))
        assert statuses(gate("models")) == {"models/net.yaml": "unchanged"}

    def test_a_changed_file_is_compared_once_it_is_fetched(self, gate, write):
        write("repo/models/net.yaml", dense_spec(3))
        result = gate("models")
        assert result.status == 2
        assert "git lfs fetch origin main" in result.err
        digest, _ = lfs_pointer(dense_spec(2))
        write(f"repo/.git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}", dense_spec(2))
        assert gate("models").status == 1

    def test_a_changed_pointer_is_no_pass(self, gate, write):
        write("repo/models/net.yaml", lfs_pointer(dense_spec(3))[1])
        assert gate("models/net.yaml").status == 2

    def test_check_names_a_pointer(self, cli, write):
        write("repo/models/other.yaml", dense_spec(2))
        assert cli("check", "--json").json["unchecked"] == ["models/net.yaml"]


def test_a_file_is_read_through_the_filter_of_a_checkout(gate, write):
    git("config", "filter.secret.clean", "tr a-z b-za")
    git("config", "filter.secret.smudge", "tr b-za a-z")
    write("repo/.gitattributes", "secret.yaml filter=secret")
    write("repo/secret.yaml", dense_spec(2))
    commit_all()
    write("repo/secret.yaml", dense_spec(3))
    assert gate("secret.yaml").status == 1


def test_gits_own_reason_is_shown(gate, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    result = gate("models")
    assert result.status == 2
    assert "dubious ownership" in result.err


def test_a_repository_may_keep_its_history_elsewhere(gate, write, monkeypatch):
    Path(".git").rename("../history")
    monkeypatch.setenv("GIT_DIR", "../history")
    write("repo/models/net.yaml", dense_spec(3))
    assert gate("models").status == 1
