"""Writes a small network as a spec, and as a Darknet, a Caffe or an Ultralytics file."""

import json

from cnncalc import SourceText

from .description import INPUT, with_batch_axis

# Specs

_AXIS_NAMES = ("channels", "height", "width")


def as_spec(network):
    steps = [{layer.type: _spec_options(layer)} for layer in network.layers]
    return SourceText(json.dumps({"input": network.input_shape, "layers": steps}), "net.yaml")


def _spec_options(layer):
    first_input, *other_inputs = layer.reads
    options = {"name": layer.name, "from": first_input, **layer.options}
    if other_inputs:
        options["with"] = other_inputs
    if layer.type == "permute":
        options["order"] = [_AXIS_NAMES[axis] for axis in layer.options["order"]]
    if layer.frozen:
        options["frozen"] = True
    if layer.shares:
        options["shares"] = layer.shares
    return options


# Darknet

_DARKNET_ACTIVATIONS = {"relu": "relu", "leaky_relu": "leaky", "sigmoid": "logistic"}


def as_darknet(network):
    channels, height, width = network.input_shape
    sections = ["[empty]"]  # a route cannot name the input, so this stands for it
    indexes = {INPUT: 0}
    for layer in network.layers:
        if layer.type != "batchnorm":  # which is an option of the convolution before it
            sections += _darknet_sections(layer, indexes, previous=len(sections) - 1)
        indexes[layer.name] = len(sections) - 1
    words = " ".join([f"[net] channels={channels} height={height} width={width}", *sections]).split()
    return SourceText("\n".join(words), "net.cfg")


def _darknet_sections(layer, indexes, previous):
    """Gives a layer's section, after a route if it does not read the previous one. Spaces stand for line ends."""
    inputs = [indexes[name] for name in layer.reads]
    if layer.type == "concat":
        return [f"[route] layers={','.join(map(str, inputs))}"]
    if layer.type == "multiply":
        return [f"[scale_channels] from={inputs[0]}"]
    section = _darknet_section(layer, indexes)
    if inputs[0] == previous:
        return [section]
    return [f"[route] layers={inputs[0]}", section]


def _darknet_section(layer, indexes):
    options = layer.options
    match layer.type:
        case "conv":
            return _darknet_convolution(layer, indexes)
        case "conv_transpose":
            return "[deconvolutional] filters={filters} size={kernel} stride={stride} activation=linear".format(
                **options
            )
        case "maxpool":
            return "[maxpool] size={kernel} stride={stride} padding=0".format(**options)
        case "global_avgpool":
            return "[avgpool]"
        case "dense":
            return f"[connected] output={options['units']} activation=linear"
        case "upsample":
            return f"[upsample] stride={options['scale']}"
        case "add":
            return f"[shortcut] from={indexes[layer.reads[1]]} activation=linear"
        case "softmax":
            return "[softmax]"
    return f"[activation] activation={_DARKNET_ACTIVATIONS[layer.type]}"


def _darknet_convolution(layer, indexes):
    options = layer.options
    section = "[convolutional] filters={filters} size={kernel} stride={stride} groups={groups}".format(**options)
    # Darknet multiplies the padding by the dilation.
    section += f" dilation={options['dilation']} padding={options['padding'] // options['dilation']} activation=linear"
    if not options["bias"]:
        section += " batch_normalize=1"
    if layer.shares:
        section += f" share_index={indexes[layer.shares]}"
    return section


# Caffe

_CAFFE_WINDOW = "kernel_size: {kernel} stride: {stride}"
_CAFFE_CONVOLUTION = "pad: {padding} dilation: {dilation} group: {groups} bias_term: {bias}"
_CAFFE_FIXED_LAYERS = {
    "relu": 'type: "ReLU"',
    "sigmoid": 'type: "Sigmoid"',
    "softmax": 'type: "Softmax"',
    "add": 'type: "Eltwise"',
    "concat": 'type: "Concat"',
    "multiply": 'type: "Scale" scale_param { axis: 0 }',
    "global_avgpool": 'type: "Pooling" pooling_param { pool: AVE global_pooling: true }',
}


def as_caffe(network):
    lines = [f'input: "{INPUT}" input_shape {{ dim: {[1, *network.input_shape]} }}']
    for layer in network.layers:
        inputs = list(layer.reads)
        if layer.type == "multiply":  # Scale takes its factors as a vector
            lines.append(f'layer {{ type: "Flatten" bottom: "{inputs[1]}" top: "factors" }}')
            inputs[1] = "factors"
        bottoms = " ".join(f'bottom: "{name}"' for name in inputs)
        lines.append(f'layer {{ name: "{layer.name}" {bottoms} {_caffe_tops(layer)} {_caffe_fields(layer)} }}')
        if layer.type == "batchnorm":
            in_place = f'bottom: "{layer.name}" top: "{layer.name}"'
            lines.append(f'layer {{ type: "Scale" {in_place} scale_param {{ bias_term: true }} }}')
        if layer.type == "slice":
            lines.append('layer { type: "Silence" bottom: "unused" }')
    return SourceText("\n".join(lines), "net.prototxt")


def _caffe_tops(layer):
    if layer.type == "slice":
        return f'top: "unused" top: "{layer.name}"'
    return f'top: "{layer.name}"'


def _caffe_fields(layer):
    options = layer.options
    match layer.type:
        case "conv":
            fields = f"num_output: {{filters}} {_CAFFE_WINDOW} {_CAFFE_CONVOLUTION}".format(**options).lower()
            return f'type: "Convolution" convolution_param {{ {fields} }} {_caffe_params(layer)}'
        case "conv_transpose":
            fields = f"num_output: {{filters}} {_CAFFE_WINDOW}".format(**options)
            return f'type: "Deconvolution" convolution_param {{ {fields} }}'
        case "maxpool":
            return f'type: "Pooling" pooling_param {{ {_CAFFE_WINDOW.format(**options)} round_mode: FLOOR }}'
        case "batchnorm":
            fields = f"eps: {options['eps']} moving_average_fraction: {1 - options['momentum']}"
            return f'type: "BatchNorm" batch_norm_param {{ {fields} }}'
        case "leaky_relu":
            return f'type: "ReLU" relu_param {{ negative_slope: {options["slope"]} }}'
        case "dense":
            return f'type: "InnerProduct" inner_product_param {{ num_output: {options["units"]} }}'
        case "reshape":
            return f'type: "Reshape" reshape_param {{ shape {{ dim: {[0, *options["shape"]]} }} }}'
        case "permute":
            return f'type: "Permute" permute_param {{ order: {with_batch_axis(options["order"])} }}'
        case "slice":
            return f'type: "Slice" slice_param {{ slice_point: {options["start"]} }}'
    return _CAFFE_FIXED_LAYERS[layer.type]


def _caffe_params(layer):
    """Names the blobs of a convolution, which shares them, and gives their learning rate, which freezes them."""
    owner = layer.shares or layer.name
    rate = 0 if layer.frozen else 1
    blobs = ("weight", "bias") if layer.options["bias"] else ("weight",)
    return " ".join(f'param {{ name: "{owner}_{blob}" lr_mult: {rate} }}' for blob in blobs)


# Ultralytics


def as_ultralytics(network):
    rows = network.ultralytics_rows or _ultralytics_rows(network)
    lines = ["nc: 1", f"channels: {network.input_shape[0]}", "activation: nn.ReLU()", "backbone:"]
    lines += [f"  - {row}" for row in rows]
    return SourceText("\n".join([*lines, "head: []"]), "net.yaml")


def _ultralytics_rows(network):
    rows = ["[-1, 1, nn.Identity, []]"]  # a later row cannot name the input, so this stands for it
    indexes = {INPUT: 0}
    for layer in network.layers:
        inputs = [indexes[name] for name in layer.reads]
        read_from = inputs if len(inputs) > 1 else inputs[0]
        indexes[layer.name] = len(rows)
        rows.append(f"[{read_from}, 1, {_ultralytics_module(layer, network.shape_entering(layer)[0])}]")
    return rows


def _ultralytics_module(layer, in_channels):
    templates = {
        "conv": "nn.Conv2d, [{in_channels}, {filters}, {kernel}, {stride}, {padding}, {dilation}, {groups}, {bias}]",
        "conv_transpose": "nn.ConvTranspose2d, [{filters}, {kernel}, {stride}]",
        "maxpool": "nn.MaxPool2d, [{kernel}, {stride}]",
        "upsample": "nn.Upsample, [None, {scale}, nearest]",
        "concat": "Concat, [1]",
    }
    return templates[layer.type].format(in_channels=in_channels, **layer.options)
