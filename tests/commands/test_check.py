"""`check`, a gate that must never pass by accident. tests/sources has what it finds in a folder."""

import json

import pytest
from support import flow, run

GOOD = flow(4, "dense: 2")
BROKEN = flow("1x4x4", "maxpool: 5")


def test_lines_and_summary(cli, write):
    write("nets/good.yaml", GOOD)
    write("nets/deep/broken.yml", BROKEN)
    write("nets/other.yaml", "services: {web: {image: nginx}}")
    result = cli("check", "nets", "lenet5")
    assert result.status == 1
    assert result.out.startswith("nets/deep/broken.yml:3:5: error kernel-too-large: ")
    assert result.out.endswith("Checked 3 specs: 1 failed, 1 error, 0 warnings. Skipped 1 other file.\n")
    summary = cli("check", "nets", "--json").json["summary"]
    assert summary == {"checked": 2, "failed": 1, "skipped": 1, "unchecked": 0, "errors": 1, "warnings": 0}


@pytest.mark.parametrize("arguments", ["empty", "good.yaml empty", "missing.yaml", ". --exclude *.yaml"])
def test_finding_no_spec_is_wrong_usage(cli, write, arguments):
    write("good.yaml", GOOD)
    write("empty/config.yaml", "epochs: 3")
    assert cli("check", *arguments.split()).status == 2


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 0),
        ("--strict", 1),
        ("--strict --ignore unread-pixels", 0),
        ("--budget params=9", 1),
        ("--budget params=10", 0),
    ],
)
def test_strict_ignore_and_budget(cli, write, options, status):
    write("net.yaml", flow("1x5x5", "maxpool: 2", "dense: 2"))
    assert cli("check", "net.yaml", *options.split()).status == status


def test_github_annotations_keep_text_as_text(cli, write):
    write("a,b.yaml", flow(4, 'dense: {name: "50%\\n::error::x", units: 2, in_features: 3}'))
    annotation, summary = cli("check", "a,b.yaml", "--format", "github").out.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb.yaml,line=3,col=61,endLine=3,endColumn=62,title=input-mismatch::50%25\\n::error::x expects 3"
    )
    assert summary.startswith("Checked 1 spec")


def test_sarif(cli, write):
    sarif = cli("check", write("my nets/net.yaml", BROKEN), "--format", "sarif").json
    (sarif_run,) = sarif["runs"]
    (result,) = sarif_run["results"]
    assert sarif["version"] == "2.1.0"
    assert result["level"] == "error"
    assert result["ruleId"] == sarif_run["tool"]["driver"]["rules"][0]["id"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20nets/net.yaml"},
        "region": {"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 15},
    }


def test_many_files_are_shared_among_processes_and_reported_in_order(tmp_path, write):
    for length in range(1, 201):
        spec = flow(f"{{channels: 1, length: {length}}}", "maxpool: 4", top="ignore: unread-pixels")
        write(f"many/{length:03}.yaml", spec)
    process = run("check", "many", "--json", cwd=tmp_path)
    document = json.loads(process.stdout)
    assert process.returncode == 1
    assert document["summary"]["checked"] == 200
    places = [(diagnostic["file"], diagnostic["line"]) for diagnostic in document["diagnostics"]]
    assert places == [("many/001.yaml", 3), ("many/002.yaml", 3), ("many/003.yaml", 3)]

    (tmp_path / "many/gone.yaml").symlink_to("nowhere")
    process = run("check", "many", cwd=tmp_path)
    assert process.returncode == 2
    assert "cannot read many/gone.yaml" in process.stderr


def test_a_name_that_is_taken_for_a_builtin_is_announced(cli, write):
    assert "this checks the built-in unet" in cli("check", "unet").err
    assert cli("check", "unet/").status == 2
    write("unet/net.yaml", GOOD)
    assert cli("check", "unet").err == ""
