"""A network as a spec."""

from collections import Counter
from collections.abc import Iterator
from textwrap import wrap

from ...analysis.warnings import find_warnings
from ...core.dtypes import DEFAULT_DTYPE
from ...core.names import UniqueNames
from ...core.network import Network
from ...core.node import Node
from ...core.options import REQUIRED
from ...layers import LAYER_TYPES
from ..blocks import tree_of
from ..parts import Inexpressible, Part, dissolve, each_once, entangled, find_twins, words_of
from ..restating import restated
from ..templates import Template, find_templates
from .lines import WIDTH, Writer, find_defaults
from .options import describe, fold_followers, in_layout, refusal_of
from .steps import Body, may_omit, skips_of
from .text import RESERVED, flow, quote, step_name, value_text

_STEP_OPTIONS = ("name", "from", "repeat", "first", "if", "shares", "frozen", "expect", "ignore", "type", "skip")
_LONGEST_SIGNATURE = 400  # characters; YAML reads no key past 1,024
_LAYOUTS = {2: "CL", 3: "CHW", 4: "CDHW"}


def render(network: Network) -> str:
    """Raises `Inexpressible`."""
    network = restated(network)
    found = (refusal_of(network, node, node in network.inputs) for node in (*network.inputs, *network.nodes))
    if refusals := each_once(filter(None, found)):
        raise Inexpressible(refusals)
    root = tree_of(network)
    fold_followers(root, network)
    templates = _find_blocks(root, network.channels_last)
    block_names = UniqueNames(separator="_v")
    for template in sorted(templates, key=lambda each: -len(each.calls)):
        template.name = block_names.take(_block_name(template.body.type))
    blocks = {
        each: Body(each.body, ["input", *skips_of(each.body)], [parameter.name for parameter in each.parameters], {})
        for each in templates
    }
    input_names = UniqueNames(["input"], "_")
    inputs = [input_names.take(step_name(node.name)) for node in network.inputs] if network.inputs[1:] else ["input"]
    outputs = {node: name for name, node in network.outputs.items()} if len(network.outputs) > 1 else {}
    top = Body(root, inputs, [], outputs)
    ending = list(_ending(network, top))
    steps = [inner for body in (*blocks.values(), top) for step in body.steps for inner in step.walk()]
    writer = Writer(find_defaults(steps))
    lines = list(_heading(network, inputs))
    if writer.defaults:
        lines += ["defaults:", *(f"  {type}: {flow(options)}" for type, options in writer.defaults.items())]
    lines += ["blocks:"] * bool(blocks)
    for template, body in blocks.items():
        lines += [f"  {_signature(template)}:", *writer.lines(body.steps, "    ")]
    return "\n".join([*lines, "layers:", *writer.lines(top.steps, "  "), *ending, ""])


def _find_blocks(root: Part, channels_last: bool) -> list[Template]:
    """Those that are written more than once, with several steps and few arguments. Others give way to their steps."""
    dissolve(root, lambda call: call.is_container or call.outputs != call.parts[-1].outputs)
    while True:
        _untangle(root)
        dissolve(root, _has_one_step)
        for part in root.walk():
            if part.nodes and not part.parts:
                describe(part, channels_last)
        templates = find_templates(
            root, lambda call: find_twins(call, lambda *_: True), lambda: _ArgumentNames().take, may_omit
        )
        written = [part.template for body in (root, *(each.body for each in templates)) for part in body.parts]
        unwanted = {template for template, uses in Counter(written).items() if template and uses == 1}
        unwanted |= {each for each in templates if len(_signature(each)) > _LONGEST_SIGNATURE}
        if not unwanted:
            return templates
        # Inner ones first: without them, a call that stands alone may turn out to be a variant of others.
        unwanted = unwanted - {part.template for part in root.parts} or unwanted
        dissolve(root, lambda call: call.template in unwanted)  # noqa: B023


def _has_one_step(call: Part) -> bool:
    if len(call.parts) == 1:
        call.parts[0].name = call.name
    return len(call.parts) == 1


def _untangle(call: Part) -> None:
    """`shares` names a step beside it, and takes all of that step's weights."""
    while tangled := {part for part in entangled(call.parts) if part.parts}:
        call.parts = [each for part in call.parts for each in (part.parts if part in tangled else [part])]
    for part in call.parts:
        _untangle(part)


class _ArgumentNames(UniqueNames):
    def __init__(self) -> None:
        super().__init__([*RESERVED, *_STEP_OPTIONS], "_")

    def take(self, wanted: str) -> str:
        name = "fixed" if wanted == "frozen" else _snake_case(wanted)
        return super().take(name if name.isidentifier() else f"for_{name}")


def _snake_case(text: str) -> str:
    return "_".join(word.lower() for word in words_of(text) if word.isascii())[:60]


def _block_name(type: str) -> str:
    """It may not be a spelling of a layer type, as anything with 2d in it might be, nor an argument."""
    name = _snake_case(type)
    if not name.isidentifier():
        return f"block_{name}".rstrip("_")
    key = name.replace("_", "")
    is_taken = key in (*(each.replace("_", "") for each in LAYER_TYPES), "fc", "activation", *_STEP_OPTIONS, *RESERVED)
    return f"{name}_block" if is_taken or any(f"{rank}d" in key for rank in "123") else name


def _signature(template: Template) -> str:
    arguments = [
        *(
            each.name + ("" if each.default is REQUIRED else f"={value_text(each.default)}")
            for each in template.parameters
        ),
        *skips_of(template.body),
    ]
    return f"{template.name}({', '.join(arguments)})" if arguments else template.name


def _shape(node: Node, network: Network) -> str:
    return "x".join(map(str, in_layout(node.shape, network.channels_last)))


def _heading(network: Network, inputs: list[str]) -> Iterator[str]:
    if network.name.strip():
        yield f"name: {quote(network.name)}"
    for key, text in (("description", network.description), ("source", network.citation)):
        if words := " ".join(text.split()):
            line = f"{key}: {quote(words)}"
            yield from wrap(line, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    shapes = [node.shape for node in network.inputs if len(node.shape) > 1]
    is_plain_image = all(len(shape) == 3 and shape[0] <= 4 < min(shape[1:]) for shape in shapes)
    if network.channels_last or not is_plain_image:
        ranks = {len(shape) for shape in shapes}
        letters = "".join(in_layout(tuple(_LAYOUTS[max(ranks, default=3)]), network.channels_last))
        for_any_rank = "channels_last" if network.channels_last else "channels_first"
        yield f"layout: {letters if len(ranks) == 1 else for_any_rank}"
    if len(inputs) == 1:
        yield f"input: {_shape(network.inputs[0], network)}"
    else:
        yield f"inputs: {flow({quote(name): _shape(node, network) for name, node in zip(inputs, network.inputs)})}"


def _ending(network: Network, top: Body) -> Iterator[str]:
    """The rest of the steps, and what follows them."""
    outputs = list(network.outputs.values())
    if not top.steps:
        yield "  - identity: {if: false}"
    if outputs != [step.output for step in top.steps[-1:]]:
        names: list[str] = []
        for node in outputs:
            name = top.name_of(node)
            if name in names:  # a step can be listed only once
                name, original = top.new_name("output"), name
                yield f"  - reshape: {{name: {name}, from: {original}, shape: {_shape(node, network)}}}"
            names.append(name)
        yield f"outputs: [{', '.join(names)}]"
    totals, shapes = network.total(), [_shape(node, network) for node in outputs]
    expect = {"output": shapes[0] if len(shapes) == 1 else f"[{', '.join(shapes)}]", "params": f"{totals.params:_}"}
    if totals.trainable != totals.params:
        expect["trainable"] = f"{totals.trainable:_}"
    yield f"expect: {flow(expect | {'macs': f'{totals.macs:_}'})}"
    if budget := network.budget:
        conditions = {"dtype": budget[0].dtype or DEFAULT_DTYPE, "batch": str(budget[0].batch)}
        stated = {name: text for name, text in conditions.items() if text not in ("float32", "1")}
        yield f"budget: {flow({each.figure: quote(each.text) for each in budget} | stated)}"
    silenced = {each.code for node, each in find_warnings(network) if network.ignores(each.code, node)}
    if silenced:
        yield f"ignore: [{', '.join(sorted(silenced))}]"
