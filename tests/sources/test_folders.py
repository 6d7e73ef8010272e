"""Which files of a folder are looked at."""

import subprocess

from support import flow


def test_hidden_ignored_and_excluded_files_are_left_out(cli, write):
    for name in ("good.yaml", "nested/good.yaml"):
        write(name, flow(4, "dense: 2"))
    for name in (".hidden/net.yaml", "build/net.yaml", "old/deep/net.yaml", "draft_net.yaml"):
        write(name, flow("1x4x4", "maxpool: 5"))
    write(".gitignore", "build/")
    subprocess.run("git init -q . && git init -q nested", shell=True, check=True)
    assert cli("check", ".", "--exclude", "old", "--exclude", "draft_*", "--json").json["summary"]["checked"] == 2
    assert cli("check", "build").status == 1  # an ignored folder is checked if it is named
