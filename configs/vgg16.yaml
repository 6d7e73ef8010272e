name: VGG-16
description: The paper's configuration D, as in torchvision, whose adaptive pooling lets other input sizes through.
source: Simonyan and Zisserman, Very Deep Convolutional Networks for Large-Scale Image Recognition, arXiv:1409.1556
input: 3x224x224
defaults:
  conv: {kernel: 3, padding: 1, activation: relu}
layers:
  - conv: {name: conv1, filters: 64, repeat: 2}
  - maxpool: 2
  - conv: {name: conv2, filters: 128, repeat: 2}
  - maxpool: 2
  - conv: {name: conv3, filters: 256, repeat: 3}
  - maxpool: 2
  - conv: {name: conv4, filters: 512, repeat: 3}
  - maxpool: 2
  - conv: {name: conv5, filters: 512, repeat: 3}
  - maxpool: 2
  - adaptive_avgpool: {name: avgpool, size: 7}
  - dense: {name: fc6, units: 4096, activation: relu}
  - dropout: 0.5
  - dense: {name: fc7, units: 4096, activation: relu}
  - dropout: 0.5
  - dense: {name: fc8, units: 1000}
expect: {output: 1000, params: 138_357_544, macs: 15_470_264_320}
