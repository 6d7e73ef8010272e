"""`shares` and `frozen`."""

import pytest
from support import errors_of, flow, good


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
        assert [error.code for error in errors_of(flow(4, "dense: {name: a, units: 4}", step))] == ["shares-mismatch"]
