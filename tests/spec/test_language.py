"""Steps, blocks, variables, includes and layouts."""

import re

import pytest
from support import errors_of, flow, good, output_of, report_of

import cnncalc


def names(report):
    return [layer.name for layer in report.layers]


@pytest.mark.parametrize(
    "input",
    [
        "3x8x9",
        "3×8×9",
        "3 X 8 X 9",
        "[3, 8, 9]",
        "3, 8, 9",
        "(3, 8, 9)",
        "'3x8x9'",
        "{width: 9, channels: 3, height: 8}",
    ],
)
def test_ways_to_write_a_shape(input):
    assert output_of(flow(input, "relu")) == (3, 8, 9)


@pytest.mark.parametrize(
    ("layout", "input", "shape"),
    [
        ("HWC", "8x9x3", (3, 8, 9)),
        ("nhwc", "(None, 8, 9, 3)", (3, 8, 9)),
        ("NCHW", "Nx3x8x9", (3, 8, 9)),
        ("NCHW", "[-1, 3, 8, 9]", (3, 8, 9)),
        ("NCHW", "32x3x8x9", (3, 8, 9)),
        ("CHW", "56x56x64", (56, 56, 64)),
        ("LC", "100x40", (40, 100)),
        ("channels_last", "4x8x9x3", (3, 4, 8, 9)),
        ("channels_first", "40x100", (40, 100)),
        ("HWC", "{channels: 3, height: 8, width: 9}", (3, 8, 9)),
    ],
)
def test_layouts(layout, input, shape):
    assert output_of(flow(input, "relu", top=f"layout: {layout}")) == shape


@pytest.mark.parametrize("input", ["28x28", "1x3x224x224", "224x224x3", "32x48x1", "56x56x64", "1x3x4x8x8"])
def test_an_input_with_two_readings_shows_both(input):
    (error,) = errors_of(flow(input, "relu"))
    assert (error.code, error.line, error.message.count("layout:")) == ("ambiguous", 1, 2)


def test_other_shapes_follow_the_layout():
    steps = ["reshape: {shape: 6x4x5, expect: {output: 6x4x5}}", "permute: [width, height, channels]"]
    report = good(flow("2x3x20", *steps, top="layout: HWC\nexpect: {output: 4x6x5}"))
    assert [layer.shape for layer in report.layers] == [(5, 6, 4), (5, 4, 6)]
    assert "4×6×5" in str(report)


@pytest.mark.parametrize(
    ("layout", "input", "axis", "shape"),
    [("NCHW", "1x2x3x5", 1, (4, 3, 5)), ("NHWC", "1x3x5x2", 1, (2, 6, 5)), ("NHWC", "1x3x5x2", -1, (4, 3, 5))],
)
def test_a_numbered_axis_counts_the_layouts_letters(layout, input, axis, shape):
    assert output_of(flow(input, f"concat: {{with: input, axis: {axis}}}", top=f"layout: {layout}")) == shape


def test_the_forms_of_a_step_agree():
    forms = ["dense: 4", "Dense: {Units: 4}", "{type: dense, units: 4}", "{units: '4', TYPE: FC}"]
    assert {good(flow(9, form)).totals.params for form in forms} == {40}


def test_norm_and_activation_are_rows_and_the_name_means_the_last():
    report = good(flow("3x8x8", "conv: {name: a, filters: 3, kernel: 1, activation: relu, norm: layer}", "add: a"))
    assert names(report) == ["a", "a.norm", "a.activation", "add1"]
    assert report.layers[-1].inputs == ("a.activation", "a.activation")
    assert report.layers[0].params == 12


def test_implied_layers_take_defaults_and_options():
    steps = ["dense: {units: 6, norm: group, activation: prelu}", "dense: {units: 2, activation: {prelu: 1}}"]
    report = good(flow(4, *steps, top="defaults: {groupnorm: {groups: 2}, prelu: {slopes: channels}}"))
    assert [layer.params for layer in report.layers] == [30, 12, 6, 14, 1]


def test_numbered_names_avoid_given_ones():
    report = good(flow(4, "relu", "relu: {name: relu1}", "relu6", "relu: {repeat: 2}"))
    assert names(report) == ["relu2", "relu1", "relu6_1", "relu4.0", "relu4.1"]


def test_row_names_stay_unique():
    report = good(flow(4, "b: {name: x}", "relu: {name: x.y}", top="blocks: {b: [relu: {name: y}]}"))
    assert names(report) == ["x.y", "x.y#2"]


def test_from_applies_to_the_first_repeat_only():
    report = good(flow(4, "dense: {name: a, units: 2}", "dense: {from: input, units: 3, repeat: 2}", "concat: a"))
    assert [layer.params for layer in report.layers] == [10, 15, 12, 0]


@pytest.mark.parametrize("control", ["if: false", "if: no", "repeat: 0", "if: channels > 4"])
def test_a_step_left_out_passes_on_the_previous_output_whatever_from_says(control):
    assert output_of(flow(4, "dense: 7", f"dense: {{name: b, units: 1, from: input, {control}}}", "concat: b")) == (14,)


def test_a_step_left_out_needs_no_valid_from():
    text = flow(4, "b", top="blocks:\n  b(skip=none): [add: {from: missing, with: skip, if: skip != none}]")
    assert good(text).layers == []


def test_index_is_the_nearest_repeat_through_calls():
    blocks = "blocks:\n  inner: [dense: index + 1]\n  outer: [inner, dense: {units: 10 + index, repeat: 2}]"
    report = good(flow(4, "outer: {repeat: 2}", top=blocks))
    assert [layer.shape[0] for layer in report.layers] == [1, 10, 11, 2, 10, 11]


def test_first_replaces_options_once():
    step = "conv: {filters: 4, kernel: 1, repeat: 3, first: {stride: 2, out_channels: 8, activation: relu}}"
    assert [layer.shape for layer in good(flow("3x8x8", step)).layers] == [(8, 4, 4), (8, 4, 4), (4, 4, 4), (4, 4, 4)]


def test_if_is_asked_at_each_repeat():
    assert names(good(flow(4, "relu: {name: r, repeat: 4, if: index % 2}"))) == ["r.1", "r.3"]


def test_every_repeats_output_can_be_joined():
    assert output_of(flow(4, "dense: {name: m, units: index + 1, repeat: 3}", "concat: {from: input, with: m.*}")) == (
        10,
    )


@pytest.mark.parametrize("name", ["3a", "C1", "enc-1", "my layer", "1", "a.b", "卷积", "in", "4e", "relu"])
def test_any_text_names_a_step(name):
    blocks = "blocks: {join(other): [concat: other]}"
    steps = [
        f"dense: {{name: {name}, units: 3}}",
        "dense: 5",
        f"concat: {name}",
        f"join: {name}",
        f"concat: {{from: {name}, with: concat1_}}",
    ]
    steps[3] = f"join: {{name: concat1_, other: {name}}}"
    assert output_of(flow(4, *steps, top=blocks)) == (14,)


def test_arguments_may_use_earlier_ones_and_the_tensor():
    text = flow(6, "b: 4", top="blocks:\n  b(wide, mid=max(1, wide // 2), out=channels): [dense: mid, dense: out]")
    assert [layer.shape for layer in good(text).layers] == [(2,), (6,)]


def test_an_argument_may_hold_a_type_a_block_a_keyword_or_an_axis():
    blocks = """blocks:
  twice: [relu, relu]
  b(kind, act, pad, along):
    - {type: kind, kernel: 3, stride: 1, padding: pad}
    - concat: {with: input, axis: along, activation: act}
"""
    report = good(flow("2x4x4", "b: {kind: maxpool, act: twice, pad: same, along: width}", top=blocks))
    assert [layer.type for layer in report.layers] == ["maxpool", "concat", "relu", "relu"]
    assert report.outputs[0].shape == (2, 4, 8)


def test_a_keyword_wins_over_a_variable_and_a_variable_over_a_step():
    steps = ["conv: {name: k, filters: 1, kernel: 1}", "conv: {filters: 1, kernel: k, padding: same}"]
    assert good(flow("1x8x8", *steps, top="vars: {same: 5, k: 3}")).layers[1][3:5] == ((1, 8, 8), 10)


def test_a_word_is_looked_up_where_it_was_written():
    blocks = "blocks:\n  b(skip): [dense: {name: a, units: 1}, concat: skip]"
    assert output_of(flow(4, "dense: {name: a, units: 7}", "b: a", top=blocks)) == (8,)


def test_defaults_see_their_files_variables_before_a_blocks_arguments():
    top = "vars: {n: 3}\ndefaults: {dense: {units: n}}\nblocks: {b(n): [dense]}"
    assert output_of(flow(4, "b: 9", top=top)) == (3,)


def test_via_starts_from_the_joined_tensors_own_axes():
    assert output_of(flow(4, "dense: 9", "concat: {with: input, via: [dense: 2 * channels]}")) == (17,)


def test_several_inputs_and_outputs():
    text = "inputs: {image: 3x4x4, extra: 5}\nlayers: [flatten: {name: f}, concat: {name: c, with: extra}]\noutputs: [c, f]"
    assert good(text + "\nexpect: {output: [53, 48]}").outputs == [("c", (53,)), ("f", (48,))]
    assert cnncalc.analyze({"inputs": {"a": 2, "b": 3}, "layers": [{"concat": "b"}]}, input={"b": 9}).outputs[
        0
    ].shape == (11,)


def test_variables_follow_an_override():
    text = flow("[3, size, size]", "conv: {filters: wide, kernel: 1}", top="vars: {size: 8, base: 2, wide: 2 * base}")
    assert good(text, base="5", size=6).outputs[0].shape == (10, 6, 6)


def test_anchors_aliases_and_merges():
    steps = ["conv: &c {filters: 2, kernel: 3}", "conv: *c", "conv: {<<: *c, filters: 5}"]
    assert output_of(flow("1x9x9", *steps)) == (5, 3, 3)


def test_pieces_cut_at_commas_are_joined():
    text = """{input: 3, 8, 8, blocks: {b(n, k=(1, 3)): [conv: {filters: n, kernel: k, padding: ((0, 0), (1, 1))}]},
      layers: [b: max(2, min(9, 4)), dense: {units: 1,000}], expect: {params: 257,040}}"""
    assert output_of(text) == (1000,)


class TestSharing:
    def totals(self, *steps, top=""):
        return good(flow("4x8x8", *steps, top="defaults: {conv: {filters: 4, kernel: 1, bias: false}}\n" + top)).totals

    def test_a_norm_is_shared_too(self):
        assert self.totals("conv: {name: a, norm: batch}", "conv: {shares: a, norm: batch}")[:4] == (24, 24, 8, 2048)

    def test_repeat_for_repeat(self):
        steps = [f"conv: {{{what}: a, repeat: 2, kernel: 1 + 2 * index, padding: same}}" for what in ("name", "shares")]
        assert self.totals(*steps).params == 16 + 144

    def test_every_repeat_may_share_one_step(self):
        assert self.totals("conv: {name: a}", "conv: {shares: a, repeat: 3}")[::3] == (16, 4096)

    def test_block_calls(self):
        steps = ["b: {name: left}", "b: {from: input, shares: left}", "subtract: left"]
        assert self.totals(*steps, top="blocks: {b: [conv, batchnorm, conv]}").params == 40

    def test_a_decoder_shares_an_encoders_kernels(self):
        assert (
            self.totals(
                "conv: {name: a, filters: 2}", "conv_transpose: {filters: 4, kernel: 1, bias: no, shares: a}"
            ).params
            == 8
        )

    @pytest.mark.parametrize("frozen", [("true", "false"), ("false", "true")])
    def test_shared_weights_are_frozen_by_either_step(self, frozen):
        assert self.totals(
            f"conv: {{name: a, frozen: {frozen[0]}}}", f"conv: {{shares: a, frozen: {frozen[1]}}}", "conv"
        )[:2] == (32, 16)

    @pytest.mark.parametrize(
        "step", ["dense: {units: 5, shares: a}", "dense: {units: 4, shares: a, norm: layer}", "relu: {shares: a}"]
    )
    def test_weights_must_agree(self, step):
        assert [each.code for each in errors_of(flow(4, "dense: {name: a, units: 4}", step))] == ["shares-mismatch"]


class TestExpect:
    @pytest.mark.parametrize(
        ("stated", "holds"),
        [
            ("25_557_032", True),
            ("25_557_033", False),
            ("25.6M", True),
            ("26M", True),
            ("25.5M", False),
            ("25.56m", True),
            ("0.03G", False),
            ("2 * 12778516", True),
        ],
    )
    def test_an_amount_holds_to_its_digits(self, stated, holds):
        report = report_of(flow(25_557_031, "dense: 1", top=f"expect: {{params: {stated}}}"))
        assert (report.ok, report.totals.params) == (holds, 25_557_032)

    def test_a_steps_figures_cover_its_repeats_and_norm(self):
        good(
            flow(
                "2x9x9",
                "conv: {filters: 2, kernel: 3, norm: layer, repeat: 2, expect: {params: 84, output: 2x5x5, receptive_field: 5}}",
            )
        )

    def test_it_is_skipped_with_a_note_only_if_the_network_changes(self):
        text = flow(4, "dense: n", top="vars: {n: 2}\nexpect: {params: 1}")
        assert [each.code for each in report_of(text, n="3").diagnostics] == ["expect-skipped"]
        assert [each.code for each in report_of(text, input="5").diagnostics] == ["expect-skipped"]
        assert [each.code for each in report_of(text, input="4", n="2").diagnostics] == ["expect-failed"]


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


@pytest.mark.parametrize(
    ("joined", "channels"), [("stack.*.skip", 1 + 2 + 3), ("stack.0.skip", 1), ("stack.skip", 3), ("stack.1", 20)]
)
def test_steps_inside_repeats(joined, channels):
    blocks = "blocks: {unit: [dense: {name: skip, units: index + 1}, dense: 10 * (index + 1)]}"
    assert output_of(flow(4, "unit: {name: stack, repeat: 3}", f"concat: {joined}", top=blocks)) == (30 + channels,)
    assert errors_of(flow(4, "unit: {name: stack, repeat: 3}", "concat: stack.*.skp", top=blocks))[0].hint.endswith(
        "'skip'?"
    )


@pytest.mark.parametrize(("type", "shape"), [("glu", (4, 5, 6)), ("gru: 7", (40, 6))])
def test_the_steps_that_a_hint_writes_out_work(type, shape):
    hint = errors_of(flow("8x5x6", type))[0].hint
    assert output_of(flow("8x5x6", re.search(r"\w+: \{.*\}", hint)[0])) == shape
