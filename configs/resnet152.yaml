name: ResNet-152
description: >-
  As in torchvision (v1.5), with the stride on a block's 3×3 convolution. The paper has it on the first 1×1, which
  takes fewer MACs.
source: He et al., Deep Residual Learning for Image Recognition, arXiv:1512.03385
input: 3x224x224
include: resnet50
layers:
  - conv: {name: stem, filters: 64, kernel: 7, stride: 2, padding: 3, bias: false, norm: batch, activation: relu}
  - maxpool: {kernel: 3, stride: 2, padding: 1}
  - bottleneck: {name: layer1, filters: 64, repeat: 3}
  - bottleneck: {name: layer2, filters: 128, repeat: 8, first: {stride: 2}}
  - bottleneck: {name: layer3, filters: 256, repeat: 36, first: {stride: 2}}
  - bottleneck: {name: layer4, filters: 512, repeat: 3, first: {stride: 2}}
  - global_avgpool
  - dense: 1000
expect: {output: 1000, params: 60_192_808, macs: 11_513_626_624}
