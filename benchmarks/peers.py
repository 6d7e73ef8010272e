"""Times processes that print one model's summary, with other tools and with cnncalc."""

from processes import ProcessTimer, cnncalc_arguments
from tables import print_headings, print_row

MOST_PAIRS = 5  # most of these runs take seconds

SAVE_MODELS = """
import keras, pathlib, torch, torchvision
for name in "resnet50", "vgg16":
    model = torchvision.models.get_model(name).eval()
    torch.onnx.export(model, (torch.zeros(1, 3, 224, 224),), f"{name}.onnx", dynamo=False)
pathlib.Path("keras.json").write_text(keras.applications.ResNet50(weights=None).to_json())
"""
MAKE_RESNET = """
import torch, torchvision
model = torchvision.models.resnet50().eval()
image = torch.zeros(1, 3, 224, 224)
"""
TORCHINFO = MAKE_RESNET + "import torchinfo; torchinfo.summary(model, input_data=image)"
FVCORE = MAKE_RESNET + "from fvcore import nn; print(nn.flop_count_table(nn.FlopCountAnalysis(model, image)))"
KERAS = "import keras; keras.applications.ResNet50(weights=None).summary()"
TORCHVISION_COMMAND = "torchvision.models:resnet50 --input 3x224x224"

# The title of each row, with the arguments of Python.
PROGRAMS = {
    "ResNet-50 in torchinfo": ["-c", TORCHINFO],
    "ResNet-50 in fvcore": ["-c", FVCORE],
    "ResNet-50 in onnx-tool": ["-c", "import onnx_tool; onnx_tool.model_profile('resnet50.onnx')"],
    "ResNet-50 in Keras's summary": ["-c", KERAS],
    f"`{TORCHVISION_COMMAND}`": cnncalc_arguments(TORCHVISION_COMMAND),
    "`resnet50.onnx`": cnncalc_arguments("resnet50.onnx"),
    "`keras.json`": cnncalc_arguments("keras.json"),
    "`vgg16.onnx`": cnncalc_arguments("vgg16.onnx"),
    "VGG-16 in onnx-tool": ["-c", "import onnx_tool; onnx_tool.model_profile('vgg16.onnx')"],
}


def print_table(folder, pairs):
    timer = ProcessTimer(folder)
    timer.run(["-c", SAVE_MODELS])
    print_headings("whole process", "time", "floors", "memory")
    for title, arguments in PROGRAMS.items():
        print_row(title, *timer.measure(arguments, min(pairs, MOST_PAIRS)))
