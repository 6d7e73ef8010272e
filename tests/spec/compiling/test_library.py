"""Includes, and what reaches a block through them."""

from itertools import permutations

import pytest
from support import flow, good

import cnncalc
from cnncalc import SpecError, analyze


class TestInclude:
    @pytest.fixture(autouse=True)
    def library(self, write):
        write("lib/inner.yaml", "vars: {deep: 1}\nblocks: {inner: [dense: deep]}")
        write(
            "lib/lib.yaml",
            "include: inner.yaml\nvars: {n: 2, m: n + 1}\ndefaults: {dense: {bias: no}}\nblocks: {b: [dense: m]}",
        )

    def test_a_block_sees_its_own_files_defaults_and_variables(self, write):
        path = write(
            "net.yaml", flow(4, "b", "dense", top="include: lib/lib.yaml\ndefaults: {dense: {units: 5, norm: layer}}")
        )
        assert [layer.params for layer in cnncalc.analyze(path).layers] == [12, 20, 10]

    def test_the_includer_and_set_override_its_variables(self, write):
        path = write(
            "net.yaml", flow(4, "b", "inner", top="include: [lib/lib.yaml, lib/inner.yaml]\nvars: {n: 6, deep: 9}")
        )
        assert [layer.shape for layer in cnncalc.analyze(path).layers] == [(7,), (9,)]
        assert [layer.shape for layer in cnncalc.analyze(path, variables={"m": 2}).layers] == [(2,), (9,)]

    def test_a_built_in_by_name(self):
        assert good(flow("256x8x8", "bottleneck: 64", top="include: resnet50")).totals.params == 70_400

    def test_two_blocks_of_one_name(self, write):
        with pytest.raises(cnncalc.SpecError, match="duplicate-name"):
            cnncalc.analyze(write("net.yaml", flow(4, "b", top="include: lib/lib.yaml\nblocks: {b: [relu]}")))

    def test_a_file_of_blocks_alone_is_valid_and_has_no_totals(self, tmp_path):
        assert cnncalc.analyze(tmp_path / "lib/lib.yaml").totals is None


@pytest.mark.parametrize("order", list(permutations("abc")))
def test_a_file_that_two_include_has_the_variables_of_each(write, order):
    write("a.yaml", "{vars: {w: 4, twice: 2 * w}, blocks: {A: [dense: twice]}}")
    write("b.yaml", "{include: a.yaml, vars: {w: 5}, blocks: {B: [A]}}")
    write("c.yaml", "{include: a.yaml, blocks: {C: [A]}}")
    path = write("net.yaml", flow(3, "A", "B", "C", top=f"include: [{', '.join(f'{name}.yaml' for name in order)}]"))
    assert [layer.shape for layer in analyze(path).layers] == [(8,), (10,), (8,)]
    assert [layer.shape for layer in analyze(path, variables={"w": 1}).layers] == [(2,)] * 3


def test_a_spelling_in_an_included_file_follows_the_network(write):
    write("lib.yaml", "blocks: {mix: [Dense: 4], bend: [PReLU]}")
    top = "layout: LC\ninclude: lib.yaml"
    assert analyze(write("net.yaml", flow("10x6", "mix", top=top))).totals.params == (6 + 1) * 4
    with pytest.raises(SpecError, match="60 in Keras"):
        analyze(write("net.yaml", flow("10x6", "bend", top=top)))
