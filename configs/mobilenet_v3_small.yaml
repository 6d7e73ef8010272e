name: MobileNetV3-Small
description: As in torchvision, which has no squeeze-and-excitation in the head, where the paper's table has one.
source: Howard et al., Searching for MobileNetV3, arXiv:1905.02244
input: 3x224x224
include: mobilenet_v3_large
defaults:
  conv: {bias: false, norm: batch, activation: hardswish}
layers:
  - conv: {name: stem, filters: 16, kernel: 3, stride: 2, padding: 1}
  - bneck: {kernel: 3, expand: 16, filters: 16, se: true, act: relu, stride: 2}
  - bneck: {kernel: 3, expand: 72, filters: 24, act: relu, stride: 2}
  - bneck: {kernel: 3, expand: 88, filters: 24, act: relu}
  - bneck: {kernel: 5, expand: 96, filters: 40, se: true, stride: 2}
  - bneck: {kernel: 5, expand: 240, filters: 40, se: true}
  - bneck: {kernel: 5, expand: 240, filters: 40, se: true}
  - bneck: {kernel: 5, expand: 120, filters: 48, se: true}
  - bneck: {kernel: 5, expand: 144, filters: 48, se: true}
  - bneck: {kernel: 5, expand: 288, filters: 96, se: true, stride: 2}
  - bneck: {kernel: 5, expand: 576, filters: 96, se: true}
  - bneck: {kernel: 5, expand: 576, filters: 96, se: true}
  - conv: {name: head, filters: 576, kernel: 1}
  - global_avgpool
  - dense: {name: hidden, units: 1024, activation: hardswish}
  - dropout: 0.2
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 2_542_856, macs: 56_510_400}
