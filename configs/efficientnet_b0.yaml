name: EfficientNet-B0
description: As in torchvision. Stochastic depth, which changes no count, is left out.
source: >-
  Tan and Le, EfficientNet: Rethinking Model Scaling for Convolutional Neural Networks, arXiv:1905.11946
input: 3x224x224
include: mobilenet_v3_large  # for squeeze_excite
defaults:
  conv: {kernel: 1, bias: false, norm: batch, activation: silu}
blocks:
  mbconv(filters, kernel=3, stride=1, expand=6):
    - conv: {name: expansion, filters: channels * expand, if: expand > 1}
    - conv: {name: depthwise, filters: channels, groups: channels, kernel: kernel, stride: stride, padding: kernel // 2}
    - squeeze_excite: {name: excite, units: input.channels // 4, act: silu}
    - conv: {name: projection, filters: filters, activation: none}
    - add: {with: input, if: stride == 1 and input.channels == filters}
layers:
  - conv: {name: stem, filters: 32, kernel: 3, stride: 2, padding: 1}
  - mbconv: {name: stage2, filters: 16, kernel: 3, expand: 1}
  - mbconv: {name: stage3, filters: 24, kernel: 3, repeat: 2, first: {stride: 2}}
  - mbconv: {name: stage4, filters: 40, kernel: 5, repeat: 2, first: {stride: 2}}
  - mbconv: {name: stage5, filters: 80, kernel: 3, repeat: 3, first: {stride: 2}}
  - mbconv: {name: stage6, filters: 112, kernel: 5, repeat: 3}
  - mbconv: {name: stage7, filters: 192, kernel: 5, repeat: 4, first: {stride: 2}}
  - mbconv: {name: stage8, filters: 320, kernel: 3}
  - conv: {name: head, filters: 1280}
  - global_avgpool
  - dropout: 0.2
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 5_288_548, macs: 385_814_752}
