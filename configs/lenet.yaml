name: LeNet
description: >-
  LeNet-5 as it is taught today, with ReLUs, max pooling, a fully connected C3 and a plain output layer. The paper's
  own is lenet5.
source: LeCun et al., Gradient-Based Learning Applied to Document Recognition, Proceedings of the IEEE, 1998
input: 1x32x32
defaults:
  conv: {kernel: 5, activation: relu}
layers:
  - conv: {name: C1, filters: 6}
  - maxpool: {name: S2, kernel: 2}
  - conv: {name: C3, filters: 16}
  - maxpool: {name: S4, kernel: 2}
  - conv: {name: C5, filters: 120}
  - dense: {name: F6, units: 84, activation: relu}
  - dense: {name: output, units: 10}
expect: {output: 10, params: 61_706, macs: 416_520}
