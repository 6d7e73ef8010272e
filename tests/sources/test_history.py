"""Networks at a git commit, through `diff --against`."""

import zipfile
from pathlib import Path

import pytest
from support import ROOT, flow
from support.repositories import commit_all, dense_spec, git

CONV = "conv: {filters: 4, kernel: 3, padding: 1, activation: relu}"
MOVED = flow("4x8x8", CONV, CONV, "maxpool: 2", "dense: 10")


@pytest.fixture(autouse=True)
def repository(tmp_path, write):
    write("nets/net.yaml", flow(4, "head", top="include: ../common/blocks.yaml"))
    write("nets/moved.yaml", MOVED)
    write("nets/gone.yaml", "{name: going, input: 7, layers: [relu, tanh]}")
    write("common/blocks.yaml", "blocks: {head: [dense: 2]}")
    commit_all(tmp_path)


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


class TestBrokenAtTheCommit:
    @pytest.fixture(autouse=True, params=["layers: [conv]", "layers: [conv"])
    def broken_spec(self, request, repository, cli, write):
        write("nets/broken.yaml", request.param)
        commit_all()

    def test_leaving_it_broken_fails(self, cli):
        assert cli("diff", "nets", "--against", "HEAD").status == 1

    def test_mending_it_passes(self, cli, write):
        write("nets/broken.yaml", dense_spec(2))
        result = cli("diff", "nets", "--against", "HEAD", "--max-increase", "params=0")
        assert result.status == 0
        assert "nets/broken.yaml: changed (it was broken" in result.out

    @pytest.mark.parametrize("path", ["nets", "nets/broken.yaml"])
    def test_deleting_it_passes(self, cli, path):
        Path("nets/broken.yaml").unlink()
        result = cli("diff", path, "--against", "HEAD")
        assert result.status == 0
        assert "HEAD:nets/broken.yaml: deleted" in result.out


def test_a_spec_that_no_commit_can_build_is_not_taken_for_mended(cli, write):
    write(".gitignore", "common/")
    git("rm", "--cached", "common/blocks.yaml")
    commit_all()
    result = cli("diff", "nets", "--against", "HEAD", "--max-increase", "params=0")
    assert result.status == 2
    assert "git ignores common/blocks.yaml" in result.err


def test_a_spec_that_is_moved_in_from_elsewhere_is_compared(cli, write):
    Path("nets/moved.yaml").unlink()
    write("elsewhere/net.yaml", MOVED.replace("dense: 10", "dense: 11"))
    assert cli("diff", "elsewhere", "--against", "HEAD", "--max-increase", "params=0").status == 1


@pytest.mark.parametrize("text", ["token: not-for-the-log", "token: [not-for-the-log"])
def test_a_spec_that_becomes_another_file_shows_none_of_it(cli, write, text):
    write("nets/gone.yaml", text)
    result = cli("diff", "nets", "--against", "HEAD")
    assert result.status == 1
    assert "not-for-the-log" not in result.out + result.err


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("budget: {params: 50K}", "", ["budget params removed"]),
        ("budget: {params: 50K}", "budget: {params: 500K}", ["budget params raised"]),
        ("budget: {params: 50K}", "budget: {params: 5K, macs: 1M}", ["budget params lowered", "budget macs added"]),
        ("budget: {params: 50K}", "budget: {params: 50_000}", []),
        ("budget: {weights: 1kB}", "budget: {weights: 1kB, dtype: int8}", ["budget weights changed"]),
        ("expect: {params: 10}", "ignore: unread-pixels", ["expect params removed", "ignore unread-pixels added"]),
    ],
)
def test_a_change_to_the_rules_is_a_change(cli, write, old, new, changes):
    write("net.yaml", dense_spec(2, top=old))
    commit_all()
    write("net.yaml", dense_spec(2, top=new))
    (diff,) = cli("diff", "net.yaml", "--against", "HEAD", "--json").json["diffs"]
    assert [f"{rule['key']} {rule['name']} {rule['change']}" for rule in diff["rules"]] == changes
    assert diff["status"] == ("changed" if changes else "unchanged")
    words = " ".join(cli("diff", "net.yaml", "--against", "HEAD").out.split())
    assert all(change in words for change in changes)


def yolo_file(**widths):
    scales = ", ".join(f"{scale}: [1, {width}, 1024]" for scale, width in widths.items())
    return f"nc: 3\nscales: {{{scales}}}\nbackbone: [[-1, 1, Conv, [64, 3]]]\nhead: [[-1, 1, Classify, [nc]]]\n"


@pytest.mark.parametrize(
    ("widths", "outcomes"),
    [
        ({"n": 1, "s": 2}, [("n", "unchanged", True), ("s", "unchanged", True)]),
        ({"n": 1, "s": 3}, [("n", "unchanged", True), ("s", "changed", False)]),
        ({"n": 1, "m": 3}, [("n", "unchanged", True), ("m", "new", True), ("s", "deleted", True)]),
        ({"s": 2, "n": 1}, [(None, "changed", False), ("s", "unchanged", True), ("n", "unchanged", True)]),
    ],
)
def test_every_scale_is_compared(cli, write, widths, outcomes):
    write("y.yaml", yolo_file(n=1, s=2))
    commit_all()
    write("y.yaml", yolo_file(**widths))
    diffs = cli("diff", "y.yaml", "--against", "HEAD", "--max-increase", "params=0", "--json").json["diffs"]
    assert [(diff["variant"].get("scale"), diff["status"], diff["ok"]) for diff in diffs] == outcomes


def test_two_files_are_compared_at_every_scale_unless_one_is_set(cli, write):
    files = [write("old.yaml", yolo_file(n=1, s=2)), write("new.yaml", yolo_file(n=1, s=3))]
    result = cli("diff", *files, "--max-increase", "params=0")
    assert result.status == 1
    assert "(with scale=s)" in result.err
    assert cli("diff", *files, "--max-increase", "params=0", "--set", "scale=n").status == 0


def test_an_archive_is_named_or_with_a_ceiling_compared(cli):
    with zipfile.ZipFile("nets/pocket.keras", "w") as archive:
        archive.write(ROOT / "tests/data/keras/pocket_keras3.json", "config.json")
    commit_all()
    assert cli("diff", "--against", "HEAD", "--json").json["notes"][0]["file"] == "nets/pocket.keras"
    Path("nets/pocket.keras").rename("nets/other.keras")
    assert "nets/other.keras: renamed" in cli("diff", "--against", "HEAD", "--max-increase", "params=0").out
