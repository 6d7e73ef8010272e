name: SqueezeNet 1.1
description: As in torchvision. Version 1.1 has a smaller stem than the paper's 1.0 and pools earlier.
source: >-
  Iandola et al., SqueezeNet: AlexNet-level accuracy with 50x fewer parameters and <0.5MB model size,
  arXiv:1602.07360
input: 3x224x224
defaults:
  conv: {kernel: 1, activation: relu}
  maxpool: {kernel: 3, stride: 2, ceil: true}
blocks:
  fire(squeeze):
    - conv: {name: squeezed, filters: squeeze}
    - concat:
        branches:
          - [conv: {name: expand1x1, filters: 4 * squeeze}]
          - [conv: {name: expand3x3, filters: 4 * squeeze, kernel: 3, padding: 1}]
layers:
  # Sized for 227×227, so at torchvision's 224×224 it misses the last row and column.
  - conv: {name: conv1, filters: 64, kernel: 3, stride: 2, ignore: unread-pixels}
  - maxpool
  - fire: {name: fire2, squeeze: 16}
  - fire: {name: fire3, squeeze: 16}
  - maxpool
  - fire: {name: fire4, squeeze: 32}
  - fire: {name: fire5, squeeze: 32}
  - maxpool
  - fire: {name: fire6, squeeze: 48}
  - fire: {name: fire7, squeeze: 48}
  - fire: {name: fire8, squeeze: 64}
  - fire: {name: fire9, squeeze: 64}
  - dropout: 0.5
  - conv: {name: conv10, filters: 1000}
  - global_avgpool
expect: {output: 1000, params: 1_235_496, macs: 349_151_936}
