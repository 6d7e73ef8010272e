name: DS-CNN
description: >-
  The paper's small keyword spotter, which tells 12 classes from 49 frames of 10 cepstral coefficients. Its biases
  and batch norms are those of the MLPerf Tiny reference model.
source: >-
  Zhang et al., Hello Edge: Keyword Spotting on Microcontrollers, arXiv:1711.07128
input: 1x49x10
vars: {filters: 64, classes: 12}
defaults:
  conv: {padding: same, norm: batch, activation: relu}
blocks:
  depthwise_separable(filters):
    - conv: {name: depthwise, filters: channels, groups: channels, kernel: 3}
    - conv: {name: pointwise, filters: filters, kernel: 1}
layers:
  - conv: {name: stem, filters: filters, kernel: 10x4, stride: 2}
  - depthwise_separable: {name: body, filters: filters, repeat: 4}
  - global_avgpool: {name: pool}
  - dense: {name: classifier, units: classes, activation: softmax}
expect: {output: 12, params: 23_756, macs: 2_656_768}
ignore: [cancelled-bias]  # the reference model keeps its biases, although the norms cancel them
