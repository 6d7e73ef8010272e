name: DenseNet-201
description: >-
  As in torchvision, which is the paper's DenseNet-BC, with bottlenecks and transitions that halve the channels.
source: Huang et al., Densely Connected Convolutional Networks, arXiv:1608.06993
input: 3x224x224
include: densenet121
vars: {growth: 32}
layers:
  - conv: {name: stem, filters: 2 * growth, kernel: 7, stride: 2, padding: 3, bias: false,
           norm: batch, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - dense_layer: {name: block1, repeat: 6}
  - transition
  - dense_layer: {name: block2, repeat: 12}
  - transition
  - dense_layer: {name: block3, repeat: 48}
  - transition
  - dense_layer: {name: block4, repeat: 32}
  - batchnorm: {activation: relu}
  - global_avgpool
  - dense: {name: classifier, units: 1000}
expect: {output: 1000, params: 20_013_928, macs: 4_291_365_888}
