"""A gate must never pass by accident."""

import json
import subprocess

import pytest
from support import flow, run

GOOD, BROKEN = flow(4, "dense: 2"), flow("1x4x4", "maxpool: 5")


def test_lines_and_summary(cli, write):
    write("nets/good.yaml", GOOD)
    write("nets/deep/broken.yml", BROKEN)
    write("nets/other.yaml", "services: {web: {image: nginx}}")
    result = cli("check", "nets", "lenet5")
    assert result.status == 1
    assert result.out.startswith("nets/deep/broken.yml:3:5: error kernel-too-large: ")
    assert result.out.endswith("Checked 3 specs: 1 failed, 1 error, 0 warnings. Skipped 1 other file.\n")
    assert cli("check", "nets", "--json").json["summary"] == {
        "checked": 2,
        "failed": 1,
        "skipped": 1,
        "errors": 1,
        "warnings": 0,
    }


@pytest.mark.parametrize(
    "arguments", [["empty"], ["good.yaml", "empty"], ["missing.yaml"], [".", "--exclude", "*.yaml"]]
)
def test_finding_no_spec_is_wrong_usage(cli, write, arguments):
    write("good.yaml", GOOD)
    write("empty/config.yaml", "epochs: 3")
    assert cli("check", *arguments).status == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("workflow.yml", "name: CI\non: push\njobs: {test: {steps: [{run: make}]}}"),
        ("action.yml", "name: A\ndescription: B\ninputs: {x: {}}\noutputs: {y: {}}\nruns: {using: composite}"),
        ("train.yaml", "layers: [64, 128]\nlr: 0.1\nepochs: 3\nactivation: relu"),
        ("serverless.yml", "service: api\nprovider: {name: aws}\nlayers: {deps: {path: deps}}"),
        ("cluster.yaml", "kind: Service\n---\nkind: Deployment"),
        ("stack.yaml", "Resources: {Name: !Ref Other}"),
        ("playbook.yml", "- hosts: all\n  vars: {a: 1}"),
        ("empty.yaml", ""),
        ("tsconfig.json", '{ // a comment\n"strict": true}'),
        ("setup.cfg", "[metadata]\nname = x"),
        ("solver.prototxt", 'net: "train.prototxt"\nbase_lr: 0.01'),
    ],
)
def test_what_is_clearly_something_else_is_skipped_in_a_folder_only(cli, write, name, text):
    write("good.yaml", GOOD)
    write(name, text)
    assert cli("check", ".", "--json").json["skipped"] == [name]
    assert cli("check", name).status == 1


def test_our_own_report_is_skipped(cli, write):
    write("good.yaml", GOOD)
    cli("good.yaml", "-o", "report.json")
    assert cli("check", "--json").json["skipped"] == ["report.json"]


@pytest.mark.parametrize(
    "text",
    [
        "input: 4\nlayer: [dense: 2]",
        "inptu: 4\nlayres: [dnese: 2]",
        "input: 4\nsteps: [dense: 2]\nauthor: me\ndate: now",
        "Layers: [relu]",
        "name: net\ninput: 3x4x4",
        "input: 4\nlayers: [dense: 2",
        "input：4\nlayers：[dense：2]",
        "- conv: {filters: 2, kernel: 3}",
        "kind: Service\n---\ninput: 4\nlayers: [relu]",
        "# café\ninput: 4\nlayers: [relu]".encode("latin-1"),
    ],
)
def test_a_misspelt_or_unreadable_spec_fails(cli, write, text):
    write("good.yaml", GOOD)
    write("net.yaml", text)
    assert cli("check", ".").status == 1


def test_what_a_scan_leaves_out(cli, write):
    for name in ("good.yaml", "nested/good.yaml"):
        write(name, GOOD)
    for name in (".hidden/net.yaml", "build/net.yaml", "old/deep/net.yaml", "draft_net.yaml"):
        write(name, BROKEN)
    write(".gitignore", "build/")
    subprocess.run("git init -q . && git init -q nested", shell=True, check=True)
    assert cli("check", ".", "--exclude", "old", "--exclude", "draft_*", "--json").json["summary"]["checked"] == 2
    assert cli("check", "build").status == 1


def test_strict_ignore_and_budget(cli, write):
    write("net.yaml", flow("1x5x5", "maxpool: 2", "dense: 2"))
    options = (
        [],
        ["--strict"],
        ["--strict", "--ignore", "unread-pixels"],
        ["--budget", "params=9"],
        ["--budget", "params=10"],
    )
    assert [cli("check", "net.yaml", *each).status for each in options] == [0, 1, 0, 1, 0]


def test_github_annotations_keep_text_as_text(cli, write):
    write("a,b.yaml", flow(4, 'dense: {name: "50%\\n::error::x", units: 2, in_features: 3}'))
    annotation, summary = cli("check", "a,b.yaml", "--format", "github").out.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb.yaml,line=3,col=61,endLine=3,endColumn=62,title=input-mismatch::"
        "50%25\\n::error::x expects 3"
    )
    assert summary.startswith("Checked 1 spec")


def test_sarif(cli, write):
    sarif = cli("check", write("my nets/net.yaml", BROKEN), "--format", "sarif").json
    (run,) = sarif["runs"]
    (result,) = run["results"]
    assert (sarif["version"], result["level"], result["ruleId"]) == (
        "2.1.0",
        "error",
        run["tool"]["driver"]["rules"][0]["id"],
    )
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20nets/net.yaml"},
        "region": {"startLine": 3, "startColumn": 5, "endLine": 3, "endColumn": 12},
    }


def test_many_files_are_shared_among_processes_and_reported_in_order(tmp_path, write):
    for size in range(1, 201):
        write(
            f"many/{size:03}.yaml", flow(f"{{channels: 1, length: {size}}}", "maxpool: 4", top="ignore: unread-pixels")
        )
    done = run("check", "many", "--json", cwd=tmp_path)
    document = json.loads(done.stdout)
    assert (done.returncode, document["summary"]["checked"]) == (1, 200)
    assert [(each["file"], each["line"]) for each in document["diagnostics"]] == [
        (f"many/00{n}.yaml", 3) for n in "123"
    ]
    (tmp_path / "many/gone.yaml").symlink_to("nowhere")
    done = run("check", "many", cwd=tmp_path)
    assert done.returncode == 2 and "cannot read many/gone.yaml" in done.stderr


def test_a_map_style_is_no_spec_and_a_template_says_how_to_leave_it_out(cli, write):
    write("good.yaml", GOOD)
    write("map.json", '{"version": 8, "name": "roads", "sources": {}, "layers": [{"id": "water", "type": "fill"}]}')
    assert cli("check").status == 0
    write("chart.yaml", "{{- if .Values.on }}\nkind: Service\n{{- end }}\n")
    assert "--exclude" in cli("check").out


def test_a_banner_comment_in_other_yaml_takes_no_time(cli, write):
    write("other.yaml", f"backbone:\n  {'#' * 80}\n  type: resnet\n")
    write("good.yaml", GOOD)
    assert cli("check", "--json").json["summary"]["skipped"] == 1


def test_a_misspelt_backbone_is_still_an_ultralytics_file(cli, write):
    write("net.yaml", "nc: 3\nbackbones:\n  - [-1, 1, Conv, [8, 3]]\nhead:\n  - [-1, 1, Classify, [nc]]\n")
    result = cli("check")
    assert result.status == 1 and result.out.startswith("net.yaml:2:1: ") and "backbone" in result.out
