name: ResNet-34
description: As in torchvision, which is the paper's option B, with a projection on the shortcuts that change the shape.
source: He et al., Deep Residual Learning for Image Recognition, arXiv:1512.03385
input: 3x224x224
include: resnet18
layers:
  - conv: {name: stem, filters: 64, kernel: 7, stride: 2, padding: 3, bias: false, norm: batch, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - basic_block: {name: layer1, filters: 64, repeat: 3}
  - basic_block: {name: layer2, filters: 128, repeat: 4, first: {stride: 2}}
  - basic_block: {name: layer3, filters: 256, repeat: 6, first: {stride: 2}}
  - basic_block: {name: layer4, filters: 512, repeat: 3, first: {stride: 2}}
  - global_avgpool
  - dense: 1000
expect: {output: 1000, params: 21_797_672, macs: 3_663_761_408}
