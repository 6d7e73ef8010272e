name: DenseNet-121
description: >-
  As in torchvision, which is the paper's DenseNet-BC, with bottlenecks and transitions that halve the channels.
source: Huang et al., Densely Connected Convolutional Networks, arXiv:1608.06993
input: 3x224x224
vars: {growth: 32}
defaults:
  conv: {bias: false}
blocks:
  dense_layer:
    - batchnorm: {activation: relu}
    - conv: {filters: 4 * growth, kernel: 1, norm: batch, activation: relu}
    - conv: {name: new, filters: growth, kernel: 3, padding: 1}
    - concat: {from: input, with: new}
  transition:
    - batchnorm: {activation: relu}
    - conv: {filters: channels // 2, kernel: 1}
    - avgpool: 2
layers:
  - conv: {name: stem, filters: 2 * growth, kernel: 7, stride: 2, padding: 3, norm: batch, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - dense_layer: {name: block1, repeat: 6}
  - transition
  - dense_layer: {name: block2, repeat: 12}
  - transition
  - dense_layer: {name: block3, repeat: 24}
  - transition
  - dense_layer: {name: block4, repeat: 16}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 7_978_856, macs: 2_834_161_664}
