import subprocess
from pathlib import Path

import pytest
from support import flow

CONV = "conv: {filters: 4, kernel: 3, padding: 1, activation: relu}"
BASE = flow("4x8x8", CONV, CONV, "maxpool: 2", "dense: 10")


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ("params=65", 0),
        ("params=64", 1),
        ("params=7%", 0),
        ("params=6.8%", 1),
        ("macs=1K", 0),
        ("macs=0%", 1),
        ("macs=x%", 2),
        ("mcas=1", 2),
    ],
)
def test_max_increase(cli, write, limit, status):
    old, new = write("old.yaml", BASE), write("new.yaml", BASE.replace("10", "11"))  # 946 and 1,011 parameters
    assert cli("diff", old, new, "--max-increase", limit).status == status
    assert cli("diff", new, old, "--max-increase", limit).status == (status == 2) * 2


def test_a_broken_side_never_passes(cli, write):
    good, broken = write("good.yaml", BASE), write("broken.yaml", BASE.replace("maxpool: 2", "maxpool: 9"))
    assert [
        cli("diff", *sides).status for sides in ((good, broken), (broken, good), (good, "missing.yaml"), (good,))
    ] == [1, 1, 2, 2]


def test_markdown(cli, write):
    text = cli(
        "diff",
        write("a.yaml", BASE),
        write("b.yaml", flow("4x8x8", CONV, CONV, "maxpool: 2", "dense: {units: 11, name: a|b}")),
        "-f",
        "markdown",
    ).out
    assert "a\\|b" in text
    assert "+6.87%" in text


class TestAgainst:
    @pytest.fixture(autouse=True)
    def repository(self, cli, write):
        write("nets/net.yaml", flow(4, "head", top="include: ../common/blocks.yaml"))
        write("nets/moved.yaml", BASE)
        write("nets/gone.yaml", "{name: going, input: 7, layers: [relu, tanh]}")
        write("common/blocks.yaml", "blocks: {head: [dense: 2]}")
        subprocess.run(
            "git init -q . && git add . && git -c user.name=t -c user.email=t@example.com commit -qm base",
            shell=True,
            check=True,
        )

    def test_includes_are_read_at_the_ref_too(self, cli, write, monkeypatch):
        write("common/blocks.yaml", "blocks: {head: [dense: 3]}")
        monkeypatch.chdir("nets")
        (diff,) = cli("diff", "net.yaml", "--against", "HEAD", "--json").json["diffs"]
        assert diff["totals"]["params"] == {"old": 10, "new": 15, "change": 5}

    def test_new_deleted_and_renamed(self, cli, write):
        Path("nets/gone.yaml").unlink()
        Path("nets/moved.yaml").unlink()
        write("nets/renamed.yaml", BASE.replace("10", "11"))
        write("nets/fresh.yaml", flow("1x5x5", "avgpool: 5"))
        result = cli("diff", ".", "--against", "HEAD", "--max-increase", "params=1%", "--json")
        assert {each["new"] or each["old"]: (each["status"], each["ok"]) for each in result.json["diffs"]} == {
            "nets/fresh.yaml": ("new", True),
            "nets/net.yaml": ("unchanged", True),
            "nets/renamed.yaml": ("renamed", False),
            "HEAD:nets/gone.yaml": ("deleted", True),
        }
        assert result.status == 1

    def test_an_emptied_spec_is_broken_and_not_deleted(self, cli, write):
        write("nets/gone.yaml", "")
        assert cli("diff", "--against", "HEAD").status == 1

    def test_a_new_spec_that_is_broken_fails(self, cli, write):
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
    def test_what_cannot_be_compared_never_passes(self, cli, arguments):
        assert cli("diff", *arguments.split()).status == 2
