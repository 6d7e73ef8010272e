"""Telling the networks in a folder from its other files."""

import json

import pytest
from support import flow

from cnncalc.core import limits
from cnncalc.core.files import Files
from cnncalc.sources.discovery import open_if_network


@pytest.fixture(autouse=True)
def good_spec(write):
    """A folder without one is wrong usage."""
    write("good.yaml", flow(4, "dense: 2"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("workflow.yml", "name: CI\non: push\njobs: {test: {steps: [{run: make}]}}"),
        ("action.yml", "name: A\ndescription: B\ninputs: {x: {}}\noutputs: {y: {}}\nruns: {using: composite}"),
        ("compose.yaml", "name: app\ninclude: [base.yaml]"),
        ("dataset.yaml", "path: coco\ntrain: images/train\nnames: {0: person}"),
        ("train.yaml", "layers: [64, 128]\nlr: 0.1\nepochs: 3\nactivation: relu"),
        ("search.yaml", "inputs: {folds: 5}\nactivations: [relu, gelu]"),
        ("job.yaml", "input: [a.csv, b.csv]\noutput: c.csv"),
        ("serverless.yml", "service: api\nprovider: {name: aws}\nlayers: {deps: {path: deps}}"),
        ("cluster.yaml", "kind: Service\n---\nkind: Deployment"),
        ("stack.yaml", "Resources: {Name: !Ref Other}"),
        ("playbook.yml", "- hosts: all\n  vars: {a: 1}"),
        ("banner.yaml", f"backbone:\n  {'#' * 80}\n  type: resnet\n"),
        ("empty.yaml", ""),
        ("tsconfig.json", '{ // a comment\n"strict": true}'),
        ("turbo.json", '{ // a comment\n"tasks": {"build": {"inputs": ["src"]}}}'),
        ("map.json", '{"version": 8, "name": "roads", "sources": {}, "layers": [{"id": "water", "type": "fill"}]}'),
        ("setup.cfg", "[metadata]\nname = x"),
        ("solver.prototxt", 'net: "train.prototxt"\nbase_lr: 0.01'),
    ],
)
def test_what_is_clearly_something_else_is_skipped_in_a_folder_only(cli, write, name, text):
    write(name, text)
    result = cli("check", ".", "--json")
    assert result.status == 0
    assert result.json["skipped"] == [name]
    assert cli("check", name).status == 1


def test_our_own_report_is_skipped(cli):
    cli("good.yaml", "-o", "report.json")
    assert cli("check", "--json").json["skipped"] == ["report.json"]


@pytest.mark.parametrize(
    "text",
    [
        "input: 4\nlayer: [dense: 2]",
        "inptu: 4\nlayres: [dnese: 2]",
        "input: 4\nsteps: [dense: 2]\nauthor: me\ndate: now",
        "input: 4\ninclude: mine.yaml\nnetwork: [mine]",
        "shape: 4\ninclude: mine.yaml\nlayers: [mine]",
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
    write("net.yaml", text)
    assert cli("check", ".").status == 1


def typos_of(word):
    """Yields the word with each letter left out, doubled, replaced, and swapped with the next."""
    for index, letter in enumerate(word):
        before = word[:index]
        after = word[index + 1 :]
        yield before + after
        yield before + letter + letter + after
        yield before + "q" + after
        yield before + after[:1] + letter + after[1:]


@pytest.mark.parametrize("name", ["net.yaml", "net.json"])
@pytest.mark.parametrize(
    "spec",
    [
        {"input": "3x8x8", "layers": ["relu"]},
        {"layers": ["relu"]},
        {"input": 4, "layers": [{"linear": 2}]},
        {"blocks": {"mine": ["add"]}},
        {"inputs": {"a": "3x8x8", "b": "3x8x8"}, "layers": [{"concat": "b"}], "outputs": ["concat1"]},
        {"name": "net", "vars": {"n": 8}, "input": ["n", "n", "n"], "include": "mine.yaml", "layers": ["mine"]},
    ],
)
def test_no_typo_in_a_key_hides_a_spec(write, name, spec):
    for key in spec:
        for typo in typos_of(key):
            text = json.dumps(spec).replace(f'"{key}":', f'"{typo}":')
            assert open_if_network(write(name, text), Files()), text


def test_a_template_says_how_to_leave_it_out(cli, write):
    write("chart.yaml", "{{- if .Values.on }}\nkind: Service\n{{- end }}\n")
    assert "--exclude" in cli("check").out


def test_a_misspelt_backbone_is_still_an_ultralytics_file(cli, write):
    write("net.yaml", "nc: 3\nbackbones:\n  - [-1, 1, Conv, [8, 3]]\nhead:\n  - [-1, 1, Classify, [nc]]\n")
    result = cli("check")
    assert result.status == 1
    assert result.out.startswith("net.yaml:2:1: ")
    assert "backbone" in result.out


def test_json_that_is_too_large_is_skipped_only_if_it_has_no_layers(cli, write):
    padding = " " * limits.FILE_BYTES
    write("large.json", '{"images": []}' + padding)
    assert cli("check").status == 0
    write("large.json", '{"input": 4, "layers": ["relu"]}' + padding)
    assert cli("check").status == 1
