"""Damaged specs give diagnostics, never a traceback. FUZZ_RUNS=100000 makes it a long run."""

import os
import random
import re

import pytest
from support import flow, report_of
from support.layer_cases import CASES

from cnncalc.analysis.explain.sections import explain
from cnncalc.layers import LAYER_TYPES
from cnncalc.render.documents.layer_table import TableOptions
from cnncalc.render.documents.report import report_document
from cnncalc.render.json import format_json
from cnncalc.render.writers.terminal import terminal_lines
from cnncalc.render.writers.terminal_diagnostics import diagnostic_lines
from cnncalc.spec.builtins import builtin_path
from cnncalc.spec.compiling.spec_file import SPEC_KEYS
from cnncalc.spec.layer_types.signature import STEP_OPTIONS
from cnncalc.spec.layer_types.spellings import FRAMEWORK_NAMES

RUNS = int(os.environ.get("FUZZ_RUNS", "600"))
FIRST_SEED = int(os.environ.get("FUZZ_SEED", "0"))
SPECS = [
    builtin_path(name).read_text("utf-8") for name in ("lenet5", "deepid", "unet", "resnet18", "vit_b_16", "ds_cnn")
]
SPECS += [flow(input, step, "relu: {name: a}") for input, step, *_ in CASES]
OPTIONS = sorted(
    {
        *STEP_OPTIONS,
        "with",
        "via",
        "branches",
        "norm",
        "activation",
        *(name for each in LAYER_TYPES.values() for name in each.options),
    }
)
ATOMS = [
    *["0", "1", "2", "3", "-1", "0.5", "1e9", "1e18", "1e999", "007", "1_", "3x3", "0x0", "1x2x3x4x5", "true", "none", "no", "same", "causal", "input", "index", "channels", "height", "length", "a", "a.b", "a.*", "relu", "batch"],
    *("[]", "{}", "[1]", "[[1, 2]]", "[a, input]", "[[], []]", "[relu]", "{a: 1}", "{params: 1M}", "{output: 1}", "''", "~", "²", "١", "'a'", "25.6M"),
]  # fmt: skip
SIGNS = [*"+ - * / // % ** == < , x ( ) [ ] . and or not if else max( ceil( sqrt( round_channels( gcd( =".split(), " "]
PIECES = [
    *ATOMS,
    *SPEC_KEYS,
    *OPTIONS,
    *LAYER_TYPES,
    *FRAMEWORK_NAMES,
    *":,-[]{}()#&*!|>?'\"\n\t%@\\",
    "<<: ",
    "&a ",
    "*a",
    "\n  - ",
    "：",
    "\x00",
]


def expression(rng):
    return (
        " ".join(rng.choice(SIGNS if index % 2 else ATOMS) for index in range(rng.choice([1, 1, 3, 3, 5, 6])))
        .replace("{", "(")
        .replace("}", ")")
    )


def random_step(rng):
    type = rng.choice([*LAYER_TYPES, *FRAMEWORK_NAMES, "b"])
    own = list(LAYER_TYPES[type].options) if type in LAYER_TYPES else []
    names = rng.sample(own, rng.randint(0, len(own))) + rng.sample(OPTIONS, rng.randint(0, 1))
    values = (rng.choice([rng.choice("1223"), rng.choice(ATOMS), f'"{expression(rng)}"']) for _ in names)
    return f"{type}: {{{', '.join(f'{name}: {value}' for name, value in zip(names, values))}}}"


def damaged(rng):
    text = rng.choice(SPECS)
    if rng.random() < 0.4:
        blocks = f"blocks:\n  b(n=1): [{random_step(rng)}]\nvars: {{v: {rng.choice(ATOMS)}}}"
        return flow(
            rng.choice(CASES)[0], "relu: {name: a}", random_step(rng), random_step(rng), top=blocks * rng.randint(0, 1)
        )
    pieces = re.findall(r"\w+|\s+|.", text[text.index("input") :])
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        is_number = pieces[at].isdigit()
        pieces[at : at + rng.randint(is_number, 1)] = [
            rng.choice([rng.choice(ATOMS), expression(rng)]) if is_number else rng.choice([*PIECES, "", ""])
        ]
    return "".join(pieces)


@pytest.mark.parametrize("batch", range(10))
def test_damaged_specs(batch):
    for seed in range(FIRST_SEED + batch, FIRST_SEED + RUNS, 10):
        text = damaged(random.Random(seed))
        try:
            report = report_of(text)
            terminal_lines(report_document(report, TableOptions()), 80)
            diagnostic_lines(report.diagnostics, 80)
            format_json(report.to_dict())
            explain(report)
        except Exception as error:
            raise AssertionError(f"seed {seed}:\n{text}") from error
        assert report.totals is not None or not report.ok or "layers" not in text, text
        assert all(each.line for each in report.diagnostics if each.severity == "error"), text
