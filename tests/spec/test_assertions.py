"""`expect` in a spec."""

import pytest
from support import flow, good, output_of, report_of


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
        assert [diagnostic.code for diagnostic in report_of(text, n="3").diagnostics] == ["expect-skipped"]
        assert [diagnostic.code for diagnostic in report_of(text, input="5").diagnostics] == ["expect-skipped"]
        assert [diagnostic.code for diagnostic in report_of(text, input="4", n="2").diagnostics] == ["expect-failed"]


def test_expect_sees_the_last_of_its_own_repeats():
    assert output_of(flow(3, "dense: {units: index + 1, repeat: 2, expect: {output: index + 1}}")) == (2,)
