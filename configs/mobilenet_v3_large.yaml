name: MobileNetV3-Large
description: As in torchvision. A bneck line is a row of the paper's table.
source: Howard et al., Searching for MobileNetV3, arXiv:1905.02244
input: 3x224x224
defaults:
  conv: {kernel: 1, bias: false, norm: batch, activation: hardswish}
blocks:
  squeeze_excite(units, act=relu, gate=sigmoid):
    - global_avgpool
    - dense: {name: reduce, units: units, activation: act}
    - dense: {name: restore, units: input.channels, activation: gate}
    - multiply: input
  bneck(filters, kernel, expand, stride=1, se=false, act=hardswish):
    - conv: {name: expansion, filters: expand, activation: act, if: expand != channels}
    - conv: {name: depthwise, filters: expand, groups: expand, kernel: kernel, stride: stride, padding: kernel // 2,
             activation: act}
    - squeeze_excite: {name: excite, units: round_channels(expand // 4), gate: hardsigmoid, if: se}
    - conv: {name: projection, filters: filters, activation: none}
    - add: {with: input, if: stride == 1 and input.channels == filters}
layers:
  - conv: {name: stem, filters: 16, kernel: 3, stride: 2, padding: 1}
  - bneck: {kernel: 3, expand: 16, filters: 16, act: relu}
  - bneck: {kernel: 3, expand: 64, filters: 24, act: relu, stride: 2}
  - bneck: {kernel: 3, expand: 72, filters: 24, act: relu}
  - bneck: {kernel: 5, expand: 72, filters: 40, se: true, act: relu, stride: 2}
  - bneck: {kernel: 5, expand: 120, filters: 40, se: true, act: relu}
  - bneck: {kernel: 5, expand: 120, filters: 40, se: true, act: relu}
  - bneck: {kernel: 3, expand: 240, filters: 80, stride: 2}
  - bneck: {kernel: 3, expand: 200, filters: 80}
  - bneck: {kernel: 3, expand: 184, filters: 80}
  - bneck: {kernel: 3, expand: 184, filters: 80}
  - bneck: {kernel: 3, expand: 480, filters: 112, se: true}
  - bneck: {kernel: 3, expand: 672, filters: 112, se: true}
  - bneck: {kernel: 5, expand: 672, filters: 160, se: true, stride: 2}
  - bneck: {kernel: 5, expand: 960, filters: 160, se: true}
  - bneck: {kernel: 5, expand: 960, filters: 160, se: true}
  - conv: {name: head, filters: 960}
  - global_avgpool
  - dense: {name: hidden, units: 1280, activation: hardswish}
  - dropout: 0.2
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 5_483_032, macs: 216_589_760}
