"""Whole processes, each paired with a run of an empty typer program."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from time import perf_counter

from inputs import write_inputs

PAIRS = int(os.environ.get("PAIRS", 31))
FLOOR = "import typer\napp = typer.Typer()\n@app.command()\ndef main(): pass\napp()\n"
COMMANDS = {  # with the target, in floors
    "lenet5": 1.4,
    "resnet50": 1.4,
    "resnet50 --json": 1.2,
    "other.yaml": 1.4,
    "other.yaml --json": 1.2,
    "densenet201 --unfold": 2,
    "explain resnet50": 2,
    "draw resnet50": 2,
    "draw other.yaml": 2,
    "resnet50 --format html": 2,
    "diff resnet50 other.yaml": 2,
    "sizes unet": 3,
    "sizes resnet50": 3,
    "skip.yaml": 3,
    "list": None,
    "layer conv --input 3x224x224 --kernel 7 --want 112": None,
    "sweep mobilenet_v2 --set scale=0.25..1.5:0.05 --input 3x96x96..3x224x224:32": None,
    "convert resnet50 --to pytorch": None,
    "convert resnet50 --to spec": None,
    "schema": None,
    "check many": 30,
    "check flat": 30,
    "10000.yaml --json": None,
    "100000.yaml --json": 25,
    "convolutions.yaml --json": 25,
    "repeated.yaml --json": 25,
}
_RESNET = "import torch, torchvision; m = torchvision.models.resnet50().eval(); x = torch.zeros(1, 3, 224, 224)\n"
PEERS = {
    "torchinfo": _RESNET + "import torchinfo; torchinfo.summary(m, input_data=x)",
    "fvcore": _RESNET + "from fvcore import nn; print(nn.flop_count_table(nn.FlopCountAnalysis(m, x)))",
    "onnx-tool": "import onnx_tool; onnx_tool.model_profile('resnet50.onnx')",
    "Keras's summary": "import keras; keras.applications.ResNet50(weights=None).summary()",
}
_EXPORT = """
import torch, torchvision
for name in "resnet50", "vgg16":
    model = torchvision.models.get_model(name).eval()
    torch.onnx.export(model, (torch.zeros(1, 3, 224, 224),), f"{name}.onnx", dynamo=False)
import keras
open("keras.json", "w").write(keras.applications.ResNet50(weights=None).to_json())
"""


class Runner:
    def __init__(self, folder):
        self.folder = folder
        # As in an installed copy, nothing is compiled twice.
        self.environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "pyc")}
        (folder / "floor.py").write_text(FLOOR)

    def run(self, words):
        """Seconds, and peak megabytes."""
        start, quiet = perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(words, cwd=self.folder, env=self.environment, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        assert os.waitstatus_to_exitcode(status) == ("skip.yaml" in words), words
        return perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6

    def cells(self, words, pairs=PAIRS):
        floor = [sys.executable, "floor.py"]
        _, *runs = [(self.run(floor)[0], *self.run(words)) for _ in range(pairs + 1)]
        ratio = median(seconds / empty for empty, seconds, _ in runs)
        return f"{median(run[1] for run in runs):.2f} s", f"{ratio:.2f}×", f"{max(run[2] for run in runs):.0f} MB"

    def cnncalc(self, command, pairs=PAIRS):
        return f"`{command}`", *self.cells([Path(sys.executable).with_name("cnncalc"), *shlex.split(command)], pairs)


def tables(folder):
    write_inputs(folder)
    runner = Runner(folder)
    commands = dict(COMMANDS)
    if ultralytics := find_spec("ultralytics"):
        yolo = Path(ultralytics.origin).parent / "cfg/models/11/yolo11.yaml"
        (folder / "yolo11x.yaml").write_bytes(yolo.read_bytes())
        commands["yolo11x.yaml"] = 2
    yield (
        ("`cnncalc`", "time", "floors", "memory", "target"),
        ((*runner.cnncalc(command), f"{target}×" if target else "") for command, target in commands.items()),
    )
    if find_spec("torchinfo"):
        yield ("whole process", "time", "floors", "memory"), _peers(runner)


def _peers(runner):
    runner.run([sys.executable, "-c", _EXPORT])
    for name, code in PEERS.items():
        yield f"ResNet-50 in {name}", *runner.cells([sys.executable, "-c", code], 5)
    for command in ("torchvision.models:resnet50 --input 3x224x224", "resnet50.onnx", "keras.json", "vgg16.onnx"):
        yield runner.cnncalc(command, 5)
    yield (
        "VGG-16 in onnx-tool",
        *runner.cells([sys.executable, "-c", PEERS["onnx-tool"].replace("resnet50", "vgg16")], 5),
    )
