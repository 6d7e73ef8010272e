name: ResNeXt-50 32×4d
description: As in torchvision. It is ResNet-50 with bottlenecks twice as wide, whose 3×3 convolutions have 32 groups.
source: Xie et al., Aggregated Residual Transformations for Deep Neural Networks, arXiv:1611.05431
input: 3x224x224
include: resnet50
defaults:
  bottleneck: {groups: 32, widen: 2}
layers:
  - conv: {name: stem, filters: 64, kernel: 7, stride: 2, padding: 3, bias: false, norm: batch, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - bottleneck: {name: layer1, filters: 64, repeat: 3}
  - bottleneck: {name: layer2, filters: 128, repeat: 4, first: {stride: 2}}
  - bottleneck: {name: layer3, filters: 256, repeat: 6, first: {stride: 2}}
  - bottleneck: {name: layer4, filters: 512, repeat: 3, first: {stride: 2}}
  - global_avgpool
  - dense: 1000
expect: {output: 1000, params: 25_028_904, macs: 4_230_479_872}
