"""Compares every model file of the Ultralytics package, at every scale, with the package itself, if it is installed."""

import copy
from pathlib import Path

import pytest
import yaml

from cnncalc import SpecError, analyze

ultralytics = pytest.importorskip("ultralytics")
torch = pytest.importorskip("torch")
FILES = sorted(Path(ultralytics.__file__).parent.glob("cfg/models/*/*.yaml"))
NOT_COUNTED = ("rtdetr", "world", "yoloe", "resnet18")
SHAPE = (3, 192, 256)


def measured(table):
    """Builds and runs a table with the package, and gives its parameters, trainable parameters and MACs."""
    from torch.utils.flop_counter import FlopCounterMode
    from ultralytics.nn.tasks import BaseModel, parse_model

    model = BaseModel()
    with torch.device("meta"):
        model.model, model.save = parse_model(copy.deepcopy(table), 3, verbose=False)
        with FlopCounterMode(display=False) as counter:
            model(torch.zeros(1, *SHAPE))
    params = sum(parameter.numel() for parameter in model.parameters())
    trainable = sum(parameter.numel() for parameter in model.parameters() if parameter.requires_grad)
    return params, trainable, counter.get_total_flops() // 2


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_is_right_or_refused(path):
    if any(word in path.stem for word in NOT_COUNTED):
        with pytest.raises(SpecError, match="cannot count the module"):
            analyze(path)
        return
    table = yaml.safe_load(path.read_text(encoding="utf-8"))
    variants = [{}]
    if table.get("scales"):
        variants = [{"scale": scale} for scale in table["scales"]]
    for variables in variants:
        totals = analyze(path, SHAPE, variables).totals
        assert (totals.params, totals.trainable, totals.macs) == measured(table | variables)
