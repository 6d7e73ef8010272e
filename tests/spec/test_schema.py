"""The JSON Schemas accept what is valid, and catch mistakes."""

import pytest
import yaml
from jsonschema import Draft7Validator
from support import flow
from support.layer_cases import CASES

from cnncalc.render.report_schema import report_schema
from cnncalc.spec.builtins import builtin_names, builtin_path
from cnncalc.spec.schema import spec_schema

SPEC, REPORT = Draft7Validator(spec_schema()), Draft7Validator(report_schema())


def test_the_command_prints_valid_schemas(cli):
    for arguments, validator in (([], SPEC), (["--report"], REPORT)):
        Draft7Validator.check_schema(validator.schema)
        assert cli("schema", *arguments).json == validator.schema


@pytest.mark.parametrize("name", builtin_names())
def test_every_built_in_and_its_report_are_accepted(cli, name):
    SPEC.validate(yaml.safe_load(builtin_path(name).read_bytes()))
    REPORT.validate(cli(name, "--json").json)


def test_every_layer_is_accepted():
    SPEC.validate(
        yaml.safe_load(flow(4, *(case[1] for case in CASES), "Conv2d: {kernel_size: (3, 3), out_channels: 2}"))
    )


def test_a_broken_report_is_accepted(cli):
    REPORT.validate(cli("resnet50", "--input", "3x1x1", "--budget", "params=1", "--dtype", "int8", "--json").json)
    REPORT.validate(cli("unet", "--input", "1x99x99", "--json").json)


@pytest.mark.parametrize(
    "text",
    [
        flow(4, "conv: {filters: 1, strid: 2}"),
        flow(4, "{type: MaxPool2d, kernelsize: 2}"),
        flow(4, "conv: {filters: 1, first: {strid: 2}}"),
        flow(4, "concat: {branches: [[conv: {strid: 2}]]}"),
        flow(4, "dense: {units: 0}"),
        flow(4, "b", top="blocks: {b: [conv: {strid: 2}]}"),
        flow(4, "relu", top="defaults: {conv: {strid: 2}}"),
        flow(4, "relu", top="expcet: {}"),
        flow(4, "relu", top="budget: {parms: 1M}"),
    ],
)
def test_a_mistake_is_caught(text):
    assert not SPEC.is_valid(yaml.safe_load(text))
