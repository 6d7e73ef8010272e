name: ShuffleNet V2 1.0×
description: As in torchvision.
source: >-
  Ma et al., ShuffleNet V2: Practical Guidelines for Efficient CNN Architecture Design, arXiv:1807.11164
input: 3x224x224
defaults:
  conv: {kernel: 1, bias: false, norm: batch, activation: relu}
blocks:
  shuffle_depthwise(stride):
    - conv: {filters: channels, groups: channels, kernel: 3, stride: stride, padding: 1, activation: none}
  shuffle_down(filters, half=filters // 2):  # both branches read every channel
    - concat:
        branches:
          - [shuffle_depthwise: 2, conv: half]
          - [conv: half, shuffle_depthwise: 2, conv: half]
    - channel_shuffle: 2
  shuffle_unit(half=channels // 2):  # half of the channels pass untouched
    - concat:
        branches:
          - [slice: {stop: half}]
          - [slice: {start: half}, conv: half, shuffle_depthwise: 1, conv: half]
    - channel_shuffle: 2
layers:
  - conv: {name: conv1, filters: 24, kernel: 3, stride: 2, padding: 1}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - shuffle_down: {name: down2, filters: 116}
  - shuffle_unit: {name: stage2, repeat: 3}
  - shuffle_down: {name: down3, filters: 232}
  - shuffle_unit: {name: stage3, repeat: 7}
  - shuffle_down: {name: down4, filters: 464}
  - shuffle_unit: {name: stage4, repeat: 3}
  - conv: {name: conv5, filters: 1024}
  - global_avgpool
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 2_278_604, macs: 144_907_992}
