"""Seeded specs to time, which differ from each other and from the built-ins."""

import random
from pathlib import Path

_BLOCKS = """\
defaults:
  conv: {{kernel: 1, bias: false, norm: batch, activation: {activation}}}
blocks:
  unit(filters, stride=1):
    - conv: filters
    - conv: {{filters: filters, kernel: {kernel}, stride: stride, padding: {padding}}}
    - conv: {{filters: {widen} * filters, activation: none}}
    - add:
        with: input
        via:
          - conv: {{filters: {widen} * filters, stride: stride, activation: none, if: index == 0}}
        activation: {activation}
"""


def residual_spec(seed):
    """As large as ResNet-50, with 16 blocks of three convolutions."""
    rng = random.Random(seed)
    kernel, size, width = rng.choice((3, 5)), 32 * rng.randint(4, 16), 8 * rng.randint(4, 16)
    blocks = _BLOCKS.format(
        activation=rng.choice(("relu", "silu", "gelu")), kernel=kernel, padding=kernel // 2, widen=rng.choice((2, 4))
    )
    stages = [
        f"  - unit: {{name: stage{stage}, filters: {width << stage}, repeat: {count}, first: {{stride: 2}}}}\n"
        for stage, count in enumerate(rng.sample((3, 4, 6, 3), 4))
    ]
    return (
        f"name: net {seed}\ninput: 3x{size}x{size}\n{blocks}layers:\n"
        f"  - conv: {{filters: {width}, kernel: 7, stride: 2, padding: 3}}\n{''.join(stages)}"
        f"  - global_avgpool\n  - dense: {rng.randint(2, 5000)}\nbudget: {{params: 1G}}\n"
    )


def flat_spec(seed):
    """The same size, with every convolution written out."""
    width, block = random.Random(seed).randint(32, 128), 0
    lines = [f"name: net {seed}", "input: 3x224x224", "layers:", "  - conv: {name: b0, filters: 64, kernel: 3}"]
    for stage, count in enumerate((3, 4, 6, 3)):
        for stride in (2, *[1] * (count - 1)):
            inner, norm, block = width << stage, "bias: false, norm: batch", block + 1
            shortcut = f", via: [conv: {{filters: {4 * inner}, kernel: 1, stride: 2, {norm}}}]" * (stride - 1)
            lines += [
                f"  - conv: {{filters: {inner}, kernel: 1, {norm}, activation: relu}}",
                f"  - conv: {{filters: {inner}, kernel: 3, stride: {stride}, padding: 1, {norm}, activation: relu}}",
                f"  - conv: {{filters: {4 * inner}, kernel: 1, {norm}}}",
                f"  - add: {{name: b{block}, with: b{block - 1}, activation: relu{shortcut}}}",
            ]
    return "\n".join([*lines, "  - global_avgpool", f"  - dense: {seed + 2}", ""])


def long_spec(layers, seed=0):
    """Every layer on a line of its own, with no repeat to save the reader work."""
    rng = random.Random(seed)
    lines = ["input: 3x32x32", "layers:"]
    for index in range(layers // 4):
        kernel = rng.choice((1, 3, 5))
        options = f"filters: {rng.randint(4, 200)}, kernel: {kernel}, padding: {kernel // 2}, bias: false"
        lines += [f"  - conv: {{name: c{index}, {options}}}", "  - batchnorm", "  - relu", f"  - add: c{index}"]
    return "\n".join(lines) + "\n"


def write_inputs(folder: Path):
    for name, spec in (("many", residual_spec), ("flat", flat_spec)):
        (folder / name).mkdir()
        for seed in range(1000):
            (folder / name / f"{seed}.yaml").write_text(spec(seed))
    (folder / "other.yaml").write_text(residual_spec(1000))
    for layers in (10_000, 100_000):
        (folder / f"{layers}.yaml").write_text(long_spec(layers))
    convolutions = (f"  - conv: {{filters: {8 << index % 3}, kernel: 3, padding: 1}}\n" for index in range(100_000))
    (folder / "convolutions.yaml").write_text(f"input: 3x32x32\nlayers:\n{''.join(convolutions)}")
    repeated = "  - conv: {filters: 8, kernel: 3, padding: 1, activation: relu, repeat: 50000}\n"
    (folder / "repeated.yaml").write_text(f"input: 3x32x32\nlayers:\n{repeated}")
    (folder / "skip.yaml").write_text(
        "input: 3x250x250\ndefaults: {conv: {kernel: 3, padding: 1, activation: relu}}\nblocks:\n"
        "  down(filters): [maxpool: 2, conv: {filters: filters, repeat: 2}]\n"
        "  up(skip): [upsample: 2, concat: skip, conv: {filters: skip.channels, repeat: 2}]\nlayers:\n"
        "  - conv: {name: d0, filters: 64, repeat: 2}\n"
        + "".join(f"  - down: {{name: d{level}, filters: {64 << level}}}\n" for level in range(1, 5))
        + "".join(f"  - up: d{level}\n" for level in (3, 2, 1, 0))
    )
