name: ResNet-18
description: As in torchvision, which is the paper's option B, with a projection on the shortcuts that change the shape.
source: He et al., Deep Residual Learning for Image Recognition, arXiv:1512.03385
input: 3x224x224
defaults:
  conv: {bias: false, norm: batch}
blocks:
  basic_block(filters, stride=1):
    - conv: {filters: filters, kernel: 3, stride: stride, padding: 1, activation: relu}
    - conv: {filters: filters, kernel: 3, padding: 1}
    - add:
        with: input
        via: [conv: {filters: filters, kernel: 1, stride: stride, if: stride > 1 or channels != filters}]
        activation: relu
layers:
  - conv: {name: stem, filters: 64, kernel: 7, stride: 2, padding: 3, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - basic_block: {name: layer1, filters: 64, repeat: 2}
  - basic_block: {name: layer2, filters: 128, repeat: 2, first: {stride: 2}}
  - basic_block: {name: layer3, filters: 256, repeat: 2, first: {stride: 2}}
  - basic_block: {name: layer4, filters: 512, repeat: 2, first: {stride: 2}}
  - global_avgpool
  - dense: 1000
expect: {output: 1000, params: 11_689_512, macs: 1_814_073_344}
