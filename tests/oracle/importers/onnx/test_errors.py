"""A graph that cannot be counted, or that is damaged, gets an error that says why."""

import random

import pytest
from support.onnx_models import SMALL_GRAPHS, model_of, report_of

from cnncalc import SpecError
from cnncalc.importers.onnx.rules import RULES


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("d = NonMaxSuppression(r) y = my.Magic(d)", r"cannot count NonMaxSuppression(.|\n)*cannot count my.Magic"),
        ("y = NonZero(r)", "depend on the values of the model's input"),
        ("y = Add(r, y)", "'y' is read before"),
        ("y = Conv(r, w)", "expects 3 channels; relu gives 4"),
        ("y = PRelu(r, w)", "has slopes of 6×3×3×3, which do not fit"),
        ("y = Conv(r)", "lacks its input number 2"),
        ("y = Conv<strides=[1.5,1.0]>(r, w)", "not a valid Conv node: its strides must be whole numbers"),
        ("y = Conv<strides=[0,1]>(r, w)", "its strides must be at least 1"),
        ("y = Conv<pads=[1]>(r, w)", "its pads has 1 values, but needs 4"),
        ('y = Conv<auto_pad="SAME">(r, w)', "its auto_pad is 'SAME', not NOTSET"),
        ("y = DepthToSpace(r)", "it lacks the attribute blocksize"),
        ("y = SequenceAt(r, w)", "its input number 1 is not a sequence"),
    ],
)
def test_an_error_leaves_the_layers_before_it_and_no_totals(nodes, message, tmp_path):
    with pytest.raises(SpecError, match=message) as caught:
        report_of(model_of(f"r = Relu(x) {nodes}", w=(6, 3, 3, 3)), tmp_path)
    report = caught.value.report
    assert (report.totals, [node.name for node in report.network.nodes]) == (None, ["relu"])


def test_a_bug_in_a_rule_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    monkeypatch.setitem(RULES, "Relu", lambda call: call.no_such_method())
    with pytest.raises(AttributeError):
        report_of(model_of("y = Relu(x)"), tmp_path)


def test_a_long_chain_of_constants_is_worked_out(tmp_path):
    chain = " ".join(f"s{step + 1} = Abs(s{step})" for step in range(3000))
    model = model_of(f"{chain} y = Reshape(x, s3000)", s0=[1, 360])
    assert report_of(model, tmp_path).outputs[0].shape == (360,)


@pytest.mark.parametrize("seed", range(len(SMALL_GRAPHS)))
def test_damage_gives_a_report(seed, tmp_path):
    nodes, initializers = SMALL_GRAPHS[seed]
    whole = model_of(nodes, **initializers).SerializeToString()
    dice = random.Random(seed)
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(dice.randint(1, 2)):
            damaged[dice.randrange(-60, min(len(whole), 150))] = dice.choice([0, 1, 2, 3, 7, dice.randrange(256)])
        try:
            report = report_of(bytes(damaged), tmp_path)
        except SpecError as error:
            report = error.report
        assert (report.totals is not None) == report.ok
        assert report.render("json")
