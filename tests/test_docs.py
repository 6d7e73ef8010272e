"""The manual is true: its examples run, its links lead somewhere, and its references match the declarations."""

import re
from fractions import Fraction
from inspect import getdoc
from itertools import groupby

import pytest
from support import ROOT
from support.manual import NEED_FRAMEWORKS, PAGES, keep_current, run_examples

from cnncalc.core import codes
from cnncalc.core.options import REQUIRED
from cnncalc.layers import LAYER_TYPES
from cnncalc.render.documents.columns import COLUMNS
from cnncalc.spec.layer_types.spellings import FRAMEWORK_NAMES, find_spelling


def name_of(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if page not in NEED_FRAMEWORKS], ids=name_of)
def test_examples(page, tmp_path):
    run_examples(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_manual_has_the_example_workflow_and_every_column():
    assert (ROOT / "examples/workflow.yml").read_text() in (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    commands = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [key for key in COLUMNS if f"`{key}`" not in commands] == []


def keep_generated(name, lines):
    page, marker = ROOT / "docs" / name, "<!-- The rest is generated: REFRESH=1 pytest tests/test_docs.py -->\n"
    keep_current(page, page.read_text(encoding="utf-8").partition(marker)[0] + marker + "\n".join(lines) + "\n")


def code_list(words):
    return ", ".join(f"`{word}`" for word in words)


def default_text(value):
    if isinstance(value, Fraction):
        is_decimal = Fraction(str(float(value))) == value
        return str(float(value) if is_decimal else value)
    return str(value).lower()


def layer_lines(layers):
    first = layers[0]
    names = [layer.type for layer in layers]
    spelt = dict.fromkeys(
        re.sub("[123](?=[dD])", "*", each) for each in FRAMEWORK_NAMES if find_spelling(each).type in names
    )
    yield from ("", f"### {', '.join(names)}", "", getdoc(first) + f" Also spelt {code_list(spelt)}." * bool(spelt))
    if first.options:
        yield from ("", "| option | default | meaning | also |", "|---|---|---|---|")
    for name, option in first.options.items():
        default = (
            "required" if option.default is REQUIRED else "" if option.default is None else default_text(option.default)
        )
        choices = f": {code_list(option.choices)}" if option.kind == "choice" else ""
        yield f"| `{name}` | {default} | {option.description}{choices} | {code_list(option.aliases)} |"


def test_the_layer_reference_is_current():
    order = "convolution pooling dense norm activations joins reshaping resampling attention recurrent".split()
    families = {layer.__module__.rpartition(".")[2] for layer in LAYER_TYPES.values()}
    lines = []
    for family in sorted(families, key=lambda name: (order.index(name) if name in order else len(order), name)):
        lines += ["", f"## {family.capitalize()}"]
        layers = [layer for layer in LAYER_TYPES.values() if layer.__module__.endswith(f".{family}")]
        for _, alike in groupby(layers, getdoc):
            lines += layer_lines(list(alike))
    keep_generated("layers.md", lines)


def test_the_list_of_codes_is_current():
    lines = []
    for title, meanings in (("Errors", codes.ERRORS), ("Warnings", codes.WARNINGS), ("Notes", codes.NOTES)):
        lines += ["", f"## {title}", "", "| code | meaning |", "|---|---|"]
        lines += [f"| `{code}` | {meaning} |" for code, meaning in meanings.items()]
    keep_generated("diagnostics.md", lines)
