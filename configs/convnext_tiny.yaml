name: ConvNeXt-T
description: >-
  As in torchvision, with its linear layers written as the 1×1 convolutions that they are. Stochastic depth, which
  changes no count, is left out.
source: Liu et al., A ConvNet for the 2020s, arXiv:2201.03545
input: 3x224x224
blocks:
  convnext_block:
    - conv: {name: depthwise, filters: channels, groups: channels, kernel: 7, padding: 3, norm: layer}
    - conv: {name: expansion, filters: 4 * channels, kernel: 1, activation: gelu}
    - conv: {name: projection, filters: input.channels, kernel: 1}
    - scale
    - add: input
  convnext_down:
    - layernorm
    - conv: {filters: 2 * channels, kernel: 2, stride: 2}
layers:
  - conv: {name: stem, filters: 96, kernel: 4, stride: 4, norm: layer}
  - convnext_block: {name: stage1, repeat: 3}
  - convnext_down: {name: down2}
  - convnext_block: {name: stage2, repeat: 3}
  - convnext_down: {name: down3}
  - convnext_block: {name: stage3, repeat: 9}
  - convnext_down: {name: down4}
  - convnext_block: {name: stage4, repeat: 3}
  - global_avgpool
  - layernorm
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 28_589_128, macs: 4_455_531_264}
